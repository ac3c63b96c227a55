// Queues a reduction: one kernel over the input, and where the plan splits it, a second over the partial results.
#pragma once

#include "../../../Kernels/Queue.h"
#include "ReduceColumns.h"
#include "ReducePatches.h"
#include "ReduceRows.h"
#include "ReduceSmall.h"
#include "ReduceTiles.h"

namespace Eigen::internal::gpu {

// 2^log2_lanes threads merge the partials of each output, in a fixed order.
template <typename Reducer>
__global__ void __launch_bounds__(kBlockThreads, 1)
    mergePartials(StartsEarly /*launch*/, EIGEN_GPU_IN_PLACE ReduceOutput<Reducer> output, int log2_lanes) {
  constexpr int kU = sizeof(typename Reducer::Partial) <= kWideBytes ? kPartialsInFlight : 1;
  admitLaterWork();
  const Index outputs = output.outputs;
  const int lanes = 1 << log2_lanes;
  const int lane = static_cast<int>(threadIdx.x) & (lanes - 1);
  for (Index tile = blockIdx.x; tile * kBlockThreads < outputs * lanes; tile += gridDim.x) {
    const Index own = (tile * kBlockThreads + threadIdx.x) >> log2_lanes;
    auto total = output.reducer.identity();
    const int splits = own < outputs ? static_cast<int>(output.splits) : 0;
    EIGEN_GPU_NO_UNROLL
    for (int first = lane; first < splits; first += kU * lanes) {
      auto batch = identities(output.reducer, std::make_integer_sequence<int, kU>());
      awaitEarlierWork();
      forEachConstant<kU>([&](int u) {
        if (first + u * lanes < splits) batch[u] = output.partials[(first + u * lanes) * outputs + own];
      });
      forEachConstant<kU>([&](int u) {
        if (first + u * lanes < splits) output.reducer.merge(total, batch[u]);
      });
    }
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
  constexpr auto kStaged = static_cast<Index>(sizeof(typename StagedInput<Input>::Scalar));
  constexpr auto kPartial = static_cast<Index>(sizeof(typename Reducer::Partial));
  static_assert(sizeof(typename Input::Scalar) <= kSharedBytesPerThread &&
                    (kPartial <= kSharedBytesPerThread || !Reducer::kMerges),
                "A reduction on the GPU takes scalars and accumulators of at most 128 bytes.");
  constexpr int kRun = runLengthFor(Input::kWidest);
  return {kRun,
          smaller(kRun, 1 << floorLog2(kSharedBytesPerThread / kPartial)),
          smaller(kRun, runLengthFor(kStaged)),
          runsInFlight(kLoadsReading<Input>, Input::kStreams),
          runsInFlight(kSmallLoadsInFlight, Input::kStreams),
          static_cast<int>(Input::kWidest),
          static_cast<int>(kStaged),
          static_cast<int>(kPartial),
          Reducer::kMerges,
          (kMappedBytes<Input> > 0),
          Reducer::kRounds};
}

// `launch(output, cluster_blocks)` queues the first kernel.
template <typename Reducer, typename Launch>
void queueSplits(Queue& queue, ReduceOutput<Reducer> output, Index splits, bool clustered, const Launch& launch) {
  const bool merges_later = splits > 1 && !clustered;
  output.splits = splits;
  if (merges_later) output.partials = queue.temporary<typename Reducer::Partial>(output.outputs * splits);
  queue.then([&] { return launch(output, StartsEarly{clustered ? static_cast<unsigned>(splits) : 1}); });
  if constexpr (Reducer::kMerges) {
    if (merges_later) queueMerge(queue, output);
  }
}

template <typename Input, typename Reducer>
void queueSmallReduction(Queue& queue, const Input& input, const ReduceOutput<Reducer>& unsplit,
                         const SmallReducePlan& plan) {
  constexpr int kU = reduceTraits<Input, Reducer>().small_loads;
  auto* const reduceSmall = gpu::reduceSmall<kU, Input, Reducer>;
  const bool clustered = plan.splits() > 1 && queue.hasClusters(reduceSmall, plan.threads, plan.tiles, plan.splits());
  queue.log("reduce small", "outputs", unsplit.outputs, "lanes", 1 << plan.log2_lanes, "splits", plan.splits(), "tiles",
            plan.tiles);
  queueSplits(queue, unsplit, plan.splits(), clustered, [&](const ReduceOutput<Reducer>& output, StartsEarly start) {
    return LAUNCH_GPU_KERNEL(reduceSmall, queue.blocksFor(plan.tiles), plan.threads, 0, queue.device(),
                             BatchShape<1, kU>{start}, plan, input, output);
  });
}

template <typename Input, typename Reducer>
void queueTiledReduction(Queue& queue, const Input& input, ReduceOutput<Reducer> output, const RowPlan& plan) {
  output.fold.step = {};  // its positions count along the row
  logRowPlan(queue, "reduce tiles", plan);
  queue.then([&] {
    return LAUNCH_GPU_KERNEL(reduceTiles, queue.blocksFor(plan.tiles), kBlockThreads, plan.tile_bytes, queue.device(),
                             BatchShape<reduceTraits<Input, Reducer>().tile_run, 1>(), input, output, plan);
  });
}

// What the ranks show of the reduced axes, which decides the kernels that are compiled.
enum class ReducedKind { Everything, AdjacentAxes, AnyAxes };

constexpr ReducedKind reducedBetween(int operand_rank, int result_rank) {
  return result_rank == 0                 ? ReducedKind::Everything
         : operand_rank - result_rank < 2 ? ReducedKind::AdjacentAxes
                                          : ReducedKind::AnyAxes;
}

template <ReducedKind Axes, typename Input, typename Reducer, int Capacity>
void queueReduction(Queue& queue, const Input& input, const Reducer& reducer, typename Reducer::Result* results,
                    ReduceGeometry<Capacity> geometry) {
  const ReduceShape shape = geometry.shape;
  if (shape.outputs() == 0) return;
  constexpr ReduceTraits kTraits = reduceTraits<Input, Reducer>();
  const ReduceOutput<Reducer> unsplit{
      reducer, {shape.segments * shape.rows, FastDivisor(shape.columns)}, results, nullptr, 1, shape.outputs()};
  if constexpr (!kIsPinnable<Input>) {  // such rows are long, or have several segments
    const SmallReducePlan small = planSmallReduction(shape, kTraits, queue.limits());
    if (small.tiles > 0) return queueSmallReduction(queue, input, unsplit, small);
    if constexpr (Axes == ReducedKind::AnyAxes) {
      if (suitsPatches(shape, kTraits)) return queuePatchReduction(queue, input, unsplit, geometry);
      if constexpr (kFoldsSegments<Reducer>) {
        using Folded = FoldedSegments<Input, std::decay_t<decltype(withoutEpilogue(reducer))>, Capacity>;
        const RowPlan folded = planFoldedSegments(geometry, kTraits, reduceTraits<Folded, Reducer>(), queue.limits());
        if (folded.tiles > 0) return queueTiledReduction(queue, Folded(input, reducer, geometry), unsplit, folded);
      }
    }
    if constexpr (Axes != ReducedKind::Everything) {
      const RowPlan tiled = planTiledReduction(shape, kTraits, queue.limits());
      if (tiled.tiles > 0) return queueTiledReduction(queue, input, unsplit, tiled);
    }
  }

  constexpr int kU = kTraits.runs_in_flight;
  const ReducePlan plan = planReduction(geometry, kTraits, queue.limits());
  auto* const reduceRows = gpu::reduceRows<kTraits.row_run, kU, Input, Reducer, Capacity>;
  const bool clustered = plan.splits > 1 && plan.splits <= kMostClusterBlocks && splitsFillBlocks(plan) &&
                         queue.canCluster(reduceRows, plan.tiles, plan.splits);
  const unsigned blocks = queue.blocksFor(plan.tiles);
  queue.log(plan.strategy == ReduceStrategy::Rows ? "reduce rows" : "reduce columns", "groups", shape.groups,
            "segments", shape.segments, "rows", shape.rows, "columns", shape.columns, "lanes", plan.lanes(), "splits",
            plan.partialsPerOutput(), "tiles", plan.tiles);
  queueSplits(queue, unsplit, plan.partialsPerOutput(), clustered,
              [&](const ReduceOutput<Reducer>& output, StartsEarly start) {
                if constexpr (Axes != ReducedKind::Everything) {
                  if (plan.strategy == ReduceStrategy::Columns) {
                    return LAUNCH_GPU_KERNEL(reduceColumns, blocks, kBlockThreads, 0, queue.device(),
                                             BatchShape<kTraits.column_run, kU>(), input, output, geometry, plan);
                  }
                }
                return LAUNCH_GPU_KERNEL(reduceRows, blocks, kBlockThreads, 0, queue.device(),
                                         BatchShape<kTraits.row_run, kU>{start}, input, output, geometry, plan);
              });
}

}  // namespace Eigen::internal::gpu
