// Where a kernel writes. A store takes runs of elements by flat index, as a loader gives them.
#pragma once

#include "../Primitives/IndexMap.h"
#include "../Primitives/WideAccess.h"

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
    const auto& fastest = map.axes[0];
    if (N > 1 && (fastest.stride != 1 || fastest.extent.divide(at).remainder + N > fastest.extent.divisor())) {
      forEachConstant<N>([&](int k) { target.store(map(at + k), Pack<Scalar, 1>{{values[k]}}); });
    } else {
      target.store(map(at), values);
    }
  }

  const Scalar* addressOf(Index at) const { return target.addressOf(map(at)); }

  Target target;
  IndexMap<Capacity> map;
};

}  // namespace Eigen::internal::gpu
