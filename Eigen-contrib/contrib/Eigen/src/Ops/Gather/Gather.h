// Picks slices or elements of a tensor by index.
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
  return gpu::GatherOp<const Source, const Indices, gpu::GatherGeometry>(
      static_cast<const Source&>(x), static_cast<const Indices&>(indices), axis, gpu::launchLog().intern(caller));
}

/// Picks an element for each index, from the line along `axis` in which that index stands, as argsort() and topK() give
/// them. On the other axes the two tensors agree, or one has length 1 and repeats. An index outside [0, extent) is
/// reported as a failed assertion, and its element is zero.
/// @snippet SortTest.cu sort
/// @ingroup operations
template <typename Source, typename Indices>
auto takeAlongAxis(const TensorBase<Source, ReadOnlyAccessors>& x,
                   const TensorBase<Indices, ReadOnlyAccessors>& indices, Index axis,
                   internal::gpu::Caller caller = internal::gpu::Caller()) {
  namespace gpu = internal::gpu;
  static_assert(gpu::kRankOf<Source> >= 1 && gpu::kRankOf<Source> == gpu::kRankOf<Indices>,
                "takeAlongAxis() needs a tensor and indices of one rank, which is at least 1.");
  static_assert(std::is_integral_v<gpu::ScalarOf<Indices>>,
                "takeAlongAxis() takes a tensor of integers as its indices.");
  static_assert(gpu::kLayoutsAgree<Source, Indices>, "takeAlongAxis() needs its indices in the layout of its source.");
  return gpu::GatherOp<const Source, const Indices, gpu::AlongAxisGeometry<gpu::kRankOf<Source>>>(
      static_cast<const Source&>(x), static_cast<const Indices&>(indices), axis, gpu::launchLog().intern(caller));
}

}  // namespace Eigen::contrib
