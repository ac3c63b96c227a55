// The affine form of a fused expression.
#pragma once

#include "../../../Expr/Affine/AffineStore.h"
#include "RowLoaders.h"

namespace Eigen::internal::gpu {

// Only the parts that have whole rows are read in pieces.
template <bool Whole, typename Loader>
auto affineRows(const Loader& loader, [[maybe_unused]] const OwnIndex& index, [[maybe_unused]] CommonShape& shape) {
  if constexpr (IsMap<Loader>::value) {
    return mapOperands(loader, [&](const auto& operand) { return affineRows<Whole>(operand, index, shape); });
  } else if constexpr (Whole) {
    return affine(loader, index, shape);
  } else {
    return loader;
  }
}

template <bool Whole, typename PerRow>
auto affineRows(const RowBroadcastLoader<PerRow>& loader, const OwnIndex& index, CommonShape& shape) {
  const auto per_row = affineRows<false>(loader.per_row, index, shape);
  return RowBroadcastLoader<std::decay_t<decltype(per_row)>>{per_row};
}

template <bool Whole, typename Input, typename Reducer>
auto affineRows(const RowReductionLoader<Input, Reducer>& loader, const OwnIndex& index, CommonShape& shape) {
  const auto input = affineRows<true>(loader.input, index, shape);
  return RowReductionLoader<std::decay_t<decltype(input)>, Reducer>{input, loader.reducer};
}

template <typename Loader, bool Whole>
inline constexpr bool kHasAffineRows = !Whole || kHasAffineForm<Loader>;
template <typename Result, typename Functor, typename... Operands, bool Whole>
inline constexpr bool kHasAffineRows<MapLoader<Result, Functor, Operands...>, Whole> =
    (kHasAffineRows<Operands, Whole> && ...);
template <typename PerRow, bool Whole>
inline constexpr bool kHasAffineRows<RowBroadcastLoader<PerRow>, Whole> = kHasAffineRows<PerRow, false>;
template <typename Input, typename Reducer, bool Whole>
inline constexpr bool kHasAffineRows<RowReductionLoader<Input, Reducer>, Whole> = kHasAffineRows<Input, true>;

}  // namespace Eigen::internal::gpu
