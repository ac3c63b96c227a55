// The numbers that plans are made from: what the card offers, and a few constants chosen on an H100.
#pragma once

#include "../Primitives/Pack.h"

namespace Eigen::internal::gpu {

struct CardLimits {
  int multiprocessors;
  int threads_per_multiprocessor;
  int shared_bytes_on_request = 0;  // of a multiprocessor, or none where a block cannot ask for more than is usual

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

// A reduction that maps its indices has half the blocks, with twice the registers and twice the loads for each thread.
// That halves the cost of starting a batch, and few such kernels spill.
constexpr int kResidentMappingBlocks = kResidentBlocks / 2;
constexpr int kMappedLoadsInFlight = 2 * kReduceLoadsInFlight;

// The same for an elementwise kernel, whose stores add to the traffic in flight.
constexpr int kElementwiseLoadsInFlight = 4;

// Batches of loads that a thread should make, so that merging its partial result is a small part of its work. The
// second is enough along a row whose runs are a power of two, since none of its batches is half empty.
constexpr int kBatchesPerThread = 6;
constexpr int kWholeBatchesPerThread = 2;

// With few resident blocks nothing hides their starts and ends, so a row has more batches, down to so many lanes.
constexpr int kBatchesPerMappingThread = 8;
constexpr int kFewestMappingLanes = 16;

// Times that split rows in segments fill the card, so that the last blocks leave little of it idle. Others fill it at
// least once.
constexpr int kFillingsOfSegmentedRows = 2;

// The same for ragged columns of a view. A block whose runs cross a seam takes twice as long as the others.
constexpr int kFillingsOfSeamedColumns = 4;

// Multiprocessors differ in speed, and misaligned rows are slower than others. So long rows fill the card up to this
// many times, while a block still reads the second for each byte of its partial result.
constexpr int kMostFillingsOfRows = 8;
constexpr Index kBytesOfBlockPerPartialByte = 15000;

// A row that holds a handful of such splits has up to this many, so that the resident blocks read few rows at a time.
// Reads are slower when they range over more than about 512 MB at once.
constexpr Index kSplitsOfLongRows = 16;
constexpr Index kFewestBytesPerLongSplit = Index{32} << 10;

// Up to this many splits fill the card badly when their number is just rounded down. Rows round it to the nearest.
// Columns take more, up to the second, until their waves of blocks are as full as the third.
constexpr int kHandfulOfSplits = 4;
constexpr int kMostSplitsForFullWaves = 8;
constexpr int kFullWavesPercent = 90;

// Clusters are used while the grid takes at most one part in this many of the card. In a larger one, waiting for room
// for a whole cluster costs more than a second kernel does.
constexpr int kCardPartsForClusters = 2;

// Partial results that a thread of the second kernel loads at once.
constexpr int kPartialsInFlight = 12;

// Batches that a thread makes in the time that a second kernel takes. Shorter work is not split.
constexpr int kBatchesWorthALaunch = 4;

// The same for starting a block and merging its lanes.
constexpr int kBatchesWorthABlock = 3;

// Temporaries take at most one part in this many of the input's bytes, beyond kFreePartialBytes.
constexpr Index kInputPartsPerPartial = 128;
constexpr Index kFreePartialBytes = Index{1} << 19;

constexpr Index affordableBytes(Index elements, Index element_bytes) {
  return elements / kInputPartsPerPartial * element_bytes + kFreePartialBytes;
}

// Runs side by side in a block that reduces columns: a warp's worth. Wider tiles need more splits.
constexpr int kRunsAcrossColumns = 32;

// Rows of fewer runs than this have too few for each lane, and go through shared memory instead. The second is for
// partial results of several words, which cost more to merge. The third is for rows that one thread must fold, of which
// a tile needs many.
constexpr int kFewestRunsPerRow = 384;
constexpr int kFewestRunsPerHeavyRow = 2048;
constexpr int kFewestRunsPerUnsharedRow = 96;

// A tile is slower to fill through a view. Narrow elements gain even less from one if they come through a view, are
// widened first, or go into a variance. The third is for those last two, where a row is whole runs.
constexpr int kFewestRunsPerMappedRow = 128;
constexpr int kFewestRunsPerNarrowRow = 16;
constexpr int kFewestRunsPerWholeNarrowRow = 4;

// A row that is alone in a smaller tile leaves each thread too little to do.
constexpr int kFewestBytesOfLoneRow = 20 << 10;

// Shorter segments waste too much of each page that they touch, unless the next group's is read with them.
constexpr int kFewestRunsPerLongSegment = 24;

// The lanes along a segment are halved, down to the first, until they are busy for the second's share of its chunks.
constexpr int kFewestLanesAlongSegment = 4;
constexpr int kFullestPercent = 80;

// A block that reduces columns spends most of its time on starting and ending, unless there are more rows than this.
// The second is for a long run of partial results of several words.
constexpr int kMostRowsOfThinColumns = 32;
constexpr int kMostRowsOfThinHeavyColumns = 256;

// Wide, ragged columns are read as aligned runs of several rows, if a thread then has so many of those to go down.
constexpr int kFewestStepsOfRowsApart = 256;

// With this many, short segments that lie side by side are read as columns, and folded afterwards. Two are enough where
// a segment is less than a run.
constexpr int kFewestSegmentsAsColumns = 3;

// A thread folds an output by itself if that has at most so many elements, along axes that lie apart. It has a few
// loads of single elements in flight. With longer stretches than these, a warp's loads would touch too many cache
// lines.
constexpr int kLargestPatch = 64;
constexpr int kPatchLoadsInFlight = 8;
constexpr int kLongestPatchRowBytes = 32;

// A few segments are first folded onto each other, two at a time, and then reduced as a tile. That suits short ones
// whose rows have this many bytes for each segment, and so would take long to fold after being read as columns. It also
// suits longer ones of ragged columns, up to so many runs wide, if a group has too few runs to occupy a block.
constexpr int kSegmentsAtOnce = 2;
constexpr int kFewestRowBytesPerFoldedSegment = 12;
constexpr int kMostRunsAcrossFoldedSegments = 4;
constexpr int kMostRunsOfFoldedGroup = 2048;

// Rows that a thread loads together where a permutation computes its own input. With more, it has too few columns.
constexpr int kRowsOfColumnAtOnce = 2;

// A reduction is small up to this many elements for each thread that the card holds. A thread takes one batch of them
// where it can, and at most a few.
constexpr int kSmallElementsPerThread = 4;
constexpr int kSmallLoadsInFlight = 8;
constexpr int kMostSmallBatches = 2;
constexpr int kLargestBlock = 1024;

inline bool isSmallFor(const CardLimits& card, Index elements) {
  return elements <= kSmallElementsPerThread * card.residentThreads();
}

// More lanes than this down the columns of a small tensor would use too little of each sector of memory.
constexpr int kLog2MostLanesDownSmallColumns = 2;

// The largest tile in shared memory, of which five share a multiprocessor.
constexpr int kLargestTileBytes = 43 << 10;

// Fused rows that need more have large tiles, if two of those and a few bytes beside each share a multiprocessor. With
// one, nothing hides its phases. Windows on wider lines gain too little from them.
constexpr int kResidentLargeTiles = 2;
constexpr int kBytesBesideLargeTile = 3 << 10;

constexpr int largeTileBytes(const CardLimits& card) {
  return larger(card.shared_bytes_on_request / kResidentLargeTiles - kBytesBesideLargeTile, 0);
}

// A tile that is a window on wider lines takes a cache line of each if it can, and more where they start inside
// sectors.
constexpr int kSectorBytes = 32;
constexpr int kTileLineBytes = 128;
constexpr int kRaggedTileLineBytes = 256;

// A sector that two tiles each write a part of costs as much as eight whole ones. So such tiles overlap by a sector,
// unless they are wider than this. Narrower ones than the second are slower than a pass over memory for each step.
constexpr int kMostSectorsToOverlap = 64;
constexpr int kFewestSectorsOfRaggedTile = 4;

// How far ahead blocks prefetch, for each multiprocessor: enough to cover the memory's latency, and little of the
// cache.
constexpr int kPrefetchedBytes = 20000;

// Strided tiles do so too, if those that lie side by side span at most so many times that distance.
constexpr int kMostPrefetchDistancesAcross = 2;

// Few threads for a fused tile, so that each has many elements to set against the cost of starting a pass.
constexpr int kLog2FusedThreads = 7;
constexpr int kFusedThreads = 1 << kLog2FusedThreads;
constexpr int kResidentFusedBlocks = 6;

// An expression that reads only its tile, in narrow types, needs fewer registers than the assembler would take.
constexpr int kResidentLightFusedBlocks = 8;

// The largest partial result of a fused reduction.
constexpr std::size_t kLargestFusedPartial = 32;

// The same for the reductions of one tie() together.
constexpr std::size_t kLargestPartialOfSiblings = 64;

// Elements of a strided row that a thread works on side by side, and in an expression that is light enough for more.
constexpr int kFusedElementsAtOnce = 4;
constexpr int kLightFusedElementsAtOnce = 8;

// Short rows that a thread goes down side by side, if their values fit so many bytes of its registers.
constexpr int kThinRowsAtOnce = 4;
constexpr std::size_t kThinRowBytes = 32;

// Rows with a narrower stride put several groups in one warp, whose banks no order of the rows keeps apart.
constexpr int kFewestColumnsToReorder = 16;

// A shorter ragged row has too much of itself outside its whole runs, and is read by elements.
constexpr int kFewestRaggedRunsPerFusedRow = 16;

// Runs that a thread writes after it has looked up the values that are spread over them.
constexpr int kRunsPerPinnedThread = 8;

// A cluster merges its rows in two steps from this many blocks and rows on.
constexpr int kFewestBlocksForTwoSteps = 4;
constexpr int kFewestRowsForTwoSteps = 12;

// What a tile of rows is planned by. All but its size are rough counts of a thread's instructions.
struct RowCosts {
  int tile_bytes;  // that are aimed at
  int element;
  int row;
  int merge;       // one step
  int bank_clash;  // for each element, and each further thread that wants the same bank
};
constexpr RowCosts kFusedPasses{24 << 10, 32, 150, 16, 12};
constexpr RowCosts kOnePass{32 << 10, 4, 50, 8, 3};

// In the same units: starting a line that is cut from a longer one, and each doubling of a cluster.
constexpr int kCostOfCutLine = 4;
constexpr int kCostOfClusterLevel = 128;

// Runs that each thread copies to a scan's tile. A tile waits for those before it, so it must be large to pay for that.
constexpr int kScanRunsPerThread = 10;
constexpr int kScanSharedBytes = 44 << 10;  // with its partial results: five such blocks share a multiprocessor

// A scan's tile has few enough columns that it is tall and publishes little. It has twice as many, up to the second,
// where the third such tiles still lie side by side, so that few of a chain's are in flight at once.
constexpr int kScanTileColumns = 32;
constexpr int kMostChainedScanColumns = 128;
constexpr int kScanTilesAcrossToWiden = 64;

// One that holds whole groups publishes nothing, and has lines of up to this many bytes.
constexpr int kWidestScanLineBytes = 512;

// Lines of up to this many columns, and no more bytes than a ragged tile's, are not cut at all. Nor are ragged lines of
// up to so many bytes, whose tiles would overlap.
constexpr int kLongestWholeScanLine = 64;
constexpr int kWholeRaggedScanLineBytes = 320;

// A narrower tree has so many levels that tiles wait for the higher ones.
constexpr int kLog2SmallestScanRadix = 4;

// In a wider one, merging a node's children takes longer than waiting for another level.
constexpr int kLog2LargestScanRadix = 6;

// A misaligned run is stored element by element. Longer ones are slower than single columns.
constexpr int kLongestMisalignedRunToStore = 4;
constexpr int kColumnLoadsInFlight = 8;

// One thread scans each run of columns if they are no longer than this, and such threads fill one part in so many of
// the card.
constexpr Index kLongestLineScan = 40;
constexpr int kCardPartsForLineScans = 6;

// A repeated stretch that is not whole runs is first laid end to end until it is, where the result has this many
// elements for each thread that the card holds.
constexpr int kElementsPerThreadToAlignRepeats = 16;

// The most runs that each thread moves through the tile of a permutation, and the most lines of its output there.
constexpr int kBoxRunsPerThread = 8;
constexpr Index kMostBoxLines = 512;

// Boxes overlap only if what they both read is at most one part in this many of a line.
constexpr Index kFewestOverlapsPerBoxLine = 6;

// Up to so many boxes that share lines of the input run together, while the cache has the sectors that they both read.
constexpr Index kMostBoxesToReadTogether = 32;

// What a broadcast repeats stays in the cache from one repeat to the next up to this size. Beyond it, blocks go through
// up to so many repeats together.
constexpr Index kCachedRepeatBytes = Index{6} << 20;
constexpr Index kMostRepeatsSideBySide = 64;

// Products of fewer terms end before a library has chosen its kernel.
constexpr Index kFewestTermsForLibrary = Index{1} << 18;

// The workspace that cuBLAS recommends from Hopper on. Small products get less, in proportion to their operands.
constexpr Index kMostBlasWorkspaceBytes = Index{32} << 20;

// Steps along the depth that a block of a split product makes at least, to outweigh writing its partial results.
constexpr int kFewestStepsPerProductSplit = 8;

// Bytes of sums for each thread of a convolution, which share the load of each weight and the finding of their place.
constexpr int kConvolvedBytesPerThread = 64;

// With more, the assembler spills sums inside the loop over the taps.
constexpr int kConvolutionLoadsInFlight = 2;

// The shared memory for a convolution's input.
constexpr int kConvolutionTileBytes = 32 << 10;

// A Fourier transform's pass costs as many terms as its radix. Beyond this, Bluestein's three transforms cost less.
constexpr Index kLargestFftRadix = 61;

// The most runs, up to `loads` wide loads in all, for an expression that reads `streams` arrays.
constexpr int runsInFlight(int loads, int streams) { return 1 << floorLog2(loads / larger(streams, 1)); }

}  // namespace Eigen::internal::gpu
