// Queues a reduction: one kernel over the input, and where the plan splits it, a second over the partial results.
#pragma once

#include "../Queue.h"
#include "ReduceColumns.h"
#include "ReduceRows.h"
#include "ReduceSlabs.h"

namespace Eigen::internal::gpu {

// 2^log2_lanes threads merge the partials of each output, in a fixed order.
template <typename Reducer>
__global__ void __launch_bounds__(kBlockThreads)
    mergePartials(StartsEarly /*launch*/, EIGEN_GPU_IN_PLACE ReduceOutput<Reducer> output, int log2_lanes) {
  admitLaterWork();
  const Index outputs = output.outputs;
  const int lanes = 1 << log2_lanes;
  const int lane = static_cast<int>(threadIdx.x) & (lanes - 1);
  for (Index tile = blockIdx.x; tile * kBlockThreads < outputs * lanes; tile += gridDim.x) {
    const Index own = (tile * kBlockThreads + threadIdx.x) >> log2_lanes;
    auto total = output.reducer.identity();
    const int splits = own < outputs ? static_cast<int>(output.splits) : 0;
    awaitEarlierWork();
    EIGEN_GPU_UNROLL_BY_8
    for (int split = lane; split < splits; split += lanes)
      output.reducer.merge(total, output.partials[split * outputs + own]);
    total = groupReduce<kBlockThreads>(total, lanes, output.reducer);
    if (lane == 0 && own < outputs) output.finish(own, total);
  }
}

template <typename Reducer>
void queueMerge(Queue& queue, const ReduceOutput<Reducer>& output) {
  const int log2_lanes = log2LanesToMerge(output.splits);
  const unsigned blocks = queue.blocksFor(divideUp(output.outputs << log2_lanes, kBlockThreads));
  queue.then([&] {
    return LAUNCH_GPU_KERNEL(mergePartials, blocks, kBlockThreads, 0, queue.device(), StartsEarly(), output,
                             log2_lanes);
  });
}

template <typename Input, typename Reducer>
constexpr ReduceTraits reduceTraits() {
  // What a thread may hold of partials, or of staged elements, within the shared memory of a block.
  constexpr Index kSharedBytesPerThread = 128;
  constexpr auto kElement = static_cast<Index>(sizeof(typename Input::Scalar));
  constexpr auto kPartial = static_cast<Index>(sizeof(typename Reducer::Partial));
  static_assert(kElement <= kSharedBytesPerThread && (kPartial <= kSharedBytesPerThread || !Reducer::kMerges),
                "A reduction on the GPU takes scalars and accumulators of at most 128 bytes.");
  constexpr int kRun = runLengthFor(Input::kWidest);
  return {
      kRun,
      smaller(kRun, 1 << floorLog2(kSharedBytesPerThread / kPartial)),
      smaller(kRun, runLengthFor(kElement)),
      smaller(runsInFlight(kReduceLoadsInFlight, Input::kStreams), 1 << floorLog2(kSharedBytesPerThread / kElement)),
      static_cast<int>(Input::kWidest),
      static_cast<int>(kPartial),
      Reducer::kMerges};
}

// `Whole` says that every axis is reduced, which needs only one of the kernels.
template <bool Whole, typename Input, typename Reducer, int Capacity>
bool launchReduction(const Queue& queue, const Input& input, const ReduceOutput<Reducer>& output,
                     const ReduceGeometry<Capacity>& geometry, const ReducePlan& plan, bool clustered) {
  constexpr ReduceTraits kTraits = reduceTraits<Input, Reducer>();
  constexpr int kU = kTraits.runs_in_flight;
  const unsigned blocks = queue.blocksFor(plan.tiles);
  if constexpr (!Whole) {
    if (plan.strategy == ReduceStrategy::Slabs) {
      return LAUNCH_GPU_KERNEL(reduceSlabs, blocks, kBlockThreads, 0, queue.device(),
                               BatchShape<kTraits.slab_run, kU>(), input, output, geometry.shape, plan);
    }
    if (plan.strategy == ReduceStrategy::Columns) {
      return LAUNCH_GPU_KERNEL(reduceColumns, blocks, kBlockThreads, 0, queue.device(),
                               BatchShape<kTraits.column_run, kU>(), input, output, geometry, plan);
    }
  }
  const BatchShape<kTraits.row_run, kU> batch{{clustered ? static_cast<unsigned>(plan.splits) : 1}};
  return LAUNCH_GPU_KERNEL(reduceRows, blocks, kBlockThreads, 0, queue.device(), batch, input, output, geometry, plan);
}

template <bool Whole, typename Input, typename Reducer, int Capacity>
void queueReduction(Queue& queue, const Input& input, const Reducer& reducer, typename Reducer::Result* results,
                    const ReduceGeometry<Capacity>& geometry) {
  const ReduceShape& shape = geometry.shape;
  const Index outputs = shape.outputs();
  if (outputs == 0) return;
  constexpr ReduceTraits kTraits = reduceTraits<Input, Reducer>();
  const ReducePlan plan = planReduction(shape, kTraits, queue.limits());
  const bool clustered =
      plan.splits > 1 && plan.splits <= kMostClusterBlocks && splitsFillBlocks(plan) &&
      queue.canCluster(reduceRows<kTraits.row_run, kTraits.runs_in_flight, Input, Reducer, Capacity>, plan.tiles);
  const bool merges_later = plan.splits > 1 && !clustered;
  const ReduceOutput<Reducer> output{
      reducer,     {shape.segments * shape.rows, FastDivisor(shape.columns)},
      results,     queue.temporary<typename Reducer::Partial>(merges_later ? outputs * plan.splits : 0),
      plan.splits, outputs};
  queue.then([&] { return launchReduction<Whole>(queue, input, output, geometry, plan, clustered); });
  if constexpr (Reducer::kMerges) {
    if (merges_later) queueMerge(queue, output);
  }
}

}  // namespace Eigen::internal::gpu
