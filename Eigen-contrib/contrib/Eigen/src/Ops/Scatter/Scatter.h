// Writes slices of a tensor by index: the inverse of gather.
#pragma once

#include "ScatterOp.h"
#if EIGEN_GPU_HAS_KERNELS
#include "ScatterNode.h"
#endif

namespace Eigen::contrib {

/// `base`, with slice `indices(i)` along `axis` replaced by slice i of `updates`. The last of equal indices wins.
/// One outside [0, extent) is reported as a failed assertion, and skipped. Assigned to `base` itself, it touches
/// only those slices.
/// @snippet ScatterTest.cu scatter
/// @ingroup operations
template <typename Base, typename Indices, typename Updates>
auto scatter(const TensorBase<Base, ReadOnlyAccessors>& base, const TensorBase<Indices, ReadOnlyAccessors>& indices,
             const TensorBase<Updates, ReadOnlyAccessors>& updates, Index axis,
             internal::gpu::Caller caller = internal::gpu::Caller()) {
  namespace gpu = internal::gpu;
  return gpu::scattered<false>(base, indices, updates, axis, caller);
}

/// The same, but every update is added to its slice, in a fixed order.
/// @snippet ScatterTest.cu scatter
/// @ingroup operations
template <typename Base, typename Indices, typename Updates>
auto scatterAdd(const TensorBase<Base, ReadOnlyAccessors>& base, const TensorBase<Indices, ReadOnlyAccessors>& indices,
                const TensorBase<Updates, ReadOnlyAccessors>& updates, Index axis,
                internal::gpu::Caller caller = internal::gpu::Caller()) {
  namespace gpu = internal::gpu;
  return gpu::scattered<true>(base, indices, updates, axis, caller);
}

}  // namespace Eigen::contrib
