// Takes a flat index over some axes to an offset in memory, or in another index space.
#pragma once

#include "FastDivisor.h"

namespace Eigen::internal::gpu {

// Maps of nearby sizes are one type, so that tensors of different ranks share their kernels.
constexpr int mapCapacity(int axes) { return static_cast<int>(divideUp(larger(axes, 1), 4)) * 4; }

template <int Capacity>
struct IndexMap {
  struct Axis {
    FastDivisor extent;
    Index stride = 0;
  };

  Index origin = 0;
  int count = 0;
  Axis axes[Capacity];  // fastest first; with none, the first is one of extent 1

  // Adds a slower axis. One that continues the last is merged with it, and one of extent 1 is dropped.
  void append(Index extent, Index stride) {
    if (extent == 1) return;
    if (count > 0 && axes[count - 1].stride * axes[count - 1].extent.divisor() == stride) {
      axes[count - 1].extent = FastDivisor(axes[count - 1].extent.divisor() * extent);
    } else {
      axes[count++] = {FastDivisor(extent), stride};
    }
  }

  // Maps several indices in one loop, which stays rolled to keep kernels small. With `first`, they are indices over
  // the axes from that one on.
  template <int U>
  EIGEN_GPU_HOST_DEVICE Pack<Index, U> locate(Pack<Index, U> indices, int first = 0) const {
    Pack<Index, U> offsets;
    forEachConstant<U>([&](int u) { offsets[u] = origin; });
    int axis = first;
    EIGEN_GPU_NO_UNROLL
    for (; axis + 1 < count; ++axis) {
      forEachConstant<U>([&](int u) {
        const FastDivisor::Result parts = axes[axis].extent.divide(indices[u]);
        offsets[u] += parts.remainder * axes[axis].stride;
        indices[u] = parts.quotient;
      });
    }
    forEachConstant<U>([&](int u) { offsets[u] += indices[u] * axes[axis].stride; });
    return offsets;
  }

  EIGEN_GPU_HOST_DEVICE Index operator()(Index index) const { return locate(Pack<Index, 1>{{index}})[0]; }
};

// The map that undoes a permutation of axes.
template <int Capacity>
IndexMap<Capacity> inverted(const IndexMap<Capacity>& permutation) {
  IndexMap<Capacity> inverse;
  Index wanted = 1;
  for (int found = 0; found < permutation.count; ++found) {
    int axis = 0;
    Index stride = 1;
    while (permutation.axes[axis].stride != wanted) stride *= permutation.axes[axis++].extent.divisor();
    inverse.append(permutation.axes[axis].extent.divisor(), stride);
    wanted *= permutation.axes[axis].extent.divisor();
  }
  return inverse;
}

}  // namespace Eigen::internal::gpu
