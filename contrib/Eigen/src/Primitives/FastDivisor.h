// Division by multiplication (Granlund and Montgomery), exact for every non-negative Index.
#pragma once

#include "../Runtime/Intrinsics.h"
#include "Pack.h"

namespace Eigen::internal::gpu {

class FastDivisor {
 public:
  FastDivisor() = default;

  // An empty axis is never divided by, so zero counts as one.
  explicit FastDivisor(Index divisor) : divisor_(larger<Index>(divisor, 1)), shift_(ceilLog2(divisor_)) {
    multiplier_ =
        static_cast<std::uint64_t>((__uint128_t{1} << (63 + shift_)) / static_cast<std::uint64_t>(divisor_)) + 1;
  }

  EIGEN_GPU_HOST_DEVICE Index divisor() const { return divisor_; }

  struct Result {
    Index quotient;
    Index remainder;
  };

  EIGEN_GPU_HOST_DEVICE Result divide(Index n) const {
    const auto quotient = static_cast<Index>(multiplyHigh(multiplier_, static_cast<std::uint64_t>(n) << 1) >> shift_);
    return {quotient, n - quotient * divisor_};
  }

 private:
  Index divisor_ = 1;
  int shift_ = 0;
  std::uint64_t multiplier_ = (std::uint64_t{1} << 63) + 1;
};

}  // namespace Eigen::internal::gpu
