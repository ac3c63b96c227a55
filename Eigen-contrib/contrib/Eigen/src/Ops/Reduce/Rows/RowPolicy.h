// The constants that a tile of rows is planned by, chosen on an H100 and an H200.
#pragma once

#include "../../../Kernels/DeviceLimits.h"

namespace Eigen::internal::gpu {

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

struct RowPolicy {
  // The largest tile in shared memory, of which five share a multiprocessor.
  static constexpr int kLargestTileBytes = 43 << 10;

  // Fused rows that need more have large tiles, if two of those and a few bytes beside each share a multiprocessor.
  // With one, nothing hides its phases. Windows on wider lines gain too little from them.
  static constexpr int kResidentLargeTiles = 2;
  static constexpr int kBytesBesideLargeTile = 3 << 10;

  // A cluster is slow to go through a few long rows. If they lie in the cache, and one pass there gives their
  // reductions, passes are quicker where the tiles are large, or only one multiprocessor in so many would have one.
  // That holds for partial results of up to so many bytes. With views among the operands they always are.
  static constexpr int kDevicePartsForPasses = 4;
  static constexpr std::size_t kLargestAccumulatorForPasses = 8;

  // Short contiguous rows make so many tiles for each multiprocessor, so that one is read while another is worked on.
  static constexpr int kFusedTilesOfShortRows = 8;

  // Strided tiles prefetch too, if those that lie side by side span at most so many times that distance.
  static constexpr int kMostPrefetchDistancesAcross = 2;

  // Few threads for a fused tile, so that each has many elements to set against the cost of starting a pass.
  static constexpr int kLog2FusedThreads = 7;
  static constexpr int kFusedThreads = 1 << kLog2FusedThreads;
  static constexpr int kResidentFusedBlocks = 6;

  // An expression that reads only its tile, in narrow types, needs fewer registers than the assembler would take.
  static constexpr int kResidentLightFusedBlocks = 8;

  // The largest partial result of a fused reduction.
  static constexpr std::size_t kLargestFusedAccumulator = 32;

  // Elements of a strided row that a thread works on side by side, and in an expression that is light enough for more.
  static constexpr int kFusedElementsAtOnce = 4;
  static constexpr int kLightFusedElementsAtOnce = 8;

  // A mean does too little with a packet to hide the wait for it.
  static constexpr int kPacketsOfMeanAtOnce = 4;

  // Short rows that a thread goes down side by side, if their values fit so many bytes of its registers.
  static constexpr int kThinRowsAtOnce = 4;
  static constexpr std::size_t kThinRowBytes = 32;

  // Rows with a narrower stride put several groups in one warp, whose banks no order of the rows keeps apart.
  static constexpr int kFewestColumnsToReorder = 16;

  // A shorter unaligned row has too much of itself outside its whole packets, and is read by elements.
  static constexpr int kFewestUnalignedPacketsPerFusedRow = 16;

  // Packets that a thread writes after it has looked up the values that are broadcast over them.
  static constexpr int kPacketsPerHoisting = 8;

  // A cluster merges its rows in two steps from this many blocks and rows on.
  static constexpr int kFewestBlocksForTwoSteps = 4;
  static constexpr int kFewestRowsForTwoSteps = 12;

  // In the same units: starting a line that is cut from a longer one, and each doubling of a cluster.
  static constexpr int kCostOfCutLine = 4;
  static constexpr int kCostOfClusterLevel = 128;

  // Narrower tiles of unaligned lines are slower than a pass over memory for each step.
  static constexpr int kFewestSectorsOfUnalignedTile = 4;

  // A lane of a row in registers holds at most so many pieces, and elements, of each part that it keeps. With more than
  // the third, it needs the registers of two.
  static constexpr int kMostPiecesInRegisters = 4;
  static constexpr int kMostElementsInRegisters = 32;
  static constexpr int kFewElementsInRegisters = 16;
  static constexpr int kMostRegisterLanes = 1024;

  // Rows take a warp each, with twice the pieces, if a multiprocessor then has so many warps. Beyond the cache they
  // must fill those pieces so well. With more arrays in a reduction, too few such warps would fit.
  static constexpr int kFewestRowsInWarps = 12;
  static constexpr int kLargeRowsInWarpsPercent = 75;
  static constexpr std::size_t kMostStreamsOfRowsInWarps = 2;

  // Beyond the cache, rows stay in registers only if they are whole packets that fill those of so few lanes so well.
  // Narrow types, which have many elements to a lane, never do.
  static constexpr int kMostLanesOfLargeRegisterRows = 32;
  static constexpr int kLargeRegisterRowsPercent = 80;

  // Rows that are read by single elements need a sector's lanes, unless they are few. Shorter ones would leave those
  // idle.
  static constexpr int kShortestUnalignedRegisterRow = 33;

  // Rows get more lanes than that while all take at most one part in so many of the GPU.
  static constexpr int kDevicePartsForWiderRows = 4;
};

constexpr int largeTileBytes(const DeviceLimits& limits) {
  return larger(limits.shared_bytes_on_request / RowPolicy::kResidentLargeTiles - RowPolicy::kBytesBesideLargeTile, 0);
}

}  // namespace Eigen::internal::gpu
