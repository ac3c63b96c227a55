// Chooses the inputs of a fused expression that a block holds in shared memory, each once however often it is used.
//
// They are the leaves of one type that have whole rows: the widest tensors, or if there are none the first view. Other
// leaves, such as a scale for each column, are read where they lie.
#pragma once

#include <cstring>

#include "RowLoaders.h"

namespace Eigen::internal::gpu {

// As bytes, because a loader with a user's functor may have neither a default constructor nor an assignment.
template <typename Loader, int Capacity>
struct HeldSources {
  using Source = Loader;

  EIGEN_GPU_HOST_DEVICE const Source& operator[](int i) const { return reinterpret_cast<const Source*>(bytes)[i]; }

  HeldLoader<Source> add(const Source& source) {
    int array = 0;
    while (array < count && !sameValues((*this)[array], source)) ++array;
    if (array == count) std::memcpy(bytes + sizeof source * count++, static_cast<const void*>(&source), sizeof source);
    return {array * places};
  }

  alignas(Source) unsigned char bytes[sizeof(Source) * larger(Capacity, 1)];
  int count = 0;
  int places = 0;  // from one array to the next
};

// A loader's leaves that have whole rows, and its reductions. `Whole` says that it has whole rows itself, not an
// element for each.
template <typename Loader, bool Whole>
struct RowParts {
  using Leaves = std::conditional_t<Whole && Loader::kStreams != 0, TypeList<Loader>, TypeList<>>;
  using Folds = TypeList<>;
};

template <typename Result, typename Functor, typename... Operands, bool Whole>
struct RowParts<MapLoader<Result, Functor, Operands...>, Whole> {
  using Leaves = decltype((typename RowParts<Operands, Whole>::Leaves() + ...));
  using Folds = decltype((typename RowParts<Operands, Whole>::Folds() + ...));
};

template <typename PerRow, bool Whole>
struct RowParts<SpreadLoader<PerRow>, Whole> : RowParts<PerRow, false> {};

template <typename Input, typename Reducer, bool Whole>
struct RowParts<RowFoldLoader<Input, Reducer>, Whole> : RowParts<Input, true> {
  using Folds = decltype(TypeList<RowFoldLoader<Input, Reducer>>() + typename RowParts<Input, true>::Folds());
};

template <typename Folds>
inline constexpr std::size_t kLargestPartialOf = 0;
template <typename... Folds>
inline constexpr std::size_t kLargestPartialOf<TypeList<Folds...>> = (std::max)({std::size_t{1},
                                                                                 Folds::kPartialBytes...});

template <typename Leaf>
constexpr std::size_t kMeritOfHolding = std::is_same_v<Leaf, DenseLoader<typename Leaf::Scalar>>
                                            ? 1 + sizeof(typename Leaf::Scalar)
                                            : 1;

template <typename Leaves>
struct SourcesAmong {
  using Type = HeldSources<DenseLoader<char>, 0>;
};
template <typename First, typename... Rest>
struct SourcesAmong<TypeList<First, Rest...>> {
  using Type = std::conditional_t<((kMeritOfHolding<First> >= kMeritOfHolding<Rest>)&&...),
                                  HeldSources<First, (1 + ... + int{std::is_same_v<First, Rest>})>,
                                  typename SourcesAmong<TypeList<Rest...>>::Type>;
};

template <typename Fold>
using PointerToFold = const Fold*;

// What is learnt on the way through an expression, in the order in which the kernel goes through it.
template <typename Parts>
struct HoldingState {
  using Sources = typename SourcesAmong<typename Parts::Leaves>::Type;
  Sources sources{};
  PerFold<PointerToFold, typename Parts::Folds> latest{};
};

// These return the loader with its held leaves moved to the state's sources, and its repeated folds marked.

template <bool Whole, typename Loader, typename State>
auto holding(const Loader& loader, [[maybe_unused]] State& state) {
  if constexpr (IsMap<Loader>::value) {
    return mapOperands(loader, [&](const auto& operand) { return holding<Whole>(operand, state); });
  } else if constexpr (Whole && std::is_same_v<Loader, typename State::Sources::Source>) {
    return state.sources.add(loader);
  } else {
    return loader;
  }
}

template <bool Whole, typename PerRow, typename State>
auto holding(const SpreadLoader<PerRow>& loader, State& state) {
  auto per_row = holding<false>(loader.per_row, state);
  return SpreadLoader<decltype(per_row)>{per_row};
}

template <bool Whole, typename Input, typename Reducer, typename State>
auto holding(const RowFoldLoader<Input, Reducer>& loader, State& state) {
  auto& latest = state.latest.template of<RowFoldLoader<Input, Reducer>>();
  const bool repeats = latest != nullptr && sameValues(*latest, loader);
  const auto before = state.latest;
  auto input = holding<true>(loader.input, state);
  if (repeats) state.latest = before;  // the kernel skips the folds inside it
  latest = &loader;
  return RowFoldLoader<decltype(input), Reducer>{input, loader.reducer, repeats};
}

}  // namespace Eigen::internal::gpu
