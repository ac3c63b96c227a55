// A real or complex number with a separate binary exponent, for intermediate results that leave the range of its type.
#pragma once

#include <cmath>
#include <complex>

#include "../Pack.h"

namespace Eigen::internal::gpu {

// The larger of the absolute values of the parts.
template <typename Real>
EIGEN_GPU_HOST_DEVICE Real magnitudeOf(Real x) {
  return std::fabs(x);
}
template <typename Real>
EIGEN_GPU_HOST_DEVICE Real magnitudeOf(const std::complex<Real>& z) {
  return std::fmax(std::fabs(z.real()), std::fabs(z.imag()));
}

template <typename Real>
EIGEN_GPU_HOST_DEVICE Real timesPowerOfTwo(Real x, int exponent) {
  return std::ldexp(x, exponent);
}
template <typename Real>
EIGEN_GPU_HOST_DEVICE std::complex<Real> timesPowerOfTwo(const std::complex<Real>& z, int exponent) {
  return {std::ldexp(z.real(), exponent), std::ldexp(z.imag(), exponent)};
}

// Whether products and quotients of two such numbers are far from overflow and underflow. False for zero and NaN.
template <typename T>
EIGEN_GPU_HOST_DEVICE bool isModerate(const T& x) {
  using Real = decltype(magnitudeOf(x));
  constexpr auto kLimit = static_cast<Real>(sizeof(Real) == sizeof(float) ? 0x1p48 : 0x1p480);
  return magnitudeOf(x) <= kLimit && magnitudeOf(x) >= 1 / kLimit;
}

// The standard library's product is a host function.
template <typename T>
EIGEN_GPU_HOST_DEVICE T productOf(const T& a, const T& b) {
  return a * b;
}
template <typename Real>
EIGEN_GPU_HOST_DEVICE std::complex<Real> productOf(const std::complex<Real>& a, const std::complex<Real>& b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

// mantissa x 2^exponent.
template <typename T>
struct Scaled {
  EIGEN_GPU_HOST_DEVICE T value() const { return exponent == 0 ? mantissa : timesPowerOfTwo(mantissa, exponent); }

  // With a mantissa whose magnitude is in [1/2, 1), unless that is zero or not finite.
  EIGEN_GPU_HOST_DEVICE Scaled normalised() const {
    const auto magnitude = magnitudeOf(mantissa);
    if (!(magnitude > 0 && magnitude - magnitude == 0)) return *this;
    const int shift = std::ilogb(magnitude) + 1;
    return {timesPowerOfTwo(mantissa, -shift), exponent + shift};
  }

  EIGEN_GPU_HOST_DEVICE Scaled times(const Scaled& other) const {
    constexpr int kFarthest = 1 << 29;  // saturates, so that the sum of two cannot overflow
    Scaled product{productOf(mantissa, other.mantissa), exponent + other.exponent};
    if (!isModerate(product.mantissa)) {
      const Scaled a = normalised(), b = other.normalised();
      product = {productOf(a.mantissa, b.mantissa), a.exponent + b.exponent};
    }
    return {product.mantissa, clampTo(product.exponent, -kFarthest, kFarthest)};
  }

  T mantissa;
  int exponent;
};

template <typename T>
EIGEN_GPU_HOST_DEVICE Scaled<T> scaledOf(const T& x) {
  return Scaled<T>{x, 0}.normalised();
}

}  // namespace Eigen::internal::gpu
