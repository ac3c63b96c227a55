// One kernel for an expression and the reductions of rows inside it.
#pragma once

#include "../Queue.h"
#include "RowLoaders.h"

namespace Eigen::internal::gpu {

// With `PerRow` the expression has one element for each row, and otherwise whole rows.
template <bool PerRow, typename Input, typename T>
__global__ void __launch_bounds__(kBlockThreads, kResidentBlocks)
    fusedRows(StartsEarly /*launch*/, EIGEN_GPU_IN_PLACE Input input, T* results, EIGEN_GPU_IN_PLACE RowPlan plan) {
  admitLaterWork();
  awaitEarlierWork();
  for (Index tile = blockIdx.x; tile < plan.tiles; tile += gridDim.x) {
    const Index thread = tile * kBlockThreads + threadOfTile();
    const Index index = thread >> plan.log2_lanes;
    const int lanes = 1 << plan.log2_lanes;
    Row row{
        index, index * plan.length, index < plan.rows ? plan.length : 0, static_cast<int>(thread) & (lanes - 1), lanes,
        {}};
    const auto values = forRow(input, row);
    if (row.length == 0) continue;
    if constexpr (PerRow) {
      if (row.lane == 0) results[index] = loadOne(values, index);
    } else {
      constexpr int kN = runLengthFor(larger(Input::kWidest, sizeof(T)));
      T* output = results + row.start;
      const int head = (kN - static_cast<int>(misalignment(output, kN * sizeof(T)) / sizeof(T))) % kN;
      visitRow<kN>(values, row, smaller(head, row.length),
                   [&](int place, const auto& run) { storeRun(output + place, run); });
    }
  }
}

// Returns a plan with no tiles where the rows should not be fused.
template <bool PerRow, typename Input, typename T>
RowPlan planRowsFor(const Queue& queue, Index rows, Index length, std::size_t widest) {
  const int run = runLengthFor(widest);
  const RowPlan plan = planFusedRows(rows, length, run, kMostClusterBlocks, queue.limits());
  if (plan.clusterBlocks() == 1 || queue.hasClusters(fusedRows<PerRow, Input, T>, plan.clusterBlocks())) return plan;
  return planFusedRows(rows, length, run, 1, queue.limits());
}

template <bool PerRow, typename Input, typename T>
void queueFusedRows(Queue& queue, const Input& input, T* results, const RowPlan& plan) {
  const auto cluster = static_cast<unsigned>(plan.clusterBlocks());
  queue.then([&] {
    return LAUNCH_GPU_KERNEL(fusedRows<PerRow>, queue.blocksFor(plan.tiles) / cluster * cluster, kBlockThreads, 0,
                             queue.device(), StartsEarly{cluster}, input, results, plan);
  });
}

}  // namespace Eigen::internal::gpu
