// The scheduler. It picks the rule that computes the root of a tree, and says whether the result must go through a
// temporary. The rule lowers the subtrees that it does not fuse, and each of those is scheduled in the same way.
#pragma once

#include "FuseAddends.h"

namespace Eigen::internal::gpu {

// Defined in Ops/Fft, Ops/Reduce, Ops/Scan and Ops/Tie.
struct FuseBins;
struct FuseRows;
struct FuseRowsOfReduction;
struct FuseSiblingReductions;
struct FuseReductionEpilogue;
struct FuseScanEpilogue;
struct OwnKernelsForHalves;

// Every rule, the best first.
using RulesForTemporaries = TypeList<FuseRows, FuseSiblingReductions, FuseReductionEpilogue, FuseAddends, FuseBins,
                                     FuseScanEpilogue, OwnKernelsForHalves, OwnKernels, FuseTranspose, FuseElementwise>;

// The one that is added would be compiled, and never run, for the variance inside every layer norm.
using RulesForOutputs = decltype(TypeList<FuseRowsOfReduction>() + RulesForTemporaries());

// A tie() whose outputs differ in size is no one tree, and Ops/Reduce has a rule for its sides.
template <typename... Sides>
struct FuseTotals;

struct Schedule {
  int rule;  // among the candidates
  bool through_temporary;
};

template <typename T>
DenseLoader<T> readBack(const DenseStore<T>& store, Index size) {
  return {store.data, size};
}

// Where a result waits that cannot go straight to its output.
template <typename T>
struct TemporaryFor {
  using Store = DenseStore<T>;
  static Store allocate(Index size, Queue& queue) { return {queue.temporary<T>(size)}; }
  static DenseLoader<T> read(const Store& store, Index size) { return readBack(store, size); }
};

template <typename... T>
struct TemporaryFor<Tuple<T...>> {
  using Store = StoreList<DenseStore<T>...>;
  static Store allocate(Index size, Queue& queue) { return {{{{{TemporaryFor<T>::allocate(size, queue)}...}}}}; }
  static auto read(const Store& store, Index size) {
    return joined(mapItems(store.stores, [&](const auto& each) { return readBack(each, size); }));
  }
};

// The rules that match a tree, up to the first that always applies.
template <typename Tree, typename Rule, typename... Later>
auto candidatesAmong(TypeList<Rule, Later...> /*rules*/) {
  using Temporary = typename TemporaryFor<typename Tree::Scalar>::Store;
  if constexpr (!Rule::template kMatches<Tree> || !Rule::template kWrites<Temporary>) {
    return candidatesAmong<Tree>(TypeList<Later...>());
  } else if constexpr (Rule::kIsTotal) {
    return TypeList<Rule>();
  } else {
    return TypeList<Rule>() + candidatesAmong<Tree>(TypeList<Later...>());
  }
}

template <typename Rule, typename Tree>
bool applies([[maybe_unused]] const Tree& tree) {
  if constexpr (Rule::kIsTotal) {
    return true;
  } else {
    return Rule::applies(tree);
  }
}

// The best rule that can write the output itself, or else the best of all. It is a pure function.
template <typename Store, typename Tree, typename... Rules>
Schedule schedule(const Tree& tree, const Overlap& overlap, TypeList<Rules...> /*candidates*/) {
  const bool usable[] = {applies<Rules>(tree)...};
  const bool direct[] = {(Rules::template kWrites<Store> && Rules::isSafe(overlap))...};
  Schedule best{0, true};
  for (int rule = sizeof...(Rules) - 1; rule >= 0; --rule) {
    if (usable[rule] && (direct[rule] || best.through_temporary)) best = {rule, !direct[rule]};
  }
  return best;
}

template <typename Rule, typename Tree, typename Store>
EIGEN_GPU_SHARED void queueByRule(const Tree& tree, const Store& store, Index size, const Overlap& overlap,
                                  Queue& queue) {
  if constexpr (Rule::template kWrites<Store>) Rule::queue(tree, store, size, overlap, queue);
}

template <typename Tree, typename Store, typename... Rules>
void queueScheduled(int rule, const Tree& tree, const Store& store, Index size, const Overlap& overlap, Queue& queue,
                    TypeList<Rules...> /*candidates*/) {
  ((rule-- == 0 ? queueByRule<Rules>(tree, store, size, overlap, queue) : void()), ...);
}

template <typename Tree>
void queueInto(const Tree& tree, typename Tree::Scalar* output, Index size, Queue& queue) {
  using Store = DenseStore<typename Tree::Scalar>;
  const auto candidates = candidatesAmong<Tree>(RulesForTemporaries());
  queueScheduled(schedule<Store>(tree, {}, candidates).rule, tree, Store{output}, size, {}, queue, candidates);
}

// `size` is positive.
template <typename Target, typename Source>
void queueAssignment(const Target& target, const Source& source, Index size, const Overlap& overlap, Queue& queue) {
  using Temporary = TemporaryFor<typename Source::Scalar>;
  const auto candidates = candidatesAmong<Source>(RulesForOutputs());
  const auto store = storeFor(target, queue);
  const Schedule chosen = schedule<std::decay_t<decltype(store)>>(source, overlap, candidates);
  if (!chosen.through_temporary) return queueScheduled(chosen.rule, source, store, size, overlap, queue, candidates);
  const auto temporary = Temporary::allocate(size, queue);
  if (queue.ok()) queueScheduled(chosen.rule, source, temporary, size, {}, queue, candidates);
  queueCopy(queue, Temporary::read(temporary, size), store, size);
}

}  // namespace Eigen::internal::gpu
