// The numbers that plans are made from: what the card offers, and a few constants chosen on an H100.
#pragma once

#include "../Primitives/Pack.h"

namespace Eigen::internal::gpu {

struct CardLimits {
  int multiprocessors;
  int threads_per_multiprocessor;

  Index residentThreads() const { return Index{multiprocessors} * threads_per_multiprocessor; }
};

// Small enough that several blocks share a multiprocessor, and a whole number of warps of 32 or 64 lanes.
constexpr int kLog2BlockThreads = 8;
constexpr int kBlockThreads = 1 << kLog2BlockThreads;

// Wide loads that a thread of a reduction has in flight: with 1024 resident threads, twice what saturates the memory.
constexpr int kReduceLoadsInFlight = 4;

// The same for an elementwise kernel, whose stores add to the traffic in flight.
constexpr int kElementwiseLoadsInFlight = 4;

// Batches of loads that a thread should make, so that merging its partial result is a small part of its work.
constexpr int kBatchesPerThread = 2;

// Times that split rows fill the card, so that the last blocks leave little of it idle. Columns fill it once: their
// blocks end with far more to merge and write.
constexpr int kWavesOfSplitRows = 2;

// Batches that a thread makes in the time that a second kernel takes. Shorter work is not split.
constexpr int kBatchesWorthALaunch = 4;

// Partial results take at most one part in this many of the input's bytes, beyond kFreePartialBytes.
constexpr Index kInputPartsPerPartial = 128;
constexpr Index kFreePartialBytes = Index{1} << 19;

// Runs side by side in a block that reduces columns: a warp's worth. Wider tiles need more splits.
constexpr int kRunsAcrossColumns = 32;

// Two lanes read a whole 32-byte sector of memory between them.
constexpr int kFewestLanesPerRow = 2;

// Rows of fewer runs than this leave too many lanes idle, and go through shared memory instead.
constexpr int kFewestAlignedRunsPerRow = 16;
constexpr int kFewestRaggedRunsPerRow = 64;

// Shorter segments waste too much of each page that they touch, unless the next group's is read with them.
constexpr int kFewestRunsPerLongSegment = 24;

// In shared memory one thread folds each output, so long ones go there only if there are enough to fill the card.
constexpr int kLongestFoldOfFewSlabs = 64;

// The most runs, up to `loads` wide loads in all, for an expression that reads `streams` arrays.
constexpr int runsInFlight(int loads, int streams) { return 1 << floorLog2(loads / larger(streams, 1)); }

}  // namespace Eigen::internal::gpu
