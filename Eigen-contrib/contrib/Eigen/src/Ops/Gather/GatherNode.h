// gather and takeAlongAxis on a GPU.
#pragma once

#include "../../Lowering/ComputedEvaluator.h"
#include "AffineGather.h"
#include "GatherOp.h"

namespace Eigen::internal::gpu {

template <typename Source, typename Indices, typename Geometry>
auto translate(const GatherOp<Source, Indices, Geometry>& expr, ShapeCheck& check) {
  const auto x = translate(expr.source(), check);
  const auto indices = translate(expr.indices(), check);
  Geometry geometry{};
  const auto shape = geometry.measure(check, kIsRowMajor<Source>, expr.axis(), x.shape, indices.shape);
  return translation(
      GatherLoader<decltype(x.tree), decltype(indices.tree), Geometry>{x.tree, indices.tree, geometry, expr.call()},
      shape);
}

}  // namespace Eigen::internal::gpu

namespace Eigen {

template <typename Source, typename Indices, typename Geometry>
EIGEN_GPU_COMPUTED_EVALUATOR(internal::gpu::GatherOp<Source, Indices, Geometry>);

}  // namespace Eigen
