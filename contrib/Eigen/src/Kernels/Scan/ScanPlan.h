// How a scan is shared among threads: a pure function of its shape and the card.
#pragma once

#include "../Tiles.h"
#include "../Tuning.h"

namespace Eigen::internal::gpu {

// A matrix of groups x length rows. Each column is scanned downwards, starting afresh with each group.
struct ScanShape {
  Index groups = 1;
  Index length = 1;
  Index columns = 1;
};

// A tile holds whole groups if they fit. Otherwise a group's tiles form a chain, and each looks back at those before
// it.
struct ScanPlan {
  ScanShape shape;
  Index tiles = 0;
  FastDivisor tiles_across;
  FastDivisor chain;  // tiles down a group
  TileLines lines;
  int rows = 0;              // of a tile
  int lanes = 0;             // threads down each column
  int rows_per_lane = 0;     // adjacent ones
  int log2_radix = 0;        // of the tree through which a chain looks back
  Index prefetch_ahead = 0;  // in elements, or none
  Index nodes = 0;           // in that tree

  EIGEN_GPU_HOST_DEVICE bool chained() const { return chain.divisor() > 1; }
  EIGEN_GPU_HOST_DEVICE int width() const { return lines.pitch.divisor(); }
};

// Whether a thread for each run of columns would fill the card with loads of whole cache lines.
inline bool suitsLineScan(const ScanShape& shape, int run, int element_bytes, const CardLimits& card) {
  return shape.columns * element_bytes >= kScanTileRowBytes &&
         shape.groups * divideUp(shape.columns, run) * kCardPartsForLineScans >= card.residentThreads();
}

// The elements of a tile, beside which each thread keeps two partial results.
constexpr int scanTileSize(int run, std::size_t element_bytes, std::size_t partial_bytes) {
  const auto room = static_cast<int>((kScanSharedBytes / kBlockThreads - 2 * partial_bytes) / element_bytes);
  return kBlockThreads * run * smaller(kScanRunsPerThread, room / run);
}

inline ScanPlan planScan(const ScanShape& shape, int run, int element_bytes, int tile_size, const CardLimits& card) {
  ScanPlan plan;
  plan.shape = shape;
  const int widest = smaller(kScanTileColumns, 1 << floorLog2(kScanTileRowBytes / element_bytes));
  const auto width = static_cast<int>(smaller<Index>(shape.columns, widest));
  plan.lines = {SmallDivisor(width), width == shape.columns};
  plan.tiles_across = FastDivisor(divideUp(shape.columns, width));
  plan.lanes = kBlockThreads / width;

  const int most_rows = tile_size / width;
  if (shape.length <= most_rows) {
    Index groups = smaller(most_rows / shape.length, divideUp(shape.groups, card.multiprocessors));
    if (groups > run) groups -= groups % run;
    plan.rows = static_cast<int>(groups * shape.length);
    plan.tiles = divideUp(shape.groups, groups) * plan.tiles_across.divisor();
  } else {
    const Index chain = divideUp(shape.length, most_rows - most_rows % run);
    plan.rows = static_cast<int>(roundUp(divideUp(shape.length, chain), run));
    plan.chain = FastDivisor(divideUp(shape.length, plan.rows));
    plan.tiles = shape.groups * plan.chain.divisor() * plan.tiles_across.divisor();
    if (plan.lines.adjacent) plan.prefetch_ahead = Index{card.multiprocessors} * kPrefetchedBytes / element_bytes;
    plan.log2_radix = floorLog2(plan.lanes);
    for (Index level = plan.chain.divisor(); level > 1; level = divideUp(level, 1 << plan.log2_radix))
      plan.nodes += level;
  }

  // Lanes that start an odd number of words apart keep out of each other's banks.
  const int rows_per_word = larger(4 / (element_bytes * width), 1);
  plan.rows_per_lane = static_cast<int>(divideUp(divideUp(plan.rows, plan.lanes), rows_per_word) | 1) * rows_per_word;
  return plan;
}

}  // namespace Eigen::internal::gpu
