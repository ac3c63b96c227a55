// Keeps the fastest axis. Each thread folds a run of adjacent columns, and the lanes of a block go down the rows.
// Small groups are stacked in a block instead, with one lane each.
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
  const auto folded_rows = static_cast<int>(plan.folded_rows.divisor());
  bool in_range = true;
  for (Index tile = blockIdx.x; tile < plan.tiles; tile += gridDim.x) {
    const int thread = threadOfTile();
    const bool stacked = plan.groups_per_tile > 1;
    const int slot = thread / plan.runs_across;
    const int lane = stacked ? 0 : slot;
    const FastDivisor::Result across = plan.tiles_across.divide(tile);
    const FastDivisor::Result task = splitAndGroupOf(plan, across.quotient);
    const Index first_group = task.remainder * plan.groups_per_tile;
    const auto groups = static_cast<int>(smaller<Index>(plan.groups - first_group, plan.groups_per_tile));
    const auto split = static_cast<int>(task.quotient);
    const Index tile_column = across.remainder * plan.tile_columns;
    const Index column = tile_column + Index{thread - slot * plan.runs_across} * N;
    const Index tile_end = smaller(tile_column + plan.tile_columns, plan.step);
    const int own_columns =
        slot < groups * plan.lanes() ? static_cast<int>(clampTo<Index>(tile_end - column, 0, N)) : 0;

    Pack<Partial, N> totals = identities(output.reducer, std::make_integer_sequence<int, N>());
    if (own_columns > 0) {
      const Lane own{first_group + (slot - lane), split, lane % plan.lanes_along, lane / plan.lanes_along, column};
      const auto add = [&](const typename Input::Scalar& value, int k, Index position) {
        output.reducer.add(totals[k], value, position);
      };
      forEachElement<N, U, N>(input, geometry, plan, own, own_columns, add, [] {});
    } else {
      awaitEarlierWork();
    }

    if (!Reducer::kMerges || plan.lanes() * plan.rows_per_step * plan.rows_apart * folded_rows ==
                                 1) {  // each thread has its columns to itself
      const Index group = first_group + (stacked ? threadOfTile() / plan.runs_across : 0);  // again, to spare registers
      in_range &= output.emitRun(group * columns + column, split, totals, own_columns);
    } else if constexpr (Reducer::kMerges) {
      auto& shared = blockShared<Pack<Pack<Partial, N>, kBlockThreads>>();
      auto* partials = reinterpret_cast<Partial*>(&shared);
      const int width = plan.rows_per_step > 1 ? static_cast<int>(columns) : plan.runs_across * N;
      shared[thread] = totals;
      mergeRows<kBlockThreads>(partials, plan.lanes() * plan.rows_per_step, width, output.reducer);
      const int held = groups * static_cast<int>(smaller(tile_end, columns * plan.rows_apart) - tile_column);
      const auto kept = static_cast<int>(output.fold.step.divisor());
      const Index first = folded_rows > 1 ? plan.folded_rows.divide(first_group * columns + tile_column).quotient
                                          : first_group * columns + tile_column;
      EIGEN_GPU_NO_UNROLL
      for (int i = thread; i * folded_rows < held; i += kBlockThreads) {
        const Partial* parts = partials + i;
        if (folded_rows > 1) parts += output.fold.step.divideAs(i).quotient * (folded_rows - 1) * kept;
        if (stacked) parts += i * folded_rows / plan.tile_columns * (width - plan.tile_columns);
        Partial total = parts[0];
        for (int row = 1; row < folded_rows; ++row) output.reducer.merge(total, parts[row * kept]);
        const FastDivisor::Result apart =
            plan.rows_apart > 1 ? output.fold.step.divide(tile_column + i) : FastDivisor::Result{0, 0};
        in_range &= output.emit(first + i - apart.quotient * columns, split * plan.rows_apart + apart.quotient, total);
      }
      __syncthreads();
    }
  }
  output.assertSlots(in_range);
  assertSplitsCover<U>(plan, geometry.shape);
}

}  // namespace Eigen::internal::gpu
