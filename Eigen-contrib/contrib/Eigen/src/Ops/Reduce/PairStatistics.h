// For rows that stay in global memory, where each reduction costs a pass. A softmax or a layer norm that is written out
// reduces x, and then a function of x less that result. One reducer gives both, as in contrib::softmax().
#pragma once

#include "Moments.h"
#include "ReductionNode.h"

namespace Eigen::internal::gpu {

// The maximum of x, and the sum of exp(x less that). As when it is written out, an infinite maximum makes that NaN.
template <typename T>
struct MaximumAndExponentials : SumOfExponentials<Exponentials::ForSoftmax, T, T> {
  template <typename Accumulator>
  EIGEN_GPU_HOST_DEVICE contrib::Pair<T, T> finish(const Accumulator& p, const ReducedCount& /*shape*/) const {
    return {p.sum == p.sum ? p.largest : p.sum, isFiniteReal(p.largest) ? p.sum : std::numeric_limits<T>::quiet_NaN()};
  }
};

// The reducer for both, if there is one.
template <typename First, typename Functor, typename Second>
struct PairedReducer {
  using Type = void;
};
template <typename T>
struct PairedReducer<Reduce<Extreme<true, true, T>, T, T>, scalar_exp_op<T>, Reduce<Plus, T, T>> {
  using Type = MaximumAndExponentials<T>;
};
template <typename T>
struct PairedReducer<Mean<T, T>, scalar_square_op<T>, Mean<T, T>> {
  using Type = Moments<Moment::MeanAndVariance, T, T, false>;
};

// Narrower types round each step, which one reducer would not.
template <typename Node>
struct IsSecondOfPair : std::false_type {};
template <typename T, typename Functor, typename X, typename Earlier, int Capacity, typename Later, int Rank, int Kept>
struct IsSecondOfPair<
    ReductionNode<MapLoader<T, Functor,
                            MapLoader<T, scalar_difference_op<T, T>, X,
                                      BroadcastNode<ReductionNode<X, Earlier, Rank, Kept>, Capacity>>>,
                  Later, Rank, Kept>> {
  using First = ReductionNode<X, Earlier, Rank, Kept>;
  using Reducer = typename PairedReducer<Earlier, Functor, Later>::Type;
  using Both = ReductionNode<X, LongRowReducer<Reducer>, Rank, Kept>;
  static constexpr bool value =
      std::is_floating_point_v<T> && !std::is_void_v<Reducer> && kCountIn<IsReduction, AnyNode, X> == 0;
};

template <typename Second>
const auto& firstOfPair(const Second& second) {
  return itemAt<1>(itemAt<0>(second.operand.inputs).inputs).operand;
}

// The types show that both reduce the same kind of x. This tells whether it is the same one, all through a tree.
template <typename Node>
bool pairsShareOperands([[maybe_unused]] const Node& node) {
  bool share = true;
  if constexpr (IsSecondOfPair<Node>::value) {
    share = sameValues(itemAt<0>(itemAt<0>(node.operand.inputs).inputs), firstOfPair(node).operand);
  } else if constexpr (kCountIn<IsSecondOfPair, AnyNode, Node> != 0) {
    forEachItem(node.operands(), [&](const auto& operand) { share = share && pairsShareOperands(operand); });
  }
  return share;
}

template <typename Node, typename... Seconds>
constexpr bool isInPair(TypeList<Seconds...> /*seconds*/) {
  return (IsSecondOfPair<Node>::value || ... || std::is_same_v<Node, typename IsSecondOfPair<Seconds>::First>);
}

template <bool Second>
struct TakeOfPair {
  template <typename T>
  EIGEN_GPU_DEVICE T operator()(const contrib::Pair<T, T>& pair) const {
    return Second ? pair.second : pair.first;
  }
};

template <typename Second, typename First>
auto lowerBoth(const First& first, Queue& queue) {
  using Both = typename IsSecondOfPair<Second>::Both;
  using Pair = typename Both::Scalar;
  const auto fill = [&](Pair* results) {
    const Both both{{first.size}, first.operand, {}, first.axes};
    both.reduce(lower(first.operand, queue), DenseStore<Pair>{results}, queue);
  };
  return DenseLoader<Pair>{queue.computedOnce<Pair>(first, first.size, fill), first.size};
}

// For a node that isInPair().
template <typename Node, typename Second, typename... Others>
auto lowerFromPair(const Node& node, Queue& queue, TypeList<Second, Others...> /*seconds*/) {
  using T = typename Node::Scalar;
  if constexpr (IsSecondOfPair<Node>::value) {
    return mapped<T>(TakeOfPair<true>(), lowerBoth<Node>(firstOfPair(node), queue));
  } else if constexpr (std::is_same_v<Node, typename IsSecondOfPair<Second>::First>) {
    return mapped<T>(TakeOfPair<false>(), lowerBoth<Second>(node, queue));
  } else {
    return lowerFromPair(node, queue, TypeList<Others...>());
  }
}

}  // namespace Eigen::internal::gpu
