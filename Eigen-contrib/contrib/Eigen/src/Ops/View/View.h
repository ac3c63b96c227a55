// Eigen's views. Each becomes an index map, for reading or for writing. Those that keep the order of elements need
// none.
#pragma once

#include "../../Lowering/Translate.h"
#include "../../Lowering/ViewNodes.h"
#include "Axes.h"

namespace Eigen::internal::gpu {

template <typename Dimensions, typename Arg>
auto translate(const TensorReshapingOp<Dimensions, Arg>& expr, ShapeCheck& check) {
  const auto x = translate(expr.expression(), check);
  const auto shape = toShape<kRankOf<decltype(expr)>>(expr.dimensions());
  check.require(countElements(shape) == x.size(), "reshape changes the number of elements: from ", x.shape, " to ",
                shape);
  return translation(x.tree, shape);
}

template <typename Arg>
auto translate(const TensorLayoutSwapOp<Arg>& expr, ShapeCheck& check) {
  auto x = translate(expr.expression(), check);
  std::reverse(x.shape.begin(), x.shape.end());
  return x;
}

// Gives the shape of a view, and its map.
template <bool RowMajorOrder, int Rank, int Capacity>
EIGEN_GPU_SHARED Shape<Rank> measureView(const View<Rank>& view, IndexMap<Capacity>& map, ShapeCheck& check) {
  Shape<Rank> shape{};
  for (int i = 0; i < Rank; ++i) {
    if (__builtin_mul_overflow(view.extents[i], view.repeats[i], &shape[i])) shape[i] = -1;
  }
  if (!check.requireValid(shape, "a broadcast") || countElements(shape) == 0) return shape;
  map.origin = view.origin;
  for (int n = 0; n < Rank; ++n) {
    const int axis = RowMajorOrder ? Rank - 1 - n : n;
    map.append(view.extents[axis], view.strides[axis]);
    map.append(view.repeats[axis], 0);
  }
  return shape;
}

// An axis that repeats takes two axes of the map.
template <template <typename, int> class Node, int MapAxesPerAxis = 1, typename Expr>
auto translateView(const Expr& expr, ShapeCheck& check) {
  using Arg = decltype(expr.expression());
  constexpr int kCapacity = mapCapacity(MapAxesPerAxis * kRankOf<Expr>);
  const auto x = translate(expr.expression(), check);
  IndexMap<kCapacity> map;
  Shape<kRankOf<Expr>> shape{};
  if (check.ok()) {
    const View<kRankOf<Arg>> whole{0, x.shape, stridesOf<Arg>(x.shape)};
    shape = measureView<kIsRowMajor<Expr>>(describeView(expr, whole, check), map, check);
  }
  return translation(Node<decltype(x.tree), kCapacity>{viewed(x.tree, map, countElements(shape))}, shape);
}

template <typename Counts, typename Arg>
auto translate(const TensorBroadcastingOp<Counts, Arg>& expr, ShapeCheck& check) {
  return translateView<BroadcastNode, 2>(expr, check);
}

template <typename Order, typename Arg>
auto translate(const TensorShufflingOp<Order, Arg>& expr, ShapeCheck& check) {
  return translateView<ShuffleNode>(expr, check);
}

template <typename Offsets, typename Extents, typename Arg>
auto translate(const TensorSlicingOp<Offsets, Extents, Arg>& expr, ShapeCheck& check) {
  return translateView<ViewLoader>(expr, check);
}

template <DenseIndex Axis, typename Arg>
auto translate(const TensorChippingOp<Axis, Arg>& expr, ShapeCheck& check) {
  return translateView<ViewLoader>(expr, check);
}

template <typename Flags, typename Arg>
auto translate(const TensorReverseOp<Flags, Arg>& expr, ShapeCheck& check) {
  return translateView<ViewLoader>(expr, check);
}

template <typename Steps, typename Arg>
auto translate(const TensorStridingOp<Steps, Arg>& expr, ShapeCheck& check) {
  return translateView<ViewLoader>(expr, check);
}

template <typename Starts, typename Stops, typename Steps, typename Arg>
auto translate(const TensorStridingSlicingOp<Starts, Stops, Steps, Arg>& expr, ShapeCheck& check) {
  return translateView<ViewLoader>(expr, check);
}

}  // namespace Eigen::internal::gpu
