// A thread's share of a row: how it goes through the elements, and how the row's threads merge their results.
#pragma once

#include "../../../Primitives/Cluster/ClusterReduce.h"
#include "../../../Primitives/Thread/Mean.h"
#include "ThinRows.h"

namespace Eigen::internal::gpu {

template <int Threads, int N, int MostAtOnce>
struct RowShare {
  static constexpr int kRows = 1;

  // `row` counts within the tile. Threads past its last row still take part in merges.
  EIGEN_GPU_DEVICE RowShare(const RowPlan& shares, RowTile& own_tile, int row, int own_lane)
      : plan(shares),
        tile(own_tile),
        indices{{own_tile.first_row + row}},
        lane(own_lane),
        exists(row < own_tile.rows),
        start(own_tile.startOf<N>(shares, row)) {}

  EIGEN_GPU_DEVICE int lanes() const { return 1 << plan.log2_lanes; }

  // Whether this is the one thread that hands on the result of its row.
  EIGEN_GPU_DEVICE bool finishes(int /*u*/) const { return exists && lane == 0 && tile.first_position == 0; }

  // Whether a condition on a row's total holds for any of the rows whose threads must call reduce() together.
  EIGEN_GPU_DEVICE bool holdsForAny(bool condition) const {
    if (lanes() == Threads) return condition;
    if (lanes() <= warpLanes() && plan.log2_cluster == 0) return anyInWarp(condition);
    return __syncthreads_or(condition ? 1 : 0) != 0;
  }

  // Calls `use(values, their packets, the first one's position in the segment)` for this lane's elements, in
  // ascending order. It reads `Together` packets in each turn of its loop, where a row has the whole block.
  template <int Together = 1, typename Input, typename Use>
  EIGEN_GPU_DEVICE void visit(const Input& input, const Use& use) const {
    const int length = exists ? tile.length : 0;
    int position = lane;
    if (N > 1 && plan.by_packets) {
      const int head = smaller(-start.place & (N - 1), length);
      const int end = head + ((length - head) & -N);
      EIGEN_GPU_NO_UNROLL
      for (; position < head; position += lanes()) read<1, 1>(input, position, use);
      position = head + lane * N;
      EIGEN_GPU_NO_UNROLL
      for (; Together > 1 && lanes() == Threads && position + (Together - 1) * lanes() * N < end;
           position += Together * lanes() * N)
        forEachConstant<Together>([&](int u) { read<N, 1>(input, position + u * lanes() * N, use); });
      EIGEN_GPU_NO_UNROLL
      for (; position < end; position += lanes() * N) read<N, 1>(input, position, use);
      position = end + lane;
    } else {
      if constexpr (MostAtOnce > RowPolicy::kFusedElementsAtOnce)
        readWhileLeft<MostAtOnce>(input, position, length, use);
      readWhileLeft<RowPolicy::kFusedElementsAtOnce>(input, position, length, use);
    }
    readWhileLeft<1>(input, position, length, use);
  }

  // Takes U single elements at a time, for as long as this lane has so many before `end`.
  template <int U, typename Input, typename Use>
  EIGEN_GPU_DEVICE void readWhileLeft(const Input& input, int& position, int end, const Use& use) const {
    EIGEN_GPU_NO_UNROLL
    for (; position + (U - 1) * lanes() < end; position += U * lanes()) read<1, U>(input, position, use);
  }

  // One packet of a contiguous row, or U single elements: one for each round of the lanes.
  template <int Length, int U, typename Input, typename Use>
  EIGEN_GPU_DEVICE void read(const Input& input, int position, const Use& use) const {
    const Index stride = Length > 1 ? 1 : plan.shape.stride;
    const int pitch = Length > 1 ? 1 : plan.layout.pitch;
    HeldPackets<StridedPackets<U>> packets{
        {start.index + position * stride, lanes() * stride, U}, {}, position * pitch};
    forEachConstant<U>([&](int u) { packets.places[u] = start.place + u * (lanes() * pitch); });
    const auto fetched = input.template fetch<Length>(packets);
    Pack<typename Input::Scalar, Length * U> values;
    forEachConstant<Length * U>([&](int i) { values[i] = input.get(fetched, i / Length, i % Length); });
    use(values, packets, position);
  }

  template <typename Input, typename T>
  EIGEN_GPU_DEVICE void write(const Input& input, T* array) const {
    visit(input, [&](const auto& values, const auto& packets, int /*position*/) {
      constexpr int kU = std::decay_t<decltype(packets)>::kCount;
      if constexpr (kU == 1) {
        storeAlignedPacket(packets.within(array, 0), values);
      } else {
        forEachConstant<kU>([&](int u) { *packets.within(array, u) = values[u]; });
      }
    });
  }

  // Every thread of the block, or of the cluster, calls this. The first lane gets its row's total, or else all do.
  template <bool ForAllLanes, typename Input, typename Reducer>
  EIGEN_GPU_DEVICE Pack<typename Reducer::Accumulator, 1> reduce(const Input& input, const Reducer& reducer) const {
    auto total = reducer.identity();
    constexpr int kTogether =
        kIsScaledMean<Reducer> && MostAtOnce > RowPolicy::kFusedElementsAtOnce ? RowPolicy::kPacketsOfMeanAtOnce : 1;
    visit<kTogether>(input, [&](const auto& values, const auto& packets, int position) {
      const int step = std::decay_t<decltype(packets)>::kCount > 1 ? lanes() : 1;
      addEach<std::decay_t<decltype(values)>::kSize>(
          reducer, total, [&](int i) { return values[i]; },
          [&](int i) { return tile.first_position + position + i * step; });
    });
    if constexpr (ForAllLanes) {
      if (plan.log2_lanes > 0) total = groupReduceForAll<Threads>(total, lanes(), reducer);
      if (plan.log2_cluster > 0) total = mergeInCluster(total, reducer);
    } else if constexpr (Reducer::kMerges) {
      if (plan.log2_lanes > 0) total = groupReduce<Threads>(total, lanes(), reducer);
    }
    return {{total}};
  }

  template <typename Reducer>
  EIGEN_GPU_DEVICE typename Reducer::Accumulator mergeInCluster(const typename Reducer::Accumulator& total,
                                                                const Reducer& reducer) const {
    const int group = threadOfTile() >> plan.log2_lanes;
    if (group >= plan.rows_at_once) return total;
    auto* room = static_cast<std::uint32_t*>(dynamicShared()) + plan.tile_bytes / 4;
    const ClusterExchange exchange{room,
                                   plan.bytes_of_turn / 4,
                                   plan.accumulator_bytes / 4,
                                   plan.log2_cluster,
                                   plan.rows_at_once,
                                   plan.in_two_steps,
                                   tile.cluster_turn};
    return clusterReduceForAll(total, group, lane, lanes(), exchange, reducer);
  }

  const RowPlan& plan;
  RowTile& tile;
  Pack<Index, kRows> indices;
  int lane;
  bool exists;
  RowStart start;
};

// Calls `use(share)` for this thread's rows. Unless they are thin, every thread of the block does so equally often.
// `HeldBytes` is the most that it keeps for a row in one value.
template <int Threads, int N, std::size_t HeldBytes, int MostAtOnce = RowPolicy::kFusedElementsAtOnce, typename Use>
EIGEN_GPU_DEVICE void forEachRow(const RowPlan& plan, RowTile& tile, const Use& use) {
  const int thread = threadOfTile();
  if (plan.thin) {
    constexpr int kRows = clampTo<int>(RowPolicy::kThinRowBytes / HeldBytes, 1, RowPolicy::kThinRowsAtOnce);
    EIGEN_GPU_NO_UNROLL
    for (int row = thread; row < tile.rows; row += kRows * Threads) use(ThinRows<Threads, N, kRows>(plan, tile, row));
    return;
  }
  const int end = plan.order.slotsFor(tile.rows);
  EIGEN_GPU_NO_UNROLL
  for (int first = 0; first < end; first += Threads >> plan.log2_lanes) {
    const int row = plan.order.rowOf(first + (thread >> plan.log2_lanes));
    use(RowShare<Threads, N, MostAtOnce>(plan, tile, row, thread & ((1 << plan.log2_lanes) - 1)));
  }
}

}  // namespace Eigen::internal::gpu
