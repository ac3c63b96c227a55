// The kernels of scatterAdd. A stable sort brings equal indices together, so one thread writes each element.
//
// A long run of equal indices is added up through a tree over the sorted order. A node of it is computed only where all
// its indices are equal, and a run is then a few whole nodes with single updates at its ends.
#pragma once

#include "../../Kernels/Sort/QueueSort.h"
#include "../../Primitives/Index/Bisect.h"
#include "ScatterOp.h"
#include "Slices.h"

namespace Eigen::internal::gpu {

constexpr int kLog2ScatterFanIn = 4;

// The updates in the order of their targets. Level 0 of the tree is the updates themselves.
template <int N, typename Updates>
struct SortedUpdates {
  using T = typename Updates::Scalar;
  using Sums = Pack<Accumulated<T>, N>;
  using Share = typename SlicePackets<N>::Share;
  static constexpr int kLoadsInFlight = 4;

  static EIGEN_GPU_DEVICE Sums zeros() {
    Sums sums;
    forEachConstant<N>([&](int k) { sums[k] = Plus::identity<Accumulated<T>>(); });
    return sums;
  }

  EIGEN_GPU_HOST_DEVICE Index nodesOf(int level) const { return count >> (level * kLog2ScatterFanIn); }

  // Where the nodes of a level start, from level 1 on.
  EIGEN_GPU_HOST_DEVICE Index startOf(int level) const {
    Index nodes = 0;
    for (int lower = 1; lower < level; ++lower) nodes += nodesOf(lower);
    return nodes;
  }

  EIGEN_GPU_DEVICE Sums& sumsAt(Index node, const Share& share) const {
    return tree[node * packets.per_slice.divisor() + share.outer * packets.per_stretch.divisor() + share.column / N];
  }

  EIGEN_GPU_DEVICE void addNodes(Sums& sums, int level, Index begin, Index end, const Share& share) const {
    constexpr int kU = kLoadsInFlight;
    EIGEN_GPU_NO_UNROLL
    for (Index first = begin; first < end; first += kU) {
      const auto wanted = static_cast<int>(smaller<Index>(end - first, kU));
      const auto add = [&](const auto& termAt) {
        forEachConstant<kU * N>([&](int i) {
          if (i / N < wanted && i % N < share.width) sums[i % N] = Plus::apply(sums[i % N], termAt(i / N, i % N));
        });
      };
      if (level == 0) {
        ScatteredPackets<kU> sources{{}, wanted};
        forEachConstant<kU>(
            [&](int u) { sources.positions[u] = share.at(positions[smaller(first + u, end - 1)], count); });
        const auto fetched = updates.template fetch<N>(sources);
        add([&](int u, int k) { return ScatterOp<true, T, 1>::widened(updates.get(fetched, u, k)); });
      } else {
        Pack<Sums, kU> nodes;
        forEachConstant<kU>([&](int u) { nodes[u] = sumsAt(startOf(level) + smaller(first + u, end - 1), share); });
        add([&](int u, int k) { return nodes[u][k]; });
      }
    }
  }

  Updates updates;
  SlicePackets<N> packets;
  Index count;
  std::uint64_t* targets;
  Index* positions;
  Sums* tree = nullptr;
};

template <typename Sorted>
struct SumEqualTargets {
  EIGEN_GPU_DEVICE void operator()(Index thread) const {
    const auto share = sorted.packets.shareOf(thread);
    const Index node = share.slice;
    const int shift = level * kLog2ScatterFanIn;
    if (sorted.targets[node << shift] != sorted.targets[((node + 1) << shift) - 1]) return;
    auto sums = sorted.zeros();
    sorted.addNodes(sums, level - 1, node << kLog2ScatterFanIn, (node + 1) << kLog2ScatterFanIn, share);
    sorted.sumsAt(sorted.startOf(level) + node, share) = sums;
  }

  Sorted sorted;
  int level;
};

// Threads take the slices of the output, or else of the updates: whichever are fewer.
template <typename Sorted>
struct AddSlices {
  using T = typename Sorted::T;
  static constexpr int kN = Sorted::Sums::kSize;

  EIGEN_GPU_DEVICE void operator()(Index thread) const {
    const auto share = sorted.packets.shareOf(thread);
    const Index owner = share.slice;
    const bool by_target = extent <= sorted.count;
    const std::uint64_t target = by_target ? static_cast<std::uint64_t>(owner) : sorted.targets[owner];
    if (!by_target && (!isIndexInto(target, extent) || (owner > 0 && sorted.targets[owner - 1] == target))) return;
    const Index begin =
        by_target ? firstWhere(0, sorted.count, [&](Index i) { return sorted.targets[i] >= target; }) : owner;
    const Index end = endOfRun(begin, target);
    if (begin == end) return;
    T* elements = output + share.at(static_cast<Index>(target), extent);
    Pack<T, kN> values{};
    forEachConstant<kN>([&](int k) {
      if (k < share.width) values[k] = elements[k];
    });
    const auto sums = sumOfRun(begin, end, share);
    forEachConstant<kN>(
        [&](int k) { values[k] = narrowed<T>(Plus::apply(ScatterOp<true, T, 1>::widened(values[k]), sums[k])); });
    storeFirstOfPacket(elements, values, share.width);
  }

  // Most runs are short, so the search widens from their start.
  EIGEN_GPU_DEVICE Index endOfRun(Index begin, std::uint64_t target) const {
    const auto isPast = [&](Index i) { return sorted.targets[i] != target; };
    Index reach = 1;
    while (begin + reach < sorted.count && !isPast(begin + reach)) reach *= 2;
    return firstWhere(begin + reach / 2, smaller(begin + reach, sorted.count), isPast);
  }

  // Each level gives what lies before its first whole node of the next, and then what lies after its last.
  EIGEN_GPU_DEVICE typename Sorted::Sums sumOfRun(Index begin, Index end, const typename Sorted::Share& share) const {
    constexpr Index kFanIn = Index{1} << kLog2ScatterFanIn;
    auto sums = sorted.zeros();
    EIGEN_GPU_NO_UNROLL
    for (int side = 0; begin < end; ++side) {
      const bool front = side % 2 == 0;
      const Index cut = front ? smaller((begin + kFanIn - 1) & -kFanIn, end) : larger(end & -kFanIn, begin);
      sorted.addNodes(sums, side / 2, front ? begin : cut, front ? cut : end, share);
      begin = front ? cut : begin >> kLog2ScatterFanIn;
      end = front ? end : cut >> kLog2ScatterFanIn;
    }
    return sums;
  }

  Sorted sorted;
  T* output;
  Index extent;
};

// Sorts the targets, which are at most `extent`, and fills the tree.
template <int N, typename Targets, typename Updates>
SortedUpdates<N, Updates> queueSortedUpdates(Queue& queue, const Targets& targets, const Updates& updates,
                                             const SlicePackets<N>& packets, Index count, Index extent) {
  using Sorted = SortedUpdates<N, Updates>;
  Sorted sorted{updates, packets, count, queue.temporary<std::uint64_t>(count), queue.temporary<Index>(count)};
  if (count == 0) return sorted;
  const Lines line{1, count, {}};
  queueSort<false>(
      queue, targets,
      SortTask<std::uint64_t>{
          line, {}, {line, sorted.targets, PositionArray::of(sorted.positions)}, {}, floorLog2(extent) + 1});
  const int levels = floorLog2(count) / kLog2ScatterFanIn;
  sorted.tree = queue.temporary<typename Sorted::Sums>(packets.threadsFor(sorted.startOf(levels + 1)));
  for (int level = 1; level <= levels; ++level)
    queueForEachIndex(queue, "scatter, add up equal indices", SumEqualTargets<Sorted>{sorted, level},
                      packets.threadsFor(sorted.nodesOf(level)));
  return sorted;
}

}  // namespace Eigen::internal::gpu
