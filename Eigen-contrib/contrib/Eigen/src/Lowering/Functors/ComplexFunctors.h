// Stand-ins for Eigen's functors of complex numbers.
#pragma once

#include "../../Primitives/Math/ComplexMath.h"
#include "DeviceFunctors.h"

namespace Eigen::internal::gpu {

#define EIGEN_GPU_COMPLEX_FUNCTOR(functor, function)                                                       \
  template <typename T>                                                                                    \
  struct OnDevice<functor<std::complex<T>>> : Stateless<functor<std::complex<T>>> {                        \
    EIGEN_GPU_DEVICE auto operator()(const std::complex<T>& z) const { return complex_math::function(z); } \
  };
EIGEN_GPU_COMPLEX_FUNCTOR(scalar_abs_op, abs)
EIGEN_GPU_COMPLEX_FUNCTOR(scalar_arg_op, arg)
EIGEN_GPU_COMPLEX_FUNCTOR(scalar_sign_op, sign)
EIGEN_GPU_COMPLEX_FUNCTOR(scalar_inverse_op, inverse)
EIGEN_GPU_COMPLEX_FUNCTOR(scalar_exp_op, exp)
EIGEN_GPU_COMPLEX_FUNCTOR(scalar_expm1_op, expm1)
EIGEN_GPU_COMPLEX_FUNCTOR(scalar_log_op, log)
EIGEN_GPU_COMPLEX_FUNCTOR(scalar_log1p_op, log1p)
EIGEN_GPU_COMPLEX_FUNCTOR(scalar_log2_op, log2)
EIGEN_GPU_COMPLEX_FUNCTOR(scalar_sqrt_op, sqrt)
EIGEN_GPU_COMPLEX_FUNCTOR(scalar_rsqrt_op, rsqrt)
EIGEN_GPU_COMPLEX_FUNCTOR(scalar_tanh_op, tanh)
EIGEN_GPU_COMPLEX_FUNCTOR(scalar_logistic_op, logistic)
#undef EIGEN_GPU_COMPLEX_FUNCTOR

template <typename T>
struct OnDevice<scalar_arg_op<T>, std::enable_if_t<std::is_floating_point_v<T>>> : Stateless<scalar_arg_op<T>> {
  EIGEN_GPU_DEVICE T operator()(T x) const { return std::atan2(T(0), x); }
};

template <typename From, typename To>
struct OnDevice<scalar_cast_op<std::complex<From>, std::complex<To>>> {
  static Convert<std::complex<To>> from(const scalar_cast_op<std::complex<From>, std::complex<To>>& /*cast*/) {
    return {};
  }
};

template <typename T>
struct OnDevice<scalar_quotient_op<std::complex<T>, std::complex<T>>>
    : Stateless<scalar_quotient_op<std::complex<T>, std::complex<T>>> {
  EIGEN_GPU_DEVICE auto operator()(const std::complex<T>& a, const std::complex<T>& b) const {
    return complex_math::divide(a, b);
  }
};

template <typename T>
struct ComplexPower {
  template <typename Exponent>
  EIGEN_GPU_DEVICE auto operator()(const std::complex<T>& base, const Exponent& exponent) const {
    return complex_math::pow(
        base, std::complex<T>(static_cast<T>(numext::real(exponent)), static_cast<T>(numext::imag(exponent))));
  }
};

template <typename T, typename Exponent>
struct OnDevice<scalar_pow_op<std::complex<T>, Exponent>> {
  static ComplexPower<T> from(const scalar_pow_op<std::complex<T>, Exponent>& /*power*/) { return {}; }
};

#if EIGEN_GPU_WITH_EIGEN_5
template <typename T, typename Exponent>
struct OnDevice<scalar_unary_pow_op<std::complex<T>, Exponent>> {
  static Bound<ComplexPower<T>, Exponent, false> from(const scalar_unary_pow_op<std::complex<T>, Exponent>& power) {
    return {{}, exponentOf<Exponent>(power)};
  }
};
#endif

}  // namespace Eigen::internal::gpu
