// softmax and logSoftmax, with one reduction. The largest element is taken off first, so nothing overflows.
#pragma once

#include "Restore.h"
#include "Statistics.h"

namespace Eigen {
namespace internal::gpu {

template <Exponentials Kind, typename T>
struct Normalise {
  EIGEN_GPU_HOST_DEVICE T operator()(const T& x, const contrib::Pair<Working<T>, Working<T>>& line) const {
    const Working<T> distance = static_cast<Working<T>>(x) - line.first;
    if constexpr (Kind == Exponentials::ForLogSoftmax) return narrowed<T>(distance - line.second);
    return narrowed<T>((kIsNarrowFloat<T> ? quickExp(distance) : std::exp(distance)) * line.second);
  }
};

template <Exponentials Kind, typename T>
inline constexpr bool kEndsInArithmetic<Normalise<Kind, T>> = true;

template <Exponentials Kind, typename Derived, typename Axes>
auto normalised(const TensorBase<Derived, ReadOnlyAccessors>& x, const Axes& axes) {
  using T = ScalarOf<Derived>;
  return x.binaryExpr(contrib::spread(reduced(x, axes, SumOfExponentials<Kind, Working<T>, T>())),
                      Normalise<Kind, T>());
}

}  // namespace internal::gpu

namespace contrib {

/// The exponentials over their sum, without overflow. `axes` is one axis, or a list.
/// @snippet ReferenceTest.cu softmax
/// @ingroup operations
template <typename Derived, typename Axes>
auto softmax(const TensorBase<Derived, ReadOnlyAccessors>& x, const Axes& axes) {
  return internal::gpu::normalised<internal::gpu::Exponentials::ForSoftmax>(x, axes);
}

/// The logarithm of softmax(), without underflow.
/// @snippet ReferenceTest.cu softmax
/// @ingroup operations
template <typename Derived, typename Axes>
auto logSoftmax(const TensorBase<Derived, ReadOnlyAccessors>& x, const Axes& axes) {
  return internal::gpu::normalised<internal::gpu::Exponentials::ForLogSoftmax>(x, axes);
}

}  // namespace contrib
}  // namespace Eigen
