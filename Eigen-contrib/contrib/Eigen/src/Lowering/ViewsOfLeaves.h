// Moves a view beneath the unary functors of its operand. It then holds the words that it loaded, which take fewer
// registers than widened elements do, and the functors are compiled once, not for each way of reading.
#pragma once

#include "../Expr/MapLoader.h"
#include "../Expr/ViewLoader.h"
#include "EigenFrontEnd.h"

namespace Eigen::internal::gpu {

template <typename Functor>
inline constexpr bool kWidens = false;
template <typename From, typename To>
inline constexpr bool kWidens<scalar_cast_op<From, To>> = sizeof(To) > sizeof(From);

template <bool Repeats, typename Operand, int Capacity>
auto viewedAtLeaf(const Operand& operand, const IndexMap<Capacity>& map, Index size) {
  return viewed(operand, map, size);
}

// A view that `Repeats` goes only beneath a widening cast: above it, a functor would run for each copy of an element.
template <bool Repeats, typename Result, typename Functor, typename Operand, int Capacity>
auto viewedAtLeaf(const UnaryLoader<Result, Functor, Operand>& unary, const IndexMap<Capacity>& map, Index size) {
  if constexpr (Repeats && !kWidens<Functor>) {
    return viewed(unary, map, size);
  } else {
    const auto view = viewedAtLeaf<Repeats>(unary.operand, map, size);
    return UnaryLoader<Result, Functor, std::decay_t<decltype(view)>>{unary.functor, view};
  }
}

}  // namespace Eigen::internal::gpu
