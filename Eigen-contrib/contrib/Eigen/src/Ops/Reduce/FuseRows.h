// The rule for reductions that are broadcast back over their own axes, as in a softmax or a layer norm.
//
// Such a tree alternates between parts that have whole rows and parts that have an element for each row. A broadcast of
// a reduction leads from the first kind to the second, and a reduction back. The types show the form; whether the axes
// agree is known only at run time.
#pragma once

#include "PairStatistics.h"
#include "ReductionNode.h"
#include "Rows/FusedRows.h"
#include "Rows/MapRows.h"
#include "Rows/ReducedAxes.h"

namespace Eigen::internal::gpu {

// What a reduction can be fused through.
template <typename Node>
struct IsTransparent : std::disjunction<IsMap<Node>, IsEval<Node>> {};

template <typename Node>
struct IsRowReduction : std::false_type {};
template <typename Operand, typename Reducer, int Rank, int KeptRank>
struct IsRowReduction<ReductionNode<Operand, Reducer, Rank, KeptRank>>
    : std::bool_constant<Reducer::kMerges &&
                         sizeof(typename Reducer::Accumulator) <= RowPolicy::kLargestFusedAccumulator> {};

template <typename Node>
struct IsRowBroadcast : std::false_type {};
template <typename Operand, int Capacity>
struct IsRowBroadcast<BroadcastNode<Operand, Capacity>>
    : std::bool_constant<kCountIn<IsRowReduction, IsTransparent, Operand> != 0> {};

// Whether a part of this kind leads on to one of the other.
template <bool PerRow, typename Node>
constexpr bool kLeadsOn = (PerRow ? kCountIn<IsRowReduction, IsTransparent, Node>
                                  : kCountIn<IsRowBroadcast, IsTransparent, Node>) != 0;

template <typename Node>
struct ReducesRowBroadcast : std::false_type {};
template <typename Operand, typename Reducer, int Rank, int KeptRank>
struct ReducesRowBroadcast<ReductionNode<Operand, Reducer, Rank, KeptRank>>
    : std::bool_constant<IsRowReduction<ReductionNode<Operand, Reducer, Rank, KeptRank>>::value &&
                         kLeadsOn<false, Operand>> {};

template <typename Node>
struct ReducesSeveralAxes : std::false_type {};
template <typename Operand, typename Reducer, int Rank, int KeptRank>
struct ReducesSeveralAxes<ReductionNode<Operand, Reducer, Rank, KeptRank>> : std::bool_constant<Rank - KeptRank >= 2> {
};

// Shows `rows` the axes of every reduction and broadcast that would be fused.
template <bool PerRow, typename Node>
void collectAxes([[maybe_unused]] const Node& node, [[maybe_unused]] CommonAxes& rows) {
  if constexpr (kLeadsOn<PerRow, Node>) {
    constexpr bool kCrosses = !IsTransparent<Node>::value;
    if constexpr (kCrosses && PerRow) rows.add(reducedAxesOf(node.axes.merged()));
    if constexpr (kCrosses && !PerRow) rows.add(repeatedAxesOf(node.map, node.size));
    forEachItem(node.operands(), [&](const auto& operand) { collectAxes<PerRow != kCrosses>(operand, rows); });
  }
}

// The loader for rows in shared memory, or else for passes over global memory: there each reduction is a kernel of its
// own, unless it is in a pair with one of `Seconds`, and its broadcast is loop-invariant.
template <bool PerRow, bool InShared, typename Seconds = TypeList<>, typename Node>
auto lowerRows(const Node& node, Queue& queue) {
  if constexpr (!kLeadsOn<PerRow, Node>) {
    return lower(node, queue);
  } else if constexpr (IsEval<Node>::value) {
    return lowerRows<PerRow, InShared, Seconds>(node.operand, queue);
  } else if constexpr (IsMap<Node>::value) {
    return mapOperands(node, [&](const auto& operand) { return lowerRows<PerRow, InShared, Seconds>(operand, queue); });
  } else if constexpr (!InShared && isInPair<Node>(Seconds())) {
    return lowerFromPair(node, queue, Seconds());
  } else {
    const auto beneath = [&] { return lowerRows<!PerRow, InShared, Seconds>(node.operand, queue); };
    using Beneath = decltype(beneath());
    using T = typename Node::Scalar;
    if constexpr (InShared && PerRow) {
      return RowReductionLoader<Beneath, decltype(withSecondPass(node.reducer))>{beneath(),
                                                                                 withSecondPass(node.reducer)};
    } else if constexpr (InShared) {
      return RowBroadcastLoader<Beneath>{beneath()};
    } else if constexpr (!PerRow) {
      return InvariantLoader<decltype(viewed(beneath(), node.map, node.size))>{viewed(beneath(), node.map, node.size)};
    } else if constexpr (ReducesRowBroadcast<Node>::value) {
      const auto fill = [&](T* results) {
        node.reduce(WithInvariants<Beneath>{beneath()}, DenseStore<T>{results}, queue);
      };
      return DenseLoader<T>{queue.computedOnce<T>(node, node.size, fill), node.size};
    } else {
      return materialize(node, queue);
    }
  }
}

// Whether reductions of these types are all one, or one pair.
template <typename First, typename... Rest>
constexpr bool takeOneLightPass(TypeList<First, Rest...> /*reductions*/, TypeList<> /*seconds*/) {
  return sizeof(typename First::Reducer::Accumulator) <= RowPolicy::kLargestAccumulatorForPasses &&
         (std::is_same_v<First, Rest> && ...);
}
template <typename... Reductions, typename Second, typename... Others>
constexpr bool takeOneLightPass(TypeList<Reductions...> /*reductions*/, TypeList<Second, Others...> /*seconds*/) {
  return takeOneLightPass(TypeList<typename IsSecondOfPair<Second>::Both>(), TypeList<>()) &&
         ((std::is_same_v<Reductions, Second> ||
           std::is_same_v<Reductions, typename IsSecondOfPair<Second>::First>)&&...);
}

// With `PerRow` the result has an element for each row.
template <bool PerRow>
struct RowRule {
  template <typename Store>
  static constexpr bool kWrites = OwnKernels::kWrites<Store>;
  static constexpr bool kIsTotal = false;

  static bool isSafe(const Overlap& overlap) { return !overlap.strays; }

  template <typename Tree>
  static CommonAxes axesOf(const Tree& tree) {
    CommonAxes rows;
    collectAxes<PerRow>(tree, rows);
    return rows;
  }

  template <typename Tree>
  static bool applies(const Tree& tree) {
    return axesOf(tree).agree;
  }

  template <typename Tree, typename Store>
  static void queue(const Tree& tree, const Store& store, [[maybe_unused]] Index size, const Overlap& overlap,
                    Queue& queue) {
    const ReducedAxes axes = axesOf(tree).axes;
    using Seconds = NodesIn<IsSecondOfPair, Tree>;
    if (axes.areAdjacent()) {
      constexpr bool kIsOnePass = !PerRow && takeOneLightPass(NodesIn<IsRowReduction, Tree>(), Seconds());
      const auto loader = lowerRows<PerRow, true>(tree, queue);
      if (!queue.ok() ||
          tryFusedRows<PerRow>(queue, loader, store.data, axes.rowsAlongLongest(), overlap.any, kIsOnePass))
        return;
    }
    if constexpr (!std::is_same_v<Seconds, TypeList<>>) {
      if (!pairsShareOperands(tree)) return queueByRule<FuseElementwise>(tree, store, size, overlap, queue);
    }
    if constexpr (PerRow) {
      queueElementwise(queue, lowerRows<true, false, Seconds>(tree, queue), store, size);
    } else {
      queueLastPass<Tree>(lowerRows<false, false, Seconds>(tree, queue), store, size, axes, queue);
    }
  }

  // In the cache, strides are quicker than looking up views, or rows that are many runs.
  template <typename Tree, typename Loader, typename Store>
  static void queueLastPass(const Loader& loader, const Store& store, [[maybe_unused]] Index size,
                            const ReducedAxes& axes, Queue& queue) {
    if constexpr (kHasAffineForm<Loader> &&
                  (kReadsViewsOfRows<Loader> || kCountIn<ReducesSeveralAxes, AnyNode, Tree> != 0)) {
      if (queue.ok() && liesInCache(queue.limits(), size * Index{Store::kWidest}) &&
          tryAffine(queue, loader, store, size))
        return;
    }
    queueMapRows(queue, loader, store.data, axes.rowsAlongLongest());
  }
};

struct FuseRows : RowRule<false> {
  template <typename Tree>
  static constexpr bool kMatches = kLeadsOn<false, Tree>;
};

// A reduction of such an expression.
struct FuseRowsOfReduction : RowRule<true> {
  template <typename Tree>
  static constexpr bool kMatches = !kLeadsOn<false, Tree> && kCountIn<ReducesRowBroadcast, IsTransparent, Tree> != 0;
};

}  // namespace Eigen::internal::gpu
