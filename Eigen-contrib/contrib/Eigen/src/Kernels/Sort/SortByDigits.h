// A radix sort of long lines. For each digit of the keys, from the lowest, one kernel counts its values in each chunk,
// one adds up the counts of earlier chunks, and one moves the elements, keeping the order of equal digits.
#pragma once

#include "../Queue.h"
#include "DigitPass.h"

namespace Eigen::internal::gpu {

// How many elements with this digit the warp has met before this lane's. `met` has a count for each value.
EIGEN_GPU_DEVICE int rankInWarp(int digit, std::uint16_t* met) {
  const int lane = static_cast<int>(threadIdx.x) & (warpLanes() - 1);
  const LaneMask peers = lanesWithSame<kDigitBits>(digit);
  const int rank = met[digit] + countBits(peers & ((LaneMask{1} << lane) - 1));
  syncWarp();
  if (peers >> lane == 1) met[digit] = static_cast<std::uint16_t>(rank + 1);
  syncWarp();
  return rank;
}

// A block's tile of a line. It is put in order in shared memory, so that the elements with one digit are written
// together. Every thread of the block calls each member.
template <typename Bits>
class DigitTile {
 public:
  static constexpr int kPerThread = SortTask<Bits>::Tile::kPerThread;
  static constexpr int kSize = kPerThread * kBlockThreads;

  // It has `count` elements from element `begin` of a line on.
  EIGEN_GPU_DEVICE DigitTile(const DigitPass<Bits>& pass, Index line, Index begin, int count)
      : pass_(pass), shared_(blockShared<Shared>()), line_(line), begin_(begin), count_(count) {}

  // `next_rank` is that in the line of the next element with this thread's digit. With `keeps_order`, all have one.
  EIGEN_GPU_DEVICE void moveValues(Index& next_rank, bool keeps_order) {
    const auto values = readValues();
    forEachConstant<kPerThread>([&](int k) { places_[k] = pass_.digitOf(values[k]); });
    if (count_ < kSize) {  // what lies past the end takes the last digit, and so the last places
      const int left = notHoisted(count_ - ownElement(0));
      forEachConstant<kPerThread>([&](int k) { places_[k] = k * warpLanes() < left ? places_[k] : kDigitValues - 1; });
    }
    __syncthreads();
    if (keeps_order) {
      shared_.offsets[thread_] = begin_ * pass_.task.output.lines.step();
      kept_ = static_cast<int>(clampTo<Index>(pass_.task.output.lines.length - begin_, 0, count_));
      forEachConstant<kPerThread>([&](int k) { shared_.digits[places_[k] = ownElement(k)] = 0; });
    } else {
      findPlaces(next_rank);
    }
    const SortOutput<Bits>& output = pass_.task.output;
    if (output.values == nullptr) return;
    const auto again = readValues();  // from the cache, since the registers were needed
    forEachConstant<kPerThread>([&](int k) { shared_.words[places_[k]] = again[k]; });
    writeWords<Bits>(output.values + output.lines.at(line_, 0) * output.value_stride, output.value_stride);
  }

  // A half of each position at a time.
  EIGEN_GPU_DEVICE void movePositions() {
    const PositionArray &from = pass_.task.origins, &to = pass_.task.output.positions;
    const bool are_wide = from.data != nullptr ? !from.narrow : pass_.task.lines.length > Index{1} << 32;
    EIGEN_GPU_NO_UNROLL
    for (int half = 0; half < (are_wide && !to.narrow ? 2 : 1); ++half) {
      const int left = notHoisted(count_ - ownElement(0));
      const Index own = begin_ + (count_ - left);
      Pack<std::uint32_t, kPerThread> words;
      // No tile crosses a multiple of 2^32.
      forEachConstant<kPerThread>([&](int k) {
        words[k] =
            static_cast<std::uint32_t>(own >> (32 * half)) + static_cast<std::uint32_t>((1 - half) * k * warpLanes());
      });
      if (from.data != nullptr) {
        const std::uint32_t* next = &from.half(line_ * pass_.task.lines.length + own, half);
        forEachConstant<kPerThread>([&](int k) {
          if (k * warpLanes() < left) words[k] = next[k * warpLanes() * from.wordStride()];
        });
      }
      __syncthreads();
      forEachConstant<kPerThread>([&](int k) { shared_.words[places_[k]] = words[k]; });
      std::uint32_t* first = &to.half(pass_.task.output.lines.at(line_, 0), half);
      if (to.narrow || are_wide) {
        writeWords<std::uint32_t>(first, to.wordStride());
      } else {
        writeWords<Index>(reinterpret_cast<Index*>(first), to.stride);
      }
    }
  }

 private:
  struct Shared {
    Index offsets[kDigitValues];  // from a place in the ordered tile to one in the output's line, times its step
    typename SortTask<Bits>::Key words[kSize];
    std::uint16_t met[kBlockThreads / kFewestLanes][kDigitValues];
    std::uint8_t digits[kSize];
  };

  EIGEN_GPU_DEVICE int ownElement(int k) const {
    return (thread_ & -warpLanes()) * kPerThread + (thread_ & (warpLanes() - 1)) + k * warpLanes();
  }

  EIGEN_GPU_DEVICE Pack<Bits, kPerThread> readValues() const {
    const int left = notHoisted(count_ - ownElement(0));
    const Bits* input = pass_.input + line_ * pass_.task.lines.length + begin_ + (count_ - left);
    Pack<Bits, kPerThread> values{};
    forEachConstant<kPerThread>([&](int k) {
      if (k * warpLanes() < left) values[k] = input[Index{k} * warpLanes()];
    });
    return values;
  }

  // Turns the digits in `places_` into places in the ordered tile.
  EIGEN_GPU_DEVICE void findPlaces(Index& next_rank) {
    const int warps = kBlockThreads / warpLanes();
    std::uint16_t* met = shared_.met[thread_ / warpLanes()];
    for (int i = 0; i < kDigitValues; i += warpLanes()) met[i + (thread_ & (warpLanes() - 1))] = 0;
    syncWarp();
    forEachConstant<kPerThread>(
        [&](int k) { places_[k] = notHoisted(places_[k] + rankInWarp(places_[k], met) * kDigitValues); });
    __syncthreads();

    int in_tile = 0;
    for (int warp = 0; warp < warps; ++warp) in_tile += shared_.met[warp][thread_];
    int place = blockScan<kBlockThreads>(in_tile).before;
    const Lines& output = pass_.task.output.lines;
    shared_.offsets[thread_] = (next_rank - place) * output.step();
    kept_ = count_;
    if (output.length < pass_.task.lines.length) {  // ranks ascend through the ordered tile
      const auto own = static_cast<int>(clampTo<Index>(output.length - next_rank, 0, in_tile));
      kept_ = smaller(blockScan<kBlockThreads>(own).total, count_);
    }
    next_rank += in_tile;
    for (int warp = 0; warp < warps; ++warp) {
      const int in_warp = shared_.met[warp][thread_];
      shared_.met[warp][thread_] = static_cast<std::uint16_t>(place);
      place += in_warp;
    }
    __syncthreads();

    forEachConstant<kPerThread>([&](int k) {
      const int digit = places_[k] & (kDigitValues - 1);
      places_[k] = met[digit] + (places_[k] >> kDigitBits);
      shared_.digits[places_[k]] = static_cast<std::uint8_t>(digit);
    });
  }

  template <typename T>
  EIGEN_GPU_DEVICE void writeWords(T* line, Index stride) const {
    constexpr int kAtOnce = 4;
    const auto narrow_stride = static_cast<unsigned>(stride);
    const Index step = pass_.task.output.lines.step() * stride;
    line += thread_ * step;
    __syncthreads();
    EIGEN_GPU_NO_UNROLL
    for (int first = thread_; first < kept_; first += kAtOnce * kBlockThreads) {
      Pack<Index, kAtOnce> offsets;
      Pack<T, kAtOnce> words;
      forEachConstant<kAtOnce>([&](int k) {
        offsets[k] = shared_.offsets[shared_.digits[first + k * kBlockThreads]];
        words[k] = static_cast<T>(shared_.words[first + k * kBlockThreads]);
      });
      forEachConstant<kAtOnce>([&](int k) {
        if (first + k * kBlockThreads < kept_) line[offsets[k] * narrow_stride] = words[k];
        line += kBlockThreads * step;
      });
    }
  }

  const DigitPass<Bits>& pass_;
  Shared& shared_;
  Index line_, begin_;
  int count_;
  int thread_ = threadOfTile();
  int kept_ = 0;  // the places that the output takes
  Pack<int, kPerThread> places_{};
};

template <typename Bits>
__global__ void __launch_bounds__(kBlockThreads, kResidentBlocks)
    moveByDigit(DependentLaunch /*launch*/, EIGEN_GPU_IN_PLACE DigitPass<Bits> pass) {
  constexpr int kTile = DigitTile<Bits>::kSize;
  pass.admitNextKernel();
  awaitEarlierWork();
  for (Index turn = blockIdx.x; turn < pass.chunks(); turn += gridDim.x) {
    const auto chunk = pass.chunkAt(turn);
    const Index* counts = pass.countsOf(chunk.line, static_cast<int>(threadIdx.x));
    const Index in_line = counts[pass.plan.chunks], in_earlier_chunks = counts[chunk.number];
    // The vote tells the compiler that a warp stays together.
    const bool keeps_order = anyInWarp(__syncthreads_or(in_line == pass.task.lines.length ? 1 : 0) != 0);
    Index next_rank = blockScan<kBlockThreads>(in_line).before + in_earlier_chunks;
    for (int first = 0; first < chunk.length; first += kTile) {
      DigitTile<Bits> tile(pass, chunk.line, chunk.begin + first, smaller(chunk.length - first, kTile));
      tile.moveValues(next_rank, keeps_order);
      if (pass.task.output.positions.data != nullptr) tile.movePositions();
    }
  }
}

// `input` has the task's lines, one after another.
template <typename Bits>
EIGEN_GPU_SHARED void queueSortByDigits(Queue& queue, const Bits* input, const SortTask<Bits>& task,
                                        const SortByDigits& plan) {
  const Lines lines = task.lines.contiguous();
  const auto passes = static_cast<int>(larger<Index>(divideUp(task.key_bits, kDigitBits), 1));
  SortOutput<Bits> between[2] = {{lines}, {lines}};
  for (int i = 0; i < smaller(passes - 1, 2); ++i) {
    between[i].values = queue.temporary<Bits>(lines.size());
    if (task.output.positions.data == nullptr) continue;
    between[i].positions = lines.length <= Index{1} << 32
                               ? PositionArray::of(queue.temporary<std::uint32_t>(lines.size()))
                               : PositionArray::of(queue.temporary<Index>(lines.size()));
  }

  DigitPass<Bits> pass{input, task, plan, queue.temporary<Index>(lines.count * kDigitValues * (plan.chunks + 1)), 0};
  const auto launch = [&](const char* what, void (*kernel)(DependentLaunch, DigitPass<Bits>), Index blocks) {
    queue.log(what, lines.count, "lines", lines.length, "long", blocks, "blocks");
    EIGEN_GPU_LAUNCH(queue, kernel, {blocks, kBlockThreads}, DependentLaunch(), pass);
  };
  for (int number = 0; number < passes; ++number, pass.shift += kDigitBits) {
    pass.task.output = number + 1 == passes ? task.output : between[number % 2];
    launch("radix sort, count a digit", countDigits<Bits>, pass.chunks());
    if (plan.chunks > 1) launch("radix sort, sum the counts", sumEarlierChunks<Bits>, lines.count * kFewestLanes);
    launch("radix sort, move by a digit", moveByDigit<Bits>, pass.chunks());
    pass.input = pass.task.output.values;
    pass.task.origins = pass.task.output.positions;
  }
}

}  // namespace Eigen::internal::gpu
