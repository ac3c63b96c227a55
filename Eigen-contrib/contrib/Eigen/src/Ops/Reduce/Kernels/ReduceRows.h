// Reduces the fastest axis. A split of one output belongs to a thread, part of a warp, a warp or a block.
#pragma once

#include "../../../Primitives/Cluster/ClusterReduce.h"
#include "ReduceParts.h"

namespace Eigen::internal::gpu {

// Reducing each batch apart from the total makes the chain of roundings many times shorter.
template <int N, int U, typename Input, typename Reducer, int Capacity>
EIGEN_GPU_DEVICE typename Reducer::Accumulator reduceRow(const Input& input, const Reducer& reducer,
                                                         const ReduceGeometry<Capacity>& geometry,
                                                         const StreamingPlan& plan, const Lane& lane) {
  auto total = reducer.identity();
  Pack<typename Reducer::Accumulator, 1> latest{{total}};
  reduceLane<N, U>(input, geometry, plan, lane, N, reducer, latest, [&] {
    if constexpr (Reducer::kRounds) {
      reducer.merge(total, latest[0]);
      latest[0] = reducer.identity();
    }
  });
  return Reducer::kRounds ? total : latest[0];
}

template <int N, int U, typename Input, typename Reducer, typename Store, int Capacity>
__global__ void __launch_bounds__(kBlockThreads, (kResidentReduceBlocks<Input, Reducer, 1>))
    reduceRows(BatchShape<N, U> batch, EIGEN_GPU_IN_PLACE Input input,
               EIGEN_GPU_IN_PLACE ReduceOutput<Reducer, Store> output,
               EIGEN_GPU_IN_PLACE ReduceGeometry<Capacity> geometry, EIGEN_GPU_IN_PLACE StreamingPlan plan) {
  const int thread = static_cast<int>(threadIdx.x);
  const int lanes = plan.lanes();
  const int lane = thread & (lanes - 1);
  const bool clustered = batch.cluster_blocks > 1;  // then a block is a split, and a cluster is a group
  bool in_range = true;
  if (clustered) openInbox();
  for (Index tile = blockIdx.x; tile < plan.tiles; tile += gridDim.x) {
    const auto task = clustered
                          ? FastDivisor::Result{blockIdx.x % batch.cluster_blocks, blockIdx.x / batch.cluster_blocks}
                          : splitAndGroupOf(plan, (tile * kBlockThreads + thread) >> log2OfPowerOfTwo(lanes));
    const Index group = task.remainder;
    const auto split = static_cast<int>(task.quotient);
    const Lane own{group, split, lane & (plan.lanes_along - 1), lane >> log2OfPowerOfTwo(plan.lanes_along), 0};
    auto total = reduceRow<N, U>(input, output.reducer, geometry, plan, own);
    if constexpr (Reducer::kMerges) {
      total = groupReduce<kBlockThreads, WarpSteps::InLoop>(total, lanes, output.reducer);  // or it would spill
      if (clustered) {
        total = clusterReduce(total, split, static_cast<int>(plan.splits), output.reducer);
        if (lane == 0 && split == 0) output.finish(group, total);
        break;
      }
    }
    if (lane == 0 && own.isIn(plan)) in_range &= output.emit(group, split, total);
  }
  output.assertSlots(in_range);
  assertSplitsCover(plan, geometry.shape);
}

}  // namespace Eigen::internal::gpu
