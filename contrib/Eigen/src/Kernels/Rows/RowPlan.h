// How blocks and threads share rows that are held in shared memory: a pure function of its shape and the card.
#pragma once

#include "../../Primitives/WideAccess.h"
#include "../../Runtime/Cluster.h"
#include "../Staging/TileLayout.h"
#include "../Tuning.h"
#include "RowOrder.h"

namespace Eigen::internal::gpu {

// A row is what one result of a reduction covers. Its elements are `stride` apart, with other rows' in between.
struct RowShape {
  Index rows = 0;
  Index length = 0;
  Index stride = 1;
};

// A group is `stride` rows side by side. A tile holds several groups, or some rows of one. If those are too long, each
// block of a cluster holds a segment of them.
struct RowPlan {
  RowShape shape;
  Index groups = 0;
  Index tiles = 0;  // none if the rows do not fit
  FastDivisor tiles_across;
  TileLayout layout;
  int groups_per_tile = 1;
  int segment = 0;
  int log2_cluster = 0;
  int log2_lanes = 0;    // threads for each row, in each block
  bool by_runs = false;  // a thread takes runs of a contiguous row, not single elements
  bool thin = false;     // see ThinRows
  RowOrder order;
  int places = 0;  // of each array in the tile
  int tile_bytes = 0;
  Index prefetch_ahead = 0;  // in elements, or none

  // After the tile, a cluster's blocks keep two turns of partial results: one from each block for each row in a round.
  int rows_at_once = 0;
  int bytes_per_row_and_turn = 0;
  EIGEN_GPU_HOST_DEVICE int bytesOfTurn() const { return rows_at_once * bytes_per_row_and_turn; }
  int sharedBytes() const { return tile_bytes + 2 * bytesOfTurn(); }
};

struct RowTraits {
  int run;
  int place_bytes;  // of all the arrays in the tile
  int most_blocks;  // that can form a cluster
  int log2_threads;
  bool merges;       // otherwise a row has one lane
  bool may_overlap;  // see layOutTile
  RowCosts costs;
  int partial_bytes;  // the largest that a cluster exchanges
};

namespace row_plan {

// The rows whose segments fit `bytes`: whole groups, or else whole sectors of columns.
inline Index rowsFitting(const RowPlan& plan, const RowTraits& traits, int bytes) {
  const Index stride = plan.shape.stride;
  const int spare = (kWideBytes + 2 * traits.run) * traits.place_bytes;
  const int room = (bytes - spare) / (plan.segment * traits.place_bytes + 2 * plan.bytes_per_row_and_turn);
  const Index pitch = stride > room ? stride : pitchOfTile(stride, static_cast<int>(stride), traits.run, stride > 1);
  if (pitch <= room) return room / pitch * stride;
  const int columns = room - traits.run - static_cast<int>(stride & (traits.run - 1));
  return larger(columns, 0) & -elementsPerSector(traits.run);
}

// Returns the fewest rows that a tile should have, or zero if none fit.
inline Index cutIntoSegments(RowPlan& plan, const RowTraits& traits) {
  const RowShape& shape = plan.shape;
  const bool whole_sectors = shape.stride % elementsPerSector(traits.run) == 0;
  const int line = (whole_sectors ? kTileLineBytes : kRaggedTileLineBytes) / kWideBytes * traits.run;
  for (;; ++plan.log2_cluster) {
    const Index segment = divideUp(shape.length, 1 << plan.log2_cluster);
    plan.segment = static_cast<int>(plan.log2_cluster > 0 ? roundUp(segment, traits.run) : segment);
    plan.bytes_per_row_and_turn = plan.log2_cluster > 0 ? traits.partial_bytes << plan.log2_cluster : 0;
    const Index fitting = rowsFitting(plan, traits, kLargestTileBytes);
    if (fitting >= shape.stride) return shape.stride;
    if (fitting >= line) return line;
    // A wide cluster exchanges more and waits longer for room, which somewhat wider lines do not make up for.
    if (1 << plan.log2_cluster == kMostClusterBlocks && 4 * fitting >= (whole_sectors ? 2 : 3) * line) return fitting;
    if (2 << plan.log2_cluster > traits.most_blocks) {
      return whole_sectors || fitting >= Index{kFewestSectorsOfRaggedTile} * elementsPerSector(traits.run) ? fitting
                                                                                                           : 0;
    }
  }
}

// About the instructions of each thread, for one row.
inline int costOfRow(const RowPlan& plan, int log2_lanes, const RowTraits& traits) {
  const int run = traits.run;
  const RowCosts& costs = traits.costs;
  const int at_once = plan.by_runs ? run : 1;
  const int lanes = 1 << log2_lanes;
  int element = costs.element;
  const Index adjacent = plan.shape.stride * lanes * at_once;
  if (adjacent < 8 * run) {  // a warp spans groups, which may start in the same banks, or next to each other
    const auto group = static_cast<int>(plan.segment * plan.shape.stride);
    const int apart = adjacent > at_once && plan.by_runs ? 8 * run : smaller(group & -group, 8 * run);
    element += larger(apart / static_cast<int>(adjacent) - 1, 0) * costs.bank_clash;
  }
  const int elements = (((plan.segment - 1) / at_once >> log2_lanes) + 1) * at_once;
  const int edges = plan.by_runs && plan.shape.length % run != 0 ? 2 * (((run - 2) >> log2_lanes) + 1) : 0;
  return (elements + edges) * element + costs.row + (log2_lanes + (log2_lanes > 5 ? 5 : 0)) * costs.merge;
}

// Picks the lanes that cost least for each row, and returns the rows for a tile: up to `most`, in full rounds.
inline int chooseLanes(RowPlan& plan, int fewest, int most, const RowTraits& traits) {
  const auto stride = static_cast<int>(smaller<Index>(plan.shape.stride, most + 1));
  int best_rows = 0;
  Index best_cost = 0;
  for (int log2_lanes = 0;
       log2_lanes <= (traits.merges ? traits.log2_threads : 0) && 1 << log2_lanes < 2 * plan.segment; ++log2_lanes) {
    const int per_round = 1 << (traits.log2_threads - log2_lanes);
    int rows = larger(most >= per_round ? most & -per_round : most, fewest);
    rows = rows >= stride ? rows - rows % stride : rows & -elementsPerSector(traits.run);
    const int rounds = (rows + per_round - 1) >> (traits.log2_threads - log2_lanes);
    const Index cost = Index{rounds} * costOfRow(plan, log2_lanes, traits);
    if (best_rows == 0 || cost * best_rows < best_cost * rows) {
      plan.log2_lanes = log2_lanes;
      best_rows = rows;
      best_cost = cost;
    }
  }
  return best_rows;
}

// The rows of a tile in which each thread takes several at once, in about full rounds; none if too few fit.
inline int thinRows(const RowPlan& plan, int fewest, int liked, const RowTraits& traits) {
  if (plan.log2_lanes > 0 || plan.log2_cluster > 0 || plan.by_runs) return 0;
  const int round = kThinRowsAtOnce << traits.log2_threads;
  const auto fitting = static_cast<int>(rowsFitting(plan, traits, kLargestTileBytes));
  int rows = (liked + round / 2) & -round;
  rows = larger(rows > fitting ? rows - round : rows, fewest);
  if (rows >= plan.shape.stride) rows -= rows % static_cast<int>(plan.shape.stride);
  return 4 * rows >= 3 * round ? rows : 0;
}

// Reorders the rows where that costs neither a round nor too much room.
inline void orderRows(RowPlan& plan, int rows, const RowTraits& traits) {
  const int per_round = 1 << (traits.log2_threads - plan.log2_lanes);
  const RowOrder order = RowOrder::forPitch(plan.layout.pitch, plan.log2_lanes);
  plan.rows_at_once = smaller(order.slotsFor(rows), per_round);
  if (traits.run * 4 == kWideBytes && plan.shape.stride >= kFewestColumnsToReorder &&
      order.slotsFor(rows) <= roundUp(rows, per_round) && plan.sharedBytes() <= kLargestTileBytes) {
    plan.order = order;
  } else {
    plan.rows_at_once = smaller(rows, per_round);
  }
}

}  // namespace row_plan

inline RowPlan planRowTiles(const RowShape& shape, const RowTraits& traits, const CardLimits& card) {
  if (shape.length > Index{kLargestTileBytes} * traits.most_blocks) return {};
  RowPlan plan;
  plan.shape = shape;
  plan.groups = shape.rows / shape.stride;
  plan.by_runs = shape.stride == 1 && traits.run > 1 &&
                 (shape.length % traits.run == 0 || shape.length >= Index{kFewestRaggedRunsPerFusedRow} * traits.run);
  const Index fewest = row_plan::cutIntoSegments(plan, traits);
  if (fewest == 0) return {};
  const Index liked =
      smaller(row_plan::rowsFitting(plan, traits, traits.costs.tile_bytes), divideUp(shape.rows, card.multiprocessors));
  const Index most = plan.log2_cluster > 0 ? fewest : larger(fewest, liked);
  int rows = row_plan::chooseLanes(plan, static_cast<int>(fewest), static_cast<int>(most), traits);
  const int thin_rows = row_plan::thinRows(plan, static_cast<int>(fewest), static_cast<int>(most), traits);
  plan.thin = thin_rows > 0;
  if (plan.thin) rows = thin_rows;

  const auto width = static_cast<int>(smaller<Index>(rows, shape.stride));
  plan.groups_per_tile = rows / width;
  const int lines = plan.groups_per_tile * plan.segment;
  const int pitch = pitchOfTile(shape.stride, width, traits.run, shape.stride > 1);
  plan.layout = layOutTile(shape.stride, lines, width, pitch, traits.run, 1 << traits.log2_threads, traits.may_overlap);
  plan.tiles_across = FastDivisor(plan.layout.tilesAcross());
  plan.tiles = divideUp(plan.groups, plan.groups_per_tile) * plan.tiles_across.divisor() << plan.log2_cluster;
  plan.places = static_cast<int>(roundUp(plan.layout.placesFor(lines, traits.run), kWideBytes));
  plan.tile_bytes = plan.places * traits.place_bytes;
  row_plan::orderRows(plan, rows, traits);
  if (plan.layout.flat) plan.prefetch_ahead = Index{card.multiprocessors} * kPrefetchedBytes / traits.place_bytes;
  return plan;
}

template <typename Log>
void logRowPlan(const Log& log, const char* strategy, const RowPlan& plan) {
  log.log(strategy, "length", plan.shape.length, "stride", plan.shape.stride, "rows a tile",
          plan.groups_per_tile * plan.layout.width.divisor(), "lanes", 1 << plan.log2_lanes, "cluster",
          1 << plan.log2_cluster, "tiles", plan.tiles);
}

}  // namespace Eigen::internal::gpu
