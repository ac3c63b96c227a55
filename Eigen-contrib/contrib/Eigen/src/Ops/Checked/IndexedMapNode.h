// IndexedMapOp on a GPU.
#pragma once

#include "../../Lowering/ComputedEvaluator.h"
#include "../../Lowering/Functors/DeviceFunctors.h"
#include "IndexedMapOp.h"

namespace Eigen::internal::gpu {

template <typename Functor, int Rank, bool RowMajorOrder>
inline constexpr bool kMayAssert<WithPosition<Functor, Rank, RowMajorOrder>> = true;

template <typename Functor, typename Arg>
auto translate(const IndexedMapOp<Functor, Arg>& expr, ShapeCheck& check) {
  const auto x = translate(expr.expression(), check);
  const WithPosition<Functor, kRankOf<Arg>, kIsRowMajor<Arg>> functor{expr.functor(), x.shape};
  return translation(mapped<ScalarOf<Arg>>(functor, x.tree, IndexLoader()), x.shape);
}

}  // namespace Eigen::internal::gpu

namespace Eigen {

template <typename Functor, typename Arg>
EIGEN_GPU_COMPUTED_EVALUATOR(internal::gpu::IndexedMapOp<Functor, Arg>);

}  // namespace Eigen
