// How the threads of reduceRows and reduceColumns share a reduction, which they read straight from memory.
#pragma once

#include <numeric>

#include "../../../Runtime/Vendor/Cluster.h"
#include "Splits.h"

namespace Eigen::internal::gpu {

enum class StreamingKernel {
  Rows,    // one column: adjacent threads share an output
  Columns  // adjacent threads have adjacent outputs
};

// Rows and Columns go through a segment in steps: one packet for Rows, and `rows_per_step` rows for Columns. A chunk is
// the steps that `lanes_along` threads read in one batch each. A group's chunks are numbered segment after segment, and
// the `lanes_across` sets of threads of all its splits take them in turn.
struct StreamingPlan {
  StreamingKernel kernel = StreamingKernel::Rows;
  Index tiles = 0;  // pieces of work for a block
  Index splits = 1;
  Index groups = 1;
  bool splits_first = false;  // tasks count through them, and then through the groups, as memory does
  FastDivisor fastest_tasks;
  Index segment_size = 0;

  int lanes_along = 1;
  int lanes_across = 1;
  Index step = 0;         // in elements
  Index packet_step = 0;  // from one of a thread's packets to its next
  Index lane_step = 0;    // from its first packet to the next lane's
  Index chunk_size = 0;
  Index chunks = 0;
  Index chunk_step = 1;  // from one of a thread's chunks to its next
  FastDivisor chunks_per_segment;

  SmallDivisor packets_across;  // Columns: threads side by side
  int rows_per_step = 1;
  int rows_apart = 1;       // of a step, whose results stay apart until the splits are merged
  int groups_per_tile = 1;  // if more, each has one lane
  FastDivisor tiles_across;
  int tile_columns = 0;
  FastDivisor merged_rows;  // so many of the columns make one output

  Index partialsPerOutput() const { return splits * rows_apart; }

  // The threads that share the elements of one output in one split.
  EIGEN_GPU_HOST_DEVICE int lanes() const { return lanes_along * lanes_across; }
};

// A few such splits can be one cluster, which merges them with no second kernel, in the same order as that would.
inline bool splitsFillBlocks(const StreamingPlan& plan) {
  return plan.kernel == StreamingKernel::Rows && plan.lanes() == kBlockThreads;
}

namespace reduce_plan {

inline void cutIntoChunks(StreamingPlan& plan, const ReduceShape& shape, const ReduceTraits& traits) {
  // Threads side by side must agree on whether their packets are aligned, or a warp loads them in two turns. They do if
  // each goes down adjacent unaligned rows, since then none has only aligned ones.
  const bool unaligned = plan.kernel == StreamingKernel::Columns && plan.step % traits.column_packet != 0;
  plan.lane_step = plan.step * (unaligned ? traits.packets_in_flight : 1);
  plan.packet_step = plan.step * (unaligned ? 1 : plan.lanes_along);
  plan.chunk_size = plan.step * plan.lanes_along * traits.packets_in_flight;
  const Index per_segment = divideUp(shape.segmentSize(), plan.chunk_size);
  plan.chunks_per_segment = FastDivisor(per_segment);
  plan.chunks = shape.segments * per_segment;
}

// Cuts the segments into chunks, and those into splits if the `threads` of one split are too few for the GPU.
inline void cutIntoSplits(StreamingPlan& plan, Index threads, const ReduceShape& shape, const ReduceTraits& traits,
                          const DeviceLimits& limits) {
  cutIntoChunks(plan, shape, traits);
  const Index batches = divideUp(plan.chunks, plan.lanes_across);
  Index splits = 1;
  if (traits.merges && batches > ReducePolicy::kBatchesWorthALaunch) {
    const Index wanted = plan.kernel == StreamingKernel::Rows
                             ? splitsOfRows(threads, shape, traits, limits)
                             : splitsOfColumns(threads / kBlockThreads, batches, shape, traits, limits);
    const Index useful =
        splitsFillBlocks(plan) && batches <= Index{kMostClusterBlocks} * ReducePolicy::kBatchesWorthALaunch
            ? smaller<Index>(batches, kMostClusterBlocks)
            : batches;
    const Index affordable = affordableSplits(shape, traits) / plan.rows_apart;
    splits = clampTo<Index>(wanted, 1, larger<Index>(smaller(useful, affordable), 1));
  }
  plan.splits = larger<Index>(divideUp(batches, larger<Index>(divideUp(batches, splits), 1)), 1);
  plan.chunk_step = plan.splits * plan.lanes_across;
}

// Enough lanes for each to make so many `batches`; more, down to one step each, while the GPU has threads to spare.
inline Index usefulLanes(Index steps, Index owners, Index batches, const ReduceTraits& traits,
                         const DeviceLimits& limits) {
  if (!traits.merges) return 1;
  const Index for_throughput = steps / (traits.packets_in_flight * batches);
  return larger<Index>(larger(for_throughput, smaller(steps, limits.residentThreads() / owners)), 1);
}

// Of `lanes`, those that share a chunk of a segment with so many `batches`. They are fewer where its last chunk would
// leave many of them idle, but only if that helps, since each then reads a shorter stretch.
inline int lanesAlongSegment(Index batches, int lanes) {
  int along = smaller(lanes, 1 << smaller(ceilLog2(batches), kLog2BlockThreads));
  for (int fewer = along / 2; fewer >= ReducePolicy::kFewestLanesAlongSegment; fewer /= 2) {
    const Index places = roundUp(batches, along);
    if (100 * batches < ReducePolicy::kFullestPercent * places && roundUp(batches, fewer) < places) along = fewer;
  }
  return along;
}

inline StreamingPlan planRows(const ReduceShape& shape, const ReduceTraits& traits, const DeviceLimits& limits) {
  StreamingPlan plan;
  plan.step = traits.row_packet;
  const Index steps = divideUp(shape.rows, plan.step);
  const bool whole = (steps & (steps - 1)) == 0;
  Index wanted =
      usefulLanes(shape.segments * steps, shape.groups,
                  whole ? ReducePolicy::kWholeBatchesPerThread : ReducePolicy::kBatchesPerThread, traits, limits);
  if (traits.maps_indices) {
    const Index busy =
        usefulLanes(shape.segments * steps, shape.groups, ReducePolicy::kBatchesPerMappingThread, traits, limits);
    wanted = smaller(wanted, larger<Index>(busy, ReducePolicy::kFewestMappingLanes));
  }
  if (traits.merges && shape.segments == 1 && liesInCache(limits, shape.size() * traits.element_bytes)) {
    const Index for_one_batch = Index{1} << ceilLog2(divideUp(steps, traits.packets_in_flight));
    wanted = larger(wanted, smaller<Index>(for_one_batch, ReducePolicy::kFewestLanesOfCachedPackets));
  }
  // With short segments the next group lies nearer than the next segment, so lanes are better spent on groups.
  if (shape.segments > 1 && steps < ReducePolicy::kFewestPacketsPerLongSegment) {
    wanted = smaller(wanted, larger(steps, kBlockThreads / shape.groups));
  }
  const int lanes = 1 << smaller(floorLog2(wanted), kLog2BlockThreads);
  plan.lanes_along = shape.segments > 1 ? lanesAlongSegment(divideUp(steps, traits.packets_in_flight), lanes) : lanes;
  plan.lanes_across = lanes / plan.lanes_along;
  cutIntoSplits(plan, shape.groups * lanes, shape, traits, limits);
  plan.tiles = divideUp(shape.groups * plan.splits, kBlockThreads / lanes);
  return plan;
}

// Whether groups are so small that a block should take several. Time is counted in round trips to memory.
inline bool suitsStackedColumns(const ReduceShape& shape, const ReduceTraits& traits, const DeviceLimits& limits) {
  const Index packets = divideUp(shape.columns, traits.column_packet);
  if (2 * packets > kBlockThreads) return false;
  const Index batches = shape.segments * divideUp(shape.rows, traits.packets_in_flight);
  return !traits.merges ||
         batches * divideUp(shape.groups * packets, limits.residentThreads()) <
             ReducePolicy::kBatchesWorthABlock * (shape.groups * kBlockThreads / limits.residentThreads());
}

inline StreamingPlan planStackedColumns(const ReduceShape& shape, const ReduceTraits& traits) {
  StreamingPlan plan;
  plan.kernel = StreamingKernel::Columns;
  plan.step = shape.columns;
  plan.tile_columns = static_cast<int>(shape.columns);
  plan.packets_across = SmallDivisor(static_cast<int>(divideUp(shape.columns, traits.column_packet)));
  plan.groups_per_tile = kBlockThreads / plan.packets_across.divisor();
  plan.tiles = divideUp(shape.groups, plan.groups_per_tile);
  cutIntoChunks(plan, shape, traits);
  return plan;
}

// A tile has a multiple of `unit` columns.
inline StreamingPlan planColumns(const ReduceShape& shape, Index unit, const ReduceTraits& traits,
                                 const DeviceLimits& limits) {
  if (suitsStackedColumns(shape, traits, limits)) return planStackedColumns(shape, traits);
  const Index packet = traits.column_packet;
  StreamingPlan plan;
  plan.kernel = StreamingKernel::Columns;
  // Rows are read several at a time, as one row that is a whole number of packets. Wide ones then need a second kernel,
  // so there must be many, and that pays only if every segment starts with a packet.
  const Index whole_packets = std::lcm(shape.columns, packet);
  const auto rows_together = static_cast<int>(whole_packets / shape.columns);
  const bool aligned = shape.groups * shape.segments == 1 || shape.segmentSize() % packet == 0;
  if (traits.merges && whole_packets <= ReducePolicy::kPacketsAcrossColumns * packet) {
    plan.rows_per_step = rows_together;
  } else if (traits.merges && unit == 1 && aligned &&
             shape.rows >= Index{ReducePolicy::kFewestStepsOfRowsApart} * rows_together &&
             affordableSplits(shape, traits) >= rows_together) {
    plan.rows_apart = rows_together;
  }
  plan.step = shape.columns * plan.rows_per_step * plan.rows_apart;
  const Index packets = divideUp(plan.step, packet);
  const Index steps = divideUp(shape.segmentSize(), plan.step);

  const Index wanted = usefulLanes(shape.segments * steps, shape.groups * packets,
                                   ReducePolicy::kBatchesPerThread * heldPackets(traits), traits, limits);
  const Index most_packets = larger<Index>(kBlockThreads / wanted, ReducePolicy::kPacketsAcrossColumns);
  if (std::lcm(unit, packet) <= kBlockThreads * packet) unit = std::lcm(unit, packet);
  const Index units = divideUp(plan.step, unit);
  const Index tiles_across = divideUp(units, larger<Index>(most_packets * packet / unit, 1));
  plan.tiles_across = FastDivisor(tiles_across);
  plan.tile_columns = static_cast<int>(smaller(divideUp(units, tiles_across) * unit, plan.step));
  plan.packets_across = SmallDivisor(static_cast<int>(divideUp(plan.tile_columns, packet)));
  const Index lanes = traits.merges ? kBlockThreads / plan.packets_across.divisor() : 1;
  plan.lanes_along =
      static_cast<int>(smaller(lanes, shape.segments > 1 ? divideUp(steps, traits.packets_in_flight) : steps));
  plan.lanes_across = static_cast<int>(smaller(lanes / plan.lanes_along, shape.segments));
  cutIntoSplits(plan, shape.groups * tiles_across * kBlockThreads, shape, traits, limits);
  plan.tiles = plan.splits * shape.groups * tiles_across;
  return plan;
}

}  // namespace reduce_plan

// It may rearrange `geometry`, to read short segments as columns.
template <int Capacity>
EIGEN_GPU_SHARED StreamingPlan planStreaming(ReduceGeometry<Capacity>& geometry, ReduceTraits traits,
                                             const DeviceLimits& limits) {
  const ReduceShape given = geometry.shape;
  const ReduceShape& shape = geometry.shape;
  const int fewest_segments = given.segmentSize() < traits.column_packet ? 2 : ReducePolicy::kFewestSegmentsAsColumns;
  const bool as_columns = traits.merges && given.segments >= fewest_segments && given.rows > 1 &&
                          given.segmentSize() <= Index{ReducePolicy::kPacketsAcrossColumns} * traits.column_packet;
  if (as_columns) geometry = withSegmentsAsColumns(geometry), traits.columns_per_output = given.rows;
  StreamingPlan plan = shape.columns == 1
                           ? reduce_plan::planRows(shape, traits, limits)
                           : reduce_plan::planColumns(shape, as_columns ? given.segmentSize() : 1, traits, limits);
  if (as_columns) plan.merged_rows = FastDivisor(given.rows);
  plan.groups = shape.groups;
  plan.splits_first = shape.segments == 1;
  plan.fastest_tasks = FastDivisor(plan.splits_first ? plan.splits : shape.groups);
  plan.segment_size = shape.segmentSize();
  return plan;
}

}  // namespace Eigen::internal::gpu
