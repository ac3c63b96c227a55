// How a scan is shared among threads: a pure function of its shape and the GPU.
#pragma once

#include <optional>

#include "../../Kernels/Tile/TileLayout.h"
#include "ScanPolicy.h"

namespace Eigen::internal::gpu {

// A matrix of groups x length rows. Each column is scanned downwards, starting afresh with each group.
struct ScanShape {
  Index groups = 1;
  Index length = 1;
  Index columns = 1;
  bool in_place = false;
};

// A tile holds whole groups if they fit. Otherwise a group's tiles form a chain, and each looks back at those before
// it.
struct ScanPlan {
  ScanShape shape;
  Index tiles = 0;
  FastDivisor tiles_across;  // of a strip
  FastDivisor chain;         // tiles down a group
  TileLayout layout;
  int rows = 0;              // of a tile
  int lanes = 0;             // threads down each column
  int rows_per_lane = 0;     // adjacent ones
  int log2_radix = 0;        // of the tree through which a chain looks back
  int log2_batch = 0;        // siblings there that one lane waits for
  Index prefetch_ahead = 0;  // in elements, or none
  int node_pitch = 0;        // nodes in a row of that tree, which has a sector at least: those that share one are slow
  Index inner_nodes = 0;     // of that tree

  // Tiles lie in courses, side by side. One kernel takes a band of courses, in a strip of the columns, and only its
  // leaves are in memory.
  Index courses = 0;
  Index band = 0;
  Index widest_strip = 0;  // in tiles
  Index first_course = 0;
  Index first_across = 0;

  EIGEN_GPU_HOST_DEVICE bool chained() const { return chain.divisor() > 1; }
  EIGEN_GPU_HOST_DEVICE int width() const { return layout.width.divisor(); }
  Index nodesAcross() const { return widest_strip * node_pitch; }
  Index leaves() const { return chained() ? band * nodesAcross() : 0; }
  Index innerNodes() const { return shape.groups * inner_nodes * nodesAcross(); }
};

inline bool hasWholeSectors(const ScanShape& shape, int element_bytes) {
  return shape.columns * element_bytes % kSectorBytes == 0;
}

struct RowScanPlan {
  int rows, length;
  int lanes;       // a power of two, or else the block
  int log2_lanes;  // rounded up
  int log2_rows;   // of a block
  int tiles;
};

// There is none unless the rows are contiguous, short and few.
inline std::optional<RowScanPlan> planRowScan(const ScanShape& shape, int packet, int packets_of_lane,
                                              const DeviceLimits& limits) {
  const Index fewest = divideUp(shape.length, Index{packet} * packets_of_lane);
  if (shape.columns != 1 || fewest > ScanPolicy::kMostRowLanes) return std::nullopt;
  const bool shares_block = 2 * fewest <= kBlockThreads;
  const auto lanes = static_cast<int>(shares_block ? 1 << ceilLog2(fewest) : roundUp(fewest, kMostLanes));
  const Index percent = ScanPolicy::mostPercentOfThreadsForRows(packet, shape.length % packet == 0);
  if (100 * shape.groups * lanes > percent * limits.residentThreads()) return std::nullopt;
  const int log2_rows = shares_block ? kLog2BlockThreads - ceilLog2(lanes) : 0;
  return RowScanPlan{static_cast<int>(shape.groups),
                     static_cast<int>(shape.length),
                     lanes,
                     ceilLog2(lanes),
                     log2_rows,
                     static_cast<int>(divideUp(shape.groups, 1 << log2_rows))};
}

enum class ScanStrategy {
  Tiles,
  Packets,  // a thread goes down each packet of columns
  Columns,  // or a few single columns
  Elements  // or one, with several rows in flight
};

// Threads can go down alone if they fill the GPU with loads of whole cache lines.
inline ScanStrategy chooseScan(const ScanShape& shape, int packet, int element_bytes, const DeviceLimits& limits) {
  const Index threads = shape.groups * divideUp(shape.columns, packet),
              size = shape.groups * shape.length * shape.columns;
  if (shape.columns * element_bytes <
          (hasWholeSectors(shape, element_bytes) ? kTileLineBytes : kBlockThreads * kWideBytes) ||
      shape.length > ScanPolicy::kLongestLineScan ||
      threads * ScanPolicy::kDevicePartsForLineScans < limits.residentThreads()) {
    const bool suits_elements =
        shape.columns * element_bytes >= kSectorBytes
            ? liesInCache(limits, size * element_bytes) && shape.length <= ScanPolicy::kLongestCachedColumn
            : size <= limits.residentThreads() && shape.length <= ScanPolicy::kLongestSmallRow;
    return suits_elements ? ScanStrategy::Elements : ScanStrategy::Tiles;
  }
  return packet <= ScanPolicy::kLongestMisalignedPacketToStore || shape.columns % packet == 0 ? ScanStrategy::Packets
                                                                                              : ScanStrategy::Columns;
}

// The elements of a tile, beside which each thread keeps two partial results.
constexpr int scanTileSize(int packet, std::size_t element_bytes, std::size_t accumulator_bytes) {
  const auto room =
      static_cast<int>((ScanPolicy::kSharedBytes / kBlockThreads - 2 * accumulator_bytes) / element_bytes);
  return kBlockThreads * packet * smaller(ScanPolicy::kPacketsPerThread, room / packet);
}

// Bands and strips are as large as keeps the trees small beside the input.
inline void cutIntoBands(ScanPlan& plan, int element_bytes, int node_bytes) {
  const ScanShape& shape = plan.shape;
  const Index all_across = plan.layout.tilesAcross();
  plan.tiles_across = FastDivisor(all_across);
  plan.band = plan.courses;
  if (!plan.chained()) return;
  const Index affordable = affordableBytes(shape.groups * shape.length * shape.columns, element_bytes) /
                           (plan.node_pitch * Index{node_bytes});
  const Index siblings = smaller(Index{1} << plan.log2_radix, plan.chain.divisor());
  const Index inner = shape.groups * plan.inner_nodes;
  const Index widest = larger<Index>(affordable / (inner + smaller(plan.courses, inner + 2 * siblings)), 1);
  plan.tiles_across = FastDivisor(divideUp(all_across, divideUp(all_across, widest)));
  plan.widest_strip = plan.tiles_across.divisor();
  const Index most = affordable / plan.widest_strip - inner;
  if (most >= plan.courses) return;
  plan.band = divideUp(plan.courses, divideUp(plan.courses, larger<Index>(most - siblings, 1))) + siblings - 1;
}

// The columns of a tile: all of them, or whole sectors.
inline int scanTileWidth(const ScanShape& shape, int packet, int element_bytes, int tile_size) {
  const bool unaligned = !hasWholeSectors(shape, element_bytes);
  const auto columnsIn = [&](int bytes) { return 1 << floorLog2(bytes / element_bytes); };
  const auto holdsGroup = [&](int width) {
    return shape.length * pitchOfTile(shape.columns, width, packet, false) <= tile_size;
  };
  const int most = smaller(columnsIn(ScanPolicy::kWidestLineBytes), kBlockThreads);
  const int whole = shape.length * shape.columns <= tile_size ? most
                    : unaligned ? smaller(ScanPolicy::kWholeUnalignedLineBytes / element_bytes, kBlockThreads)
                                : smaller(ScanPolicy::kLongestWholeLine, kUnalignedTileLineBytes / element_bytes);
  if (shape.columns <= whole) return static_cast<int>(shape.columns);

  int width = unaligned ? columnsIn(kTileLineBytes) : smaller(ScanPolicy::kTileColumns, columnsIn(kTileLineBytes));
  if (holdsGroup(width)) {
    while (width < most && holdsGroup(2 * width)) width *= 2;
  } else if (width < ScanPolicy::kMostChainedColumns &&
             shape.columns >= Index{ScanPolicy::kTilesAcrossToWiden} * width) {
    width *= 2;
  }
  // As narrow as needs no more tiles.
  const int sector = elementsPerSector(packet);
  const int overlap = unaligned ? sector : 0;
  const Index across = divideUp(shape.columns - overlap, width - overlap);
  return static_cast<int>(smaller(roundUp(divideUp(shape.columns - overlap, across) + overlap, sector), shape.columns));
}

// It is for no band until nextBand().
inline ScanPlan planScan(const ScanShape& shape, int packet, int element_bytes, int node_bytes, int tile_size,
                         const DeviceLimits& limits) {
  ScanPlan plan;
  plan.shape = shape;
  const int width = scanTileWidth(shape, packet, element_bytes, tile_size);
  plan.node_pitch = larger(width, kSectorBytes / node_bytes);
  const int pitch = pitchOfTile(shape.columns, width, packet, false);
  plan.lanes = kBlockThreads / width;

  const int most_rows = tile_size / pitch;
  if (shape.length <= most_rows) {
    const Index fewest_courses = divideUp(limits.multiprocessors, divideUp(shape.columns, width));
    const Index groups = smaller(most_rows / shape.length, divideUp(shape.groups, fewest_courses));
    plan.rows = static_cast<int>(groups * shape.length);
    plan.courses = divideUp(shape.groups, groups);
  } else {
    const Index wanted_tiles = larger(limits.multiprocessors * ScanPolicy::kBusyPercent / 100, 1);
    const Index packets =
        larger<Index>(divideUp(shape.groups * shape.length * shape.columns, wanted_tiles * kBlockThreads * packet),
                      ScanPolicy::kFewestPacketsPerThread);
    const Index liked_rows = smaller<Index>(most_rows, packets * kBlockThreads * packet / pitch);
    const Index chain = divideUp(shape.length, liked_rows - liked_rows % packet);
    plan.rows = static_cast<int>(roundUp(divideUp(shape.length, chain), packet));
    plan.chain = FastDivisor(divideUp(shape.length, plan.rows));
    plan.courses = shape.groups * plan.chain.divisor();
    if (width == shape.columns) plan.prefetch_ahead = Index{limits.multiprocessors} * kPrefetchedBytes / element_bytes;
    plan.log2_radix = clampTo(floorLog2(plan.lanes), ScanPolicy::kLog2SmallestRadix, ScanPolicy::kLog2LargestRadix);
    plan.log2_batch = plan.lanes <= ScanPolicy::kFewLanes || plan.lanes >= ScanPolicy::kManyLanes
                          ? ScanPolicy::kLog2LargestBatch
                          : ScanPolicy::kLog2SmallestBatch;
    for (Index level = plan.chain.divisor(); (level = divideUp(level, 1 << plan.log2_radix)) > 1;)
      plan.inner_nodes += level;
  }
  plan.layout = layOutTile(shape.columns, plan.rows, width, pitch, packet, kBlockThreads, !shape.in_place);
  cutIntoBands(plan, element_bytes, node_bytes);

  // Lanes that start an odd number of words apart keep out of each other's banks.
  const int rows_per_word = larger(4 / (element_bytes * width), 1);
  plan.rows_per_lane = static_cast<int>(divideUp(divideUp(plan.rows, plan.lanes), rows_per_word) | 1) * rows_per_word;
  return plan;
}

// Returns false after the last. A band never ends between siblings.
inline bool nextBand(ScanPlan& plan) {
  plan.first_course += plan.tiles / plan.tiles_across.divisor();
  const Index strip_end = plan.first_across + plan.tiles_across.divisor();
  if (plan.first_course == plan.courses && strip_end < plan.layout.tilesAcross()) {
    plan.first_course = 0;
    plan.first_across = strip_end;
    plan.tiles_across = FastDivisor(smaller(plan.tiles_across.divisor(), plan.layout.tilesAcross() - strip_end));
  }
  Index end = smaller(plan.first_course + plan.band, plan.courses);
  end -= end % plan.chain.divisor() % (Index{1} << plan.log2_radix);
  plan.tiles = (end - plan.first_course) * plan.tiles_across.divisor();
  return plan.tiles > 0;
}

}  // namespace Eigen::internal::gpu
