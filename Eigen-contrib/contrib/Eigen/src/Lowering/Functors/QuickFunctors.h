// Stand-ins for real functions that take Eigen several times the instructions that their accuracy needs.
#pragma once

#include "DeviceFunctors.h"

namespace Eigen::internal::gpu {

// The GPU's own exponential has bits to spare for these types.
template <typename T>
struct OnDevice<scalar_exp_op<T>, std::enable_if_t<kIsNarrowFloat<T>>> : Stateless<scalar_exp_op<T>> {
  EIGEN_GPU_DEVICE T operator()(const T& x) const { return narrowed<T>(quickExp(static_cast<float>(x))); }
};

template <typename T>
struct OnDevice<scalar_logistic_op<T>, std::enable_if_t<kIsNarrowFloat<T>>> : Stateless<scalar_logistic_op<T>> {
  EIGEN_GPU_DEVICE T operator()(const T& x) const {
    return narrowed<T>(quickReciprocal(1 + quickExp(-static_cast<float>(x))));
  }
};

// Eigen takes a root and a quotient, each with a branch to a slow path.
template <>
struct OnDevice<scalar_rsqrt_op<float>> : Stateless<scalar_rsqrt_op<float>> {
  EIGEN_GPU_DEVICE float operator()(float x) const { return reciprocalRoot(x); }
};

// The whole kernel has one exponent, so the usual ones can do without a logarithm.
template <typename T>
struct FixedPower {
  using Real = Compared<T>;

  EIGEN_GPU_DEVICE T operator()(const T& base) const { return narrowed<T>(of(static_cast<Real>(base))); }

  EIGEN_GPU_DEVICE Real of(Real x) const {
    if (exponent == 2) return x * x;
    if (exponent == 3) return x * x * x;
    if (exponent == 4) return (x * x) * (x * x);
    if (exponent == Real{0.5})
      return x == 0 || std::fabs(x) == std::numeric_limits<Real>::infinity() ? std::fabs(x) : std::sqrt(x);
    return std::pow(x, exponent);
  }

  Real exponent;
};

template <typename T>
inline constexpr bool kEndsInArithmetic<FixedPower<T>> = true;

template <typename T>
struct OnDevice<bind2nd_op<scalar_pow_op<T, T>>, std::enable_if_t<std::is_floating_point_v<Compared<T>>>> {
  static FixedPower<T> from(const bind2nd_op<scalar_pow_op<T, T>>& power) {
    return {static_cast<Compared<T>>(power.m_value)};
  }
};

#if EIGEN_GPU_WITH_EIGEN_5
template <typename T, typename Exponent>
struct OnDevice<scalar_unary_pow_op<T, Exponent>, std::enable_if_t<std::is_floating_point_v<Compared<T>> &&
                                                                   std::is_floating_point_v<Compared<Exponent>>>> {
  static FixedPower<T> from(const scalar_unary_pow_op<T, Exponent>& power) {
    return {static_cast<Compared<T>>(exponentOf<T>(power))};
  }
};
#endif

}  // namespace Eigen::internal::gpu
