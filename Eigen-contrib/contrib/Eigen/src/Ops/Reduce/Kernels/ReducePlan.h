// Chooses how a reduction runs. The plan depends on sizes alone, never on addresses, so that a result has the same bits
// at any alignment.
#pragma once

#include <variant>

#include "../Rows/RowPlan.h"
#include "SmallReducePlan.h"
#include "StreamingPlan.h"

namespace Eigen::internal::gpu {

struct ThreadPerPatch {};

// Tiles of what is left once the segments are folded onto each other.
struct FoldedSegmentTiles : RowPlan {};

using ReducePlan = std::variant<SmallReducePlan, ThreadPerPatch, FoldedSegmentTiles, RowPlan, StreamingPlan>;

// The kernels that are compiled for a reduction, beside the streaming ones.
struct ReduceKernels {
  bool small_tensors;
  bool patches;
  bool folded_segments;
  bool tiles;
  ReduceTraits of_folded;
};

namespace reduce_plan {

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

inline std::optional<RowPlan> planTiles(const ReduceShape& shape, const ReduceTraits& traits, const CardLimits& card) {
  return planRowTiles({shape.outputs(), shape.rows, shape.columns},
                      {traits.tile_run, traits.staged_bytes, 1, kLog2BlockThreads, traits.merges, false, kOnePass, 0},
                      card);
}

// Whether a thread should fold each output by itself. Rows of many whole runs are better read as runs.
inline bool suitsPatches(const ReduceShape& shape, const ReduceTraits& traits) {
  if (shape.segments < 2 || shape.segments * shape.rows > kLargestPatch) return false;
  if (shape.columns == 1) return shape.rows * traits.element_bytes <= kLongestPatchRowBytes;
  return shape.columns % traits.column_run != 0 || shape.rows < traits.runs_in_flight ||
         shape.segmentSize() <= Index{kRunsAcrossColumns} * traits.column_run;
}

}  // namespace reduce_plan

// The shape has at least one output. It may rearrange `geometry`, to read short segments as columns.
template <int Capacity>
EIGEN_GPU_SHARED ReducePlan planReduction(ReduceGeometry<Capacity>& geometry, const ReduceTraits& traits,
                                          const ReduceKernels& has, const CardLimits& card) {
  using namespace reduce_plan;
  const ReduceShape& shape = geometry.shape;
  if (has.small_tensors) {
    if (const auto plan = planSmallReduction(shape, traits, card)) return *plan;
  }
  if (has.patches && suitsPatches(shape, traits)) return ThreadPerPatch();
  if (has.folded_segments && geometry.segment_start.count == 1 && suitsFoldedSegments(shape, traits)) {
    const auto plan = planTiles(shape, has.of_folded, card);
    if (plan && plan->tiles >= Index{kResidentBlocks} * card.multiprocessors) return FoldedSegmentTiles{*plan};
  }
  if (has.tiles && suitsTiles(shape, traits, card)) {
    const auto plan = planTiles(shape, traits, card);
    const bool mostly_empty =
        plan && shape.columns == 1 && plan->groups_per_tile == 1 && plan->tile_bytes < kFewestBytesOfLoneRow;
    if (plan && !mostly_empty) return *plan;
  }
  return planStreaming(geometry, traits, card);
}

}  // namespace Eigen::internal::gpu
