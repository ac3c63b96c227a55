// Chooses the parts of a fused expression that a thread computes once and keeps in registers: the reductions, their
// inputs, and what those read from memory.
//
// A kernel cannot choose registers at run time, so it has one slot for each type of part, and the host checks that the
// parts of one type are equal. What only the last pass reads from memory may be anything, and is read then.
#pragma once

#include "HeldInputs.h"

namespace Eigen::internal::gpu {

template <typename Loader>
constexpr bool kHasNoReductions = std::is_same_v<typename RowParts<Loader, true>::Reductions, TypeList<>>;

// The types of the largest parts that have no reductions and read memory.
template <typename Loader>
struct PartsInMemory {
  using Type = std::conditional_t<Loader::kStreams != 0, TypeList<Loader>, TypeList<>>;
};
template <typename Result, typename Functor, typename... Operands>
struct PartsInMemory<MapLoader<Result, Functor, Operands...>> {
  using Own = MapLoader<Result, Functor, Operands...>;
  using Type = std::conditional_t<kHasNoReductions<Own> && Own::kStreams != 0, TypeList<Own>,
                                  decltype((typename PartsInMemory<Operands>::Type() + ...))>;
};

template <typename Loader, typename Part>
constexpr bool kHasPart = kCountIn<OfType<Part>::template Is, IsMap, Loader> != 0;

// Those of the largest parts of the last pass that use a reduction, and that another reduction has computed on its way,
// as a variance does the centred row.
template <typename Loader, typename... Inputs>
struct PartsSharedWith {
  using Type = TypeList<>;
};
template <typename Result, typename Functor, typename... Operands, typename... Inputs>
struct PartsSharedWith<MapLoader<Result, Functor, Operands...>, Inputs...> {
  using Own = MapLoader<Result, Functor, Operands...>;
  using Type =
      std::conditional_t<!kHasNoReductions<Own> && Own::kStreams != 0 && (kHasPart<Inputs, Own> || ...), TypeList<Own>,
                         decltype((typename PartsSharedWith<Operands, Inputs...>::Type() + ...))>;
};

template <typename Loader, typename Reductions>
struct PartsToKeep;
template <typename Loader, typename... Inputs, typename... Reducers>
struct PartsToKeep<Loader, TypeList<RowReductionLoader<Inputs, Reducers>...>> {
  using Type = decltype((TypeList<RowReductionLoader<Inputs, Reducers>..., Inputs...>() + ... +
                         typename PartsInMemory<Inputs>::Type()) +
                        typename PartsSharedWith<Loader, Inputs...>::Type());
};

template <typename Part, typename List>
inline constexpr bool kIsAmong = false;
template <typename Part, typename... Parts>
inline constexpr bool kIsAmong<Part, TypeList<Parts...>> = (std::is_same_v<Part, Parts> || ...);

template <typename Part>
struct KeptLoader {
  using Scalar = typename Part::Scalar;
  static constexpr std::size_t kWidest = Part::kWidest;
  static constexpr int kStreams = 0;
  static constexpr Reads kReads = Reads::Anywhere;

  auto operands() const { return referencesTo(part); }

  Part part;
};

template <typename Node>
struct IsKept : std::false_type {};
template <typename Part>
struct IsKept<KeptLoader<Part>> : std::true_type {};

template <typename Node>
struct IsRowReductionLoader : std::false_type {};
template <typename Input, typename Reducer>
struct IsRowReductionLoader<RowReductionLoader<Input, Reducer>> : std::true_type {};

// Whether all reductions of this type give the result of a loader that has one for each row, and no other needs them.
template <typename Reduction, typename Loader>
inline constexpr bool kIsLast = false;
template <typename Reduction, typename PerRow>
inline constexpr bool kIsLast<Reduction, RowBroadcastLoader<PerRow>> =
    kCountIn<OfType<Reduction>::template Is, IsMap, PerRow> ==
    kCountIn<OfType<Reduction>::template Is, AnyNode, PerRow>;

template <typename Loader>
class PartKeeper {
 public:
  // The loader with its kept parts marked. It must outlive this object.
  auto marked(const Loader& loader) { return mark<Place::LastPass>(loader); }

  // Whether all parts that share a slot may do so.
  bool fits() const { return fits_; }

 private:
  using Parts = typename PartsToKeep<Loader, typename RowParts<Loader, true>::Reductions>::Type;

  // What is kept is computed in full, which would be too much for a side of a select().
  enum class Place { LastPass, InKeptPart, Elsewhere };

  template <Place Where, Place Beneath = Place::InKeptPart, typename Node>
  auto mark(const Node& node) {
    constexpr bool kMayKeep = Where == Place::InKeptPart || (Where == Place::LastPass && !kHasNoReductions<Node>);
    if constexpr (IsRowReductionLoader<Node>::value || (kMayKeep && kIsAmong<Node, Parts>)) {
      const Node*& first = first_.template of<Node>();
      if (first == nullptr) first = &node;
      fits_ &= first == &node || sameValues(*first, node);
      return KeptLoader<decltype(markOperands<Beneath>(node))>{markOperands<Beneath>(node)};
    } else {
      return markOperands<Where>(node);
    }
  }

  template <Place Where, typename Node>
  auto markOperands(const Node& node) {
    if constexpr (kHasNoReductions<Node>) {
      return node;
    } else if constexpr (IsMap<Node>::value) {
      constexpr Place kBeneath = std::is_same_v<decltype(node.functor), Choose> ? Place::Elsewhere : Where;
      return mapOperands(node, [&](const auto& operand) { return this->template mark<kBeneath>(operand); });
    } else if constexpr (IsRowReductionLoader<Node>::value) {
      const auto input = mark < Where, kIsLast<Node, Loader> ? Place::LastPass : Place::InKeptPart > (node.input);
      return RowReductionLoader<std::decay_t<decltype(input)>, decltype(node.reducer)>{input, node.reducer};
    } else {
      const auto per_row = mark<Place::Elsewhere>(node.per_row);
      return RowBroadcastLoader<std::decay_t<decltype(per_row)>>{per_row};
    }
  }

  PerType<PointerTo, Parts> first_{};
  bool fits_ = true;
};

// A thread's elements, in packets of N.
template <typename T, int N, int Count>
struct InRegisters {
  using Scalar = T;
  static constexpr std::size_t kWidest = sizeof(T);
  static constexpr int kStreams = 0;

  template <int Length, typename AnyPiece>
  EIGEN_GPU_DEVICE bool fetch(const AnyPiece& /*piece*/) const {
    return true;
  }
  EIGEN_GPU_DEVICE T get(bool /*fetched*/, int u, int k) const { return values[u * N + k]; }

  Pack<T, Count> values;
};

template <typename Share, typename Input>
struct KeepingRow : FusedRow<Share, TypeList<>> {
  // The kernel has no branch around a slot's first use, so the compiler knows `is_filled` everywhere.
  template <typename Kept>
  struct Slot {
    using T = typename Kept::Scalar;
    std::conditional_t<IsRowReductionLoader<decltype(Kept::part)>::value, RowValues<T, 1, true>,
                       typename Share::template Values<T>>
        values;
    bool is_filled;
  };

  PerType<Slot, NodesIn<IsKept, Input>> slots{};
};

template <typename Part, typename Row>
EIGEN_GPU_DEVICE auto forRow(const KeptLoader<Part>& kept, Row& row) {
  auto& slot = row.slots.template of<KeptLoader<Part>>();
  if (slot.is_filled) return slot.values;
  if constexpr (IsRowReductionLoader<Part>::value) {
    reduceInRow(forRow(kept.part.input, row), kept.part.reducer, row, slot.values.values);
  } else {
    slot.values = row.evaluate(forRow(kept.part, row));
  }
  slot.is_filled = true;
  return slot.values;
}

}  // namespace Eigen::internal::gpu
