// Tensors whose elements follow from their place: constant, nullaryExpr, random and generate. The operand lends a
// shape, and is never read.
#pragma once

#include "../../Lowering/Functors/DeviceReducers.h"
#include "../../Lowering/Lower.h"
#include "../../Lowering/Translate.h"
#include "../../Primitives/Math/Random.h"
#include "Replays.h"

namespace Eigen::internal::gpu {

template <typename Scalar, typename Nullary, typename IndexType>
struct CallNullary {
  EIGEN_GPU_DEVICE Scalar operator()(Index index) const {
    const Nullary own = nullary;  // a generator may have mutable members, and a kernel's parameters are read-only
    return keepingMask<Scalar>(nullary_wrapper<Scalar, Nullary>()(own, static_cast<IndexType>(index)));
  }
  auto fields() const { return referencesTo(nullary); }

  Nullary nullary;
};

// Eigen's own generators step a state from call to call, so their numbers would depend on the grid. The ranges are
// Eigen's: an integer has 32 random bits, and a complex number two random parts.
template <typename T, bool Normal>
struct DrawRandom {
  template <typename Generator>
  explicit DrawRandom(const Generator& generator) : first(stateOf(generator)) {}

  // The state is the generator's only member, and private.
  template <typename Generator>
  static std::uint64_t stateOf(const Generator& generator) {
    std::uint64_t state = 0;
    static_assert(sizeof generator == sizeof state);
    std::memcpy(&state, static_cast<const void*>(&generator), sizeof state);
    return state;
  }

  EIGEN_GPU_DEVICE T operator()(Index index) const {
    if constexpr (NumTraits<T>::IsComplex) {
      return {draw<typename T::value_type>(2 * index), draw<typename T::value_type>(2 * index + 1)};
    } else {
      return draw<T>(index);
    }
  }

  template <typename Real>
  EIGEN_GPU_DEVICE Real draw(Index index) const {
    const RandomStream stream = replay != nullptr ? first.ofRound(*replay) : first;
    if constexpr (std::is_integral_v<Real>) {
      static_assert(!Normal, "Normal random numbers need a floating-point type.");
      return static_cast<Real>(stream.bits(index) >> (std::is_same_v<Real, bool> ? 63 : 32));
    } else if constexpr (Normal) {
      return static_cast<Real>(stream.normal<Compared<Real>>(index));
    } else {
      constexpr int kDigits = std::is_same_v<Real, bfloat16> ? 8
                              : kIsNarrowFloat<Real>         ? 11
                                                             : std::numeric_limits<Real>::digits;
      return static_cast<Real>(stream.uniform<Compared<Real>, kDigits>(index));
    }
  }

  RandomStream first;
  const std::uint64_t* replay = nullptr;  // in a graph, which draws new numbers each time
};

template <typename Result, typename T, bool Normal>
auto lower(MapLoader<Result, DrawRandom<T, Normal>, IndexLoader> numbers, Queue& queue) {
  numbers.functor.replay = replayNumber(queue);
  return numbers;
}

template <typename T, typename IndexType, typename Nullary>
auto generated(const Nullary& nullary) {
  return mapped<T>(CallNullary<T, Nullary, IndexType>{nullary}, IndexLoader());
}

template <typename T, typename IndexType, typename S>
FillLoader<T> generated(const scalar_constant_op<S>& constant) {
  return {constant()};
}

template <typename T, typename IndexType, typename S>
auto generated(const UniformRandomGenerator<S>& generator) {
  return mapped<T>(DrawRandom<std::remove_const_t<S>, false>(generator), IndexLoader());
}

template <typename T, typename IndexType, typename S>
auto generated(const NormalRandomGenerator<S>& generator) {
  return mapped<T>(DrawRandom<std::remove_const_t<S>, true>(generator), IndexLoader());
}

template <typename Nullary, typename Arg>
auto translate(const TensorCwiseNullaryOp<Nullary, Arg>& expr, ShapeCheck& check) {
  return translation(generated<ScalarOf<decltype(expr)>, typename traits<std::decay_t<Arg>>::Index>(expr.functor()),
                     translate(expr.nestedExpression(), check).shape);
}

template <typename Generator, typename IndexType, int Rank, bool RowMajorOrder>
struct CallGenerator {
  EIGEN_GPU_DEVICE auto operator()(Index index) const {
    array<IndexType, Rank> coordinates;
    if constexpr (Rank > 0) {
      forEachConstant<Rank>([&](int n) {
        const int axis = RowMajorOrder ? Rank - 1 - n : n;
        const auto parts = n + 1 < Rank ? extents[axis].divide(index) : FastDivisor::Result{0, index};
        coordinates[axis] = static_cast<IndexType>(parts.remainder);
        index = parts.quotient;
      });
    }
    return keepingMask(generator(coordinates));
  }
  auto fields() const { return referencesTo(generator, extents); }

  Generator generator;
  Pack<FastDivisor, larger(Rank, 1)> extents{};
};

template <typename Generator, typename Arg>
auto translate(const TensorGeneratorOp<Generator, Arg>& expr, ShapeCheck& check) {
  const auto shape = translate(expr.expression(), check).shape;
  CallGenerator<Generator, typename traits<std::decay_t<Arg>>::Index, kRankOf<Arg>, kIsRowMajor<Arg>> call{
      expr.generator()};
  for (int axis = 0; axis < kRankOf<Arg>; ++axis) call.extents[axis] = FastDivisor(shape[axis]);
  return translation(mapped<ScalarOf<decltype(expr)>>(call, IndexLoader()), shape);
}

}  // namespace Eigen::internal::gpu
