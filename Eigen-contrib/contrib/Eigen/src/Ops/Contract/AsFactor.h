// A contraction is a product of two matrices in memory. An operand that is not one already is copied to one.
#pragma once

#include "../../Kernels/Product/Factor.h"
#include "../../Kernels/Transpose/Transpose.h"

namespace Eigen::internal::gpu {

// An operand's axes, as the product sees them.
template <int Capacity>
struct FactorAxes {
  void addFree(Index length, Index stride) { extent *= length, free.append(length, stride); }
  void addContracted(Index length, Index stride) { depth *= length, contracted.append(length, stride); }
  auto fields() const { return referencesTo(extent, depth, free, contracted); }

  Index extent = 1;
  Index depth = 1;
  IndexMap<Capacity> free;
  IndexMap<Capacity> contracted;
};

template <typename T, typename Input, int Capacity>
Factor<T> asFactor(Queue& queue, const Input& input, const FactorAxes<Capacity>& axes) {
  // The copy keeps the operand's fastest axis where it can, and then needs no tiles.
  const bool depth_first = axes.contracted.count > 0 && axes.contracted.axes[0].stride == 1;
  IndexMap<Capacity> order = depth_first ? axes.contracted : axes.free;
  order.appendAxes(depth_first ? axes.free : axes.contracted);

  Factor<T> factor{nullptr, axes.extent, depth_first ? axes.depth : 1, depth_first ? 1 : axes.extent};
  if constexpr (std::is_same_v<Input, DenseLoader<T>>) {
    if (order.count <= 1 && isWideAligned(input.data)) factor.data = input.data;
  }
  if (factor.data == nullptr) {
    const Index size = axes.extent * axes.depth;
    T* copy = queue.temporary<T>(size);
    queuePermutation(queue, input, DenseStore<T>{copy}, order, size);
    factor.data = copy;
  }
  return factor;
}

}  // namespace Eigen::internal::gpu
