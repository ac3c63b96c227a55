// Reductions that are otherwise written by hand. Each reads its input once. `axes` is one axis, or a list.
#pragma once

#include "../../Lowering/Functors/DeviceReducers.h"
#include "Moments.h"
#include "ReduceOp.h"

namespace Eigen {
namespace internal::gpu {

template <typename Derived, typename Axes, typename Reducer>
auto reduced(const TensorBase<Derived, ReadOnlyAccessors>& x, const Axes& axes, const Reducer& reducer) {
  return ReduceOp<Reducer, kLengthOf<Axes>, const Derived>(static_cast<const Derived&>(x),
                                                           toShape<kLengthOf<Axes>>(axes), reducer);
}

template <Moment Kind, typename Derived, typename Axes>
auto moments(const TensorBase<Derived, ReadOnlyAccessors>& x, const Axes& axes, double correction) {
  using T = ScalarOf<Derived>;
  return reduced(x, axes, Moments<Kind, Working<T>, T, std::is_same_v<T, half>>{static_cast<Working<T>>(correction)});
}

template <bool Largest, typename Derived>
auto extremeWithIndex(const TensorBase<Derived, ReadOnlyAccessors>& x, Index axis) {
  using T = ScalarOf<Derived>;
  static_assert(!NumTraits<T>::IsComplex, "Complex numbers have no maximum or minimum; reduce their abs() or real().");
  return reduced(x, Shape<1>{axis}, ExtremeWithIndex<Largest, Compared<T>, T, typename traits<Derived>::Index>());
}

}  // namespace internal::gpu

namespace contrib {

/// The sum of the squared distances from the mean, over the number of elements less `correction`.
/// @snippet ReferenceTest.cu variance
/// @ingroup operations
template <typename Derived, typename Axes>
auto variance(const TensorBase<Derived, ReadOnlyAccessors>& x, const Axes& axes, double correction = 0) {
  return internal::gpu::moments<internal::gpu::Moment::Variance>(x, axes, correction);
}

/// The square root of variance().
/// @snippet ReferenceTest.cu variance
/// @ingroup operations
template <typename Derived, typename Axes>
auto standardDeviation(const TensorBase<Derived, ReadOnlyAccessors>& x, const Axes& axes, double correction = 0) {
  return internal::gpu::moments<internal::gpu::Moment::Deviation>(x, axes, correction);
}

/// The Euclidean norm, of real or complex numbers. It overflows or underflows only if the result does.
/// @snippet ReferenceTest.cu norm
/// @ingroup operations
template <typename Derived, typename Axes>
auto norm(const TensorBase<Derived, ReadOnlyAccessors>& x, const Axes& axes) {
  namespace gpu = internal::gpu;
  using Real = typename NumTraits<gpu::ScalarOf<Derived>>::Real;
  return gpu::reduced(x, axes, gpu::EuclideanNorm<gpu::Working<Real>, gpu::ScalarOf<Derived>, Real>());
}

/// The logarithm of the sum of the exponentials, without overflow. It is -inf for no elements.
/// @snippet ReferenceTest.cu norm
/// @ingroup operations
template <typename Derived, typename Axes>
auto logsumexp(const TensorBase<Derived, ReadOnlyAccessors>& x, const Axes& axes) {
  namespace gpu = internal::gpu;
  using T = gpu::ScalarOf<Derived>;
  return gpu::reduced(x, axes, gpu::SumOfExponentials<gpu::Exponentials::LogOfSum, gpu::Working<T>, T>());
}

/// The mean and the variance(), as a tensor of Pair.
/// @snippet ReferenceTest.cu pairs
/// @ingroup operations
template <typename Derived, typename Axes>
auto meanAndVariance(const TensorBase<Derived, ReadOnlyAccessors>& x, const Axes& axes, double correction = 0) {
  return internal::gpu::moments<internal::gpu::Moment::MeanAndVariance>(x, axes, correction);
}

/// The minimum and the maximum, as a tensor of Pair.
/// @snippet ReferenceTest.cu pairs
/// @ingroup operations
template <typename Derived, typename Axes>
auto minAndMax(const TensorBase<Derived, ReadOnlyAccessors>& x, const Axes& axes) {
  namespace gpu = internal::gpu;
  using T = gpu::ScalarOf<Derived>;
  return gpu::reduced(x, axes,
                      gpu::BothReducers<decltype(gpu::extremeReducer<T, false, PropagateNaN>()),
                                        decltype(gpu::extremeReducer<T, true, PropagateNaN>())>());
}

/// The element that argmax() picks and its index, as a tensor of Pair.
/// @snippet ReferenceTest.cu pairs
/// @ingroup operations
template <typename Derived>
auto maxAndIndex(const TensorBase<Derived, ReadOnlyAccessors>& x, Index axis) {
  return internal::gpu::extremeWithIndex<true>(x, axis);
}

/// The same for argmin().
/// @snippet ReferenceTest.cu pairs
/// @ingroup operations
template <typename Derived>
auto minAndIndex(const TensorBase<Derived, ReadOnlyAccessors>& x, Index axis) {
  return internal::gpu::extremeWithIndex<false>(x, axis);
}

/// Over all axes.
/// @snippet ReferenceTest.cu all axes
/// @ingroup operations
template <typename Derived>
auto variance(const TensorBase<Derived, ReadOnlyAccessors>& x) {
  return contrib::variance(x, internal::gpu::allAxesOf<Derived>());
}

/// Over all axes.
/// @snippet ReferenceTest.cu all axes
/// @ingroup operations
template <typename Derived>
auto standardDeviation(const TensorBase<Derived, ReadOnlyAccessors>& x) {
  return contrib::standardDeviation(x, internal::gpu::allAxesOf<Derived>());
}

/// Over all axes.
/// @snippet ReferenceTest.cu all axes
/// @ingroup operations
template <typename Derived>
auto norm(const TensorBase<Derived, ReadOnlyAccessors>& x) {
  return contrib::norm(x, internal::gpu::allAxesOf<Derived>());
}

/// Over all axes.
/// @snippet ReferenceTest.cu all axes
/// @ingroup operations
template <typename Derived>
auto logsumexp(const TensorBase<Derived, ReadOnlyAccessors>& x) {
  return contrib::logsumexp(x, internal::gpu::allAxesOf<Derived>());
}

/// Over all axes.
/// @snippet ReferenceTest.cu all axes
/// @ingroup operations
template <typename Derived>
auto meanAndVariance(const TensorBase<Derived, ReadOnlyAccessors>& x) {
  return contrib::meanAndVariance(x, internal::gpu::allAxesOf<Derived>());
}

/// Over all axes.
/// @snippet ReferenceTest.cu all axes
/// @ingroup operations
template <typename Derived>
auto minAndMax(const TensorBase<Derived, ReadOnlyAccessors>& x) {
  return contrib::minAndMax(x, internal::gpu::allAxesOf<Derived>());
}

}  // namespace contrib
}  // namespace Eigen
