// The rule for several reductions over the same axes, with coefficient-wise work around them, as in a cosine or in the
// sides of a tie(). They share the kernels of one.
#pragma once

#include "FuseEpilogue.h"

namespace Eigen::internal::gpu {

// Several reducers side by side, each of one item of a Tuple.
template <typename Indices, typename... Reducers>
struct ReducerList;
template <std::size_t... Nth, typename... Reducers>
struct ReducerList<std::index_sequence<Nth...>, Reducers...> {
  using Accumulator = Tuple<typename Reducers::Accumulator...>;
  using Result = Tuple<typename Reducers::Result...>;
  static constexpr bool kMerges = true;
  static constexpr bool kRounds = (Reducers::kRounds || ...);

  EIGEN_GPU_DEVICE Accumulator identity() const { return {{{itemAt<Nth>(reducers).identity()}...}}; }
  template <typename Values>
  EIGEN_GPU_DEVICE void add(Accumulator& accumulator, const Values& values, Index position) const {
    (itemAt<Nth>(reducers).add(itemAt<Nth>(accumulator), itemAt<Nth>(values), position), ...);
  }
  static constexpr bool addsAllOf(int count) { return count > 1 && (kAddsAll<Reducers, kWideBytes> || ...); }
  template <typename Values, int Count, typename PositionOf>
  EIGEN_GPU_DEVICE void addAll(Accumulator& accumulator, const Pack<Values, Count>& values,
                               const PositionOf& positionOf) const {
    (addItems<Nth>(accumulator, values, positionOf), ...);
  }
  template <std::size_t Item, typename Values, int Count, typename PositionOf>
  EIGEN_GPU_DEVICE void addItems(Accumulator& accumulator, const Pack<Values, Count>& values,
                                 const PositionOf& positionOf) const {
    addEach<Count>(
        itemAt<Item>(reducers), itemAt<Item>(accumulator), [&](int i) { return itemAt<Item>(values[i]); }, positionOf);
  }
  EIGEN_GPU_DEVICE void merge(Accumulator& accumulator, const Accumulator& other) const {
    (itemAt<Nth>(reducers).merge(itemAt<Nth>(accumulator), itemAt<Nth>(other)), ...);
  }
  EIGEN_GPU_DEVICE Result finish(const Accumulator& accumulator, const ReducedCount& shape) const {
    return {{{itemAt<Nth>(reducers).finish(itemAt<Nth>(accumulator), shape)}...}};
  }

  Tuple<Reducers...> reducers;
};

template <typename Tree>
constexpr std::size_t kReductionsIn = kCountIn<IsReduction, IsTransparent, Tree>;

// References to the reductions in a Tuple of trees, from left to right.
template <std::size_t... Nth, typename... Trees>
auto reductionsIn(const TupleItems<std::index_sequence<Nth...>, Trees...>& trees) {
  return findAll<IsReduction, IsTransparent>(itemAt<Nth>(trees)...);
}

template <typename... Trees>
using ReductionsIn = decltype(typesIn(reductionsIn(std::declval<Tuple<const Trees&...>>())));

// nvcc 13.0 crashes on the kernels that would reduce a Tuple of such.
template <typename... T>
constexpr bool kHalfBesideComplex = (std::is_same_v<T, half> || ...) && ((NumTraits<T>::IsComplex != 0) || ...);

// A reduction of a shuffle, or of a broadcast of other reductions, is quicker by itself.
template <typename... Reductions>
constexpr bool reduceJointly(TypeList<Reductions...> /*reductions*/) {
  return (kCommutes<typename Reductions::Reducer> && ...) && (!kLeadsOn<false, decltype(Reductions::operand)> && ...) &&
         (!FuseTranspose::kMatches<decltype(Reductions::operand)> && ...) &&
         !kHalfBesideComplex<typename Reductions::Scalar..., typename decltype(Reductions::operand)::Scalar...> &&
         sizeof(Tuple<typename Reductions::Reducer::Accumulator...>) <= ReducePolicy::kLargestJointAccumulator;
}

template <std::size_t... Nth, typename... Reductions>
ReducerList<std::index_sequence<Nth...>, typename Reductions::Reducer...> jointReducer(
    const TupleItems<std::index_sequence<Nth...>, const Reductions&...>& reductions) {
  return {{{{itemAt<Nth>(reductions).reducer}...}}};
}

// Makes loaders of trees, whose reductions give way to the items of that reducer's result from number `First` on.
template <typename Totals, std::size_t First = 0>
struct JointEpilogue {
  template <typename Node>
  static auto of([[maybe_unused]] const Node& node, [[maybe_unused]] Queue& queue) {
    if constexpr (IsReduction<Node>::value) {
      return mapped<typename Node::Scalar>(TakeItem<First>(), EpilogueInput<Totals>());
    } else if constexpr (kReductionsIn<Node> == 0) {
      return lower(node, queue);
    } else if constexpr (IsEval<Node>::value) {
      return of(node.operand, queue);
    } else {
      return node.with(ofEach(node.operands(), queue));
    }
  }

  template <std::size_t... Nth, typename... Trees>
  static auto ofEach(const TupleItems<std::index_sequence<Nth...>, Trees...>& trees, Queue& queue) {
    using Counts = std::index_sequence<kReductionsIn<std::decay_t<Trees>>...>;
    return Tuple<decltype(JointEpilogue<Totals, firstOf(Nth, Counts())>::of(itemAt<Nth>(trees), queue))...>{
        {{JointEpilogue<Totals, firstOf(Nth, Counts())>::of(itemAt<Nth>(trees), queue)}...}};
  }

 private:
  template <std::size_t... Counts>
  static constexpr std::size_t firstOf(std::size_t tree, std::index_sequence<Counts...> /*counts*/) {
    std::size_t first = First, passed = 0;
    ((first += passed++ < tree ? Counts : 0), ...);
    return first;
  }
};

template <typename First, typename... Others>
constexpr bool areOfOneType(TypeList<First, Others...> /*reductions*/) {
  return (std::is_same_v<First, Others> && ...);
}

template <typename Tree>
constexpr bool hasSiblings() {
  if constexpr (kReductionsIn<Tree> >= 2 && !kLeadsOn<false, Tree>) return reduceJointly(ReductionsIn<Tree>());
  return false;
}

struct FuseSiblingReductions : FuseReductionEpilogue {
  template <typename Tree>
  static constexpr bool kMatches = hasSiblings<Tree>();
  static constexpr bool kIsTotal = false;

  template <typename Tree>
  static bool applies(const Tree& tree) {
    CommonAxes common;
    forEachItem(reductionsIn(referencesTo(tree)),
                [&](const auto& each) { common.add(reducedAxesOf(each.axes.merged())); });
    return common.agree;
  }

  template <typename Tree, typename Store>
  static void queue(const Tree& tree, const Store& store, Index size, const Overlap& overlap, Queue& queue) {
    const auto reductions = reductionsIn(referencesTo(tree));
    if constexpr (areOfOneType(ReductionsIn<Tree>())) {
      if (allHaveSameValues(reductions)) return FuseReductionEpilogue::queue(tree, store, size, overlap, queue);
    }
    constexpr ReducedKind kReduced = std::decay_t<decltype(itemAt<0>(reductions))>::kReduced;
    const auto geometry = itemAt<0>(reductions).axes.merged();
    const auto reducer = jointReducer(reductions);
    const auto operands = mapItems(reductions, [&](const auto& each) { return lower(each.operand, queue); });
    sharingRepeats(joined(operands), [&](const auto& input) {
      if (takesLargeTiles<kReduced>(input, reducer, geometry, queue.limits()))
        return FuseElementwise::queue(tree, store, size, overlap, queue);
      using Totals = typename decltype(reducer)::Result;
      queueReduction<kReduced>(queue, input, reducer,
                               withEpilogue<Totals>(JointEpilogue<Totals>::of(tree, queue), store), geometry);
    });
  }

 private:
  // Tiles would hold the operands as Tuples, which beyond the cache is slower than a pass for each.
  template <ReducedKind Axes, typename Input, typename Reducer, int Capacity>
  static bool takesLargeTiles(const Input& /*input*/, const Reducer& /*reducer*/, ReduceGeometry<Capacity> geometry,
                              const DeviceLimits& limits) {
    if (liesInCache(limits, geometry.shape.size() * Index{Input::kWidest})) return false;
    const ReducePlan plan = planReduction(geometry, reduceTraits<Input, Reducer>(),
                                          reduceKernels<Axes, Input, Reducer, Capacity>(), limits);
    return std::holds_alternative<RowPlan>(plan) || std::holds_alternative<MergedSegmentTiles>(plan);
  }
};

}  // namespace Eigen::internal::gpu
