// The node of every reduction, and the translations of Eigen's reductions and ours.
#pragma once

#include "../../Lowering/ComputedEvaluator.h"
#include "../../Lowering/Functors/DeviceReducers.h"
#include "Kernels/ReduceReordered.h"
#include "ReduceOp.h"
#include "RestoreOp.h"

namespace Eigen::internal::gpu {

template <typename Node>
struct IsReduction : std::false_type {};

// A reduction of this is mostly fused with it, as in a softmax, and its own kernels are for axes that differ.
template <typename Node>
struct IsBroadcastReduction : std::false_type {};
template <typename Operand, int Capacity>
struct IsBroadcastReduction<BroadcastNode<Operand, Capacity>>
    : std::bool_constant<kCountIn<IsReduction, AnyNode, Operand> != 0> {};

template <typename Operand, typename ReducerType, int Rank, int KeptRank>
struct ReductionNode : ComputedNode<typename ReducerType::Result> {
  using Reducer = ReducerType;
  static constexpr ReducedKind kReduced = reducedBetween(Rank, KeptRank);

  auto operands() const { return referencesTo(operand); }
  auto fields() const { return referencesTo(reducer, axes); }

  // `input` is a loader of the operand.
  template <typename Input, typename Store>
  void reduce(Input input, const Store& store, Queue& queue) const {
    if constexpr (FuseTranspose::kMatches<Operand> && KeptRank > 1) {
      if (tryReorderedReduction<kReduced>(queue, input, reducer, store, axes)) return;
    }
    AxesToReduce<Rank> ordered = axes;
    readInMemoryOrder(input, ordered, kCommutes<Reducer>);
    if constexpr (kCountIn<IsBroadcastReduction, IsMap, Operand> != 0) {
      queueReduction<kReduced, /*IsFallback=*/true>(queue, input, reducer, store, ordered.merged());
    } else {
      sharingRepeats(input, [&](const auto& shared) {
        queueReduction<kReduced>(queue, shared, reducer, store, ordered.merged());
      });
    }
  }

  Operand operand;
  Reducer reducer;
  AxesToReduce<Rank> axes;
};

template <typename Operand, typename Reducer, int Rank, int KeptRank>
struct IsReduction<ReductionNode<Operand, Reducer, Rank, KeptRank>> : std::true_type {};

template <typename Arg, typename Reducer, typename Axes>
auto translateReduction(const Arg& arg, const Reducer& reducer, const Axes& axes, ShapeCheck& check) {
  constexpr int kAxes = kLengthOf<Axes>;
  const auto x = translate(arg, check);
  const ReducedShape<Arg, kAxes> result(x.shape, toShape<kAxes>(axes), check);
  using Node = ReductionNode<decltype(x.tree), Reducer, kRankOf<Arg>, kRankOf<Arg> - kAxes>;
  return translation(Node{{countElements(result.kept)}, x.tree, reducer, result.axesOf(x.shape)}, result.kept);
}

template <typename Op, typename Axes, typename Arg, template <class> class MakePointer>
auto translate(const TensorReductionOp<Op, Axes, Arg, MakePointer>& expr, ShapeCheck& check) {
  return translateReduction(expr.expression(), lowerReducer<ScalarOf<Arg>>(expr.reducer()), expr.dims(), check);
}

// argmax and argmin, over one axis or over all.
template <typename Op, typename Axes, typename Arg>
auto translate(const EIGEN_GPU_PAIR_REDUCER_OP<Op, Axes, Arg>& expr, ShapeCheck& check) {
  return translateReduction(expr.expression(), lowerArgReducer(expr.reduce_op()), expr.reduce_dims(), check);
}

template <typename Reducer, int Axes, typename Arg>
auto translate(const ReduceOp<Reducer, Axes, Arg>& expr, ShapeCheck& check) {
  return translateReduction(expr.expression(), expr.reducer(), expr.dims(), check);
}

// A sum over a view whose slowest axis is the diagonal.
template <typename Axes, typename Arg>
auto translate(const TensorTraceOp<Axes, Arg>& expr, ShapeCheck& check) {
  const auto x = translate(expr.expression(), check);
  const auto axes = toShape<kLengthOf<Axes>>(expr.dims());
  const auto traced = check.requireAxes(axes, x.shape, "a trace");
  Index length = 1;
  for (const Index axis : axes) {
    if (!check.ok()) break;
    length = x.shape[axis];
    check.require(length == x.shape[axes[0]], "a trace needs axes of one length, but has the axes ", axes,
                  " of the shape ", x.shape);
  }
  Shape<kRankOf<decltype(expr)>> shape{};
  IndexMap<mapCapacity(kRankOf<Arg>)> map;
  if (check.ok()) {
    for (int axis = 0, kept = 0; axis < kRankOf<Arg>; ++axis) {
      if (!traced[axis]) shape[kept++] = x.shape[axis];
    }
    const auto strides = stridesOf<Arg>(x.shape);
    Index diagonal = 0;
    for (int n = 0; n < kRankOf<Arg>; ++n) {
      const int axis = nthFastestAxis<Arg>(n);
      traced[axis] ? void(diagonal += strides[axis]) : map.append(x.shape[axis], strides[axis]);
    }
    map.append(length, diagonal);
  }
  const Index size = countElements(shape);
  auto diagonals = viewed(x.tree, map, size * length);
  using Sum = LoweredReducer<SumReducer<ScalarOf<Arg>>, Arg>;
  using Node = ReductionNode<decltype(diagonals), Sum, 2, smaller(kRankOf<decltype(expr)>, 1)>;
  return translation(Node{{size}, diagonals, {}, {{size, length}, {false, true}}}, shape);
}

// keepAxes() and spread().
template <bool Repeats, typename Arg>
auto translate(const RestoreOp<Repeats, Arg>& expr, ShapeCheck& check) {
  const auto x = translate(expr.expression(), check);
  auto shape = translate(expr.source(), check).shape;
  [[maybe_unused]] const auto map = expr.measure(shape, check);
  if constexpr (Repeats) {
    using Node = BroadcastNode<decltype(x.tree), mapCapacity(kRankOf<decltype(expr)>)>;
    return translation(Node{{x.tree, map, countElements(shape)}}, shape);
  } else {
    return translation(x.tree, shape);
  }
}

}  // namespace Eigen::internal::gpu

namespace Eigen {

template <typename Op, typename Axes, typename Arg, template <class> class MakePointer>
EIGEN_GPU_COMPUTED_EVALUATOR(TensorReductionOp<Op, Axes, Arg, MakePointer>);

template <typename Op, typename Axes, typename Arg>
EIGEN_GPU_COMPUTED_EVALUATOR(EIGEN_GPU_PAIR_REDUCER_OP<Op, Axes, Arg>);

template <typename Reducer, int Axes, typename Arg>
EIGEN_GPU_COMPUTED_EVALUATOR(internal::gpu::ReduceOp<Reducer, Axes, Arg>);

template <bool Repeats, typename Arg>
EIGEN_GPU_COMPUTED_EVALUATOR(internal::gpu::RestoreOp<Repeats, Arg>);

}  // namespace Eigen
