// A thread's share of a row: how it goes through the elements, and how the row's threads merge their results.
#pragma once

#include "../../Primitives/GroupReduce.h"
#include "../Loaders/Loader.h"
#include "../Reduce/Reducers.h"
#include "RowPlan.h"

namespace Eigen::internal::gpu {

// A block's part of the work.
struct RowTile {
  EIGEN_GPU_DEVICE RowTile(const RowPlan& plan, Index tile) {
    const RowShape& shape = plan.shape;
    const FastDivisor::Result across = plan.tiles_across.divide(tile >> plan.log2_cluster);
    const Index first_group = across.quotient * plan.groups_per_tile;
    const auto groups = static_cast<int>(smaller<Index>(plan.groups - first_group, plan.groups_per_tile));
    first_position = (static_cast<int>(tile) & ((1 << plan.log2_cluster) - 1)) * plan.segment;
    length = clampTo(static_cast<int>(shape.length) - first_position, 0, plan.segment);
    window = plan.layout.windowAt(first_group * shape.length + first_position, groups * length, across.remainder);
    first_row = first_group * shape.stride + plan.layout.columnOf(across.remainder);
    rows = groups * window.width;
  }

  Window window;
  Index first_row;
  int rows;
  int first_position;  // of its segment, along the rows
  int length;
  int cluster_merges = 0;
};

// Runs that also say where they lie in the tile.
template <int U>
struct HeldRuns : StridedRuns<U> {
  int place;
  int place_step;
};

// Reads the copy of a source that starts at the place `origin`.
template <typename Source>
struct HeldLoader {
  using Scalar = typename Source::Scalar;
  static constexpr std::size_t kWidest = larger(Source::kWidest, sizeof(Scalar));
  static constexpr int kStreams = 0;

  template <int N, int U>
  EIGEN_GPU_DEVICE auto fetch(const HeldRuns<U>& runs) const {
    const Scalar* first = static_cast<const Scalar*>(dynamicShared()) + origin + runs.place;
    Pack<Pack<Scalar, N>, U> values;
    forEachConstant<U>([&](int u) {
      values[u] = loadAlignedRun(*reinterpret_cast<const Pack<Scalar, N>*>(first + u * runs.place_step));
    });
    return values;
  }

  template <typename Values>
  EIGEN_GPU_DEVICE Scalar get(const Values& values, int u, int k) const {
    return values[u][k];
  }

  int origin;
};

// A `Thin` row belongs to one thread, and has at least two elements, but so few that the choices of the general case
// would be most of its cost.
template <int Threads, int N, bool Thin>
struct RowShare {
  // `row` counts within the tile. Threads past its last row still take part in merges.
  EIGEN_GPU_DEVICE RowShare(const RowPlan& shares, RowTile& own_tile, int row, int own_lane)
      : plan(shares),
        tile(own_tile),
        index(own_tile.first_row + row),
        lane(own_lane),
        exists(Thin || row < own_tile.rows) {
    const SmallDivisor::Result at = plan.layout.width.divide(row);
    const int line = at.quotient * plan.segment;
    start = tile.window.start + line * plan.shape.stride + at.remainder;
    place = tile.window.shift<N>() + line * plan.layout.pitch + at.remainder;
  }

  EIGEN_GPU_DEVICE int lanes() const { return Thin ? 1 : 1 << plan.log2_lanes; }

  // Calls `use(values, their runs, the first one's position in the segment)` for this lane's elements, in ascending
  // order.
  template <typename Input, typename Use>
  EIGEN_GPU_DEVICE void visit(const Input& input, const Use& use) const {
    if constexpr (Thin) {
      read<1, 1>(input, 0, use);
      read<1, 1>(input, 1, use);
      EIGEN_GPU_NO_UNROLL
      for (int position = 2; position < tile.length; ++position) read<1, 1>(input, position, use);
    } else {
      visitShared(input, use);
    }
  }

  template <typename Input, typename Use>
  EIGEN_GPU_DEVICE void visitShared(const Input& input, const Use& use) const {
    constexpr int kU = kFusedElementsAtOnce;
    const int length = exists ? tile.length : 0;
    int position = lane;
    if (N > 1 && plan.by_runs) {
      const int head = smaller(-place & (N - 1), length);
      const int end = head + ((length - head) & -N);
      EIGEN_GPU_NO_UNROLL
      for (; position < head; position += lanes()) read<1, 1>(input, position, use);
      EIGEN_GPU_NO_UNROLL
      for (position = head + lane * N; position < end; position += lanes() * N) read<N, 1>(input, position, use);
      position = end + lane;
    } else {
      EIGEN_GPU_NO_UNROLL
      for (; position + (kU - 1) * lanes() < length; position += kU * lanes()) read<1, kU>(input, position, use);
    }
    EIGEN_GPU_NO_UNROLL
    for (; position < length; position += lanes()) read<1, 1>(input, position, use);
  }

  // One run of a contiguous row, or U single elements: one for each round of the lanes.
  template <int Length, int U, typename Input, typename Use>
  EIGEN_GPU_DEVICE void read(const Input& input, int position, const Use& use) const {
    const Index stride = Length > 1 ? 1 : plan.shape.stride;
    const int pitch = Length > 1 ? 1 : plan.layout.pitch;
    const HeldRuns<U> runs{{start + position * stride, lanes() * stride, U}, place + position * pitch, lanes() * pitch};
    const auto fetched = input.template fetch<Length>(runs);
    Pack<typename Input::Scalar, Length * U> values;
    forEachConstant<Length * U>([&](int i) { values[i] = input.get(fetched, i / Length, i % Length); });
    use(values, runs, position);
  }

  template <typename Input, typename T>
  EIGEN_GPU_DEVICE void write(const Input& input, T* array) const {
    visit(input, [&](const auto& values, const auto& runs, int /*position*/) {
      constexpr int kU = std::decay_t<decltype(runs)>::kCount;
      if constexpr (kU == 1) {
        storeAlignedRun(array + runs.place, values);
      } else {
        forEachConstant<kU>([&](int u) { array[runs.place + u * runs.place_step] = values[u]; });
      }
    });
  }

  template <typename Input, typename Reducer>
  EIGEN_GPU_DEVICE typename Reducer::Partial foldOwn(const Input& input, const Reducer& reducer) const {
    auto total = reducer.identity();
    visit(input, [&](const auto& values, const auto& runs, int position) {
      const int step = std::decay_t<decltype(runs)>::kCount > 1 ? lanes() : 1;
      addAll(reducer, total, values, [&](int i) { return tile.first_position + position + i * step; });
    });
    return total;
  }

  // Every thread of the block, or of the cluster, calls this, and gets its row's total.
  template <typename Input, typename Reducer>
  EIGEN_GPU_DEVICE typename Reducer::Partial fold(const Input& input, const Reducer& reducer) const {
    auto total = foldOwn(input, reducer);
    if (Thin) return total;
    if (plan.log2_lanes > 0) total = groupReduceForAll<Threads>(total, lanes(), reducer);
    if (plan.log2_cluster == 0) return total;
    auto* slots = static_cast<char*>(dynamicShared()) + plan.tile_bytes;
    const int slot = 2 * static_cast<int>(exists ? index - tile.first_row : 0) + (tile.cluster_merges++ & 1);
    return clusterReduceForAll(total, *reinterpret_cast<decltype(total)*>(slots + slot * kLargestFusedPartial),
                               exists && lane == 0, 1 << plan.log2_cluster, reducer);
  }

  const RowPlan& plan;
  RowTile& tile;
  Index index;
  int lane;
  bool exists;
  Index start;  // of its segment, in the tensor
  int place;    // and in the tile
};

// Calls `use(share)` for this thread's rows. Unless they are thin, every thread of the block does so equally often.
template <int Threads, int N, typename Use>
EIGEN_GPU_DEVICE void forEachRow(const RowPlan& plan, RowTile& tile, const Use& use) {
  const int thread = threadOfTile();
  if (plan.thin) {
    EIGEN_GPU_NO_UNROLL
    for (int row = thread; row < tile.rows; row += Threads) use(RowShare<Threads, N, true>(plan, tile, row, 0));
    return;
  }
  EIGEN_GPU_NO_UNROLL
  for (int first = 0; first < tile.rows; first += Threads >> plan.log2_lanes) {
    const int lane = thread & ((1 << plan.log2_lanes) - 1);
    use(RowShare<Threads, N, false>(plan, tile, first + (thread >> plan.log2_lanes), lane));
  }
}

}  // namespace Eigen::internal::gpu
