// What a scan carries from one thread's elements to the next's.
//
// A thread's last result and the next thread's start are the same number, summed in different orders. If they rounded
// differently, the running sum of weights could fall, or rise at a zero. So floating-point sums are carried with twice
// the digits, and each result is rounded once, from the carry and the thread's own sum.
#pragma once

#include "../Reduce/Reducers.h"
#include "Published.h"

namespace Eigen::internal::gpu {

// The plain case: the carry is a partial result, from which a thread goes on.
template <typename Reducer, typename = void>
struct Carries {
  using Partial = typename Reducer::Partial;
  using Merger = Reducer;

  static EIGEN_GPU_DEVICE const Merger& mergerOf(const Reducer& reducer) { return reducer; }
  static EIGEN_GPU_DEVICE Partial carryOf(const Partial& partial) { return partial; }

  // Where a thread stands after `carry`. It adds its elements to `own`.
  struct Cursor {
    EIGEN_GPU_DEVICE Cursor(const Partial& carry, const Reducer& /*reducer*/) : own(carry) {}
    EIGEN_GPU_DEVICE const Partial& total(const Partial& shown) const { return shown; }
    Partial own;
  };
};

// A sum of two or three numbers often lies exactly between two results, and there the carry's own last bit would decide
// the rounding. Stretching it by this much of a result's last place moves that boundary to where sums have no reason
// to fall.
constexpr double kTieBreak = 0x1.6a09e667f3bcdp-17;

template <typename Output>
struct Carries<Fold<Plus, float, Output>> {
  using Merger = Fold<Plus, double, double>;

  static EIGEN_GPU_DEVICE Merger mergerOf(const Fold<Plus, float, Output>& /*reducer*/) { return {}; }
  static EIGEN_GPU_DEVICE double carryOf(float partial) { return partial; }

  struct Cursor {
    static constexpr double kStretch = 1 + kTieBreak * 0x1p-23;

    EIGEN_GPU_DEVICE Cursor(double carry, const Fold<Plus, float, Output>& /*reducer*/) : start(carry) {}
    EIGEN_GPU_DEVICE float total(float shown) const { return static_cast<float>((start + shown) * kStretch); }

    double start;
    float own = 0;
  };
};

// The unevaluated sum of two doubles.
struct DoubleDouble {
  double high, low;
};

template <>
struct Published<DoubleDouble> {
  using Part = Published<double>;
  using Words = Pack<Part::Words, 2>;

  EIGEN_GPU_DEVICE void publish(const DoubleDouble& value) { high.publish(value.high), low.publish(value.low); }
  EIGEN_GPU_DEVICE bool peek(Words& seen) const {
    const bool has_high = high.peek(seen[0]);
    return low.peek(seen[1]) && has_high;
  }
  static EIGEN_GPU_DEVICE void decode(const Words& seen, DoubleDouble& value) {
    Part::decode(seen[0], value.high), Part::decode(seen[1], value.low);
  }

  Part high, low;
};

template <>
struct Carries<Fold<Plus, double, double>> {
  using Wide = DoubleDouble;

  // Knuth's exact sum. An infinity has no low part.
  static EIGEN_GPU_DEVICE Wide exactSum(double a, double b) {
    const double high = a + b;
    const double b_taken = high - a;
    return {high, isFiniteReal(high) ? (a - (high - b_taken)) + (b - b_taken) : 0};
  }

  struct Merger {
    using Partial = Wide;
    EIGEN_GPU_DEVICE Wide identity() const { return {0, 0}; }
    EIGEN_GPU_DEVICE void merge(Wide& sum, const Wide& other) const {
      const Wide highs = exactSum(sum.high, other.high);
      sum = exactSum(highs.high, highs.low + (sum.low + other.low));
    }
  };

  static EIGEN_GPU_DEVICE Merger mergerOf(const Fold<Plus, double, double>& /*reducer*/) { return {}; }
  static EIGEN_GPU_DEVICE Wide carryOf(double partial) { return {partial, 0}; }

  struct Cursor {
    EIGEN_GPU_DEVICE Cursor(const Wide& carry, const Fold<Plus, double, double>& /*reducer*/) : start(carry) {}
    EIGEN_GPU_DEVICE double total(double shown) const {
      const Wide sum = exactSum(start.high, shown);
      return sum.high + (sum.high * (kTieBreak * 0x1p-52) + (sum.low + start.low));
    }

    Wide start;
    double own = 0;
  };
};

template <typename Reducer>
using CarryOf = typename Carries<Reducer>::Merger::Partial;

}  // namespace Eigen::internal::gpu
