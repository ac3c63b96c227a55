// A residual block on images (N, H, W, C): convolution, batch norm and ReLU, twice, and then pooling over 2 x 2 pixels.
#pragma once

#include "Common.h"

namespace programs {

template <typename T>
struct NormalisedConvolution {
  // The batch's statistics are left in `mean` and `variance`.
  auto of(const Tensor<4, T>& x) {
    const GpuDevice& gpu = x.device();
    const Tensor<4, T> y(gpu, conv2d(x, filters, {{1, 1}, {filters.dimension(1) / 2, filters.dimension(2) / 2}}));
    const auto wide = y.template cast<float>();
    mean.resize(scale.size()), variance.resize(scale.size());
    tie(mean, variance).device(gpu) = meanAndVariance(wide, List<3>{0, 1, 2});
    const Tensor<1> factor(gpu, scale * (variance + 1e-5f).rsqrt());
    return ((wide - along(mean, 3)) * along(factor, 3) + along(shift, 3)).template cast<T>();
  }

  Tensor<4, T> filters;
  Tensor<1> scale, shift;
  Tensor<1> mean{filters.device()}, variance{filters.device()};
};

template <typename T>
Tensor<4, T> residualBlock(const Tensor<4, T>& x, NormalisedConvolution<T>& first, NormalisedConvolution<T>& second) {
  Tensor<4, T> y(x.device(), relu(first.of(x)));
  y = relu(second.of(y) + x);
  const auto& shape = y.dimensions();
  return {x.device(), y.reshape({shape[0], shape[1] / 2, 2, shape[2] / 2, 2, shape[3]}).maximum(List<2>{2, 4})};
}

}  // namespace programs
