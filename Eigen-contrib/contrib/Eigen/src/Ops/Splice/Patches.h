// The three kinds of patches: views whose axes overlap, of an operand that may have margins.
#pragma once

#include "../../Lowering/ViewNodes.h"
#include "Splice.h"

namespace Eigen::internal::gpu {

template <typename Extents, typename Arg>
auto translate(const TensorPatchOp<Extents, Arg>& expr, ShapeCheck& check) {
  constexpr int kAxes = kRankOf<Arg>;
  const auto x = translate(expr.expression(), check);
  auto patches = translation(viewed(x.tree, IndexMap<mapCapacity(2 * kAxes)>(), 0), Shape<kAxes + 1>{});
  const Shape<kAxes> patch = toShape<kAxes>(expr.patch_dims());
  Shape<kAxes> places{};
  for (int i = 0; i < kAxes; ++i) {
    if (!check.require(patch[i] >= 0 && patch[i] <= x.shape[i], "a patch of shape ", patch,
                       " does not fit in the shape ", x.shape)) {
      return patches;
    }
    places[i] = x.shape[i] - patch[i] + 1;
    patches.shape[kIsRowMajor<Arg> ? i + 1 : i] = patch[i];
  }
  patches.shape[kIsRowMajor<Arg> ? 0 : kAxes] = countElements(places);
  if (!check.requireValid(patches.shape, "a tensor of patches") || patches.size() == 0) return patches;
  patches.tree.size = patches.size();
  const Shape<kAxes> strides = stridesOf<Arg>(x.shape);
  for (const Shape<kAxes>& extents : {patch, places}) {
    for (int n = 0; n < kAxes; ++n) {
      patches.tree.map.append(extents[nthFastestAxis<Arg>(n)], strides[nthFastestAxis<Arg>(n)]);
    }
  }
  return patches;
}

// How patches lie along one axis of an image or a volume.
struct PatchAxis {
  Index patch, stride, dilation;
  Margins margins;

  Index reach() const { return (patch - 1) * dilation + 1; }
};

enum class PatchMargins {
  Given,        // none for PADDING_VALID
  Centred,      // PADDING_SAME of an image
  CentredOrCut  // and of a volume, where Eigen lets the margins be negative
};

// Settles the axis's margins, and returns how many patches lie along it.
inline Index fitPatches(PatchAxis& axis, Index extent, PatchMargins kind, const MessagePart& shape, ShapeCheck& check) {
  Margins& margins = axis.margins;
  const Shape<4> given{axis.patch, axis.stride, axis.dilation, margins.step};
  const bool sane = countElements(given) > 0 && countElements(Shape<2>{extent, margins.step}) >= 0 &&
                    isAddressable(margins.before) && isAddressable(margins.after);
  if (!check.require(sane,
                     "a patch's extent, stride, dilation and inflation must be positive and not too large: ", given)) {
    return 0;
  }
  const Index dilated = dilatedExtent(extent, margins.step);
  if (kind != PatchMargins::Given) {
    const Index needed = (divideUp(dilated, axis.stride) - 1) * axis.stride + axis.reach() - dilated;
    margins.before = kind == PatchMargins::Centred ? larger<Index>(needed / 2, 0) : needed / 2;
    margins.after = larger<Index>(needed - margins.before, 0);
    return divideUp(dilated, axis.stride);
  }
  const Index padded = margins.before + dilated + margins.after;
  check.require(axis.reach() <= padded, "a patch that reaches over ", axis.reach(), " elements does not fit in the ",
                padded, " along an axis of the shape ", shape);
  return (padded - axis.reach()) / axis.stride + 1;
}

// From the fastest axis on, the operand has a depth, `Axes` spatial axes and any others.
template <typename Arg, int Axes, typename Expr>
auto translatePatches(const Expr& expr, std::array<PatchAxis, Axes> axes, PatchMargins kind, ShapeCheck& check) {
  static_assert(kRankOf<Arg> > Axes, "Image patches need a tensor of rank 3 or more, and volume patches of 4 or more.");
  const auto x = translate(expr.expression(), check);
  const auto extentOf = [&](int n) { return x.shape[nthFastestAxis<Arg>(n)]; };
  std::array<Margins, kRankOf<Arg>> margins;
  Shape<Axes> places{};
  for (int n = 0; n < Axes && check.ok(); ++n) {
    places[n] = fitPatches(axes[n], extentOf(n + 1), kind, x.shape, check);
    margins[nthFastestAxis<Arg>(n + 1)] = axes[n].margins;
  }
  const auto padded = surrounded<Arg, 2>(x, expr.padding_value(), margins, "an image with its padding", check);
  auto patches = translation(viewed(padded.tree, IndexMap<mapCapacity(2 * Axes + 2)>(), 0), Shape<kRankOf<Expr>>{});
  if (!check.ok()) return patches;
  for (int n = 0; n < kRankOf<Expr>; ++n) {
    patches.shape[nthFastestAxis<Expr>(n)] = n == 0          ? extentOf(0)
                                             : n <= Axes     ? axes[n - 1].patch
                                             : n == Axes + 1 ? countElements(places)
                                                             : extentOf(n - 1);
  }
  if (!check.requireValid(patches.shape, "a tensor of patches") || patches.size() == 0) return patches;

  patches.tree.size = patches.size();
  auto& map = patches.tree.map;
  const auto strideOf = [&](int n) { return stridesOf<Arg>(padded.shape)[nthFastestAxis<Arg>(n)]; };
  map.append(extentOf(0), 1);
  for (int n = 0; n < Axes; ++n) map.append(axes[n].patch, axes[n].patch > 1 ? axes[n].dilation * strideOf(n + 1) : 0);
  for (int n = 0; n < Axes; ++n) map.append(places[n], places[n] > 1 ? axes[n].stride * strideOf(n + 1) : 0);
  for (int n = Axes + 1; n < kRankOf<Arg>; ++n) map.append(extentOf(n), strideOf(n));
  return patches;
}

template <typename Expr>
PatchMargins patchMarginsOf(const Expr& expr, PatchMargins if_same) {
  return !expr.padding_explicit() && expr.padding_type() == PADDING_SAME ? if_same : PatchMargins::Given;
}

template <typename Expr>
PatchAxis patchRowsOf(const Expr& e) {
  return {e.patch_rows(),
          e.row_strides(),
          e.in_row_strides(),
          {e.padding_top(), e.padding_bottom(), e.row_inflate_strides()}};
}

template <typename Expr>
PatchAxis patchColumnsOf(const Expr& e) {
  return {e.patch_cols(),
          e.col_strides(),
          e.in_col_strides(),
          {e.padding_left(), e.padding_right(), e.col_inflate_strides()}};
}

template <typename Expr>
PatchAxis patchPlanesOf(const Expr& e) {
  return {e.patch_planes(),
          e.plane_strides(),
          e.in_plane_strides(),
          {e.padding_top_z(), e.padding_bottom_z(), e.plane_inflate_strides()}};
}

template <DenseIndex Rows, DenseIndex Columns, typename Arg>
auto translate(const TensorImagePatchOp<Rows, Columns, Arg>& expr, ShapeCheck& check) {
  return translatePatches<Arg, 2>(expr, {patchRowsOf(expr), patchColumnsOf(expr)},
                                  patchMarginsOf(expr, PatchMargins::Centred), check);
}

template <DenseIndex Planes, DenseIndex Rows, DenseIndex Columns, typename Arg>
auto translate(const TensorVolumePatchOp<Planes, Rows, Columns, Arg>& expr, ShapeCheck& check) {
  return translatePatches<Arg, 3>(expr, {patchPlanesOf(expr), patchRowsOf(expr), patchColumnsOf(expr)},
                                  patchMarginsOf(expr, PatchMargins::CentredOrCut), check);
}

}  // namespace Eigen::internal::gpu
