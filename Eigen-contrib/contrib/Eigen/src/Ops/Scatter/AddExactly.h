// scatterAdd of many narrow slices to few targets, without a sort. The sums are kept as integers, which are exact, so
// the order of the atomic additions changes no result.
#pragma once

#include "../../Kernels/ReadEach.h"
#include "ScatterOp.h"
#include "Slices.h"

namespace Eigen::internal::gpu {

// Chosen on an H100.
struct ExactSumsPolicy {
  // Wider slices spread the cost of sorting their indices over more elements.
  static constexpr Index kWidestSlice = 4;

  // The table has at most so many words for each index, or it would take more time and room than a sort.
  static constexpr Index kMostWordsPerIndex = 9;

  // A block adds up in shared memory what goes to the first word that asks for each of its slots. A word that many
  // updates share is soon among those, and they do not queue for it in global memory.
  static constexpr int kLog2Slots = 10;
  static constexpr Index kFewestPerBlock = 2048;
};

template <typename T>
constexpr bool kHasExactSums = std::is_same_v<Accumulated<T>, float> ||
                               (std::is_integral_v<T> && !std::is_same_v<T, bool>);

// The sums of all elements, word by word. An integer has one. A float is 24 bits and an exponent: it is added to the
// word for a range of exponents, which has room for the carries of all the updates. A last word notes what is not
// finite.
template <typename T>
struct ExactSums {
  using Word = unsigned long long;
  static constexpr int kExponents = 256, kFractionBits = 23, kExponentOfUnit = -149;
  static constexpr Word kInfinity = 1, kMinusInfinity = 2;  // NaN is both

  ExactSums(Index elements, Index updates) : size(elements), log2_range(updates <= Index{1} << 24 ? 4 : 3) {}

  EIGEN_GPU_HOST_DEVICE int ranges() const { return kExponents >> log2_range; }
  Index words() const { return std::is_integral_v<T> ? size : (ranges() + 1) * size; }

  // Calls `add(word, term)`, unless the value is not finite.
  template <typename Add>
  EIGEN_GPU_DEVICE void split(Index element, const T& value, const Add& add) const {
    if constexpr (std::is_integral_v<T>) {
      add(element, static_cast<Word>(value));  // NOLINT(bugprone-signed-char-misuse): it is a number
    } else {
      const auto bits = copyBits<std::uint32_t>(static_cast<float>(value));
      const int exponent = static_cast<int>(bits >> kFractionBits) & (kExponents - 1);
      const Word fraction = bits & ((1U << kFractionBits) - 1);
      const bool negative = bits >> 31 != 0;
      if (exponent == kExponents - 1) {
        const Word kind = fraction != 0 ? kInfinity | kMinusInfinity : negative ? kMinusInfinity : kInfinity;
        atomicOr(&table[ranges() * size + element], kind);
        return;
      }
      const int scale = larger(exponent - 1, 0);
      const Word term = (fraction | Word{exponent != 0} << kFractionBits) << (scale & ((1 << log2_range) - 1));
      if (term != 0) add((scale >> log2_range) * size + element, negative ? 0 - term : term);
    }
  }

  EIGEN_GPU_DEVICE void addTo(T& target, Index element) const {
    if constexpr (std::is_integral_v<T>) {
      if (table[element] != 0) target = static_cast<T>(static_cast<Word>(target) + table[element]);
    } else {
      // From the highest word, so that those which cancel do so before the low ones are rounded.
      constexpr int kAtOnce = 16;
      const auto step = static_cast<double>(1 << (1 << log2_range));
      double sum = 0;
      EIGEN_GPU_NO_UNROLL
      for (int end = ranges(); end > 0; end -= kAtOnce) {
        Pack<Word, kAtOnce> words;
        forEachConstant<kAtOnce>([&](int k) { words[k] = table[(end - 1 - k) * size + element]; });
        forEachConstant<kAtOnce>([&](int k) { sum = sum * step + static_cast<double>(static_cast<Index>(words[k])); });
      }
      const Word kinds = table[ranges() * size + element];
      if ((kinds & kInfinity) != 0) sum += std::numeric_limits<double>::infinity();
      if ((kinds & kMinusInfinity) != 0) sum -= std::numeric_limits<double>::infinity();
      if (sum == 0) return;
      target = narrowed<T>(static_cast<float>(static_cast<float>(target) + std::ldexp(sum, kExponentOfUnit)));
    }
  }

  Word* table = nullptr;
  Index size;
  int log2_range;
};

template <typename T>
bool addsExactly(const Lines& lines, Index count) {
  constexpr Index kMostUpdates = Index{1} << 32;
  const Index words = ExactSums<T>(lines.size(), count).words();
  return lines.count <= ExactSumsPolicy::kWidestSlice && count <= kMostUpdates && words <= kLargestNarrowIndex &&
         words <= ExactSumsPolicy::kMostWordsPerIndex * count;
}

// A block's slots. Their sums are in halves, since shared memory has quick atomic additions only for those.
class SharedSums {
 public:
  using Word = unsigned long long;
  static constexpr int kSlots = 1 << ExactSumsPolicy::kLog2Slots;

  EIGEN_GPU_DEVICE void clear(int slot) { owners_[slot] = low_[slot] = high_[slot] = 0; }

  EIGEN_GPU_DEVICE void add(Word* table, Index word, Word term) {
    constexpr unsigned kGoldenRatio = 0x9e3779b9;
    const auto own = static_cast<unsigned>(word) + 1, slot = own * kGoldenRatio >> (32 - ExactSumsPolicy::kLog2Slots);
    const unsigned owner = atomicCAS(&owners_[slot], 0U, own);
    if (owner != 0 && owner != own) {
      atomicAdd(&table[word], term);
      return;
    }
    const auto low = static_cast<unsigned>(term);
    const bool carries = atomicAdd(&low_[slot], low) + low < low;
    atomicAdd(&high_[slot], static_cast<unsigned>(term >> 32) + (carries ? 1 : 0));
  }

  EIGEN_GPU_DEVICE void flush(Word* table, int slot) const {
    if (owners_[slot] != 0) atomicAdd(&table[owners_[slot] - 1], Word{high_[slot]} << 32 | low_[slot]);
  }

 private:
  unsigned owners_[kSlots], low_[kSlots], high_[kSlots];  // an owner is a word, counting from one
};

// `lines` are those of the output. A block takes `per_block` indices at a time.
template <typename Targets, typename Updates, typename T>
__global__ void __launch_bounds__(kBlockThreads)
    addExactly(DependentLaunch /*launch*/, EIGEN_GPU_IN_PLACE Targets targets, EIGEN_GPU_IN_PLACE Updates updates,
               ExactSums<T> sums, Lines lines, Index count, Index per_block) {
  constexpr int kU = 4;
  admitLaterWork();
  auto& slots = kernelShared<SharedSums, Targets, Updates>();
  const auto thread = static_cast<int>(threadIdx.x);
  const Lines given{lines.count, count, lines.inner};
  for (int slot = thread; slot < slots.kSlots; slot += kBlockThreads) slots.clear(slot);
  __syncthreads();
  awaitEarlierWork();
  for (Index begin = blockIdx.x * per_block; begin < count; begin += gridDim.x * per_block) {
    const auto length = static_cast<int>(smaller(per_block, count - begin));
    EIGEN_GPU_NO_UNROLL
    for (int first = thread; first < length; first += kU * kBlockThreads) {
      const auto own = readBatch<kU>(targets, first, length, [&](int i) { return begin + i; });
      EIGEN_GPU_NO_UNROLL
      for (Index line = 0; line < lines.count; ++line) {
        const auto values = readBatch<kU>(updates, first, length, [&](int i) { return given.at(line, begin + i); });
        forEachConstant<kU>([&](int u) {
          if (first + u * kBlockThreads >= length || !isIndexInto(own[u], lines.length)) return;
          sums.split(lines.at(line, static_cast<Index>(own[u])), values[u],
                     [&](Index word, SharedSums::Word term) { slots.add(sums.table, word, term); });
        });
      }
    }
  }
  __syncthreads();
  for (int slot = thread; slot < slots.kSlots; slot += kBlockThreads) slots.flush(sums.table, slot);
}

template <typename T>
struct AddSumsToOutput {
  EIGEN_GPU_DEVICE void operator()(Index element) const { sums.addTo(output[element], element); }

  ExactSums<T> sums;
  T* output;
};

template <typename Targets, typename Updates, typename T = typename Updates::Scalar>
ExactSums<T> queueExactSums(Queue& queue, const Targets& targets, const Updates& updates, const Lines& lines,
                            Index count) {
  ExactSums<T> sums(lines.size(), count);
  sums.table = queue.temporary<SharedSums::Word>(sums.words());
  queueFill(queue, SharedSums::Word{0}, sums.table, sums.words());
  const Index even_share = divideUp(count, Index{kResidentBlocks} * queue.limits().multiprocessors);
  const Index per_block =
      clampTo(roundUp(even_share, kBlockThreads), ExactSumsPolicy::kFewestPerBlock, kLongestBlockRead);
  const Index blocks = divideUp(count, per_block);
  queue.log("scatter, add up as integers", count, "indices", blocks, "blocks");
  EIGEN_GPU_LAUNCH(queue, addExactly, {blocks, kBlockThreads}, DependentLaunch(), targets, updates, sums, lines, count,
                   per_block);
  return sums;
}

}  // namespace Eigen::internal::gpu
