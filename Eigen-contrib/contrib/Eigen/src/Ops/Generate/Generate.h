// Tensors whose elements follow from their place: constant, nullaryExpr, random and generate. The operand lends a
// shape, and is never read.
#pragma once

#include "Replays.h"
#include "../../Primitives/Math/Random.h"
#include "../../Lowering/Functors/DeviceReducers.h"
#include "../../Lowering/Translate.h"

namespace Eigen::internal::gpu {

template <typename Call>
const Call& forQueue(const Call& call, Queue& /*queue*/) {
  return call;
}

template <typename Expr, typename Arg, typename Call>
struct GeneratedNode : NodeBase<Expr> {
  GeneratedNode(const Arg& arg, const Call& function, Verdict& verdict) : call(function) {
    this->shape = NodeOf<Arg>(arg, verdict).shape;
  }

  void inspect(OperandCheck& /*check*/, const Access& /*access*/) const {}
  UnaryLoader<ScalarOf<Expr>, Call, IndexLoader> loader(Queue& queue) const { return {forQueue(call, queue), {}}; }

  Call call;
};

// Without an index the call ignores the element, so this serves constants too.
template <typename Scalar, typename Nullary, typename IndexType>
struct CallNullary {
  EIGEN_GPU_DEVICE Scalar operator()(Index index) const {
    const Nullary own = nullary;  // a generator may have mutable members, and a kernel's parameters are read-only
    return keepingMask<Scalar>(nullary_wrapper<Scalar, Nullary>()(own, static_cast<IndexType>(index)));
  }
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
      constexpr int kDigits = std::is_same_v<Real, bfloat16> ? 8 : std::numeric_limits<Real>::digits;
      return static_cast<Real>(stream.uniform<Compared<Real>, kDigits>(index));
    }
  }

  RandomStream first;
  const std::uint64_t* replay = nullptr;  // in a graph, which draws new numbers each time
};

template <typename T, bool Normal>
DrawRandom<T, Normal> forQueue(DrawRandom<T, Normal> call, Queue& queue) {
  call.replay = replayNumber(queue);
  return call;
}

template <typename Nullary, typename Arg>
struct NullaryCall {
  using Type = CallNullary<ScalarOf<Arg>, Nullary, typename traits<std::decay_t<Arg>>::Index>;
};
template <typename T, typename Arg>
struct NullaryCall<UniformRandomGenerator<T>, Arg> {
  using Type = DrawRandom<std::remove_const_t<T>, false>;
};
template <typename T, typename Arg>
struct NullaryCall<NormalRandomGenerator<T>, Arg> {
  using Type = DrawRandom<std::remove_const_t<T>, true>;
};

template <typename Nullary, typename Arg>
struct Node<TensorCwiseNullaryOp<Nullary, Arg>>
    : GeneratedNode<TensorCwiseNullaryOp<Nullary, Arg>, Arg, typename NullaryCall<Nullary, Arg>::Type> {
  Node(const TensorCwiseNullaryOp<Nullary, Arg>& expr, Verdict& verdict)
      : Node::GeneratedNode(expr.nestedExpression(), typename NullaryCall<Nullary, Arg>::Type{expr.functor()},
                            verdict) {}
};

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

  Generator generator;
  Pack<FastDivisor, larger(Rank, 1)> extents{};
};

template <typename Generator, typename Arg>
struct Node<TensorGeneratorOp<Generator, Arg>>
    : GeneratedNode<
          TensorGeneratorOp<Generator, Arg>, Arg,
          CallGenerator<Generator, typename traits<std::decay_t<Arg>>::Index, kRankOf<Arg>, kIsRowMajor<Arg>>> {
  Node(const TensorGeneratorOp<Generator, Arg>& expr, Verdict& verdict)
      : Node::GeneratedNode(expr.expression(), {expr.generator()}, verdict) {
    for (int axis = 0; axis < kRankOf<Arg>; ++axis) this->call.extents[axis] = FastDivisor(this->shape[axis]);
  }
};

}  // namespace Eigen::internal::gpu
