// Nodes for tensors in memory, and for the expressions that leave the order of elements as it is.
#pragma once

#include "ForeignNode.h"

namespace Eigen::internal::gpu {

template <typename Expr, typename = void>
inline constexpr bool kIsStored = false;
template <typename Expr>
inline constexpr bool kIsStored<Expr, std::void_t<decltype(std::declval<const Expr&>().data())>> = true;

// A TensorMap, a Tensor that lends its shape, or a TensorRef to either.
template <typename Expr>
struct StoredNode : NodeBase<Expr> {
  using Scalar = ScalarOf<Expr>;

  StoredNode(const Expr& tensor, Verdict& verdict) : data(tensor.data()) {
    this->shape = toShape<kRankOf<Expr>>(tensor.dimensions());
    verdict.requireValid(this->shape, "a tensor");
  }

  void inspect(OperandCheck& check, const Access& access) const {
    check.visit({data, sizeof(Scalar), alignof(Scalar), this->size(), this->shape}, access);
  }

  DenseLoader<Scalar> loader(Queue& /*queue*/) const { return {data, this->size()}; }

  // Eigen has made sure that a destination can be written, but hands it on as const.
  DenseStore<Scalar> store(Queue& /*queue*/) const { return {const_cast<Scalar*>(data)}; }

  const Scalar* data;
};

template <typename Expr>
using UnlistedNode = std::conditional_t<kIsStored<Expr>, StoredNode<Expr>, ForeignNode<Expr>>;

template <typename Expr>
struct Node : UnlistedNode<Expr> {
  Node(const Expr& expr, Verdict& verdict) : UnlistedNode<Expr>(expr, verdict) {}
};

template <typename Plain>
struct Node<TensorRef<Plain>> : StoredNode<TensorRef<Plain>> {
  Node(const TensorRef<Plain>& ref, Verdict& verdict) : Node::StoredNode(ref, verdict) {
    verdict.require(this->data != nullptr || this->size() == 0, "a TensorRef of shape ", this->shape,
                    " refers to an expression, which only the host can evaluate: use the expression itself");
  }
};

// The operand's elements under another shape.
template <typename Expr, typename Arg>
struct RelabelledNode : InStepNode<Expr, NodeOf<Arg>> {
  static constexpr bool kWritesItself = NodeOf<Arg>::kWritesItself;
  static constexpr bool kPermutes = NodeOf<Arg>::kPermutes;

  RelabelledNode(const Expr& expr, Verdict& verdict) : RelabelledNode::InStepNode(expr.expression(), verdict) {}

  template <typename Context>
  auto loader(Context& context) const {
    return this->operand.loader(context);
  }
  auto store(Queue& queue) const { return this->operand.store(queue); }
  void writeTo(ScalarOf<Expr>* output, Queue& queue) const { this->operand.writeTo(output, queue); }
  template <typename Store>
  void permuteTo(const Store& target, Queue& queue) const {
    this->operand.permuteTo(target, queue);
  }
};

template <typename Dimensions, typename Arg>
struct Node<TensorReshapingOp<Dimensions, Arg>> : RelabelledNode<TensorReshapingOp<Dimensions, Arg>, Arg> {
  Node(const TensorReshapingOp<Dimensions, Arg>& expr, Verdict& verdict) : Node::RelabelledNode(expr, verdict) {
    this->shape = toShape<Node::kRank>(expr.dimensions());
    verdict.require(this->size() == this->operand.size(), "reshape changes the number of elements: from ",
                    this->operand.shape, " to ", this->shape);
  }
};

template <typename Arg>
struct Node<TensorLayoutSwapOp<Arg>> : RelabelledNode<TensorLayoutSwapOp<Arg>, Arg> {
  Node(const TensorLayoutSwapOp<Arg>& expr, Verdict& verdict) : Node::RelabelledNode(expr, verdict) {
    std::reverse_copy(this->operand.shape.begin(), this->operand.shape.end(), this->shape.begin());
  }
};

// `.eval()`. It changes no value, so it does not stand in the way of fusing the reductions beneath it.
template <typename Arg>
struct Node<TensorForcedEvalOp<Arg>> : InStepNode<TensorForcedEvalOp<Arg>, NodeOf<Arg>> {
  static constexpr bool kWritesItself = true;
  static constexpr Forms kForms{NodeOf<Arg>::kForms.reductions, NodeOf<Arg>::kForms.spreads,
                                NodeOf<Arg>::kForms.reduces_spreads};

  Node(const TensorForcedEvalOp<Arg>& expr, Verdict& verdict) : Node::InStepNode(expr.expression(), verdict) {
    this->shape = this->operand.shape;
  }

  void inspect(OperandCheck& check, const Access& /*access*/) const { this->operand.inspect(check, {Access::Earlier}); }
  void writeTo(ScalarOf<Arg>* output, Queue& queue) const { evaluateInto(this->operand, output, queue); }

  template <typename Context>
  auto loader(Context& context) const {
    constexpr bool kFuses = kHasWholeRows<Context> ? kForms.spreads
                                                   : !std::is_same_v<Context, Queue> &&
                                                         !std::is_same_v<Context, AfterShuffle> &&
                                                         kForms.reductions > 0;
    Queue& queue = context;
    if constexpr (kFuses || NodeOf<Arg>::kWritesItself) {
      return this->operand.loader(context);
    } else if constexpr (kForms.reductions > 0 || kForms.spreads || NodeOf<Arg>::kForms.shuffles == 1) {
      return materialize(this->operand, queue);
    } else {
      const auto input = this->operand.loader(queue);
      return queue.computed().recall(Sized<decltype(input)>{input, this->size()}, [&] {
        auto* copy = queue.temporary<ScalarOf<Arg>>(this->size());
        queueElementwise(queue, input, DenseStore<ScalarOf<Arg>>{copy}, this->size());
        return DenseLoader<ScalarOf<Arg>>{copy, this->size()};
      });
    }
  }
};

}  // namespace Eigen::internal::gpu
