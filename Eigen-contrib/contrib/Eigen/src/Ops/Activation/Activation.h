// The activations of neural networks, as coefficient-wise functions.
#pragma once

#include "../../Lowering/Functors/DeviceReducers.h"

namespace Eigen {
namespace internal::gpu {

// x times a weight between 0 and 1 that depends on it. The weight falls faster than x does, so -inf gives zero.
// A `Quick` weight is precise enough only for 16-bit types.
template <typename Weight, typename T>
struct Gated {
  using Real = Working<T>;

  EIGEN_GPU_HOST_DEVICE T operator()(const T& value) const {
    const auto x = static_cast<Real>(value);
    const Real weight = Weight::template of<kIsNarrowFloat<T>>(x);
    return narrowed<T>(weight == 0 ? -Real(0) : x * weight);
  }
};

template <typename Weight, typename T>
inline constexpr bool kEndsInArithmetic<Gated<Weight, T>> = true;

struct ErfGeluOp {
  template <bool Quick, typename Real>
  static EIGEN_GPU_HOST_DEVICE Real of(Real x) {
    if constexpr (Quick) {
      // A minimax fit of the logarithm of the normal distribution's tail. It is within 2e-5 up to 6, and within 2e-4 up
      // to 14.5, where the tail underflows.
      const float a = std::fmin(std::fabs(x), 14.5F);
      constexpr Pack<float, 10> kFit{{-1.22808419e-9F, 9.22445551e-8F, -3.02662147e-6F, 5.74224869e-5F, -7.05818820e-4F,
                                      6.00898406e-3F, -3.74246351e-2F, -3.17957312e-1F, -7.97833562e-1F,
                                      -6.93164825e-1F}};
      float logarithm = kFit[0];
      forEachConstant<kFit.kSize - 1>([&](int i) { logarithm = logarithm * a + kFit[i + 1]; });
      return x < 0 ? quickExp(logarithm) : 1 - quickExp(logarithm);
    } else {
      return std::erfc(x * static_cast<Real>(-0.70710678118654752440)) / 2;  // 1 + erf would cancel for a negative x
    }
  }
};

struct SiluOp {
  template <bool Quick, typename Real>
  static EIGEN_GPU_HOST_DEVICE Real of(Real x) {
    return Quick ? quickReciprocal(1 + quickExp(-x)) : 1 / (1 + std::exp(-x));
  }
};

// (1 + tanh(u)) / 2 is the logistic function of 2u, which does not cancel. The factor is twice the root of 2 / pi.
struct TanhGeluOp {
  template <bool Quick, typename Real>
  static EIGEN_GPU_HOST_DEVICE Real of(Real x) {
    return SiluOp::of<Quick>(static_cast<Real>(1.59576912160573071176) * x * (1 + static_cast<Real>(0.044715) * x * x));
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
