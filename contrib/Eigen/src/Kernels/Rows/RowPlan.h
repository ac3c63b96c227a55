// How threads share the rows of a fused expression: a pure function of its shape and the card.
#pragma once

#include "../../Primitives/FastDivisor.h"
#include "../../Primitives/WideAccess.h"
#include "../Tuning.h"

namespace Eigen::internal::gpu {

// A row is what one result of a reduction covers. Its elements are `stride` apart, with other rows' in between.
struct RowShape {
  Index rows = 0;
  Index length = 0;
  Index stride = 1;
};

struct RowPlan {
  Index rows = 0;
  int length = 0;
  Index stride = 1;
  FastDivisor runs_across;   // strided rows: the threads' runs that cover a stride
  int log2_lanes = 0;        // threads for each row
  int log2_width = 0;        // threads side by side, where rows are strided
  Index tiles = 0;           // of work for a block; none if separate kernels would be faster
  Index prefetch_ahead = 0;  // in tiles, or none

  EIGEN_GPU_HOST_DEVICE int log2ClusterBlocks() const { return larger(log2_lanes + log2_width - kLog2BlockThreads, 0); }
  EIGEN_GPU_HOST_DEVICE int elementsPerTile() const {
    return static_cast<int>(Index{length} * kBlockThreads >> log2_lanes);
  }
};

namespace row_plan {

// `most` is the logarithm of the threads in the largest cluster.
inline bool shareContiguous(RowPlan& plan, int run, int most, const CardLimits& card) {
  constexpr int kLog2Warp = 5;
  constexpr int kLog2FewestLanes = 2;  // that read enough adjacent memory between them
  const Index batches = divideUp(plan.length, Index{run} * kFusedRunsPerThread);
  int& lanes = plan.log2_lanes;
  const auto batchesPerThread = [&] { return divideUp(batches, Index{1} << lanes); };
  const auto idleCard = [&] { return (plan.rows << lanes) < Index{card.multiprocessors} * kBlockThreads; };
  // Within a warp, where merging is a larger part of the work, each thread takes all that stays in the cache.
  lanes = ceilLog2(divideUp(batches, kCachedBatchesPerThread));
  if (lanes < kLog2FewestLanes || lanes > kLog2Warp) lanes = smaller(ceilLog2(batches), kLog2BlockThreads);
  while (lanes < most && batchesPerThread() > (idleCard() ? 1 : kCachedBatchesPerThread)) ++lanes;

  // A row too long for the caches is read again either way, and separate kernels share a few such rows out better.
  if (batchesPerThread() > 4 * kCachedBatchesPerThread) return (plan.rows << lanes) >= 2 * card.residentThreads();
  if (batchesPerThread() == 1) {
    plan.prefetch_ahead =
        divideUp(Index{card.multiprocessors} * kPrefetchedBytes / kWideBytes * run, plan.elementsPerTile());
  }
  return !idleCard() || batchesPerThread() <= kBatchesWorthALaunch;
}

inline bool shareStrided(RowPlan& plan, int rows_per_thread, int most) {
  plan.runs_across = FastDivisor(divideUp(plan.stride, rows_per_thread));
  const int wanted = ceilLog2(divideUp(plan.length, kFusedRunsPerThread));
  const int widest = floorLog2(kFusedRowsPerBlock / rows_per_thread);
  const int narrowest = smaller(ceilLog2(plan.runs_across.divisor()), widest);
  // Each thread takes all that stays in the first cache, or failing that the second, for which the block may narrow
  // too.
  plan.log2_lanes = clampTo(wanted - floorLog2(kCachedBatchesPerThread), 0, most - narrowest);
  plan.log2_width = larger(narrowest, kLog2BlockThreads - plan.log2_lanes);
  if (wanted - plan.log2_lanes > 2 && plan.log2_width == widest) ++plan.log2_lanes, --plan.log2_width;
  return wanted - plan.log2_lanes <= 2;
}

}  // namespace row_plan

// `run` elements make a wide load, and a thread takes `rows_per_thread` strided rows. `most_blocks` can form a cluster.
inline RowPlan planFusedRows(const RowShape& shape, int run, int rows_per_thread, int most_blocks,
                             const CardLimits& card) {
  if (shape.length > kLongestFusedRow) return {};
  RowPlan plan;
  plan.rows = shape.rows;
  plan.length = static_cast<int>(shape.length);
  plan.stride = shape.stride;
  const int most = kLog2BlockThreads + floorLog2(most_blocks);
  const bool suits = shape.stride == 1 ? row_plan::shareContiguous(plan, run, most, card)
                                       : row_plan::shareStrided(plan, rows_per_thread, most);
  if (!suits) return {};
  const Index shares = shape.rows / shape.stride * plan.runs_across.divisor();
  plan.tiles = divideUp(roundUp(shares, 1 << plan.log2_width) << plan.log2_lanes, kBlockThreads);
  return plan;
}

}  // namespace Eigen::internal::gpu
