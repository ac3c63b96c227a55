// A tuple that is a plain aggregate: trivially copyable where its items are, usable in kernels, and quick to compile.
#pragma once

#include <type_traits>
#include <utility>

#include "Pack.h"

namespace Eigen::internal::gpu {

template <std::size_t Nth, typename T>
struct TupleItem {
  T value;
};

// A function that takes this base deduces the indices along with the types.
template <typename Indices, typename... T>
struct TupleItems;
template <std::size_t... Nth, typename... T>
struct TupleItems<std::index_sequence<Nth...>, T...> : TupleItem<Nth, T>... {};

// A Pack of these is cleared by (), not by {}: nvcc 13.0 crashes on that where a half stands beside a complex number.
template <typename... T>
struct Tuple : TupleItems<std::index_sequence_for<T...>, T...> {};

template <std::size_t Nth, typename T>
EIGEN_GPU_HOST_DEVICE const T& itemAt(const TupleItem<Nth, T>& item) {
  return item.value;
}

template <std::size_t Nth, typename T>
EIGEN_GPU_HOST_DEVICE T& itemAt(TupleItem<Nth, T>& item) {
  return item.value;
}

template <typename... T>
Tuple<const T&...> referencesTo(const T&... values) {
  return {{{values}...}};
}

// Calls `function(items...)` on the host.
template <std::size_t... Nth, typename... T, typename Function>
decltype(auto) unpack([[maybe_unused]] const TupleItems<std::index_sequence<Nth...>, T...>& tuple,
                      const Function& function) {
  return function(itemAt<Nth>(tuple)...);
}

// The positions of the conditions that hold, as an index_sequence.
template <std::size_t Next, typename Found, bool... Holds>
struct FindPositions {
  using Type = Found;
};
template <std::size_t Next, std::size_t... Found, bool Holds, bool... Later>
struct FindPositions<Next, std::index_sequence<Found...>, Holds, Later...>
    : FindPositions<Next + 1,
                    std::conditional_t<Holds, std::index_sequence<Found..., Next>, std::index_sequence<Found...>>,
                    Later...> {};

template <bool... Holds>
using PositionsWhere = typename FindPositions<0, std::index_sequence<>, Holds...>::Type;

template <typename... T>
struct TypeList {
  template <typename... More>
  TypeList<T..., More...> operator+(TypeList<More...> /*more*/) const {
    return {};
  }
};

}  // namespace Eigen::internal::gpu
