// A loader whose elements are the results of a reduction of a view. A thread reduces each of them by itself, so they
// should have few elements each.
#pragma once

#include "../../../Expr/ViewLoader.h"
#include "../../../Primitives/Thread/Reducers.h"
#include "ReducePolicy.h"

namespace Eigen::internal::gpu {

// Partial results count too, or a packet of them would not fit a thread's registers.
template <typename Input, typename Reducer>
constexpr std::size_t kWidestOfColumnResults = larger(larger(Input::kWidest, sizeof(typename Reducer::Result)),
                                                      smaller(sizeof(typename Reducer::Accumulator),
                                                              std::size_t{kWideBytes}));

// Element `row` of result `column` is that of `input` at columns(column) + rows(row).
template <typename Input, typename Reducer, int Capacity>
struct ColumnResults {
  using Scalar = typename Reducer::Result;
  using Accumulator = typename Reducer::Accumulator;
  static constexpr std::size_t kWidest = kWidestOfColumnResults<Input, Reducer>;
  static constexpr int kStreams = ReducePolicy::kRowsOfColumnAtOnce * Input::kStreams;

  template <int N, int U>
  struct Totals {
    Pack<Accumulator, U * N> partials;
  };

  template <int N, typename Packets>
  EIGEN_GPU_DEVICE auto fetch(const Packets& packets) const {
    constexpr int kU = Packets::kCount;
    Totals<N, kU> totals{identities(reducer, std::make_integer_sequence<int, kU * N>())};
    const Pack<Index, kU> starts = startsOf(packets);
    const auto places = columns.template locate<N>(starts);
    if (N == 1 || (columns.axes[0].stride == 1 && places.crossing == 0)) {
      reduceDown<N>(places.offsets, totals.partials.items);
    } else if constexpr (N > 1) {
      forEachConstant<kU>([&](int u) {
        Pack<Index, N> each;
        forEachConstant<N>([&](int k) { each[k] = smaller(starts[u] + k, size - 1); });
        reduceDown<1>(columns.template locate<1>(each).offsets, totals.partials.items + u * N);
      });
    }
    return totals;
  }

  // Reduces U packets of N columns.
  template <int N, int U>
  EIGEN_GPU_DEVICE void reduceDown(const Pack<Index, U>& starts, Accumulator* totals) const {
    constexpr int kV = ReducePolicy::kRowsOfColumnAtOnce;
    EIGEN_GPU_NO_UNROLL
    for (int first = 0; first < length; first += kV) {
      Pack<Index, kV> steps;
      forEachConstant<kV>([&](int v) { steps[v] = smaller(first + v, length - 1); });
      steps = rows.template locate<1>(steps).offsets;
      ScatteredPackets<kV * U> sources{{}, smaller(length - first, kV) * U};
      forEachConstant<kV * U>([&](int i) { sources.positions[i] = steps[i / U] + starts[i % U]; });
      const auto fetched = input.template fetch<N>(sources);
      forEachConstant<kV * U>([&](int i) {
        if (first + i / U >= length) return;
        forEachConstant<N>([&](int k) { reducer.add(totals[i % U * N + k], input.get(fetched, i, k), first + i / U); });
      });
    }
  }

  template <int N, int U>
  EIGEN_GPU_DEVICE Scalar get(const Totals<N, U>& totals, int u, int k) const {
    return reducer.finish(totals.partials[u * N + k], ReducedCount{length, {}});
  }

  Input input;
  Reducer reducer;
  IndexMap<Capacity> columns;
  IndexMap<Capacity> rows;
  Index size;
  int length;
};

}  // namespace Eigen::internal::gpu
