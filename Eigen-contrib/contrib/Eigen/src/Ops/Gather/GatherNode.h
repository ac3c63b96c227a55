// gather on a GPU.
#pragma once

#include "../../Lowering/ComputedEvaluator.h"
#include "GatherLoader.h"
#include "GatherOp.h"

namespace Eigen::internal::gpu {

template <typename Source, typename Indices>
auto translate(const GatherOp<Source, Indices>& expr, ShapeCheck& check) {
  const auto x = translate(expr.source(), check);
  const auto indices = translate(expr.indices(), check);
  Shape<kRankOf<decltype(expr)>> shape{};
  const GatherGeometry geometry = expr.measure(x.shape, indices.shape, shape, check);
  return translation(
      GatherLoader<decltype(x.tree), decltype(indices.tree)>{x.tree, indices.tree, geometry, expr.call()}, shape);
}

}  // namespace Eigen::internal::gpu

namespace Eigen {

template <typename Source, typename Indices>
EIGEN_GPU_COMPUTED_EVALUATOR(internal::gpu::GatherOp<Source, Indices>);

}  // namespace Eigen
