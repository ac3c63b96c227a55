// The convolution of neural networks.
#pragma once

#include "Conv2dOp.h"
#if EIGEN_GPU_HAS_KERNELS
#include "Conv2dNode.h"
#endif

namespace Eigen::contrib {

/// The options of conv2d(). Each pair is for the height, and then the width.
/// @snippet Conv2dTest.cu conv2d
/// @ingroup operations
struct Conv2dOptions {
  /// The distance between positions of a filter.
  std::array<Index, 2> stride{1, 1};
  /// The zeros that are added on both sides of the input.
  std::array<Index, 2> padding{0, 0};
  /// The distance between the taps of a filter.
  std::array<Index, 2> dilation{1, 1};
  /// The channels and the filters are split into so many parts, and each part of the filters sees its own channels.
  Index groups = 1;
};

/// The cross-correlation of images `x` of shape (N, H, W, C) with filters `w` of shape (K, R, S, C / groups). The
/// result has the shape (N, P, Q, K).
/// @snippet Conv2dTest.cu conv2d
/// @ingroup operations
template <typename Input, typename Filters>
auto conv2d(const TensorBase<Input, ReadOnlyAccessors>& x, const TensorBase<Filters, ReadOnlyAccessors>& w,
            const Conv2dOptions& options = {}) {
  namespace gpu = internal::gpu;
  static_assert(gpu::kRankOf<Input> == 4 && gpu::kRankOf<Filters> == 4,
                "conv2d() takes images (N, H, W, C) and filters (K, R, S, C).");
  static_assert(std::is_same_v<gpu::ScalarOf<Input>, gpu::ScalarOf<Filters>>,
                "conv2d() takes operands of one scalar type; convert with cast<T>().");
  using Op = gpu::Conv2dOp<gpu::ScalarOf<Input>, gpu::kIsRowMajor<Input>>;
  return gpu::applied(Op{gpu::toShape<2>(options.stride), gpu::toShape<2>(options.padding),
                         gpu::toShape<2>(options.dilation), options.groups},
                      x, w);
}

}  // namespace Eigen::contrib
