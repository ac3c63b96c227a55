// Tells whether two trees give the same values, so that an equal subtree is computed once. It errs only towards "no".
#pragma once

#include <array>
#include <cstring>

#include "Tree.h"

namespace Eigen::internal::gpu {

template <typename T, typename = void>
inline constexpr bool kHasFields = false;
template <typename T>
inline constexpr bool kHasFields<T, std::void_t<decltype(typesIn(std::declval<const T&>().fields()))>> = true;

template <typename T, std::size_t N>
bool sameState(const std::array<T, N>& a, const std::array<T, N>& b) {
  return a == b;
}

template <std::size_t... Nth, typename... T>
bool sameFields(const TupleItems<std::index_sequence<Nth...>, T...>& a,
                const TupleItems<std::index_sequence<Nth...>, T...>& b);

// For functors, reducers and maps. One with padding lists its fields(), or equal ones could seem to differ.
template <typename T>
bool sameState([[maybe_unused]] const T& a, [[maybe_unused]] const T& b) {
  if constexpr (kHasFields<T>) {
    return sameFields(a.fields(), b.fields());
  } else {
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,bugprone-sizeof-expression): equal bytes are enough
    return std::is_empty_v<T> || std::memcmp(static_cast<const void*>(&a), static_cast<const void*>(&b), sizeof a) == 0;
  }
}

template <std::size_t... Nth, typename... T>
bool sameFields([[maybe_unused]] const TupleItems<std::index_sequence<Nth...>, T...>& a,
                [[maybe_unused]] const TupleItems<std::index_sequence<Nth...>, T...>& b) {
  return (sameState(itemAt<Nth>(a), itemAt<Nth>(b)) && ...);
}

template <typename Node>
bool sameValues(const Node& a, const Node& b);

template <std::size_t... Nth, typename... Operands>
bool sameOperands(const TupleItems<std::index_sequence<Nth...>, Operands...>& a,
                  const TupleItems<std::index_sequence<Nth...>, Operands...>& b) {
  return (sameValues(itemAt<Nth>(a), itemAt<Nth>(b)) && ...);
}

template <typename Node>
bool sameValues([[maybe_unused]] const Node& a, [[maybe_unused]] const Node& b) {
  if constexpr (!kHasFields<Node>) {
    return std::is_empty_v<Node>;
  } else if constexpr (kHasOperands<Node>) {
    return sameFields(a.fields(), b.fields()) && sameOperands(a.operands(), b.operands());
  } else {
    return sameFields(a.fields(), b.fields());
  }
}

// For a Tuple of references to nodes of one type.
template <typename Nodes>
bool allHaveSameValues(const Nodes& nodes) {
  const auto& first = itemAt<0>(nodes);
  bool same = true;
  forEachItem(nodes, [&](const auto& node) { same &= &node == &first || sameValues(first, node); });
  return same;
}

}  // namespace Eigen::internal::gpu
