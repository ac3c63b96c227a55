// The nodes of the reductions, and of what goes with them, that Eigen::contrib adds.
#pragma once

#include "ReductionNode.h"
#include "RestoreOp.h"
#include "../../Lowering/TensorNodes.h"
#include "../Tie/TiedOp.h"
#include "../View/View.h"

namespace Eigen::internal::gpu {

template <typename Reducer, int Axes, typename Arg>
struct Node<FoldOp<Reducer, Axes, Arg>> : ReductionNode<FoldOp<Reducer, Axes, Arg>, Reducer, Arg> {
  Node(const FoldOp<Reducer, Axes, Arg>& expr, Verdict& verdict)
      : Node::ReductionNode(expr.reducer(), expr.dims(), expr.expression(), verdict) {}
};

template <typename Arg>
struct Node<RestoreOp<false, Arg>> : RelabelledNode<RestoreOp<false, Arg>, Arg> {
  Node(const RestoreOp<false, Arg>& expr, Verdict& verdict) : Node::RelabelledNode(expr, verdict) {
    this->shape = NodeOf<decltype(expr.source())>(expr.source(), verdict).shape;
    expr.measure(this->shape, verdict);
  }
};

template <typename Arg>
using SpreadView = MappedNode<RestoreOp<true, Arg>, Arg, mapCapacity(kRankOf<RestoreOp<true, Arg>>)>;

template <typename Arg>
struct Node<RestoreOp<true, Arg>> : Repeating<SpreadView<Arg>> {
  Node(const RestoreOp<true, Arg>& expr, Verdict& verdict) : Node::Repeating(expr, verdict) {
    this->shape = NodeOf<decltype(expr.source())>(expr.source(), verdict).shape;
    this->map = expr.measure(this->shape, verdict);
  }
};

template <typename First, typename Second>
struct TiedStore {
  using Scalar = contrib::Pair<typename First::Scalar, typename Second::Scalar>;

  template <int N>
  EIGEN_GPU_DEVICE void store(Index at, const Pack<Scalar, N>& pairs) const {
    Pack<typename First::Scalar, N> firsts;
    Pack<typename Second::Scalar, N> seconds;
    forEachConstant<N>([&](int k) { firsts[k] = pairs[k].first, seconds[k] = pairs[k].second; });
    first.store(at, firsts);
    second.store(at, seconds);
  }

  const Scalar* addressOf(Index /*at*/) const { return nullptr; }

  First first;
  Second second;
};

template <typename First, typename Second>
struct Node<TiedOp<First, Second>> : NodeBase<TiedOp<First, Second>> {
  Node(const TiedOp<First, Second>& expr, Verdict& verdict) : first(expr.first, verdict), second(expr.second, verdict) {
    this->shape = first.shape;
    verdict.requireSame(first.shape, second.shape, "the tied outputs");
  }

  void inspect(OperandCheck& check, const Access& access) const {
    first.inspect(check, access.scattered());
    second.inspect(check, access.scattered());
  }

  auto store(Queue& queue) const {
    return TiedStore<decltype(first.store(queue)), decltype(second.store(queue))>{first.store(queue),
                                                                                  second.store(queue)};
  }

  NodeOf<First> first;
  NodeOf<Second> second;
};

}  // namespace Eigen::internal::gpu
