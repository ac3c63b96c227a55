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
  static void run([[maybe_unused]] const Expression& expression, [[maybe_unused]] const GpuDevice& device,
                  gpu::Caller caller = gpu::Caller()) {
    const gpu::InStatement statement(caller);
#if EIGEN_GPU_HAS_KERNELS
    gpu::execute(expression, device);
#else
    static_assert(gpu::kNever<Expression>, "An assignment on a GpuDevice needs nvcc, or EigenContrib::Emulator.");
#endif
  }
};

namespace gpu {

// along(...), which gets its shape from the other side.
template <typename Right, typename = void>
inline constexpr bool kTakesAShape = false;
template <typename Right>
inline constexpr bool kTakesAShape<Right, std::enable_if_t<Right::kTakesAShape>> = true;

// `Sign` is that of a compound assignment, or '='. Frameworks may have executors of their own for some expressions.
template <char Sign>
struct AssignOnDevice {
  template <typename Output, typename Right>
  static void apply(TensorDevice<Output, GpuDevice>& left, const Right& right) {
    if constexpr (kTakesAShape<Right>) {
      apply(left, right.like(left.m_expression));
    } else if constexpr (Sign == '=') {
      using Assign = const TensorAssignOp<Output, const Right>;
      TensorExecutor<Assign, GpuDevice>::run(Assign(left.m_expression, right), left.m_device);
    } else {
      using T = typename Right::Scalar;
      using Functor = std::conditional_t<Sign == '+', scalar_sum_op<T>, scalar_difference_op<T>>;
      AssignOnDevice<'='>::apply(left,
                                 TensorCwiseBinaryOp<Functor, const Output, const Right>(left.m_expression, right));
    }
  }
};

}  // namespace gpu
}  // namespace Eigen::internal

// What `y.device(gpu)` returns. Unlike Eigen's own, its assignments learn where in the program they are.
template <typename Output>
class Eigen::TensorDevice<Output, Eigen::GpuDevice> {
  template <char Sign>
  using Right = internal::gpu::RightSide<internal::gpu::AssignOnDevice<Sign>, TensorDevice>;

 public:
  TensorDevice(const GpuDevice& device, Output& output) : m_device(device), m_expression(output) {}

  // NOLINTNEXTLINE(misc-unconventional-assign-operator): it returns *this
  TensorDevice& operator=(const Right<'='>& right) { return right.applyTo(*this); }
  TensorDevice& operator+=(const Right<'+'>& right) { return right.applyTo(*this); }
  TensorDevice& operator-=(const Right<'-'>& right) { return right.applyTo(*this); }

 protected:
  template <char>
  friend struct internal::gpu::AssignOnDevice;

  // Classes that derive from Eigen's know them by these names.
  const GpuDevice& m_device;
  Output& m_expression;
};
