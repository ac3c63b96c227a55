// Finds the elements of two adjacent ranks in long lines, without sorting them (radix select). Each pass counts the
// values of a digit, from the highest, among the keys that start with the digits found so far.
#pragma once

#include "../../Kernels/Elementwise.h"
#include "../../Kernels/ReadEach.h"
#include "../../Primitives/Block/BlockScan.h"
#include "../../Primitives/Index/Lines.h"
#include "../../Primitives/Math/KeyOrder.h"

namespace Eigen::internal::gpu {

// Chosen on an H100.
struct SelectPolicy {
  // Three passes for a float.
  static constexpr int kDigitBits = 11;
  static constexpr int kDigitValues = 1 << kDigitBits;

  // Shorter lines are sorted in less time than it takes to add up their counts. That is hidden where all have a block
  // at once.
  static constexpr Index kShortestLine = 768;
  static constexpr Index kShortestOfFewLines = 257;

  // Blocks that share a line take at least so much of it, since each pass then needs two kernels.
  static constexpr Index kShortestChunk = 8192;
};

inline bool selectsByDigits(const Lines& lines, const DeviceLimits& limits) {
  const bool are_few = lines.count <= Index{kResidentBlocks} * limits.multiprocessors;
  return lines.length >= (are_few ? SelectPolicy::kShortestOfFewLines : SelectPolicy::kShortestLine);
}

// All zeros at the start. Its words are those of the atomic functions.
struct RankSearch {
  using Word = unsigned long long;

  Word found;            // the digits so far, and at the end the key
  Word before;           // the number of keys that start with less
  Word next_complement;  // of the key of the next rank, so that a maximum finds it
  Word last;             // the largest key
};

// Its input is contiguous lines.
template <typename Bits>
struct SelectTask {
  using Word = RankSearch::Word;
  static constexpr int kBits = 8 * sizeof(Bits);
  static constexpr int kPasses = (kBits + SelectPolicy::kDigitBits - 1) / SelectPolicy::kDigitBits;

  // The bits below the digit of a pass.
  static EIGEN_GPU_DEVICE int bitsAfter(int pass) { return larger(kBits - (pass + 1) * SelectPolicy::kDigitBits, 0); }

  const Bits* input;
  Lines lines;
  KeyOrder<Bits> order;
  Index rank;
  Index chunks, chunk_length;  // of a line
  RankSearch* searches;        // one for each line
  Word* counts;                // of each value in each line, if it has several chunks
};

// A block's part in the search of one line. Every thread of the block calls each member.
template <typename Bits>
class LineSearch {
  using Task = SelectTask<Bits>;
  using Word = RankSearch::Word;
  static constexpr int kValuesPerThread = SelectPolicy::kDigitValues / kBlockThreads;

 public:
  struct Shared {
    Pack<int, SelectPolicy::kDigitValues> counts;
    RankSearch search;
  };

  EIGEN_GPU_DEVICE LineSearch(const Task& task, Index line, const RankSearch& so_far)
      : task_(task), shared_(blockShared<Shared>()), line_(line) {
    __syncthreads();
    if (thread_ == 0) shared_.search = so_far;
  }

  EIGEN_GPU_DEVICE const Shared& shared() const { return shared_; }

  // The last pass also finds the largest key, and the least of those that start with more than was found.
  EIGEN_GPU_DEVICE void count(int pass, Index begin, int length) const {
    constexpr int kN = packetLengthFor(larger(sizeof(Bits), sizeof(std::uint16_t))), kU = 4, kStep = kN * kBlockThreads;
    forEachConstant<kValuesPerThread>([&](int k) { shared_.counts[thread_ + k * kBlockThreads] = 0; });
    __syncthreads();
    const int shift = Task::bitsAfter(pass);
    const auto lowest = static_cast<Bits>(shared_.search.found);
    const auto open = static_cast<Bits>(KeyOrder<Bits>::kOnes >> (pass * SelectPolicy::kDigitBits));
    const auto highest = static_cast<Bits>(lowest | open);
    const DenseLoader<Bits> input{task_.input, task_.lines.size()};
    Bits next = KeyOrder<Bits>::kOnes, last = 0;
    EIGEN_GPU_NO_UNROLL
    for (int first = thread_ * kN; first < length; first += kU * kStep) {
      const int left = length - first;
      const auto fetched =
          input.template fetch<kN>(packetsWithin<kU>(line_ * task_.lines.length + begin + first, kStep, left));
      forEachConstant<kU * kN>([&](int i) {
        if (i / kN * kStep + i % kN >= left) return;
        const Bits key = task_.order.keyOf(input.get(fetched, i / kN, i % kN));
        if ((key | open) == highest) atomicAdd(&shared_.counts[static_cast<int>((key & open) >> shift)], 1);
        next = key > highest ? smaller(next, key) : next;
        last = larger(last, key);
      });
    }
    if (shift == 0) {
      raise(shared_.search.next_complement, ~Word{next});
      raise(shared_.search.last, last);
    }
    __syncthreads();
  }

  // Finds the digit of this pass, where `countOf(value)` keys have each value of it.
  template <typename CountOf>
  EIGEN_GPU_DEVICE void narrow(int pass, const CountOf& countOf) const {
    __syncthreads();
    const Word found = shared_.search.found;
    const auto earlier = static_cast<Index>(shared_.search.before);
    Pack<Index, kValuesPerThread> counts;
    Index own = 0;
    forEachConstant<kValuesPerThread>([&](int k) { own += counts[k] = countOf(thread_ * kValuesPerThread + k); });
    Index before = earlier + blockScan<kBlockThreads>(own).before;
    if (before <= task_.rank + 1 && task_.rank < before + own) {
      forEachConstant<kValuesPerThread>([&](int k) {
        const auto holds = [&](Index rank) { return before <= rank && rank < before + counts[k]; };
        const Word key = found | static_cast<Word>(thread_ * kValuesPerThread + k) << Task::bitsAfter(pass);
        if (holds(task_.rank)) shared_.search.found = key, shared_.search.before = static_cast<Word>(before);
        if (pass + 1 == Task::kPasses && holds(task_.rank + 1)) shared_.search.next_complement = ~key;
        before += counts[k];
      });
    }
    __syncthreads();
  }

 private:
  // The lanes of a warp would otherwise wait for each other.
  EIGEN_GPU_DEVICE void raise(Word& maximum, Word own) const {
    const int lane = thread_ % warpLanes();
    for (int distance = 1; distance < warpLanes(); distance *= 2) own = larger(own, valueOfLane(own, lane ^ distance));
    if (lane == 0) atomicMax(&maximum, own);
  }

  const Task& task_;
  Shared& shared_;
  Index line_;
  int thread_ = static_cast<int>(threadIdx.x);
};

// A block makes all the passes over a line.
template <typename Bits>
__global__ void __launch_bounds__(kBlockThreads, kResidentBlocks)
    selectInLines(DependentLaunch /*launch*/, EIGEN_GPU_IN_PLACE SelectTask<Bits> task, int /*pass*/) {
  admitLaterWork();
  awaitEarlierWork();
  for (Index line = blockIdx.x; line < task.lines.count; line += gridDim.x) {
    const LineSearch<Bits> search(task, line, {});
    EIGEN_GPU_NO_UNROLL
    for (int pass = 0; pass < task.kPasses; ++pass) {
      search.count(pass, 0, static_cast<int>(task.lines.length));
      search.narrow(pass, [&](int value) { return search.shared().counts[value]; });
    }
    if (threadIdx.x == 0) task.searches[line] = search.shared().search;
  }
}

template <typename Bits>
__global__ void __launch_bounds__(kBlockThreads, kResidentBlocks)
    countInChunks(DependentLaunch /*launch*/, EIGEN_GPU_IN_PLACE SelectTask<Bits> task, int pass) {
  awaitEarlierWork();
  for (Index turn = blockIdx.x; turn < task.lines.count * task.chunks; turn += gridDim.x) {
    const Index line = turn / task.chunks, begin = turn % task.chunks * task.chunk_length;
    RankSearch& whole = task.searches[line];
    const LineSearch<Bits> search(task, line, {whole.found, 0, 0, 0});
    search.count(pass, begin, static_cast<int>(smaller(task.chunk_length, task.lines.length - begin)));
    for (auto value = static_cast<int>(threadIdx.x); value < SelectPolicy::kDigitValues; value += kBlockThreads) {
      const auto count = static_cast<RankSearch::Word>(search.shared().counts[value]);
      if (count != 0) atomicAdd(&task.counts[line * SelectPolicy::kDigitValues + value], count);
    }
    if (threadIdx.x == 0 && pass + 1 == task.kPasses) {
      atomicMax(&whole.next_complement, search.shared().search.next_complement);
      atomicMax(&whole.last, search.shared().search.last);
    }
  }
}

// It clears the counts for the next pass.
template <typename Bits>
__global__ void __launch_bounds__(kBlockThreads)
    findDigit(DependentLaunch /*launch*/, EIGEN_GPU_IN_PLACE SelectTask<Bits> task, int pass) {
  admitLaterWork();
  awaitEarlierWork();
  for (Index line = blockIdx.x; line < task.lines.count; line += gridDim.x) {
    const LineSearch<Bits> search(task, line, task.searches[line]);
    RankSearch::Word* counts = task.counts + line * SelectPolicy::kDigitValues;
    search.narrow(pass, [&](int value) { return static_cast<Index>(counts[value]); });
    for (auto value = static_cast<int>(threadIdx.x); value < SelectPolicy::kDigitValues; value += kBlockThreads)
      counts[value] = 0;
    if (threadIdx.x == 0) task.searches[line] = search.shared().search;
  }
}

// `input` has the lines one after another. Returns what was found in each.
template <typename Bits>
const RankSearch* queueSelection(Queue& queue, const Bits* input, const Lines& lines, const KeyOrder<Bits>& order,
                                 Index rank) {
  using Task = SelectTask<Bits>;
  const Index per_wave = smaller(Index{kResidentBlocks} * queue.limits().multiprocessors / lines.count,
                                 lines.length / SelectPolicy::kShortestChunk);
  const Index wanted = larger(per_wave, divideUp(lines.length, kLongestBlockRead));
  const Index chunk_length = roundUp(divideUp(lines.length, wanted), kTileLineBytes);
  const Index chunks = divideUp(lines.length, chunk_length);

  const Index search_words = lines.count * Index{sizeof(RankSearch) / sizeof(RankSearch::Word)};
  const Index words = search_words + (chunks > 1 ? lines.count * SelectPolicy::kDigitValues : 0);
  auto* const memory = queue.temporary<RankSearch::Word>(words);
  if (memory == nullptr) return nullptr;
  const Task task{
      input, lines, order, rank, chunks, chunk_length, reinterpret_cast<RankSearch*>(memory), memory + search_words};
  const auto launch = [&](const char* what, void (*kernel)(DependentLaunch, Task, int), Index blocks, int pass) {
    queue.log(what, lines.count, "lines", lines.length, "long", blocks, "blocks");
    EIGEN_GPU_LAUNCH(queue, kernel, {blocks, kBlockThreads}, DependentLaunch(), task, pass);
  };
  if (chunks == 1) {
    launch("radix select", selectInLines<Bits>, lines.count, 0);
    return task.searches;
  }
  queueFill(queue, RankSearch::Word{0}, memory, words);
  for (int pass = 0; pass < Task::kPasses; ++pass) {
    launch("radix select, count a digit", countInChunks<Bits>, lines.count * chunks, pass);
    launch("radix select, find a digit", findDigit<Bits>, lines.count, pass);
  }
  return task.searches;
}

}  // namespace Eigen::internal::gpu
