// Random numbers that are a function of a key and an index alone, so that no grid or order of threads changes them.
#pragma once

#include "../../Runtime/Vendor/Intrinsics.h"
#include "../Pack.h"

namespace Eigen::internal::gpu {

// The finaliser of SplitMix64 (Steele, Lea and Flood, 2014).
EIGEN_GPU_HOST_DEVICE std::uint64_t mixBits(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

class RandomStream {
 public:
  // Each key has its own odd step as well as its own start, so that no stream is another one shifted.
  explicit RandomStream(std::uint64_t key) : start_(mixBits(key)), step_(mixBits(~key) | 1) {
    // A step with few changes between neighbouring bits would count too plainly for the finaliser to hide.
    if (__builtin_popcountll(step_ ^ (step_ >> 1)) < 24) step_ ^= 0xaaaaaaaaaaaaaaaa;
  }

  // Round 0 is the stream itself.
  EIGEN_GPU_DEVICE RandomStream ofRound(std::uint64_t round) const {
    RandomStream later = *this;
    later.start_ += mixBits(round);
    return later;
  }

  EIGEN_GPU_DEVICE std::uint64_t bits(Index index) const {
    return mixBits(start_ + static_cast<std::uint64_t>(index) * step_);
  }

  // In [0, 1), and a multiple of 2^-Digits.
  template <typename Real, int Digits>
  EIGEN_GPU_DEVICE Real uniform(Index index) const {
    return fraction<Real, Digits>(bits(index));
  }

  // By Box and Muller's method. A float takes both of its uniform numbers from one word.
  template <typename Real>
  EIGEN_GPU_DEVICE Real normal(Index index) const {
    constexpr bool kOneWord = sizeof(Real) == sizeof(float);
    const std::uint64_t word = bits(kOneWord ? index : 2 * index);
    constexpr int kRadiusDigits = kOneWord ? 32 : 53;
    const Real above_zero = fraction<Real, kRadiusDigits>(word) + Real(0.5) / Real(std::uint64_t{1} << kRadiusDigits);
    Real sine, cosine;
    sinCosPi(2 * fraction < Real, kOneWord ? 24 : 53 > (kOneWord ? word << 32 : bits(2 * index + 1)), &sine, &cosine);
    return std::sqrt(-2 * std::log(above_zero)) * cosine;
  }

 private:
  template <typename Real, int Digits>
  static EIGEN_GPU_DEVICE Real fraction(std::uint64_t word) {
    using Whole = std::conditional_t<Digits <= 32, std::uint32_t, std::uint64_t>;
    return static_cast<Real>(static_cast<Whole>(word >> (64 - Digits))) * (1 / Real(std::uint64_t{1} << Digits));
  }

  std::uint64_t start_;
  std::uint64_t step_;
};

}  // namespace Eigen::internal::gpu
