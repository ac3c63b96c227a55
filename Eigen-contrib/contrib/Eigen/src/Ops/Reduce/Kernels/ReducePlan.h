// Chooses how a reduction runs. The plan depends on sizes alone, never on addresses, so that a result has the same bits
// at any alignment.
#pragma once

#include <numeric>

#include "../../../Runtime/Vendor/Cluster.h"
#include "../Rows/RowPlan.h"
#include "Splits.h"

namespace Eigen::internal::gpu {

enum class ReduceStrategy {
  Rows,    // one column: adjacent threads share an output
  Columns  // adjacent threads have adjacent outputs
};

// Rows and Columns go through a segment in steps: one run for Rows, and `rows_per_step` rows for Columns. A chunk is
// the steps that `lanes_along` threads read in one batch each. A group's chunks are numbered segment after segment, and
// the `lanes_across` sets of threads of all its splits take them in turn.
struct ReducePlan {
  ReduceStrategy strategy = ReduceStrategy::Rows;
  Index tiles = 0;  // pieces of work for a block
  Index splits = 1;
  Index groups = 1;
  bool splits_first = false;  // tasks count through them, and then through the groups, as memory does
  FastDivisor fastest_tasks;
  Index segment_size = 0;

  int lanes_along = 1;
  int lanes_across = 1;
  Index step = 0;       // in elements
  Index run_step = 0;   // from one of a thread's runs to its next
  Index lane_step = 0;  // from its first run to the next lane's
  Index chunk_size = 0;
  Index chunks = 0;
  Index chunk_step = 1;  // from one of a thread's chunks to its next
  FastDivisor chunks_per_segment;

  SmallDivisor runs_across;  // Columns: threads side by side
  int rows_per_step = 1;
  int rows_apart = 1;       // of a step, whose results stay apart until the splits are merged
  int groups_per_tile = 1;  // if more, each has one lane
  FastDivisor tiles_across;
  int tile_columns = 0;
  FastDivisor folded_rows;  // so many of the columns make one output

  Index partialsPerOutput() const { return splits * rows_apart; }

  // The threads that share the elements of one output in one split.
  EIGEN_GPU_HOST_DEVICE int lanes() const { return lanes_along * lanes_across; }
};

// A few such splits can be one cluster, which merges them with no second kernel, in the same order as that would.
inline bool splitsFillBlocks(const ReducePlan& plan) {
  return plan.strategy == ReduceStrategy::Rows && plan.lanes() == kBlockThreads;
}

namespace reduce_plan {

inline void cutIntoChunks(ReducePlan& plan, const ReduceShape& shape, const ReduceTraits& traits) {
  // Threads side by side must agree on whether their runs are aligned, or a warp loads them in two turns. They do if
  // each goes down adjacent ragged rows, since then none has only aligned ones.
  const bool ragged = plan.strategy == ReduceStrategy::Columns && plan.step % traits.column_run != 0;
  plan.lane_step = plan.step * (ragged ? traits.runs_in_flight : 1);
  plan.run_step = plan.step * (ragged ? 1 : plan.lanes_along);
  plan.chunk_size = plan.step * plan.lanes_along * traits.runs_in_flight;
  const Index per_segment = divideUp(shape.segmentSize(), plan.chunk_size);
  plan.chunks_per_segment = FastDivisor(per_segment);
  plan.chunks = shape.segments * per_segment;
}

// Cuts the segments into chunks, and those into splits if the `threads` of one split are too few for the card.
inline void cutIntoSplits(ReducePlan& plan, Index threads, const ReduceShape& shape, const ReduceTraits& traits,
                          const CardLimits& card) {
  cutIntoChunks(plan, shape, traits);
  const Index batches = divideUp(plan.chunks, plan.lanes_across);
  Index splits = 1;
  if (traits.merges && batches > kBatchesWorthALaunch) {
    const Index wanted = plan.strategy == ReduceStrategy::Rows
                             ? splitsOfRows(threads, shape, traits, card)
                             : splitsOfColumns(threads / kBlockThreads, batches, shape, traits, card);
    const Index useful = splitsFillBlocks(plan) && batches <= Index{kMostClusterBlocks} * kBatchesWorthALaunch
                             ? smaller<Index>(batches, kMostClusterBlocks)
                             : batches;
    const Index affordable = affordableSplits(shape, traits) / plan.rows_apart;
    splits = clampTo<Index>(wanted, 1, larger<Index>(smaller(useful, affordable), 1));
  }
  plan.splits = larger<Index>(divideUp(batches, larger<Index>(divideUp(batches, splits), 1)), 1);
  plan.chunk_step = plan.splits * plan.lanes_across;
}

// Enough lanes for each to make so many `batches`; more, down to one step each, while the card has threads to spare.
inline Index usefulLanes(Index steps, Index owners, Index batches, const ReduceTraits& traits, const CardLimits& card) {
  if (!traits.merges) return 1;
  const Index for_throughput = steps / (traits.runs_in_flight * batches);
  return larger<Index>(larger(for_throughput, smaller(steps, card.residentThreads() / owners)), 1);
}

// Of `lanes`, those that share a chunk of a segment with so many `batches`. They are fewer where its last chunk would
// leave many of them idle, but only if that helps, since each then reads a shorter stretch.
inline int lanesAlongSegment(Index batches, int lanes) {
  int along = smaller(lanes, 1 << smaller(ceilLog2(batches), kLog2BlockThreads));
  for (int fewer = along / 2; fewer >= kFewestLanesAlongSegment; fewer /= 2) {
    const Index places = roundUp(batches, along);
    if (100 * batches < kFullestPercent * places && roundUp(batches, fewer) < places) along = fewer;
  }
  return along;
}

inline ReducePlan planRows(const ReduceShape& shape, const ReduceTraits& traits, const CardLimits& card) {
  ReducePlan plan;
  plan.step = traits.row_run;
  const Index steps = divideUp(shape.rows, plan.step);
  const bool whole = (steps & (steps - 1)) == 0;
  Index wanted = usefulLanes(shape.segments * steps, shape.groups, whole ? kWholeBatchesPerThread : kBatchesPerThread,
                             traits, card);
  if (traits.maps_indices) {
    const Index busy = usefulLanes(shape.segments * steps, shape.groups, kBatchesPerMappingThread, traits, card);
    wanted = smaller(wanted, larger<Index>(busy, kFewestMappingLanes));
  }
  // With short segments the next group lies nearer than the next segment, so lanes are better spent on groups.
  if (shape.segments > 1 && steps < kFewestRunsPerLongSegment) {
    wanted = smaller(wanted, larger(steps, kBlockThreads / shape.groups));
  }
  const int lanes = 1 << smaller(floorLog2(wanted), kLog2BlockThreads);
  plan.lanes_along = shape.segments > 1 ? lanesAlongSegment(divideUp(steps, traits.runs_in_flight), lanes) : lanes;
  plan.lanes_across = lanes / plan.lanes_along;
  cutIntoSplits(plan, shape.groups * lanes, shape, traits, card);
  plan.tiles = divideUp(shape.groups * plan.splits, kBlockThreads / lanes);
  return plan;
}

// Whether groups are so small that a block should take several. Time is counted in round trips to memory.
inline bool suitsStackedColumns(const ReduceShape& shape, const ReduceTraits& traits, const CardLimits& card) {
  const Index runs = divideUp(shape.columns, traits.column_run);
  if (2 * runs > kBlockThreads) return false;
  const Index batches = shape.segments * divideUp(shape.rows, traits.runs_in_flight);
  return !traits.merges || batches * divideUp(shape.groups * runs, card.residentThreads()) <
                               kBatchesWorthABlock * (shape.groups * kBlockThreads / card.residentThreads());
}

inline ReducePlan planStackedColumns(const ReduceShape& shape, const ReduceTraits& traits) {
  ReducePlan plan;
  plan.strategy = ReduceStrategy::Columns;
  plan.step = shape.columns;
  plan.tile_columns = static_cast<int>(shape.columns);
  plan.runs_across = SmallDivisor(static_cast<int>(divideUp(shape.columns, traits.column_run)));
  plan.groups_per_tile = kBlockThreads / plan.runs_across.divisor();
  plan.tiles = divideUp(shape.groups, plan.groups_per_tile);
  cutIntoChunks(plan, shape, traits);
  return plan;
}

// A tile has a multiple of `unit` columns.
inline ReducePlan planColumns(const ReduceShape& shape, Index unit, const ReduceTraits& traits,
                              const CardLimits& card) {
  if (suitsStackedColumns(shape, traits, card)) return planStackedColumns(shape, traits);
  const Index run = traits.column_run;
  ReducePlan plan;
  plan.strategy = ReduceStrategy::Columns;
  // Rows are read several at a time, as one row that is a whole number of runs. Wide ones then need a second kernel, so
  // there must be many, and that pays only if every segment starts with a run.
  const Index whole_runs = std::lcm(shape.columns, run);
  const auto rows_together = static_cast<int>(whole_runs / shape.columns);
  const bool aligned = shape.groups * shape.segments == 1 || shape.segmentSize() % run == 0;
  if (traits.merges && whole_runs <= kRunsAcrossColumns * run) {
    plan.rows_per_step = rows_together;
  } else if (traits.merges && unit == 1 && aligned && shape.rows >= Index{kFewestStepsOfRowsApart} * rows_together &&
             affordableSplits(shape, traits) >= rows_together) {
    plan.rows_apart = rows_together;
  }
  plan.step = shape.columns * plan.rows_per_step * plan.rows_apart;
  const Index runs = divideUp(plan.step, run);
  const Index steps = divideUp(shape.segmentSize(), plan.step);

  const Index wanted =
      usefulLanes(shape.segments * steps, shape.groups * runs, kBatchesPerThread * heldRuns(traits), traits, card);
  const Index most_runs = larger<Index>(kBlockThreads / wanted, kRunsAcrossColumns);
  if (std::lcm(unit, run) <= kBlockThreads * run) unit = std::lcm(unit, run);
  const Index units = divideUp(plan.step, unit);
  const Index tiles_across = divideUp(units, larger<Index>(most_runs * run / unit, 1));
  plan.tiles_across = FastDivisor(tiles_across);
  plan.tile_columns = static_cast<int>(smaller(divideUp(units, tiles_across) * unit, plan.step));
  plan.runs_across = SmallDivisor(static_cast<int>(divideUp(plan.tile_columns, run)));
  const Index lanes = traits.merges ? kBlockThreads / plan.runs_across.divisor() : 1;
  plan.lanes_along =
      static_cast<int>(smaller(lanes, shape.segments > 1 ? divideUp(steps, traits.runs_in_flight) : steps));
  plan.lanes_across = static_cast<int>(smaller(lanes / plan.lanes_along, shape.segments));
  cutIntoSplits(plan, shape.groups * tiles_across * kBlockThreads, shape, traits, card);
  plan.tiles = plan.splits * shape.groups * tiles_across;
  return plan;
}

// Of a row that is read without a tile.
inline int fewestRunsPerRow(Index length, const ReduceTraits& traits) {
  if (!traits.merges) return kFewestRunsPerUnsharedRow;
  const bool narrow = traits.element_bytes < 4;
  const bool heavy = traits.partial_bytes > 8;
  if (traits.tile_run < traits.row_run || (narrow && heavy && traits.rounds)) {
    return length % traits.row_run == 0 ? kFewestRunsPerWholeNarrowRow : kFewestRunsPerNarrowRow;
  }
  if (traits.maps_indices) return narrow ? kFewestRunsPerNarrowRow : kFewestRunsPerMappedRow;
  return heavy ? kFewestRunsPerHeavyRow : kFewestRunsPerRow;
}

inline bool suitsTiles(const ReduceShape& shape, const ReduceTraits& traits, const CardLimits& card) {
  if (shape.segments != 1) return false;
  if (shape.columns == 1)
    return shape.groups > 1 && shape.rows < Index{fewestRunsPerRow(shape.rows, traits)} * traits.row_run;
  const bool heavy = traits.partial_bytes > 8 && traits.staged_bytes < 4;
  return shape.rows <= (heavy ? kMostRowsOfThinHeavyColumns : kMostRowsOfThinColumns) ||
         (shape.segmentSize() * traits.staged_bytes <= kLargestTileBytes && shape.groups >= card.multiprocessors);
}

inline bool suitsFoldedSegments(const ReduceShape& shape, const ReduceTraits& traits) {
  const Index run = traits.column_run;
  if (shape.segmentSize() <= kRunsAcrossColumns * run) {
    const bool wastes_runs = shape.columns > 1 && 2 * shape.columns < run;
    return (shape.segments >= kFewestSegmentsAsColumns || wastes_runs) &&
           shape.rows * traits.element_bytes >= shape.segments * kFewestRowBytesPerFoldedSegment;
  }
  return shape.columns > 1 && shape.columns % run != 0 && shape.columns <= kMostRunsAcrossFoldedSegments * run &&
         shape.segments * shape.segmentSize() <= kMostRunsOfFoldedGroup * run;
}

inline RowPlan planTiles(const ReduceShape& shape, const ReduceTraits& traits, const CardLimits& card) {
  return planRowTiles({shape.outputs(), shape.rows, shape.columns},
                      {traits.tile_run, traits.staged_bytes, 1, kLog2BlockThreads, traits.merges, false, kOnePass, 0},
                      card);
}

}  // namespace reduce_plan

// It has no tiles unless the rows are short. The shape has at least one output, here and below.
inline RowPlan planTiledReduction(const ReduceShape& shape, const ReduceTraits& traits, const CardLimits& card) {
  if (!reduce_plan::suitsTiles(shape, traits, card)) return {};
  const RowPlan plan = reduce_plan::planTiles(shape, traits, card);
  const bool lone_row = shape.columns == 1 && plan.groups_per_tile == 1;
  return lone_row && plan.tile_bytes < kFewestBytesOfLoneRow ? RowPlan() : plan;
}

// For what is left once the segments are folded onto each other, whose traits are `folded`. It has no tiles unless that
// is the better way, and they fill the card.
template <int Capacity>
RowPlan planFoldedSegments(const ReduceGeometry<Capacity>& geometry, const ReduceTraits& traits,
                           const ReduceTraits& folded, const CardLimits& card) {
  if (geometry.segment_start.count != 1 || !reduce_plan::suitsFoldedSegments(geometry.shape, traits)) return {};
  const RowPlan plan = reduce_plan::planTiles(geometry.shape, folded, card);
  return plan.tiles < Index{kResidentBlocks} * card.multiprocessors ? RowPlan() : plan;
}

// Whether a thread should fold each output by itself. Rows of many whole runs are better read as runs.
inline bool suitsPatches(const ReduceShape& shape, const ReduceTraits& traits) {
  if (shape.segments < 2 || shape.segments * shape.rows > kLargestPatch) return false;
  if (shape.columns == 1) return shape.rows * traits.element_bytes <= kLongestPatchRowBytes;
  return shape.columns % traits.column_run != 0 || shape.rows < traits.runs_in_flight ||
         shape.segmentSize() <= Index{kRunsAcrossColumns} * traits.column_run;
}

// It may rearrange `geometry`, to read short segments as columns.
template <int Capacity>
ReducePlan planReduction(ReduceGeometry<Capacity>& geometry, const ReduceTraits& traits, const CardLimits& card) {
  const ReduceShape given = geometry.shape;
  const ReduceShape& shape = geometry.shape;
  const int fewest_segments = given.segmentSize() < traits.column_run ? 2 : kFewestSegmentsAsColumns;
  const bool as_columns = traits.merges && given.segments >= fewest_segments && given.rows > 1 &&
                          given.segmentSize() <= Index{kRunsAcrossColumns} * traits.column_run;
  if (as_columns) geometry = withSegmentsAsColumns(geometry);
  ReducePlan plan = shape.columns == 1
                        ? reduce_plan::planRows(shape, traits, card)
                        : reduce_plan::planColumns(shape, as_columns ? given.segmentSize() : 1, traits, card);
  if (as_columns) plan.folded_rows = FastDivisor(given.rows);
  plan.groups = shape.groups;
  plan.splits_first = shape.segments == 1;
  plan.fastest_tasks = FastDivisor(plan.splits_first ? plan.splits : shape.groups);
  plan.segment_size = shape.segmentSize();
  return plan;
}

// Each lane reads a few partials, all at once. One lane takes as many as a cluster can have, in its order.
inline int log2LanesToMerge(Index splits) {
  static_assert(kPartialsInFlight >= kMostClusterBlocks);
  return smaller(ceilLog2(divideUp(splits, kPartialsInFlight)), kLog2BlockThreads);
}

}  // namespace Eigen::internal::gpu
