// Merges the values of a group of adjacent threads, in an order that depends only on the group's size.
#pragma once

#include "../Thread/Reducers.h"
#include "../Thread/WideAccess.h"

namespace Eigen::internal::gpu {

template <typename T>
constexpr int kWordsIn = (sizeof(T) + 3) / 4;

template <typename T>
using WordsFor = Pack<std::uint32_t, kWordsIn<T>>;

template <typename T>
EIGEN_GPU_DEVICE WordsFor<T> wordsOf(const T& value) {
  WordsFor<T> words{};
  memcpy(&words, static_cast<const void*>(&value), sizeof(T));
  return words;
}

// It overwrites a value, since T need not be assignable or have a default.
template <typename T>
EIGEN_GPU_DEVICE void setFromWords(T& value, const WordsFor<T>& words) {
  memcpy(static_cast<void*>(&value), &words, sizeof(T));
}

template <typename T, typename Shuffle>
EIGEN_GPU_DEVICE T shuffleWords(const T& value, const Shuffle& shuffle) {
  WordsFor<T> words = wordsOf(value);
  forEachConstant<kWordsIn<T>>([&](int i) { words[i] = shuffle(words[i]); });
  T result = value;
  setFromWords(result, words);
  return result;
}

// Every lane of the warp calls this, and names the lane whose value it wants.
template <typename T>
EIGEN_GPU_DEVICE T valueOfLane(const T& value, int lane) {
  return shuffleWords(value, [&](std::uint32_t word) { return shuffleWordFrom(word, lane); });
}

// How a warp merges partial results. Straight code takes more registers. It is quicker for one word, even where a few
// shuffles are idle, and for an argmax where none is.
enum class WarpSteps { Straight, InLoop };

// Here `lanes` may be any number.
template <typename Reducer>
EIGEN_GPU_DEVICE void mergeDownWarp(typename Reducer::Accumulator& value, int lanes, const Reducer& reducer) {
  forEachConstant<floorLog2(kMostLanes)>([&](int step) {
    const int distance = kMostLanes / 2 >> step;
    if (distance >= warpLanes()) return;
    const auto other = shuffleWords(value, [&](std::uint32_t word) { return shuffleWordDown(word, distance); });
    if (distance < lanes) reducer.merge(value, other);
  });
}

// Every lane of the warp calls this. The first of each group of `lanes`, a power of two, gets its total.
template <WarpSteps Steps = WarpSteps::Straight, typename Reducer>
EIGEN_GPU_DEVICE typename Reducer::Accumulator warpReduce(typename Reducer::Accumulator value, int lanes,
                                                          const Reducer& reducer) {
  if constexpr (Steps == WarpSteps::Straight && sizeof value <= sizeof(std::uint32_t)) {
    if (lanes > 1) mergeDownWarp(value, lanes, reducer);
  } else if (Steps == WarpSteps::Straight && kKeepsPositions<Reducer> && lanes >= warpLanes()) {
    mergeDownWarp(value, kMostLanes, reducer);
  } else {
    EIGEN_GPU_NO_UNROLL
    for (int distance = smaller(lanes, warpLanes()) / 2; distance > 0; distance /= 2) {
      reducer.merge(value, shuffleWords(value, [&](std::uint32_t word) { return shuffleWordDown(word, distance); }));
    }
  }
  return value;
}

// Every thread of the block calls this, with the same `lanes`, a power of two. Each group's first thread gets its
// total, and with `EachWarp` so does the first thread of each of its warps.
template <int BlockThreads, WarpSteps Steps = WarpSteps::Straight, bool EachWarp = false, typename Reducer>
EIGEN_GPU_DEVICE typename Reducer::Accumulator groupReduce(typename Reducer::Accumulator value, int lanes,
                                                           const Reducer& reducer) {
  const int thread = static_cast<int>(threadIdx.x);
  value = warpReduce<Steps>(value, lanes, reducer);
  if (lanes <= warpLanes()) return value;

  auto& totals = blockShared<Pack<typename Reducer::Accumulator, BlockThreads / kFewestLanes>>();
  if (thread % warpLanes() == 0) totals[thread / warpLanes()] = value;
  __syncthreads();
  const int warps = lanes / warpLanes();
  value = totals[(thread & -lanes) / warpLanes() + (thread & (warps - 1))];
  __syncthreads();
  return EachWarp || (thread & (lanes - 1)) < warpLanes() ? warpReduce<Steps>(value, warps, reducer) : value;
}

// The same, but every thread gets its group's total, to the bit.
template <int BlockThreads, typename Reducer>
EIGEN_GPU_DEVICE typename Reducer::Accumulator groupReduceForAll(const typename Reducer::Accumulator& value, int lanes,
                                                                 const Reducer& reducer) {
  const int first = static_cast<int>(threadIdx.x) & (warpLanes() - 1) & -lanes;
  return valueOfLane(groupReduce<BlockThreads, WarpSteps::Straight, true>(value, lanes, reducer), first);
}

// The same for a group that is a power of two up to a warp, or else the whole block, of any number of warps. A partial
// result of one word is merged in straight code.
template <int MostThreads, typename Reducer>
EIGEN_GPU_DEVICE typename Reducer::Accumulator reduceForAll(typename Reducer::Accumulator value, int lanes,
                                                            const Reducer& reducer) {
  const int thread = static_cast<int>(threadIdx.x), lane = thread & (warpLanes() - 1);
  constexpr int kFewWarps = 4;  // whose totals each thread reads sooner than shuffles would merge them
  const auto inWarp = [&](int count) {
    if constexpr (sizeof value > sizeof(std::uint32_t)) {
      int rounded = warpLanes();
      while (rounded / 2 >= count) rounded /= 2;
      value = warpReduce(value, rounded, reducer);
    } else {
      mergeDownWarp(value, count, reducer);
    }
  };
  inWarp(lanes);
  if (lanes > warpLanes()) {
    auto& totals = blockShared<Pack<typename Reducer::Accumulator, MostThreads / kFewestLanes>>();
    const int warps = static_cast<int>(static_cast<unsigned>(lanes) / warpLanes());
    if (lane == 0) totals[threadIdx.x / warpLanes()] = value;
    __syncthreads();
    if (sizeof value <= sizeof(std::uint32_t) && warps <= kFewWarps) {
      value = totals[0];
      forEachConstant<kFewWarps - 1>([&](int before) {
        if (before + 1 < warps) reducer.merge(value, totals[before + 1]);
      });
      __syncthreads();
      return value;
    }
    value = lane < warps ? totals[lane] : reducer.identity();
    __syncthreads();
    inWarp(warps);
  }
  const int first = lane & -smaller(lanes, warpLanes());
  return valueOfLane(value, first);
}

// Adds each of the values over the lanes whose numbers differ only in the bits from `low` up to below `high`, both
// powers of two. Every lane of the warp calls this, and gets the same sums as its partners.
template <typename T, int Count>
EIGEN_GPU_DEVICE void sumAcrossLanes(Pack<T, Count>& values, int low, int high) {
  const int lane = static_cast<int>(threadIdx.x) % warpLanes();
  EIGEN_GPU_NO_UNROLL
  for (int bit = low; bit < high; bit *= 2) {
    const auto others = valueOfLane(values, lane ^ bit);
    forEachConstant<Count>([&](int i) { values[i] += others[i]; });
  }
}

// Merges `rows` rows of `width` partials into the first. Every thread of the block calls it.
template <int BlockThreads, typename Reducer>
EIGEN_GPU_DEVICE void mergeRows(typename Reducer::Accumulator* partials, int rows, int width, const Reducer& reducer) {
  __syncthreads();
  while (rows > 1) {
    const int kept = (rows + 1) / 2;
    EIGEN_GPU_NO_UNROLL
    for (int i = static_cast<int>(threadIdx.x); i < (rows - kept) * width; i += BlockThreads) {
      reducer.merge(partials[i], partials[i + kept * width]);
    }
    rows = kept;
    __syncthreads();
  }
}

}  // namespace Eigen::internal::gpu
