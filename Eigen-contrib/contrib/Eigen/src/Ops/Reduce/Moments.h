// The reducer for the mean, the variance and the standard deviation: Chan's update, in one pass.
#pragma once

#include "StatisticReducers.h"

namespace Eigen::internal::gpu {

template <typename Real>
struct PartialMoments {
  // The mean is origin + offset. Differences from the origin are exact for elements that lie close together, however
  // large they are.
  Real origin, offset;
  // The sum of the squared distances from the mean. Where that would overflow or underflow, minus the standard
  // deviation.
  Real squares;
  Real count;

  // Whether a sum of squares has neither overflowed nor lost terms to underflow.
  static EIGEN_GPU_HOST_DEVICE bool isInRange(Real sum) {
    return sum >= static_cast<Real>(sizeof(Real) == sizeof(float) ? 0x1p-64 : 0x1p-900) && isFiniteReal(sum);
  }

  EIGEN_GPU_HOST_DEVICE Real deviation() const { return squares < 0 ? -squares : std::sqrt(squares / count); }

  // The origin follows the mean, or an outlier that came first would round away the later elements.
  EIGEN_GPU_HOST_DEVICE void moveMean(Real step) {
    const Real moved = origin + (offset + step);
    offset = (offset + step) - (moved - origin);
    origin = moved;
  }
};

// Joins in terms of the standard deviations, none of whose intermediate results leaves the range. Neither is empty.
template <typename Real>
static EIGEN_GPU_HOST_DEVICE_OUT_OF_LINE PartialMoments<Real> joinRescaled(PartialMoments<Real> p,
                                                                           PartialMoments<Real> other) {
  const Real count = p.count + other.count;
  const Real share = other.count / count, rest = p.count / count;
  const Real half_change = (other.origin / 2 - p.origin / 2) + (other.offset - p.offset) / 2;
  if (!isFiniteReal(half_change)) return {p.origin + other.origin, 0, std::numeric_limits<Real>::quiet_NaN(), count};
  const Real deviation = std::hypot(std::hypot(p.deviation() * std::sqrt(rest), other.deviation() * std::sqrt(share)),
                                    half_change * (2 * std::sqrt(share * rest)));
  PartialMoments<Real> joined = share > rest ? other : p;
  joined.moveMean(half_change * (share > rest ? -2 * rest : 2 * share));
  const Real squares = deviation * deviation * count;
  return {joined.origin, joined.offset, p.isInRange(squares) ? squares : 0 - deviation, count};
}

enum class Moment { Variance, Deviation, MeanAndVariance };

// `SquaresFit` says that Real has the range for any sum of squares of T.
template <Moment Kind, typename Real, typename T, bool SquaresFit>
struct Moments {
  using Accumulator = PartialMoments<Real>;
  using Result = std::conditional_t<Kind == Moment::MeanAndVariance, contrib::Pair<T, T>, T>;
  static constexpr bool kMerges = true;
  static constexpr bool kRounds = true;
  static constexpr bool kHasSpareBits = sizeof(T) < sizeof(Real);  // then the origin alone is precise enough
  // Whether Chan's update is enough. An infinity makes its mean NaN, which is right only for the variance.
  static constexpr bool kIsPlain = SquaresFit && Kind != Moment::MeanAndVariance;

  EIGEN_GPU_HOST_DEVICE Accumulator identity() const { return {0, 0, 0, 0}; }

  EIGEN_GPU_HOST_DEVICE void add(Accumulator& p, const T& element, Index position) const {
    addAll(p, Pack<T, 1>{{element}}, position);
  }

  static constexpr bool addsAllOf(int /*count*/) { return true; }

  // Two passes over the elements, and then one division for them all.
  template <int Count, typename PositionOf>
  EIGEN_GPU_HOST_DEVICE void addAll(Accumulator& p, const Pack<T, Count>& elements,
                                    const PositionOf& /*positionOf*/) const {
    const auto valueAt = [&](int i) { return static_cast<Real>(elements[i]); };
    Accumulator batch{valueAt(0) * (Real(1) / Count), 0, 0, Count};
    if constexpr (Count > 1) {
      forEachConstant<Count - 1>([&](int i) { batch.origin += valueAt(i + 1) * (Real(1) / Count); });
      forEachConstant<Count>([&](int i) {
        const Real distance = valueAt(i) - batch.origin;
        batch.squares += distance * distance;
        if constexpr (!kHasSpareBits) batch.offset += distance * (Real(1) / Count);
      });
      if constexpr (!kHasSpareBits)
        batch.squares = larger(batch.squares - batch.offset * batch.offset * Count, Real(0));
    }
    const auto allEqual = [&] {
      bool equal = true;
      forEachConstant<Count>([&](int i) { equal &= valueAt(i) == valueAt(0); });
      return equal;
    };
    if (tryJoin(p, batch, allEqual)) return;
    EIGEN_GPU_NO_UNROLL
    for (int i = 0; i < Count; ++i) {
      Accumulator one{0, 0, 0, 1};
      forEachConstant<Count>([&](int k) { one.origin = k == i ? static_cast<Real>(elements[k]) : one.origin; });
      p = p.count == 0 ? one : joinRescaled(p, one);
    }
  }

  EIGEN_GPU_HOST_DEVICE void merge(Accumulator& p, const Accumulator& other) const {
    if (other.count == 0) return;
    if (p.count == 0) {
      p = other;
    } else if ((!SquaresFit && other.squares < 0) || !tryJoin(p, other, [] { return true; })) {
      p = joinRescaled(p, other);
    }
  }

  EIGEN_GPU_HOST_DEVICE Result finish(const Accumulator& p, const ReducedCount& shape) const {
    const auto count = static_cast<Real>(shape.count);
    const Real degrees = larger(count - correction, Real(0));
    const bool rescaled = !SquaresFit && p.squares < 0;
    const Real scale = rescaled ? -p.squares : 1;
    const Real variance = (rescaled ? count : p.squares) / degrees;  // in units of the scale's square
    if constexpr (Kind == Moment::Deviation) return narrowed<T>(std::sqrt(variance) * scale);
    if constexpr (Kind == Moment::Variance) return narrowed<T>(variance * scale * scale);
    if constexpr (Kind == Moment::MeanAndVariance) {
      const Real mean =
          shape.count == 0 ? std::numeric_limits<Real>::quiet_NaN() : p.origin + (kHasSpareBits ? 0 : p.offset);
      return {narrowed<T>(mean), narrowed<T>(variance * scale * scale)};
    }
  }

  // Changes nothing, and returns false, if the sum of squares would leave its range. `zeroIsExact()` tells whether the
  // other's, if it is zero, has not merely underflowed.
  template <typename Exact>
  static EIGEN_GPU_HOST_DEVICE bool tryJoin(Accumulator& p, const Accumulator& other, const Exact& zeroIsExact) {
    const Real apart = other.origin - p.origin;
    const Real change = kHasSpareBits ? apart : apart + (other.offset - p.offset);
    const Real count = p.count + other.count;
    const Real inverse = quickReciprocal(count);
    const Real squares = p.squares + other.squares + change * (p.count * (other.count * inverse)) * change;
    if constexpr (kIsPlain) {
      p = {p.origin + change * (other.count * inverse), 0, squares, count};
      return true;
    }
    const bool fits = SquaresFit ? isFiniteReal(squares)
                                 : p.squares >= 0 && (p.isInRange(squares) ||
                                                      (squares == 0 && (change == 0 || p.count == 0) && zeroIsExact()));
    if (!fits) return false;
    // The smaller part moves the mean of the larger, so that the rounding of the step is small beside the result.
    const bool leads = other.count > p.count;
    const Real step = change * (leads ? -p.count * inverse : other.count * inverse);
    p = {leads ? other.origin : p.origin, leads ? other.offset : p.offset, squares, count};
    if constexpr (kHasSpareBits) {
      p.origin += step;
    } else {
      p.moveMean(step);
    }
    return true;
  }

  Real correction;
};

}  // namespace Eigen::internal::gpu
