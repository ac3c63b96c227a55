// Scalars beside tensors, in the spellings that Eigen's own members take for tensors and then fail on.
#pragma once

#include <functional>

#include "../../Lowering/Functors/DeviceReducers.h"

namespace Eigen {
namespace internal::gpu {

// The scalar stays a float, so that one outside the range of T, such as 1e-8 beside a half, keeps its effect.
template <typename Operation, typename T, bool ScalarFirst>
struct WithFloat {
  EIGEN_GPU_HOST_DEVICE auto operator()(const T& x) const {
    const auto result =
        ScalarFirst ? Operation()(scalar, static_cast<float>(x)) : Operation()(static_cast<float>(x), scalar);
    if constexpr (std::is_same_v<decltype(result), const bool>) {
      return result;
    } else {
      return narrowed<T>(result);
    }
  }

  float scalar;
};

template <typename Operation, typename T, bool ScalarFirst>
inline constexpr bool kEndsInArithmetic<WithFloat<Operation, T, ScalarFirst>> = true;

// For a number beside a tensor of half or bfloat16, and else nothing.
template <typename Number, typename Expr, typename = std::enable_if_t<std::is_arithmetic_v<Number>>,
          typename T = IfTensor<Expr>>
using NarrowScalarOf = std::enable_if_t<kIsNarrowFloat<T>, T>;

template <typename If>
struct SelectOfScalar {
  static_assert(kNever<If>, "select() takes two tensors: in place of a scalar s, write t.constant(s).");
};

}  // namespace internal::gpu

/// @cond
// They take the tensor as its own type, which makes them a better match than Eigen's members.
#define EIGEN_GPU_SCALAR_OPERATOR(sign, operation)                                                          \
  template <typename Expr, typename Number, typename T = internal::gpu::NarrowScalarOf<Number, Expr>>       \
  auto operator sign(const Expr& left, Number right) {                                                      \
    return left.unaryExpr(internal::gpu::WithFloat<operation<float>, T, false>{static_cast<float>(right)}); \
  }                                                                                                         \
  template <typename Expr, typename Number, typename T = internal::gpu::NarrowScalarOf<Number, Expr>>       \
  auto operator sign(Number left, const Expr& right) {                                                      \
    return right.unaryExpr(internal::gpu::WithFloat<operation<float>, T, true>{static_cast<float>(left)});  \
  }
EIGEN_GPU_SCALAR_OPERATOR(+, std::plus)
EIGEN_GPU_SCALAR_OPERATOR(-, std::minus)
EIGEN_GPU_SCALAR_OPERATOR(*, std::multiplies)
EIGEN_GPU_SCALAR_OPERATOR(/, std::divides)
EIGEN_GPU_SCALAR_OPERATOR(<, std::less)
EIGEN_GPU_SCALAR_OPERATOR(<=, std::less_equal)
EIGEN_GPU_SCALAR_OPERATOR(>, std::greater)
EIGEN_GPU_SCALAR_OPERATOR(>=, std::greater_equal)
EIGEN_GPU_SCALAR_OPERATOR(==, std::equal_to)
EIGEN_GPU_SCALAR_OPERATOR(!=, std::not_equal_to)
#undef EIGEN_GPU_SCALAR_OPERATOR

// Eigen's member cannot be made to take these, so they get a message of one line.
#define EIGEN_GPU_SELECT_OF_SCALAR(T)                                             \
  template <typename If, typename Then>                                           \
  class TensorSelectOp<If, Then, const T> : internal::gpu::SelectOfScalar<If> {}; \
  template <typename If, typename Else>                                           \
  class TensorSelectOp<If, const T, Else> : internal::gpu::SelectOfScalar<If> {}; \
  template <typename If>                                                          \
  class TensorSelectOp<If, const T, const T> : internal::gpu::SelectOfScalar<If> {};
EIGEN_GPU_SELECT_OF_SCALAR(float)
EIGEN_GPU_SELECT_OF_SCALAR(double)
EIGEN_GPU_SELECT_OF_SCALAR(int)
EIGEN_GPU_SELECT_OF_SCALAR(half)
#undef EIGEN_GPU_SELECT_OF_SCALAR
/// @endcond

}  // namespace Eigen
