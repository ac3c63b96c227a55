// Nodes for reductions. The operand is fused into the reduction's loads; inside a larger expression, the result goes to
// a temporary.
#pragma once

#include "../Kernels/Loaders/ViewLoader.h"
#include "../Kernels/Reduce/Reduce.h"
#include "DeviceReducers.h"
#include "Node.h"

namespace Eigen::internal::gpu {

template <typename Expr, typename Reducer, typename Arg>
struct ReductionNode : ComputedNode<Expr> {
  static constexpr int kOperandRank = kRankOf<Arg>;

  template <typename Axes>
  ReductionNode(const Reducer& fold, const Axes& axes, const Arg& arg, Verdict& verdict)
      : reducer(fold),
        operand(arg, verdict),
        reduced(verdict.requireAxes(toShape<kLengthOf<Axes>>(axes), operand.shape, "a reduction")) {
    for (int axis = 0, kept = 0; axis < kOperandRank && verdict.ok(); ++axis) {
      if (!reduced[axis]) this->shape[kept++] = operand.shape[axis];
    }
  }

  void inspect(OperandCheck& check, const Access& /*access*/) const { operand.inspect(check, {Access::Earlier}); }

  void writeTo(ScalarOf<Expr>* output, Queue& queue) const {
    const auto extents = fastestFirst<Arg>(operand.shape);
    const auto flags = fastestFirst<Arg>(reduced);
    // Kept and reduced axes alternate once they are merged.
    const auto geometry =
        mergeReducedAxes<mapCapacity((kOperandRank + 1) / 2)>(extents.data(), flags.data(), kOperandRank);
    queueReduction<kRankOf<Expr> == 0>(queue, operand.loader(queue), reducer, output, geometry);
  }

  Reducer reducer;
  NodeOf<Arg> operand;
  std::array<bool, kOperandRank> reduced;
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
    queueReduction<Node::kRank == 0>(queue, viewed(operand.loader(queue), map, this->size() * length),
                                     lowerReducer<ScalarOf<Arg>>(SumReducer<ScalarOf<Arg>>()), output,
                                     mergeReducedAxes<mapCapacity(1)>(extents, reduced, 2));
  }

  NodeOf<Arg> operand;
  IndexMap<mapCapacity(kRankOf<Arg>)> map;
  Index length = 1;
};

}  // namespace Eigen::internal::gpu
