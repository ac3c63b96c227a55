// Reduces a tensor so small that the time goes on one thread's chain of instructions and loads, not on the memory. So
// many threads take a few single elements each, and do all that they can before the kernel ahead has ended.
#pragma once

#include "../../../Primitives/Cluster/ClusterReduce.h"
#include "ReduceParts.h"
#include "SmallReducePlan.h"

namespace Eigen::internal::gpu {

template <int U, typename Input, typename Reducer, typename Store>
__global__ void __launch_bounds__(ReducePolicy::kLargestBlock, 1)
    reduceSmall(BatchShape<1, U> batch, EIGEN_GPU_IN_PLACE SmallReducePlan plan, EIGEN_GPU_IN_PLACE Input input,
                EIGEN_GPU_IN_PLACE ReduceOutput<Reducer, Store> output) {
  admitLaterWork();
  const bool clustered = batch.cluster_blocks > 1;
  const int lanes = 1 << plan.log2_lanes;
  const int columns = static_cast<int>(plan.columns.divisor());
  bool in_range = true;
  if (clustered) openInbox();
  EIGEN_GPU_NO_UNROLL
  for (auto tile = static_cast<int>(blockIdx.x); tile < plan.tiles; tile += static_cast<int>(gridDim.x)) {
    const int thread = tile * plan.threads + threadOfTile();
    const int own = thread >> plan.log2_lanes;
    const int lane = thread & (lanes - 1);
    const Quotient<int> at = plan.columns.divideAs(own);
    const int start = at.quotient * plan.segment_size + at.remainder;
    const int end = own < output.outputs ? plan.segment_size : 0;
    const int step = lanes * columns;
    auto total = output.reducer.identity();
    EIGEN_GPU_NO_UNROLL
    for (int position = lane * columns; position < end; position += U * step) {
      const int left = end - position;
      ScatteredPackets<U> packets{{}, U};
      forEachConstant<U>([&](int u) { packets.positions[u] = start + position + (u * step < left ? u * step : 0); });
      awaitEarlierWork();
      const auto fetched = input.template fetch<1>(packets);
      forEachConstant<U>([&](int u) {
        if (u * step < left) output.reducer.add(total, input.get(fetched, u, 0), position + u * step);
      });
    }

    const int split = lane >> log2OfPowerOfTwo(plan.threads);
    if constexpr (Reducer::kMerges) {
      total = groupReduce<ReducePolicy::kLargestBlock>(total, smaller(lanes, plan.threads), output.reducer);
      if (clustered) total = clusterReduce(total, split, static_cast<int>(output.splits), output.reducer);
    }
    if ((lane & (plan.threads - 1)) != 0 || end == 0) continue;
    if (output.partials == nullptr) {
      if (split == 0) output.finish(own, total);
    } else {
      in_range &= output.emit(own, split, total);
    }
  }
  output.assertSlots(in_range);
  assertPlanCovers(Index{plan.tiles} * plan.threads, output.outputs * lanes);
}

}  // namespace Eigen::internal::gpu
