// attention on a GPU.
#pragma once

#include "../../Lowering/AppliedNode.h"
#include "../../Lowering/InStrides.h"
#include "AttendOnTensorCores.h"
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
    if (tryTensorCores<64>(queue, task) || tryTensorCores<128>(queue, task)) return;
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
void queueOperation(const AttentionOp<T>& op, T* output, Index /*size*/, Queue& queue, const Q& q, const K& k,
                    const V& v, const Mask&... mask) {
  using MaskScalar = std::decay_t<decltype(*locateHeads(queue, op, 3, mask...).data)>;
  queueAttention(queue, AttentionTask<T, MaskScalar>{op.shape,
                                                     locateHeads(queue, op, 0, q),
                                                     locateHeads(queue, op, 1, k),
                                                     locateHeads(queue, op, 2, v),
                                                     locateHeads(queue, op, 3, mask...),
                                                     {output, op.stridesIn(op.result())}});
}

}  // namespace Eigen::internal::gpu
