// Broadcasts that take their shape from the other operand.
#pragma once

#include "AlongOp.h"
#if EIGEN_GPU_HAS_KERNELS
#include "AlongNode.h"
#endif

namespace Eigen::contrib {

/// An operand of an arithmetic or comparison operator, on either side. The axes of `t` stand at these `axes` of the
/// other operand, and it repeats over the rest, as it does over an axis of length 1. With no axes, `t` has rank 0: a
/// scalar that stays on the device.
/// @snippet AlongTest.cu along
/// @ingroup operations
template <typename Derived, typename... Axes>
auto along(const TensorBase<Derived, ReadOnlyAccessors>& t, Axes... axes) {
  static_assert(sizeof...(Axes) == internal::gpu::kRankOf<Derived> && (std::is_integral_v<Axes> && ...),
                "along() and broadcastLike() take one integer for each axis of the tensor that is repeated.");
  return internal::gpu::Along<const Derived>{static_cast<const Derived&>(t),
                                             {static_cast<internal::gpu::Index>(axes)...}};
}

/// `along(t, axes...)` as an ordinary expression, with the shape and the layout of `x`, which is not read.
/// @snippet AlongTest.cu along
/// @ingroup operations
template <typename Derived, typename Like, typename... Axes>
auto broadcastLike(const TensorBase<Derived, ReadOnlyAccessors>& t, const TensorBase<Like, ReadOnlyAccessors>& x,
                   Axes... axes) {
  return contrib::along(t, axes...).like(x);
}

}  // namespace Eigen::contrib
