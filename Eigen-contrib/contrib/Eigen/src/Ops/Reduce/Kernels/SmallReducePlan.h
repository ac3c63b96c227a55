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

  int splits() const { return larger((1 << log2_lanes) / threads, 1); }
};

// There is none unless the reduction is small. The shape has at least one output.
inline std::optional<SmallReducePlan> planSmallReduction(const ReduceShape& shape, const ReduceTraits& traits,
                                                         const DeviceLimits& limits) {
  if (shape.segments != 1 || !isSmallFor(limits, shape.size())) return std::nullopt;
  const int most = !traits.merges       ? 0
                   : shape.columns == 1 ? floorLog2(Index{ReducePolicy::kLargestBlock} * kMostClusterBlocks)
                                        : ReducePolicy::kLog2MostLanesDownSmallColumns;
  int log2_lanes = smaller(ceilLog2(divideUp(shape.rows, traits.small_loads)), most);
  const Index longest_chain = Index{traits.small_loads} * ReducePolicy::kMostSmallBatches;
  if (shape.rows > longest_chain << log2_lanes) return std::nullopt;
  // A second batch costs less than a cluster's barrier.
  if (shape.rows <= longest_chain * ReducePolicy::kLargestBlock)
    log2_lanes = smaller(log2_lanes, floorLog2(ReducePolicy::kLargestBlock));
  const int threads = 1 << log2_lanes <= ReducePolicy::kLargestBlock ? larger(1 << log2_lanes, kBlockThreads)
                                                                     : (1 << log2_lanes) / kMostClusterBlocks;
  return SmallReducePlan{static_cast<int>(divideUp(shape.outputs() << log2_lanes, threads)), threads, log2_lanes,
                         static_cast<int>(shape.segmentSize()), FastDivisor(shape.columns)};
}

}  // namespace Eigen::internal::gpu
