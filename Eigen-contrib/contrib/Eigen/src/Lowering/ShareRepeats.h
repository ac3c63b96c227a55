// Computes a costly coefficient-wise part once, however often a formula names it. The compiler cannot, since each use
// has its own copies of the pointers.
//
// As in fused rows, the types show which parts may be equal, and the host checks that they are.
#pragma once

#include "../Expr/Affine/AffineLoader.h"
#include "../Expr/Equality.h"
#include "Functors/CheapFunctors.h"

namespace Eigen::internal::gpu {

// Stands for the first operand of the Let above it.
template <int Slot, typename T>
struct SharedValue {
  using Scalar = T;
  static constexpr std::size_t kWidest = 1;
  static constexpr int kStreams = 0;

  template <int N, typename Packets>
  EIGEN_GPU_DEVICE bool fetch(const Packets& /*packets*/) const {
    return true;
  }
  template <typename Element>
  EIGEN_GPU_DEVICE T get([[maybe_unused]] bool fetched, [[maybe_unused]] int u, const Element& k) const {
    if constexpr (Element::kSlot == Slot) {
      return k.value;
    } else {
      return get(fetched, u, k.outer);
    }
  }
};

template <int Slot, typename T>
inline constexpr bool kIgnoresIndex<SharedValue<Slot, T>> = true;

// Whether a part of this type lies outside the sides of every select(), whose condition may guard it.
template <typename Part, typename Node>
inline constexpr bool kIsAlwaysComputed = false;
template <typename Part, typename Result, typename Functor, typename First, typename... Rest>
inline constexpr bool kIsAlwaysComputed<Part, MapLoader<Result, Functor, First, Rest...>> =
    std::is_same_v<Part, MapLoader<Result, Functor, First, Rest...>> || kIsAlwaysComputed<Part, First> ||
    (!std::is_same_v<Functor, Choose> && (kIsAlwaysComputed<Part, Rest> || ...));

// Or void. The largest goes first, so that no later one needs a value that is bound beneath it.
template <typename Loader, typename Parts = NodesIn<IsCostly, Loader>>
struct LargestRepeat {
  using Type = void;
  static constexpr std::size_t kNodes = 0;
};
template <typename Loader, typename Part, typename... Later>
struct LargestRepeat<Loader, TypeList<Part, Later...>> {
  using Others = LargestRepeat<Loader, TypeList<Later...>>;
  static constexpr bool repeats() {
    if constexpr ((std::is_same_v<Part, Later> || ...)) {
      return kCountIn<OfType<Part>::template Is, IsMap, Loader> >= 2 && kIsAlwaysComputed<Part, Loader>;
    }
    return false;
  }
  static constexpr std::size_t kNodes = larger(repeats() ? kCountIn<AnyNode, IsMap, Part> : 0, Others::kNodes);
  using Type = std::conditional_t<kNodes == Others::kNodes, typename Others::Type, Part>;
};

template <typename Loader>
constexpr bool kMayRepeat = LargestRepeat<Loader>::kNodes != 0;

template <int Slot, typename Node, typename Part>
auto withSharedValue(const Node& node, [[maybe_unused]] const Part& part, [[maybe_unused]] bool& all_equal) {
  if constexpr (std::is_same_v<Node, Part>) {
    all_equal = all_equal && (&node == &part || sameValues(node, part));
    return SharedValue<Slot, typename Part::Scalar>();
  } else if constexpr (IsMap<Node>::value) {
    return mapOperands(node, [&](const auto& operand) { return withSharedValue<Slot>(operand, part, all_equal); });
  } else {
    return node;
  }
}

// The result is of use only if `all_equal` stays true.
template <int Slot = 0, typename Loader>
auto withRepeatsShared(const Loader& loader, [[maybe_unused]] bool& all_equal) {
  if constexpr (kMayRepeat<Loader>) {
    const auto& part = findFirst<OfType<typename LargestRepeat<Loader>::Type>::template Is, IsMap>(loader);
    const auto rest = withSharedValue<Slot>(loader, part, all_equal);
    return withRepeatsShared<Slot + 1>(mapped<typename Loader::Scalar>(Let<Slot>(), part, rest), all_equal);
  } else {
    return loader;
  }
}

// Calls `use` with the loader, or with one that gives the same values with less work. Only a formula that may repeat a
// part compiles both.
template <typename Loader, typename Use>
void sharingRepeats(const Loader& loader, const Use& use) {
  if constexpr (kMayRepeat<Loader>) {
    bool all_equal = true;
    const auto shared = withRepeatsShared(loader, all_equal);
    if (all_equal) return use(shared);
  }
  use(loader);
}

}  // namespace Eigen::internal::gpu
