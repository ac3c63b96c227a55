// Eigen's coefficient-wise expressions, and eval().
#pragma once

#include "../../Lowering/ComputedEvaluator.h"
#include "../../Lowering/Functors/ComplexFunctors.h"
#include "../../Lowering/Functors/IntegerFunctors.h"
#include "../../Lowering/Functors/MixedTypes.h"
#include "../../Lowering/Functors/QuickFunctors.h"
#include "../../Lowering/Functors/SpecialFunctors.h"

namespace Eigen::internal::gpu {

template <typename Functor, typename Arg>
auto translate(const TensorCwiseUnaryOp<Functor, Arg>& expr, ShapeCheck& check) {
  const auto x = translate(expr.nestedExpression(), check);
  return translation(mapNode<ScalarOf<decltype(expr)>>(expr.functor(), x.tree), x.shape);
}

template <typename To, typename Arg>
auto translate(const TensorConversionOp<To, Arg>& expr, ShapeCheck& check) {
  const auto x = translate(expr.expression(), check);
  return translation(mapNode<ScalarOf<decltype(expr)>>(scalar_cast_op<ScalarOf<Arg>, To>(), x.tree), x.shape);
}

template <typename IndexAndValue>
struct MakeIndexPair {
  template <typename T>
  EIGEN_GPU_DEVICE IndexAndValue operator()(const T& value, Index index) const {
    return IndexAndValue(static_cast<typename IndexAndValue::first_type>(index), value);
  }
};

template <typename Arg>
auto translate(const EIGEN_GPU_INDEX_PAIR_OP<Arg>& expr, ShapeCheck& check) {
  using Pair = ScalarOf<decltype(expr)>;
  const auto x = translate(expr.expression(), check);
  return translation(mapped<Pair>(MakeIndexPair<Pair>(), x.tree, IndexLoader()), x.shape);
}

template <typename Functor, typename A, typename B>
auto translate(const TensorCwiseBinaryOp<Functor, A, B>& expr, ShapeCheck& check) {
  static_assert(kLayoutsAgree<A, B>, "The operands have different layouts; convert one with swap_layout().");
  const auto a = translate(expr.lhsExpression(), check);
  const auto b = translate(expr.rhsExpression(), check);
  check.requireSame(a.shape, b.shape, "the operands of a coefficient-wise operation",
                    kRankOf<A> == kRankOf<B> ? ""
                    : kRankOf<A> * kRankOf<B> == 0
                        ? "; to use a tensor of rank 0 as a scalar, write contrib::along(t)"
                        : "; to repeat one over the other, write contrib::along(t, axes...)");
  return translation(mapNode<ScalarOf<decltype(expr)>>(forOperand<ScalarOf<B>>(expr.functor()), a.tree, b.tree),
                     a.shape);
}

template <typename Functor, typename A, typename B, typename C>
auto translate(const TensorCwiseTernaryOp<Functor, A, B, C>& expr, ShapeCheck& check) {
  const auto a = translate(expr.arg1Expression(), check);
  const auto b = translate(expr.arg2Expression(), check);
  const auto c = translate(expr.arg3Expression(), check);
  return translation(mapNode<ScalarOf<decltype(expr)>>(expr.functor(), a.tree, b.tree, c.tree),
                     shapeOfThree<decltype(expr), A, B, C>(a.shape, b.shape, c.shape,
                                                           "the operands of a coefficient-wise operation", check));
}

template <typename Arg>
auto translate(const TensorForcedEvalOp<Arg>& expr, ShapeCheck& check) {
  auto x = translate(expr.expression(), check);
  if constexpr (IsComputed<decltype(x.tree)>::value) {
    return x;
  } else {
    return translation(EvalNode<decltype(x.tree)>{{x.size()}, x.tree}, x.shape);
  }
}

}  // namespace Eigen::internal::gpu

namespace Eigen {

template <typename Arg>
EIGEN_GPU_COMPUTED_EVALUATOR(TensorForcedEvalOp<Arg>);

}  // namespace Eigen
