// Picks slices of a tensor by index.
#pragma once

#include "GatherOp.h"
#if EIGEN_GPU_HAS_KERNELS
#include "GatherNode.h"
#endif

namespace Eigen::contrib {

/// Picks slices by index. Like NumPy's take: in the result, the axes of `indices` stand in place of `axis`. An index
/// outside [0, extent) is reported as a failed assertion, and its slice is zero.
/// @snippet ReferenceTest.cu gather
/// @ingroup operations
template <typename Source, typename Indices>
auto gather(const TensorBase<Source, ReadOnlyAccessors>& x, const TensorBase<Indices, ReadOnlyAccessors>& indices,
            Index axis, internal::gpu::Caller caller = internal::gpu::Caller()) {
  namespace gpu = internal::gpu;
  static_assert(gpu::kRankOf<Source> >= 1, "gather() needs a tensor with at least one axis.");
  static_assert(std::is_integral_v<gpu::ScalarOf<Indices>>, "gather() takes a tensor of integers as its indices.");
  static_assert(gpu::kIsRowMajor<Source> == gpu::kIsRowMajor<Indices> || gpu::kRankOf<Indices> < 2,
                "gather() needs its indices in the layout of its source.");
  return gpu::GatherOp<const Source, const Indices>(static_cast<const Source&>(x), static_cast<const Indices&>(indices),
                                                    axis, gpu::launchLog().intern(caller));
}

}  // namespace Eigen::contrib
