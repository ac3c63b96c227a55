// The parts that the reduction kernels share: walking a split's elements, and handing on a result.
#pragma once

#include "../../../Expr/Analyses.h"
#include "../../../Kernels/MergeSplits.h"
#include "../Rows/LoopInvariant.h"
#include "ReducePlan.h"

namespace Eigen::internal::gpu {

// The loads that a thread of Rows or Columns has in flight. Packets that are held widened take up the room for more.
template <typename Input>
inline constexpr int kLoadsReading =
    kMappedBytes<Input> > 0 && kMappedBytes<Input> <= Input::kWidest ? ReducePolicy::kMappedLoadsInFlight
                                                                     : ReducePolicy::kLoadsInFlight;

// For a thread that keeps `Partials` partial results. Indices take as much room as a packet of those.
template <typename Input, typename Reducer, int Partials>
constexpr int kResidentReduceBlocks = residentReduceBlocks(kMappedBytes<Input> > 0,
                                                           Partials* kHeldBytes<Reducer> +
                                                               (kUsesIndices<Input> ? kWideBytes : 0));

// Once a grid.
EIGEN_GPU_DEVICE void assertPlanCovers(Index covered, Index size) {
  if (blockIdx.x == 0 && threadIdx.x == 0) EIGEN_GPU_ASSERT(covered >= size, covered, size);
}

// Which part of the work a thread has.
struct Lane {
  // The last block may have threads to spare.
  EIGEN_GPU_DEVICE bool isIn(const StreamingPlan& plan) const { return group < plan.groups && split < plan.splits; }

  Index group;
  int split;
  int along;     // its place among the lanes that share a chunk
  int across;    // which of the split's chunks it starts at
  Index column;  // of its packet within a step
};

// Adds the lane's elements to `partials` in ascending order, and calls `endBatch()` after each U packets. There is one
// partial result for a whole packet, or else one for each of its elements, of which those from `width` on belong to
// others.
template <int N, int U, typename Input, int Capacity, typename Reducer, int Outputs, typename EndBatch>
EIGEN_GPU_DEVICE void reduceLane(const Input& loader, const ReduceGeometry<Capacity>& geometry,
                                 const StreamingPlan& plan, const Lane& lane, int width, const Reducer& reducer,
                                 Pack<typename Reducer::Accumulator, Outputs>& partials, const EndBatch& endBatch) {
  // Going by outputs, a narrow packet does not take its whole warp down a slower branch. A view is quicker by packets.
  constexpr bool kByOutputs = Outputs == 1 || kMappedBytes<Input> == 0;
  const Index group_start = geometry.group_start(lane.group);
  const Index own_offset = lane.along * plan.lane_step + lane.column;
  const Index first_chunk = lane.isIn(plan) ? lane.split * plan.lanes_across + lane.across : plan.chunks;
  awaitEarlierWork();
  admitLaterWork();
  const auto& input = hoisted<Outputs>(loader, group_start + lane.column);
  // In the loop, the outputs of a packet share its first position, which saves a wide addition for each element.
  const auto movePositions = [&]([[maybe_unused]] int direction) {
    if constexpr (kKeepsPositions<Reducer>) {
      forEachConstant<Outputs>([&](int k) { partials[k].position += direction * k; });
    }
  };
  movePositions(-1);
  EIGEN_GPU_NO_UNROLL
  for (Index chunk = first_chunk; chunk < plan.chunks; chunk += plan.chunk_step) {
    FastDivisor::Result place{0, chunk};
    Index position = 0;
    if (geometry.shape.segments > 1) {
      place = plan.chunks_per_segment.divide(chunk);
      position = geometry.segment_start(place.quotient);
    }
    const Index offset = place.remainder * plan.chunk_size + own_offset;
    const Index remaining = plan.segment_size - offset;
    if (remaining <= 0) continue;
    position += offset;

    const bool full = remaining >= (U - 1) * plan.packet_step + N && (kByOutputs || width == N);
    StridedPackets<U> packets{group_start + position, plan.packet_step, U};
    if (!full) packets = packetsWithin<U>(packets.first, packets.step, remaining);
    const auto fetched = input.template fetch<N>(packets);
    const auto valueAt = [&](int i) { return input.get(fetched, i / N, i % N); };
    const auto positionOf = [&](int i) { return position + i / N * plan.packet_step + i % (N / Outputs); };
    const auto add = [&](int i) { reducer.add(partials[i % Outputs], valueAt(i), positionOf(i)); };
    if (!full) {
      forEachConstant<U>([&](int u) {
        constexpr bool kSkips = !kKeepsPositions<Reducer>;  // with positions the branch costs more than it saves
        if (kSkips && !isWanted(packets, u)) return;
        const Index left = remaining - u * plan.packet_step;
        const auto length = static_cast<int>(smaller<Index>(kSkips ? left : larger<Index>(left, 0), width));
        forEachConstant<N>([&](int k) {
          if (k < length) add(u * N + k);
        });
      });
    } else if constexpr (kByOutputs) {
      forEachConstant<Outputs>([&](int k) {
        if (k > 0 && k >= width) return;
        addEach<U * N / Outputs>(
            reducer, partials[k], [&](int i) { return valueAt(i * Outputs + k); },
            [&](int i) { return positionOf(i * Outputs + k); });
      });
    } else {
      forEachConstant<U * N>(add);
    }
    endBatch();
  }
  movePositions(1);
}

// Once a grid: the splits' chunks must hold every element of a group.
EIGEN_GPU_DEVICE void assertSplitsCover(const StreamingPlan& plan, const ReduceShape& shape) {
  assertPlanCovers(plan.chunks * plan.chunk_size, shape.segments * plan.segment_size);
}

EIGEN_GPU_DEVICE FastDivisor::Result splitAndGroupOf(const StreamingPlan& plan, Index task) {
  if (plan.splits == 1) return {0, task};
  const FastDivisor::Result parts = plan.fastest_tasks.divide(task);
  return plan.splits_first ? FastDivisor::Result{parts.remainder, parts.quotient} : parts;
}

}  // namespace Eigen::internal::gpu
