// Searches a sorted tensor.
#pragma once

#include "SearchOp.h"
#if EIGEN_GPU_HAS_KERNELS
#include "SearchNode.h"
#endif

namespace Eigen::contrib {

/// Which end of a run of equal elements a search finds.
/// @ingroup operations
enum SearchSide {
  Left,  ///< The first of them.
  Right  ///< One past the last.
};

/// For each of `values`, the position at which it would be inserted in `sorted`. That has rank 1, and is in the
/// order of an ascending sort().
/// @snippet CountTest.cu searchSorted
/// @ingroup operations
template <typename Sorted, typename Values>
auto searchSorted(const TensorBase<Sorted, ReadOnlyAccessors>& sorted,
                  const TensorBase<Values, ReadOnlyAccessors>& values, SearchSide side = Left) {
  namespace gpu = internal::gpu;
  static_assert(gpu::kRankOf<Sorted> == 1, "searchSorted() searches a tensor of rank 1.");
  static_assert(std::is_same_v<gpu::ScalarOf<Sorted>, gpu::ScalarOf<Values>>,
                "searchSorted() takes tensors of one scalar type; convert with cast<T>().");
  return gpu::applied(gpu::SearchSortedOp<gpu::ScalarOf<Values>, gpu::kRankOf<Values>>{side == Right}, values, sorted);
}

}  // namespace Eigen::contrib
