// conv2d on a GPU: for each group, a product of the filters with the input's patches (implicit GEMM).
#pragma once

#include "../../Kernels/Product/MultiplyEach.h"
#include "../../Lowering/AppliedNode.h"
#include "../../Lowering/InStrides.h"
#include "Conv2dOp.h"

namespace Eigen::internal::gpu {

template <typename T, typename X, typename W, bool RowMajorOrder>
void queueOperation(const Conv2dOp<T, RowMajorOrder>& op, T* output, Index size, Queue& queue, const X& x, const W& w) {
  const Index elements = countElements(op.input);
  if (elements == 0) return queueFill(queue, T(0), output, size);
  const auto input = inStrides(queue, x, elements, StridedAxes<4>{op.input, stridesOf(op.input, RowMajorOrder)}, true);
  const ImagePatches<T> patches = op.patchesOf(input.data, input.strides);

  const Index count = op.filters[0], in_group = count / op.groups, depth = op.depth();
  const T* weights = inMemory(queue, lower(w, queue), count * depth);
  if constexpr (RowMajorOrder) {
    const Factor<T> filters{weights, in_group, depth, 1, in_group * depth};
    queueBatchedProduct<Accumulated<T>>(queue, filters, patches, {depth, op.groups, true}, output);
  } else {
    const Factor<T> filters{weights, in_group, 1, count, in_group};
    queueBatchedProduct<Accumulated<T>>(queue, patches, filters, {depth, op.groups}, output);
  }
}

}  // namespace Eigen::internal::gpu
