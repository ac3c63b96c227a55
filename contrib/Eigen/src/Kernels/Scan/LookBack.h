// How the tiles of a chain learn the total of all that comes before them, in one pass.
//
// Each tile publishes its own total as a leaf of a tree, and the last tile under each node publishes that node's. A
// tile's prefix is then its left siblings at each level. Unlike the usual look-back, which takes whatever is ready, the
// order of merging is fixed, and so are the bits. No node waits for one of its own level, so there is no serial chain.
#pragma once

#include "../../Primitives/GroupReduce.h"
#include "ScanPlan.h"

namespace Eigen::internal::gpu {

// A value for another block. Each word travels with its own flag, so that neither side needs a fence. It starts as
// zero.
template <typename T>
struct Published {
  static constexpr int kWords = kWordsIn<T>;

  EIGEN_GPU_DEVICE void publish(const T& value) {
    const WordsFor<T> words = wordsOf(value);
    forEachConstant<kWords>([&](int i) { flagged[i] = std::uint64_t{1} << 32 | words[i]; });
  }

  EIGEN_GPU_DEVICE void await(T& value) const {
    WordsFor<T> words;
    for (bool ready = false; !ready;) {
      ready = true;
      forEachConstant<kWords>([&](int i) {
        const std::uint64_t both = flagged[i];
        words[i] = static_cast<std::uint32_t>(both);
        ready &= both >> 32 != 0;
      });
    }
    memcpy(static_cast<void*>(&value), &words, sizeof(T));
  }

  volatile std::uint64_t flagged[kWords];
};

// A thread's place in a tile: threads side by side have adjacent columns.
struct ScanLane {
  int lane;
  int column;
  int width;
};

// Every thread of the block calls this. For each of the first `lanes` lanes, it merges the values of its column from
// `first_lane` to its own, in order. The results, by thread, last until the barrier that must come before the next
// call.
template <typename Reducer>
EIGEN_GPU_DEVICE const typename Reducer::Partial* scanLanes(typename Reducer::Partial value, const ScanLane& own,
                                                            int first_lane, int lanes, const Reducer& reducer) {
  constexpr int kLanesPerStep = 4;  // a barrier costs more than a merge
  auto& buffers = blockShared<Pack<Pack<typename Reducer::Partial, kBlockThreads>, 2>, ScanLane>();
  const int thread = static_cast<int>(threadIdx.x);
  EIGEN_GPU_NO_UNROLL
  for (int distance = 1, turn = 0;; distance *= kLanesPerStep, turn ^= 1) {
    buffers[turn][thread] = value;
    __syncthreads();
    if (distance >= lanes) return buffers[turn].items;
    forEachConstant<kLanesPerStep - 1>([&](int i) {
      if (own.lane - (i + 1) * distance < first_lane) return;
      auto earlier = buffers[turn][thread - (i + 1) * distance * own.width];
      reducer.merge(earlier, value);
      value = earlier;
    });
  }
}

// Every thread of the block calls this, with the `total` of its column in tile `index` of the chain. `node` is
// its leaf, which follows its siblings.
template <typename Reducer>
EIGEN_GPU_DEVICE typename Reducer::Partial lookBack(Published<typename Reducer::Partial>* node,
                                                    Published<typename Reducer::Partial>* level_above, Index index,
                                                    typename Reducer::Partial total, const ScanLane& own,
                                                    const ScanPlan& plan, const Reducer& reducer) {
  const int last_digit = (1 << plan.log2_radix) - 1;
  auto prefix = reducer.identity();
  Index nodes = plan.chain.divisor();
  EIGEN_GPU_NO_UNROLL
  for (bool ends_node = true; index > 0 || ends_node; index >>= plan.log2_radix) {
    if (ends_node && own.lane == 0 && index + 1 < nodes) node[own.column].publish(total);
    const int siblings = static_cast<int>(index) & last_digit;
    if (siblings > 0) {
      auto sibling = reducer.identity();
      if (own.lane < siblings) node[(own.lane - siblings) * own.width + own.column].await(sibling);
      __syncthreads();
      auto earlier = scanLanes(sibling, own, 0, siblings, reducer)[(siblings - 1) * own.width + own.column];
      auto through_own = earlier;
      reducer.merge(through_own, total);
      total = through_own;
      reducer.merge(earlier, prefix);
      prefix = earlier;
    }
    ends_node &= siblings == last_digit;
    nodes = (nodes + last_digit) >> plan.log2_radix;
    node = level_above + (index >> plan.log2_radix) * own.width;
    level_above += nodes * own.width;
  }
  return prefix;
}

}  // namespace Eigen::internal::gpu
