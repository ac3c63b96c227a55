// The constants that a scan is planned by, chosen on an H100.
#pragma once

#include "../../Kernels/DeviceLimits.h"

namespace Eigen::internal::gpu {

struct ScanPolicy {
  // Packets that each thread copies to a scan's tile. A tile waits for those before it, so it must be large to pay for
  // that.
  static constexpr int kPacketsPerThread = 10;
  static constexpr int kSharedBytes = 44 << 10;  // with its partial results: five such blocks share a multiprocessor

  // In a small tensor it has fewer, down to these, until this share of the multiprocessors have a tile.
  static constexpr int kFewestPacketsPerThread = 2;
  static constexpr int kBusyPercent = 75;

  // A scan's tile has few enough columns that it is tall and publishes little. It has twice as many, up to the second,
  // where the third such tiles still lie side by side, so that few of a chain's are in flight at once.
  static constexpr int kTileColumns = 32;
  static constexpr int kMostChainedColumns = 128;
  static constexpr int kTilesAcrossToWiden = 64;

  // One that holds whole groups publishes nothing, and has lines of up to this many bytes.
  static constexpr int kWidestLineBytes = 512;

  // Lines of up to this many columns, and no more bytes than an unaligned tile's, are not cut at all. Nor are unaligned
  // lines of up to so many bytes, whose tiles would overlap.
  static constexpr int kLongestWholeLine = 64;
  static constexpr int kWholeUnalignedLineBytes = 320;

  // A narrower tree has so many levels that tiles wait for the higher ones.
  static constexpr int kLog2SmallestRadix = 4;

  // In a wider one, merging a node's children takes longer than waiting for another level.
  static constexpr int kLog2LargestRadix = 7;

  // A lane waits for a batch of siblings, which is large only where a column has so few lanes, or so many.
  static constexpr int kLog2SmallestBatch = 2;
  static constexpr int kLog2LargestBatch = 3;
  static constexpr int kFewLanes = 7;
  static constexpr int kManyLanes = 40;

  // A misaligned packet is stored element by element. Longer ones are slower than single columns.
  static constexpr int kLongestMisalignedPacketToStore = 4;
  static constexpr int kColumnLoadsInFlight = 8;

  // One thread scans each packet of columns if they are no longer than this, and such threads fill one part in so many
  // of the GPU.
  static constexpr Index kLongestLineScan = 40;
  static constexpr int kDevicePartsForLineScans = 6;

  // A row stays in the registers of up to so many threads. That takes more instructions than a tile, so all the threads
  // may fill the GPU only a few times, and fewer where packets are misaligned, above all those of narrow types.
  static constexpr int kMostRowLanes = 1024;
  static constexpr Index mostPercentOfThreadsForRows(int packet, bool whole_packets) {
    return whole_packets ? 300 : packet <= 4 ? 200 : 50;
  }

  // A tile is slow to go through an epilogue, so more rows stay in registers if there is one.
  static constexpr int packetsOfLane(int packet, bool has_epilogue) { return has_epilogue && packet <= 4 ? 2 : 1; }

  // A tile takes long to start. So a thread scans a single column in the cache up to the first length, and a row of a
  // small tensor up to the second, though it then writes parts of sectors.
  static constexpr Index kLongestCachedColumn = 24;
  static constexpr Index kLongestSmallRow = 16;
};

}  // namespace Eigen::internal::gpu
