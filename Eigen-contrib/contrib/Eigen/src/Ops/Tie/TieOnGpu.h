// An assignment with several outputs, on a GPU.
#pragma once

#include "../../Lowering/AppliedNode.h"
#include "../../Primitives/Pair.h"

namespace Eigen::internal::gpu {

// The left side is a node too.
template <typename Result, typename... Targets>
auto storeFor(const MapLoader<Result, MakeTuple, Targets...>& targets, Queue& queue) {
  return storesFor(targets.inputs, queue);
}

struct SplitPair {
  template <typename First, typename Second>
  EIGEN_GPU_DEVICE Tuple<First, Second> operator()(const contrib::Pair<First, Second>& pair) const {
    return {{{pair.first}, {pair.second}}};
  }
};

template <typename Tree, typename = void>
inline constexpr bool kSplitsOwnPairs = false;
template <typename Scalars, typename Op, typename... Trees>
inline constexpr bool
    kSplitsOwnPairs<MapLoader<Scalars, SplitPair, AppliedNode<Op, Trees...>>, std::enable_if_t<Op::kWritesHalves>> =
        true;

// The rule for an operation that can write the halves of its pairs to two arrays itself.
struct OwnKernelsForHalves : OwnKernels {
  template <typename Tree>
  static constexpr bool kMatches = kSplitsOwnPairs<Tree>;
  template <typename Store>
  static constexpr bool kWrites = kWritesArrays<Store>;

  template <typename Tree, typename First, typename Second>
  static void queue(const Tree& tree, const StoreList<DenseStore<First>, DenseStore<Second>>& store, Index /*size*/,
                    const Overlap& /*overlap*/, Queue& queue) {
    itemAt<0>(tree.inputs)
        .queueInto(HalvesOf<First, Second>{itemAt<0>(store.stores).data, itemAt<1>(store.stores).data}, queue);
  }
};

template <typename First, typename Second, typename Pairs>
void assignPairs(const First& first, const Second& second, const Pairs& pairs, const GpuDevice& device) {
  using Scalars = Tuple<ScalarOf<First>, ScalarOf<Second>>;
  ShapeCheck check(&device);
  const auto a = translate(first, check);
  const auto b = translate(second, check);
  check.requireSame(a.shape, b.shape, "the tied outputs");
  const auto source = translate(pairs, check);
  assignTranslated<Pairs>(translation(mapped<Scalars>(MakeTuple(), a.tree, b.tree), a.shape),
                          translation(mapped<Scalars>(SplitPair(), source.tree), source.shape), check);
}

template <typename Rule, typename... Others>
constexpr bool bestWritesLists(TypeList<Rule, Others...> /*candidates*/) {
  return Rule::template kWrites<StoreList<DenseStore<char>>>;
}

// Whether a right side loses nothing by sharing a kernel with others.
template <typename Tree>
constexpr bool kJoinsOthers = bestWritesLists(decltype(candidatesAmong<Tree>(RulesForOutputs()))());

// The sides are translations. Where they have one size, they are one tree of Tuples.
template <typename Indices, typename Targets, typename Sources>
struct TiedAssignment;
template <std::size_t... Nth, typename... Targets, typename... Sources>
struct TiedAssignment<std::index_sequence<Nth...>, Tuple<Targets...>, Tuple<Sources...>> final : Assignment {
  TiedAssignment(const Tuple<Targets...>& left, const Tuple<Sources...>& right, const AssignmentKind& kind)
      : Assignment(kind, itemAt<0>(left).shape), targets(left), sources(right) {}

  void showTensors(OperandCheck& operands) const override {
    (visitTensors(itemAt<Nth>(targets).tree, {Access::Written}, operands), ...);
    (visitTensors(itemAt<Nth>(sources).tree, {Access::InStep}, operands), ...);
  }

  void queueKernels([[maybe_unused]] const Overlap& overlap, Queue& queue) const override {
    using WithTotals = FuseTotals<decltype(Sources::tree)...>;
    if constexpr (WithTotals::kMatches) {
      if (WithTotals::tryQueue(targets, sources, queue)) return;
    } else if constexpr ((kJoinsOthers<decltype(Sources::tree)> && ...)) {
      const Index size = itemAt<0>(targets).size();
      const auto treeOf = [](const auto& side) { return side.tree; };
      if (((itemAt<Nth>(targets).size() == size) && ...)) {
        return queueAssignment(joined(mapItems(targets, treeOf)), joined(mapItems(sources, treeOf)), size, overlap,
                               queue);
      }
    }
    const Tuple<typename decltype(Sources::tree)::Scalar*...> waiting{{{queueSide<Nth>(queue)}...}};
    (queueWaiting(itemAt<Nth>(targets), itemAt<Nth>(waiting), queue), ...);
  }

  // A result whose output a later side reads waits in a temporary, which is returned.
  template <std::size_t Side,
            typename T = typename std::decay_t<decltype(itemAt<Side>(std::declval<Tuple<Sources...>>()).tree)>::Scalar>
  T* queueSide(Queue& queue) const {
    const auto& target = itemAt<Side>(targets);
    const auto& source = itemAt<Side>(sources);
    if (target.size() == 0 || !queue.ok()) return nullptr;
    OverlapFinder overlaps;
    visitTensors(target.tree, {Access::Written}, overlaps);
    ((Nth > Side ? visitTensors(itemAt<Nth>(sources).tree, {Access::InStep}, overlaps) : void()), ...);
    if (overlaps.found().any) {
      T* temporary = queue.temporary<T>(target.size());
      if (queue.ok()) queueInto(source.tree, temporary, target.size(), queue);
      return temporary;
    }
    visitTensors(source.tree, {Access::InStep}, overlaps);
    queueAssignment(target.tree, source.tree, target.size(), overlaps.found(), queue);
    return nullptr;
  }

  template <typename Target, typename T>
  static void queueWaiting(const Target& target, const T* values, Queue& queue) {
    if (values != nullptr)
      queueCopy(queue, DenseLoader<T>{values, target.size()}, storeFor(target.tree, queue), target.size());
  }

  const Tuple<Targets...>& targets;
  const Tuple<Sources...>& sources;
};

template <std::size_t... Nth, typename... Outputs, typename... Inputs>
void assignEach(const TupleItems<std::index_sequence<Nth...>, Outputs...>& outputs, const Tuple<Inputs...>& inputs,
                const GpuDevice& device) {
  ShapeCheck check(&device);
  const auto translated = [&](const auto& expr) { return translate(expr, check); };
  auto targets = mapItems(outputs, translated);
  auto sources = mapItems(inputs, translated);
  (check.requireSame(itemAt<Nth>(targets).shape, itemAt<Nth>(sources).shape,
                     "a tied output and the expression assigned to it"),
   ...);
  if (!check.ok()) {
    reportViolation(check.cause());
  } else if (((itemAt<Nth>(targets).size() != 0) || ...)) {
    using Tied = TiedAssignment<std::index_sequence<Nth...>, decltype(targets), decltype(sources)>;
    const AssignmentKind& kind =
        kindOf<decltype(itemAt<Nth>(targets).tree)..., decltype(itemAt<Nth>(sources).tree)...>(TypeList<Inputs...>());
    Tied(targets, sources, kind).run(device);
  }
}

}  // namespace Eigen::internal::gpu
