// Gives a reduction its reduced axes back, as an Eigen expression, with its evaluator for the CPU devices.
#pragma once

#include "ReduceOp.h"

namespace Eigen {
namespace internal {
namespace gpu {

// The first reduction in a coefficient-wise expression.
struct NoReduction {};

template <typename Expr>
struct ReductionIn {
  static NoReduction of(const Expr& /*expr*/) { return {}; }
};

template <typename Expr>
decltype(auto) reductionIn(const Expr& expr) {
  return ReductionIn<Expr>::of(expr);
}

template <typename Expr>
using ReductionOf = std::decay_t<decltype(reductionIn(std::declval<const Expr&>()))>;

struct IsTheReduction {
  template <typename Expr>
  static const Expr& of(const Expr& expr) {
    return expr;
  }
};

struct HasTheReduction {
  template <typename Expr>
  static decltype(auto) of(const Expr& expr) {
    return reductionIn(expr.expression());
  }
};

template <typename Op, typename Axes, typename Arg, template <class> class MakePointer>
struct ReductionIn<TensorReductionOp<Op, Axes, Arg, MakePointer>> : IsTheReduction {};
template <typename Op, typename Axes, typename Arg>
struct ReductionIn<EIGEN_GPU_PAIR_REDUCER_OP<Op, Axes, Arg>> : IsTheReduction {};
template <typename Reducer, int Axes, typename Arg>
struct ReductionIn<ReduceOp<Reducer, Axes, Arg>> : IsTheReduction {};
template <typename To, typename Arg>
struct ReductionIn<TensorConversionOp<To, Arg>> : HasTheReduction {};
template <typename Arg>
struct ReductionIn<TensorForcedEvalOp<Arg>> : HasTheReduction {};

template <typename Functor, typename Arg>
struct ReductionIn<TensorCwiseUnaryOp<Functor, Arg>> {
  static decltype(auto) of(const TensorCwiseUnaryOp<Functor, Arg>& expr) {
    return reductionIn(expr.nestedExpression());
  }
};

template <typename Functor, typename A, typename B>
struct ReductionIn<TensorCwiseBinaryOp<Functor, A, B>> {
  static decltype(auto) of(const TensorCwiseBinaryOp<Functor, A, B>& expr) {
    if constexpr (std::is_same_v<ReductionOf<A>, NoReduction>) {
      return reductionIn(expr.rhsExpression());
    } else {
      return reductionIn(expr.lhsExpression());
    }
  }
};

template <typename Reduction>
auto axesOf(const Reduction& reduction) {
  return toShape<kLengthOf<std::decay_t<decltype(reduction.dims())>>>(reduction.dims());
}

template <typename Op, typename Axes, typename Arg>
auto axesOf(const EIGEN_GPU_PAIR_REDUCER_OP<Op, Axes, Arg>& reduction) {
  return toShape<kLengthOf<Axes>>(reduction.reduce_dims());
}

// The tensor whose axes were reduced.
template <typename Expr>
using ReducedOperandOf = std::decay_t<decltype(std::declval<const ReductionOf<Expr>&>().expression())>;

// With `Repeats` the axes get their old extents, and otherwise extents of one.
template <bool Repeats, typename Arg>
class RestoreOp;

}  // namespace gpu

template <bool Repeats, typename Arg>
struct traits<gpu::RestoreOp<Repeats, Arg>> : gpu::AddedOpTraits<Arg, gpu::kRankOf<gpu::ReducedOperandOf<Arg>>> {};

template <bool Repeats, typename Arg>
class gpu::RestoreOp : public AddedOp<RestoreOp<Repeats, Arg>> {
 public:
  using Source = ReducedOperandOf<Arg>;
  using Map = IndexMap<mapCapacity(kRankOf<Source>)>;

  explicit RestoreOp(const Arg& arg) : arg_(arg) {}

  const Arg& expression() const { return arg_; }
  const Source& source() const { return reductionIn(expression()).expression(); }

  // Turns the source's shape into the result's, and returns the map from that to the operand.
  Map measure(Shape<kRankOf<Source>>& shape, ShapeCheck& check) const {
    const auto reduced = check.requireAxes(axesOf(reductionIn(expression())), shape, "a reduction");
    Map map;
    gpu::Index stride = 1;
    for (int n = 0; n < kRankOf<Source> && check.ok(); ++n) {
      const int axis = nthFastestAxis<Source>(n);
      if (reduced[axis] && !Repeats) shape[axis] = 1;
      map.append(shape[axis], reduced[axis] ? 0 : stride);
      if (!reduced[axis]) stride *= shape[axis];
    }
    return map;
  }

 private:
  typename Arg::Nested arg_;
};

}  // namespace internal

// The operand is evaluated first, so that no element of it is reduced twice.
template <bool Repeats, typename Arg, typename Device>
struct TensorEvaluator<const internal::gpu::RestoreOp<Repeats, Arg>, Device>
    : internal::gpu::UnaryOpEvaluator<internal::gpu::RestoreOp<Repeats, Arg>, const TensorForcedEvalOp<Arg>, Device> {
  using Base = typename TensorEvaluator::UnaryOpEvaluator;
  using Op = typename Base::XprType;

  TensorEvaluator(const Op& op, const Device& device) : Base(op.expression().eval(), device) {
    const TensorEvaluator<const typename Op::Source, Device> source(op.source(), device);
    auto shape = internal::gpu::toShape<internal::gpu::kRankOf<Op>>(source.dimensions());
    internal::gpu::ShapeCheck check;  // the reduction itself has reported bad axes
    map_ = op.measure(shape, check);
    this->setShape(check.ok() ? shape : decltype(shape){});
  }

  typename Base::Scalar coeff(typename Base::Index index) const {
    return this->operand_.coeff(static_cast<typename Base::Index>(map_(index)));
  }

  TensorOpCost costPerCoeff(bool /*vectorized*/) const { return TensorOpCost(sizeof(typename Base::Scalar), 0, 10); }

 private:
  typename Op::Map map_;
};

}  // namespace Eigen
