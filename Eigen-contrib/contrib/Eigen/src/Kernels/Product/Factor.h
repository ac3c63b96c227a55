// The operands and the result of a batch of matrix products, as its kernels see them.
#pragma once

#include "../../Primitives/Pack.h"

namespace Eigen::internal::gpu {

// Element (i, k) of each matrix of a batch, where i counts its free axes and k its contracted ones. One of those two
// strides is 1. A factor that is not in memory as a matrix needs only Scalar, the two functions and `extent`.
template <typename T>
struct Factor {
  using Scalar = T;

  EIGEN_GPU_HOST_DEVICE bool liesAlongDepth() const { return depth_stride == 1; }
  EIGEN_GPU_DEVICE T at(Index matrix, Index i, Index k) const {
    return data[matrix * batch_stride + i * stride + k * depth_stride];
  }

  const T* data;
  Index extent;  // of i
  Index stride;
  Index depth_stride;
  Index batch_stride = 0;
};

// The first factor's free index is the fastest in the result. Its matrices lie one after another, or else are
// `interleaved`: a column of each, and then the next.
struct ProductBatch {
  EIGEN_GPU_HOST_DEVICE Index columnStart(Index matrix, Index column, Index rows, Index columns) const {
    return (interleaved ? column * count + matrix : matrix * columns + column) * rows;
  }

  Index depth;
  Index count = 1;
  bool interleaved = false;
};

template <typename T>
struct Matrices {
  Factor<T> rows, columns;
  ProductBatch batch;
  bool in_order = true;  // their product is the result as it lies
};

}  // namespace Eigen::internal::gpu
