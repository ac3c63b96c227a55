// How the tiles of a chain learn the total of all that comes before them, in one pass.
//
// Each tile publishes its own total as a leaf of a tree, and the last tile under each node publishes that node's. A
// tile's prefix is then its left siblings at each level. Unlike the usual look-back, which takes whatever is ready, the
// order of merging is fixed, and so are the bits. No node waits for one of its own level, so there is no serial chain.
#pragma once

#include "Published.h"
#include "ScanPlan.h"

namespace Eigen::internal::gpu {

// A thread's place in a tile: threads side by side have adjacent columns.
struct ScanLane {
  int lane;
  int column;
  int width;
};

// Every thread of the block calls this. For each of the first `lanes` lanes, it merges the values of its column from
// `first_lane` to its own, in order. The results, by thread, last until the barrier that must come before the next
// call.
template <int Buffers, typename Reducer>
EIGEN_GPU_DEVICE const typename Reducer::Partial* scanLanes(typename Reducer::Partial value, const ScanLane& own,
                                                            int first_lane, int lanes, const Reducer& reducer) {
  constexpr int kLanesPerStep = 4;  // a barrier costs more than a merge
  auto& buffers = blockShared<Pack<Pack<typename Reducer::Partial, kBlockThreads>, Buffers>, ScanLane>();
  const int thread = static_cast<int>(threadIdx.x);
  EIGEN_GPU_NO_UNROLL
  for (int distance = 1, turn = 0;; distance *= kLanesPerStep, turn ^= Buffers - 1) {
    buffers[turn][thread] = value;
    __syncthreads();
    if (distance >= lanes) return buffers[turn].items;
    forEachConstant<kLanesPerStep - 1>([&](int i) {
      if (own.lane - (i + 1) * distance < first_lane) return;
      auto earlier = buffers[turn][thread - (i + 1) * distance * own.width];
      reducer.merge(earlier, value);
      value = earlier;
    });
    if constexpr (Buffers == 1) __syncthreads();
  }
}

// A tile's place in the tree of its chain. Nodes are numbered by their rows in memory, which hold a value for each
// column.
struct TreePlace {
  EIGEN_GPU_DEVICE TreePlace(int first_inner_node, int leaf, Index own_index, const ScanPlan& plan)
      : node(leaf),
        level_above(first_inner_node),
        index(static_cast<int>(own_index)),
        later(static_cast<int>(plan.chain.divisor() - 1 - own_index)),
        log2_radix(plan.log2_radix) {}

  // Those before it, which are also just before it in memory.
  EIGEN_GPU_DEVICE int siblings() const { return index & ((1 << log2_radix) - 1); }

  // Whether it is the last child of a node that some later tile needs.
  EIGEN_GPU_DEVICE bool completesParent() const { return later > 0 && siblings() + 1 == 1 << log2_radix; }

  EIGEN_GPU_DEVICE void climb() {
    const int last = (index + later) >> log2_radix;
    index >>= log2_radix;
    later = last - index;
    node = level_above + index;
    level_above += last + 1;
  }

  int node;
  int level_above;  // its first node
  int index;        // within its level
  int later;        // nodes there
  int log2_radix;
};

// The nodes that make up a tile's prefix, from the nearest on.
struct EarlierNodes {
  // Every thread of the block calls this. The list is whole after the next barrier.
  static EIGEN_GPU_DEVICE void list(TreePlace place) {
    EarlierNodes& earlier = blockShared<EarlierNodes>();
    const int thread = static_cast<int>(threadIdx.x);
    int count = 0;
    EIGEN_GPU_NO_UNROLL
    for (; place.index > 0; place.climb()) {
      if (thread < place.siblings()) earlier.nodes[count + thread] = place.node - 1 - thread;
      count += place.siblings();
    }
    if (thread == 0) earlier.count = count;
  }

  int count;
  int nodes[kMostEarlierNodes];
};

// Every thread of the block calls this, and gets the total of its column in the listed nodes from `begin` to `end`. The
// lanes share them out, so that all are awaited at once.
template <int Buffers, typename Reducer>
EIGEN_GPU_DEVICE typename Reducer::Partial awaitNodes(const Published<typename Reducer::Partial>* column, int begin,
                                                      int end, const ScanLane& own, const ScanPlan& plan,
                                                      const Reducer& reducer) {
  using Node = Published<typename Reducer::Partial>;
  constexpr int kU = larger<int>(kWideBytes * (2 / Buffers) / sizeof(Node), 1);
  const int* nodes = blockShared<EarlierNodes>().nodes;
  const int lanes = smaller(end - begin, 1 << plan.log2_lanes);
  const int each = ((end - begin - 1) >> plan.log2_lanes) + 1;
  const int farthest = end - 1 - own.lane * each;
  const int nearest = larger(farthest + 1 - each, begin);
  auto total = reducer.identity();
  EIGEN_GPU_NO_UNROLL
  for (int i = farthest; i >= nearest; i -= kU) {
    Pack<typename Node::Words, kU> seen{};
    for (bool ready = false; !ready;) {
      ready = true;
      forEachConstant<kU>([&](int u) {
        if (u == 0 || i - u >= nearest) ready &= column[Index{nodes[i - u]} * plan.node_pitch].peek(seen[u]);
      });
    }
    forEachConstant<kU>([&](int u) {
      auto value = total;
      Node::decode(seen[u], value);
      if (i - u >= nearest) reducer.merge(total, value);
    });
  }
  __syncthreads();
  return scanLanes<Buffers>(total, own, 0, lanes, reducer)[(lanes - 1) * own.width + own.column];
}

// Every thread of the block calls this, with the `total` of its column in the tile, once its nodes are listed. A tile
// publishes the nodes that it completes before it waits for any of a higher level.
template <int Buffers, typename Reducer>
EIGEN_GPU_DEVICE typename Reducer::Partial lookBack(Published<typename Reducer::Partial>* nodes, TreePlace place,
                                                    typename Reducer::Partial total, const ScanLane& own,
                                                    const ScanPlan& plan, const Reducer& reducer) {
  const int count = blockShared<EarlierNodes>().count;
  auto prefix = reducer.identity();
  EIGEN_GPU_NO_UNROLL
  for (int begin = 0;; begin += place.siblings(), place.climb()) {
    if (own.lane == 0 && place.later > 0) nodes[Index{place.node} * plan.node_pitch + own.column].publish(total);
    if (begin == count) return prefix;
    const int end = place.completesParent() ? begin + place.siblings() : count;
    auto earlier = awaitNodes<Buffers>(nodes + own.column, begin, end, own, plan, reducer);
    auto through_own = earlier;
    reducer.merge(through_own, total);
    total = through_own;
    reducer.merge(earlier, prefix);
    prefix = earlier;
    if (!place.completesParent()) return prefix;
  }
}

}  // namespace Eigen::internal::gpu
