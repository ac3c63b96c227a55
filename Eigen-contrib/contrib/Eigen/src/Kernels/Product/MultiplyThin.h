// A product that would leave most of a tile empty, such as that of points and a rotation, as a reduction by strides.
#pragma once

#include "../Strided/ReduceByStrides.h"
#include "MultiplyTiles.h"

namespace Eigen::internal::gpu {

// Its terms are not rounded before they are added.
template <typename T>
constexpr bool kMultipliesThin = std::is_same_v<T, float> || std::is_same_v<T, double>;

template <typename T>
bool isThin(const Factor<T>& a, const Factor<T>& b, const ProductBatch& batch, const DeviceLimits& limits) {
  using Policy = ProductPolicy;
  if (!kMultipliesThin<T> || batch.interleaved) return false;
  const auto isShort = [](Index extent) { return extent <= Policy::kMostOfTwoShortExtents ? 1 : 0; };
  const Index outputs = a.extent * b.extent * batch.count;
  if (outputs < divideUp(Policy::kFewestTermsForLibrary, batch.depth)) return true;
  const bool in_cache = liesInCache(limits, larger(a.extent, b.extent) * batch.depth * batch.count * Index{sizeof(T)});
  if (smaller(a.extent, b.extent) == 1) return in_cache;
  return outputs <= Policy::kMostOutputsByStrides ||
         isShort(a.extent) + isShort(b.extent) + isShort(batch.depth) >= 2 ||
         (in_cache && (a.extent <= Policy::kMostRowsByStrides || b.extent <= Policy::kMostColumnsByStrides));
}

struct Multiply {
  template <typename T>
  EIGEN_GPU_DEVICE T operator()(const T& a, const T& b) const {
    return a * b;
  }
};

// Returns false, having queued nothing, for any other product.
template <typename T>
bool tryThinProduct([[maybe_unused]] Queue& queue, [[maybe_unused]] const Factor<T>& a,
                    [[maybe_unused]] const Factor<T>& b, [[maybe_unused]] const ProductBatch& batch,
                    [[maybe_unused]] T* results) {
  if constexpr (kMultipliesThin<T>) {
    if (!queue.ok() || !isThin(a, b, batch, queue.limits())) return false;
    const Index outputs = a.extent * b.extent * batch.count;
    const bool depth_first = (a.extent >= b.extent ? a : b).liesAlongDepth();
    const auto repeated = [&](const Factor<T>& factor, bool is_first) {
      IndexMap<mapCapacity(4)> map;
      if (depth_first) map.append(batch.depth, factor.depth_stride);
      map.append(a.extent, is_first ? factor.stride : 0);
      map.append(b.extent, is_first ? 0 : factor.stride);
      if (!depth_first) map.append(batch.depth, factor.depth_stride);
      map.append(batch.count, factor.batch_stride);
      return viewed(DenseLoader<T>{factor.data, 0}, map, outputs * batch.depth);
    };
    const ProductOutput<T, T> output{{}, {batch.depth, {}}, {results}, nullptr, 1, outputs};
    return tryOutputsByStrides(queue, mapped<T>(Multiply(), repeated(a, true), repeated(b, false)), output,
                               depth_first ? 1 : a.extent * b.extent);
  } else {
    return false;
  }
}

}  // namespace Eigen::internal::gpu
