// select(). Only the chosen side is computed, so that a condition can guard a division, a gather or a check.
#pragma once

#include "../../Lowering/Functors/MixedTypes.h"
#include "../../Lowering/Risk.h"
#include "../../Lowering/Translate.h"

namespace Eigen::internal::gpu {

template <typename Node>
struct IsFused : std::negation<IsComputed<Node>> {};

// A node that maps indices computes its operands while it is fetched, ahead of any condition.
template <typename Node>
struct AssertsInFetch
    : std::bool_constant<!IsInStep<Node>::value && (kCountIn<Asserts, IsFused, Node> > std::size_t{kAsserts<Node>})> {};

// Fetches nothing until an element is asked for, and is fused with nothing around it.
template <typename Operand>
struct DeferredLoader : IndexLoader {
  using Scalar = typename Operand::Scalar;
  static constexpr int kStreams = 1;
  static constexpr std::size_t kWidest = kWideBytes;  // packets of one, so that adjacent threads read adjacent elements
  static constexpr Reads kReads = Reads::InStep;

  auto operands() const { return referencesTo(operand); }
  auto fields() const { return referencesTo(); }
  template <typename Other>
  DeferredLoader<Other> with(const Tuple<Other>& other) const {
    return {{}, itemAt<0>(other)};
  }

  template <typename Packets>
  EIGEN_GPU_DEVICE Scalar get(const Packets& packets, int u, int k) const {
    return loadOne(operand, packets.at(u) + k);
  }

  Operand operand;
};

template <typename Tree>
auto guarded(const Tree& side) {
  if constexpr (kCountIn<AssertsInFetch, IsMap, Tree> == 0) {
    return side;
  } else {
    return DeferredLoader<Tree>{{}, side};
  }
}

template <typename If, typename Then, typename Else>
auto translate(const TensorSelectOp<If, Then, Else>& expr, ShapeCheck& check) {
  using Result = ScalarOf<decltype(expr)>;
  static_assert(keepsValues<ScalarOf<Else>, Result>());
  const auto a = translate(expr.ifExpression(), check);
  const auto b = translate(expr.thenExpression(), check);
  const auto c = translate(expr.elseExpression(), check);
  return translation(
      mapped<Result>(Choose(), a.tree, guarded(b.tree), guarded(c.tree)),
      shapeOfThree<decltype(expr), If, Then, Else>(a.shape, b.shape, c.shape, "the operands of select", check));
}

}  // namespace Eigen::internal::gpu
