// Complex functions for kernels. The standard library's are host functions, and nvcc drops the code that calls them.
// Each takes the plain formula for moderate arguments, and rescales where that would overflow or underflow.
#pragma once

#include <limits>

#include "Scaled.h"

namespace Eigen::internal::gpu::complex_math {

template <typename T>
using Complex = std::complex<T>;

template <typename T>
EIGEN_GPU_HOST_DEVICE bool isInfinite(T x) {
  return std::fabs(x) == std::numeric_limits<T>::infinity();
}

template <typename T>
EIGEN_GPU_HOST_DEVICE bool isInfinite(const Complex<T>& z) {
  return isInfinite(z.real()) || isInfinite(z.imag());
}

// The direction of an infinite number: each part is 0 or 1, with its sign.
template <typename T>
EIGEN_GPU_HOST_DEVICE Complex<T> directionOf(const Complex<T>& z) {
  return {std::copysign(T(isInfinite(z.real())), z.real()), std::copysign(T(isInfinite(z.imag())), z.imag())};
}

// Smith's method, which does not square the divisor.
template <typename T>
EIGEN_GPU_HOST_DEVICE Complex<T> divideModerate(const Complex<T>& a, const Complex<T>& b) {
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
EIGEN_GPU_HOST_DEVICE Complex<T> divide(Complex<T> a, Complex<T> b) {
  if (b.imag() == 0 && !isInfinite(b)) return {a.real() / b.real(), a.imag() / b.real()};
  if (isModerate(a) && isModerate(b)) return divideModerate(a, b);
  constexpr int kBeyondAnyRange = 1 << 12;
  const Scaled<Complex<T>> top = isInfinite(a) ? Scaled<Complex<T>>{directionOf(a), kBeyondAnyRange} : scaledOf(a);
  const Scaled<Complex<T>> bottom = isInfinite(b) ? Scaled<Complex<T>>{directionOf(b), kBeyondAnyRange} : scaledOf(b);
  if (isInfinite(a) && isInfinite(b)) return {std::numeric_limits<T>::quiet_NaN(), std::numeric_limits<T>::quiet_NaN()};
  return timesPowerOfTwo(divideModerate(top.mantissa, bottom.mantissa), top.exponent - bottom.exponent);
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
EIGEN_GPU_HOST_DEVICE Complex<T> sign(Complex<T> z) {
  if (!isModerate(z)) z = scaledOf(z).mantissa;
  const T size = complex_math::abs(z);
  return size == 0 ? Complex<T>() : Complex<T>(z.real() / size, z.imag() / size);
}

template <typename T>
EIGEN_GPU_HOST_DEVICE Complex<T> exp(const Complex<T>& z) {
  const T size = std::exp(z.real());
  if (z.imag() == 0) return {size, z.imag()};
  if (isInfinite(z.real()) && z.imag() - z.imag() != 0) return {size, size == 0 ? T(0) : z.imag() - z.imag()};
  const T cosine = std::cos(z.imag()), sine = std::sin(z.imag());
  if (!isInfinite(size)) return {size * cosine, size * sine};
  const T root = std::exp(z.real() / 4);  // a small sine or cosine may bring the product back into range
  return {cosine * root * root * root * root, sine * root * root * root * root};
}

// e^x cos y - 1 = expm1(x) cos y - 2 sin^2(y / 2), which does not cancel near zero.
template <typename T>
EIGEN_GPU_HOST_DEVICE Complex<T> expm1(const Complex<T>& z) {
  const Complex<T> power = complex_math::exp(z);
  if (!(std::fabs(z.real()) < 1)) return {power.real() - 1, power.imag()};
  const T half_sine = std::sin(z.imag() / 2);
  return {std::expm1(z.real()) * std::cos(z.imag()) - 2 * half_sine * half_sine, power.imag()};
}

template <typename T>
EIGEN_GPU_HOST_DEVICE Complex<T> log(const Complex<T>& z) {
  constexpr T kLogOf2 = T(0.69314718055994530942);
  const T major = magnitudeOf(z);
  if (major > T(0.5) && major < T(1.5)) {  // the logarithm of a rounded modulus would cancel
    const T minor = std::fabs(z.real()) == major ? z.imag() : z.real();
    return {std::log1p((major - 1) * (major + 1) + minor * minor) / 2, complex_math::arg(z)};
  }
  const Scaled<Complex<T>> scaled = isModerate(z) ? Scaled<Complex<T>>{z, 0} : scaledOf(z);
  return {std::log(complex_math::abs(scaled.mantissa)) + static_cast<T>(scaled.exponent) * kLogOf2,
          complex_math::arg(z)};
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
  const Complex<T> natural = complex_math::log(z);
  return {natural.real() * kLog2OfE, natural.imag() * kLog2OfE};
}

template <typename T>
EIGEN_GPU_HOST_DEVICE Complex<T> sqrt(const Complex<T>& z) {
  if (isInfinite(z.imag())) return {std::numeric_limits<T>::infinity(), z.imag()};
  const int half_exponent = isModerate(z) ? 0 : scaledOf(z).exponent / 2;
  const Complex<T> scaled = half_exponent == 0 ? z : timesPowerOfTwo(z, -2 * half_exponent);
  const T root = std::sqrt(std::fabs(scaled.real()) / 2 + complex_math::abs(scaled) / 2);
  const T major = Scaled<T>{root, half_exponent}.value();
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
  if (isInfinite(z.real())) return {std::copysign(T(1), z.real()), T(0)};
  if (std::fabs(z.real()) > kSaturates) {
    const T imag = 4 * std::sin(z.imag()) * std::cos(z.imag()) * std::exp(-2 * std::fabs(z.real()));
    return {imag == imag ? std::copysign(T(1), z.real()) : imag, imag};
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
EIGEN_GPU_HOST_DEVICE Complex<T> pow(const Complex<T>& base, const Complex<T>& exponent) {
  constexpr T kLargestMultiplied = 64;
  const T n = exponent.real();
  if (exponent.imag() == 0 && n == std::floor(n) && std::fabs(n) <= kLargestMultiplied && !isInfinite(base)) {
    Scaled<Complex<T>> power{Complex<T>(1), 0}, square{base, 0};
    for (auto bits = static_cast<unsigned>(std::fabs(n)); bits != 0; bits /= 2, square = square.times(square)) {
      if (bits % 2 != 0) power = power.times(square);
    }
    return (n < 0 ? Scaled<Complex<T>>{inverse(power.mantissa), -power.exponent} : power).value();
  }
  if (n == 0 && exponent.imag() == 0) return Complex<T>(1);
  if (base.real() == 0 && base.imag() == 0 && n > 0) return {};
  const Complex<T> logarithm = complex_math::log(base);
  return complex_math::exp(exponent.imag() == 0 ? Complex<T>(n * logarithm.real(), n * logarithm.imag())
                                                : productOf(exponent, logarithm));
}

}  // namespace Eigen::internal::gpu::complex_math
