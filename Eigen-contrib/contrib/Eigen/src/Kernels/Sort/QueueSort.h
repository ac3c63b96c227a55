// Queues a stable sort of lines, or finds the first elements of that.
#pragma once

#include "../Transpose/ContiguousLines.h"
#include "FilterSplits.h"
#include "PickInWarps.h"
#include "RankByCounting.h"
#include "SortByDigits.h"
#include "SortInBlocks.h"
#include "SortInWarps.h"

namespace Eigen::internal::gpu {

template <typename Input>
auto bitsOf(const Input& input) {
  return mapped<BitsOf<typename Input::Scalar>>(ToBits(), input);
}

template <typename T>
DenseLoader<BitsOf<T>> bitsOf(const DenseLoader<T>& input) {
  return {reinterpret_cast<const BitsOf<T>*>(input.data), input.size};
}

// `input` is a loader of Bits, and the output is not empty. Only `KeepsFew` compiles the kernels for a short output.
template <bool KeepsFew, typename Input, typename Bits>
void queueSort(Queue& queue, const Input& input, const SortTask<Bits>& task) {
  const Lines& lines = task.lines;
  const Index kept = task.output.lines.length;
  const SortPlan plan = planSort(lines, kept, KeepsFew, SortTask<Bits>::Tile::kPerThread, queue.limits());
  if (const auto* ranks = std::get_if<RankByCounting>(&plan))
    return queueRankByCounting(queue, inMemory(queue, input, lines.size()), task, *ranks);
  if (const auto* in_warps = std::get_if<SortInWarps>(&plan)) return queueSortInWarps(queue, input, task, *in_warps);
  if (const auto* in_blocks = std::get_if<SortInBlocks>(&plan))
    return queueSortInBlocks(queue, input, task, *in_blocks);
  if (const auto* by_digits = std::get_if<SortByDigits>(&plan)) {
    return queueSortByDigits(queue, withContiguousLines(queue, inMemory(queue, input, lines.size()), lines), task,
                             *by_digits);
  }
  if constexpr (KeepsFew) {
    if (const auto* picks = std::get_if<PickInWarps>(&plan)) return queuePickInWarps(queue, input, task, *picks);
    const FilterSplits& filter = *std::get_if<FilterSplits>(&plan);
    if (lines.step() != 1) {
      SortTask<Bits> moved = task;
      moved.lines = lines.contiguous();
      return queueSort<true>(
          queue,
          DenseLoader<Bits>{withContiguousLines(queue, inMemory(queue, input, lines.size()), lines), lines.size()},
          moved);
    }
    if (filter.splits.divisor() == 1) return queueFilterSplits(queue, input, task, filter);
    SortTask<Bits> splits = task;
    const Lines candidates{lines.count, filter.splits.divisor() * kept, {}};
    splits.output = {{lines.count * filter.splits.divisor(), kept, {}},
                     queue.temporary<Bits>(candidates.size()),
                     PositionArray::of(queue.temporary<Index>(candidates.size()))};
    queueFilterSplits(queue, input, splits, filter);
    queueSort<true>(queue, DenseLoader<Bits>{splits.output.values, candidates.size()},
                    SortTask<Bits>{candidates, task.order, task.output, splits.output.positions});
  }
}

}  // namespace Eigen::internal::gpu
