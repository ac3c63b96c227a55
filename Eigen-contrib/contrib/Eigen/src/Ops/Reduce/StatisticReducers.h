// Reducers that Eigen lacks. Each makes one pass, and stays right where the plain formula cancels or overflows.
#pragma once

#include <cmath>

#include "../../Primitives/Pair.h"
#include "../../Primitives/Thread/Reducers.h"

namespace Eigen::internal::gpu {

// Blue's method: elements whose squares would overflow or underflow are scaled, and summed apart.
template <typename Real, typename T, typename Output>
struct EuclideanNorm {
  struct Accumulator {
    Real small, medium, large;
  };
  using Result = Output;
  static constexpr bool kMerges = true;
  static constexpr bool kRounds = true;

  // Medium squares leave room for a sum of 2^47 of them.
  static constexpr Real kLimit = static_cast<Real>(sizeof(Real) == sizeof(float) ? 0x1p40 : 0x1p480);
  static constexpr Real kScale = static_cast<Real>(sizeof(Real) == sizeof(float) ? 0x1p88 : 0x1p600);

  EIGEN_GPU_HOST_DEVICE Accumulator identity() const { return {0, 0, 0}; }

  EIGEN_GPU_HOST_DEVICE void add(Accumulator& p, const T& element, Index /*position*/) const {
    if constexpr (HasImaginaryPart<T>::value) {
      addReal(p, element.real());
      addReal(p, element.imag());
    } else {
      addReal(p, static_cast<Real>(element));
    }
  }

  static EIGEN_GPU_HOST_DEVICE void addReal(Accumulator& p, Real x) {
    const bool large = std::fabs(x) > kLimit;
    const bool small = std::fabs(x) < 1 / kLimit;
    const Real scaled = x * (large ? 1 / kScale : kScale);
    if (large) p.large += scaled * scaled;
    if (small) p.small += scaled * scaled;
    if (!large && !small) p.medium += x * x;
  }

  EIGEN_GPU_HOST_DEVICE void merge(Accumulator& p, const Accumulator& other) const {
    p = {p.small + other.small, p.medium + other.medium, p.large + other.large};
  }

  EIGEN_GPU_HOST_DEVICE Result finish(const Accumulator& p, const ReducedCount& /*shape*/) const {
    if (p.large > 0) return narrowed<Result>(std::sqrt(p.large + p.medium / kScale / kScale) * kScale);
    if (p.medium == 0) return narrowed<Result>(std::sqrt(p.small) / kScale);
    return narrowed<Result>(std::sqrt(p.medium + p.small / kScale / kScale));
  }
};

enum class Exponentials {
  LogOfSum,      // the result itself
  ForSoftmax,    // the maximum, and one over the sum beneath it
  ForLogSoftmax  // the maximum, and the logarithm of that sum
};

// Keeps the largest element so far, and the sum of the exponentials of the elements' distances below it.
template <Exponentials Kind, typename Real, typename T>
struct SumOfExponentials {
  struct Accumulator {
    Real largest, sum;
  };
  using Result = std::conditional_t<Kind == Exponentials::LogOfSum, T, contrib::Pair<Real, Real>>;
  static constexpr bool kMerges = true;
  static constexpr bool kRounds = true;

  EIGEN_GPU_HOST_DEVICE Accumulator identity() const { return {-std::numeric_limits<Real>::infinity(), 0}; }

  EIGEN_GPU_HOST_DEVICE void add(Accumulator& p, const T& element, Index /*position*/) const {
    merge(p, {static_cast<Real>(element), 1});
  }

  static constexpr bool addsAllOf(int /*count*/) { return true; }

  // One exponential for each element, and one more to bring the sum so far beneath the new maximum.
  template <int Count, typename PositionOf>
  EIGEN_GPU_HOST_DEVICE void addAll(Accumulator& p, const Pack<T, Count>& elements,
                                    const PositionOf& /*positionOf*/) const {
    Real largest = p.largest;
    forEachConstant<Count>([&](int i) { largest = std::fmax(largest, static_cast<Real>(elements[i])); });
    if (std::fabs(largest) == std::numeric_limits<Real>::infinity()) {
      return forEachConstant<Count>([&](int i) { add(p, elements[i], 0); });
    }
    Real sum = 0;
    forEachConstant<Count>([&](int i) { sum += quickExp(static_cast<Real>(elements[i]) - largest); });
    p = {largest, p.sum * quickExp(p.largest - largest) + sum};
  }

  // Equal infinities are no distance apart. A NaN gets into the sum.
  EIGEN_GPU_HOST_DEVICE void merge(Accumulator& p, const Accumulator& other) const {
    const Real shrink = quickExp(p.largest == other.largest ? Real(0) : -std::fabs(p.largest - other.largest));
    const bool rises = other.largest > p.largest;
    p.sum = (rises ? p.sum : other.sum) * shrink + (rises ? other.sum : p.sum);
    p.largest = rises ? other.largest : p.largest;
  }

  EIGEN_GPU_HOST_DEVICE Result finish(const Accumulator& p, const ReducedCount& /*shape*/) const {
    if constexpr (Kind == Exponentials::LogOfSum) {
      return narrowed<T>(p.largest + std::log(p.sum));
    } else {
      return {p.largest, Kind == Exponentials::ForSoftmax ? 1 / p.sum : std::log(p.sum)};
    }
  }
};

template <typename First, typename Second>
struct BothReducers {
  using Accumulator = contrib::Pair<typename First::Accumulator, typename Second::Accumulator>;
  using Result = contrib::Pair<typename First::Result, typename Second::Result>;
  static constexpr bool kMerges = true;
  static constexpr bool kRounds = First::kRounds || Second::kRounds;

  EIGEN_GPU_HOST_DEVICE Accumulator identity() const { return {First().identity(), Second().identity()}; }

  template <typename T>
  EIGEN_GPU_HOST_DEVICE void add(Accumulator& p, const T& element, Index position) const {
    First().add(p.first, element, position);
    Second().add(p.second, element, position);
  }

  EIGEN_GPU_HOST_DEVICE void merge(Accumulator& p, const Accumulator& other) const {
    First().merge(p.first, other.first);
    Second().merge(p.second, other.second);
  }

  EIGEN_GPU_HOST_DEVICE Result finish(const Accumulator& p, const ReducedCount& shape) const {
    return {First().finish(p.first, shape), Second().finish(p.second, shape)};
  }
};

template <bool Largest, typename Value, typename T, typename Place>
struct ExtremeWithIndex : ArgExtreme<Largest, Value, Place> {
  using Base = ArgExtreme<Largest, Value, Place>;
  using Result = contrib::Pair<T, Place>;

  EIGEN_GPU_HOST_DEVICE Result finish(const typename Base::Accumulator& p, const ReducedCount& shape) const {
    return {narrowed<T>(p.value), Base::finish(p, shape)};
  }
};

}  // namespace Eigen::internal::gpu
