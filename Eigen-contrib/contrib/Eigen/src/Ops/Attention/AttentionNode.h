// attention on a GPU.
#pragma once

#include "../../Lowering/AppliedNode.h"
#include "../../Lowering/InStrides.h"
#include "AttendByLibrary.h"
#include "AttendSingly.h"
#include "AttendTiles.h"

namespace Eigen::internal::gpu {

template <typename T, typename Mask>
void queueAttention(Queue& queue, const AttentionTask<T, Mask>& task) {
  if (!queue.ok()) return;
  if (const auto plan = planSingleQueries(task.shape, task.kPacket, queue.limits())) {
    return queueSingleQueries(queue, task, *plan);
  }
  if constexpr (kIsNarrowFloat<T> && kMayHaveTensorCores) {
    if (tryLibraryAttention(queue, task)) return;
    if (const auto kernel = tensorCoreKernelFor<false>(queue, task))
      return queueOnTensorCores(queue, task, kernel, "attention on tensor cores");
  }
  queueAttentionInTiles(queue, task);
}

template <typename T, typename Tree>
HeadMatrices<const typename Tree::Scalar> locateHeads(Queue& queue, const AttentionOp<T>& op, int operand,
                                                      const Tree& tree) {
  const Shape<4>& shape = op.operands[operand];
  if (countElements(shape) == 0) return {};
  const auto located = inStrides(queue, tree, countElements(shape), StridedAxes<4>{shape, op.stridesIn(shape)}, true);
  return {located.data, located.strides};
}

// Without a mask.
template <typename T>
HeadMatrices<const T> locateHeads(Queue& /*queue*/, const AttentionOp<T>& /*op*/, int /*operand*/) {
  return {};
}

template <typename T, typename Q, typename K, typename V, typename... Mask>
void queueAttentionOf(Queue& queue, const AttentionOp<T>& op, const HeadMatrices<T>& output, const Q& q, const K& k,
                      const V& v, const Mask&... mask) {
  using MaskScalar = std::decay_t<decltype(*locateHeads(queue, op, 3, mask...).data)>;
  queueAttention(
      queue, AttentionTask<T, MaskScalar>{op.shape, locateHeads(queue, op, 0, q), locateHeads(queue, op, 1, k),
                                          locateHeads(queue, op, 2, v), locateHeads(queue, op, 3, mask...), output});
}

template <typename T, typename... Trees>
void queueOperation(const AttentionOp<T>& op, T* output, Index /*size*/, Queue& queue, const Trees&... operands) {
  queueAttentionOf(queue, op, {output, op.stridesIn(op.result())}, operands...);
}

// Models put the heads side by side for the product that follows. The kernel writes them so, which saves a copy.
template <typename T, int Capacity, typename... Trees>
ViewLoader<DenseLoader<T>, Capacity> lower(const ShuffleNode<AppliedNode<AttentionOp<T>, Trees...>, Capacity>& view,
                                           Queue& queue) {
  const AttentionOp<T>& op = view.operand.op;
  StridedAxes<4> axes{op.result(), op.stridesIn(op.result())};
  if (view.size == 0 || !passThrough(inverted(view.map), axes) || axes.strides[3] != 1) {
    return viewed(materialize(view.operand, queue), view.map, view.size);
  }
  const T* shuffled = queue.computedOnce<T>(view, view.size, [&](T* output) {
    unpack(view.operand.inputs, [&](const Trees&... operands) {
      queueAttentionOf(queue, op, {output, axes.strides}, operands...);
    });
  });
  IndexMap<Capacity> in_order;
  in_order.append(view.size, 1);
  return viewed(DenseLoader<T>{shuffled, view.size}, in_order, view.size);
}

}  // namespace Eigen::internal::gpu
