// Nodes for reductions. The operand is fused into the reduction's loads; inside a larger expression, the result goes to
// a temporary.
#pragma once

#include "../Kernels/Reduce/Reduce.h"
#include "DeviceReducers.h"
#include "Node.h"

namespace Eigen::internal::gpu {

template <typename Expr, typename Reducer, typename Arg>
struct ReductionNode : NodeBase<Expr> {
  static constexpr int kOperandRank = kRankOf<Arg>;
  static constexpr bool kWritesItself = true;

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

  auto loader(Queue& queue) const { return materialize(*this, queue); }

  void writeTo(ScalarOf<Expr>* output, Queue& queue) const {
    Shape<kOperandRank> extents{};
    std::array<bool, kOperandRank> flags{};
    for (int n = 0; n < kOperandRank; ++n) {
      extents[n] = operand.shape[nthFastestAxis<Arg>(n)];
      flags[n] = reduced[nthFastestAxis<Arg>(n)];
    }
    // Kept and reduced axes alternate once they are merged.
    const auto geometry =
        mergeReducedAxes<mapCapacity((kOperandRank + 1) / 2)>(extents.data(), flags.data(), kOperandRank);
    queueReduction<kRankOf<Expr> == 0>(queue, operand.loader(queue), reducer, output, geometry);
  }

  Reducer reducer;
  NodeOf<Arg> operand;
  std::array<bool, kOperandRank> reduced;
};

template <typename Op, typename Arg>
using LoweredReducer = decltype(lowerReducer<ScalarOf<Arg>>(std::declval<const Op&>()));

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

}  // namespace Eigen::internal::gpu
