// Complex functions for kernels. The standard library's are host functions, and nvcc drops the code that calls them.
#pragma once

#include <cmath>
#include <complex>
#include <limits>

#include "../Runtime/Config.h"

namespace Eigen::internal::gpu::complex_math {

template <typename T>
using Complex = std::complex<T>;

template <typename T>
EIGEN_GPU_HOST_DEVICE Complex<T> multiply(const Complex<T>& a, const Complex<T>& b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

// Smith's method, which does not square the divisor and so does not overflow early.
template <typename T>
EIGEN_GPU_HOST_DEVICE Complex<T> divide(const Complex<T>& a, const Complex<T>& b) {
  if (b.imag() == 0) return {a.real() / b.real(), a.imag() / b.real()};
  if (std::fabs(b.real()) >= std::fabs(b.imag())) {
    const T ratio = b.imag() / b.real();
    const T scale = b.real() + b.imag() * ratio;
    return {(a.real() + a.imag() * ratio) / scale, (a.imag() - a.real() * ratio) / scale};
  }
  const T ratio = b.real() / b.imag();
  const T scale = b.real() * ratio + b.imag();
  return {(a.real() * ratio + a.imag()) / scale, (a.imag() * ratio - a.real()) / scale};
}

template <typename T>
EIGEN_GPU_HOST_DEVICE Complex<T> inverse(const Complex<T>& z) {
  return divide(Complex<T>(1), z);
}

template <typename T>
EIGEN_GPU_HOST_DEVICE T abs(const Complex<T>& z) {
  return std::hypot(z.real(), z.imag());
}

template <typename T>
EIGEN_GPU_HOST_DEVICE T arg(const Complex<T>& z) {
  return std::atan2(z.imag(), z.real());
}

template <typename T>
EIGEN_GPU_HOST_DEVICE Complex<T> sign(const Complex<T>& z) {
  const T size = complex_math::abs(z);
  return size == 0 ? Complex<T>() : Complex<T>(z.real() / size, z.imag() / size);
}

template <typename T>
EIGEN_GPU_HOST_DEVICE Complex<T> exp(const Complex<T>& z) {
  const T size = std::exp(z.real());
  if (z.imag() == 0) return {size, z.imag()};
  if (size == 0) return {};
  return {size * std::cos(z.imag()), size * std::sin(z.imag())};
}

// e^x cos y - 1 = expm1(x) cos y - 2 sin^2(y / 2), which does not cancel near zero.
template <typename T>
EIGEN_GPU_HOST_DEVICE Complex<T> expm1(const Complex<T>& z) {
  const T half_sine = std::sin(z.imag() / 2);
  return {std::expm1(z.real()) * std::cos(z.imag()) - 2 * half_sine * half_sine,
          z.imag() == 0 ? z.imag() : std::exp(z.real()) * std::sin(z.imag())};
}

template <typename T>
EIGEN_GPU_HOST_DEVICE Complex<T> log(const Complex<T>& z) {
  return {std::log(complex_math::abs(z)), complex_math::arg(z)};
}

template <typename T>
EIGEN_GPU_HOST_DEVICE Complex<T> log1p(const Complex<T>& z) {
  const Complex<T> sum(1 + z.real(), z.imag());
  if (complex_math::abs(z) >= T(0.5)) return complex_math::log(sum);
  return {std::log1p(z.real() * (2 + z.real()) + z.imag() * z.imag()) / 2, complex_math::arg(sum)};
}

template <typename T>
EIGEN_GPU_HOST_DEVICE Complex<T> log2(const Complex<T>& z) {
  constexpr T kLog2OfE = T(1.4426950408889634074);
  return {std::log2(complex_math::abs(z)), complex_math::arg(z) * kLog2OfE};
}

template <typename T>
EIGEN_GPU_HOST_DEVICE Complex<T> sqrt(const Complex<T>& z) {
  constexpr T kInfinity = std::numeric_limits<T>::infinity();
  if (std::fabs(z.imag()) == kInfinity) return {kInfinity, z.imag()};
  const T major = std::sqrt(std::fabs(z.real()) / 2 + complex_math::abs(z) / 2);
  const T minor = major == 0 ? T(0) : std::fabs(z.imag()) / (2 * major);
  return z.real() >= 0 ? Complex<T>(major, std::copysign(minor, z.imag()))
                       : Complex<T>(minor, std::copysign(major, z.imag()));
}

template <typename T>
EIGEN_GPU_HOST_DEVICE Complex<T> rsqrt(const Complex<T>& z) {
  return inverse(complex_math::sqrt(z));
}

// Kahan's form, which stays finite where sinh and cosh overflow.
template <typename T>
EIGEN_GPU_HOST_DEVICE Complex<T> tanh(const Complex<T>& z) {
  constexpr T kSaturates = 22;  // beyond this the real part rounds to 1 in double
  if (z.imag() == 0) return {std::tanh(z.real()), z.imag()};
  if (std::fabs(z.real()) > kSaturates) {
    return {std::copysign(T(1), z.real()), 2 * std::sin(2 * z.imag()) * std::exp(-2 * std::fabs(z.real()))};
  }
  const T tangent = std::tan(z.imag());
  const T secant2 = 1 + tangent * tangent;
  const T sine = std::sinh(z.real());
  const T scale = 1 + secant2 * sine * sine;
  return {secant2 * std::sqrt(1 + sine * sine) * sine / scale, tangent / scale};
}

template <typename T>
EIGEN_GPU_HOST_DEVICE Complex<T> logistic(const Complex<T>& z) {
  const Complex<T> small = complex_math::exp(z.real() < 0 ? z : Complex<T>(-z.real(), -z.imag()));
  return divide(z.real() < 0 ? small : Complex<T>(1), Complex<T>(1 + small.real(), small.imag()));
}

// Small whole exponents multiply, so that i squared is exactly -1.
template <typename T>
EIGEN_GPU_HOST_DEVICE Complex<T> pow(Complex<T> base, const Complex<T>& exponent) {
  constexpr T kLargestMultiplied = 64;
  const T n = exponent.real();
  if (exponent.imag() == 0 && n == std::floor(n) && std::fabs(n) <= kLargestMultiplied) {
    Complex<T> power(1);
    for (auto bits = static_cast<unsigned>(std::fabs(n)); bits != 0; bits /= 2, base = multiply(base, base)) {
      if (bits % 2 != 0) power = multiply(power, base);
    }
    return n < 0 ? inverse(power) : power;
  }
  if (base.real() == 0 && base.imag() == 0 && n > 0) return {};
  return complex_math::exp(multiply(exponent, complex_math::log(base)));
}

}  // namespace Eigen::internal::gpu::complex_math
