// customOp(), whose functor makes assignments of its own on our device.
#pragma once

#include "../../Lowering/Translate.h"

namespace Eigen::internal::gpu {

// The operands, which are translations, are there for the checks and for comparing it with others.
template <typename Expr, typename... Operands>
struct CustomNode : ComputedNode<ScalarOf<Expr>> {
  auto operands() const {
    return unpack(inputs, [](const auto&... each) { return referencesTo(each.tree...); });
  }
  auto fields() const {
    return unpack(inputs, [&](const auto&... each) { return referencesTo(expr.func(), each.shape...); });
  }

  // A failure inside the functor has been reported, and stops the assignment.
  void queueInto(ScalarOf<Expr>* output, Queue& queue) const {
    queue.then([&] {
      const FailureWatch watch;
      if constexpr (sizeof...(Operands) == 1) {
        MapLike<Expr, typename Expr::Index> result(output, toDimensions<typename Expr::Index>(shape));
        expr.func().eval(expr.expression(), result, queue.device());
      } else {
        MapLike<Expr> result(output, toDimensions<DenseIndex>(shape));
        expr.func().eval(expr.lhsExpression(), expr.rhsExpression(), result, queue.device());
      }
      return !watch.sawFailure();
    });
  }

  const Expr& expr;
  Shape<kRankOf<Expr>> shape;
  Tuple<Operands...> inputs;
};

template <typename Expr, typename... Args>
auto translateCustom(const Expr& expr, ShapeCheck& check, const Args&... args) {
  CustomNode<Expr, decltype(translate(args, check))...> node{{0}, expr, {}, {{{translate(args, check)}...}}};
  if (check.ok()) node.shape = toShape<kRankOf<Expr>>(expr.func().dimensions(args...));
  check.requireValid(node.shape, "a custom operation");
  node.size = countElements(node.shape);
  return translation(node, node.shape);
}

template <typename Functor, typename Arg>
auto translate(const TensorCustomUnaryOp<Functor, Arg>& expr, ShapeCheck& check) {
  return translateCustom(expr, check, expr.expression());
}

template <typename Functor, typename A, typename B>
auto translate(const TensorCustomBinaryOp<Functor, A, B>& expr, ShapeCheck& check) {
  return translateCustom(expr, check, expr.lhsExpression(), expr.rhsExpression());
}

}  // namespace Eigen::internal::gpu
