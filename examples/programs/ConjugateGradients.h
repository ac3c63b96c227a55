// Conjugate gradients for Poisson's equation on a grid that is zero around its edges. Its scalars stay on the device.
#pragma once

#include "Common.h"

namespace programs {

// Takes `steps` from zero towards the x whose negative 7-point Laplacian is `b`.
inline Tensor<3> solvePoisson(const Tensor<3>& b, int steps) {
  const GpuDevice& gpu = b.device();
  Tensor<3> x(gpu, b.constant(0)), residual(gpu, b), product(gpu, b.dimensions());
  Tensor<3> with_halo(gpu, b.dimension(0) + 2, b.dimension(1) + 2, b.dimension(2) + 2);
  const auto shifted = [&](Index i, Index j, Index k) {
    return with_halo.slice(List<3>{1 + i, 1 + j, 1 + k}, b.dimensions());
  };
  auto direction = shifted(0, 0, 0);
  with_halo.setZero();
  direction.device(gpu) = residual;

  constexpr float kTiny = std::numeric_limits<float>::min();  // once the residual is zero, so are the steps
  Tensor<0> squares(gpu, residual.square().sum()), alpha(gpu), beta(gpu);
  for (int step = 0; step < steps; ++step) {
    const auto applied = 6.f * direction - (shifted(-1, 0, 0) + shifted(1, 0, 0) + shifted(0, -1, 0) +
                                            shifted(0, 1, 0) + shifted(0, 0, -1) + shifted(0, 0, 1));
    tie(product, alpha).device(gpu) = std::make_tuple(applied, squares / (direction * applied).sum().cwiseMax(kTiny));
    const auto left = residual - along(alpha) * product;
    const auto next = left.square().sum();
    tie(x, residual, beta, squares).device(gpu) =
        std::make_tuple(x + along(alpha) * direction, left, next / squares.cwiseMax(kTiny), next);
    direction.device(gpu) = residual + along(beta) * direction;
  }
  return x;
}

}  // namespace programs
