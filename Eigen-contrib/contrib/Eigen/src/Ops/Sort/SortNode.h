// sort, argsort, topK and quantile on a GPU.
#pragma once

#include "../../Kernels/EachIndex.h"
#include "../../Kernels/Sort/QueueSort.h"
#include "../../Lowering/AppliedNode.h"
#include "SelectByDigits.h"
#include "SortOp.h"

namespace Eigen::internal::gpu {

template <SortGives Gives, typename T, int Rank, typename Result, typename Tree>
void queueOperation(const SortOp<Gives, T, Rank>& op, Result* results, Index /*size*/, Queue& queue, const Tree& x) {
  using Bits = BitsOf<T>;
  SortOutput<Bits> output{op.lines.withLength(op.kept)};
  if constexpr (Gives == SortGives::Positions) {
    output.positions = PositionArray::of(results);
  } else {
    output.values = reinterpret_cast<Bits*>(results);
  }
  if constexpr (Gives == SortGives::FirstOfBoth) {
    output.value_stride = Index{sizeof *results} / Index{sizeof(Bits)};
    output.positions = PositionArray::of(&results->second, Index{sizeof *results} / Index{sizeof(DenseIndex)});
  }
  queueSort<Gives == SortGives::FirstOfBoth>(queue, bitsOf(lower(x, queue)),
                                             SortTask<Bits>{op.lines, keyOrderOf<T>(op.descending), output});
}

template <typename T, int Rank, typename Tree>
void queueOperation(const SortOp<SortGives::FirstOfBoth, T, Rank>& op, HalvesOf<T, DenseIndex> results, Index /*size*/,
                    Queue& queue, const Tree& x) {
  using Bits = BitsOf<T>;
  const SortOutput<Bits> output{op.lines.withLength(op.kept), reinterpret_cast<Bits*>(results.first),
                                PositionArray::of(results.second)};
  queueSort<true>(queue, bitsOf(lower(x, queue)), SortTask<Bits>{op.lines, keyOrderOf<T>(op.descending), output});
}

template <typename T, typename Result>
struct QuantileOfSorted {
  EIGEN_GPU_DEVICE void operator()(Index line) const {
    const T* own = sorted + line * (place.last + 1);
    results[line] = place.interpolate<Result>(own[place.below], own[place.above], own[place.last]);
  }

  const T* sorted;
  Result* results;
  QuantilePlace place;
};

template <typename T, typename Result>
struct QuantileOfSelected {
  EIGEN_GPU_DEVICE void operator()(Index line) const {
    const RankSearch search = searches[line];
    const auto valueOf = [&](RankSearch::Word key) { return copyBits<T>(order.bitsOf(static_cast<BitsOf<T>>(key))); };
    const auto next = place.above == place.below ? search.found : ~search.next_complement;
    results[line] = place.interpolate<Result>(valueOf(search.found), valueOf(next), valueOf(search.last));
  }

  const RankSearch* searches;
  Result* results;
  QuantilePlace place;
  KeyOrder<BitsOf<T>> order;
};

template <typename T, int Rank, typename Result, typename Tree>
void queueOperation(const QuantileOp<T, Rank>& op, Result* results, Index size, Queue& queue, const Tree& x) {
  using Bits = BitsOf<T>;
  if (op.lines.length == 0) return queueFill(queue, QuantilePlace::ofNothing<Result>(), results, size);
  const QuantilePlace place(op.lines.length, op.fraction);
  const KeyOrder<Bits> order = keyOrderOf<T>();
  if (selectsByDigits(op.lines, queue.limits())) {
    const Bits* lines = withContiguousLines(queue, inMemory(queue, bitsOf(lower(x, queue)), op.lines.size()), op.lines);
    const RankSearch* searches = queueSelection(queue, lines, op.lines.contiguous(), order, place.below);
    return queueForEachIndex(queue, "interpolate", QuantileOfSelected<T, Result>{searches, results, place, order},
                             size);
  }
  T* sorted = queue.temporary<T>(op.lines.size());
  if (sorted != nullptr) {
    const SortOutput<Bits> output{op.lines.contiguous(), reinterpret_cast<Bits*>(sorted)};
    queueSort<false>(queue, bitsOf(lower(x, queue)), SortTask<Bits>{op.lines, order, output});
  }
  queueForEachIndex(queue, "interpolate", QuantileOfSorted<T, Result>{sorted, results, place}, size);
}

}  // namespace Eigen::internal::gpu
