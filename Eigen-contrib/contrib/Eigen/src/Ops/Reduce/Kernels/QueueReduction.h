// Queues a reduction: one kernel over the input, and where the plan splits it, a second over the partial results.
#pragma once

#include "../../../Kernels/Strided/ReduceByStrides.h"
#include "ReduceAffine.h"
#include "ReduceCachedColumns.h"
#include "ReduceColumns.h"
#include "ReducePatches.h"
#include "ReduceRows.h"
#include "ReduceSegments.h"
#include "ReduceTiles.h"

namespace Eigen::internal::gpu {

template <typename Input, typename Reducer>
constexpr ReduceTraits reduceTraits() {
  // What a thread may hold of partials, or of staged elements, within the shared memory of a block.
  constexpr Index kSharedBytesPerThread = 128;
  constexpr auto kStaged = static_cast<Index>(sizeof(typename StagedInput<Input>::Scalar));
  constexpr auto kAccumulator = static_cast<Index>(sizeof(typename Reducer::Accumulator));
  static_assert(sizeof(typename Input::Scalar) <= kSharedBytesPerThread &&
                    (kAccumulator <= kSharedBytesPerThread || !Reducer::kMerges),
                "A reduction on the GPU takes scalars and accumulators of at most 128 bytes.");
  constexpr int kPacket = packetLengthFor(Input::kWidest);
  constexpr int kColumnPacket = smaller(kPacket, 1 << floorLog2(kSharedBytesPerThread / kAccumulator));
  return {kPacket,
          kColumnPacket,
          smaller(kPacket, packetLengthFor(kStaged)),
          packetsInFlight(kLoadsReading<Input>, Input::kStreams),
          packetsInFlight(
              kMappedBytes<Input> > 0 ? ReducePolicy::kSmallMappedLoadsInFlight : ReducePolicy::kSmallLoadsInFlight,
              Input::kStreams),
          static_cast<int>(Input::kWidest),
          static_cast<int>(kStaged),
          static_cast<int>(kAccumulator),
          Reducer::kMerges,
          (kMappedBytes<Input> > 0),
          Reducer::kRounds,
          static_cast<int>(kHeldBytes<Reducer>),
          packetsInFlight(ReducePolicy::kLoadsInFlight * kCachedColumnParts<kColumnPacket, Reducer>, Input::kStreams),
          kCachedColumnThreads<kColumnPacket, Reducer>};
}

template <typename Input, typename Reducer, typename Store>
void queueCachedColumns(Queue& queue, const Input& input, const ReduceOutput<Reducer, Store>& unsplit,
                        CachedColumnPlan plan) {
  constexpr ReduceTraits kTraits = reduceTraits<Input, Reducer>();
  constexpr int kN = kTraits.column_packet, kU = kTraits.cached_packets;
  if constexpr (kMayReadAlignedColumns<kN, kU, Input, Reducer>) {
    const int rows = smaller(plan.rows, plan.split_rows);
    if (plan.columns % kN == 0) plan.aligned_batches = alignedBatches<kN, kU>(input, rows, plan.log2_lanes);
  }
  const auto output = splitOutput(queue, unsplit, plan.splits.divisor());
  queue.log("reduce columns in the cache", output.outputs, "outputs", 1 << plan.log2_lanes, "threads to an output",
            output.splits, "splits", plan.tiles, "blocks");
  EIGEN_GPU_LAUNCH(queue, reduceCachedColumns, {plan.tiles, 1 << (plan.log2_across + plan.log2_lanes)},
                   BatchShape<kN, kU>(), input, output, plan);
  queueMerge(queue, output);
}

template <typename Input, typename Reducer, typename Store>
void queueTiledReduction(Queue& queue, const Input& input, ReduceOutput<Reducer, Store> output, const RowPlan& plan) {
  output.reduced.step = {};  // its positions count along the row
  logRowPlan(queue, "reduce rows in shared memory", plan);
  EIGEN_GPU_LAUNCH(queue, reduceTiles, {plan.tiles, kBlockThreads, plan.tile_bytes},
                   BatchShape<reduceTraits<Input, Reducer>().tile_packet, 1>(), input, output, plan);
}

// What the ranks show of the reduced axes, which decides the kernels that are compiled.
enum class ReducedKind { Everything, AdjacentAxes, AnyAxes };

constexpr ReducedKind reducedBetween(int operand_rank, int result_rank) {
  return result_rank == 0                 ? ReducedKind::Everything
         : operand_rank - result_rank < 2 ? ReducedKind::AdjacentAxes
                                          : ReducedKind::AnyAxes;
}

template <bool HasColumns, typename Input, typename Reducer, typename Store, int Capacity>
void queueStreamingReduction(Queue& queue, const Input& input, const ReduceOutput<Reducer, Store>& unsplit,
                             const ReduceGeometry<Capacity>& geometry, const StreamingPlan& plan) {
  constexpr ReduceTraits kTraits = reduceTraits<Input, Reducer>();
  constexpr int kU = kTraits.packets_in_flight;
  auto* const reduceRows = gpu::reduceRows<kTraits.row_packet, kU, Input, Reducer, Store, Capacity>;
  const bool clustered = plan.splits > 1 && plan.splits <= kMostClusterBlocks && splitsFillBlocks(plan) &&
                         queue.canCluster(reduceRows, plan.tiles, plan.splits);
  const auto output = splitOutput(queue, unsplit, plan.partialsPerOutput(), clustered);
  queue.log(plan.kernel == StreamingKernel::Rows ? "reduce rows" : "reduce columns", output.outputs, "outputs",
            output.reduced.count, "elements to an output", plan.lanes(), "threads", output.splits, "splits", plan.tiles,
            "blocks");
  if (!HasColumns || plan.kernel == StreamingKernel::Rows) {
    const DependentLaunch start{clustered ? static_cast<unsigned>(output.splits) : 1};
    EIGEN_GPU_LAUNCH(queue, reduceRows, {plan.tiles, kBlockThreads}, BatchShape<kTraits.row_packet, kU>{start}, input,
                     output, geometry, plan);
  } else if constexpr (HasColumns) {
    EIGEN_GPU_LAUNCH(queue, reduceColumns, {plan.tiles, kBlockThreads}, BatchShape<kTraits.column_packet, kU>(), input,
                     output, geometry, plan);
  }
  queueMerge(queue, output);
}

// A reducer that is used only where rows do not fit shared memory, and so needs few of the kernels.
template <typename Reducer>
struct LongRowReducer : Reducer {};

template <typename Reducer>
inline constexpr bool kIsLongRowReducer = false;
template <typename Reducer>
inline constexpr bool kIsLongRowReducer<LongRowReducer<Reducer>> = true;

template <typename Input, typename Reducer>
constexpr bool kMayGoByStrides = Reducer::kMerges&& kHasAffineForm<Input> &&
                                 sizeof(typename Reducer::Accumulator) <= StridedReducePolicy::kLargestAccumulator;

template <ReducedKind Axes, typename Input, typename Reducer>
constexpr bool kReducesByStrides = Axes != ReducedKind::Everything&& kMappedBytes<Input> != 0 &&
                                   !kIsLongRowReducer<Reducer> && kMayGoByStrides<Input, Reducer>;

template <ReducedKind Axes, typename Input, typename Reducer, int Capacity>
constexpr ReduceKernels reduceKernels() {
  constexpr bool kAny =
      !kHasInvariants<Input> && !kIsLongRowReducer<Reducer>;  // such rows are long, or have several segments
  constexpr bool kSegments = kAny && Axes == ReducedKind::AnyAxes;
  ReduceKernels kernels{
      kAny, kSegments, kSegments && kMergesSegments<Reducer>, kAny && Axes != ReducedKind::Everything, {}};
  kernels.cached_columns = kernels.tiles && Reducer::kMerges && kMappedBytes<Input> == 0;
  kernels.thin_columns =
      kernels.cached_columns && !kKeepsPositions<Reducer> && reduceTraits<Input, Reducer>().column_packet > 1;
  kernels.thin_outputs = kernels.cached_columns && kMayGoByStrides<Input, Reducer>;
  kernels.cached_packets =
      kernels.tiles && readsCachedRows(reduceTraits<Input, Reducer>()) && reduceTraits<Input, Reducer>().row_packet > 1;
  if (kReducesByStrides<Axes, Input, Reducer>) kernels.small_tensors = false;
  if (kIsLongRowReducer<Reducer>) kernels.small_tensors = readsCachedRows(reduceTraits<Input, Reducer>());
  if constexpr (kSegments && kMergesSegments<Reducer>) {
    kernels.of_merged = reduceTraits<MergedSegments<Input, Reducer, Capacity>, Reducer>();
  }
  return kernels;
}

// One that is only the fallback of a fusion gets fewer kernels.
template <ReducedKind Axes, bool IsFallback = false, typename Input, typename Reducer, typename Store, int Capacity>
void queueReduction(Queue& queue, const Input& input, const Reducer& reducer, const Store& store,
                    ReduceGeometry<Capacity> geometry) {
  const ReduceShape shape = geometry.shape;
  if (shape.outputs() == 0) return;
  static constexpr ReduceTraits kTraits = reduceTraits<Input, Reducer>();
  static constexpr ReduceKernels kHas = reduceKernels<Axes, Input, Reducer, Capacity>();
  const ReduceOutput<Reducer, Store> output{
      reducer, {shape.segments * shape.rows, FastDivisor(shape.columns)}, store, nullptr, 1, shape.outputs()};
  if constexpr (Axes == ReducedKind::Everything && kMappedBytes<Input> != 0 && kHasAffineForm<Input> &&
                kCommutes<Reducer>) {
    if (tryAffineReduction(queue, input, output, shape.size())) return;
  }
  if constexpr (Axes != ReducedKind::Everything && kIsWindowed<Input> && kCommutes<Reducer>) {
    if (tryWindows<kTraits.column_packet>(queue, input, output, shape)) return;
  }
  if constexpr (kReducesByStrides<Axes, Input, Reducer>) {
    if (queue.ok() && shape.segments == 1 && readsFromCache(input, shape.size(), queue.limits())) {
      if constexpr (!IsFallback) {
        if (shape.columns == 1 && tryRowsByStrides(queue, input, output)) return;
      }
      if (tryOutputsByStrides<!IsFallback>(queue, input, output, shape.columns)) return;
    }
  }
  if constexpr (Axes == ReducedKind::AnyAxes && !IsFallback && kMayGoByStrides<Input, Reducer> && kCommutes<Reducer>) {
    if (trySegments(queue, input, output, geometry)) return;
  }
  const ReducePlan plan = planReduction(geometry, kTraits, kHas, queue.limits());
  if constexpr (kHas.thin_outputs) {
    if (std::holds_alternative<RowPlan>(plan) && reduce_plan::suitsThinOutputs(shape, kTraits, queue.limits()) &&
        tryOutputsByStrides<false>(queue, input, output, shape.columns))
      return;
  }
  if constexpr (kHas.small_tensors) {
    const auto* tiny = std::get_if<SmallReducePlan>(&plan);
    if (tiny && !tiny->in_packets)
      queueSmallReduction<1, kTraits.small_loads>(queue, "reduce a small tensor", input, output, *tiny);
    if constexpr (kHas.cached_packets) {
      if (tiny && tiny->in_packets)
        queueSmallReduction<kTraits.row_packet, kTraits.packets_in_flight>(queue, "reduce rows in the cache", input,
                                                                           output, *tiny);
    }
  }
  if constexpr (kHas.cached_columns) {
    if (const auto* cached = std::get_if<CachedColumnPlan>(&plan)) queueCachedColumns(queue, input, output, *cached);
  }
  if constexpr (kHas.patches || kHas.thin_columns) {
    if (std::holds_alternative<ThreadPerPatch>(plan))
      queuePatchReduction<kTraits.column_packet, kHas.patches>(queue, input, output, geometry);
  }
  if constexpr (kHas.merged_segments) {
    if (const auto* tiles = std::get_if<MergedSegmentTiles>(&plan)) {
      queueTiledReduction(queue, MergedSegments<Input, Reducer, Capacity>(input, reducer, geometry), output, *tiles);
    }
  }
  if constexpr (kHas.tiles) {
    if (const auto* tiles = std::get_if<RowPlan>(&plan)) queueTiledReduction(queue, input, output, *tiles);
  }
  if (const auto* streaming = std::get_if<StreamingPlan>(&plan)) {
    queueStreamingReduction<Axes != ReducedKind::Everything>(queue, input, output, geometry, *streaming);
  }
}

}  // namespace Eigen::internal::gpu
