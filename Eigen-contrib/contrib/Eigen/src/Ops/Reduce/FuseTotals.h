// The rule for a tie() of coefficient-wise work and of reductions of everything, as in an update and its norm. The
// kernel that reduces also stores the other sides, and takes from them what the reductions would compute again.
#pragma once

#include "FuseSiblings.h"

namespace Eigen::internal::gpu {

template <typename Node>
struct IsTotal : std::false_type {};
template <typename Operand, typename Reducer, int Rank>
struct IsTotal<ReductionNode<Operand, Reducer, Rank, 0>> : std::true_type {};

template <typename Side>
constexpr bool kIsOfTotals = kReductionsIn<Side> != 0 && kCountIn<IsTotal, IsTransparent, Side> == kReductionsIn<Side>;

template <typename Side>
constexpr bool kIsCoefficientWise =
    std::is_same_v<decltype(candidatesAmong<Side>(RulesForOutputs())), TypeList<FuseElementwise>>;

// One of the items at these positions of a Tuple.
template <typename Positions>
struct PickItem;
template <std::size_t First, std::size_t... Others>
struct PickItem<std::index_sequence<First, Others...>> {
  template <typename Values>
  EIGEN_GPU_DEVICE auto operator()(const Values& values) const {
    auto picked = itemAt<First>(values);
    ((picked = position == Others ? itemAt<Others>(values) : picked), ...);
    return picked;
  }

  unsigned position;
};

// Lowers the operands of the reductions to an epilogue of the sides that are stored.
template <typename... Sides>
class TermsFromSides {
 public:
  TermsFromSides(const Tuple<const Sides&...>& sides, Queue& queue) : sides_(sides), queue_(queue) {}

  // The types decide where a side's value is taken, so this says whether each such part did equal a side.
  bool fits() const { return fits_; }

  template <typename Node>
  auto lowered(const Node& node) {
    if constexpr (!IsMap<Node>::value || !((IsMap<Sides>::value && kHasPart<Node, Sides>) || ...)) {
      return lower(node, queue_);
    } else if constexpr ((std::is_same_v<Node, Sides> || ...)) {
      return fromSide(node, PositionsWhere<std::is_same_v<Node, Sides>...>());
    } else {
      return mapOperands(node, [&](const auto& operand) { return this->lowered(operand); });
    }
  }

 private:
  template <typename Node, std::size_t... Nth>
  auto fromSide(const Node& node, std::index_sequence<Nth...> /*of_its_type*/) {
    PickItem<std::index_sequence<Nth...>> pick{};
    fits_ &= ((pick.position = Nth, sameValues(itemAt<Nth>(sides_), node)) || ...);
    return mapped<typename Node::Scalar>(pick, EpilogueInput<Tuple<typename Sides::Scalar...>>());
  }

  Tuple<const Sides&...> sides_;
  Queue& queue_;
  bool fits_ = true;
};

template <typename... Sides>
struct FuseTotals {
  using Stored = PositionsWhere<kIsCoefficientWise<Sides>...>;
  using Totals = PositionsWhere<kIsOfTotals<Sides>...>;
  static constexpr bool kMatches =
      Stored::size() != 0 && Totals::size() != 0 && Stored::size() + Totals::size() == sizeof...(Sides);

  // The sides are translations. Returns false where they do not suit, having queued only what they would compute first
  // in any case.
  template <typename Targets, typename Sources>
  static bool tryQueue(const Targets& targets, const Sources& sources, Queue& queue) {
    const Index size =
        unpack(itemsAt(targets, Stored()), [](const auto& first, const auto&...) { return first.size(); });
    bool fits = size > 1;
    forEachItem(itemsAt(targets, Stored()), [&](const auto& target) { fits &= target.size() == size; });
    forEachItem(reductionsIn(treesAt(sources, Totals())),
                [&](const auto& reduction) { fits &= reduction.axes.merged().shape.size() == size; });
    return fits && !races(treesAt(targets, Stored()), treesAt(sources, Stored()), treesAt(sources, Totals())) &&
           tryKernel(storesFor(treesAt(targets, Stored()), queue), treesAt(sources, Stored()),
                     storesFor(treesAt(targets, Totals()), queue), treesAt(sources, Totals()), size, queue);
  }

 private:
  template <typename Items, std::size_t... Nth>
  static auto itemsAt(const Items& items, std::index_sequence<Nth...> /*positions*/) {
    return referencesTo(itemAt<Nth>(items)...);
  }

  template <typename Translations, std::size_t... Nth>
  static auto treesAt(const Translations& sides, std::index_sequence<Nth...> /*positions*/) {
    return referencesTo(itemAt<Nth>(sides).tree...);
  }

  // The totals are written after all else has been read, so only the other outputs count.
  template <typename Targets, typename Plain, typename Reduced>
  static bool races(const Targets& targets, const Plain& plain, const Reduced& reduced) {
    OverlapFinder overlaps;
    forEachItem(targets, [&](const auto& target) { visitTensors(target, {Access::Written}, overlaps); });
    const auto read = [&](const auto& tree) { visitTensors(tree, {Access::InStep}, overlaps); };
    forEachItem(plain, read);
    forEachItem(reduced, read);
    forEachItem(reductionsIn(reduced), [&](const auto& reduction) { read(reduction.operand); });
    return overlaps.found().races;
  }

  template <typename Store, typename... Plain, typename TotalStore, typename... Reduced>
  static bool tryKernel([[maybe_unused]] const Store& store, const Tuple<const Plain&...>& plain,
                        [[maybe_unused]] const TotalStore& total_store, const Tuple<const Reduced&...>& reduced,
                        [[maybe_unused]] Index size, Queue& queue) {
    const auto reductions = reductionsIn(reduced);
    TermsFromSides<Plain...> from_sides(plain, queue);
    const auto lowerInput = [&] {
      return joined(mapItems(plain, [&](const auto& side) { return lower(side, queue); }));
    };
    const auto lowerTerms = [&] {
      return joined(mapItems(reductions, [&](const auto& each) { return from_sides.lowered(each.operand); }));
    };
    if constexpr (reduceJointly(ReductionsIn<Reduced...>()) && kIsAffineStore<Store> &&
                  kHasAffineForm<decltype(lowerInput())> && kHasAffineForm<decltype(lowerTerms())>) {
      const auto input = lowerInput();
      const StoredOnTheWay<decltype(lowerTerms()), Store> stored{lowerTerms(), store};
      const auto reduceInto = [&](const auto& arrays) {
        using Reducer = decltype(jointReducer(reductions));
        using Results = typename Reducer::Result;
        auto output = withEpilogue<Results>(joined(JointEpilogue<Results>::ofEach(reduced, queue)), arrays);
        const ReduceOutput<Reducer, decltype(output)> unsplit{
            jointReducer(reductions), {size, {}}, output, nullptr, 1, 1};
        return tryAffineReduction(queue, input, unsplit, size, stored);
      };
      if (!from_sides.fits()) return false;
      if constexpr (kWritesArrays<TotalStore>) {
        return reduceInto(total_store);
      } else {
        using Temporary = TemporaryFor<typename TotalStore::Scalar>;
        const auto waiting = Temporary::allocate(1, queue);
        if (!reduceInto(waiting)) return false;
        queueCopy(queue, Temporary::read(waiting, 1), total_store, 1);
        return true;
      }
    } else {
      return false;
    }
  }
};

}  // namespace Eigen::internal::gpu
