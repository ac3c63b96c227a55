// Reducers for the mean, which is representable even where the sum is not.
#pragma once

#include "Reducers.h"

namespace Eigen::internal::gpu {

// Small enough that no sum of scaled elements overflows.
constexpr float kMeanScale = 0x1p-64F;

// The mean from one sum, of the elements times `scale`. A kernel that holds its input starts with a scale of 1.
template <typename Real, typename Output>
struct ScaledMean : Reduce<Plus, Real, Output> {
  EIGEN_GPU_HOST_DEVICE void add(Real& sum, const Output& element, Index /*position*/) const {
    sum += static_cast<Real>(element) * scale;
  }
  EIGEN_GPU_HOST_DEVICE Output finish(const Real& sum, const ReducedCount& shape) const {
    return narrowed<Output>(sum / (static_cast<Real>(shape.count) * scale));
  }

  Real scale = 1;
};

template <typename Reducer>
inline constexpr bool kIsScaledMean = false;
template <typename Real, typename Output>
inline constexpr bool kIsScaledMean<ScaledMean<Real, Output>> = true;

// Beside the plain sum it keeps a scaled one, which is used only if the plain one has overflowed.
template <typename Wide, typename Output>
struct Mean {
  using Real = decltype(magnitudeOf(Wide()));
  struct Accumulator {
    Wide sum, scaled_sum;
  };
  using Result = Output;
  static constexpr bool kMerges = true;
  static constexpr bool kRounds = true;

  EIGEN_GPU_HOST_DEVICE Accumulator identity() const { return {Wide(0), Wide(0)}; }

  EIGEN_GPU_HOST_DEVICE void add(Accumulator& p, const Output& element, Index /*position*/) const {
    merge(p, accumulatorOf(static_cast<Wide>(element)));
  }

  static constexpr bool addsAllOf(int count) { return count >= 4 && count <= 16 && std::is_same_v<Wide, Real>; }

  // Scales a batch's sum, not each element, unless that sum has overflowed.
  template <int Count, typename PositionOf>
  EIGEN_GPU_HOST_DEVICE void addAll(Accumulator& p, const Pack<Output, Count>& elements,
                                    const PositionOf& /*positionOf*/) const {
    auto sum = static_cast<Real>(elements[0]);
    forEachConstant<Count - 1>([&](int i) { sum += static_cast<Real>(elements[i + 1]); });
    if (isFiniteReal(sum)) return merge(p, accumulatorOf(sum));
    forEachConstant<Count>([&](int i) { add(p, elements[i], 0); });
  }

  EIGEN_GPU_HOST_DEVICE void merge(Accumulator& p, const Accumulator& other) const {
    p = {Plus::apply(p.sum, other.sum), Plus::apply(p.scaled_sum, other.scaled_sum)};
  }

  EIGEN_GPU_HOST_DEVICE Output finish(const Accumulator& p, const ReducedCount& shape) const {
    const auto count = static_cast<Real>(shape.count);
    const auto meanOf = [&](Real sum, Real scaled_sum) {
      return (isFiniteReal(sum) ? sum : scaled_sum) / (isFiniteReal(sum) ? count : count * kScale);
    };
    if constexpr (std::is_same_v<Wide, Real>) {
      return narrowed<Output>(meanOf(p.sum, p.scaled_sum));
    } else {
      return {meanOf(p.sum.real(), p.scaled_sum.real()), meanOf(p.sum.imag(), p.scaled_sum.imag())};
    }
  }

 private:
  static constexpr Real kScale = kMeanScale;

  static EIGEN_GPU_HOST_DEVICE Accumulator accumulatorOf(Real x) { return {x, x * kScale}; }
  static EIGEN_GPU_HOST_DEVICE Accumulator accumulatorOf(const std::complex<Real>& z) {
    return {z, {z.real() * kScale, z.imag() * kScale}};
  }
};

// The reducer for a kernel that can make a second pass over its input.
template <typename Reducer>
Reducer withSecondPass(const Reducer& reducer) {
  return reducer;
}
template <typename Real, typename Output, typename = std::enable_if_t<std::is_floating_point_v<Real>>>
ScaledMean<Real, Output> withSecondPass(const Mean<Real, Output>& /*mean*/) {
  return {};
}

// For types whose sum cannot leave the range of the accumulator: half, and integers of up to 16 bits.
template <typename Wide, typename Output>
struct NarrowMean : Reduce<Plus, Wide, Output> {
  EIGEN_GPU_HOST_DEVICE Output finish(const Wide& sum, const ReducedCount& shape) const {
    if constexpr (std::is_integral_v<Output>) {
      return static_cast<Output>(shape.count == 0 ? 0 : static_cast<std::int64_t>(sum) / shape.count);
    } else {
      return narrowed<Output>(sum / static_cast<Wide>(shape.count));
    }
  }
};

// Sums in 128 bits, and truncates towards zero.
template <typename T>
struct IntegerMean {
  struct Accumulator {
    std::uint64_t low, high;
  };
  using Result = T;
  static constexpr bool kMerges = true;
  static constexpr bool kRounds = false;

  EIGEN_GPU_HOST_DEVICE Accumulator identity() const { return {0, 0}; }

  EIGEN_GPU_HOST_DEVICE void add(Accumulator& p, T element, Index /*position*/) const {
    const auto low = static_cast<std::uint64_t>(element);
    merge(p, {low, std::is_signed_v<T> ? 0 - (low >> 63) : 0});
  }

  EIGEN_GPU_HOST_DEVICE void merge(Accumulator& p, const Accumulator& other) const {
    p.low += other.low;
    p.high += other.high + (p.low < other.low ? 1 : 0);
  }

  EIGEN_GPU_HOST_DEVICE T finish(const Accumulator& p, const ReducedCount& shape) const {
    if (shape.count == 0) return 0;
    const bool negative = p.high >> 63 != 0;
    const Accumulator size = negative ? Accumulator{0 - p.low, ~p.high + (p.low == 0 ? 1 : 0)} : p;
    const std::uint64_t quotient = divideWide(size.high, size.low, static_cast<std::uint64_t>(shape.count));
    return static_cast<T>(negative ? 0 - quotient : quotient);
  }
};

}  // namespace Eigen::internal::gpu
