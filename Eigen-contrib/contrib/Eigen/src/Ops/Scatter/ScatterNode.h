// scatter and scatterAdd on a GPU. A stable sort brings equal indices together, so one thread writes each element.
//
// A long run of equal indices is added up through a tree over the sorted order. A node of it is computed only where all
// its indices are equal, and a run is then a few whole nodes with single updates at its ends.
#pragma once

#include "../../Kernels/EachIndex.h"
#include "../../Kernels/Sort/QueueSort.h"
#include "../../Lowering/AppliedNode.h"
#include "../../Primitives/Index/Bisect.h"
#include "ScatterOp.h"

namespace Eigen::internal::gpu {

constexpr int kLog2ScatterFanIn = 4;

// The updates in the order of their targets. Level 0 of the tree is the updates themselves.
template <typename Updates, typename Sum>
struct SortedUpdates {
  EIGEN_GPU_DEVICE auto updateAt(Index rank, Index line) const {
    return loadOne(updates, lines.at(line, positions[rank]));
  }

  EIGEN_GPU_HOST_DEVICE Index nodesOf(int level) const { return lines.length >> (level * kLog2ScatterFanIn); }

  // Where the sums of a level start, from level 1 on.
  EIGEN_GPU_HOST_DEVICE Index startOf(int level) const {
    Index nodes = 0;
    for (int lower = 1; lower < level; ++lower) nodes += nodesOf(lower);
    return nodes * lines.count;
  }

  EIGEN_GPU_DEVICE Sum sumAt(int level, Index node, Index line) const {
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): int8 is a number here
    return level == 0 ? static_cast<Sum>(updateAt(node, line)) : sums[startOf(level) + node * lines.count + line];
  }

  Updates updates;
  Lines lines;  // of the updates
  FastDivisor by_line;
  std::uint64_t* targets;
  Index* positions;
  Sum* sums = nullptr;
};

template <typename Updates, typename Sum>
struct SumEqualTargets {
  EIGEN_GPU_DEVICE void operator()(Index index) const {
    const auto [node, line] = sorted.by_line.divide(index);
    const int shift = level * kLog2ScatterFanIn;
    if (sorted.targets[node << shift] != sorted.targets[((node + 1) << shift) - 1]) return;
    const Index first = node << kLog2ScatterFanIn;
    Sum sum = sorted.sumAt(level - 1, first, line);
    for (int i = 1; i < 1 << kLog2ScatterFanIn; ++i) sum = Plus::apply(sum, sorted.sumAt(level - 1, first + i, line));
    sorted.sums[sorted.startOf(level) + index] = sum;
  }

  SortedUpdates<Updates, Sum> sorted;
  int level;
};

// A thread takes an element of each slice of the output, or else of each update: whichever are fewer.
template <bool Adds, typename Updates, typename Sum>
struct ApplyUpdates {
  using T = typename Updates::Scalar;

  EIGEN_GPU_DEVICE void operator()(Index index) const {
    const auto [owner, line] = sorted.by_line.divide(index);
    const Index count = sorted.lines.length;
    const bool by_slice = lines.length <= count;
    const std::uint64_t target = by_slice ? static_cast<std::uint64_t>(owner) : sorted.targets[owner];
    if (!by_slice && (!isIndexInto(target, lines.length) || (owner > 0 && sorted.targets[owner - 1] == target))) return;
    const Index begin = by_slice ? firstWhere(0, count, [&](Index i) { return sorted.targets[i] >= target; }) : owner;
    const Index end = endOfRun(begin, target);
    if (begin == end) return;
    T& element = output[lines.at(line, static_cast<Index>(target))];
    if constexpr (Adds) {
      // NOLINTNEXTLINE(bugprone-signed-char-misuse): int8 is a number here
      element = narrowed<T>(Plus::apply(static_cast<Sum>(element), sumOfRun(begin, end, line)));
    } else {
      element = sorted.updateAt(end - 1, line);
    }
  }

  // Most runs are short, so the search widens from their start.
  EIGEN_GPU_DEVICE Index endOfRun(Index begin, std::uint64_t target) const {
    const auto isPast = [&](Index i) { return sorted.targets[i] != target; };
    Index reach = 1;
    while (begin + reach < sorted.lines.length && !isPast(begin + reach)) reach *= 2;
    return firstWhere(begin + reach / 2, smaller(begin + reach, sorted.lines.length), isPast);
  }

  // From both ends inwards, so that the smaller nodes are added first.
  EIGEN_GPU_DEVICE Sum sumOfRun(Index begin, Index end, Index line) const {
    constexpr Index kFanIn = Index{1} << kLog2ScatterFanIn;
    Sum sum = Plus::identity<Sum>();
    for (int level = 0; begin < end; ++level, begin /= kFanIn, end /= kFanIn) {
      EIGEN_GPU_NO_UNROLL
      while (begin < end && (begin | end) % kFanIn != 0) {
        sum = Plus::apply(sum, sorted.sumAt(level, begin % kFanIn != 0 ? begin++ : --end, line));
      }
    }
    return sum;
  }

  SortedUpdates<Updates, Sum> sorted;
  T* output;
  Lines lines;  // of the output
};

// The base goes to the output element by element, so the two may be the same.
template <bool Adds, typename T, int Rank, typename Base, typename Indices, typename Updates, typename Visitor>
void visitTensors(const AppliedNode<ScatterOp<Adds, T, Rank>, Base, Indices, Updates>& node, const Access& access,
                  Visitor& visitor) {
  visitTensors(itemAt<0>(node.inputs), access, visitor);
  visitTensors(itemAt<1>(node.inputs), access.beneath(Reads::Earlier), visitor);
  visitTensors(itemAt<2>(node.inputs), access.beneath(Reads::Earlier), visitor);
}

template <bool Adds, typename T, int Rank, typename Base, typename Indices, typename Updates>
void queueOperation(const ScatterOp<Adds, T, Rank>& op, T* output, Index size, Queue& queue, const Base& base,
                    const Indices& indices, const Updates& updates) {
  using Loader = decltype(lower(updates, queue));
  using Sum = Accumulated<T>;
  SortedUpdates<Loader, Sum> sorted{lower(updates, queue), op.lines.withLength(op.count), FastDivisor(op.lines.count),
                                    queue.temporary<std::uint64_t>(op.count), queue.temporary<Index>(op.count)};
  if (op.count > 0) {
    const Lines one_line{1, op.count, {}};
    queueSort<false>(queue, mapped<std::uint64_t>(op.targetOf(), lower(indices, queue)),
                     SortTask<std::uint64_t>{one_line,
                                             {},
                                             {one_line, sorted.targets, PositionArray::of(sorted.positions)},
                                             {},
                                             floorLog2(op.lines.length) + 1});
  }
  if constexpr (Adds) {
    const int levels = floorLog2(op.count) / kLog2ScatterFanIn;
    sorted.sums = queue.temporary<Sum>(sorted.startOf(levels + 1));
    for (int level = 1; level <= levels; ++level) {
      queueForEachIndex(queue, "scatter, add up equal indices", SumEqualTargets<Loader, Sum>{sorted, level},
                        sorted.nodesOf(level) * op.lines.count);
    }
  }

  bool in_place = false;
  if constexpr (std::is_base_of_v<DenseLoader<T>, Base>) in_place = base.data == output;
  if (!in_place && queue.ok()) queueInto(base, output, size, queue);
  queueForEachIndex(queue, "scatter", ApplyUpdates<Adds, Loader, Sum>{sorted, output, op.lines},
                    smaller(op.count, op.lines.length) * op.lines.count);
}

}  // namespace Eigen::internal::gpu
