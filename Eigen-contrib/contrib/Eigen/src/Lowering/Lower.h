// Turns a tree into what a kernel takes. lower() gives the loader of a right side, after queueing the kernels that must
// run first, and storeFor() the store of a left side. A node that needs more than the general rule overloads them.
#pragma once

#include "../Expr/MapLoader.h"
#include "../Expr/SplicedLoader.h"
#include "../Kernels/Queue.h"
#include "Tensors.h"

namespace Eigen::internal::gpu {

// Computes a tree into an array that it does not read. Schedule.h defines it.
template <typename Tree>
void queueInto(const Tree& tree, typename Tree::Scalar* output, Index size, Queue& queue);

template <typename Node>
EIGEN_GPU_SHARED DenseLoader<typename Node::Scalar> materialize(const Node& node, Queue& queue) {
  using T = typename Node::Scalar;
  return {queue.computedOnce<T>(node, node.size, [&](T* output) { queueInto(node, output, node.size, queue); }),
          node.size};
}

template <typename Node>
auto lower(const Node& node, [[maybe_unused]] Queue& queue) {
  if constexpr (IsComputed<Node>::value) {
    return materialize(node, queue);
  } else if constexpr (kHasOperands<Node>) {
    return mapOperands(node, [&](const auto& operand) { return lower(operand, queue); });
  } else {
    return node;
  }
}

template <typename T, int Rank>
DenseLoader<T> lower(const TensorNode<T, Rank>& tensor, Queue& /*queue*/) {
  return tensor;
}

// Eigen has made sure that a destination can be written, but hands it on as const.
template <typename T, int Rank>
DenseStore<T> storeFor(const TensorNode<T, Rank>& tensor, Queue& /*queue*/) {
  return {const_cast<T*>(tensor.data)};
}

// For a Tuple of the outputs of a tie().
template <typename Targets>
auto storesFor(const Targets& targets, Queue& queue) {
  return listed(mapItems(targets, [&](const auto& target) { return storeFor(target, queue); }));
}

// `.eval()`. It changes no value, so it does not stand in the way of fusing the reductions beneath it.
template <typename Operand>
struct EvalNode : ComputedNode<typename Operand::Scalar> {
  auto operands() const { return referencesTo(operand); }
  auto fields() const { return referencesTo(this->size); }
  void queueInto(typename Operand::Scalar* output, Queue& queue) const {
    gpu::queueInto(operand, output, this->size, queue);
  }

  Operand operand;
};

template <typename Node>
struct IsEval : std::false_type {};
template <typename Operand>
struct IsEval<EvalNode<Operand>> : std::true_type {};

}  // namespace Eigen::internal::gpu
