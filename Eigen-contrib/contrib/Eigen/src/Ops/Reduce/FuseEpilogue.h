// The rules that put coefficient-wise work around reductions into the kernel that finishes them.
#pragma once

#include "FuseRows.h"
#include "TransposeFirst.h"

namespace Eigen::internal::gpu {

struct FuseReductionEpilogue {
  template <typename Tree>
  static constexpr bool kMatches = kCountIn<IsReduction, IsTransparent, Tree> == 1 && !kLeadsOn<false, Tree>;
  template <typename Store>
  static constexpr bool kWrites = kWritesArrays<Store>;
  static constexpr bool kIsTotal = true;

  static bool isSafe(const Overlap& overlap) { return OwnKernels::isSafe(overlap); }

  template <typename Tree, typename Store>
  static void queue(const Tree& tree, const Store& store, Index /*size*/, const Overlap& /*overlap*/, Queue& queue) {
    const auto& reduction = findFirst<IsReduction, IsTransparent>(tree);
    using T = typename std::decay_t<decltype(reduction)>::Scalar;
    const auto output = withEpilogue<T>(epilogueOf<IsReduction, IsTransparent>(tree, EpilogueInput<T>(), queue), store);
    reduction.reduce(lowerForReduction(reduction.operand, queue), output, queue);
  }
};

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
  EIGEN_GPU_DEVICE void merge(Accumulator& accumulator, const Accumulator& other) const {
    (itemAt<Nth>(reducers).merge(itemAt<Nth>(accumulator), itemAt<Nth>(other)), ...);
  }
  EIGEN_GPU_DEVICE Result finish(const Accumulator& accumulator, const ReducedCount& shape) const {
    return {{{itemAt<Nth>(reducers).finish(itemAt<Nth>(accumulator), shape)}...}};
  }

  Tuple<Reducers...> reducers;
};

template <typename Tree>
using ReductionInTree = std::decay_t<decltype(findFirst<IsReduction, IsTransparent>(std::declval<const Tree&>()))>;

template <typename... Sides>
constexpr bool areSiblings() {
  if constexpr (sizeof...(Sides) > 1 && (FuseReductionEpilogue::kMatches<Sides> && ...)) {
    return (kCommutes<typename ReductionInTree<Sides>::Reducer> && ...) &&
           sizeof(Tuple<typename ReductionInTree<Sides>::Reducer::Accumulator...>) <=
               ReducePolicy::kLargestJointAccumulator;
  }
  return false;
}

template <typename Tree>
inline constexpr bool kAreSiblings = false;
template <typename Result, typename... Sides>
inline constexpr bool kAreSiblings<MapLoader<Result, MakeTuple, Sides...>> = areSiblings<Sides...>();

// The right sides of a tie() that each have one reduction, all over the same axes, share its kernel.
struct FuseSiblingReductions : FuseReductionEpilogue {
  template <typename Tree>
  static constexpr bool kMatches = kAreSiblings<Tree>;
  static constexpr bool kIsTotal = false;

  template <typename Tree>
  static bool applies(const Tree& tree) {
    CommonAxes common;
    forEachItem(tree.operands(), [&](const auto& side) { common.add(reducedAxesOf(reductionOf(side).axes.merged())); });
    return common.agree;
  }

  template <typename Tree, typename Store>
  static void queue(const Tree& tree, const Store& store, Index /*size*/, const Overlap& /*overlap*/, Queue& queue) {
    queueSides(tree.operands(), store, queue);
  }

 private:
  template <typename Side>
  static const ReductionInTree<Side>& reductionOf(const Side& side) {
    return findFirst<IsReduction, IsTransparent>(side);
  }

  template <typename Store, std::size_t... Nth, typename... Sides>
  static void queueSides(const TupleItems<std::index_sequence<Nth...>, Sides...>& sides, const Store& store,
                         Queue& queue) {
    using Reducers = ReducerList<std::index_sequence<Nth...>, typename ReductionInTree<Sides>::Reducer...>;
    using Totals = EpilogueInput<typename Reducers::Result>;
    const auto epilogue = joined(Tuple<decltype(epilogueFrom<Nth, Totals>(itemAt<Nth>(sides), queue))...>{
        {{epilogueFrom<Nth, Totals>(itemAt<Nth>(sides), queue)}...}});
    const auto input =
        joined(mapItems(sides, [&](const auto& side) { return lower(reductionOf(side).operand, queue); }));
    const auto& first = reductionOf(itemAt<0>(sides));
    queueReduction<std::decay_t<decltype(first)>::kReduced>(
        queue, input, Reducers{{{{reductionOf(itemAt<Nth>(sides)).reducer}...}}},
        withEpilogue<typename Reducers::Result>(epilogue, store), first.axes.merged());
  }

  template <std::size_t Nth, typename Totals, typename Side>
  static auto epilogueFrom(const Side& side, Queue& queue) {
    const auto own = mapped<typename ReductionInTree<Side>::Scalar>(TakeItem<Nth>(), Totals());
    return epilogueOf<IsReduction, IsTransparent>(side, own, queue);
  }
};

}  // namespace Eigen::internal::gpu
