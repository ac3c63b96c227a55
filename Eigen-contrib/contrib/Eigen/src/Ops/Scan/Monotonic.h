// Keeps a floating-point running sum monotonic: it never falls at a positive element, and stays level at a zero.
//
// One thread's last result and the next thread's prefix are the same sum, which two orders of addition would round
// differently. The prefixes of threads and tiles are monotonic among themselves (see LookBack.h), so it is enough to
// clamp each result to the next prefix.
#pragma once

#include "../../Primitives/Thread/Reducers.h"

namespace Eigen::internal::gpu {

template <typename Reducer>
inline constexpr bool kIsRealSum = false;
template <typename Real, typename Output>
inline constexpr bool kIsRealSum<Reduce<Plus, Real, Output>> = std::is_floating_point_v<Real>;

// Adjacent elements whose own sum is `total`, and which take the running sum from `start` to `end`.
template <typename Real>
struct SumInterval {
  // The running sum after those of the elements that add up to `part`.
  EIGEN_GPU_DEVICE Real at(Real part) const {
    const Real sum = start + part;
    const Real clamped = part < total ? std::fmin(sum, end) : std::fmax(sum, end);
    return part == total ? end : clamped;
  }

  Real start, total, end;
};

// The values of type T between the plain sum at the end of an interval and the end itself. Among elements of one sign
// only the last few results lie there, and moving those to the end is as good as clamping all. That fails only if the
// start lies there too: the step could then come at a zero.
template <typename T, typename Real>
struct RoundingGap {
  EIGEN_GPU_DEVICE explicit RoundingGap(const SumInterval<Real>& sums)
      : plain(rounded(sums.start + sums.total)), end(rounded(sums.end)) {}

  static EIGEN_GPU_DEVICE Real rounded(Real sum) { return static_cast<Real>(narrowed<T>(sum)); }
  EIGEN_GPU_DEVICE bool isOpen() const { return plain != end; }
  EIGEN_GPU_DEVICE bool holds(Real value) const {
    return plain < end ? value == plain : end <= value && value <= plain;
  }

  Real plain, end;
};

}  // namespace Eigen::internal::gpu
