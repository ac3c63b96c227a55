// The three kinds of patches: views whose axes overlap, of an operand that may have margins.
#pragma once

#include "../../Expr/ViewLoader.h"
#include "Splice.h"

namespace Eigen::internal::gpu {

template <typename Extents, typename Arg>
struct Node<TensorPatchOp<Extents, Arg>> : NodeBase<TensorPatchOp<Extents, Arg>> {
  static constexpr int kAxes = kRankOf<Arg>;
  static constexpr int kCapacity = mapCapacity(2 * kAxes);

  Node(const TensorPatchOp<Extents, Arg>& expr, Verdict& verdict) : operand(expr.expression(), verdict) {
    const Shape<kAxes> patch = toShape<kAxes>(expr.patch_dims());
    Shape<kAxes> places{};
    for (int i = 0; i < kAxes; ++i) {
      if (!verdict.require(patch[i] >= 0 && patch[i] <= operand.shape[i], "a patch of shape ", patch,
                           " does not fit in the shape ", operand.shape)) {
        return;
      }
      places[i] = operand.shape[i] - patch[i] + 1;
      this->shape[kIsRowMajor<Arg> ? i + 1 : i] = patch[i];
    }
    this->shape[kIsRowMajor<Arg> ? 0 : kAxes] = countElements(places);
    if (!verdict.requireValid(this->shape, "a tensor of patches") || this->size() == 0) return;
    const Shape<kAxes> strides = stridesOf<Arg>(operand.shape);
    for (const Shape<kAxes>& extents : {patch, places}) {
      for (int n = 0; n < kAxes; ++n) map.append(extents[nthFastestAxis<Arg>(n)], strides[nthFastestAxis<Arg>(n)]);
    }
  }

  void inspect(OperandCheck& check, const Access& access) const { operand.inspect(check, access.scattered()); }
  auto loader(Queue& queue) const { return viewed(operand.loader(queue), map, this->size()); }

  NodeOf<Arg> operand;
  IndexMap<kCapacity> map;
};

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

// From the fastest axis on, the operand has a depth, `Axes` spatial axes and any others.
template <typename Expr, typename Arg, int Axes>
struct SpatialPatchNode : NodeBase<Expr>, Surrounded<Arg, 2> {
  static constexpr int kRank = kRankOf<Expr>;
  static_assert(kRankOf<Arg> > Axes, "Image patches need a tensor of rank 3 or more, and volume patches of 4 or more.");

  SpatialPatchNode(const Expr& expr, std::array<PatchAxis, Axes> axes, PatchMargins kind, Verdict& verdict)
      : SpatialPatchNode::Surrounded(expr.expression(), expr.padding_value(), verdict) {
    const auto& source = this->operand.shape;
    std::array<Margins, kRankOf<Arg>> margins;
    Shape<Axes> places{};
    for (int n = 0; n < Axes && verdict.ok(); ++n) {
      places[n] = fit(axes[n], source[nthFastestAxis<Arg>(n + 1)], kind, verdict);
      margins[nthFastestAxis<Arg>(n + 1)] = axes[n].margins;
    }
    const auto strides = stridesOf<Arg>(this->surround(margins, "an image with its padding", verdict));
    if (!verdict.ok()) return;
    for (int n = 0; n < kRank; ++n) {
      this->shape[nthFastestAxis<Expr>(n)] = n == 0          ? source[nthFastestAxis<Arg>(0)]
                                             : n <= Axes     ? axes[n - 1].patch
                                             : n == Axes + 1 ? countElements(places)
                                                             : source[nthFastestAxis<Arg>(n - 1)];
    }
    if (!verdict.requireValid(this->shape, "a tensor of patches") || this->size() == 0) return;

    const auto strideOf = [&](int n) { return strides[nthFastestAxis<Arg>(n)]; };
    view.append(source[nthFastestAxis<Arg>(0)], 1);
    for (int n = 0; n < Axes; ++n)
      view.append(axes[n].patch, axes[n].patch > 1 ? axes[n].dilation * strideOf(n + 1) : 0);
    for (int n = 0; n < Axes; ++n) view.append(places[n], places[n] > 1 ? axes[n].stride * strideOf(n + 1) : 0);
    for (int n = Axes + 1; n < kRankOf<Arg>; ++n) view.append(source[nthFastestAxis<Arg>(n)], strideOf(n));
  }

  // Settles the axis's margins, and returns how many patches lie along it.
  Index fit(PatchAxis& axis, Index extent, PatchMargins kind, Verdict& verdict) const {
    Margins& margins = axis.margins;
    const Shape<4> given{axis.patch, axis.stride, axis.dilation, margins.step};
    const bool sane = countElements(given) > 0 && countElements(Shape<2>{extent, margins.step}) >= 0 &&
                      isAddressable(margins.before) && isAddressable(margins.after);
    if (!verdict.require(
            sane, "a patch's extent, stride, dilation and inflation must be positive and not too large: ", given)) {
      return 0;
    }
    const Index spread = SpatialPatchNode::Map::spreadExtent(extent, margins.step);
    if (kind != PatchMargins::Given) {
      const Index needed = (divideUp(spread, axis.stride) - 1) * axis.stride + axis.reach() - spread;
      margins.before = kind == PatchMargins::Centred ? larger<Index>(needed / 2, 0) : needed / 2;
      margins.after = larger<Index>(needed - margins.before, 0);
      return divideUp(spread, axis.stride);
    }
    const Index padded = margins.before + spread + margins.after;
    verdict.require(axis.reach() <= padded, "a patch that reaches over ", axis.reach(),
                    " elements does not fit in the ", padded, " along an axis of the shape ", this->operand.shape);
    return (padded - axis.reach()) / axis.stride + 1;
  }

  auto loader(Queue& queue) const { return viewed(Surrounded<Arg, 2>::loader(queue), view, this->size()); }

  IndexMap<mapCapacity(2 * Axes + 2)> view;
};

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
struct Node<TensorImagePatchOp<Rows, Columns, Arg>> : SpatialPatchNode<TensorImagePatchOp<Rows, Columns, Arg>, Arg, 2> {
  Node(const TensorImagePatchOp<Rows, Columns, Arg>& expr, Verdict& verdict)
      : Node::SpatialPatchNode(expr, {patchRowsOf(expr), patchColumnsOf(expr)},
                               patchMarginsOf(expr, PatchMargins::Centred), verdict) {}
};

template <DenseIndex Planes, DenseIndex Rows, DenseIndex Columns, typename Arg>
struct Node<TensorVolumePatchOp<Planes, Rows, Columns, Arg>>
    : SpatialPatchNode<TensorVolumePatchOp<Planes, Rows, Columns, Arg>, Arg, 3> {
  Node(const TensorVolumePatchOp<Planes, Rows, Columns, Arg>& expr, Verdict& verdict)
      : Node::SpatialPatchNode(expr, {patchPlanesOf(expr), patchRowsOf(expr), patchColumnsOf(expr)},
                               patchMarginsOf(expr, PatchMargins::CentredOrCut), verdict) {}
};

}  // namespace Eigen::internal::gpu
