// A value that one block leaves in memory for others. Each word shows by itself whether it has been written, so neither
// side needs a fence. All start as zero.
#pragma once

#include "../../Primitives/Block/GroupReduce.h"

namespace Eigen::internal::gpu {

// Half of each word is a flag.
template <typename T, typename = void>
struct Published {
  using Words = Pack<std::uint64_t, kWordsIn<T>>;

  EIGEN_GPU_DEVICE void publish(const T& value) {
    const WordsFor<T> halves = wordsOf(value);
    forEachConstant<Words::kSize>([&](int i) { words[i] = std::uint64_t{1} << 32 | halves[i]; });
  }

  EIGEN_GPU_DEVICE Words peek() const {
    Words seen;
    forEachConstant<Words::kSize>([&](int i) { seen[i] = words[i]; });
    return seen;
  }

  static EIGEN_GPU_DEVICE bool isReady(const Words& seen) {
    bool ready = true;
    forEachConstant<Words::kSize>([&](int i) { ready &= seen[i] >> 32 != 0; });
    return ready;
  }

  static EIGEN_GPU_DEVICE void decode(const Words& seen, T& value) {
    WordsFor<T> halves;
    forEachConstant<Words::kSize>([&](int i) { halves[i] = static_cast<std::uint32_t>(seen[i]); });
    setFromWords(value, halves);
  }

  volatile std::uint64_t words[Words::kSize];
};

// A float needs no flag, which halves a scan's temporary memory. Its bits are inverted, and the one NaN that would then
// be zero changes its sign.
template <typename T>
struct Published<T, std::enable_if_t<std::is_same_v<T, float> || std::is_same_v<T, double>>> {
  using Words = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

  EIGEN_GPU_DEVICE void publish(const T& value) {
    const Words inverted = ~copyBits<Words>(value);
    word = inverted != 0 ? inverted : Words{1} << (8 * sizeof(T) - 1);
  }

  EIGEN_GPU_DEVICE Words peek() const { return word; }
  static EIGEN_GPU_DEVICE bool isReady(const Words& seen) { return seen != 0; }
  static EIGEN_GPU_DEVICE void decode(const Words& seen, T& value) { value = copyBits<T>(static_cast<Words>(~seen)); }

  volatile Words word;
};

}  // namespace Eigen::internal::gpu
