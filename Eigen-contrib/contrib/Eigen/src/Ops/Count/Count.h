// Counts elements in bins.
#pragma once

#include "CountOp.h"
#if EIGEN_GPU_HAS_KERNELS
#include "CountNode.h"
#endif

namespace Eigen::contrib {

/// How often each of 0, ..., bins - 1 is among `indices`, which may have any rank. Any other index is reported as a
/// failed assertion, and not counted.
/// @snippet CountTest.cu counts
/// @ingroup operations
template <typename Derived>
auto bincount(const TensorBase<Derived, ReadOnlyAccessors>& indices, Index bins,
              internal::gpu::Caller caller = internal::gpu::Caller()) {
  namespace gpu = internal::gpu;
  static_assert(std::is_integral_v<gpu::ScalarOf<Derived>>,
                "bincount() takes a tensor of integers; for others, use histogram().");
  return gpu::applied(gpu::BincountOp{bins, gpu::launchLog().intern(caller)}, indices);
}

/// Counts all the elements in `bins` equal bins from `low` to `high`. Each bin includes its lower edge, and the
/// last includes `high` too. Elements outside the range, and NaN, are not counted.
/// @snippet CountTest.cu counts
/// @ingroup operations
template <typename Derived>
auto histogram(const TensorBase<Derived, ReadOnlyAccessors>& x, Index bins, double low, double high) {
  namespace gpu = internal::gpu;
  return gpu::applied(gpu::HistogramOp<gpu::ScalarOf<Derived>>{bins, low, high}, x);
}

}  // namespace Eigen::contrib
