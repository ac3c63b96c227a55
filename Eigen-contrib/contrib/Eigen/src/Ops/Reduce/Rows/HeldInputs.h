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
  using Reductions = TypeList<>;
};

template <typename Result, typename Functor, typename... Operands, bool Whole>
struct RowParts<MapLoader<Result, Functor, Operands...>, Whole> {
  using Leaves = decltype((typename RowParts<Operands, Whole>::Leaves() + ...));
  using Reductions = decltype((typename RowParts<Operands, Whole>::Reductions() + ...));
};

template <typename PerRow, bool Whole>
struct RowParts<RowBroadcastLoader<PerRow>, Whole> : RowParts<PerRow, false> {};

template <typename Input, typename Reducer, bool Whole>
struct RowParts<RowReductionLoader<Input, Reducer>, Whole> : RowParts<Input, true> {
  using Reductions =
      decltype(TypeList<RowReductionLoader<Input, Reducer>>() + typename RowParts<Input, true>::Reductions());
};

template <typename Reductions>
inline constexpr std::size_t kLargestAccumulatorOf = 0;
template <typename... Reductions>
inline constexpr std::size_t kLargestAccumulatorOf<TypeList<Reductions...>> =
    (std::max)({std::size_t{1}, Reductions::kAccumulatorBytes...});

template <typename Leaf>
constexpr std::size_t kMeritOfHolding = kIsArray<Leaf> ? 1 + sizeof(typename Leaf::Scalar) : 1;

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

template <typename Reduction>
using PointerTo = const Reduction*;

// What is learnt on the way through an expression, in the order in which the kernel goes through it.
template <typename Parts>
struct HoldingState {
  using Sources = typename SourcesAmong<typename Parts::Leaves>::Type;
  Sources sources{};
  PerType<PointerTo, typename Parts::Reductions> latest{};
};

// These return the loader with its held leaves moved to the state's sources, and its repeated reductions marked.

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
auto holding(const RowBroadcastLoader<PerRow>& loader, State& state) {
  auto per_row = holding<false>(loader.per_row, state);
  return RowBroadcastLoader<decltype(per_row)>{per_row};
}

template <bool Whole, typename Input, typename Reducer, typename State>
auto holding(const RowReductionLoader<Input, Reducer>& loader, State& state) {
  auto& latest = state.latest.template of<RowReductionLoader<Input, Reducer>>();
  const bool repeats = latest != nullptr && sameValues(*latest, loader);
  const auto before = state.latest;
  auto input = holding<true>(loader.input, state);
  if (repeats) state.latest = before;  // the kernel skips the reductions inside it
  latest = &loader;
  return RowReductionLoader<decltype(input), Reducer>{input, loader.reducer, repeats};
}

}  // namespace Eigen::internal::gpu
