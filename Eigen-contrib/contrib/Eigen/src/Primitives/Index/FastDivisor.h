// Division by multiplication (Granlund and Montgomery), exact for every non-negative Index.
#pragma once

#include "../../Runtime/Vendor/Intrinsics.h"
#include "../Pack.h"

namespace Eigen::internal::gpu {

template <typename Integer>
struct Quotient {
  Integer quotient;
  Integer remainder;
};

// Indices up to this can be worked on as int, at a quarter of the cost.
constexpr Index kLargestNarrowIndex = 0x7fffffff;

class FastDivisor {
 public:
  FastDivisor() = default;

  // An empty axis is never divided by, so zero counts as one.
  EIGEN_GPU_SHARED explicit FastDivisor(Index divisor)
      : divisor_(larger<Index>(divisor, 1)), shift_(ceilLog2(divisor_)) {
    multiplier_ =
        static_cast<std::uint64_t>((__uint128_t{1} << (63 + shift_)) / static_cast<std::uint64_t>(divisor_)) + 1;
    narrow_multiplier_ = static_cast<std::uint32_t>((multiplier_ - 1) >> 32) + 1;
  }

  EIGEN_GPU_HOST_DEVICE Index divisor() const { return divisor_; }

  using Result = Quotient<Index>;

  EIGEN_GPU_HOST_DEVICE Result divide(Index n) const {
    const auto quotient = static_cast<Index>(multiplyHigh(multiplier_, static_cast<std::uint64_t>(n) << 1) >> shift_);
    return {quotient, n - quotient * divisor_};
  }

  // With int, the divisor must be narrow too.
  template <typename Integer>
  EIGEN_GPU_HOST_DEVICE Quotient<Integer> divideAs(Integer n) const {
    if constexpr (sizeof(Integer) == sizeof(Index)) {
      return divide(n);
    } else {
      const auto quotient =
          static_cast<int>(multiplyHigh(narrow_multiplier_, static_cast<std::uint32_t>(n) << 1) >> shift_);
      return {quotient, n - quotient * static_cast<int>(divisor_)};
    }
  }

 private:
  Index divisor_ = 1;
  int shift_ = 0;
  std::uint32_t narrow_multiplier_ = (1U << 31) + 1;
  std::uint64_t multiplier_ = (std::uint64_t{1} << 63) + 1;
};

// For places within a tile, where the product of the number and the divisor is below 2^31.
class SmallDivisor {
 public:
  SmallDivisor() = default;
  explicit SmallDivisor(int divisor)
      : divisor_(divisor), multiplier_((1U << 31) / static_cast<unsigned>(divisor) + 1) {}

  EIGEN_GPU_HOST_DEVICE int divisor() const { return divisor_; }

  using Result = Quotient<int>;

  EIGEN_GPU_HOST_DEVICE Result divide(int n) const {
    const auto quotient = static_cast<int>(multiplyHigh(multiplier_, static_cast<std::uint32_t>(n) << 1));
    return {quotient, n - quotient * divisor_};
  }

 private:
  int divisor_ = 1;
  std::uint32_t multiplier_ = (1U << 31) + 1;
};

}  // namespace Eigen::internal::gpu
