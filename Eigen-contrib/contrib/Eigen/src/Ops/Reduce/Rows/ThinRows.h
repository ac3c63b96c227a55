// A thread's share of a tile of short rows: several whole ones, which it goes down side by side. With one at a time,
// starting each pass would be most of the cost.
#pragma once

#include "../../../Primitives/Thread/Reducers.h"
#include "RowTile.h"

namespace Eigen::internal::gpu {

// It has the members of RowShare.
template <int Threads, int N, int Rows>
struct ThinRows {
  static constexpr int kRows = Rows;
  static constexpr bool exists = true;

  // The rows are `Threads` apart. Those past the end of the tile repeat the first.
  EIGEN_GPU_DEVICE ThinRows(const RowPlan& shares, const RowTile& tile, int first)
      : plan(shares), left(tile.rows - first) {
    forEachConstant<Rows>([&](int u) {
      const int row = first + (finishes(u) ? u * Threads : 0);
      indices[u] = tile.first_row + row;
      starts[u] = tile.startOf<N>(plan, row);
    });
  }

  EIGEN_GPU_DEVICE bool finishes(int u) const { return u == 0 || u * Threads < left; }

  EIGEN_GPU_DEVICE bool holdsForAny(bool condition) const { return condition; }

  // Calls `use(an element of each row, their packets, their position)`, in ascending order. Without `Repeats`, rows
  // past the end compute nothing, so that an assertion counts each element once.
  template <bool Repeats = true, typename Input, typename Use>
  EIGEN_GPU_DEVICE void visit(const Input& input, const Use& use) const {
    EIGEN_GPU_NO_UNROLL
    for (int position = 0; position < plan.segment; ++position) {
      HeldPackets<ScatteredPackets<Rows>> packets;
      packets.count = Rows;
      packets.shift = position * plan.layout.pitch;
      forEachConstant<Rows>([&](int u) {
        packets.positions[u] = starts[u].index + position * plan.shape.stride;
        packets.places[u] = starts[u].place;
      });
      const auto fetched = input.template fetch<1>(packets);
      Pack<typename Input::Scalar, Rows> values;
      forEachConstant<Rows>([&](int u) { values[u] = Repeats || finishes(u) ? input.get(fetched, u, 0) : values[0]; });
      use(values, packets, position);
    }
  }

  template <typename Input, typename T>
  EIGEN_GPU_DEVICE void write(const Input& input, T* array) const {
    visit(input, [&](const auto& values, const auto& packets, int /*position*/) {
      forEachConstant<Rows>([&](int u) { *packets.within(array, u) = values[u]; });
    });
  }

  template <bool ForAllLanes, typename Input, typename Reducer>
  EIGEN_GPU_DEVICE Pack<typename Reducer::Accumulator, Rows> reduce(const Input& input, const Reducer& reducer) const {
    auto totals = identities(reducer, std::make_integer_sequence<int, Rows>());
    visit<ForAllLanes>(input, [&](const auto& values, const auto& /*packets*/, int position) {
      forEachConstant<Rows>([&](int u) { reducer.add(totals[u], values[u], position); });
    });
    return totals;
  }

  const RowPlan& plan;
  int left;  // rows of the tile, from its first on
  Pack<Index, Rows> indices;
  Pack<RowStart, Rows> starts;
};

}  // namespace Eigen::internal::gpu
