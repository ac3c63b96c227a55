// Where a kernel writes. A store takes packets of elements by flat index, as a loader gives them:
//
//   store(at, values)               on the device
//   storeFirst(at, values, count)   the same for part of a packet; only stores into whole arrays have it
//   phaseAt(at)                     on the host: that element's address over its size, for aligning packets
//   kWidest                         the size of the largest type that it writes
#pragma once

#include <algorithm>

#include "../Primitives/Index/IndexMap.h"
#include "../Primitives/Index/SpliceMaps.h"
#include "../Primitives/Thread/WideAccess.h"

namespace Eigen::internal::gpu {

template <typename T>
struct DenseStore {
  using Scalar = T;
  static constexpr std::size_t kWidest = sizeof(T);

  template <int N>
  EIGEN_GPU_DEVICE void store(Index at, const Pack<T, N>& values) const {
    storePacket(data + at, values);
  }

  template <int N>
  EIGEN_GPU_DEVICE void storeFirst(Index at, const Pack<T, N>& values, int count) const {
    if constexpr (N == 1) {
      data[at] = values[0];
    } else {
      storeFirstOfPacket(data + at, values, count);
    }
  }

  std::uintptr_t phaseAt(Index at) const { return reinterpret_cast<std::uintptr_t>(data + at) / sizeof(T); }

  T* data;
};

template <typename Target, int Capacity>
struct ViewStore {
  using Scalar = typename Target::Scalar;
  static constexpr std::size_t kWidest = Target::kWidest;

  template <int N>
  EIGEN_GPU_DEVICE void store(Index at, const Pack<Scalar, N>& values) const {
    const auto place = map.template locate<N>(Pack<Index, 1>{{at}});
    if (N == 1 || (map.axes[0].stride == 1 && place.crossing == 0)) {
      target.store(place.offsets[0], values);
    } else if constexpr (N > 1) {
      Pack<Index, N> each;
      forEachConstant<N>([&](int k) { each[k] = at + k; });
      each = map.template locate<1>(each).offsets;
      forEachConstant<N>([&](int k) { target.store(each[k], Pack<Scalar, 1>{{values[k]}}); });
    }
  }

  std::uintptr_t phaseAt(Index at) const { return target.phaseAt(map(at)); }

  Target target;
  IndexMap<Capacity> map;
};

template <typename First, typename Second, typename Map>
struct SplicedStore {
  using Scalar = typename First::Scalar;
  static constexpr std::size_t kWidest = First::kWidest;

  template <int N>
  EIGEN_GPU_DEVICE void store(Index at, const Pack<Scalar, N>& values) const {
    const Splice splice = locateSplices(map, Pack<Index, 1>{{at}})[0];
    if (N == 1 || splice.length >= N) {
      splice.second ? second.store(splice.offset, values) : first.store(splice.offset, values);
    } else if constexpr (N > 1) {
      forEachConstant<N>([&](int k) { store(at + k, Pack<Scalar, 1>{{values[k]}}); });
    }
  }

  std::uintptr_t phaseAt(Index at) const {
    const Splice splice = locateSplices(map, Pack<Index, 1>{{at}})[0];
    return splice.second ? second.phaseAt(splice.offset) : first.phaseAt(splice.offset);
  }

  First first;
  Second second;
  Map map;
};

// A view whose map permutes axes. Writing through it is reading through the inverse, which can use tiles.
template <typename Target, int Capacity>
struct PermutedStore : ViewStore<Target, Capacity> {};

// Several outputs of one kernel. Each item of a Tuple goes to its own store.
template <typename Indices, typename... Stores>
struct StoreListOf;
template <std::size_t... Nth, typename... Stores>
struct StoreListOf<std::index_sequence<Nth...>, Stores...> {
  using Scalar = Tuple<typename Stores::Scalar...>;
  static constexpr std::size_t kWidest = (std::max)({Stores::kWidest...});

  template <typename Place, int N>
  EIGEN_GPU_DEVICE void store(const Place& at, const Pack<Scalar, N>& values) const {
    (itemAt<Nth>(stores).store(at, itemsAt<Nth, typename Stores::Scalar>(values)), ...);
  }

  template <int N>
  EIGEN_GPU_DEVICE void storeFirst(Index at, const Pack<Scalar, N>& values, int count) const {
    (itemAt<Nth>(stores).storeFirst(at, itemsAt<Nth, typename Stores::Scalar>(values), count), ...);
  }

  template <std::size_t Item, typename T, int N>
  static EIGEN_GPU_DEVICE Pack<T, N> itemsAt(const Pack<Scalar, N>& values) {
    Pack<T, N> items;
    forEachConstant<N>([&](int k) { items[k] = itemAt<Item>(values[k]); });
    return items;
  }

  std::uintptr_t phaseAt(Index at) const { return itemAt<0>(stores).phaseAt(at); }

  Tuple<Stores...> stores;
};

template <typename... Stores>
struct StoreList : StoreListOf<std::index_sequence_for<Stores...>, Stores...> {};

template <typename... Stores>
StoreList<Stores...> listed(const Tuple<Stores...>& stores) {
  return {{stores}};
}

template <typename Store>
inline constexpr bool kWritesArrays = std::is_same_v<Store, DenseStore<typename Store::Scalar>>;
template <typename... Stores>
inline constexpr bool kWritesArrays<StoreList<Stores...>> = (kWritesArrays<Stores> && ...);

}  // namespace Eigen::internal::gpu
