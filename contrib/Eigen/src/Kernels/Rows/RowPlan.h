// How threads share the rows of a fused expression: a pure function of its shape and the card.
#pragma once

#include "../../Runtime/Intrinsics.h"
#include "../Tuning.h"

namespace Eigen::internal::gpu {

struct RowPlan {
  Index rows = 0;
  int length = 0;
  int log2_lanes = 0;  // threads for each row: part of a block, a block, or a cluster
  Index tiles = 0;     // of work for a block; none if separate kernels would be faster

  EIGEN_GPU_HOST_DEVICE int clusterBlocks() const { return 1 << larger(log2_lanes - kLog2BlockThreads, 0); }
};

// `run` elements make a wide load. `most_blocks` is how many can form a cluster.
inline RowPlan planFusedRows(Index rows, Index length, int run, int most_blocks, const CardLimits& card) {
  const Index batches = divideUp(length, Index{run} * kFusedRunsPerThread);
  int log2_lanes = smaller(ceilLog2(batches), kLog2BlockThreads);
  const auto batchesPerThread = [&] { return divideUp(batches, Index{1} << log2_lanes); };
  const auto idleCard = [&] { return (rows << log2_lanes) < Index{card.multiprocessors} * kBlockThreads; };
  while ((2 << log2_lanes) <= most_blocks * kBlockThreads &&
         batchesPerThread() > (idleCard() ? 1 : kCachedBatchesPerThread)) {
    ++log2_lanes;
  }
  // A row too long for the caches is read again either way, and separate kernels share a few such rows out better.
  const bool few_rows =
      (rows << log2_lanes) < card.residentThreads() * (batchesPerThread() > 4 * kCachedBatchesPerThread ? 2 : 0);
  if (few_rows || (idleCard() && batchesPerThread() > kBatchesWorthALaunch) || length > kLongestFusedRow) return {};
  return {rows, static_cast<int>(length), log2_lanes, divideUp(rows << log2_lanes, kBlockThreads)};
}

}  // namespace Eigen::internal::gpu
