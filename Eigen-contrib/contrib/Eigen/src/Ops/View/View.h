// Eigen's views. Each becomes an index map, for reading or for writing. Those that keep the order of elements need
// none.
#pragma once

#include "../../Lowering/Translate.h"
#include "../../Lowering/ViewNodes.h"
#include "Axes.h"

namespace Eigen::internal::gpu {

template <typename Dimensions, typename Arg>
auto translate(const TensorReshapingOp<Dimensions, Arg>& expr, Verdict& verdict) {
  const auto x = translate(expr.expression(), verdict);
  const auto shape = toShape<kRankOf<decltype(expr)>>(expr.dimensions());
  verdict.require(countElements(shape) == x.size(), "reshape changes the number of elements: from ", x.shape, " to ",
                  shape);
  return translation(x.tree, shape);
}

template <typename Arg>
auto translate(const TensorLayoutSwapOp<Arg>& expr, Verdict& verdict) {
  auto x = translate(expr.expression(), verdict);
  std::reverse(x.shape.begin(), x.shape.end());
  return x;
}

// Gives the shape of a view, and its map.
template <bool RowMajorOrder, int Rank, int Capacity>
EIGEN_GPU_SHARED Shape<Rank> measureView(const View<Rank>& view, IndexMap<Capacity>& map, Verdict& verdict) {
  Shape<Rank> shape{};
  for (int i = 0; i < Rank; ++i) {
    if (__builtin_mul_overflow(view.extents[i], view.repeats[i], &shape[i])) shape[i] = -1;
  }
  if (!verdict.requireValid(shape, "a broadcast") || countElements(shape) == 0) return shape;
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
auto translateView(const Expr& expr, Verdict& verdict) {
  using Arg = decltype(expr.expression());
  constexpr int kCapacity = mapCapacity(MapAxesPerAxis * kRankOf<Expr>);
  const auto x = translate(expr.expression(), verdict);
  IndexMap<kCapacity> map;
  Shape<kRankOf<Expr>> shape{};
  if (verdict.ok()) {
    const View<kRankOf<Arg>> whole{0, x.shape, stridesOf<Arg>(x.shape)};
    shape = measureView<kIsRowMajor<Expr>>(describeView(expr, whole, verdict), map, verdict);
  }
  return translation(Node<decltype(x.tree), kCapacity>{viewed(x.tree, map, countElements(shape))}, shape);
}

template <typename Counts, typename Arg>
auto translate(const TensorBroadcastingOp<Counts, Arg>& expr, Verdict& verdict) {
  return translateView<BroadcastNode, 2>(expr, verdict);
}

template <typename Order, typename Arg>
auto translate(const TensorShufflingOp<Order, Arg>& expr, Verdict& verdict) {
  return translateView<ShuffleNode>(expr, verdict);
}

template <typename Offsets, typename Extents, typename Arg>
auto translate(const TensorSlicingOp<Offsets, Extents, Arg>& expr, Verdict& verdict) {
  return translateView<ViewLoader>(expr, verdict);
}

template <DenseIndex Axis, typename Arg>
auto translate(const TensorChippingOp<Axis, Arg>& expr, Verdict& verdict) {
  return translateView<ViewLoader>(expr, verdict);
}

template <typename Flags, typename Arg>
auto translate(const TensorReverseOp<Flags, Arg>& expr, Verdict& verdict) {
  return translateView<ViewLoader>(expr, verdict);
}

template <typename Steps, typename Arg>
auto translate(const TensorStridingOp<Steps, Arg>& expr, Verdict& verdict) {
  return translateView<ViewLoader>(expr, verdict);
}

template <typename Starts, typename Stops, typename Steps, typename Arg>
auto translate(const TensorStridingSlicingOp<Starts, Stops, Steps, Arg>& expr, Verdict& verdict) {
  return translateView<ViewLoader>(expr, verdict);
}

}  // namespace Eigen::internal::gpu
