// Divides many floats by one, with no branch. It is Markstein's method: the product with the reciprocal, and one step
// to correct that. A quotient is the nearest float, or its neighbour where the dividend or the result is below 2^-100.
#pragma once

#include <cmath>
#include <limits>

#include "../../Runtime/Config.h"

namespace Eigen::internal::gpu {

class FloatDivisor {
 public:
  FloatDivisor() = default;

  // The scale keeps the reciprocal among the normal numbers.
  EIGEN_GPU_HOST_DEVICE explicit FloatDivisor(float divisor)
      : scale_(std::fabs(divisor) > 0x1p100f    ? 0x1p-30f
               : std::fabs(divisor) < 0x1p-100f ? 0x1p30f
                                                : 1),
        divisor_(divisor * scale_),
        reciprocal_(1 / divisor_) {}

  EIGEN_GPU_HOST_DEVICE float operator()(float dividend) const {
    const float scaled = dividend * scale_;
    const float rough = scaled * reciprocal_;
    const float rest = std::fma(-rough, divisor_, scaled);
    // Zeros keep their signs, and infinities stay.
    const bool corrects = std::fabs(rest) > 0 && std::fabs(rough) < std::numeric_limits<float>::infinity();
    return corrects ? std::fma(rest, reciprocal_, rough) : rough;
  }

 private:
  float scale_;
  float divisor_;
  float reciprocal_;
};

}  // namespace Eigen::internal::gpu
