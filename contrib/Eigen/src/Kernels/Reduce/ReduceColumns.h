// Keeps the fastest axis. Each thread folds a run of adjacent columns, and the lanes of a block go down the rows.
#pragma once

#include "../../Primitives/GroupReduce.h"
#include "ReduceParts.h"

namespace Eigen::internal::gpu {

template <int N, int U, typename Input, typename Reducer, int Capacity>
__global__ void __launch_bounds__(kBlockThreads, residentBlocksHolding(N * sizeof(typename Reducer::Partial), 16))
    reduceColumns(BatchShape<N, U> /*batch*/, EIGEN_GPU_IN_PLACE Input input,
                  EIGEN_GPU_IN_PLACE ReduceOutput<Reducer> output, EIGEN_GPU_IN_PLACE ReduceGeometry<Capacity> geometry,
                  EIGEN_GPU_IN_PLACE ReducePlan plan) {
  using Partial = typename Reducer::Partial;
  admitLaterWork();
  const Index columns = geometry.shape.columns;
  bool in_range = true;
  for (Index tile = blockIdx.x; tile < plan.tiles; tile += gridDim.x) {
    const int thread = threadOfTile();
    const int lane = thread / plan.runs_across;
    const FastDivisor::Result across = plan.tiles_across.divide(tile);
    const FastDivisor::Result task = splitAndGroupOf(plan, across.quotient);
    const Index group = task.remainder;
    const auto split = static_cast<int>(task.quotient);
    const Index tile_column = across.remainder * plan.runs_across * N;
    const Index column = tile_column + Index{thread - lane * plan.runs_across} * N;
    const int own_columns = lane < plan.lanes() ? static_cast<int>(clampTo<Index>(plan.step - column, 0, N)) : 0;

    Pack<Partial, N> totals = identities(output.reducer, std::make_integer_sequence<int, N>());
    if (own_columns > 0) {
      const Lane own{group, split, lane % plan.lanes_along, lane / plan.lanes_along, column};
      const auto add = [&](const typename Input::Scalar& value, int k, Index position) {
        output.reducer.add(totals[k], value, position);
      };
      forEachElement<N, U>(input, geometry, plan, own, own_columns, add, [] {});
    } else {
      awaitEarlierWork();
    }

    if (!Reducer::kMerges || plan.lanes() * plan.rows_per_step == 1) {  // each thread has its columns to itself
      in_range &= output.emitRun(group * columns + column, split, totals, own_columns);
    } else if constexpr (Reducer::kMerges) {
      auto& shared = blockShared<Pack<Pack<Partial, N>, kBlockThreads>>();
      auto* partials = reinterpret_cast<Partial*>(&shared);
      const int width = plan.rows_per_step > 1 ? static_cast<int>(columns) : plan.runs_across * N;
      shared[thread] = totals;
      mergeRows<kBlockThreads>(partials, plan.lanes() * plan.rows_per_step, width, output.reducer);
      EIGEN_GPU_NO_UNROLL
      for (int i = thread; i < width && tile_column + i < columns; i += kBlockThreads) {
        in_range &= output.emit(group * columns + tile_column + i, split, partials[i]);
      }
      __syncthreads();
    }
  }
  output.assertSlots(in_range);
  assertSplitsCover<U>(plan, geometry.shape);
}

}  // namespace Eigen::internal::gpu
