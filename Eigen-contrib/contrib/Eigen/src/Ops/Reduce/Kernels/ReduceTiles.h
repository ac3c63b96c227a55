// Reduces many short rows, of any stride. A block copies them to shared memory, where a few threads reduce each.
#pragma once

#include "../../../Kernels/Tile/Staging.h"
#include "../Rows/RowShare.h"
#include "MergedSegments.h"
#include "ReduceParts.h"
#include "StagedInput.h"

namespace Eigen::internal::gpu {

template <int N, typename Input, typename Reducer, typename Store>
__global__ void __launch_bounds__(kBlockThreads, kResidentTileBlocks<Input>)
    reduceTiles(BatchShape<N, 1> /*batch*/, EIGEN_GPU_IN_PLACE Input input,
                EIGEN_GPU_IN_PLACE ReduceOutput<Reducer, Store> output, EIGEN_GPU_IN_PLACE RowPlan plan) {
  using Staged = StagedInput<Input>;
  using Scalar = typename Input::Scalar;
  admitLaterWork();
  for (Index number = blockIdx.x; number < plan.tiles; number += gridDim.x) {
    RowTile tile(plan, number);
    awaitEarlierWork();
    stageTile<kBlockThreads, N>(static_cast<typename Staged::Scalar*>(dynamicShared()), Staged::source(input),
                                plan.layout, tile.window);
    awaitCopiesToShared();
    forEachRow<kBlockThreads, N, larger(sizeof(Scalar), sizeof(typename Reducer::Accumulator))>(
        plan, tile, [&](const auto& rows) {
          const auto totals = rows.template reduce<false>(Staged::fromTile(input), reducerFor(input, output.reducer));
          forEachConstant<decltype(totals)::kSize>([&](int u) {
            if (rows.finishes(u)) output.finish(rows.indices[u], totals[u]);
          });
        });
    __syncthreads();
  }
  assertPlanCovers(plan.tiles * plan.groups_per_tile * plan.layout.width.divisor(), output.outputs);
}

}  // namespace Eigen::internal::gpu
