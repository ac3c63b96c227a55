// Keeps a floating-point running sum monotonic: it never falls at a positive element, and stays level at a zero.
//
// One thread's last result and the next thread's prefix are the same sum, which two orders of addition would round
// differently. The prefixes of threads and tiles are monotonic among themselves (see LookBack.h), so it is enough to
// clamp each result to the next prefix.
#pragma once

#include "../Reduce/Reducers.h"

namespace Eigen::internal::gpu {

template <typename Reducer>
inline constexpr bool kIsRealSum = false;
template <typename Real, typename Output>
inline constexpr bool kIsRealSum<Fold<Plus, Real, Output>> = std::is_floating_point_v<Real>;

// Adjacent elements whose own sum is `total`, and which take the running sum from `start` to `end`.
template <typename Real>
struct SumInterval {
  // An interval whose end nothing else depends on.
  static EIGEN_GPU_DEVICE SumInterval open(Real start) {
    return {start, std::numeric_limits<Real>::quiet_NaN(), std::numeric_limits<Real>::quiet_NaN()};
  }

  // The running sum after those of the elements that add up to `part`.
  EIGEN_GPU_DEVICE Real at(Real part) const {
    const Real sum = start + part;
    const Real clamped = part < total ? std::fmin(sum, end) : std::fmax(sum, end);
    return part == total ? end : clamped;
  }

  // Whether clamping can change a result that is rounded to the narrower type T, which is rare.
  template <typename T>
  EIGEN_GPU_DEVICE bool clampChanges() const {
    const auto rounded = [](Real sum) { return static_cast<Real>(narrowed<T>(sum)); };
    return end == end && rounded(start + total) != rounded(end);
  }

  Real start, total, end;
};

}  // namespace Eigen::internal::gpu
