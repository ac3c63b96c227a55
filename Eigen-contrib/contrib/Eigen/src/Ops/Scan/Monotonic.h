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
inline constexpr bool kIsRealSum<Fold<Plus, Real, Output>> = std::is_floating_point_v<Real>;

// A thread clamps at least so many of its last results. If the one before them needs it too, it clamps all.
constexpr int kClampedTail = 4;

// Adjacent elements whose own sum is `total`, and which take the running sum from `start` to `end`.
template <typename Real>
struct SumInterval {
  // The running sum after those of the elements that add up to `part`.
  EIGEN_GPU_DEVICE Real at(Real part) const {
    const Real sum = start + part;
    const Real clamped = part < total ? std::fmin(sum, end) : std::fmax(sum, end);
    return part == total ? end : clamped;
  }

  // If not, then among elements of one sign it changes no earlier result either.
  EIGEN_GPU_DEVICE bool clamps(Real part) const { return part == total || at(part) != start + part; }

  // Whether the plain sum misses the end, as a T. For a narrower type that is rare.
  template <typename T>
  EIGEN_GPU_DEVICE bool needsClamp() const {
    const auto rounded = [](Real sum) { return static_cast<Real>(narrowed<T>(sum)); };
    return rounded(start + total) != rounded(end);
  }

  Real start, total, end;
};

}  // namespace Eigen::internal::gpu
