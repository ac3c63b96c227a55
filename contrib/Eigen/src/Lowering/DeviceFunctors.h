// Stand-ins for those of Eigen's functors that do not run in a kernel, give another result there than on the CPU, or
// are slow there. Every other functor runs as it is.
#pragma once

#include "../Kernels/Loaders/Equality.h"
#include "../Kernels/Rows/RowLoaders.h"
#include "../Primitives/ComplexMath.h"
#include "../Primitives/FloatDivisor.h"
#include "../Primitives/WideAccess.h"
#include "DeviceReducers.h"

namespace Eigen::internal::gpu {

template <typename Functor, typename = void>
struct OnDevice {
  static const Functor& from(const Functor& functor) { return functor; }
};

template <typename Functor>
auto onDevice(const Functor& functor) {
  return OnDevice<Functor>::from(functor);
}

template <typename Functor>
using DeviceFunctor = decltype(onDevice(std::declval<const Functor&>()));

// For a stand-in that is the specialisation itself.
template <typename Functor>
struct Stateless {
  static OnDevice<Functor> from(const Functor& /*functor*/) { return {}; }
};

template <typename Binary, typename Value, bool First>
struct Bound {
  template <typename T>
  EIGEN_GPU_DEVICE auto operator()(const T& x) const {
    if constexpr (First) {
      return binary(value, x);
    } else {
      return binary(x, value);
    }
  }
  Binary binary;
  Value value;
};

template <typename Binary, typename Value, bool First>
struct SameState<Bound<Binary, Value, First>> {
  static bool in(const Bound<Binary, Value, First>& a, const Bound<Binary, Value, First>& b) {
    return sameState(a.binary, b.binary) && sameState(a.value, b.value);
  }
};

template <typename Binary>
struct OnDevice<bind1st_op<Binary>> {
  static Bound<DeviceFunctor<Binary>, typename Binary::first_argument_type, true> from(
      const bind1st_op<Binary>& bound) {
    return {onDevice<Binary>(bound), bound.m_value};
  }
};

template <typename Binary>
struct OnDevice<bind2nd_op<Binary>> {
  static Bound<DeviceFunctor<Binary>, typename Binary::second_argument_type, false> from(
      const bind2nd_op<Binary>& bound) {
    return {onDevice<Binary>(bound), bound.m_value};
  }
};

// Eigen's versions drop a NaN on a GPU. On the CPU a NaN in the first operand survives, which is what a ReLU relies on.
template <typename T>
struct OnDevice<scalar_max_op<T, T, PropagateFast>> : Stateless<scalar_max_op<T, T, PropagateFast>> {
  EIGEN_GPU_DEVICE T operator()(const T& a, const T& b) const { return larger(a, b); }
};

template <typename T>
struct OnDevice<scalar_min_op<T, T, PropagateFast>> : Stateless<scalar_min_op<T, T, PropagateFast>> {
  EIGEN_GPU_DEVICE T operator()(const T& a, const T& b) const { return smaller(a, b); }
};

template <typename T>
struct OnDevice<scalar_clamp_op<T>> {
  static OnDevice from(const scalar_clamp_op<T>& clamp) { return {clamp.m_min, clamp.m_max}; }
  EIGEN_GPU_DEVICE T operator()(const T& x) const { return clampTo(x, low, high); }
  T low;
  T high;
};

// Eigen rounds to bfloat16 in software, which takes longer than moving the element.
template <>
struct OnDevice<scalar_cast_op<float, bfloat16>> {
  static OnDevice from(const scalar_cast_op<float, bfloat16>& /*cast*/) { return {}; }
  EIGEN_GPU_DEVICE bfloat16 operator()(float x) const { return narrowed<bfloat16>(x); }
};

#define EIGEN_GPU_BFLOAT16_FUNCTOR(functor, sign)                                       \
  template <>                                                                           \
  struct OnDevice<functor<bfloat16, bfloat16>> {                                        \
    static OnDevice from(const functor<bfloat16, bfloat16>& /*functor*/) { return {}; } \
    EIGEN_GPU_DEVICE bfloat16 operator()(const bfloat16& a, const bfloat16& b) const {  \
      return narrowed<bfloat16>(static_cast<float>(a) sign static_cast<float>(b));      \
    }                                                                                   \
  };
EIGEN_GPU_BFLOAT16_FUNCTOR(scalar_sum_op, +)
EIGEN_GPU_BFLOAT16_FUNCTOR(scalar_difference_op, -)
EIGEN_GPU_BFLOAT16_FUNCTOR(scalar_product_op, *)
EIGEN_GPU_BFLOAT16_FUNCTOR(scalar_quotient_op, /)
#undef EIGEN_GPU_BFLOAT16_FUNCTOR

template <>
struct OnDevice<scalar_square_op<bfloat16>> {
  static OnDevice from(const scalar_square_op<bfloat16>& /*square*/) { return {}; }
  EIGEN_GPU_DEVICE bfloat16 operator()(const bfloat16& x) const {
    return narrowed<bfloat16>(static_cast<float>(x) * static_cast<float>(x));
  }
};

// The card's own exponential has bits to spare for these types.
template <typename T>
struct OnDevice<scalar_exp_op<T>, std::enable_if_t<kIsNarrowFloat<T>>> : Stateless<scalar_exp_op<T>> {
  EIGEN_GPU_DEVICE T operator()(const T& x) const { return narrowed<T>(quickExp(static_cast<float>(x))); }
};

template <>
struct KnownDivisor<scalar_quotient_op<float, float>> {
  using Type = FloatDivisor;
};

// A float has the range for any half's reciprocal, and the bits to round each normal quotient rightly.
template <>
struct KnownDivisor<scalar_quotient_op<half, half>> {
  struct Type {
    Type() = default;
    EIGEN_GPU_DEVICE explicit Type(const half& divisor) : reciprocal(quickReciprocal(static_cast<float>(divisor))) {}
    EIGEN_GPU_DEVICE half operator()(const half& x) const { return half(static_cast<float>(x) * reciprocal); }
    float reciprocal;
  };
};

template <>
struct KnownDivisor<OnDevice<scalar_quotient_op<bfloat16, bfloat16>>> {
  struct Type {
    Type() = default;
    EIGEN_GPU_DEVICE explicit Type(const bfloat16& divisor) : wide(static_cast<float>(divisor)) {}
    EIGEN_GPU_DEVICE bfloat16 operator()(const bfloat16& x) const {
      return narrowed<bfloat16>(wide(static_cast<float>(x)));
    }
    FloatDivisor wide;
  };
};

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
  // The exponent is the functor's only member, and private.
  static Bound<ComplexPower<T>, Exponent, false> from(const scalar_unary_pow_op<std::complex<T>, Exponent>& power) {
    static_assert(sizeof power == sizeof(Exponent));
    Exponent exponent;
    std::memcpy(static_cast<void*>(&exponent), &power, sizeof exponent);
    return {{}, exponent};
  }
};
#endif

}  // namespace Eigen::internal::gpu
