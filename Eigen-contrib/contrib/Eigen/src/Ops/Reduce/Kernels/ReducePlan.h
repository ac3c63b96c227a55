// Chooses how a reduction runs. The plan depends on sizes alone, never on addresses, so that a result has the same
// bits at any alignment.
#pragma once

#include <variant>

#include "../Rows/RowPlan.h"
#include "CachedColumnPlan.h"
#include "SmallReducePlan.h"
#include "StreamingPlan.h"

namespace Eigen::internal::gpu {

struct ThreadPerPatch {};

// Tiles of what is left once the segments are merged.
struct MergedSegmentTiles : RowPlan {};

using ReducePlan =
    std::variant<SmallReducePlan, CachedColumnPlan, ThreadPerPatch, MergedSegmentTiles, RowPlan, StreamingPlan>;

// The kernels that are compiled for a reduction, beside the streaming ones.
struct ReduceKernels {
  bool small_tensors;
  bool patches;
  bool merged_segments;
  bool tiles;
  ReduceTraits of_merged;
  bool cached_columns = false;
  bool thin_columns = false;  // as packets of patches
  bool thin_outputs = false;  // by strides
  bool cached_packets = false;
};

namespace reduce_plan {

// Of a row that is read without a tile.
inline int fewestPacketsPerRow(Index length, const ReduceTraits& traits) {
  if (!traits.merges) return ReducePolicy::kFewestPacketsPerUnsharedRow;
  const bool narrow = traits.element_bytes < 4;
  const bool heavy = traits.accumulator_bytes > 8;
  if (traits.tile_packet < traits.row_packet || (narrow && heavy && traits.rounds)) {
    return length % traits.row_packet == 0 ? ReducePolicy::kFewestPacketsPerWholeNarrowRow
                                           : ReducePolicy::kFewestPacketsPerNarrowRow;
  }
  if (traits.maps_indices)
    return narrow ? ReducePolicy::kFewestPacketsPerNarrowRow : ReducePolicy::kFewestPacketsPerMappedRow;
  return heavy ? ReducePolicy::kFewestPacketsPerHeavyRow : ReducePolicy::kFewestPacketsPerRow;
}

inline bool suitsTiles(const ReduceShape& shape, const ReduceTraits& traits, const DeviceLimits& limits) {
  if (shape.segments != 1) return false;
  if (shape.columns == 1) {
    const bool cached = traits.merges && liesInCache(limits, shape.size() * traits.element_bytes);
    const Index fewest = !cached                               ? fewestPacketsPerRow(shape.rows, traits)
                         : shape.rows % traits.row_packet == 0 ? ReducePolicy::kFewestPacketsPerCachedRow
                                                               : ReducePolicy::kFewestPacketsPerUnalignedCachedRow;
    return shape.groups > 1 && shape.rows < fewest * traits.row_packet;
  }
  const bool heavy = traits.accumulator_bytes > 8 && traits.staged_bytes < 4;
  return shape.rows <= (heavy ? ReducePolicy::kMostRowsOfThinHeavyColumns : ReducePolicy::kMostRowsOfThinColumns) ||
         (shape.segmentSize() * traits.staged_bytes <= RowPolicy::kLargestTileBytes &&
          shape.groups >= limits.multiprocessors);
}

inline bool suitsMergedSegments(const ReduceShape& shape, const ReduceTraits& traits) {
  const Index packet = traits.column_packet;
  if (shape.segmentSize() <= ReducePolicy::kPacketsAcrossColumns * packet) {
    const bool wastes_packets = shape.columns > 1 && 2 * shape.columns < packet;
    return (shape.segments >= ReducePolicy::kFewestSegmentsAsColumns || wastes_packets) &&
           shape.rows * traits.element_bytes >= shape.segments * ReducePolicy::kFewestRowBytesPerMergedSegment;
  }
  return shape.columns > 1 && shape.columns % packet != 0 &&
         shape.columns <= ReducePolicy::kMostPacketsAcrossMergedSegments * packet &&
         shape.segments * shape.segmentSize() <= ReducePolicy::kMostPacketsOfMergedGroup * packet;
}

inline std::optional<RowPlan> planTiles(const ReduceShape& shape, const ReduceTraits& traits,
                                        const DeviceLimits& limits) {
  RowTraits of_tile{traits.tile_packet, traits.staged_bytes, 1, kLog2BlockThreads, traits.merges, false, kOnePass, 0};
  if (shape.columns == 1 && shape.segments == 1) of_tile.tiles_per_multiprocessor = ReducePolicy::kTilesOfShortRows;
  return planRowTiles({shape.outputs(), shape.rows, shape.columns}, of_tile, limits);
}

// Whether a thread should reduce each output by itself. Rows of many whole packets are better read as packets.
inline bool suitsPatches(const ReduceShape& shape, const ReduceTraits& traits) {
  if (shape.segments < 2 || shape.segments * shape.rows > ReducePolicy::kLargestPatch) return false;
  if (shape.columns == 1) return shape.rows * traits.element_bytes <= ReducePolicy::kLongestPatchRowBytes;
  return shape.columns % traits.column_packet != 0 || shape.rows < traits.packets_in_flight ||
         shape.segmentSize() <= Index{ReducePolicy::kPacketsAcrossColumns} * traits.column_packet;
}

// The same for a few rows of whole packets in the cache, where a tile would take longer to start.
inline bool suitsThinColumns(const ReduceShape& shape, const ReduceTraits& traits, const DeviceLimits& limits) {
  return shape.segments == 1 && shape.rows <= ReducePolicy::kMostRowsOfThinColumns &&
         shape.columns % traits.column_packet == 0 && liesInCache(limits, shape.size() * traits.element_bytes);
}

// Whether a few rows in the cache that are no whole packets should be read by strides, in place of a tile.
inline bool suitsThinOutputs(const ReduceShape& shape, const ReduceTraits& traits, const DeviceLimits& limits) {
  return shape.rows <= (shape.columns > 1 ? ReducePolicy::kMostRowsOfThinOutputs : ReducePolicy::kLongestThinRow) &&
         liesInCache(limits, shape.size() * traits.element_bytes);
}

}  // namespace reduce_plan

// The shape has at least one output. It may rearrange `geometry`, to read short segments as columns.
template <int Capacity>
EIGEN_GPU_SHARED ReducePlan planReduction(ReduceGeometry<Capacity>& geometry, const ReduceTraits& traits,
                                          const ReduceKernels& has, const DeviceLimits& limits) {
  using namespace reduce_plan;
  const ReduceShape& shape = geometry.shape;
  if (has.small_tensors) {
    if (const auto plan = planSmallReduction(shape, traits, limits)) return *plan;
    if (const auto plan = planCachedRows(shape, traits, has.cached_packets, limits)) return *plan;
  }
  if (has.cached_columns) {
    if (const auto plan = planCachedColumns(shape, traits, limits)) return *plan;
  }
  if ((has.patches && suitsPatches(shape, traits)) || (has.thin_columns && suitsThinColumns(shape, traits, limits)))
    return ThreadPerPatch();
  if (has.merged_segments && geometry.segment_start.count == 1 && suitsMergedSegments(shape, traits)) {
    const auto plan = planTiles(shape, has.of_merged, limits);
    if (plan && plan->tiles >= Index{kResidentBlocks} * limits.multiprocessors) return MergedSegmentTiles{*plan};
  }
  if (has.tiles && suitsTiles(shape, traits, limits)) {
    const auto plan = planTiles(shape, traits, limits);
    const bool mostly_empty = plan && shape.columns == 1 && plan->groups_per_tile == 1 &&
                              plan->tile_bytes < ReducePolicy::kFewestBytesOfLoneRow;
    if (plan && !mostly_empty) return *plan;
  }
  DeviceLimits used = limits;
  if (shape.columns == 1 && liesInCache(limits, shape.size() * traits.element_bytes))
    used.threads_per_multiprocessor =
        larger(limits.threads_per_multiprocessor / ReducePolicy::kDevicePartsForCachedRows, kBlockThreads);
  return planStreaming(geometry, traits, used);
}

}  // namespace Eigen::internal::gpu
