// Expressions in which reductions of rows are spread back over those rows, such as softmax.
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
struct RowFoldLoader {
  using Scalar = typename Reducer::Result;
  static constexpr std::size_t kWidest = Input::kWidest;
  static constexpr int kStreams = 0;
  static constexpr std::size_t kPartialBytes = sizeof(WordsFor<typename Reducer::Partial>);
  static constexpr Reads kReads = Reads::Anywhere;

  auto operands() const { return referencesTo(input); }
  auto fields() const { return referencesTo(reducer); }

  Input input;
  Reducer reducer;
  bool repeats = false;  // it equals the last one of its type
};

// A tensor with an element for each row, repeated along it.
template <typename PerRow>
struct SpreadLoader {
  using Scalar = typename PerRow::Scalar;
  static constexpr std::size_t kWidest = PerRow::kWidest;
  static constexpr int kStreams = 0;
  static constexpr Reads kReads = Reads::Anywhere;

  auto operands() const { return referencesTo(per_row); }
  auto fields() const { return referencesTo(); }

  PerRow per_row;
};

// A Slot for each type of fold in the list.
template <template <typename> class Slot, typename List>
struct PerFold {};

template <template <typename> class Slot, typename First, typename... Rest>
struct PerFold<Slot, TypeList<First, Rest...>> {
  template <typename Fold>
  EIGEN_GPU_HOST_DEVICE auto& of() {
    if constexpr (std::is_same_v<Fold, First>) {
      return first;
    } else {
      return rest.template of<Fold>();
    }
  }

  Slot<First> first{};
  PerFold<Slot, TypeList<Rest...>> rest{};
};

// A thread's share of its rows, with the latest results of each type of fold.
template <typename Share, typename Folds>
struct FusedRow : Share {
  template <typename Fold>
  using Results = Pack<typename Fold::Scalar, Share::kRows>;

  // The elements of a loader that has one for each row.
  template <typename PerRow>
  EIGEN_GPU_DEVICE Results<PerRow> valuesOf(const PerRow& per_row) const {
    Results<PerRow> values{};
    if (!this->exists) return values;
    const auto fetched = per_row.template fetch<1>(ScatteredRuns<Share::kRows>{this->indices, Share::kRows});
    forEachConstant<Share::kRows>([&](int u) { values[u] = per_row.get(fetched, u, 0); });
    return values;
  }

  PerFold<Results, Folds> results{};
};

// A loader that stays among the kernel's parameters: a copy of one with an index map would go to the stack.
template <typename Loader>
struct LoaderRef {
  using Scalar = typename Loader::Scalar;
  static constexpr std::size_t kWidest = Loader::kWidest;
  static constexpr int kStreams = Loader::kStreams;

  template <int N, typename Runs>
  EIGEN_GPU_DEVICE auto fetch(const Runs& runs) const {
    return loader.template fetch<N>(runs);
  }
  template <typename Fetched>
  EIGEN_GPU_DEVICE Scalar get(const Fetched& fetched, int u, int k) const {
    return loader.get(fetched, u, k);
  }

  const Loader& loader;
};

// What is spread over N rows: one for each run, or else for each element of a run. A single one serves all.
template <typename T, int N, bool ByRun>
struct RowValues {
  using Scalar = T;
  static constexpr std::size_t kWidest = 1;
  static constexpr int kStreams = 0;

  template <int Length, typename Runs>
  EIGEN_GPU_DEVICE bool fetch(const Runs& /*runs*/) const {
    return true;
  }
  EIGEN_GPU_DEVICE T get(bool /*fetched*/, int u, int k) const { return values[N == 1 ? 0 : ByRun ? u : k]; }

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

template <typename Result, typename Functor, typename Left, typename T, int N, bool ByRun,
          typename Divisor = typename KnownDivisor<Functor>::Type>
EIGEN_GPU_DEVICE auto applied(const Functor& /*functor*/, const Tuple<Left, RowValues<T, N, ByRun>>& in) {
  RowValues<Divisor, N, ByRun> divisors;
  forEachConstant<N>([&](int k) { divisors.values[k] = Divisor(itemAt<1>(in).values[k]); });
  return MapLoader<Result, DivideByKnown, Left, RowValues<Divisor, N, ByRun>>{{{{itemAt<0>(in)}, {divisors}}}, {}};
}

// Every thread of the block, or of the cluster, calls these.

template <typename Loader, typename Row>
EIGEN_GPU_DEVICE LoaderRef<Loader> forRow(const Loader& loader, Row& /*row*/) {
  return {loader};
}

template <typename Row, std::size_t... I, typename... Operands>
EIGEN_GPU_DEVICE auto eachForRow(const TupleItems<std::index_sequence<I...>, Operands...>& in, Row& row) {
  return Tuple<decltype(forRow(itemAt<I>(in), row))...>{{{forRow(itemAt<I>(in), row)}...}};
}

template <typename Result, typename Functor, typename... Operands, typename Row>
EIGEN_GPU_DEVICE auto forRow(const MapLoader<Result, Functor, Operands...>& loader, Row& row) {
  return applied<Result>(loader.functor, eachForRow(loader.inputs, row));
}

template <typename PerRow, typename Row>
EIGEN_GPU_DEVICE RowValues<typename PerRow::Scalar, Row::kRows, true> forRow(const SpreadLoader<PerRow>& loader,
                                                                             Row& row) {
  return {row.valuesOf(forRow(loader.per_row, row))};
}

template <typename Input, typename Reducer, typename Row, typename Results>
EIGEN_GPU_DEVICE void reduceInRow(const Input& input, const Reducer& reducer, Row& row, Results& results) {
  const auto totals = row.template fold<true>(input, reducer);
  forEachConstant<Row::kRows>([&](int u) {
    if (row.exists) results[u] = reducer.finish(totals[u], FoldShape{row.plan.shape.length, {}});
  });
}

// Rows whose plain sum overflows get a second, scaled pass.
template <typename Input, typename Real, typename Output, typename Row, typename Results>
EIGEN_GPU_DEVICE void reduceInRow(const Input& input, ScaledMean<Real, Output> mean, Row& row, Results& results) {
  unsigned pending = ~0U;  // a bit for each row
  EIGEN_GPU_NO_UNROLL
  for (;; mean.scale = kMeanScale) {
    const auto sums = row.template fold<true>(input, mean);
    unsigned overflowed = 0;
    forEachConstant<Row::kRows>([&](int u) {
      if ((pending >> u & 1) != 0) results[u] = mean.finish(sums[u], FoldShape{row.plan.shape.length, {}});
      overflowed |= isFiniteReal(sums[u]) ? 0 : 1U << u;
    });
    pending = overflowed;
    if (mean.scale != 1 || !row.holdsForAny(pending != 0)) return;
  }
}

template <typename Input, typename Reducer, typename Row>
EIGEN_GPU_DEVICE RowValues<typename Reducer::Result, Row::kRows, true> forRow(
    const RowFoldLoader<Input, Reducer>& loader, Row& row) {
  auto& results = row.results.template of<RowFoldLoader<Input, Reducer>>();
  if (!loader.repeats) reduceInRow(forRow(loader.input, row), loader.reducer, row, results);
  return {results};
}

}  // namespace Eigen::internal::gpu
