// searchSorted on a GPU.
#pragma once

#include "../../Kernels/EachIndex.h"
#include "../../Lowering/AppliedNode.h"
#include "SearchStaged.h"

namespace Eigen::internal::gpu {

// A search is a chain of loads, so each has a thread to itself.
template <typename Positions>
struct SearchEach {
  EIGEN_GPU_DEVICE void operator()(Index index) const { output[index] = loadOne(positions, index); }

  Positions positions;
  DenseIndex* output;
};

template <typename T, int Rank, typename Values, typename Sorted>
void queueOperation(const SearchSortedOp<T, Rank>& op, DenseIndex* output, Index size, Queue& queue,
                    const Values& values, const Sorted& sorted) {
  const FindInSorted<T> find = op.finder(inMemory(queue, lower(sorted, queue), op.length));
  const auto wanted = lower(values, queue);
  if (trySearchStaged(queue, find, wanted, output, size)) return;
  auto positions = mapped<DenseIndex>(find, wanted);
  queueForEachIndex(queue, "binary search", SearchEach<decltype(positions)>{positions, output}, size);
}

}  // namespace Eigen::internal::gpu
