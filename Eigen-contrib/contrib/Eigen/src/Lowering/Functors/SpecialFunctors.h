// Stand-ins for Eigen's incomplete gamma and beta functions, which lose all their digits for large parameters.
#pragma once

#include "../../Primitives/Math/IncompleteIntegrals.h"
#include "DeviceFunctors.h"

namespace Eigen::internal::gpu {

// Eigen's error grows as a ln a times the precision, so double can stay with it for longer.
template <typename T>
EIGEN_GPU_DEVICE bool isLargeParameter(double a) {
  return a >= incomplete::kLeastParameter * (sizeof(T) == sizeof(double) ? 10 : 1) && isFiniteReal(a);
}

template <typename T>
EIGEN_GPU_DEVICE double widened(const T& x) {
  return static_cast<double>(static_cast<Compared<T>>(x));
}

template <incomplete::Gamma Kind, typename T>
static EIGEN_GPU_HOST_DEVICE_OUT_OF_LINE double largeGamma(double a, double x) {
  return incomplete::gamma<Kind, T>(a, x);
}

template <typename Functor, incomplete::Gamma Kind, typename T>
struct IncompleteGamma : Stateless<Functor> {
  EIGEN_GPU_DEVICE T operator()(const T& a, const T& x) const {
    if (!isLargeParameter<T>(widened(a)) || !(widened(x) > 0 && isFiniteReal(widened(x)))) return Functor()(a, x);
    return narrowed<T>(static_cast<Compared<T>>(largeGamma<Kind, T>(widened(a), widened(x))));
  }
};

#define EIGEN_GPU_GAMMA_FUNCTOR(functor, kind) \
  template <typename T>                        \
  struct OnDevice<functor<T>> : IncompleteGamma<functor<T>, incomplete::Gamma::kind, T> {};
EIGEN_GPU_GAMMA_FUNCTOR(scalar_igamma_op, Lower)
EIGEN_GPU_GAMMA_FUNCTOR(scalar_igammac_op, Upper)
EIGEN_GPU_GAMMA_FUNCTOR(scalar_igamma_der_a_op, LowerByParameter)
EIGEN_GPU_GAMMA_FUNCTOR(scalar_gamma_sample_der_alpha_op, SampleByParameter)
#undef EIGEN_GPU_GAMMA_FUNCTOR

// With one small parameter, Eigen's continued fraction converges, and needs only more digits.
template <typename T>
static EIGEN_GPU_HOST_DEVICE_OUT_OF_LINE double largeBeta(double a, double b, double x) {
  const bool peaked = smaller(a, b) >= incomplete::kLeastParameter && isFiniteReal(a + b) && x > 0 && x < 1;
  return peaked ? incomplete::beta<T>(a, b, x) : scalar_betainc_op<double>()(a, b, x);
}

template <typename T>
struct OnDevice<scalar_betainc_op<T>> : Stateless<scalar_betainc_op<T>> {
  EIGEN_GPU_DEVICE T operator()(const T& a, const T& b, const T& x) const {
    if (!isLargeParameter<T>(widened(a) + widened(b))) return scalar_betainc_op<T>()(a, b, x);
    return narrowed<T>(static_cast<Compared<T>>(largeBeta<T>(widened(a), widened(b), widened(x))));
  }
};

}  // namespace Eigen::internal::gpu
