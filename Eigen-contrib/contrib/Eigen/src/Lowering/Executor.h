// Where Eigen hands an assignment on a GpuDevice to us.
#pragma once

#include "EigenFrontEnd.h"

#if EIGEN_GPU_HAS_KERNELS
#include "Assignment.h"
#endif

namespace Eigen::internal {

// Eigen would instantiate its evaluators for the whole expression only to answer these two.
template <typename Output, typename Input>
struct IsVectorizable<GpuDevice, const TensorAssignOp<Output, Input>> : std::false_type {};

template <typename Output, typename Input>
struct IsTileable<GpuDevice, const TensorAssignOp<Output, Input>>
    : std::integral_constant<TiledEvaluation, TiledEvaluation::Off> {};

#if EIGEN_GPU_HAS_KERNELS
namespace gpu {

template <typename Output, typename Input>
void execute(const TensorAssignOp<Output, Input>& assignment, const GpuDevice& device) {
  assign(assignment.lhsExpression(), assignment.rhsExpression(), device);
}

// What evaluators written after Eigen's use to fill a buffer of their own.
template <typename Arg, template <class> class MakePointer>
void execute(const TensorEvalToOp<Arg, MakePointer>& evaluation, const GpuDevice& device) {
  ShapeCheck check(&device);
  const auto shape = translate(evaluation.expression(), check).shape;
  if (!check.ok() && !reportViolation(check.cause())) return;
  assign(MapLike<Arg>(evaluation.buffer(), toDimensions<DenseIndex>(shape)), evaluation.expression(), device);
}

}  // namespace gpu
#endif

template <typename Expression, bool Vectorizable, TiledEvaluation Tiling>
class TensorExecutor<Expression, GpuDevice, Vectorizable, Tiling> {
 public:
  static void run([[maybe_unused]] const Expression& expression, [[maybe_unused]] const GpuDevice& device) {
#if EIGEN_GPU_HAS_KERNELS
    gpu::execute(expression, device);
#else
    static_assert(gpu::kNever<Expression>, "An assignment on a GpuDevice needs nvcc, or EigenContrib::Emulator.");
#endif
  }
};

}  // namespace Eigen::internal
