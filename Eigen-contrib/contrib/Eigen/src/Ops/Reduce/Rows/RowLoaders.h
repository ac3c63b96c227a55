// Expressions in which reductions of rows are broadcast back over those rows, such as softmax.
//
// forRow() turns the loader of such an expression into an ordinary one that holds for one row: the row's threads make a
// pass for each reduction, and its result takes its place.
#pragma once

#include <algorithm>

#include "../../../Expr/Equality.h"
#include "../../../Expr/MapLoader.h"
#include "../../../Primitives/Thread/Mean.h"
#include "RowShare.h"

namespace Eigen::internal::gpu {

// A reduction of each row, as a tensor with an element for each.
template <typename Input, typename Reducer>
struct RowReductionLoader {
  using Scalar = typename Reducer::Result;
  static constexpr std::size_t kWidest = Input::kWidest;
  static constexpr int kStreams = 0;
  static constexpr std::size_t kAccumulatorBytes = sizeof(WordsFor<typename Reducer::Accumulator>);
  static constexpr Reads kReads = Reads::Anywhere;

  auto operands() const { return referencesTo(input); }
  auto fields() const { return referencesTo(reducer); }

  Input input;
  Reducer reducer;
  bool repeats = false;  // it equals the last one of its type
};

// A tensor with an element for each row, repeated along it.
template <typename PerRow>
struct RowBroadcastLoader {
  using Scalar = typename PerRow::Scalar;
  static constexpr std::size_t kWidest = PerRow::kWidest;
  static constexpr int kStreams = 0;
  static constexpr Reads kReads = Reads::Anywhere;

  auto operands() const { return referencesTo(per_row); }
  auto fields() const { return referencesTo(); }

  PerRow per_row;
};

// A Slot for each type in the list.
template <template <typename> class Slot, typename List>
struct PerType {};

template <template <typename> class Slot, typename First, typename... Rest>
struct PerType<Slot, TypeList<First, Rest...>> {
  template <typename Type>
  EIGEN_GPU_HOST_DEVICE auto& of() {
    if constexpr (std::is_same_v<Type, First>) {
      return first;
    } else {
      return rest.template of<Type>();
    }
  }

  Slot<First> first{};
  PerType<Slot, TypeList<Rest...>> rest{};
};

// A thread's share of its rows, with the latest results of each type of reduction.
template <typename Share, typename Reductions>
struct FusedRow : Share {
  template <typename Reduction>
  using Results = Pack<typename Reduction::Scalar, Share::kRows>;

  // The elements of a loader that has one for each row.
  template <typename PerRow>
  EIGEN_GPU_DEVICE Results<PerRow> valuesOf(const PerRow& per_row) const {
    Results<PerRow> values{};
    if (!this->exists) return values;
    const auto fetched = per_row.template fetch<1>(ScatteredPackets<Share::kRows>{this->indices, Share::kRows});
    forEachConstant<Share::kRows>([&](int u) { values[u] = per_row.get(fetched, u, 0); });
    return values;
  }

  PerType<Results, Reductions> results{};
};

// A loader that stays among the kernel's parameters: a copy of one with an index map would go to the stack.
template <typename Loader>
struct LoaderRef {
  using Scalar = typename Loader::Scalar;
  static constexpr std::size_t kWidest = Loader::kWidest;
  static constexpr int kStreams = Loader::kStreams;

  template <int N, typename Packets>
  EIGEN_GPU_DEVICE auto fetch(const Packets& packets) const {
    return loader.template fetch<N>(packets);
  }
  template <typename Fetched>
  EIGEN_GPU_DEVICE Scalar get(const Fetched& fetched, int u, int k) const {
    return loader.get(fetched, u, k);
  }

  const Loader& loader;
};

// What is broadcast over N rows: one for each packet, or else for each element of a packet. A single one serves all.
template <typename T, int N, bool ByPacket>
struct RowValues {
  using Scalar = T;
  static constexpr std::size_t kWidest = 1;
  static constexpr int kStreams = 0;

  template <int Length, typename Packets>
  EIGEN_GPU_DEVICE bool fetch(const Packets& /*packets*/) const {
    return true;
  }
  EIGEN_GPU_DEVICE T get(bool /*fetched*/, int u, int k) const { return values[N == 1 ? 0 : ByPacket ? u : k]; }

  Pack<T, N> values;
};

struct DivideByKnown {
  template <typename T, typename Divisor>
  EIGEN_GPU_DEVICE T operator()(const T& dividend, const Divisor& divisor) const {
    return divisor(dividend);
  }
};

template <typename Result, typename Functor, typename... Operands>
EIGEN_GPU_DEVICE MapLoader<Result, const Functor&, Operands...> applied(const Functor& functor,
                                                                        const Tuple<Operands...>& in) {
  return {in, functor};
}

template <typename Result, typename Functor, typename Left, typename T, int N, bool ByPacket,
          typename Divisor = typename KnownDivisor<Functor>::Type>
EIGEN_GPU_DEVICE auto applied(const Functor& /*functor*/, const Tuple<Left, RowValues<T, N, ByPacket>>& in) {
  RowValues<Divisor, N, ByPacket> divisors;
  forEachConstant<N>([&](int k) { divisors.values[k] = Divisor(itemAt<1>(in).values[k]); });
  return MapLoader<Result, DivideByKnown, Left, RowValues<Divisor, N, ByPacket>>{{{{itemAt<0>(in)}, {divisors}}}, {}};
}

// Every thread of the block, or of the cluster, calls these.

template <typename Loader, typename Row>
EIGEN_GPU_DEVICE LoaderRef<Loader> forRow(const Loader& loader, Row& /*row*/) {
  return {loader};
}

template <typename Row, std::size_t... Nth, typename... Operands>
EIGEN_GPU_DEVICE auto eachForRow(const TupleItems<std::index_sequence<Nth...>, Operands...>& in, Row& row) {
  return Tuple<decltype(forRow(itemAt<Nth>(in), row))...>{{{forRow(itemAt<Nth>(in), row)}...}};
}

template <typename Result, typename Functor, typename... Operands, typename Row>
EIGEN_GPU_DEVICE auto forRow(const MapLoader<Result, Functor, Operands...>& loader, Row& row) {
  return applied<Result>(loader.functor, eachForRow(loader.inputs, row));
}

template <typename PerRow, typename Row>
EIGEN_GPU_DEVICE RowValues<typename PerRow::Scalar, Row::kRows, true> forRow(const RowBroadcastLoader<PerRow>& loader,
                                                                             Row& row) {
  return {row.valuesOf(forRow(loader.per_row, row))};
}

template <typename Input, typename Reducer, typename Row, typename Results>
EIGEN_GPU_DEVICE void reduceInRow(const Input& input, const Reducer& reducer, Row& row, Results& results) {
  const auto totals = row.template reduce<true>(input, reducer);
  forEachConstant<Row::kRows>([&](int u) {
    if (row.exists) results[u] = reducer.finish(totals[u], ReducedCount{row.plan.shape.length, {}});
  });
}

// Rows whose plain sum overflows get a second, scaled pass.
template <typename Input, typename Real, typename Output, typename Row, typename Results>
EIGEN_GPU_DEVICE void reduceInRow(const Input& input, ScaledMean<Real, Output> mean, Row& row, Results& results) {
  unsigned pending = ~0U;  // a bit for each row
  EIGEN_GPU_NO_UNROLL
  for (;; mean.scale = kMeanScale) {
    const auto sums = row.template reduce<true>(input, mean);
    unsigned overflowed = 0;
    forEachConstant<Row::kRows>([&](int u) {
      if ((pending >> u & 1) != 0) results[u] = mean.finish(sums[u], ReducedCount{row.plan.shape.length, {}});
      overflowed |= isFiniteReal(sums[u]) ? 0 : 1U << u;
    });
    pending = overflowed;
    if (mean.scale != 1 || !row.holdsForAny(pending != 0)) return;
  }
}

template <typename Input, typename Reducer, typename Row>
EIGEN_GPU_DEVICE RowValues<typename Reducer::Result, Row::kRows, true> forRow(
    const RowReductionLoader<Input, Reducer>& loader, Row& row) {
  auto& results = row.results.template of<RowReductionLoader<Input, Reducer>>();
  if (!loader.repeats) reduceInRow(forRow(loader.input, row), loader.reducer, row, results);
  return {results};
}

}  // namespace Eigen::internal::gpu
