// How the threads of a scatter share a slice: each takes a packet of its adjacent elements.
#pragma once

#include "../../Expr/Stores.h"
#include "../../Kernels/EachIndex.h"
#include "../../Primitives/Index/Lines.h"

namespace Eigen::internal::gpu {

template <int N>
struct SlicePackets {
  explicit SlicePackets(const Lines& lines)
      : inner(lines.step()), per_stretch(divideUp(inner, N)), per_slice(lines.count / inner * per_stretch.divisor()) {}

  struct Share {
    // In a tensor that has `length` slices.
    EIGEN_GPU_DEVICE Index at(Index slice, Index length) const { return (outer * length + slice) * inner + column; }

    Index slice, outer, column, inner;
    int width;
  };

  EIGEN_GPU_DEVICE Share shareOf(Index slice, Index packet) const {
    const FastDivisor::Result stretch = per_stretch.divide(packet);
    const Index column = stretch.remainder * N;
    return {slice, stretch.quotient, column, inner, static_cast<int>(smaller<Index>(inner - column, N))};
  }

  EIGEN_GPU_DEVICE Share shareOf(Index thread) const {
    const FastDivisor::Result own = per_slice.divide(thread);
    return shareOf(own.quotient, own.remainder);
  }

  Index threadsFor(Index slices) const { return slices * per_slice.divisor(); }

  Index inner;  // the length of a slice's contiguous stretches
  FastDivisor per_stretch, per_slice;
};

}  // namespace Eigen::internal::gpu
