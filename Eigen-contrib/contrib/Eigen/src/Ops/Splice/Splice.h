// pad, inflate, roll and concatenate.
#pragma once

#include "../../Lowering/Functors/MixedTypes.h"
#include "../../Lowering/Lower.h"
#include "../../Lowering/Translate.h"

namespace Eigen::internal::gpu {

// What is added along one axis: margins, which crop where they are negative, and `step - 1` gaps between elements.
struct Margins {
  Index before = 0;
  Index after = 0;
  Index step = 1;
};

// A translated operand of type Arg, with `fill` in its margins and gaps.
template <typename Arg, int RulesPerAxis, typename Operand>
auto surrounded(const Operand& x, const ScalarOf<Arg>& fill, const std::array<Margins, kRankOf<Arg>>& margins,
                const char* what, ShapeCheck& check) {
  constexpr int kRank = kRankOf<Arg>;
  MarginMap<mapCapacity(RulesPerAxis * kRank)> map;
  Shape<kRank> shape{};
  Shape<kRank> hull{};  // bounds every product that the map makes
  for (int i = 0; i < kRank && check.ok(); ++i) {
    const auto [before, after, step] = margins[i];
    const bool sane = isAddressable(before) && isAddressable(after) && countElements(Shape<2>{x.shape[i], step}) >= 0;
    shape[i] = sane ? before + dilatedExtent(x.shape[i], step) + after : -1;
    hull[i] = sane ? std::abs(before) + x.shape[i] * step + std::abs(after) : -1;
  }
  if (!check.requireValid(shape, what) || !check.requireValid(hull, what)) shape = {};
  map.size = check.ok() ? countElements(shape) : 0;
  map.narrow = countElements(hull) <= kLargestNarrowIndex;
  for (int n = 0; n < kRank && map.size > 0; ++n) {
    const int i = nthFastestAxis<Arg>(n);
    map.surround(stridesOf<Arg>(x.shape)[i], x.shape[i], margins[i].before, margins[i].after, margins[i].step);
  }
  return translation(spliced<ScalarOf<Arg>>(x.tree, FillLoader<ScalarOf<Arg>>{fill}, map), shape);
}

template <typename Pairs, typename Arg>
auto translate(const TensorPaddingOp<Pairs, Arg>& expr, ShapeCheck& check) {
  static_assert(kLengthOf<Pairs> == kRankOf<Arg>, "pad() takes one pair for each axis.");
  std::array<Margins, kRankOf<Arg>> margins;
  for (int i = 0; i < kRankOf<Arg>; ++i) {
    margins[i] = {static_cast<Index>(expr.padding()[i].first), static_cast<Index>(expr.padding()[i].second)};
  }
  return surrounded<Arg, 1>(translate(expr.expression(), check), expr.padding_value(), margins, "a padded tensor",
                            check);
}

template <typename Steps, typename Arg>
auto translate(const TensorInflationOp<Steps, Arg>& expr, ShapeCheck& check) {
  const auto x = translate(expr.expression(), check);
  const auto steps = toShape<kRankOf<Arg>>(expr.strides());
  std::array<Margins, kRankOf<Arg>> margins;
  for (int i = 0; i < kRankOf<Arg>; ++i) {
    check.require(steps[i] > 0, "inflate takes positive steps, not ", steps);
    margins[i].step = steps[i];
  }
  return surrounded<Arg, 2>(x, ScalarOf<Arg>(0), margins, "an inflated tensor", check);
}

#if EIGEN_GPU_WITH_EIGEN_5
template <typename Shifts, typename Arg>
auto translate(const TensorRollOp<Shifts, Arg>& expr, ShapeCheck& check) {
  constexpr int kRank = kRankOf<Arg>;
  static_assert(kLengthOf<Shifts> == kRank, "roll() takes one shift for each axis.");
  const auto x = translate(expr.expression(), check);
  const Shape<kRank> shifts = toShape<kRank>(expr.roll());
  MarginMap<mapCapacity(kRank), true> map;
  map.size = check.ok() ? x.size() : 0;
  map.narrow = map.size <= kLargestNarrowIndex;
  for (int i = 0; i < kRank && map.size > 0; ++i) map.rotate(stridesOf<Arg>(x.shape)[i], x.shape[i], shifts[i]);
  return translation(spliced<ScalarOf<Arg>>(x.tree, FillLoader<ScalarOf<Arg>>{}, map), x.shape);
}

// A map that wraps round never reaches its second source.
template <typename T, typename First, int Capacity>
auto storeFor(const SplicedLoader<T, First, FillLoader<T>, MarginMap<Capacity, true>>& roll, Queue& queue) {
  using Target = decltype(storeFor(roll.first, queue));
  const Target target = storeFor(roll.first, queue);
  return SplicedStore<Target, Target, MarginMap<Capacity, true>>{target, target, roll.map};
}
#endif

template <typename Axis, typename A, typename B>
auto translate(const TensorConcatenationOp<Axis, A, B>& expr, ShapeCheck& check) {
  static_assert(keepsValues<ScalarOf<B>, ScalarOf<decltype(expr)>>());
  static_assert(kRankOf<A> == kRankOf<B>, "concatenate() takes two tensors of one rank.");
  static_assert(kLayoutsAgree<A, B>, "The operands have different layouts; convert one with swap_layout().");
  const auto a = translate(expr.lhsExpression(), check);
  const auto b = translate(expr.rhsExpression(), check);
  auto joined = translation(spliced<ScalarOf<decltype(expr)>>(a.tree, b.tree, AlternatingMap()), decltype(a.shape){});
  const auto axis = static_cast<Index>(expr.axis());
  check.requireAxes(Shape<1>{axis}, a.shape, "concatenate");
  if (!check.ok()) return joined;
  auto shape = b.shape;
  shape[axis] = a.shape[axis];
  check.require(shape == a.shape, "the operands of concatenate differ in shape beside axis ", axis, ": ", a.shape,
                " and ", b.shape);
  shape[axis] += b.shape[axis];
  if (!check.requireValid(shape, "a concatenation")) return joined;
  joined.shape = shape;
  const Index inner = stridesOf<A>(shape)[axis];
  joined.tree.map = {joined.size(), joined.size() <= kLargestNarrowIndex, FastDivisor(shape[axis] * inner),
                     a.shape[axis] * inner};
  return joined;
}

template <typename T, typename A, typename B>
auto storeFor(const SplicedLoader<T, A, B, AlternatingMap>& joined, Queue& queue) {
  return SplicedStore<decltype(storeFor(joined.first, queue)), decltype(storeFor(joined.second, queue)),
                      AlternatingMap>{storeFor(joined.first, queue), storeFor(joined.second, queue), joined.map};
}

}  // namespace Eigen::internal::gpu
