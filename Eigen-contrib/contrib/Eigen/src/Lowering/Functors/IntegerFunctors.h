// Stand-ins for Eigen's functors where C++ leaves an integer result undefined.
#pragma once

#include "DeviceFunctors.h"

namespace Eigen::internal::gpu {

// Out of line, to keep unrolled loops short. Each file has its own, as it has its own sink for assertions.
template <typename A, typename B>
static EIGEN_GPU_HOST_DEVICE_OUT_OF_LINE void reportOperands([[maybe_unused]] const char* text, A a, B b) {
  EIGEN_GPU_ASSERT_AS(text, false, a, b);
}

// Zero where there is no quotient, which is reported.
template <typename T>
EIGEN_GPU_DEVICE T checkedQuotient(T dividend, T divisor) {
  if (divisor == 0) {
    reportOperands("divisor != 0, dividend, divisor", dividend, divisor);
    return 0;
  }
  if constexpr (std::is_signed_v<T>) {
    if (divisor == -1 && dividend == std::numeric_limits<T>::lowest()) {
      reportOperands("the quotient fits its type, dividend, divisor", dividend, divisor);
      return 0;
    }
  }
  return static_cast<T>(dividend / divisor);
}

template <typename T>
EIGEN_GPU_DEVICE T checkedRemainder(T dividend, T divisor) {
  if (divisor == 0) return checkedQuotient(dividend, divisor);
  return std::is_signed_v<T> && divisor == T(-1) ? T(0) : static_cast<T>(dividend % divisor);
}

template <typename T>
inline constexpr bool kMayAssert<scalar_quotient_op<T, T>> = std::is_integral_v<T>;
template <typename T>
inline constexpr bool kMayAssert<scalar_pow_op<T, T>> = std::is_integral_v<T>;
template <typename T>
inline constexpr bool kMayAssert<scalar_inverse_op<T>> = std::is_integral_v<T>;
template <typename T>
inline constexpr bool kMayAssert<scalar_mod_op<T>> = true;
template <typename T>
inline constexpr bool kMayAssert<scalar_mod2_op<T>> = true;

template <typename T>
using IfInteger = std::enable_if_t<std::is_integral_v<T>>;

template <typename T>
struct OnDevice<scalar_quotient_op<T, T>, IfInteger<T>> : Stateless<scalar_quotient_op<T, T>> {
  EIGEN_GPU_DEVICE T operator()(T a, T b) const { return checkedQuotient(a, b); }
};

template <typename T>
struct OnDevice<scalar_inverse_op<T>, IfInteger<T>> : Stateless<scalar_inverse_op<T>> {
  EIGEN_GPU_DEVICE T operator()(T x) const { return checkedQuotient(T(1), x); }
};

template <typename T>
struct OnDevice<scalar_mod2_op<T>, IfInteger<T>> : Stateless<scalar_mod2_op<T>> {
  EIGEN_GPU_DEVICE T operator()(T a, T b) const { return checkedRemainder(a, b); }
};

template <typename T>
struct OnDevice<scalar_mod_op<T>, IfInteger<T>> {
  static OnDevice from(const scalar_mod_op<T>& remainder) { return {remainder.m_divisor}; }
  EIGEN_GPU_DEVICE T operator()(T x) const { return checkedRemainder(x, divisor); }
  T divisor;
};

// Eigen's loop never ends for a negative exponent. A power wraps, as a product does.
template <typename T>
struct OnDevice<scalar_pow_op<T, T>, IfInteger<T>> : Stateless<scalar_pow_op<T, T>> {
  EIGEN_GPU_DEVICE T operator()(T base, T exponent) const {
    if constexpr (std::is_signed_v<T>) {
      if (exponent < 0) return reportOperands("exponent >= 0, base, exponent", base, exponent), 0;
    }
    Accumulated<T> power = 1;
    auto square = static_cast<Accumulated<T>>(+base);
    for (auto bits = static_cast<Accumulated<T>>(+exponent); bits != 0; bits /= 2, square *= square) {
      if (bits % 2 != 0) power *= square;
    }
    return static_cast<T>(power);
  }
};

// Saturates, and takes NaN to zero. Processors differ in this, and so do one GPU's widths of integer.
template <typename From, typename To>
struct OnDevice<scalar_cast_op<From, To>, std::enable_if_t<std::is_floating_point_v<Compared<From>> &&
                                                           std::is_integral_v<To> && !std::is_same_v<To, bool>>>
    : Stateless<scalar_cast_op<From, To>> {
  EIGEN_GPU_DEVICE To operator()(const From& from) const {
    using Real = Compared<From>;
    constexpr To kLowest = std::numeric_limits<To>::lowest(), kHighest = (std::numeric_limits<To>::max)();
    constexpr Real kBeyond = 2 * static_cast<Real>(To{kHighest / 2 + 1});
    const auto x = static_cast<Real>(from);
    if (x > static_cast<Real>(kLowest)) return x < kBeyond ? static_cast<To>(x) : kHighest;
    return x == x ? kLowest : To(0);
  }
};

}  // namespace Eigen::internal::gpu
