// searchSorted on a GPU.
#pragma once

#include "../../Lowering/AppliedNode.h"
#include "SearchOp.h"

namespace Eigen::internal::gpu {

template <typename T, int Rank, typename Values, typename Sorted>
void queueOperation(const SearchSortedOp<T, Rank>& op, DenseIndex* output, Index size, Queue& queue,
                    const Values& values, const Sorted& sorted) {
  const FindInSorted<T> find = op.finder(inMemory(queue, lower(sorted, queue), op.length));
  queueElementwise(queue, mapped<DenseIndex>(find, lower(values, queue)), DenseStore<DenseIndex>{output}, size);
}

}  // namespace Eigen::internal::gpu
