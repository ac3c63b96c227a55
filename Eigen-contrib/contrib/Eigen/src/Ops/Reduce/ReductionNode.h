// Nodes for reductions. The operand is fused into the reduction's loads; inside a larger expression, the result goes to
// a temporary.
#pragma once

#include "../../Expr/ViewLoader.h"
#include "Kernels/ReduceReordered.h"
#include "../../Lowering/Functors/DeviceReducers.h"
#include "ReduceOp.h"
#include "../../Lowering/Translate.h"

namespace Eigen::internal::gpu {

// All that a reduction's result depends on.
template <typename Input, typename Reducer, typename Geometry>
struct ReductionKey {
  Input input;
  Reducer reducer;
  Geometry geometry;
};

template <typename Input, typename Reducer, typename Geometry>
bool sameValues(const ReductionKey<Input, Reducer, Geometry>& a, const ReductionKey<Input, Reducer, Geometry>& b) {
  return sameState(a.geometry.shape, b.geometry.shape) && sameMap(a.geometry.group_start, b.geometry.group_start) &&
         sameMap(a.geometry.segment_start, b.geometry.segment_start) && sameState(a.reducer, b.reducer) &&
         sameValues(a.input, b.input);
}

template <typename Expr, typename Reducer, typename Arg>
struct ReductionNode : NodeBase<Expr> {
  using Scalar = ScalarOf<Expr>;
  static constexpr ReducedKind kReduced = reducedBetween(kRankOf<Arg>, kRankOf<Expr>);
  static constexpr bool kWritesItself = true;
  static constexpr Forms kForms{1, false, NodeOf<Arg>::kForms.spreads};
  static constexpr bool kFuses = Reducer::kMerges && sizeof(typename Reducer::Partial) <= kLargestFusedPartial;

  template <typename Axes>
  ReductionNode(const Reducer& fold, const Axes& axes, const Arg& arg, Verdict& verdict)
      : reducer(fold), operand(arg, verdict), result(operand.shape, toShape<kLengthOf<Axes>>(axes), verdict) {
    this->shape = result.kept;
  }

  void inspect(OperandCheck& check, const Access& /*access*/) const { operand.inspect(check, {Access::Earlier}); }
  const ReductionNode& reduction() const { return *this; }
  auto geometry() const { return result.axesOf(operand.shape).merged(); }

  template <typename Input, typename Fold>
  void reduce(Input input, const Fold& fold, typename Fold::Result* output, Queue& queue) const {
    auto axes = result.axesOf(operand.shape);
    if constexpr (NodeOf<Arg>::kForms.shuffles == 1 && (kRankOf<Expr>) > 1) {
      if (tryReorderedReduction<kReduced>(queue, input, fold, output, axes)) return;
    }
    readInMemoryOrder(input, axes, kCommutes<Reducer>);
    queueReduction<kReduced>(queue, input, fold, output, axes.merged());
  }

  void writeTo(Scalar* output, Queue& queue) const { reduce(operand.loader(queue), reducer, output, queue); }

  // `epilogue` is an expression's loader for AfterReduction.
  template <typename Epilogue>
  void writeThrough(const Epilogue& epilogue, typename Epilogue::Scalar* output, Queue& queue) const {
    reduce(operand.loader(queue), Followed<Reducer, Epilogue>{reducer, epilogue}, output, queue);
  }

  DenseLoader<Scalar> loader(Queue& queue) const {
    return this->size() == 0 ? DenseLoader<Scalar>{nullptr, 0} : inTemporary(operand.loader(queue), queue);
  }

  template <typename Input>
  DenseLoader<Scalar> inTemporary(const Input& input, Queue& queue) const {
    const ReductionKey<Input, Reducer, decltype(geometry())> key{input, reducer, geometry()};
    return queue.computed().recall(key, [&] {
      auto* output = queue.temporary<Scalar>(this->size());
      reduce(input, reducer, output, queue);
      return DenseLoader<Scalar>{output, this->size()};
    });
  }

  CarriedLoader<Scalar> loader(AfterReduction& /*context*/) const { return {}; }

  auto loader(InRows<true>& context) const {
    const auto folded = geometry();
    ReducedAxes axes(operand.size());
    axes.add(folded.shape.rows, folded.shape.columns);
    for (int i = 0; i < folded.segment_start.count; ++i) {
      axes.add(folded.segment_start.axes[i].extent.divisor(), folded.segment_start.axes[i].stride);
    }
    context.fusion.require(kFuses, axes);
    if constexpr (kFuses) {
      InRows<false> whole_rows{context.fusion};
      return RowFoldLoader<decltype(operand.loader(whole_rows)), decltype(withSecondPass(reducer))>{
          operand.loader(whole_rows), withSecondPass(reducer)};
    } else {
      return loader(context.fusion.queue);
    }
  }

  DenseLoader<Scalar> loader(InPasses<true>& context) const {
    if constexpr (kFuses && kForms.reduces_spreads) {
      InPasses<false> whole_rows{context.queue};
      return inTemporary(Pinnable<decltype(operand.loader(whole_rows))>{operand.loader(whole_rows)}, context.queue);
    } else {
      return loader(context.queue);
    }
  }

  Reducer reducer;
  NodeOf<Arg> operand;
  ReducedShape<Arg, kRankOf<Arg> - kRankOf<Expr>> result;
};

template <typename Op, typename Axes, typename Arg, template <class> class MakePointer>
struct Node<TensorReductionOp<Op, Axes, Arg, MakePointer>>
    : ReductionNode<TensorReductionOp<Op, Axes, Arg, MakePointer>, LoweredReducer<Op, Arg>, Arg> {
  Node(const TensorReductionOp<Op, Axes, Arg, MakePointer>& expr, Verdict& verdict)
      : Node::ReductionNode(lowerReducer<ScalarOf<Arg>>(expr.reducer()), expr.dims(), expr.expression(), verdict) {}
};

// argmax and argmin, over one axis or over all.
template <typename Op, typename Axes, typename Arg>
struct Node<EIGEN_GPU_PAIR_REDUCER_OP<Op, Axes, Arg>>
    : ReductionNode<EIGEN_GPU_PAIR_REDUCER_OP<Op, Axes, Arg>, decltype(lowerArgReducer(std::declval<const Op&>())),
                    Arg> {
  Node(const EIGEN_GPU_PAIR_REDUCER_OP<Op, Axes, Arg>& expr, Verdict& verdict)
      : Node::ReductionNode(lowerArgReducer(expr.reduce_op()), expr.reduce_dims(), expr.expression(), verdict) {}
};

// A sum over a view whose slowest axis is the diagonal.
template <typename Axes, typename Arg>
struct Node<TensorTraceOp<Axes, Arg>> : ComputedNode<TensorTraceOp<Axes, Arg>> {
  Node(const TensorTraceOp<Axes, Arg>& expr, Verdict& verdict) : operand(expr.expression(), verdict) {
    const auto axes = toShape<kLengthOf<Axes>>(expr.dims());
    const auto traced = verdict.requireAxes(axes, operand.shape, "a trace");
    for (const Index axis : axes) {
      if (!verdict.ok()) return;
      length = operand.shape[axis];
      verdict.require(length == operand.shape[axes[0]], "a trace needs axes of one length, but has the axes ", axes,
                      " of the shape ", operand.shape);
    }
    if (!verdict.ok()) return;
    for (int axis = 0, kept = 0; axis < kRankOf<Arg>; ++axis) {
      if (!traced[axis]) this->shape[kept++] = operand.shape[axis];
    }
    const auto strides = stridesOf<Arg>(operand.shape);
    Index diagonal = 0;
    for (int n = 0; n < kRankOf<Arg>; ++n) {
      const int axis = nthFastestAxis<Arg>(n);
      traced[axis] ? void(diagonal += strides[axis]) : map.append(operand.shape[axis], strides[axis]);
    }
    map.append(length, diagonal);
  }

  void inspect(OperandCheck& check, const Access& /*access*/) const { operand.inspect(check, {Access::Earlier}); }

  void writeTo(ScalarOf<Arg>* output, Queue& queue) const {
    const Index extents[] = {this->size(), length};
    const bool reduced[] = {false, true};
    queueReduction<reducedBetween(Node::kRank + 1, Node::kRank)>(
        queue, viewed(operand.loader(queue), map, this->size() * length),
        lowerReducer<ScalarOf<Arg>>(SumReducer<ScalarOf<Arg>>()), output,
        mergeReducedAxes<mapCapacity(1)>(extents, reduced, 2));
  }

  NodeOf<Arg> operand;
  IndexMap<mapCapacity(kRankOf<Arg>)> map;
  Index length = 1;
};

}  // namespace Eigen::internal::gpu
