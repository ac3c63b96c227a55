// The constants that a reduction is planned by, chosen on an H100 and an H200.
#pragma once

#include "../../../Kernels/DeviceLimits.h"

namespace Eigen::internal::gpu {

struct ReducePolicy {
  // Wide loads that a thread of a reduction has in flight: with 1024 resident threads, twice what saturates the memory.
  static constexpr int kLoadsInFlight = 4;

  // A reduction that maps its indices has half the blocks, with twice the registers and twice the loads for each
  // thread. That halves the cost of starting a batch, and few such kernels spill.
  static constexpr int kResidentMappingBlocks = kResidentBlocks / 2;
  static constexpr int kMappedLoadsInFlight = 2 * kLoadsInFlight;

  // Batches of loads that a thread should make, so that merging its partial result is a small part of its work. The
  // second is enough along a row whose packets are a power of two, since none of its batches is half empty.
  static constexpr int kBatchesPerThread = 6;
  static constexpr int kWholeBatchesPerThread = 2;

  // With few resident blocks nothing hides their starts and ends, so a row has more batches, down to so many lanes.
  static constexpr int kBatchesPerMappingThread = 8;
  static constexpr int kFewestMappingLanes = 16;

  // Times that split rows in segments fill the GPU, so that the last blocks leave little of it idle. Others fill it at
  // least once.
  static constexpr int kWavesOfSegmentedRows = 2;

  // The same for unaligned columns of a view. A block whose packets cross a boundary takes twice as long as the others.
  static constexpr int kWavesOfUnalignedViews = 4;

  // Multiprocessors differ in speed, and misaligned rows are slower than others. So long rows fill the GPU up to this
  // many times, while a block still reads the second for each byte of its partial result.
  static constexpr int kMostWavesOfRows = 8;
  static constexpr Index kBytesOfBlockPerPartialByte = 15000;

  // A row that holds a handful of such splits has up to this many, so that the resident blocks read few rows at a time.
  // Reads are slower when they range over more than about 512 MB at once.
  static constexpr Index kSplitsOfLongRows = 16;
  static constexpr Index kFewestBytesPerLongSplit = Index{32} << 10;

  // Up to this many splits fill the GPU badly when their number is just rounded down. Rows round it to the nearest.
  // Columns take more, up to the second, until their waves of blocks are as full as the third.
  static constexpr int kHandfulOfSplits = 4;
  static constexpr int kMostSplitsForFullWaves = 8;
  static constexpr int kFullWavesPercent = 90;

  // Batches that a thread makes in the time that a second kernel takes. Shorter work is not split.
  static constexpr int kBatchesWorthALaunch = 4;

  // The same for starting a block and merging its lanes.
  static constexpr int kBatchesWorthABlock = 3;

  // Packets side by side in a block that reduces columns: a warp's worth. Wider tiles need more splits.
  static constexpr int kPacketsAcrossColumns = 32;

  // Rows of fewer packets than this have too few for each lane, and go through shared memory instead. The second is for
  // partial results of several words, which cost more to merge. The third is for rows that one thread must reduce, of
  // which a tile needs many.
  static constexpr int kFewestPacketsPerRow = 384;
  static constexpr int kFewestPacketsPerHeavyRow = 2048;
  static constexpr int kFewestPacketsPerUnsharedRow = 96;

  // A tile is slower to fill through a view. Narrow elements gain even less from one if they come through a view, are
  // widened first, or go into a variance. The third is for those last two, where a row is whole packets.
  static constexpr int kFewestPacketsPerMappedRow = 128;
  static constexpr int kFewestPacketsPerNarrowRow = 16;
  static constexpr int kFewestPacketsPerWholeNarrowRow = 4;

  // Short rows make so many tiles for each multiprocessor, so that one is read while another is reduced.
  static constexpr int kTilesOfShortRows = 4;

  // A row that is alone in a smaller tile leaves each thread too little to do.
  static constexpr int kFewestBytesOfLoneRow = 20 << 10;

  // Shorter segments waste too much of each page that they touch, unless the next group's is read with them.
  static constexpr int kFewestPacketsPerLongSegment = 24;

  // The lanes along a segment are halved, down to the first, until they are busy for the second's share of its chunks.
  static constexpr int kFewestLanesAlongSegment = 4;
  static constexpr int kFullestPercent = 80;

  // A block that reduces columns spends most of its time on starting and ending, unless there are more rows than this.
  // The second is for a long packet of partial results of several words.
  static constexpr int kMostRowsOfThinColumns = 32;
  static constexpr int kMostRowsOfThinHeavyColumns = 256;

  // In the cache a tile takes longer to start than strides do to go down so many rows, or along a row of the second.
  static constexpr int kMostRowsOfThinOutputs = 12;
  static constexpr int kLongestThinRow = 4;

  // Segments in the cache that are no whole packets are read by single elements. Unless the tensor is small or has
  // views, they must fill a sector, and be shorter than this.
  static constexpr int kLongestSegmentOfElements = 1024;

  // Wide, unaligned columns are read as aligned packets of several rows, if a thread then has so many of those to go
  // down.
  static constexpr int kFewestStepsOfRowsApart = 256;

  // With this many, short segments that lie side by side are read as columns, and reduced afterwards. Two are enough
  // where a segment is less than a packet.
  static constexpr int kFewestSegmentsAsColumns = 3;

  // A thread reduces an output by itself if that has at most so many elements, along axes that lie apart. It has a few
  // loads of single elements in flight. With longer stretches than these, a warp's loads would touch too many cache
  // lines.
  static constexpr int kLargestPatch = 64;
  static constexpr int kPatchLoadsInFlight = 8;
  static constexpr int kLongestPatchRowBytes = 32;

  // A few segments are first merged, two at a time, and then reduced as a tile. That suits short ones
  // whose rows have this many bytes for each segment, and so would take long to reduce after being read as columns. It
  // also suits longer ones of unaligned columns, up to so many packets wide, if a group has too few packets to occupy a
  // block.
  static constexpr int kSegmentsAtOnce = 2;
  static constexpr int kFewestRowBytesPerMergedSegment = 12;
  static constexpr int kMostPacketsAcrossMergedSegments = 4;
  static constexpr int kMostPacketsOfMergedGroup = 2048;

  // Rows that a thread loads together where a permutation computes its own input. With more, it has too few columns.
  static constexpr int kRowsOfColumnAtOnce = 2;

  // A thread of a small reduction takes one batch of elements where it can, and at most a few.
  static constexpr int kSmallLoadsInFlight = 8;
  static constexpr int kSmallMappedLoadsInFlight = 2;  // a view's code is long, and here it runs only once
  static constexpr int kMostSmallBatches = 2;
  static constexpr int kLargestBlock = 1024;

  // More lanes than this down the columns of a small tensor would use too little of each sector of memory.
  // That costs nothing if it has an element for only one part in so many of the GPU's threads. Twice as many
  // are still quicker than packets that are misaligned.
  static constexpr int kLog2MostLanesDownSmallColumns = 2;
  static constexpr Index kDevicePartsForTinyColumns = 4;

  // Columns that lie in the cache. A tile is a cache line wide, and down to a sector until so many multiprocessors have
  // one. Where that is not enough, it is split if it has more than so many packets.
  static constexpr int kLog2MostPacketsAcrossCached = 3;
  static constexpr int kCachedBlocksPercent = 33;
  static constexpr int kMostPacketsOfUnsplitTile = 8192;
  static constexpr int kFewestCachedThreads = 128;

  // Rows in the cache are read by single elements if they are so long, with at least a sector's lanes, and a thread has
  // at most so many for each byte of their type.
  static constexpr int kShortestCachedRow = 24;
  static constexpr int kShortestWholeCachedRow = 96;
  static constexpr int kLog2FewestLanesOfCachedRow = 3;
  static constexpr int kCachedRowElementsPerByte = 20;

  // Rows of at least so many whole packets are read as those, with at most so many for a lane. Either way, a partial
  // result has at most so many bytes.
  static constexpr int kFewestPacketsOfCachedRow = 2;
  static constexpr int kMostCachedPacketsOfLane = 32;
  static constexpr int kLargestAccumulatorOfCachedRow = 8;

  // Aligned batches of up to so many packets have a loop of their own. One array's rows gain nothing from it.
  static constexpr int kMostPacketsOfAlignedBatch = 4;
  static constexpr int kFewestStreamsOfAlignedRows = 2;

  // Clusters of so many of the largest blocks leave multiprocessors over, and only this share of the GPU runs at once.
  static constexpr int kFewestBlocksOfWideCluster = 4;
  static constexpr int kWideClustersPercent = 85;

  // Other rows in the cache fill one part in so many of the GPU, since more blocks only take longer to start. They
  // go through shared memory only if they have fewer packets than the second, or if those are not whole, the third.
  static constexpr int kDevicePartsForCachedRows = 4;
  static constexpr int kFewestPacketsPerCachedRow = 4;
  static constexpr int kFewestPacketsPerUnalignedCachedRow = 32;

  // With fewer lanes, and more than a batch for each, a warp's load would touch too many lines of the cache.
  static constexpr int kFewestLanesOfCachedPackets = 4;

  // All the elements of views are read by strides in the cache, and beyond it if there are so many arrays. A thread
  // takes a piece in each turn: a few in one block, and otherwise as many as give a multiprocessor so many blocks, up
  // to the last.
  static constexpr int kFewestStreamsOfLargeAffine = 2;
  static constexpr int kMostAffineTurnsUnsplit = 2;
  static constexpr int kAffineBlocks = 8;
  static constexpr int kMostAffineTurns = 16;

  // The last two for a kernel that also stores, whose blocks should start at once or else be short.
  static constexpr int kAffineBlocksThatStore = kResidentBlocks;
  static constexpr int kMostAffineTurnsThatStore = 4;

  // A larger copy of a shuffle might not fit beside the user's tensors.
  static constexpr Index kMostBytesTransposedAhead = Index{1} << 30;

  // The most bytes of partial results that the reductions of one kernel keep together.
  static constexpr std::size_t kLargestJointAccumulator = 64;
};

}  // namespace Eigen::internal::gpu
