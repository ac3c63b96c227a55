// The stores that take pieces, and affine() of the stores that have such a form.
#pragma once

#include "../Stores.h"
#include "AffineLoader.h"

namespace Eigen::internal::gpu {

template <typename T>
struct AffineStore {
  using Scalar = T;
  static constexpr std::size_t kWidest = sizeof(T);

  template <int N>
  EIGEN_GPU_DEVICE void store(const Piece& piece, const Pack<T, N>& values) const {
    T* first = data + distance.ofFirst(piece);
    if (kMovesAsWords<T, N> && wide && piece.spacing == 1) return storeAlignedPacket(first, values);
    const Index step = distance.step(piece);
    forEachConstant<N>([&](int k) { first[k * step] = values[k]; });
  }

  T* data;
  AffineDistance distance;
  bool wide;
};

template <typename Store>
inline constexpr bool kIsAffineStore = false;
template <typename T>
inline constexpr bool kIsAffineStore<DenseStore<T>> = true;
template <typename Target, int Capacity>
inline constexpr bool kIsAffineStore<ViewStore<Target, Capacity>> = kIsAffineStore<Target>;
template <typename... Stores>
inline constexpr bool kIsAffineStore<StoreList<Stores...>> = (kIsAffineStore<Stores> && ...);

template <typename T>
AffineStore<T> affine(const DenseStore<T>& dense, const AffineIndex& index, CommonShape& shape) {
  T* first = shape.fits() ? dense.data + index.origin : nullptr;
  return {first, {index, shape}, shape.countAccess(first, sizeof(T), index)};
}

template <typename Target, int Capacity>
auto affine(const ViewStore<Target, Capacity>& view, const AffineIndex& index, CommonShape& shape) {
  return affine(view.target, shape.through(view.map, index), shape);
}

template <typename... Stores>
auto affine(const StoreList<Stores...>& list, const AffineIndex& index, CommonShape& shape) {
  return StoreList<decltype(affine(std::declval<const Stores&>(), index, shape))...>{
      {mapItems(list.stores, [&](const auto& each) { return affine(each, index, shape); })}};
}

}  // namespace Eigen::internal::gpu
