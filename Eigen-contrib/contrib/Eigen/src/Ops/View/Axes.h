// What each of Eigen's views does to the axes of its operand, and what makes one invalid.
#pragma once

#include "../../Lowering/Shape.h"

namespace Eigen::internal::gpu {

// Along each axis the view takes `extent` elements of the operand, `stride` apart, and does so `repeats` times.
template <int Rank>
struct View {
  Index origin = 0;
  Shape<Rank> extents{};
  Shape<Rank> strides{};
  Shape<Rank> repeats = ones();

  static Shape<Rank> ones() {
    Shape<Rank> all{};
    all.fill(1);
    return all;
  }
};

// The describeView overloads get the view that leaves the operand as it is, and return their own.

template <typename Counts, typename Arg, int Rank>
View<Rank> describeView(const TensorBroadcastingOp<Counts, Arg>& expr, View<Rank> view, ShapeCheck& check) {
  static_assert(kLengthOf<Counts> == Rank, "broadcast() takes one count for each axis.");
  view.repeats = toShape<Rank>(expr.broadcast());
  check.require(countElements(view.repeats) >= 0, "broadcast of the shape ", view.extents,
                " has a negative or too large count: ", view.repeats);
  return view;
}

template <typename Order, typename Arg, int Rank>
View<Rank> describeView(const TensorShufflingOp<Order, Arg>& expr, const View<Rank>& operand, ShapeCheck& check) {
  const Shape<Rank> order = toShape<Rank>(expr.shufflePermutation());
  check.requireAxes(order, operand.extents, "shuffle");
  View<Rank> view;
  for (int i = 0; i < Rank && check.ok(); ++i) {
    view.extents[i] = operand.extents[order[i]];
    view.strides[i] = operand.strides[order[i]];
  }
  return view;
}

template <typename Offsets, typename Extents, typename Arg, int Rank>
View<Rank> describeView(const TensorSlicingOp<Offsets, Extents, Arg>& expr, View<Rank> view, ShapeCheck& check) {
  static_assert(kLengthOf<Offsets> == Rank && kLengthOf<Extents> == Rank,
                "slice() takes one offset and one extent for each axis.");
  const Shape<Rank> offsets = toShape<Rank>(expr.startIndices());
  const Shape<Rank> extents = toShape<Rank>(expr.sizes());
  for (int i = 0; i < Rank; ++i) {
    if (!check.require(offsets[i] >= 0 && extents[i] >= 0 && extents[i] <= view.extents[i] - offsets[i],
                       "a slice of shape ", extents, " at ", offsets, " does not fit in the shape ", view.extents)) {
      break;
    }
    view.origin += offsets[i] * view.strides[i];
  }
  view.extents = extents;
  return view;
}

template <DenseIndex Axis, typename Arg, int Rank>
View<Rank - 1> describeView(const TensorChippingOp<Axis, Arg>& expr, const View<Rank>& operand, ShapeCheck& check) {
  const Index axis = expr.dim();
  const Index offset = expr.offset();
  View<Rank - 1> view;
  check.requireAxes(Shape<1>{axis}, operand.extents, "chip");
  if (!check.ok() || !check.require(offset >= 0 && offset < operand.extents[axis], "chip ", offset, " of axis ", axis,
                                    " is outside the shape ", operand.extents)) {
    return view;
  }
  view.origin = offset * operand.strides[axis];
  for (int i = 0; i < Rank - 1; ++i) {
    view.extents[i] = operand.extents[i < axis ? i : i + 1];
    view.strides[i] = operand.strides[i < axis ? i : i + 1];
  }
  return view;
}

// Narrows an axis to every `step`-th element from `first` on, short of `stop`.
template <int Rank>
void stepAlong(View<Rank>& view, int axis, Index first, Index stop, Index step) {
  const Index distance = stop - first;
  const Index extent = distance == 0 || (distance > 0) != (step > 0) ? 0 : (distance - (step > 0 ? 1 : -1)) / step + 1;
  view.origin += first * view.strides[axis];
  view.extents[axis] = extent;
  if (extent > 1) view.strides[axis] *= step;
}

template <typename Flags, typename Arg, int Rank>
View<Rank> describeView(const TensorReverseOp<Flags, Arg>& expr, View<Rank> view, ShapeCheck& /*check*/) {
  const Shape<Rank> reversed = toShape<Rank>(expr.reverse());
  for (int i = 0; i < Rank; ++i) {
    if (reversed[i] != 0) stepAlong(view, i, view.extents[i] - 1, -1, -1);
  }
  return view;
}

template <typename Steps, typename Arg, int Rank>
View<Rank> describeView(const TensorStridingOp<Steps, Arg>& expr, View<Rank> view, ShapeCheck& check) {
  const Shape<Rank> steps = toShape<Rank>(expr.strides());
  for (int i = 0; i < Rank && check.require(steps[i] > 0, "stride takes positive steps, not ", steps); ++i) {
    stepAlong(view, i, 0, view.extents[i], steps[i]);
  }
  return view;
}

// As on the CPU, the bounds are clamped to the operand.
template <typename Starts, typename Stops, typename Steps, typename Arg, int Rank>
View<Rank> describeView(const TensorStridingSlicingOp<Starts, Stops, Steps, Arg>& expr, View<Rank> view,
                        ShapeCheck& check) {
  const Shape<Rank> starts = toShape<Rank>(expr.startIndices());
  const Shape<Rank> stops = toShape<Rank>(expr.stopIndices());
  const Shape<Rank> steps = toShape<Rank>(expr.strides());
  for (int i = 0; i < Rank && check.require(steps[i] != 0, "stridedSlice has a step of zero in ", steps); ++i) {
    const Index lowest = steps[i] > 0 ? 0 : -1;
    const Index highest = view.extents[i] + lowest;
    stepAlong(view, i, clampTo(starts[i], lowest, highest), clampTo(stops[i], lowest, highest), steps[i]);
  }
  return view;
}

}  // namespace Eigen::internal::gpu
