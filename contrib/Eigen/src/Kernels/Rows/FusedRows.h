// One kernel for an expression and the reductions of rows inside it.
#pragma once

#include "../Queue.h"
#include "RowLoaders.h"

namespace Eigen::internal::gpu {

// With `PerRow` the expression has one element for each row, and otherwise whole rows.
template <typename Share, bool PerRow, typename Input, typename T>
__global__ void __launch_bounds__(kBlockThreads, residentBlocksHolding(Share::kRows, 1))
    fusedRows(StartsEarly /*launch*/, EIGEN_GPU_IN_PLACE Input input, T* results, EIGEN_GPU_IN_PLACE RowPlan plan) {
  admitLaterWork();
  awaitEarlierWork();
  for (Index tile = blockIdx.x; tile < plan.tiles; tile += gridDim.x) {
    Share row(plan, tile);
    const auto values = forRow(input, row);
    if (row.rows == 0) continue;
    if constexpr (PerRow) {
      if (row.lane == 0) storeFirstOfRun(results + row.index, valuesOfRows(values, row), row.rows);
    } else {
      row.write(values, results);
    }
  }
}

template <typename Input>
constexpr int kStridedRowsPerThread = smaller(runLengthFor(Input::kWidest), kFusedRowsPerThread);

// Returns a plan with no tiles where the rows should not be fused.
template <bool PerRow, typename Input, typename T>
RowPlan planRowsFor(const Queue& queue, const RowShape& shape) {
  constexpr int kRun = runLengthFor(Input::kWidest);
  const RowPlan plan = planFusedRows(shape, kRun, kStridedRowsPerThread<Input>, kMostClusterBlocks, queue.limits());
  const int blocks = 1 << plan.log2ClusterBlocks();
  if (blocks == 1 || queue.hasClusters(fusedRows<ContiguousShare, PerRow, Input, T>, blocks)) return plan;
  return planFusedRows(shape, kRun, kStridedRowsPerThread<Input>, 1, queue.limits());
}

template <bool PerRow, typename Input, typename T>
void queueFusedRows(Queue& queue, const Input& input, T* results, const RowPlan& plan) {
  using Strided = StridedShare<kStridedRowsPerThread<Input>>;
  const StartsEarly launch{1U << plan.log2ClusterBlocks()};
  const unsigned blocks = queue.blocksFor(plan.tiles) / launch.cluster_blocks * launch.cluster_blocks;
  queue.then([&] {
    if (plan.stride == 1) {
      return LAUNCH_GPU_KERNEL((fusedRows<ContiguousShare, PerRow>), blocks, kBlockThreads, 0, queue.device(), launch,
                               input, results, plan);
    }
    return LAUNCH_GPU_KERNEL((fusedRows<Strided, PerRow>), blocks, kBlockThreads, 0, queue.device(), launch, input,
                             results, plan);
  });
}

}  // namespace Eigen::internal::gpu
