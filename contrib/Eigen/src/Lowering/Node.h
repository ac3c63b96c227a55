// Each of Eigen's expression types has a Node, which lives on the host for the length of one assignment:
//
//   Node(expr, verdict)       works out `shape`, and notes in `verdict` what is wrong with it
//   inspect(check, access)    shows `check` the tensors that it reads or writes
//   loader(queue)             queues what must run first, and returns the loader for kernels
//   store()                   for a destination: returns the store for kernels
//   writeTo(pointer, queue)   where kWritesItself: computes it with kernels of its own
#pragma once

#include "../Kernels/Elementwise.h"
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

  Index size() const { return countElements(shape); }

  Shape<kRank> shape{};
};

template <typename AnyNode>
void evaluateInto(const AnyNode& node, typename AnyNode::Scalar* output, Queue& queue) {
  if constexpr (AnyNode::kWritesItself) {
    node.writeTo(output, queue);
  } else {
    queueElementwise(queue, node.loader(queue), DenseStore<typename AnyNode::Scalar>{output}, node.size());
  }
}

// Computes the node into a temporary.
template <typename AnyNode>
DenseLoader<typename AnyNode::Scalar> materialize(const AnyNode& node, Queue& queue) {
  auto* buffer = queue.temporary<typename AnyNode::Scalar>(node.size());
  if (queue.ok()) evaluateInto(node, buffer, queue);
  return {buffer, node.size()};
}

}  // namespace Eigen::internal::gpu
