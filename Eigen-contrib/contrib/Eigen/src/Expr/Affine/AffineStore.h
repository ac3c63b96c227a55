// The stores that take pieces, and affine() of the stores that have such a form.
#pragma once

#include "../Stores.h"
#include "AffineLoader.h"

namespace Eigen::internal::gpu {

template <typename T, typename Distance>
struct AffineStore {
  using Scalar = T;
  static constexpr std::size_t kWidest = sizeof(T);

  template <typename AnyPiece, int N>
  EIGEN_GPU_DEVICE void store(const AnyPiece& piece, const Pack<T, N>& values) const {
    const int first = distance.ofFirst(piece);
    if constexpr (AnyPiece::kInPackets) {
      storeAlignedPacket(data + first, values);
    } else {
      forEachConstant<N>([&](int k) {
        if (piece.holds(k)) data[piece.offsetOf(k, first, distance)] = values[k];
      });
    }
  }

  T* data;
  Distance distance;
};

template <typename Store>
inline constexpr bool kIsAffineStore = false;
template <typename T>
inline constexpr bool kIsAffineStore<DenseStore<T>> = true;
template <typename Target, int Capacity>
inline constexpr bool kIsAffineStore<ViewStore<Target, Capacity>> = kIsAffineStore<Target>;
template <typename... Stores>
inline constexpr bool kIsAffineStore<StoreList<Stores...>> = (kIsAffineStore<Stores> && ...);

template <typename T, typename AnyIndex>
AffineStore<T, DistanceOf<AnyIndex>> affine(const DenseStore<T>& dense, const AnyIndex& index, CommonShape& shape) {
  shape.noteArray(dense.data, sizeof(T), index);
  return {shape.fits() ? dense.data + index.origin : nullptr, {index, shape}};
}

template <typename Target, int Capacity>
auto affine(const ViewStore<Target, Capacity>& view, const AffineIndex& index, CommonShape& shape) {
  return affine(view.target, shape.through(view.map, index), shape);
}

template <typename... Stores, typename AnyIndex>
auto affine(const StoreList<Stores...>& list, const AnyIndex& index, CommonShape& shape) {
  return listed(mapItems(list.stores, [&](const auto& each) { return affine(each, index, shape); }));
}

}  // namespace Eigen::internal::gpu
