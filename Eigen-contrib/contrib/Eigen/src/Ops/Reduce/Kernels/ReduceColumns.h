// Keeps the fastest axis. Each thread reduces a packet of adjacent columns, and the lanes of a block go down the rows.
// Small groups are stacked in a block instead, with one lane each.
#pragma once

#include "../../../Primitives/Block/GroupReduce.h"
#include "ReduceParts.h"

namespace Eigen::internal::gpu {

// A block's part of the work.
struct ColumnTile {
  EIGEN_GPU_DEVICE ColumnTile(const StreamingPlan& plan, Index tile) {
    const FastDivisor::Result across = plan.tiles_across.divide(tile);
    const FastDivisor::Result task = splitAndGroupOf(plan, across.quotient);
    first_group = task.remainder * plan.groups_per_tile;
    split = static_cast<int>(task.quotient);
    first_column = across.remainder * plan.tile_columns;
    columns = static_cast<int>(smaller<Index>(plan.step - first_column, plan.tile_columns));
  }

  // Worked out at each use, to spare a register during the loads.
  EIGEN_GPU_DEVICE int groups(const StreamingPlan& plan) const {
    return static_cast<int>(smaller<Index>(plan.groups - first_group, notHoisted(plan.groups_per_tile)));
  }

  Index first_group;
  Index first_column;
  int columns;
  int split;
};

// This thread's part of that.
template <int N>
struct ColumnShare {
  EIGEN_GPU_DEVICE ColumnShare(const StreamingPlan& plan, const ColumnTile& tile) {
    const SmallDivisor::Result place = plan.packets_across.divide(threadOfTile());
    const bool stacked = plan.groups_per_tile > 1;
    group = tile.first_group + (stacked ? place.quotient : 0);
    lane = stacked ? 0 : place.quotient;
    column = tile.first_column + place.remainder * N;
    columns = place.quotient < tile.groups(plan) * plan.lanes() ? clampTo(tile.columns - place.remainder * N, 0, N) : 0;
  }

  Index group;
  Index column;
  int lane;
  int columns;
};

template <int N, int U, typename Input, typename Reducer, typename Store, int Capacity>
__global__ void __launch_bounds__(kBlockThreads, (kResidentReduceBlocks<Input, Reducer, N>))
    reduceColumns(BatchShape<N, U> /*batch*/, EIGEN_GPU_IN_PLACE Input input,
                  EIGEN_GPU_IN_PLACE ReduceOutput<Reducer, Store> output,
                  EIGEN_GPU_IN_PLACE ReduceGeometry<Capacity> geometry, EIGEN_GPU_IN_PLACE StreamingPlan plan) {
  using Accumulator = typename Reducer::Accumulator;
  const Index columns = geometry.shape.columns;
  const auto merged_rows = static_cast<int>(plan.merged_rows.divisor());
  bool in_range = true;
  for (Index number = blockIdx.x; number < plan.tiles; number += gridDim.x) {
    const ColumnTile tile(plan, number);
    Pack<Accumulator, N> totals = identities(output.reducer, std::make_integer_sequence<int, N>());
    if (const ColumnShare<N> share(plan, tile); share.columns > 0) {
      const Lane own{share.group, tile.split, share.lane % plan.lanes_along, share.lane / plan.lanes_along,
                     share.column};
      reduceLane<N, U>(input, geometry, plan, own, share.columns, output.reducer, totals, [] {});
    } else {
      awaitEarlierWork();
    }

    const bool columns_are_shared = plan.lanes() * plan.rows_per_step * plan.rows_apart * merged_rows > 1;
    if (!Reducer::kMerges || !columns_are_shared) {
      const ColumnShare<N> share(plan, tile);  // again, since keeping it through the loads would spill registers
      in_range &= output.emitPacket(share.group * columns + share.column, tile.split, totals, share.columns);
    } else if constexpr (Reducer::kMerges) {
      auto& shared =
          kernelShared<Pack<Pack<Accumulator, N>, kBlockThreads>, Input, Reducer, Store, IndexMap<Capacity>>();
      auto* partials = reinterpret_cast<Accumulator*>(&shared);
      const int width = plan.rows_per_step > 1 ? static_cast<int>(columns) : plan.packets_across.divisor() * N;
      const int thread = threadOfTile();
      shared[thread] = totals;
      mergeRows<kBlockThreads>(partials, plan.lanes() * plan.rows_per_step, width, output.reducer);
      const int held = tile.groups(plan) *
                       static_cast<int>(smaller<Index>(tile.columns, columns * plan.rows_apart - tile.first_column));
      const auto kept = static_cast<int>(output.reduced.step.divisor());
      const Index start = tile.first_group * columns + tile.first_column;
      const Index first = merged_rows > 1 ? plan.merged_rows.divide(start).quotient : start;
      EIGEN_GPU_NO_UNROLL
      for (int i = thread; i * merged_rows < held; i += kBlockThreads) {
        const Accumulator* parts = partials + i;
        if (merged_rows > 1) parts += output.reduced.step.divideAs(i).quotient * (merged_rows - 1) * kept;
        if (plan.groups_per_tile > 1) parts += i * merged_rows / plan.tile_columns * (width - plan.tile_columns);
        Accumulator total = parts[0];
        for (int row = 1; row < merged_rows; ++row) output.reducer.merge(total, parts[row * kept]);
        const FastDivisor::Result apart =
            plan.rows_apart > 1 ? output.reduced.step.divide(tile.first_column + i) : FastDivisor::Result{0, 0};
        in_range &=
            output.emit(first + i - apart.quotient * columns, tile.split * plan.rows_apart + apart.quotient, total);
      }
      __syncthreads();
    }
  }
  output.assertSlots(in_range);
  assertSplitsCover(plan, geometry.shape);
}

}  // namespace Eigen::internal::gpu
