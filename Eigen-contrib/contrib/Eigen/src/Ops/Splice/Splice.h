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
                const char* what, Verdict& verdict) {
  constexpr int kRank = kRankOf<Arg>;
  MarginMap<mapCapacity(RulesPerAxis * kRank)> map;
  Shape<kRank> shape{};
  Shape<kRank> hull{};  // bounds every product that the map makes
  for (int i = 0; i < kRank && verdict.ok(); ++i) {
    const auto [before, after, step] = margins[i];
    const bool sane = isAddressable(before) && isAddressable(after) && countElements(Shape<2>{x.shape[i], step}) >= 0;
    shape[i] = sane ? before + spreadExtent(x.shape[i], step) + after : -1;
    hull[i] = sane ? std::abs(before) + x.shape[i] * step + std::abs(after) : -1;
  }
  if (!verdict.requireValid(shape, what) || !verdict.requireValid(hull, what)) shape = {};
  map.size = verdict.ok() ? countElements(shape) : 0;
  map.narrow = countElements(hull) <= kLargestNarrowIndex;
  for (int n = 0; n < kRank && map.size > 0; ++n) {
    const int i = nthFastestAxis<Arg>(n);
    map.surround(stridesOf<Arg>(x.shape)[i], x.shape[i], margins[i].before, margins[i].after, margins[i].step);
  }
  return translation(spliced<ScalarOf<Arg>>(x.tree, FillLoader<ScalarOf<Arg>>{fill}, map), shape);
}

template <typename Pairs, typename Arg>
auto translate(const TensorPaddingOp<Pairs, Arg>& expr, Verdict& verdict) {
  static_assert(kLengthOf<Pairs> == kRankOf<Arg>, "pad() takes one pair for each axis.");
  std::array<Margins, kRankOf<Arg>> margins;
  for (int i = 0; i < kRankOf<Arg>; ++i) {
    margins[i] = {static_cast<Index>(expr.padding()[i].first), static_cast<Index>(expr.padding()[i].second)};
  }
  return surrounded<Arg, 1>(translate(expr.expression(), verdict), expr.padding_value(), margins, "a padded tensor",
                            verdict);
}

template <typename Steps, typename Arg>
auto translate(const TensorInflationOp<Steps, Arg>& expr, Verdict& verdict) {
  const auto x = translate(expr.expression(), verdict);
  const auto steps = toShape<kRankOf<Arg>>(expr.strides());
  std::array<Margins, kRankOf<Arg>> margins;
  for (int i = 0; i < kRankOf<Arg>; ++i) {
    verdict.require(steps[i] > 0, "inflate takes positive steps, not ", steps);
    margins[i].step = steps[i];
  }
  return surrounded<Arg, 2>(x, ScalarOf<Arg>(0), margins, "an inflated tensor", verdict);
}

#if EIGEN_GPU_WITH_EIGEN_5
template <typename Shifts, typename Arg>
auto translate(const TensorRollOp<Shifts, Arg>& expr, Verdict& verdict) {
  constexpr int kRank = kRankOf<Arg>;
  static_assert(kLengthOf<Shifts> == kRank, "roll() takes one shift for each axis.");
  const auto x = translate(expr.expression(), verdict);
  const Shape<kRank> shifts = toShape<kRank>(expr.roll());
  MarginMap<mapCapacity(kRank), true> map;
  map.size = verdict.ok() ? x.size() : 0;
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
auto translate(const TensorConcatenationOp<Axis, A, B>& expr, Verdict& verdict) {
  static_assert(keepsValues<ScalarOf<B>, ScalarOf<decltype(expr)>>());
  static_assert(kRankOf<A> == kRankOf<B>, "concatenate() takes two tensors of one rank.");
  static_assert(kLayoutsAgree<A, B>, "The operands have different layouts; convert one with swap_layout().");
  const auto a = translate(expr.lhsExpression(), verdict);
  const auto b = translate(expr.rhsExpression(), verdict);
  auto joined = translation(spliced<ScalarOf<decltype(expr)>>(a.tree, b.tree, AlternatingMap()), decltype(a.shape){});
  const auto axis = static_cast<Index>(expr.axis());
  verdict.requireAxes(Shape<1>{axis}, a.shape, "concatenate");
  if (!verdict.ok()) return joined;
  auto shape = b.shape;
  shape[axis] = a.shape[axis];
  verdict.require(shape == a.shape, "the operands of concatenate differ in shape beside axis ", axis, ": ", a.shape,
                  " and ", b.shape);
  shape[axis] += b.shape[axis];
  if (!verdict.requireValid(shape, "a concatenation")) return joined;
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
