// Expressions in which reductions of rows are spread back over those rows, such as softmax.
//
// forRow() turns the loader of such an expression into an ordinary one that holds for one row: the row's threads make a
// pass for each reduction, and its result takes its place. Only the first pass reaches memory; the rest hit the cache.
#pragma once

#include "../Loaders/Equality.h"
#include "../Reduce/Reducers.h"
#include "RowShares.h"

namespace Eigen::internal::gpu {

// A reduction of each row, as a tensor with an element for each.
template <typename Input, typename Reducer>
struct RowFoldLoader {
  using Scalar = typename Reducer::Result;
  static constexpr std::size_t kWidest = Input::kWidest;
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
  static constexpr std::size_t kWidest = PerRow::kWidest;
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

// A value for each of a thread's rows. With several, element k of any run lies in row k.
template <typename T, int Rows>
struct RowValues {
  using Scalar = T;
  static constexpr std::size_t kWidest = 1;
  static constexpr int kStreams = 0;

  template <int N, typename Runs>
  EIGEN_GPU_DEVICE bool fetch(const Runs& /*runs*/) const {
    return true;
  }
  EIGEN_GPU_DEVICE T get(bool /*fetched*/, int /*u*/, int k) const { return values[Rows == 1 ? 0 : k]; }

  Pack<T, Rows> values;
};

// For a loader with an element for each row.
template <typename PerRow, typename Row>
EIGEN_GPU_DEVICE Pack<typename PerRow::Scalar, Row::kRows> valuesOfRows(const PerRow& per_row, const Row& row) {
  Pack<Pack<typename PerRow::Scalar, Row::kRows>, 1> values{};
  readRuns(per_row, Pack<Index, 1>{{row.index}}, Pack<int, 1>{{row.rows}}, values);
  return values[0];
}

// Every thread of the block, or of the cluster, calls these.

template <typename Loader, typename Row>
EIGEN_GPU_DEVICE LoaderRef<Loader> forRow(const Loader& loader, Row& /*row*/) {
  return {loader};
}

template <typename Result, typename Functor, typename Operand, typename Row>
EIGEN_GPU_DEVICE auto forRow(const UnaryLoader<Result, Functor, Operand>& loader, Row& row) {
  return UnaryLoader<Result, const Functor&, decltype(forRow(loader.operand, row))>{loader.functor,
                                                                                    forRow(loader.operand, row)};
}

template <typename Left, typename Right, typename Row>
EIGEN_GPU_DEVICE auto forRow(const Operands<Left, Right>& loader, Row& row) {
  const auto left = forRow(loader.left, row);
  return Operands<decltype(forRow(loader.left, row)), decltype(forRow(loader.right, row))>{left,
                                                                                           forRow(loader.right, row)};
}

template <typename Result, typename Functor, typename Left, typename Right, typename Row>
EIGEN_GPU_DEVICE auto forRow(const BinaryLoader<Result, Functor, Left, Right>& loader, Row& row) {
  const auto in = forRow(static_cast<const Operands<Left, Right>&>(loader), row);
  return BinaryLoader<Result, const Functor&, decltype(in.left), decltype(in.right)>{in, loader.functor};
}

template <typename Result, typename Functor, typename A, typename B, typename C, typename Row>
EIGEN_GPU_DEVICE auto forRow(const TernaryLoader<Result, Functor, A, B, C>& loader, Row& row) {
  const auto in = forRow(static_cast<const Operands<A, Operands<B, C>>&>(loader), row);
  return TernaryLoader<Result, const Functor&, decltype(in.left), decltype(in.right.left), decltype(in.right.right)>{
      in, loader.functor};
}

template <typename Result, typename If, typename Then, typename Else, typename Row>
EIGEN_GPU_DEVICE auto forRow(const SelectLoader<Result, If, Then, Else>& loader, Row& row) {
  const auto in = forRow(static_cast<const Operands<If, Operands<Then, Else>>&>(loader), row);
  return SelectLoader<Result, decltype(in.left), decltype(in.right.left), decltype(in.right.right)>{in};
}

template <typename PerRow, typename Row>
EIGEN_GPU_DEVICE RowValues<typename PerRow::Scalar, Row::kRows> forRow(const SpreadLoader<PerRow>& loader, Row& row) {
  return {valuesOfRows(forRow(loader.per_row, row), row)};
}

// Keeps `result` in `slot`, or if it `repeats` takes it from there. It works by masks, because the compiler would turn
// conditions into an index, and move the row to the stack for that.
template <typename T, typename Row>
EIGEN_GPU_DEVICE void remember(T& result, int k, unsigned slot, bool repeats, Row& row) {
  std::uint64_t bits = 0;
  if (!repeats) memcpy(&bits, static_cast<const void*>(&result), sizeof result);
  forEachConstant<kRememberedResults>([&](int i) {
    const std::uint64_t own = std::uint64_t{0} - (slot >> i & 1);
    row.remembered[i][k] |= bits & own;
    bits |= row.remembered[i][k] & own;
  });
  memcpy(static_cast<void*>(&result), &bits, sizeof result);
}

template <typename Input, typename Reducer, typename Row>
EIGEN_GPU_DEVICE RowValues<typename Reducer::Result, Row::kRows> forRow(const RowFoldLoader<Input, Reducer>& loader,
                                                                        Row& row) {
  Pack<typename Reducer::Result, Row::kRows> results{};
  if (!loader.repeats) {
    if (loader.slot == 1) row.prefetchFrom(loader.input);
    const auto totals = row.fold(forRow(loader.input, row), loader.reducer);
    forEachConstant<Row::kRows>([&](int k) {
      if (k < row.rows) results[k] = loader.reducer.finish(totals[k], FoldShape{row.plan.length, {}});
    });
  }
  if constexpr (RowFoldLoader<Input, Reducer>::kRemembers) {
    forEachConstant<Row::kRows>([&](int k) { remember(results[k], k, loader.slot, loader.repeats, row); });
  }
  return {results};
}

}  // namespace Eigen::internal::gpu
