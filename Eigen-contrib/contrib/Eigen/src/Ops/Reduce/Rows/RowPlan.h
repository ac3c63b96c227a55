// How blocks and threads share rows that are held in shared memory: a pure function of its shape and the GPU.
#pragma once

#include <optional>

#include "../../../Kernels/Tile/TileLayout.h"
#include "../../../Primitives/Thread/WideAccess.h"
#include "../../../Runtime/Vendor/Cluster.h"
#include "RowOrder.h"
#include "RowPolicy.h"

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
  Index tiles = 0;
  FastDivisor tiles_across;
  TileLayout layout;
  int groups_per_tile = 1;
  int segment = 0;
  int log2_cluster = 0;
  int log2_lanes = 0;       // threads for each row, in each block
  bool by_packets = false;  // a thread takes packets of a contiguous row, not single elements
  bool thin = false;        // see ThinRows
  RowOrder order;
  int places = 0;  // of each array in the tile
  int tile_bytes = 0;

  // The tiles of some groups together ask for a stretch of memory this far ahead of those, each for its share.
  Index prefetch_ahead = 0;  // in elements, or none
  int prefetch_share = 0;

  // After the tile, a cluster's blocks keep two turns of partial results for the rows in a round: see ClusterExchange.
  int rows_at_once = 0;
  bool in_two_steps = false;
  int accumulator_bytes = 0;
  int bytes_of_turn = 0;
  int sharedBytes() const { return tile_bytes + 2 * bytes_of_turn; }
  bool isLarge() const { return sharedBytes() > RowPolicy::kLargestTileBytes; }
};

struct RowTraits {
  int packet;
  int place_bytes;  // of all the arrays in the tile
  int most_blocks;  // that can form a cluster
  int log2_threads;
  bool merges;       // otherwise a row has one lane
  bool may_overlap;  // see layOutTile
  RowCosts costs;
  int accumulator_bytes;             // the largest that a cluster exchanges
  int large_tile_bytes = 0;          // for groups that fit no others
  int tiles_per_multiprocessor = 1;  // if they keep enough rows to be thin
};

namespace row_plan {

// What a block receives in one turn of an exchange for so many rows.
inline int bytesOfTurn(const RowPlan& plan, int rows, const RowTraits& traits) {
  const int blocks = 1 << plan.log2_cluster;
  return blocks == 1 ? 0 : traits.accumulator_bytes * (plan.in_two_steps ? rows + blocks : rows * blocks);
}

// The rows whose segments fit `bytes`: whole groups, or else whole sectors of columns.
inline Index rowsFitting(const RowPlan& plan, const RowTraits& traits, int bytes) {
  const Index stride = plan.shape.stride;
  const int spare = (kWideBytes + 2 * traits.packet) * traits.place_bytes + 2 * bytesOfTurn(plan, 0, traits);
  const int exchanged = bytesOfTurn(plan, 1, traits) - bytesOfTurn(plan, 0, traits);
  const int room = (bytes - spare) / (plan.segment * traits.place_bytes + 2 * exchanged);
  const Index pitch = stride > room ? stride : pitchOfTile(stride, static_cast<int>(stride), traits.packet, stride > 1);
  if (pitch <= room) return room / pitch * stride;
  const int columns = room - traits.packet - static_cast<int>(stride & (traits.packet - 1));
  return larger(columns, 0) & -elementsPerSector(traits.packet);
}

inline void cutIntoSegments(RowPlan& plan, int log2_cluster, const RowTraits& traits) {
  const Index segment = divideUp(plan.shape.length, 1 << log2_cluster);
  plan.log2_cluster = log2_cluster;
  plan.segment = static_cast<int>(log2_cluster > 0 ? roundUp(segment, traits.packet) : segment);
  plan.in_two_steps = 1 << log2_cluster >= RowPolicy::kFewestBlocksForTwoSteps &&
                      plan.shape.stride >= RowPolicy::kFewestRowsForTwoSteps;
}

// About the instructions of each thread, for one row.
inline int costOfRow(const RowPlan& plan, int log2_lanes, const RowTraits& traits) {
  const int packet = traits.packet;
  const RowCosts& costs = traits.costs;
  const int at_once = plan.by_packets ? packet : 1;
  const int lanes = 1 << log2_lanes;
  int element = costs.element;
  const Index adjacent = plan.shape.stride * lanes * at_once;
  if (adjacent < 8 * packet) {  // a warp spans groups, which may start in the same banks, or next to each other
    const auto group = static_cast<int>(plan.segment * plan.shape.stride);
    const int apart = adjacent > at_once && plan.by_packets ? 8 * packet : smaller(group & -group, 8 * packet);
    element += larger(apart / static_cast<int>(adjacent) - 1, 0) * costs.bank_clash;
  }
  const int elements = (((plan.segment - 1) / at_once >> log2_lanes) + 1) * at_once;
  const int edges = plan.by_packets && plan.shape.length % packet != 0 ? 2 * (((packet - 2) >> log2_lanes) + 1) : 0;
  return (elements + edges) * element + costs.row + (log2_lanes + (log2_lanes > 5 ? 5 : 0)) * costs.merge;
}

// As many as let a block take these rows in one round, since each costs a cluster an exchange.
inline int log2LanesForOneRound(Index rows, const RowTraits& traits) {
  return larger(traits.log2_threads - ceilLog2(rows), 0);
}

// Of all the tiles of one group, if each has so many rows.
inline Index costOfGroup(const RowPlan& plan, Index rows, const RowTraits& traits) {
  const Index stride = plan.shape.stride;
  const int sector = elementsPerSector(traits.packet);
  const int overlap = rows < stride && stride % sector != 0 ? sector : 0;
  const Index rounds = ((rows - 1) >> traits.log2_threads) + 1;
  const Index passes =
      costOfRow(plan, log2LanesForOneRound(rows, traits), traits) + plan.log2_cluster * RowPolicy::kCostOfClusterLevel;
  const Index moving =
      plan.segment * (rows * traits.place_bytes / kWideBytes + (rows < stride ? RowPolicy::kCostOfCutLine : 0));
  return divideUp(stride - overlap, rows - overlap) * (rounds * passes + moving) << plan.log2_cluster;
}

// Cuts the rows into segments, and returns the fewest that a tile should have, or zero if none fit. Where one block
// cannot hold lines of a good length, a wider cluster is weighed against shorter lines.
inline Index chooseCluster(RowPlan& plan, const RowTraits& traits) {
  const Index stride = plan.shape.stride;
  const int sector = elementsPerSector(traits.packet);
  const bool unaligned = stride % sector != 0;
  const Index line =
      smaller<Index>(stride, (unaligned ? kUnalignedTileLineBytes : kTileLineBytes) / kWideBytes * traits.packet);
  struct {
    Index rows = 0;
    Index cost = 0;
    int log2_cluster = 0;
  } best;
  const auto weigh = [&](Index rows) {
    const Index cost = costOfGroup(plan, rows, traits);
    if (best.rows == 0 || cost < best.cost) best = {rows, cost, plan.log2_cluster};
  };
  for (int log2_cluster = 0; 1 << log2_cluster <= traits.most_blocks && best.rows < stride; ++log2_cluster) {
    cutIntoSegments(plan, log2_cluster, traits);
    const Index fitting = rowsFitting(plan, traits, RowPolicy::kLargestTileBytes);
    if (log2_cluster == 0 && fitting >= line) return fitting >= stride ? stride : line;
    if (fitting >= stride) weigh(stride);
    const Index widest = smaller(smaller(fitting, stride - 1), Index{1} << traits.log2_threads) & -sector;
    const Index power = Index{1} << floorLog2(widest);
    for (const Index rows : {widest, power, power / 2}) {
      if (rows >= Index{unaligned ? RowPolicy::kFewestSectorsOfUnalignedTile : 1} * sector) weigh(rows);
    }
  }
  cutIntoSegments(plan, best.log2_cluster, traits);
  return best.rows;
}

// The same where that finds none. The widest cluster keeps the tiles as small as they can be.
inline Index chooseLargeTile(RowPlan& plan, const RowTraits& traits) {
  if (traits.large_tile_bytes <= RowPolicy::kLargestTileBytes) return 0;
  cutIntoSegments(plan, floorLog2(traits.most_blocks), traits);
  return rowsFitting(plan, traits, traits.large_tile_bytes) >= plan.shape.stride ? plan.shape.stride : 0;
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
    rows = rows >= stride ? rows - rows % stride : rows & -elementsPerSector(traits.packet);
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
  if (plan.log2_lanes > 0 || plan.by_packets) return 0;
  const int round = RowPolicy::kThinRowsAtOnce << traits.log2_threads;
  const auto fitting = static_cast<int>(rowsFitting(plan, traits, RowPolicy::kLargestTileBytes));
  int rows = (liked + round / 2) & -round;
  rows = larger(rows > fitting ? rows - round : rows, fewest);
  if (rows >= plan.shape.stride) rows -= rows % static_cast<int>(plan.shape.stride);
  return 4 * rows >= 3 * round ? rows : 0;
}

// Reorders the rows where that costs neither a round nor too much room.
inline void orderRows(RowPlan& plan, int rows, const RowTraits& traits) {
  const int per_round = 1 << (traits.log2_threads - plan.log2_lanes);
  const RowOrder order = RowOrder::forPitch(plan.layout.pitch, plan.log2_lanes);
  const auto takeAtOnce = [&](int slots) {
    plan.rows_at_once = smaller(slots, per_round);
    plan.bytes_of_turn = bytesOfTurn(plan, plan.rows_at_once, traits);
  };
  takeAtOnce(order.slotsFor(rows));
  if (traits.packet * 4 == kWideBytes && plan.shape.stride >= RowPolicy::kFewestColumnsToReorder &&
      order.slotsFor(rows) <= roundUp(rows, per_round) && !plan.isLarge()) {
    plan.order = order;
  } else {
    takeAtOnce(rows);
  }
}

}  // namespace row_plan

// There is none if the rows do not fit.
EIGEN_GPU_SHARED inline std::optional<RowPlan> planRowTiles(const RowShape& shape, const RowTraits& traits,
                                                            const DeviceLimits& limits) {
  if (shape.length > Index{larger(RowPolicy::kLargestTileBytes, traits.large_tile_bytes)} * traits.most_blocks)
    return std::nullopt;
  RowPlan plan;
  plan.shape = shape;
  plan.accumulator_bytes = traits.accumulator_bytes;
  plan.groups = shape.rows / shape.stride;
  plan.by_packets = shape.stride == 1 && traits.packet > 1 &&
                    (shape.length % traits.packet == 0 ||
                     shape.length >= Index{RowPolicy::kFewestUnalignedPacketsPerFusedRow} * traits.packet);
  auto rows = static_cast<int>(row_plan::chooseCluster(plan, traits));
  if (rows == 0) rows = static_cast<int>(row_plan::chooseLargeTile(plan, traits));
  if (rows == 0) return std::nullopt;
  if (plan.log2_cluster > 0) {
    plan.log2_lanes = row_plan::log2LanesForOneRound(rows, traits);
  } else {
    const Index even_share = divideUp(shape.rows, limits.multiprocessors);
    const Index enough = larger<Index>(divideUp(even_share, traits.tiles_per_multiprocessor),
                                       RowPolicy::kThinRowsAtOnce << traits.log2_threads >> 1);
    const Index liked =
        smaller(row_plan::rowsFitting(plan, traits, traits.costs.tile_bytes), smaller(even_share, enough));
    const int most = larger(rows, static_cast<int>(liked));
    const int best_rows = row_plan::chooseLanes(plan, rows, most, traits);
    const int thin_rows = row_plan::thinRows(plan, rows, most, traits);
    plan.thin = thin_rows > 0;
    rows = plan.thin ? thin_rows : best_rows;
  }

  const auto width = static_cast<int>(smaller<Index>(rows, shape.stride));
  plan.groups_per_tile = rows / width;
  const int lines = plan.groups_per_tile * plan.segment;
  const int pitch = pitchOfTile(shape.stride, width, traits.packet, shape.stride > 1);
  plan.layout =
      layOutTile(shape.stride, lines, width, pitch, traits.packet, 1 << traits.log2_threads, traits.may_overlap);
  plan.tiles_across = FastDivisor(plan.layout.tilesAcross());
  plan.tiles = divideUp(plan.groups, plan.groups_per_tile) * plan.tiles_across.divisor() << plan.log2_cluster;
  plan.places = static_cast<int>(roundUp(plan.layout.placesFor(lines, traits.packet), kWideBytes));
  plan.tile_bytes = plan.places * traits.place_bytes;
  row_plan::orderRows(plan, rows, traits);
  const Index distance = Index{limits.multiprocessors} * kPrefetchedBytes / traits.place_bytes;
  const Index together = plan.groups_per_tile * shape.length * shape.stride;
  if (plan.layout.flat || together <= RowPolicy::kMostPrefetchDistancesAcross * distance) {
    plan.prefetch_ahead = distance + (plan.layout.flat ? 0 : together);
    plan.prefetch_share = static_cast<int>(divideUp(together, plan.tiles_across.divisor() << plan.log2_cluster));
  }
  return plan;
}

template <typename Log>
void logRowPlan(Log& log, const char* what, const RowPlan& plan) {
  log.log(what, plan.shape.length, "long", plan.shape.stride, "apart",
          plan.groups_per_tile * plan.layout.width.divisor(), "rows to a tile", 1 << plan.log2_lanes,
          "threads to a row", 1 << plan.log2_cluster, "blocks to a cluster", plan.tiles, "blocks");
}

}  // namespace Eigen::internal::gpu
