// customOp(), whose functor makes assignments of its own on our device.
#pragma once

#include "../../Lowering/Translate.h"

namespace Eigen::internal::gpu {

// Calls `evaluate(map of the output, device)`. A failure inside it has been reported, and stops the assignment.
template <typename Map, typename AnyNode, typename Evaluate>
void queueCustom(const AnyNode& node, typename AnyNode::Scalar* output, Queue& queue, const Evaluate& evaluate) {
  queue.then([&] {
    const FailureWatch watch;
    Map result(output, toDimensions<typename Map::Index>(node.shape));
    evaluate(result, queue.device());
    return !watch.sawFailure();
  });
}

template <typename Functor, typename Arg>
struct Node<TensorCustomUnaryOp<Functor, Arg>> : ComputedNode<TensorCustomUnaryOp<Functor, Arg>> {
  using Expr = TensorCustomUnaryOp<Functor, Arg>;

  Node(const Expr& custom, Verdict& verdict) : expr(custom), operand(custom.expression(), verdict) {
    if (!verdict.ok()) return;
    this->shape = toShape<kRankOf<Expr>>(expr.func().dimensions(expr.expression()));
    verdict.requireValid(this->shape, "a custom operation");
  }

  void inspect(OperandCheck& check, const Access& /*access*/) const { operand.inspect(check, {Access::Earlier}); }

  void writeTo(ScalarOf<Expr>* output, Queue& queue) const {
    queueCustom<MapLike<Expr, typename Expr::Index>>(*this, output, queue, [&](auto& result, const GpuDevice& device) {
      expr.func().eval(expr.expression(), result, device);
    });
  }

  const Expr& expr;
  NodeOf<Arg> operand;
};

template <typename Functor, typename A, typename B>
struct Node<TensorCustomBinaryOp<Functor, A, B>> : ComputedNode<TensorCustomBinaryOp<Functor, A, B>> {
  using Expr = TensorCustomBinaryOp<Functor, A, B>;

  Node(const Expr& custom, Verdict& verdict)
      : expr(custom), a(custom.lhsExpression(), verdict), b(custom.rhsExpression(), verdict) {
    if (!verdict.ok()) return;
    this->shape = toShape<kRankOf<Expr>>(expr.func().dimensions(expr.lhsExpression(), expr.rhsExpression()));
    verdict.requireValid(this->shape, "a custom operation");
  }

  void inspect(OperandCheck& check, const Access& /*access*/) const {
    a.inspect(check, {Access::Earlier});
    b.inspect(check, {Access::Earlier});
  }

  void writeTo(ScalarOf<Expr>* output, Queue& queue) const {
    queueCustom<MapLike<Expr>>(*this, output, queue, [&](auto& result, const GpuDevice& device) {
      expr.func().eval(expr.lhsExpression(), expr.rhsExpression(), result, device);
    });
  }

  const Expr& expr;
  NodeOf<A> a;
  NodeOf<B> b;
};

}  // namespace Eigen::internal::gpu
