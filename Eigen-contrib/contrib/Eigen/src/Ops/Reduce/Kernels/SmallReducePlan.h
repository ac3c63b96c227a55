// How a tiny reduction is shared among threads.
#pragma once

#include <optional>

#include "../../../Runtime/Vendor/Cluster.h"
#include "Splits.h"

namespace Eigen::internal::gpu {

// Adjacent lanes share an output, and more than a block's make several splits.
struct SmallReducePlan {
  int tiles = 0;
  int threads = 0;
  int log2_lanes = 0;
  int segment_size = 0;
  FastDivisor columns;
  bool in_packets = false;
  int aligned_batches = 0;  // see alignedBatches()

  int splits() const { return larger((1 << log2_lanes) / threads, 1); }
};

// There is none unless the reduction is small. The shape has at least one output.
inline std::optional<SmallReducePlan> planSmallReduction(const ReduceShape& shape, const ReduceTraits& traits,
                                                         const DeviceLimits& limits) {
  if (shape.segments != 1 || !isSmallFor(limits, shape.size())) return std::nullopt;
  const bool is_tiny = shape.size() * ReducePolicy::kDevicePartsForTinyColumns <= limits.residentThreads();
  const Index longest_chain = Index{traits.small_loads} * ReducePolicy::kMostSmallBatches;
  constexpr int kDown = ReducePolicy::kLog2MostLanesDownSmallColumns;
  const bool needs_more = shape.columns % traits.column_packet != 0 && shape.rows > longest_chain << kDown;
  const int most = !traits.merges       ? 0
                   : shape.columns == 1 ? floorLog2(Index{ReducePolicy::kLargestBlock} * kMostClusterBlocks)
                   : is_tiny            ? kLog2BlockThreads
                                        : kDown + (needs_more ? 1 : 0);
  int log2_lanes = smaller(ceilLog2(divideUp(shape.rows, traits.small_loads)), most);
  if (shape.rows > longest_chain << log2_lanes) return std::nullopt;
  if (shape.rows < traits.small_loads && shape.outputs() > limits.residentThreads()) return std::nullopt;  // idle loads
  // A second batch costs less than a cluster's barrier.
  if (shape.rows <= longest_chain * ReducePolicy::kLargestBlock)
    log2_lanes = smaller(log2_lanes, floorLog2(ReducePolicy::kLargestBlock));
  const int threads = 1 << log2_lanes <= ReducePolicy::kLargestBlock ? larger(1 << log2_lanes, kBlockThreads)
                                                                     : (1 << log2_lanes) / kMostClusterBlocks;
  return SmallReducePlan{static_cast<int>(divideUp(shape.outputs() << log2_lanes, threads)), threads, log2_lanes,
                         static_cast<int>(shape.segmentSize()), FastDivisor(shape.columns)};
}

// The same kernel takes contiguous rows that lie in the cache, unless the partial results are heavy, or it reads views.
constexpr bool readsCachedRows(const ReduceTraits& traits) {
  return traits.merges && !traits.maps_indices &&
         traits.accumulator_bytes <= ReducePolicy::kLargestAccumulatorOfCachedRow;
}

// With one on each multiprocessor.
inline Index threadsOfLargestBlocks(const DeviceLimits& limits) {
  return Index{ReducePolicy::kLargestBlock} * limits.multiprocessors;
}

// A block for each multiprocessor, or as many as leave a lane one batch, of `batch` elements.
inline SmallReducePlan shareCachedRows(const ReduceShape& shape, int batch, const DeviceLimits& limits) {
  int log2_lanes = smaller(
      larger(floorLog2(threadsOfLargestBlocks(limits) / shape.outputs()), ReducePolicy::kLog2FewestLanesOfCachedRow),
      ceilLog2(divideUp(shape.rows, batch)));
  const int splits = (1 << log2_lanes) / ReducePolicy::kLargestBlock;
  if (splits >= ReducePolicy::kFewestBlocksOfWideCluster && splits <= kMostClusterBlocks &&
      100 * shape.outputs() * splits > Index{ReducePolicy::kWideClustersPercent} * limits.multiprocessors)
    --log2_lanes;
  const int threads = clampTo(1 << log2_lanes, kBlockThreads, ReducePolicy::kLargestBlock);
  const auto tiles = static_cast<int>(divideUp(shape.outputs() << log2_lanes, threads));
  return {tiles, threads, log2_lanes, static_cast<int>(shape.rows), {}};
}

// `has_packets` says that the kernel is compiled for those. Misaligned rows are quicker by single elements.
inline std::optional<SmallReducePlan> planCachedRows(const ReduceShape& shape, const ReduceTraits& traits,
                                                     bool has_packets, const DeviceLimits& limits) {
  if (shape.segments != 1 || shape.columns != 1 || !readsCachedRows(traits) ||
      !liesInCache(limits, shape.size() * traits.element_bytes)) {
    return std::nullopt;
  }
  const bool whole_packets = shape.rows % traits.row_packet == 0;
  if (has_packets && whole_packets) {
    SmallReducePlan plan = shareCachedRows(shape, traits.row_packet * traits.packets_in_flight, limits);
    plan.in_packets = true;
    const Index packets = shape.rows / traits.row_packet;
    const bool suits = packets >= ReducePolicy::kFewestPacketsOfCachedRow &&
                       packets <= Index{ReducePolicy::kMostCachedPacketsOfLane} << plan.log2_lanes;
    return suits ? std::optional(plan) : std::nullopt;
  }
  if ((whole_packets && traits.element_bytes == 1) ||
      shape.size() > threadsOfLargestBlocks(limits) * traits.element_bytes * ReducePolicy::kCachedRowElementsPerByte ||
      shape.rows < (whole_packets ? ReducePolicy::kShortestWholeCachedRow : ReducePolicy::kShortestCachedRow)) {
    return std::nullopt;
  }
  return shareCachedRows(shape, traits.small_loads, limits);
}

}  // namespace Eigen::internal::gpu
