// How the columns of a tensor that lies in the cache are shared among threads. Tiles are narrow and blocks are tall, so
// that few shapes need a second kernel.
#pragma once

#include <optional>

#include "Splits.h"

namespace Eigen::internal::gpu {

// A block is 2^log2_across threads side by side, with a packet of columns each, and so many lanes down the rows.
struct CachedColumnPlan {
  int rows, columns;
  int log2_across, log2_lanes;
  int split_rows;
  int tiles;
  FastDivisor tiles_across, splits;
  int aligned_batches = 0;  // see alignedBatches()
};

inline std::optional<CachedColumnPlan> planCachedColumns(const ReduceShape& shape, const ReduceTraits& traits,
                                                         const DeviceLimits& limits) {
  if (shape.segments != 1 || 2 * shape.columns <= larger(traits.column_packet, 2) ||
      shape.rows <= ReducePolicy::kMostRowsOfThinColumns || !liesInCache(limits, shape.size() * traits.element_bytes)) {
    return std::nullopt;
  }
  const Index packets = divideUp(shape.columns, traits.column_packet);
  const auto tilesAcross = [&](int log2_across) { return divideUp(packets, Index{1} << log2_across); };
  const auto fillsDevice = [&](int log2_across) {
    return 100 * shape.groups * tilesAcross(log2_across) >=
           ReducePolicy::kCachedBlocksPercent * Index{limits.multiprocessors};
  };
  const int widest = smaller(ceilLog2(packets), ReducePolicy::kLog2MostPacketsAcrossCached);
  int log2_across = widest;
  while (log2_across > 1 && !fillsDevice(log2_across)) --log2_across;

  Index splits = 1;
  if (!fillsDevice(log2_across) && shape.rows << log2_across > ReducePolicy::kMostPacketsOfUnsplitTile) {
    log2_across = widest;
    splits = larger<Index>(limits.multiprocessors / (shape.groups * tilesAcross(widest)), 1);
  }
  // A thread takes one batch, or more where the GPU would not hold all the threads at once.
  const Index most_threads = clampTo<Index>(
      Index{traits.cached_threads} * limits.multiprocessors / (shape.groups * splits * tilesAcross(log2_across)),
      ReducePolicy::kFewestCachedThreads, traits.cached_threads);
  const int log2_threads = clampTo(ceilLog2(divideUp(shape.rows, splits * traits.cached_packets)) + log2_across,
                                   floorLog2(ReducePolicy::kFewestCachedThreads), floorLog2(most_threads));
  const Index split_rows =
      roundUp(divideUp(shape.rows, splits), Index{traits.cached_packets} << (log2_threads - log2_across));
  splits = divideUp(shape.rows, split_rows);
  return CachedColumnPlan{static_cast<int>(shape.rows),
                          static_cast<int>(shape.columns),
                          log2_across,
                          log2_threads - log2_across,
                          static_cast<int>(split_rows),
                          static_cast<int>(shape.groups * splits * tilesAcross(log2_across)),
                          FastDivisor(tilesAcross(log2_across)),
                          FastDivisor(splits)};
}

}  // namespace Eigen::internal::gpu
