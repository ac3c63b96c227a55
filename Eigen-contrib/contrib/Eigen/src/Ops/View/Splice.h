// pad, inflate, roll and concatenate.
#pragma once

#include "../../Expr/SplicedLoader.h"
#include "../../Lowering/Functors/MixedTypes.h"
#include "../../Lowering/Translate.h"

namespace Eigen::internal::gpu {

// What is added along one axis: margins, which crop where they are negative, and `step - 1` gaps between elements.
struct Margins {
  Index before = 0;
  Index after = 0;
  Index step = 1;
};

// An operand, with `fill` in its margins and gaps.
template <typename Arg, int RulesPerAxis>
struct Surrounded {
  static constexpr int kRank = kRankOf<Arg>;
  using Map = MarginMap<mapCapacity(RulesPerAxis* kRank)>;

  Surrounded(const Arg& arg, const ScalarOf<Arg>& value, Verdict& verdict) : operand(arg, verdict), fill{value} {}

  // Returns the new shape.
  Shape<kRank> surround(const std::array<Margins, kRank>& margins, const char* what, Verdict& verdict) {
    Shape<kRank> shape{};
    Shape<kRank> hull{};  // bounds every product that the map makes
    for (int i = 0; i < kRank && verdict.ok(); ++i) {
      const auto [before, after, step] = margins[i];
      const bool sane =
          isAddressable(before) && isAddressable(after) && countElements(Shape<2>{operand.shape[i], step}) >= 0;
      shape[i] = sane ? before + Map::spreadExtent(operand.shape[i], step) + after : -1;
      hull[i] = sane ? std::abs(before) + operand.shape[i] * step + std::abs(after) : -1;
    }
    if (!verdict.requireValid(shape, what) || !verdict.requireValid(hull, what)) return {};
    map.size = countElements(shape);
    map.narrow = countElements(hull) <= kLargestNarrowIndex;
    const Shape<kRank> strides = stridesOf<Arg>(operand.shape);
    for (int n = 0; n < kRank && map.size > 0; ++n) {
      const int i = nthFastestAxis<Arg>(n);
      map.surround(strides[i], operand.shape[i], margins[i].before, margins[i].after, margins[i].step);
    }
    return shape;
  }

  void inspect(OperandCheck& check, const Access& access) const { operand.inspect(check, access.scattered()); }
  auto loader(Queue& queue) const { return spliced<ScalarOf<Arg>>(operand.loader(queue), fill, map); }

  NodeOf<Arg> operand;
  FillLoader<ScalarOf<Arg>> fill;
  Map map;
};

template <typename Pairs, typename Arg>
struct Node<TensorPaddingOp<Pairs, Arg>> : NodeBase<TensorPaddingOp<Pairs, Arg>>, Surrounded<Arg, 1> {
  static constexpr int kRank = kRankOf<Arg>;
  static_assert(kLengthOf<Pairs> == kRank, "pad() takes one pair for each axis.");

  Node(const TensorPaddingOp<Pairs, Arg>& expr, Verdict& verdict)
      : Node::Surrounded(expr.expression(), expr.padding_value(), verdict) {
    std::array<Margins, kRank> margins;
    for (int i = 0; i < kRank; ++i) {
      margins[i] = {static_cast<Index>(expr.padding()[i].first), static_cast<Index>(expr.padding()[i].second)};
    }
    this->shape = this->surround(margins, "a padded tensor", verdict);
  }
};

template <typename Steps, typename Arg>
struct Node<TensorInflationOp<Steps, Arg>> : NodeBase<TensorInflationOp<Steps, Arg>>, Surrounded<Arg, 2> {
  static constexpr int kRank = kRankOf<Arg>;

  Node(const TensorInflationOp<Steps, Arg>& expr, Verdict& verdict)
      : Node::Surrounded(expr.expression(), ScalarOf<Arg>(0), verdict) {
    const Shape<kRank> steps = toShape<kRank>(expr.strides());
    std::array<Margins, kRank> margins;
    for (int i = 0; i < kRank; ++i) {
      verdict.require(steps[i] > 0, "inflate takes positive steps, not ", steps);
      margins[i].step = steps[i];
    }
    this->shape = this->surround(margins, "an inflated tensor", verdict);
  }
};

#if EIGEN_GPU_WITH_EIGEN_5
template <typename Shifts, typename Arg>
struct Node<TensorRollOp<Shifts, Arg>> : NodeBase<TensorRollOp<Shifts, Arg>> {
  static constexpr int kRank = kRankOf<Arg>;
  static_assert(kLengthOf<Shifts> == kRank, "roll() takes one shift for each axis.");

  Node(const TensorRollOp<Shifts, Arg>& expr, Verdict& verdict) : operand(expr.expression(), verdict) {
    this->shape = operand.shape;
    if (!verdict.ok()) return;
    map.size = this->size();
    map.narrow = map.size <= kLargestNarrowIndex;
    const Shape<kRank> shifts = toShape<kRank>(expr.roll());
    const Shape<kRank> strides = stridesOf<Arg>(operand.shape);
    for (int i = 0; i < kRank && map.size > 0; ++i) map.rotate(strides[i], operand.shape[i], shifts[i]);
  }

  void inspect(OperandCheck& check, const Access& access) const { operand.inspect(check, access.scattered()); }

  auto loader(Queue& queue) const {
    return spliced<ScalarOf<Arg>>(operand.loader(queue), FillLoader<ScalarOf<Arg>>{}, map);
  }

  auto store(Queue& queue) const {
    const auto target = operand.store(queue);
    return splicedStore(target, target, map);
  }

  NodeOf<Arg> operand;
  MarginMap<mapCapacity(kRank), true> map;
};
#endif

template <typename Axis, typename A, typename B>
struct Node<TensorConcatenationOp<Axis, A, B>> : NodeBase<TensorConcatenationOp<Axis, A, B>> {
  static_assert(keepsValues<ScalarOf<B>, ScalarOf<TensorConcatenationOp<Axis, A, B>>>());
  static_assert(kRankOf<A> == kRankOf<B>, "concatenate() takes two tensors of one rank.");
  static_assert(kLayoutsAgree<A, B>, "The operands have different layouts; convert one with swap_layout().");

  Node(const TensorConcatenationOp<Axis, A, B>& expr, Verdict& verdict)
      : first(expr.lhsExpression(), verdict), second(expr.rhsExpression(), verdict) {
    const auto axis = static_cast<Index>(expr.axis());
    verdict.requireAxes(Shape<1>{axis}, first.shape, "concatenate");
    if (!verdict.ok()) return;
    auto joined = second.shape;
    joined[axis] = first.shape[axis];
    verdict.require(joined == first.shape, "the operands of concatenate differ in shape beside axis ", axis, ": ",
                    first.shape, " and ", second.shape);
    joined[axis] += second.shape[axis];
    if (!verdict.requireValid(joined, "a concatenation")) return;
    this->shape = joined;
    const Index inner = stridesOf<A>(joined)[axis];
    map = {this->size(), this->size() <= kLargestNarrowIndex, FastDivisor(joined[axis] * inner),
           first.shape[axis] * inner};
  }

  void inspect(OperandCheck& check, const Access& access) const {
    first.inspect(check, access.scattered());
    second.inspect(check, access.scattered());
  }

  auto loader(Queue& queue) const {
    const auto left = first.loader(queue);
    return spliced<typename Node::Scalar>(left, second.loader(queue), map);
  }

  auto store(Queue& queue) const {
    const auto left = first.store(queue);
    return splicedStore(left, second.store(queue), map);
  }

  NodeOf<A> first;
  NodeOf<B> second;
  AlternatingMap map;
};

}  // namespace Eigen::internal::gpu
