// The reducers. A kernel needs this much of one:
//
//   Accumulator identity();
//   void add(Accumulator&, value, Index position);   // one thread's positions ascend
//   void merge(Accumulator&, const Accumulator&);        // only where kMerges; in a scan the second comes later
//   Result finish(const Accumulator&, const ReducedCount&);
//
// kRounds says that the result depends on the order, so that short chains of additions are worth their cost.
#pragma once

#include <cmath>
#include <complex>
#include <limits>
#include <type_traits>
#include <utility>

#include "../../Runtime/Assert/DeviceAssert.h"
#include "../Index/FastDivisor.h"
#include "../Math/Scaled.h"

namespace Eigen::internal::gpu {

// What went into each output: `count` elements, whose positions are `step` apart.
struct ReducedCount {
  Index count;
  FastDivisor step;
};

template <typename T>
struct Narrowing {
  template <typename Wide>
  static EIGEN_GPU_HOST_DEVICE T of(const Wide& value) {
    return static_cast<T>(value);
  }
};

// Rounds a result to T.
template <typename T, typename Wide>
EIGEN_GPU_HOST_DEVICE T narrowed(const Wide& value) {
  return Narrowing<T>::of(value);
}

// A user's reducer may have no default constructor, so its partials cannot be assigned in a loop.
template <typename Reducer, int... K>
EIGEN_GPU_HOST_DEVICE Pack<typename Reducer::Accumulator, sizeof...(K)> identities(
    const Reducer& reducer, std::integer_sequence<int, K...> /*each*/) {
  return {{(static_cast<void>(K), reducer.identity())...}};
}

// Whether it has an addAll() that is quicker, for so many elements, than adding them one by one.
template <typename Reducer, int Count, typename = void>
inline constexpr bool kAddsAll = false;
template <typename Reducer, int Count>
inline constexpr bool kAddsAll<Reducer, Count, std::enable_if_t<Reducer::addsAllOf(Count)>> = Count > 1;

// Whether its partial result has a `position`, of one of the elements.
template <typename Reducer, typename = void>
inline constexpr bool kKeepsPositions = false;
template <typename Reducer>
inline constexpr bool kKeepsPositions<Reducer, std::enable_if_t<Reducer::kKeepsPositions>> = true;

// Whether the elements may come in any order, and at any positions.
template <typename Reducer>
inline constexpr bool kCommutes = Reducer::kMerges && !kKeepsPositions<Reducer>;

// Adds the elements `valueAt(i)`, at the ascending positions `positionOf(i)`, as cheaply as the reducer can.
template <int Count, typename Reducer, typename ValueAt, typename PositionOf>
EIGEN_GPU_DEVICE void addEach(const Reducer& reducer, typename Reducer::Accumulator& accumulator,
                              const ValueAt& valueAt, const PositionOf& positionOf) {
  if constexpr (kAddsAll<Reducer, Count>) {
    Pack<decltype(valueAt(0)), Count> elements;
    forEachConstant<Count>([&](int i) { elements[i] = valueAt(i); });
    reducer.addAll(accumulator, elements, positionOf);
  } else {
    forEachConstant<Count>([&](int i) { reducer.add(accumulator, valueAt(i), positionOf(i)); });
  }
}

struct Plus {
  template <typename T>
  static EIGEN_GPU_HOST_DEVICE T identity() {
    return T(0);
  }
  template <typename T>
  static EIGEN_GPU_HOST_DEVICE T apply(const T& a, const T& b) {
    return a + b;
  }
  template <typename T>
  static EIGEN_GPU_HOST_DEVICE std::complex<T> apply(const std::complex<T>& a, const std::complex<T>& b) {
    return {a.real() + b.real(), a.imag() + b.imag()};
  }
};

struct Times {
  template <typename T>
  static EIGEN_GPU_HOST_DEVICE T identity() {
    return T(1);
  }
  template <typename T>
  static EIGEN_GPU_HOST_DEVICE T apply(const T& a, const T& b) {
    return productOf(a, b);
  }
};

// On values that are 0 or 1.
template <bool All>
struct Logical {
  template <typename T>
  static EIGEN_GPU_HOST_DEVICE T identity() {
    return All ? 1 : 0;
  }
  template <typename T>
  static EIGEN_GPU_HOST_DEVICE T apply(T a, T b) {
    return All ? a & b : a | b;
  }
};

template <bool Largest, typename T>
EIGEN_GPU_HOST_DEVICE bool beats(const T& a, const T& b) {
  return Largest ? a > b : a < b;
}

template <bool Largest, typename T>
EIGEN_GPU_HOST_DEVICE T worstValue() {
  using Limits = std::numeric_limits<T>;
  if constexpr (Limits::has_infinity) {
    return Largest ? -Limits::infinity() : Limits::infinity();
  } else {
    return Largest ? Limits::lowest() : (Limits::max)();
  }
}

// The identity is the result for no elements, so for a narrow integer it is that type's own limit.
template <bool Largest, bool PropagatesNan, typename Element>
struct Extreme {
  template <typename T>
  static EIGEN_GPU_HOST_DEVICE T identity() {
    return static_cast<T>(+worstValue<Largest, std::conditional_t<std::is_integral_v<Element>, Element, T>>());
  }
  template <typename T>
  static EIGEN_GPU_HOST_DEVICE T apply(const T& a, const T& b) {
    if constexpr (PropagatesNan && std::is_same_v<T, float>) {
      return extremeOrNan<Largest>(a, b);
    } else {
      return beats<Largest>(b, a) || (PropagatesNan && b != b) ? b : a;
    }
  }
};

template <typename Operation, typename Wide, typename Output>
struct Reduce {
  using Accumulator = Wide;
  using Result = Output;
  static constexpr bool kMerges = true;
  static constexpr bool kRounds = std::is_same_v<Operation, Plus> && !std::is_integral_v<Wide>;

  EIGEN_GPU_HOST_DEVICE Accumulator identity() const { return Operation::template identity<Accumulator>(); }
  EIGEN_GPU_HOST_DEVICE void add(Accumulator& accumulator, const Output& value, Index /*position*/) const {
    merge(accumulator, static_cast<Accumulator>(value));  // NOLINT(bugprone-signed-char-misuse): int8 is a number here
  }
  EIGEN_GPU_HOST_DEVICE void merge(Accumulator& accumulator, const Accumulator& other) const {
    accumulator = Operation::apply(accumulator, other);
  }
  EIGEN_GPU_HOST_DEVICE Result finish(const Accumulator& accumulator, const ReducedCount& /*shape*/) const {
    return narrowed<Result>(accumulator);
  }
};

// The first of the best values, skipping NaN; 0 if there is none.
template <bool Largest, typename Value, typename Output>
struct ArgExtreme {
  struct Accumulator {
    Value value;
    Index position;
  };
  using Result = Output;
  static constexpr bool kMerges = true;
  static constexpr bool kRounds = false;
  static constexpr bool kKeepsPositions = true;
  static constexpr bool kHasNan = std::numeric_limits<Value>::has_quiet_NaN;

  // NaN stands for "none yet", so that an infinity can win. Among integers, if the worst value wins then it is first.
  EIGEN_GPU_HOST_DEVICE Accumulator identity() const {
    return {kHasNan ? std::numeric_limits<Value>::quiet_NaN() : worstValue<Largest, Value>(), 0};
  }

  static EIGEN_GPU_HOST_DEVICE bool improves(const Value& value, const Value& best) {
    return !(Largest ? value <= best : value >= best) && value == value;
  }

  template <typename T>
  EIGEN_GPU_HOST_DEVICE void add(Accumulator& accumulator, const T& element, Index position) const {
    const auto value = static_cast<Value>(element);  // NOLINT(bugprone-signed-char-misuse): int8 is a number here
    if (improves(value, accumulator.value)) accumulator = {value, position};
  }

  // Among a few, some thread of a warp nearly always finds a better one.
  static constexpr bool addsAllOf(int count) { return count >= 8 || !std::is_floating_point_v<Value>; }

  // Finds the best of several elements first, and its position only if it wins. `positionOf(i)` ascends.
  template <typename T, int Count, typename PositionOf>
  EIGEN_GPU_HOST_DEVICE void addAll(Accumulator& accumulator, const Pack<T, Count>& elements,
                                    const PositionOf& positionOf) const {
    const auto valueAt = [&](int i) { return static_cast<Value>(elements[i]); };  // NOLINT(bugprone-signed-char-misuse)
    Value best = valueAt(0);
    forEachConstant<Count>([&](int i) {
      if constexpr (std::is_floating_point_v<Value>) {
        best = Largest ? std::fmax(best, valueAt(i)) : std::fmin(best, valueAt(i));
      } else if (improves(valueAt(i), best)) {
        best = valueAt(i);
      }
    });
    if (!improves(best, accumulator.value)) return;
    int first = 0;
    forEachConstant<Count>([&](int i) {
      if (valueAt(Count - 1 - i) == best) first = Count - 1 - i, best = valueAt(Count - 1 - i);  // zeros have signs
    });
    accumulator = {best, positionOf(first)};
  }

  EIGEN_GPU_HOST_DEVICE void merge(Accumulator& accumulator, const Accumulator& other) const {
    const bool better = improves(other.value, accumulator.value);
    const bool earlier = other.position < accumulator.position;
    const bool wins = other.value == accumulator.value ? earlier : better;
    accumulator = {wins ? other.value : accumulator.value, wins ? other.position : accumulator.position};
  }

  EIGEN_GPU_HOST_DEVICE Result finish(const Accumulator& accumulator, const ReducedCount& shape) const {
    const Index index = shape.step.divide(accumulator.position).quotient;
    if constexpr (sizeof(Result) < sizeof(Index)) {
      constexpr Index largest = (std::numeric_limits<Result>::max)();
      EIGEN_GPU_ASSERT(index <= largest, index, largest);
    }
    return static_cast<Result>(index);
  }
};

}  // namespace Eigen::internal::gpu
