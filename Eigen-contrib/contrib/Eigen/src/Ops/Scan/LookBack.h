// How the tiles of a chain learn the total of all that comes before them, in one pass.
//
// Each tile publishes its own total as a leaf of a tree, and the last tile under each node publishes that node's. A
// tile's prefix is then its left siblings at each level. Unlike the usual look-back, which takes whatever is ready, the
// order of merging is fixed, and so are the bits. No node waits for one of its own level, so there is no serial chain.
//
// The prefixes of lanes and of tiles nest from the right, as a + (b + (c + own)). An inclusive prefix is therefore the
// very same expression as the next exclusive one, and since rounding is monotonic, sums of weights never fall.
#pragma once

#include "ColumnWalk.h"
#include "Published.h"
#include "ScanOutput.h"
#include "ScanPlan.h"

namespace Eigen::internal::gpu {

// A thread's place in a tile: threads side by side have adjacent columns.
struct ScanLane {
  EIGEN_GPU_DEVICE int thread() const { return lane * width + column; }

  int lane;
  int column;
  int width;
};

// Passes a value from each thread to the others, through two buffers in turn.
template <typename T>
struct LaneExchange {
  // Every thread of the block calls this. The values, by thread, last until the next call.
  EIGEN_GPU_DEVICE const T* share(const T& value) {
    auto& buffer = blockShared<Pack<Pack<T, kBlockThreads>, 2>, ScanLane>()[turn ^= 1];
    buffer[threadOfTile()] = value;
    __syncthreads();
    return buffer.items;
  }

  int turn = 0;
};

// Every thread of the block calls this. It returns, by thread, the inclusive scan of each column from `first_lane` on:
// Sklansky's, in radix 4, since a barrier costs more than a merge.
template <typename Reducer>
EIGEN_GPU_DEVICE const typename Reducer::Accumulator* scanLanes(LaneExchange<typename Reducer::Accumulator>& exchange,
                                                                typename Reducer::Accumulator value,
                                                                const ScanLane& own, int first_lane, int lanes,
                                                                const Reducer& reducer) {
  constexpr int kRadix = 4;
  EIGEN_GPU_NO_UNROLL
  for (int distance = 1;; distance *= kRadix) {
    const auto* values = exchange.share(value);
    if (distance >= lanes) return values;
    const int farthest = larger(first_lane, own.lane & -(kRadix * distance));
    forEachConstant<kRadix - 1>([&](int i) {
      const int lane = (own.lane & -distance) - 1 - i * distance;
      if (lane >= farthest) prepend(values[lane * own.width + own.column], value, reducer);
    });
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

// The nodes that make up a tile's prefix, from the nearest on, in aligned batches of siblings. A lane loads a batch.
struct EarlierNodes {
  // A node's number is an int. The widest tree has the most batches, in spite of its fewer levels.
  static constexpr int kMostBatches = (31 / ScanPolicy::kLog2LargestRadix + 1)
                                      << (ScanPolicy::kLog2LargestRadix - ScanPolicy::kLog2SmallestBatch);

  static EIGEN_GPU_DEVICE int batchesOf(const TreePlace& place, const ScanPlan& plan) {
    return (place.siblings() + (1 << plan.log2_batch) - 1) >> plan.log2_batch;
  }

  // Every thread of the block calls this. The list is whole after the next barrier.
  static EIGEN_GPU_DEVICE void list(TreePlace place, const ScanPlan& plan) {
    EarlierNodes& earlier = blockShared<EarlierNodes>();
    const int thread = threadOfTile();
    int count = 0;
    EIGEN_GPU_NO_UNROLL
    for (; place.index > 0; place.climb()) {
      const int left = place.siblings() - (thread << plan.log2_batch);
      count += batchesOf(place, plan);
      if (left <= 0) continue;
      earlier.first[count - 1 - thread] = place.node - left;
      earlier.size[count - 1 - thread] = static_cast<std::uint8_t>(smaller(left, 1 << plan.log2_batch));
    }
    if (thread == 0) earlier.count = count;
  }

  int count;
  int first[kMostBatches];
  std::uint8_t size[kMostBatches];
};

// Waits for `count` nodes that are `pitch` apart, and merges them from the first on. They are at most `Most`.
template <int Most, typename Reducer>
EIGEN_GPU_DEVICE typename Reducer::Accumulator awaitNodes(const Published<typename Reducer::Accumulator>* first,
                                                          int count, int pitch, const Reducer& reducer) {
  using Node = Published<typename Reducer::Accumulator>;
  constexpr int kU = clampTo<int>(2 * kWideBytes / sizeof(Node), 1, Most);
  auto total = reducer.identity();
  EIGEN_GPU_NO_UNROLL
  for (int i = 0; i < Most && (i == 0 || i < count); i += kU) {
    Pack<typename Node::Words, kU> seen{};
    // Only those that are missing are read again: many blocks poll the same sectors, which holds up their writers.
    unsigned missing = (1U << smaller(count - i, int{kU})) - 1;
    while (missing != 0) {  // NOLINT(bugprone-infinite-loop): the lambda below changes it
      const int step = notHoisted(pitch);
      forEachConstant<kU>([&](int u) {
        if ((missing >> u & 1) != 0) seen[u] = first[(i + u) * step].peek();
      });
      forEachConstant<kU>([&](int u) { missing &= ~(Node::isReady(seen[u]) ? 1U << u : 0); });
    }
    forEachConstant<kU>([&](int u) {
      auto value = total;
      Node::decode(seen[u], value);
      if (i + u < count) reducer.merge(total, value);
    });
  }
  return total;
}

// The totals of a column from the start of its chain.
template <typename Accumulator>
struct TilePrefix {
  Accumulator exclusive, inclusive;
};

// Every thread of the block calls this, with the `total` of its column in the tile, once its nodes are listed. A tile
// publishes the nodes that it completes before it waits for any of a higher level.
template <typename Reducer, typename Accumulator = typename Reducer::Accumulator>
EIGEN_GPU_DEVICE TilePrefix<Accumulator> lookBack(LaneExchange<Accumulator>& exchange, Published<Accumulator>* nodes,
                                                  TreePlace place, const Accumulator& total, const ScanLane& own,
                                                  const ScanPlan& plan, const Reducer& reducer) {
  const EarlierNodes& earlier = blockShared<EarlierNodes>();
  const auto nodeAt = [&](int row) { return nodes + Index{row} * plan.node_pitch + own.column; };
  TilePrefix<Accumulator> prefix{reducer.identity(), total};
  EIGEN_GPU_NO_UNROLL
  for (int next = 0;; place.climb()) {
    if (own.lane == 0 && place.later > 0) nodeAt(place.node)->publish(prefix.inclusive);
    const int end = place.completesParent() ? next + EarlierNodes::batchesOf(place, plan) : earlier.count;
    while (next < end) {
      const int batches = smaller(end - next, plan.lanes);
      auto value = reducer.identity();
      if (own.lane < batches) {
        // A short loop polls more often.
        constexpr int kFew = 1 << ScanPolicy::kLog2SmallestBatch, kMany = 1 << ScanPolicy::kLog2LargestBatch;
        const auto* first = nodeAt(earlier.first[next + own.lane]);
        const int count = earlier.size[next + own.lane];
        value = plan.log2_batch == ScanPolicy::kLog2SmallestBatch
                    ? awaitNodes<kFew>(first, count, plan.node_pitch, reducer)
                    : awaitNodes<kMany>(first, count, plan.node_pitch, reducer);
      }
      const ColumnWalk<const Accumulator> totals{exchange.share(value) + own.column, own.width};
      totals.template between<false>(0, batches, [&](const Accumulator& batch, int /*lane*/) {
        prepend(batch, prefix.exclusive, reducer);
        prepend(batch, prefix.inclusive, reducer);
      });
      next += batches;
    }
    if (!place.completesParent()) return prefix;
  }
}

}  // namespace Eigen::internal::gpu
