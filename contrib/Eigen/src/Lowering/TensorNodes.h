// Nodes for tensors in memory, and for the expressions that leave the order of elements as it is.
#pragma once

#include "Node.h"

namespace Eigen::internal::gpu {

template <typename Expr, typename = void>
inline constexpr bool kIsStored = false;
template <typename Expr>
inline constexpr bool kIsStored<Expr, std::void_t<decltype(std::declval<const Expr&>().data())>> = true;
template <typename Plain>
inline constexpr bool kIsStored<TensorRef<Plain>> = false;

// As in Eigen, a type with no node of its own is a tensor in memory: a TensorMap, or a Tensor that lends its shape.
template <typename Expr>
struct Node : NodeBase<Expr> {
  static_assert(kIsStored<Expr>,
                "Eigen-contrib cannot run this kind of expression on a GpuDevice; see doc/operations.md.");
  using Scalar = ScalarOf<Expr>;

  Node(const Expr& tensor, Verdict& verdict) : data(tensor.data()) {
    this->shape = toShape<kRankOf<Expr>>(tensor.dimensions());
    verdict.requireValid(this->shape, "a tensor");
  }

  void inspect(OperandCheck& check, const Access& access) const {
    check.visit({data, sizeof(Scalar), alignof(Scalar), this->size(), this->shape}, access);
  }

  DenseLoader<Scalar> loader(Queue& /*queue*/) const { return {data, this->size()}; }

  // Eigen has made sure that a destination can be written, but hands it on as const.
  DenseStore<Scalar> store() const { return {const_cast<Scalar*>(data)}; }

  const Scalar* data;
};

// The operand's elements under another shape.
template <typename Expr, typename Arg>
struct RelabelledNode : NodeBase<Expr> {
  static constexpr bool kWritesItself = NodeOf<Arg>::kWritesItself;

  RelabelledNode(const Expr& expr, Verdict& verdict) : operand(expr.expression(), verdict) {}

  void inspect(OperandCheck& check, const Access& access) const { operand.inspect(check, access); }
  auto loader(Queue& queue) const { return operand.loader(queue); }
  auto store() const { return operand.store(); }
  void writeTo(ScalarOf<Expr>* output, Queue& queue) const { operand.writeTo(output, queue); }

  NodeOf<Arg> operand;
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

// `.eval()`
template <typename Arg>
struct Node<TensorForcedEvalOp<Arg>> : NodeBase<TensorForcedEvalOp<Arg>> {
  static constexpr bool kWritesItself = true;

  Node(const TensorForcedEvalOp<Arg>& expr, Verdict& verdict) : operand(expr.expression(), verdict) {
    this->shape = operand.shape;
  }

  void inspect(OperandCheck& check, const Access& /*access*/) const { operand.inspect(check, {Access::Earlier}); }
  auto loader(Queue& queue) const { return materialize(operand, queue); }
  void writeTo(ScalarOf<Arg>* output, Queue& queue) const { evaluateInto(operand, output, queue); }

  NodeOf<Arg> operand;
};

}  // namespace Eigen::internal::gpu
