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

// Blocks that must fit on a multiprocessor. Left alone, the assembler gives some kernels a few registers more than this
// allows, and a quarter of the loads in flight go with the fourth block.
constexpr int kResidentBlocks = 4;

// One fewer for a thread that holds more partial results than `most`, and would spill them.
constexpr int residentBlocksHolding(std::size_t held, std::size_t most) {
  return kResidentBlocks - (held > most ? 1 : 0);
}

// Wide loads that a thread of a reduction has in flight: with 1024 resident threads, twice what saturates the memory.
constexpr int kReduceLoadsInFlight = 4;

// The same for an elementwise kernel, whose stores add to the traffic in flight.
constexpr int kElementwiseLoadsInFlight = 4;

// Batches of loads that a thread should make, so that merging its partial result is a small part of its work.
constexpr int kBatchesPerThread = 2;

// Times that split rows fill the card, so that the last blocks leave little of it idle. Columns fill it once: their
// blocks end with far more to merge and write.
constexpr int kWavesOfSplitRows = 2;

// Up to this many splits fill the card better when their number is rounded to the nearest than when it is rounded down.
constexpr int kHandfulOfSplits = 4;

// Clusters are used while the grid takes at most one part in this many of the card. In a larger one, waiting for room
// for a whole cluster costs more than a second kernel does.
constexpr int kCardPartsForClusters = 2;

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

// Runs for each thread of a fused row, which it loads at once.
constexpr int kFusedRunsPerThread = 4;

// Up to this many such batches, the rows of all resident threads fit a multiprocessor's cache. Longer ones take a
// cluster.
constexpr int kCachedBatchesPerThread = 2;

// How far ahead blocks prefetch, for each multiprocessor: enough to cover the memory's latency, and little of the
// cache.
constexpr int kPrefetchedBytes = 20000;

// Strided rows for each thread, which are adjacent in memory, and for each block: a cache line of floats.
constexpr int kFusedRowsPerThread = 4;
constexpr int kFusedRowsPerBlock = 32;

// The largest partial result of a fused reduction. Each thread keeps several in shared memory.
constexpr std::size_t kLargestFusedPartial = 32;

// So that places in a row fit an int.
constexpr Index kLongestFusedRow = Index{1} << 30;

// Runs that each thread copies to a scan's tile. A tile waits for those before it, so it must be large to pay for that.
constexpr int kScanRunsPerThread = 10;
constexpr int kScanSharedBytes = 44 << 10;  // with its partial results: five such blocks share a multiprocessor

// A scan's tile is at most this wide: a cache line, and few enough columns that it is tall and publishes little.
constexpr int kScanTileColumns = 32;
constexpr int kScanTileRowBytes = 128;

// One thread scans each run of columns if such threads fill one part in this many of the card.
constexpr int kCardPartsForLineScans = 2;

// Runs that each thread moves through a transposition's tile, which makes that 64 x 64 floats.
constexpr int kTransposeRunsPerThread = 4;

// A transposition is tiled if it fills one part in this many of a tile. Otherwise the cache gathers it as well.
constexpr int kPartsOfSmallestTranspose = 8;

// Products of fewer terms end before a library has chosen its kernel.
constexpr Index kFewestTermsForLibrary = Index{1} << 18;

// The workspace that cuBLAS recommends from Hopper on. Small products get less, in proportion to their operands.
constexpr Index kMostBlasWorkspaceBytes = Index{32} << 20;

// Steps along the depth that a block of a split product makes at least, to outweigh writing its partial results.
constexpr int kFewestStepsPerProductSplit = 8;

// Bytes of sums for each thread of a convolution, which share the load of each weight and the finding of their place.
constexpr int kConvolvedBytesPerThread = 64;

// The shared memory for a convolution's input.
constexpr int kConvolutionTileBytes = 32 << 10;

// A Fourier transform's pass costs as many terms as its radix. Beyond this, Bluestein's three transforms cost less.
constexpr Index kLargestFftRadix = 61;

// The most runs, up to `loads` wide loads in all, for an expression that reads `streams` arrays.
constexpr int runsInFlight(int loads, int streams) { return 1 << floorLog2(loads / larger(streams, 1)); }

}  // namespace Eigen::internal::gpu
