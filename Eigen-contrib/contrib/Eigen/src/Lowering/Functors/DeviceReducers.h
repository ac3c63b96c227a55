// Chooses the kernels' reducer, and the type that it accumulates in, for each of Eigen's reducers and for a user's.
#pragma once

#include "../../Primitives/Thread/Mean.h"
#include "../../Primitives/Thread/Product.h"
#include "../../Primitives/Tuple.h"
#include "../EigenFrontEnd.h"

namespace Eigen::internal::gpu {

template <typename T>
constexpr bool kIsNarrowFloat = std::is_same_v<T, half> || std::is_same_v<T, bfloat16> || std::is_same_v<T, VendorHalf>;

// Whether a functor is known not to end in a mask of its result. Others with results of 16 bits need keepingMask().
template <typename Functor>
inline constexpr bool kEndsInArithmetic = false;

// What values of T are compared as.
template <typename T>
using Compared = std::conditional_t<kIsNarrowFloat<T>, float,
                                    std::conditional_t<std::is_integral_v<T> && sizeof(T) < sizeof(int), int, T>>;

// What functions of T are worked out in.
template <typename T>
struct WorkingType {
  static_assert(std::is_floating_point_v<T> || kIsNarrowFloat<T>,
                "This function takes real floating-point numbers; convert with cast<T>().");
  using Type = Compared<T>;
};

template <typename T>
using Working = typename WorkingType<T>::Type;

// Whether a KeyOrder can order it.
template <typename T>
constexpr bool kHasKeys = (std::is_arithmetic_v<T> || kIsNarrowFloat<T>)&&sizeof(T) <= sizeof(std::uint64_t);

// Eigen's own rounding to bfloat16 is slow on a GPU.
template <>
struct Narrowing<bfloat16> {
  static EIGEN_GPU_HOST_DEVICE bfloat16 of(float value) {
    return bfloat16(bfloat16_impl::raw_uint16_to_bfloat16(roundToBfloat16(value)));
  }
};

// What they are added and multiplied in. Unsigned, so that integers wrap.
template <typename T, std::size_t IntegerBytes = sizeof(T)>
using Accumulated = std::conditional_t<!std::is_integral_v<T>, Compared<T>,
                                       std::conditional_t<(IntegerBytes > 4), std::uint64_t, std::uint32_t>>;

template <bool All>
using LogicalReduce = Reduce<Logical<All>, unsigned, bool>;

// As in Eigen, the sum and the mean of bools are "or", and their product is "and".
template <typename T, bool All, typename Otherwise>
using UnlessBool = std::conditional_t<std::is_same_v<T, bool>, LogicalReduce<All>, Otherwise>;

template <typename User>
using AccumulatorOf = std::decay_t<decltype(std::declval<User&>().initialize())>;

template <typename User, typename = void>
inline constexpr bool kCanCombine = false;
template <typename User>
inline constexpr bool
    kCanCombine<User, std::void_t<decltype(std::declval<User&>().combine(
                          std::declval<const AccumulatorOf<User>&>(), std::declval<AccumulatorOf<User>*>()))>> = true;

// Eigen's interface has no way to join two partial results: reduce() will not do for a sum of squares or a count. So
// unless the reducer adds one, a thread reduces each output in order, with its own copy of the reducer's state.
template <typename User, typename T, bool Combines = kCanCombine<User>>
struct UserReducer {
  struct Accumulator {
    User reducer;
    AccumulatorOf<User> value;
  };
  using Result = T;
  static constexpr bool kMerges = false;
  static constexpr bool kRounds = false;

  EIGEN_GPU_DEVICE Accumulator identity() const {
    User own = prototype;
    const AccumulatorOf<User> start = own.initialize();
    return {own, start};
  }
  EIGEN_GPU_DEVICE void add(Accumulator& accumulator, const T& value, Index /*position*/) const {
    accumulator.reducer.reduce(value, &accumulator.value);
  }
  EIGEN_GPU_DEVICE T finish(Accumulator accumulator, const ReducedCount& /*shape*/) const {
    return keepingMask(static_cast<T>(accumulator.reducer.finalize(accumulator.value)));
  }
  auto fields() const { return referencesTo(prototype); }

  User prototype;
};

// Its members must be const: all that changes lives in the accumulator, which is what combine() joins.
template <typename User, typename T>
struct UserReducer<User, T, true> {
  using Accumulator = AccumulatorOf<User>;
  using Result = T;
  static constexpr bool kMerges = true;
  static constexpr bool kRounds = true;

  EIGEN_GPU_DEVICE Accumulator identity() const { return reducer.initialize(); }
  EIGEN_GPU_DEVICE void add(Accumulator& accumulator, const T& value, Index /*position*/) const {
    reducer.reduce(value, &accumulator);
  }
  EIGEN_GPU_DEVICE void merge(Accumulator& accumulator, const Accumulator& other) const {
    reducer.combine(other, &accumulator);
  }
  EIGEN_GPU_DEVICE T finish(const Accumulator& accumulator, const ReducedCount& /*shape*/) const {
    return keepingMask(static_cast<T>(reducer.finalize(accumulator)));
  }
  auto fields() const { return referencesTo(reducer); }

  User reducer;
};

template <typename T, typename User>
UserReducer<User, T> lowerReducer(const User& reducer) {
  return {reducer};
}

template <typename T>
UnlessBool<T, false, Reduce<Plus, Accumulated<T>, T>> lowerReducer(const SumReducer<T>& /*sum*/) {
  return {};
}

// A framework's own scalar type has only its operators.
template <typename T, typename Real = typename NumTraits<T>::Real>
constexpr bool kIsFloating = kIsNarrowFloat<T> ||
                             ((std::is_same_v<Real, float> ||
                               std::is_same_v<Real, double>)&&(std::is_same_v<T, Real> ||
                                                               std::is_same_v<T, std::complex<Real>>));

template <typename T>
auto lowerReducer(const ProdReducer<T>& /*product*/) {
  using Plain = UnlessBool<T, true, Reduce<Times, Accumulated<T>, T>>;
  return std::conditional_t<kIsFloating<T>, Product<Compared<T>, T>, Plain>();
}

template <typename T>
auto lowerReducer(const MeanReducer<T>& /*mean*/) {
  if constexpr (std::is_integral_v<T> && sizeof(T) >= sizeof(int)) {
    return IntegerMean<T>();
  } else if constexpr (kIsFloating<T> && !std::is_same_v<T, half>) {
    return Mean<Compared<T>, T>();
  } else {
    return UnlessBool<T, false, NarrowMean<Accumulated<T, sizeof(std::uint64_t)>, T>>();
  }
}

template <typename T, bool Largest, int NanPolicy>
auto extremeReducer() {
  static_assert(!NumTraits<T>::IsComplex, "Complex numbers have no maximum or minimum; reduce their abs() or real().");
  return Reduce<Extreme<Largest, NanPolicy != PropagateNumbers, T>, Compared<T>, T>();
}

template <typename T, int NanPolicy>
auto lowerReducer(const MaxReducer<T, NanPolicy>& /*maximum*/) {
  return extremeReducer<T, true, NanPolicy>();
}

template <typename T, int NanPolicy>
auto lowerReducer(const MinReducer<T, NanPolicy>& /*minimum*/) {
  return extremeReducer<T, false, NanPolicy>();
}

template <typename T>
LogicalReduce<true> lowerReducer(const AndReducer& /*all*/) {
  return {};
}

template <typename T>
LogicalReduce<false> lowerReducer(const OrReducer& /*any*/) {
  return {};
}

template <typename Op, typename Arg>
using LoweredReducer = decltype(lowerReducer<ScalarOf<Arg>>(std::declval<const Op&>()));

// A running product of floats is kept in double, so that threads agree on where one ends and the next starts.
template <typename Reducer>
Reducer forScan(const Reducer& reducer) {
  return reducer;
}
template <typename T>
Product<double, T> forScan(const Product<float, T>& /*product*/) {
  return {};
}

template <bool Largest, typename IndexAndValue>
auto argExtremeReducer() {
  using T = std::remove_const_t<typename IndexAndValue::second_type>;
  static_assert(!NumTraits<T>::IsComplex, "Complex numbers have no argmax or argmin; use their abs() or real().");
  return ArgExtreme<Largest, Compared<T>, typename IndexAndValue::first_type>();
}

template <typename IndexAndValue>
auto lowerArgReducer(const EIGEN_GPU_ARGMAX_REDUCER<IndexAndValue>& /*argmax*/) {
  return argExtremeReducer<true, IndexAndValue>();
}

template <typename IndexAndValue>
auto lowerArgReducer(const EIGEN_GPU_ARGMIN_REDUCER<IndexAndValue>& /*argmin*/) {
  return argExtremeReducer<false, IndexAndValue>();
}

}  // namespace Eigen::internal::gpu
