// A block's rows in shared memory, and how a loader reads them there.
#pragma once

#include "../../../Expr/Loader.h"
#include "RowPlan.h"

namespace Eigen::internal::gpu {

// Where a row's segment starts.
struct RowStart {
  Index index;  // in the tensor
  int place;    // in the tile
};

struct RowTile {
  EIGEN_GPU_DEVICE RowTile(const RowPlan& plan, Index tile) {
    const RowShape& shape = plan.shape;
    const FastDivisor::Result across = plan.tiles_across.divide(tile >> plan.log2_cluster);
    const Index first_group = across.quotient * plan.groups_per_tile;
    const auto groups = static_cast<int>(smaller<Index>(plan.groups - first_group, plan.groups_per_tile));
    const int rank = static_cast<int>(tile) & ((1 << plan.log2_cluster) - 1);
    first_position = rank * plan.segment;
    length = clampTo(static_cast<int>(shape.length) - first_position, 0, plan.segment);
    window = plan.layout.windowAt(first_group * shape.length + first_position, groups * length, across.remainder);
    first_row = first_group * shape.stride + plan.layout.columnOf(across.remainder);
    rows = groups * window.width;
    ahead = first_group * shape.length * shape.stride + plan.prefetch_ahead +
            ((across.remainder << plan.log2_cluster) + rank) * plan.prefetch_share;
  }

  // `row` counts within the tile.
  template <int N>
  EIGEN_GPU_DEVICE RowStart startOf(const RowPlan& plan, int row) const {
    const SmallDivisor::Result at = plan.layout.width.divide(row);
    const int line = at.quotient * plan.segment;
    return {window.start + line * plan.shape.stride + at.remainder,
            window.shift<N>() + line * plan.layout.pitch + at.remainder};
  }

  Window window;
  Index ahead;  // where its share of the prefetching starts
  Index first_row;
  int rows;
  int first_position;  // of its segment, along the rows
  int length;
  int cluster_turn = 0;  // goes on from the block's last tile
};

// Packets that also say where they lie in the tile. The two parts of that stay apart, so that a loop can step one of
// them.
template <typename Packets>
struct HeldPackets : Packets {
  template <typename T>
  EIGEN_GPU_DEVICE T* within(T* array, int u) const {
    return array + places[u] + shift;
  }

  Pack<int, Packets::kCount> places;
  int shift;
};

// Reads the copy of a source that starts at the place `origin`.
template <typename Source>
struct HeldLoader {
  using Scalar = typename Source::Scalar;
  static constexpr std::size_t kWidest = larger(Source::kWidest, sizeof(Scalar));
  static constexpr int kStreams = 0;

  template <int N, typename Packets>
  EIGEN_GPU_DEVICE auto fetch(const HeldPackets<Packets>& packets) const {
    const Scalar* array = static_cast<const Scalar*>(dynamicShared()) + origin;
    Pack<Pack<Scalar, N>, Packets::kCount> values;
    forEachConstant<Packets::kCount>([&](int u) {
      values[u] = loadAlignedPacket(*reinterpret_cast<const Pack<Scalar, N>*>(packets.within(array, u)));
    });
    return values;
  }

  template <typename Values>
  EIGEN_GPU_DEVICE Scalar get(const Values& values, int u, int k) const {
    return values[u][k];
  }

  int origin;
};

}  // namespace Eigen::internal::gpu
