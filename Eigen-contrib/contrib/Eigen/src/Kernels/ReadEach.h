// Shares single elements out among a block's threads, for kernels whose reads follow no order that packets could use.
#pragma once

#include "../Expr/Loader.h"
#include "DeviceLimits.h"

namespace Eigen::internal::gpu {

// Item u is element `first + u * kBlockThreads` of `count`, if there is one. That lies at `positionOf(element)`.
template <int U, typename Input, typename PositionOf>
EIGEN_GPU_DEVICE Pack<typename Input::Scalar, U> readBatch(const Input& input, int first, int count,
                                                           const PositionOf& positionOf) {
  Pack<typename Input::Scalar, U> values{};
  if (first >= count) return values;
  ScatteredPackets<U> packets{{}, smaller(U, (count - first - 1) / kBlockThreads + 1)};
  forEachConstant<U>(
      [&](int u) { packets.positions[u] = positionOf(isWanted(packets, u) ? first + u * kBlockThreads : first); });
  const auto fetched = input.template fetch<1>(packets);
  forEachConstant<U>([&](int u) {
    if (isWanted(packets, u)) values[u] = input.get(fetched, u, 0);
  });
  return values;
}

// Calls `use(element, value)` for each of `count` elements, which are at most kLongestBlockRead.
template <int U, typename Input, typename PositionOf, typename Use>
EIGEN_GPU_DEVICE void readEach(const Input& input, int count, const PositionOf& positionOf, const Use& use) {
  EIGEN_GPU_NO_UNROLL
  for (int first = static_cast<int>(threadIdx.x); first < count; first += U * kBlockThreads) {
    const auto values = readBatch<U>(input, first, count, positionOf);
    forEachConstant<U>([&](int u) {
      if (first + u * kBlockThreads < count) use(first + u * kBlockThreads, values[u]);
    });
  }
}

// Leaves an int room for a batch beyond the end.
constexpr Index kLongestBlockRead = Index{1} << 30;

}  // namespace Eigen::internal::gpu
