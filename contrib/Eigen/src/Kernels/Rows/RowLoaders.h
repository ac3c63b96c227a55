// Expressions in which reductions of rows are spread back over those rows, such as softmax.
//
// forRow() turns the loader of such an expression into an ordinary one that holds for one row: the row's threads make a
// pass for each reduction, and its result takes its place.
#pragma once

#include "../../Primitives/FloatDivisor.h"
#include "../Loaders/Equality.h"
#include "../Reduce/Reducers.h"
#include "RowShare.h"

namespace Eigen::internal::gpu {

// A reduction of each row, as a tensor with an element for each.
template <typename Input, typename Reducer>
struct RowFoldLoader {
  using Scalar = typename Reducer::Result;
  static constexpr std::size_t kWidest = Input::kWidest;
  static constexpr int kStreams = 0;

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

template <typename... Folds>
struct FoldList {
  template <typename... More>
  FoldList<Folds..., More...> operator+(FoldList<More...> /*more*/) const {
    return {};
  }
};

// A Slot for each type of fold in the list.
template <template <typename> class Slot, typename List>
struct PerFold {};

template <template <typename> class Slot, typename First, typename... Rest>
struct PerFold<Slot, FoldList<First, Rest...>> {
  template <typename Fold>
  EIGEN_GPU_HOST_DEVICE auto& of() {
    if constexpr (std::is_same_v<Fold, First>) {
      return first;
    } else {
      return rest.template of<Fold>();
    }
  }

  Slot<First> first{};
  PerFold<Slot, FoldList<Rest...>> rest{};
};

template <typename Fold>
using ResultOfFold = typename Fold::Scalar;

// A thread's share of a row, with the latest result of each type of fold.
template <typename Share, typename Folds>
struct FusedRow : Share {
  PerFold<ResultOfFold, Folds> results{};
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

template <typename Functor>
inline constexpr bool kDividesFloats = false;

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
  if constexpr (kDividesFloats<Functor> && std::is_same_v<decltype(in.right), FillLoader<float>>) {
    return UnaryLoader<Result, FloatDivisor, decltype(in.left)>{FloatDivisor(in.right.value), in.left};
  } else {
    return BinaryLoader<Result, const Functor&, decltype(in.left), decltype(in.right)>{in, loader.functor};
  }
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
EIGEN_GPU_DEVICE FillLoader<typename PerRow::Scalar> forRow(const SpreadLoader<PerRow>& loader, Row& row) {
  const auto per_row = forRow(loader.per_row, row);
  FillLoader<typename PerRow::Scalar> spread{};
  if (row.exists) spread.value = loadOne(per_row, row.index);
  return spread;
}

template <typename Input, typename Reducer, typename Row>
EIGEN_GPU_DEVICE FillLoader<typename Reducer::Result> forRow(const RowFoldLoader<Input, Reducer>& loader, Row& row) {
  auto& result = row.results.template of<RowFoldLoader<Input, Reducer>>();
  if (!loader.repeats) {
    const auto total = row.fold(forRow(loader.input, row), loader.reducer);
    if (row.exists) result = loader.reducer.finish(total, FoldShape{row.plan.shape.length, {}});
  }
  return {result};
}

}  // namespace Eigen::internal::gpu
