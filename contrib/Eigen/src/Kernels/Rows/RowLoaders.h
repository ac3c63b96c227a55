// Expressions in which reductions of rows are spread back over those rows, such as softmax.
//
// forRow() turns the loader of such an expression into an ordinary one that holds for one row: the row's threads make a
// pass for each reduction, and its result takes its place. Only the first pass reaches memory; the rest hit the cache.
#pragma once

#include "../../Primitives/GroupReduce.h"
#include "../Loaders/Equality.h"
#include "../Reduce/Reducers.h"
#include "RowPlan.h"

namespace Eigen::internal::gpu {

// Results that are kept for a second use.
constexpr int kRememberedResults = 3;

struct Row {
  Index index;
  Index start;
  int length;  // zero for threads past the last row, which still take part in barriers
  int lane;
  int lanes;
  Pack<std::uint64_t, kRememberedResults> remembered;
};

// A reduction of each row, as a tensor with an element for each.
template <typename Input, typename Reducer>
struct RowFoldLoader {
  using Scalar = typename Reducer::Result;
  static constexpr std::size_t kWidest = 1;
  static constexpr int kStreams = 0;
  static constexpr bool kRemembers = sizeof(Scalar) <= sizeof(std::uint64_t);

  Input input;
  Reducer reducer;
  unsigned slot = 0;     // one bit, or none
  bool repeats = false;  // an equal one came before, and left its result in the slot
};

// A tensor with an element for each row, repeated along it.
template <typename PerRow>
struct SpreadLoader {
  using Scalar = typename PerRow::Scalar;
  static constexpr std::size_t kWidest = 1;
  static constexpr int kStreams = 0;

  PerRow per_row;
};

template <typename Input, typename Reducer>
bool sameValues(const RowFoldLoader<Input, Reducer>& a, const RowFoldLoader<Input, Reducer>& b) {
  return sameState(a.reducer, b.reducer) && sameValues(a.input, b.input);
}

template <typename PerRow>
bool sameValues(const SpreadLoader<PerRow>& a, const SpreadLoader<PerRow>& b) {
  return sameValues(a.per_row, b.per_row);
}

// Calls `visit(place in the row, values)` for this thread's share of the row: whole runs from `head` on, and then the
// single elements around them.
template <int N, typename Input, typename Visit>
EIGEN_GPU_DEVICE void visitRow(const Input& input, const Row& row, int head, const Visit& visit) {
  using Scalar = typename Input::Scalar;
  constexpr int kU = runsInFlight(kFusedRunsPerThread, Input::kStreams);
  const int end = head + (row.length - head) / N * N;
  const int step = row.lanes * N;
  EIGEN_GPU_NO_UNROLL
  for (int first = head + row.lane * N; first < end; first += kU * step) {
    const auto runs = runsWithin<kU>(row.start + first, step, end - first);
    const auto fetched = input.template fetch<N>(runs);
    forEachConstant<kU>([&](int u) {
      if (!isWanted(runs, u)) return;
      Pack<Scalar, N> values;
      forEachConstant<N>([&](int k) { values[k] = input.get(fetched, u, k); });
      visit(first + u * step, values);
    });
  }
  if constexpr (N > 1) {
    EIGEN_GPU_NO_UNROLL
    for (int i = row.lane; i < head + row.length - end; i += row.lanes) {
      const int place = i < head ? i : end + (i - head);
      visit(place, Pack<Scalar, 1>{{loadOne(input, row.start + place)}});
    }
  }
}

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

// Every thread of the block, or of the cluster, calls these.

template <typename Loader>
EIGEN_GPU_DEVICE LoaderRef<Loader> forRow(const Loader& loader, Row& /*row*/) {
  return {loader};
}

template <typename Result, typename Functor, typename Operand>
EIGEN_GPU_DEVICE auto forRow(const UnaryLoader<Result, Functor, Operand>& loader, Row& row) {
  return UnaryLoader<Result, const Functor&, decltype(forRow(loader.operand, row))>{loader.functor,
                                                                                    forRow(loader.operand, row)};
}

template <typename Left, typename Right>
EIGEN_GPU_DEVICE auto forRow(const Operands<Left, Right>& loader, Row& row) {
  const auto left = forRow(loader.left, row);
  return Operands<decltype(forRow(loader.left, row)), decltype(forRow(loader.right, row))>{left,
                                                                                           forRow(loader.right, row)};
}

template <typename Result, typename Functor, typename Left, typename Right>
EIGEN_GPU_DEVICE auto forRow(const BinaryLoader<Result, Functor, Left, Right>& loader, Row& row) {
  const auto in = forRow(static_cast<const Operands<Left, Right>&>(loader), row);
  return BinaryLoader<Result, const Functor&, decltype(in.left), decltype(in.right)>{in, loader.functor};
}

template <typename Result, typename Functor, typename A, typename B, typename C>
EIGEN_GPU_DEVICE auto forRow(const TernaryLoader<Result, Functor, A, B, C>& loader, Row& row) {
  const auto in = forRow(static_cast<const Operands<A, Operands<B, C>>&>(loader), row);
  return TernaryLoader<Result, const Functor&, decltype(in.left), decltype(in.right.left), decltype(in.right.right)>{
      in, loader.functor};
}

template <typename Result, typename If, typename Then, typename Else>
EIGEN_GPU_DEVICE auto forRow(const SelectLoader<Result, If, Then, Else>& loader, Row& row) {
  const auto in = forRow(static_cast<const Operands<If, Operands<Then, Else>>&>(loader), row);
  return SelectLoader<Result, decltype(in.left), decltype(in.right.left), decltype(in.right.right)>{in};
}

template <typename PerRow>
EIGEN_GPU_DEVICE FillLoader<typename PerRow::Scalar> forRow(const SpreadLoader<PerRow>& loader, Row& row) {
  const auto per_row = forRow(loader.per_row, row);
  return {row.length > 0 ? loadOne(per_row, row.index) : typename PerRow::Scalar()};
}

template <typename Input, typename Reducer>
EIGEN_GPU_DEVICE typename Reducer::Result foldWholeRow(const Input& input, const Reducer& reducer, const Row& row) {
  auto total = reducer.identity();
  visitRow<runLengthFor(Input::kWidest)>(input, row, 0, [&](int place, const auto& values) {
    forEachConstant<sizeof values / sizeof values[0]>([&](int k) { reducer.add(total, values[k], place + k); });
  });
  total = groupReduceForAll<kBlockThreads>(total, smaller(row.lanes, kBlockThreads), reducer);
  if (row.lanes > kBlockThreads) {
    total = clusterReduceForAll(total, row.lane / kBlockThreads, row.lanes / kBlockThreads, reducer);
  }
  return row.length > 0 ? reducer.finish(total, FoldShape{row.length, {}}) : typename Reducer::Result();
}

template <typename Input, typename Reducer>
EIGEN_GPU_DEVICE FillLoader<typename Reducer::Result> forRow(const RowFoldLoader<Input, Reducer>& loader, Row& row) {
  typename Reducer::Result result{};
  if (!loader.repeats) result = foldWholeRow(forRow(loader.input, row), loader.reducer, row);
  if constexpr (RowFoldLoader<Input, Reducer>::kRemembers) {
    std::uint64_t bits = 0;
    if (!loader.repeats) memcpy(&bits, static_cast<const void*>(&result), sizeof result);
    // By masks, because the compiler turns conditions into an index, and moves the row to the stack for it.
    forEachConstant<kRememberedResults>([&](int slot) {
      const std::uint64_t own = std::uint64_t{0} - (loader.slot >> slot & 1);
      row.remembered[slot] |= bits & own;
      bits |= row.remembered[slot] & own;
    });
    memcpy(static_cast<void*>(&result), &bits, sizeof result);
  }
  return {result};
}

}  // namespace Eigen::internal::gpu
