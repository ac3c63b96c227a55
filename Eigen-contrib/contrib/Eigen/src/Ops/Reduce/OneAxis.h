// Lets Eigen's own reductions take one axis in place of a list, as in x.sum(1).
#pragma once

#include "../../Lowering/Shape.h"

namespace Eigen {
namespace internal::gpu {

template <typename Op, typename Arg, template <class> class MakePointer>
using OverListOfOne = TensorReductionOp<Op, const array<DenseIndex, 1>, Arg, MakePointer>;

template <typename Op, typename Arg, template <class> class MakePointer, typename Device>
struct OneAxisEvaluator : TensorEvaluator<const OverListOfOne<Op, Arg, MakePointer>, Device> {
  template <typename Expr>
  OneAxisEvaluator(const Expr& expr, const Device& device)
      : TensorEvaluator<const OverListOfOne<Op, Arg, MakePointer>, Device>(
            OverListOfOne<Op, Arg, MakePointer>(
                expr.expression(), array<DenseIndex, 1>{static_cast<DenseIndex>(expr.dims())}, expr.reducer()),
            device) {}
};

}  // namespace internal::gpu

// The evaluator for a GpuDevice only settles which of two others is meant.
#define EIGEN_GPU_ONE_AXIS(Axis)                                                               \
  template <typename Op, typename Arg, template <class> class MakePointer>                     \
  struct internal::traits<TensorReductionOp<Op, const Axis, Arg, MakePointer>>                 \
      : traits<gpu::OverListOfOne<Op, Arg, MakePointer>> {};                                   \
  template <typename Op, typename Arg, template <class> class MakePointer, typename Device>    \
  struct TensorEvaluator<const TensorReductionOp<Op, const Axis, Arg, MakePointer>, Device>    \
      : internal::gpu::OneAxisEvaluator<Op, Arg, MakePointer, Device> {                        \
    using internal::gpu::OneAxisEvaluator<Op, Arg, MakePointer, Device>::OneAxisEvaluator;     \
  };                                                                                           \
  template <typename Op, typename Arg, template <class> class MakePointer>                     \
  struct TensorEvaluator<const TensorReductionOp<Op, const Axis, Arg, MakePointer>, GpuDevice> \
      : internal::gpu::OneAxisEvaluator<Op, Arg, MakePointer, GpuDevice> {                     \
    using internal::gpu::OneAxisEvaluator<Op, Arg, MakePointer, GpuDevice>::OneAxisEvaluator;  \
  }
/// @cond
EIGEN_GPU_ONE_AXIS(int);
EIGEN_GPU_ONE_AXIS(long);
/// @endcond
#undef EIGEN_GPU_ONE_AXIS

}  // namespace Eigen
