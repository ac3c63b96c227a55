// Reduces one axis of views that have a CommonShape, as in the distances between two sets of points. Their arrays lie
// in the cache, so the time is that of the instructions: a thread finds its coordinates once, and then takes steps.
#pragma once

#include "../../Expr/Affine/AffineLoader.h"
#include "../../Expr/Analyses.h"
#include "../MergeSplits.h"
#include "StridedReducePlan.h"

namespace Eigen::internal::gpu {

// Every thread of the block calls this. The first lane of each task gets its totals.
template <typename Reducer, typename Totals, int Count>
EIGEN_GPU_DEVICE void mergeLanes(const StridedReducePlan& plan, const Reducer& reducer, Pack<Totals, Count>& totals,
                                 Pack<Pack<Totals, Count>, kBlockThreads>& of_threads) {
  const int thread = threadOfTile(), across = 1 << plan.log2_across, span = across << plan.log2_lanes;
  const auto merge = [&](const Pack<Totals, Count>& others) {
    forEachConstant<Count>([&](int k) { reducer.merge(totals[k], others[k]); });
  };
  EIGEN_GPU_NO_UNROLL
  for (int distance = smaller(span, warpLanes()) / 2; distance >= across; distance /= 2)
    merge(shuffleWords(totals, [&](std::uint32_t word) { return shuffleWordDown(word, distance); }));
  if (span <= warpLanes()) return;
  if ((thread & (warpLanes() - 1)) < across) of_threads[thread] = totals;
  __syncthreads();
  EIGEN_GPU_NO_UNROLL
  for (int distance = warpLanes(); distance < span && (thread & (span - 1)) < across; distance += warpLanes())
    merge(of_threads[thread + distance]);
  __syncthreads();
}

// The first piece of a task. Past the end of its row it has no elements.
template <int N, bool InPackets, bool AlongRows>
EIGEN_GPU_DEVICE auto firstPieceOf(const StridedReducePlan& plan, int task) {
  if constexpr (AlongRows) {
    return plan.pieces.startOf<InPackets>(task);
  } else {
    const Quotient<int> place = plan.tasks_per_row.divideAs(task);
    const int column = place.remainder * plan.pieces.pitch;
    Piece<InPackets> piece = plan.pieces.startOf<InPackets>(place.quotient).movedTo(column);
    piece.step = plan.step;
    if constexpr (InPackets) {
      return piece;
    } else {
      unsigned mask = 1;
      forEachConstant<N - 1>(
          [&](int k) { mask |= (k + 1) * piece.spacing < plan.pieces.length - column ? 2U << k : 0; });
      piece.leaves_gaps = true;
      return PartialPiece<false>{piece, mask};
    }
  }
}

// How many of a piece's N elements belong to one output.
template <int N, bool AlongRows>
inline constexpr int kElementsPerOutput = 1;
template <int N>
inline constexpr int kElementsPerOutput<N, true> = N;

// Adds the pieces from `position` on that lie `step` apart and start before `end`. The last is read again to fill a
// batch.
template <int N, int U, bool AlongRows, typename Input, typename AnyPiece, typename Reducer, typename Totals>
EIGEN_GPU_DEVICE void addSteps(const Input& input, const AnyPiece& first, int position, int step, int end,
                               const Reducer& reducer, Totals& totals) {
  constexpr int kPitch = kElementsPerOutput<N, AlongRows>;
  EIGEN_GPU_NO_UNROLL
  for (; position < end; position += U * step) {
    Pack<decltype(input.template fetch<N>(first)), U> fetched;
    forEachConstant<U>([&](int u) {
      AnyPiece piece = first;
      (AlongRows ? piece.coordinates[0] : piece.steps) =
          static_cast<std::uint32_t>(u == 0 ? position : smaller(position + u * step, end - kPitch));
      fetched[u] = input.template fetch<N>(piece);
    });
    forEachConstant<U>([&](int u) {
      if (u > 0 && position + u * step >= end) return;
      forEachConstant<N / kPitch>([&](int k) {
        if (!first.holds(k)) return;
        addEach<kPitch>(
            reducer, totals[k], [&](int i) { return input.get(fetched[u], 0, k + i); },
            [&](int i) { return position + u * step + i; });
      });
    });
  }
}

// With `AlongRows` a piece lies along the reduced axis, and otherwise across N outputs.
template <int N, int U, bool InPackets, bool AlongRows, typename Input, typename Reducer, typename Store>
__global__ void __launch_bounds__(kBlockThreads, 1)
    reduceByStrides(BatchShape<N, U> /*batch*/, EIGEN_GPU_IN_PLACE Input input,
                    EIGEN_GPU_IN_PLACE ReduceOutput<Reducer, Store> output, EIGEN_GPU_IN_PLACE StridedReducePlan plan) {
  constexpr int kPitch = kElementsPerOutput<N, AlongRows>, kOutputs = N / kPitch;
  using Totals = Pack<typename Reducer::Accumulator, kOutputs>;
  auto& of_threads = kernelShared<Pack<Totals, kBlockThreads>, std::integer_sequence<bool, InPackets, AlongRows>, Input,
                                  Reducer, Store>();
  EIGEN_GPU_NO_UNROLL
  for (auto tile = static_cast<int>(blockIdx.x); tile < plan.tiles; tile += static_cast<int>(gridDim.x)) {
    const int thread = threadOfTile(), log2_across = AlongRows ? 0 : plan.log2_across;
    const Quotient<int> place = plan.splits.divideAs(tile);
    const int lane = thread >> log2_across & ((1 << plan.log2_lanes) - 1);
    const int task = (place.quotient << (kLog2BlockThreads - plan.log2_lanes)) +
                     (thread >> (log2_across + plan.log2_lanes) << log2_across) + (thread & ((1 << log2_across) - 1));
    const bool exists = task < plan.tasks;
    auto first = firstPieceOf<N, InPackets, AlongRows>(plan, exists ? task : 0);
    const int begin = place.remainder * plan.split_length;
    const int end = exists ? smaller(begin + plan.split_length, plan.count) : 0;
    Totals totals = identities(output.reducer, std::make_integer_sequence<int, kOutputs>());
    const auto addAll = [&] {
      addSteps<N, U, AlongRows>(input, first, begin + lane * kPitch, kPitch << plan.log2_lanes, end, output.reducer,
                                totals);
    };
    awaitEarlierWork(end | static_cast<int>(first.coordinates[kAffineAxes - 2]), input, output);
    admitLaterWork();
    if (AlongRows && InPackets && plan.is_contiguous) {
      first.is_contiguous = true;  // which halves the loop
      addAll();
    } else {
      addAll();
    }

    if (plan.log2_lanes > 0) mergeLanes(plan, output.reducer, totals, of_threads);
    if (!exists || lane != 0) continue;
    const auto forEachOutput = [&](const auto& use) {
      forEachConstant<kOutputs>([&](int k) {
        if (first.holds(k)) use(AlongRows ? task : first.flat + k * first.spacing, totals[k]);
      });
    };
    if (output.partials != nullptr) {
      forEachOutput([&](int at, const auto& total) { output.partials[output.slotOf(at, place.remainder)] = total; });
    } else if constexpr (InPackets && !AlongRows) {
      output.finishPacket(first.flat, totals, N);
    } else {
      forEachOutput([&](int at, const auto& total) { output.finish(at, total); });
    }
  }
}

template <int N, bool AlongRows, bool Packets, typename Input, typename Reducer, typename Store>
void queueStridedReduction(Queue& queue, const Input& input, ReduceOutput<Reducer, Store> unsplit,
                           const StridedReducePlan& plan, bool in_packets) {
  constexpr int kU = packetsInFlight(StridedReducePolicy::kLoadsInFlight, Input::kStreams);
  auto* const reduceByStrides = in_packets
                                    ? gpu::reduceByStrides<N, kU, (Packets && N > 1), AlongRows, Input, Reducer, Store>
                                    : gpu::reduceByStrides<N, kU, false, AlongRows, Input, Reducer, Store>;
  const Index blocks =
      smaller(plan.tiles, StridedReducePolicy::kMostBlocksPerMultiprocessor * queue.limits().multiprocessors);
  unsplit.reduced.step = {};  // its positions count along the axis
  const auto output = splitOutput(queue, unsplit, plan.splits.divisor());
  queue.log("reduce by strides", output.outputs, "outputs", output.reduced.count, "elements to an output",
            1 << plan.log2_lanes, "threads", output.splits, "splits", blocks, "blocks");
  EIGEN_GPU_LAUNCH(queue, reduceByStrides, {blocks, kBlockThreads}, BatchShape<N, kU>(), input, output, plan);
  queueMerge(queue, output);
}

// Whether the `size` elements of a tree or a loader come mostly from the cache.
template <typename Node>
bool readsFromCache(const Node& node, Index size, const DeviceLimits& limits) {
  const Index bytes = bytesRead(node, size);
  return bytes <= limits.cache_bytes || bytes / Index{Node::kWidest} <= size / StridedReducePolicy::kFewestRereads;
}

// The plan counts in ints, and steps past the end.
inline bool suitsStrides(Index outputs, Index count) {
  return count > 0 && larger(outputs, count) <= kLargestNarrowIndex / 4;
}

// For an input whose rows of `count` are reduced. Returns false, having queued nothing, unless they are whole packets.
template <typename Input, typename Reducer, typename Store>
bool tryRowsByStrides(Queue& queue, const Input& input, const ReduceOutput<Reducer, Store>& output) {
  constexpr int kN = packetLengthFor(AffineForm<Input>::kWidest);
  const Index count = output.reduced.count;
  if (!suitsStrides(output.outputs, count) || count < StridedReducePolicy::kShortestRowOfPackets || count % kN != 0)
    return false;
  CommonShape shape(kN, count, output.outputs);
  const auto pieces = shape.settle([&](const AffineIndex& index) { return affine(input, index, shape); });
  if (!shape.fits() || !shape.hasPackets()) return false;
  StridedReducePlan plan{RowPieces(shape, kN), {}};
  plan.is_contiguous = shape.hasContiguousRows();
  plan.pieces.length = 0;  // nothing uses the flat index, which may not fit an int
  plan.tasks = static_cast<int>(output.outputs), plan.count = static_cast<int>(count);
  if (!shareSteps(plan, kN, 1, queue.limits())) return false;
  queueStridedReduction<kN, true, true>(queue, pieces, output, plan, shape.hasAlignedPackets());
  return true;
}

// The shape has the outputs first. There is no plan unless the reduced axis is still one.
EIGEN_GPU_SHARED inline std::optional<StridedReducePlan> planAcrossOutputs(const CommonShape& shape, int packet,
                                                                           Index outputs, Index count, Index columns,
                                                                           const DeviceLimits& limits) {
  int axis = 0;
  for (Index faster = 1; faster < outputs; ++axis) faster *= shape.extent(axis);
  if (axis == 0 || axis == kAffineAxes || shape.extent(axis) != count) return std::nullopt;
  const Index tasks_per_row = divideUp(shape.extent(0), packet);
  StridedReducePlan plan{RowPieces(shape, packet), FastDivisor(tasks_per_row)};
  if (!shape.hasPackets()) plan.pieces.spacing = static_cast<int>(tasks_per_row);
  plan.step[axis] = 1;
  plan.tasks = static_cast<int>(outputs / shape.extent(0) * tasks_per_row), plan.count = static_cast<int>(count);
  return shareSteps(plan, 1, divideUp(columns, packet), limits) ? std::optional(plan) : std::nullopt;
}

// For an input whose reduced elements lie `columns` apart. Returns false, having queued nothing, where its views have
// no such shape. Without `Packets` it compiles one kernel, which reads single elements.
template <bool Packets = true, typename Input, typename Reducer, typename Store>
bool tryOutputsByStrides(Queue& queue, const Input& input, const ReduceOutput<Reducer, Store>& output, Index columns) {
  constexpr int kN = smaller(packetLengthFor(AffineForm<Input>::kWidest), StridedReducePolicy::kMostOutputs);
  const Index outputs = output.outputs, count = output.reduced.count;
  if (!suitsStrides(outputs, count)) return false;
  IndexMap<mapCapacity(3)> order;
  order.append(columns, 1);
  order.append(outputs / columns, count * columns);
  order.append(count, columns);
  CommonShape shape(kN, outputs, count, 0);
  const auto pieces =
      shape.settle([&](const AffineIndex& index) { return affine(input, shape.through(order, index), shape); });
  if (!shape.fits()) return false;
  if (!Packets) shape.ruleOutPackets();
  const auto plan = planAcrossOutputs(shape, kN, outputs, count, columns, queue.limits());
  if (plan) queueStridedReduction<kN, false, Packets>(queue, pieces, output, *plan, shape.hasAlignedPackets());
  return plan.has_value();
}

}  // namespace Eigen::internal::gpu
