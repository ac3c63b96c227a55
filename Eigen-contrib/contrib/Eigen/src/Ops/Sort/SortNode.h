// sort, argsort, topK and quantile on a GPU.
#pragma once

#include "../../Kernels/EachIndex.h"
#include "../../Kernels/Sort/QueueSort.h"
#include "../../Lowering/AppliedNode.h"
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
struct PickQuantile {
  EIGEN_GPU_DEVICE void operator()(Index line) const {
    results[line] = quantileOfSorted<Result>(sorted + line * length, length, fraction);
  }

  const T* sorted;
  Result* results;
  Index length;
  double fraction;
};

template <typename T, int Rank, typename Result, typename Tree>
void queueOperation(const QuantileOp<T, Rank>& op, Result* results, Index size, Queue& queue, const Tree& x) {
  using Bits = BitsOf<T>;
  T* sorted = queue.temporary<T>(op.lines.size());
  if (sorted != nullptr) {
    const SortOutput<Bits> output{op.lines.contiguous(), reinterpret_cast<Bits*>(sorted)};
    queueSort<false>(queue, bitsOf(lower(x, queue)), SortTask<Bits>{op.lines, keyOrderOf<T>(), output});
  }
  queueForEachIndex(queue, "interpolate", PickQuantile<T, Result>{sorted, results, op.lines.length, op.fraction}, size);
}

}  // namespace Eigen::internal::gpu
