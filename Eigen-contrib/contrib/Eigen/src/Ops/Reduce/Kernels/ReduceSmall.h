// Reduces a tensor so small that the time goes on one thread's chain of instructions and loads, not on the memory. So
// many threads take a few elements or packets each, and do all that they can before the kernel ahead has ended.
#pragma once

#include "../../../Primitives/Cluster/ClusterReduce.h"
#include "AlignedBatches.h"
#include "ReduceParts.h"
#include "SmallReducePlan.h"

namespace Eigen::internal::gpu {

// Of the U that lie `step` apart from `first`, those past `last` are not wanted. Single elements read that one again:
// with a predicate for each, the assembler would wait for the first load before it starts the rest.
template <int N, int U>
EIGEN_GPU_DEVICE auto batchUpTo(int first, int step, int last) {
  if constexpr (N > 1) {
    return packetsWithin<U>(first, step, last - first + 1);
  } else {
    ScatteredPackets<U> packets{{}, U};
    forEachConstant<U>([&](int u) { packets.positions[u] = u == 0 ? first : smaller(first + u * step, last); });
    return packets;
  }
}

template <int N, int U, typename Input>
constexpr bool kMayReadAlignedRows =
    (Input::kStreams >= ReducePolicy::kFewestStreamsOfAlignedRows) && kMayReadAligned<N, U, Input>;

// The partial result of a lane of output `own`, whose elements end at `end`. Packets are for contiguous rows that are a
// whole number of them.
template <int N, int U, typename Input, typename Reducer>
EIGEN_GPU_DEVICE auto reduceSmallLane(const SmallReducePlan& plan, const Input& input, const Reducer& reducer, int own,
                                      int lane, int end) {
  const int pitch = N > 1 ? N : static_cast<int>(plan.columns.divisor());
  const Quotient<int> at = N > 1 ? Quotient<int>{own, 0} : plan.columns.divideAs(own);
  const int start = at.quotient * plan.segment_size + at.remainder;
  const int step = pitch << plan.log2_lanes;
  auto total = reducer.identity();
  const auto add = [&](const auto& valueAt, int position, const auto& holds) {
    forEachConstant<U>([&](int u) {
      if (!holds(u)) return;
      addEach<N>(
          reducer, total, [&](int k) { return valueAt(u, k); }, [&](int k) { return position + u * step + k; });
    });
  };
  if constexpr (kMayReadAlignedRows<N, U, Input>) {
    if (plan.aligned_batches != 0) {
      awaitEarlierWork(start | lane | step | end, input);
      plan.aligned_batches == 1 ? visitAlignedBatches<N, U, 1>(input, start, lane * N, step, end, add)
                                : visitAlignedBatches<N, U, 2>(input, start, lane * N, step, end, add);
      return total;
    }
  }
  EIGEN_GPU_NO_UNROLL
  for (int position = lane * pitch; position < end; position += U * step) {
    const auto packets = batchUpTo<N, U>(start + position, step, start + end - pitch);
    awaitEarlierWork();
    const auto fetched = input.template fetch<N>(packets);
    add([&](int u, int k) { return input.get(fetched, u, k); }, position,
        [&](int u) { return u == 0 || u * step < end - position; });
  }
  return total;
}

template <int N, int U, typename Plan, typename Input, typename Reducer, typename Store>
__global__ void __launch_bounds__(ReducePolicy::kLargestBlock, 1)
    reduceSmall(BatchShape<N, U> batch, EIGEN_GPU_IN_PLACE Plan plan, EIGEN_GPU_IN_PLACE Input input,
                EIGEN_GPU_IN_PLACE ReduceOutput<Reducer, Store> output) {
  admitLaterWork();
  const bool clustered = batch.cluster_blocks > 1;
  const int lanes = 1 << plan.log2_lanes;
  bool in_range = true;
  if (clustered) openInbox();
  EIGEN_GPU_NO_UNROLL
  for (auto tile = static_cast<int>(blockIdx.x); tile < plan.tiles; tile += static_cast<int>(gridDim.x)) {
    const int thread = tile * plan.threads + threadOfTile();
    const int own = thread >> plan.log2_lanes;
    const int lane = thread & (lanes - 1);
    const int end = own < output.outputs ? plan.segment_size : 0;
    auto total = reduceSmallLane<N, U>(plan, input, output.reducer, own, lane, end);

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
  const int covered = plan.tiles * plan.threads >> plan.log2_lanes;
  if (covered < output.outputs) assertPlanCovers(covered, output.outputs);  // asking which thread this is takes longer
}

template <int N, int U, typename Plan, typename Input, typename Reducer, typename Store>
void queueSmallReduction(Queue& queue, const char* what, const Input& input,
                         const ReduceOutput<Reducer, Store>& unsplit, Plan plan) {
  if constexpr (std::is_same_v<Plan, SmallReducePlan> && kMayReadAlignedRows<N, U, Input>)
    plan.aligned_batches = alignedBatches<N, U>(input, plan.segment_size / N, plan.log2_lanes);
  auto* const reduceSmall = gpu::reduceSmall<N, U, Plan, Input, Reducer, Store>;
  const bool clustered = plan.splits() > 1 && plan.splits() <= kMostClusterBlocks &&
                         queue.hasClusters(reduceSmall, plan.threads, plan.tiles, plan.splits());
  const auto output = splitOutput(queue, unsplit, plan.splits(), clustered);
  const DependentLaunch start{clustered ? static_cast<unsigned>(output.splits) : 1};
  queue.log(what, output.outputs, "outputs", 1 << plan.log2_lanes, "threads to an output", plan.tiles, "blocks");
  EIGEN_GPU_LAUNCH(queue, reduceSmall, {plan.tiles, plan.threads}, BatchShape<N, U>{start}, plan, input, output);
  queueMerge(queue, output);
}

}  // namespace Eigen::internal::gpu
