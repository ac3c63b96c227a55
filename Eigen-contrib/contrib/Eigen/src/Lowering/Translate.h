// Each of Eigen's expression types has a Node, which lives on the host for the length of one assignment:
//
//   Node(expr, verdict)       works out `shape`, and notes in `verdict` what is wrong with it
//   inspect(check, access)    shows `check` the tensors that it reads or writes
//   loader(queue)             queues what must run first, and returns the loader for kernels
//   store(queue)              for a destination: returns the store for kernels
//   writeTo(pointer, queue)   where kWritesItself: computes it, if it is not empty, with kernels of its own
//   permuteTo(store, queue)   where kPermutes: the same as an elementwise kernel would, but through tiles
//   reduction(), shuffle()    where kForms has one: its node
#pragma once

#include "../Kernels/Elementwise.h"
#include "AroundShuffle.h"
#include "Schedule.h"
#include "OperandCheck.h"

namespace Eigen::internal::gpu {

template <typename Expr>
struct Node;

template <typename Expr>
using NodeOf = Node<std::decay_t<Expr>>;

template <typename Expr>
struct NodeBase {
  using Scalar = ScalarOf<Expr>;
  static constexpr int kRank = kRankOf<Expr>;
  static constexpr bool kWritesItself = false;
  static constexpr bool kPermutes = false;
  static constexpr Forms kForms{};

  Index size() const { return countElements(shape); }

  Shape<kRank> shape{};
};

template <typename AnyNode, typename Store>
void storeFused(const AnyNode& node, const Store& store, Queue& queue) {
  if constexpr (AnyNode::kPermutes) {
    node.permuteTo(store, queue);
  } else {
    if constexpr (AnyNode::kForms.shuffles == 1) {
      if (queue.ok() && tryAroundShuffle(node, store, queue)) return;
    }
    queueElementwise(queue, node.loader(queue), store, node.size());
  }
}

// Whether kernels other than an elementwise one write the node's elements, unless its rows are fused.
template <typename AnyNode>
constexpr bool kHasOwnKernels = AnyNode::kWritesItself || (AnyNode::kForms.reductions == 1 && !AnyNode::kForms.spreads);

// The node is not empty.
template <typename AnyNode>
void evaluateUnfused(const AnyNode& node, typename AnyNode::Scalar* output, Queue& queue) {
  if constexpr (AnyNode::kWritesItself) {
    node.writeTo(output, queue);
  } else if constexpr (kHasOwnKernels<AnyNode>) {
    AfterReduction after{queue};
    node.reduction().writeThrough(node.loader(after), output, queue);
  } else {
    storeFused(node, DenseStore<typename AnyNode::Scalar>{output}, queue);
  }
}

template <typename AnyNode>
void evaluateInto(const AnyNode& node, typename AnyNode::Scalar* output, Queue& queue) {
  if (node.size() == 0) return;
  if constexpr (AnyNode::kForms.spreads && !AnyNode::kWritesItself) {
    if (tryFusedRows<false>(node, output, false, queue)) return;
  }
  evaluateUnfused(node, output, queue);
}

// Computes the node into a temporary. Without `may_fuse` it is not empty.
template <typename AnyNode>
DenseLoader<typename AnyNode::Scalar> materialize(const AnyNode& node, Queue& queue, bool may_fuse = true) {
  auto* buffer = queue.temporary<typename AnyNode::Scalar>(node.size());
  if (queue.ok()) may_fuse ? evaluateInto(node, buffer, queue) : evaluateUnfused(node, buffer, queue);
  return {buffer, node.size()};
}

// An expression whose element i comes from element i of its `operand` alone, which may be a pair of nodes.
template <typename Expr, typename Operand>
struct InStepNode : NodeBase<Expr> {
  static constexpr Forms kForms = Operand::kForms;

  template <typename... Arguments>
  explicit InStepNode(Arguments&&... arguments) : operand(std::forward<Arguments>(arguments)...) {}

  void inspect(OperandCheck& check, const Access& access) const { operand.inspect(check, access); }
  const auto& reduction() const { return operand.reduction(); }
  const auto& shuffle() const { return operand.shuffle(); }

  Operand operand;
};

// An expression with kernels of its own. Inside a larger one, it is read from a temporary.
template <typename Expr>
struct ComputedNode : NodeBase<Expr> {
  static constexpr bool kWritesItself = true;

  auto loader(Queue& queue) const { return materialize(static_cast<const Node<Expr>&>(*this), queue); }
};

}  // namespace Eigen::internal::gpu
