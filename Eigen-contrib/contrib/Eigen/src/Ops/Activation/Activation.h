// The activations of neural networks, as coefficient-wise functions.
#pragma once

#include "../../Lowering/Functors/DeviceReducers.h"

namespace Eigen {
namespace internal::gpu {

// x times a weight between 0 and 1 that depends on it. The weight falls faster than x does, so -inf gives zero.
template <typename Weight, typename T>
struct Gated {
  using Real = Working<T>;

  EIGEN_GPU_HOST_DEVICE T operator()(const T& value) const {
    const auto x = static_cast<Real>(value);
    const Real weight = Weight::of(x);
    return narrowed<T>(weight == 0 ? -Real(0) : x * weight);
  }
};

template <typename Weight, typename T>
inline constexpr bool kEndsInArithmetic<Gated<Weight, T>> = true;

// 1 + erf(x) would cancel for a negative x.
struct ErfGeluOp {
  template <typename Real>
  static EIGEN_GPU_HOST_DEVICE Real of(Real x) {
    return std::erfc(x * static_cast<Real>(-0.70710678118654752440)) / 2;
  }
};

struct SiluOp {
  template <typename Real>
  static EIGEN_GPU_HOST_DEVICE Real of(Real x) {
    return 1 / (1 + std::exp(-x));
  }
};

// (1 + tanh(u)) / 2 is the logistic function of 2u, which does not cancel. The factor is twice the root of 2 / pi.
struct TanhGeluOp {
  template <typename Real>
  static EIGEN_GPU_HOST_DEVICE Real of(Real x) {
    return SiluOp::of(static_cast<Real>(1.59576912160573071176) * x * (1 + static_cast<Real>(0.044715) * x * x));
  }
};

template <typename T>
struct ReluOp {
  static_assert(!NumTraits<T>::IsComplex, "relu() takes real numbers.");
  EIGEN_GPU_HOST_DEVICE T operator()(const T& x) const { return larger(x, T(0)); }
};

}  // namespace internal::gpu

namespace contrib {

/// x times the normal distribution function of x: the exact GELU.
/// @snippet ActivationTest.cu activations
/// @ingroup operations
template <typename Derived>
auto erfGelu(const TensorBase<Derived, ReadOnlyAccessors>& x) {
  return x.unaryExpr(internal::gpu::Gated<internal::gpu::ErfGeluOp, internal::gpu::ScalarOf<Derived>>());
}

/// Its approximation by tanh, which GPT-2 uses.
/// @snippet ActivationTest.cu activations
/// @ingroup operations
template <typename Derived>
auto tanhGelu(const TensorBase<Derived, ReadOnlyAccessors>& x) {
  return x.unaryExpr(internal::gpu::Gated<internal::gpu::TanhGeluOp, internal::gpu::ScalarOf<Derived>>());
}

/// x times its sigmoid.
/// @snippet ActivationTest.cu activations
/// @ingroup operations
template <typename Derived>
auto silu(const TensorBase<Derived, ReadOnlyAccessors>& x) {
  return x.unaryExpr(internal::gpu::Gated<internal::gpu::SiluOp, internal::gpu::ScalarOf<Derived>>());
}

/// The larger of x and zero. A NaN stays.
/// @snippet ActivationTest.cu activations
/// @ingroup operations
template <typename Derived>
auto relu(const TensorBase<Derived, ReadOnlyAccessors>& x) {
  return x.unaryExpr(internal::gpu::ReluOp<internal::gpu::ScalarOf<Derived>>());
}

}  // namespace contrib
}  // namespace Eigen
