// Where a kernel writes. A store takes runs of elements by flat index, as a loader gives them.
#pragma once

#include "../Primitives/Index/IndexMap.h"
#include "../Primitives/Index/SpliceMaps.h"
#include "../Primitives/Thread/WideAccess.h"

namespace Eigen::internal::gpu {

template <typename T>
struct DenseStore {
  using Scalar = T;

  template <int N>
  EIGEN_GPU_DEVICE void store(Index at, const Pack<T, N>& values) const {
    storeRun(data + at, values);
  }

  // The address of this element, for aligning runs to it.
  const T* addressOf(Index at) const { return data + at; }

  T* data;
};

template <typename Target, int Capacity>
struct ViewStore {
  using Scalar = typename Target::Scalar;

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

  const Scalar* addressOf(Index at) const { return target.addressOf(map(at)); }

  Target target;
  IndexMap<Capacity> map;
};

template <typename First, typename Second, typename Map>
struct SplicedStore {
  using Scalar = typename First::Scalar;

  template <int N>
  EIGEN_GPU_DEVICE void store(Index at, const Pack<Scalar, N>& values) const {
    const Splice splice = locateSplices(map, Pack<Index, 1>{{at}})[0];
    if (N == 1 || splice.length >= N) {
      splice.second ? second.store(splice.offset, values) : first.store(splice.offset, values);
    } else if constexpr (N > 1) {
      forEachConstant<N>([&](int k) { store(at + k, Pack<Scalar, 1>{{values[k]}}); });
    }
  }

  const Scalar* addressOf(Index at) const {
    const Splice splice = locateSplices(map, Pack<Index, 1>{{at}})[0];
    return splice.second ? second.addressOf(splice.offset) : first.addressOf(splice.offset);
  }

  First first;
  Second second;
  Map map;
};

template <typename First, typename Second, typename Map>
SplicedStore<First, Second, Map> splicedStore(const First& first, const Second& second, const Map& map) {
  return {first, second, map};
}

}  // namespace Eigen::internal::gpu
