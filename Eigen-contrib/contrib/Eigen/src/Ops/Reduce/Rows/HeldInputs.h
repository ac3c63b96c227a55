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

// `Whole` says that the loader has whole rows, not an element for each.
template <typename Loader, bool Whole, typename = void>
struct Leaves {
  using Scalar = typename Loader::Scalar;
  static constexpr std::size_t kMerit = !Whole || Loader::kStreams == 0               ? 0
                                        : std::is_same_v<Loader, DenseLoader<Scalar>> ? 1 + sizeof(Scalar)
                                                                                      : 1;
  using Best = std::conditional_t<kMerit != 0, Loader, DenseLoader<char>>;
  using Folds = FoldList<>;
  template <typename Source>
  static constexpr int count() {
    return Whole && std::is_same_v<Loader, Source> ? 1 : 0;
  }
};

template <typename Loader, bool Whole>
struct Leaves<Loader, Whole, std::void_t<decltype(Loader::left)>> {
  using Left = Leaves<decltype(Loader::left), Whole>;
  using Right = Leaves<decltype(Loader::right), Whole>;
  static constexpr std::size_t kMerit = larger(Left::kMerit, Right::kMerit);
  using Best = typename std::conditional_t<kMerit == Left::kMerit, Left, Right>::Best;
  using Folds = decltype(typename Left::Folds() + typename Right::Folds());
  template <typename Source>
  static constexpr int count() {
    return Left::template count<Source>() + Right::template count<Source>();
  }
};

template <typename Result, typename Functor, typename Operand, bool Whole>
struct Leaves<UnaryLoader<Result, Functor, Operand>, Whole> : Leaves<Operand, Whole> {};

template <typename PerRow, bool Whole>
struct Leaves<SpreadLoader<PerRow>, Whole> : Leaves<PerRow, false> {};

template <typename Input, typename Reducer, bool Whole>
struct Leaves<RowFoldLoader<Input, Reducer>, Whole> : Leaves<Input, true> {
  using Folds = decltype(FoldList<RowFoldLoader<Input, Reducer>>() + typename Leaves<Input, true>::Folds());
};

template <typename Fold>
using PointerToFold = const Fold*;

// What is learnt on the way through an expression, in the order in which the kernel goes through it.
template <typename All>
struct HoldingState {
  using Sources = HeldSources<typename All::Best, All::template count<typename All::Best>()>;
  Sources sources{};
  PerFold<PointerToFold, typename All::Folds> latest{};
};

// These return the loader with its held leaves moved to the state's sources, and its repeated folds marked.

template <bool Whole, typename Loader, typename State>
auto holding(const Loader& loader, State& state) {
  if constexpr (Whole && std::is_same_v<Loader, typename State::Sources::Source>) {
    return state.sources.add(loader);
  } else {
    return loader;
  }
}

template <bool Whole, typename Result, typename Functor, typename Operand, typename State>
auto holding(const UnaryLoader<Result, Functor, Operand>& loader, State& state) {
  auto operand = holding<Whole>(loader.operand, state);
  return UnaryLoader<Result, Functor, decltype(operand)>{loader.functor, operand};
}

template <bool Whole, typename Left, typename Right, typename State>
auto holding(const Operands<Left, Right>& loader, State& state) {
  auto left = holding<Whole>(loader.left, state);
  auto right = holding<Whole>(loader.right, state);
  return Operands<decltype(left), decltype(right)>{left, right};
}

template <bool Whole, typename Result, typename Functor, typename Left, typename Right, typename State>
auto holding(const BinaryLoader<Result, Functor, Left, Right>& loader, State& state) {
  const auto in = holding<Whole>(static_cast<const Operands<Left, Right>&>(loader), state);
  return BinaryLoader<Result, Functor, decltype(in.left), decltype(in.right)>{in, loader.functor};
}

template <bool Whole, typename Result, typename Functor, typename A, typename B, typename C, typename State>
auto holding(const TernaryLoader<Result, Functor, A, B, C>& loader, State& state) {
  const auto in = holding<Whole>(static_cast<const Operands<A, Operands<B, C>>&>(loader), state);
  return TernaryLoader<Result, Functor, decltype(in.left), decltype(in.right.left), decltype(in.right.right)>{
      in, loader.functor};
}

template <bool Whole, typename Result, typename If, typename Then, typename Else, typename State>
auto holding(const SelectLoader<Result, If, Then, Else>& loader, State& state) {
  const auto in = holding<Whole>(static_cast<const Operands<If, Operands<Then, Else>>&>(loader), state);
  return SelectLoader<Result, decltype(in.left), decltype(in.right.left), decltype(in.right.right)>{in};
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
