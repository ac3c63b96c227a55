// Sorts, and the statistics of order.
#pragma once

#include "SortOp.h"
#if EIGEN_GPU_HAS_KERNELS
#include "SortNode.h"
#endif

namespace Eigen::contrib {

/// The direction of a sort.
/// @ingroup operations
enum SortOrder {
  Ascending,  ///< The smallest first, and NaN last.
  Descending  ///< NaN first, and then the largest.
};

/// Sorts each line along `axis`. It is stable in both directions. NaN is greater than all, and -0 equals 0.
/// @snippet SortTest.cu sort
/// @ingroup operations
template <typename Derived>
auto sort(const TensorBase<Derived, ReadOnlyAccessors>& x, Index axis, SortOrder order = Ascending) {
  namespace gpu = internal::gpu;
  return gpu::applied(
      gpu::SortOp<gpu::SortGives::Values, gpu::ScalarOf<Derived>, gpu::kRankOf<Derived>>{axis, order == Descending}, x);
}

/// The positions along `axis` of the elements that sort() gives.
/// @snippet SortTest.cu sort
/// @ingroup operations
template <typename Derived>
auto argsort(const TensorBase<Derived, ReadOnlyAccessors>& x, Index axis, SortOrder order = Ascending) {
  namespace gpu = internal::gpu;
  return gpu::applied(
      gpu::SortOp<gpu::SortGives::Positions, gpu::ScalarOf<Derived>, gpu::kRankOf<Derived>>{axis, order == Descending},
      x);
}

/// The `k` largest elements along `axis` and their positions, as a tensor of Pair: the start of a descending sort.
/// @snippet SortTest.cu topK
/// @ingroup operations
template <typename Derived>
auto topK(const TensorBase<Derived, ReadOnlyAccessors>& x, Index k, Index axis) {
  namespace gpu = internal::gpu;
  return gpu::applied(
      gpu::SortOp<gpu::SortGives::FirstOfBoth, gpu::ScalarOf<Derived>, gpu::kRankOf<Derived>>{axis, true, k}, x);
}

/// The same for the smallest.
/// @snippet SortTest.cu topK
/// @ingroup operations
template <typename Derived>
auto bottomK(const TensorBase<Derived, ReadOnlyAccessors>& x, Index k, Index axis) {
  namespace gpu = internal::gpu;
  return gpu::applied(
      gpu::SortOp<gpu::SortGives::FirstOfBoth, gpu::ScalarOf<Derived>, gpu::kRankOf<Derived>>{axis, false, k}, x);
}

/// The value at the fraction `q` of each sorted line along `axis`, interpolated linearly. It is NaN if the line has
/// one, or is empty. Integers give double.
/// @snippet SortTest.cu quantile
/// @ingroup operations
template <typename Derived>
auto quantile(const TensorBase<Derived, ReadOnlyAccessors>& x, double q, Index axis) {
  namespace gpu = internal::gpu;
  return gpu::applied(gpu::QuantileOp<gpu::ScalarOf<Derived>, gpu::kRankOf<Derived>>{axis, q}, x);
}

/// The quantile() at one half.
/// @snippet SortTest.cu quantile
/// @ingroup operations
template <typename Derived>
auto median(const TensorBase<Derived, ReadOnlyAccessors>& x, Index axis) {
  return contrib::quantile(x, 0.5, axis);
}

}  // namespace Eigen::contrib
