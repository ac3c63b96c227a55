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

template <typename Expression, bool Vectorizable, TiledEvaluation Tiling>
class TensorExecutor<Expression, GpuDevice, Vectorizable, Tiling> {
 public:
  static void run([[maybe_unused]] const Expression& expression, [[maybe_unused]] const GpuDevice& device) {
#if EIGEN_GPU_HAS_KERNELS
    gpu::assign(expression.lhsExpression(), expression.rhsExpression(), device);
#else
    static_assert(gpu::kNever<Expression>, "An assignment on a GpuDevice needs nvcc, or EigenContrib::Emulator.");
#endif
  }
};

}  // namespace Eigen::internal
