// Takes a flat index over some axes to an offset in memory, or in another index space.
#pragma once

#include "../Tuple.h"
#include "FastDivisor.h"

namespace Eigen::internal::gpu {

// Maps of nearby sizes are one type, so that tensors of different ranks share their kernels.
constexpr int mapCapacity(int axes) { return static_cast<int>(divideUp(larger(axes, 1), 4)) * 4; }

struct MapAxis {
  FastDivisor extent;
  Index stride = 0;
};

template <int Capacity>
struct IndexMap {
  using Axis = MapAxis;

  Index origin = 0;
  int count = 0;
  bool narrow = true;  // every index, and every distance from the origin, fits an int
  // Odd unless the map is narrow and its fastest axis contiguous. If it is a multiple of N, a packet that starts at one
  // has no boundary, and lies at one from the origin.
  std::uint8_t grain = 1;
  Axis axes[Capacity];  // fastest first; with none, the first is one of extent 1

  auto fields() const { return referencesTo(origin, count, axes); }

  // Adds a slower axis. One that continues the last is merged with it, and one of extent 1 is dropped.
  EIGEN_GPU_SHARED void append(Index extent, Index stride) {
    if (extent == 1) return;
    if (count > 0 && axes[count - 1].stride * axes[count - 1].extent.divisor() == stride) {
      axes[count - 1].extent = FastDivisor(axes[count - 1].extent.divisor() * extent);
    } else {
      axes[count++] = {FastDivisor(extent), stride};
    }
    Index size = 1;
    Index reach = 0;
    for (int i = 0; i < count; ++i) {
      size *= axes[i].extent.divisor();
      reach += (axes[i].extent.divisor() - 1) * larger(axes[i].stride, -axes[i].stride);
    }
    narrow = larger(size, reach) <= kLargestNarrowIndex;
    grain = narrow && axes[0].stride == 1 ? static_cast<std::uint8_t>(axes[0].extent.divisor()) : 1;
    for (int i = 1; i < count; ++i) grain |= static_cast<std::uint8_t>(axes[i].stride);
  }

  // Adds the axes of a slower map, from its `first` on.
  void appendAxes(const IndexMap& slower, int first = 0) {
    for (int i = first; i < slower.count; ++i) append(slower.axes[i].extent.divisor(), slower.axes[i].stride);
  }

  template <int U>
  struct Places {
    Pack<Index, U> offsets;
    unsigned crossing;  // a bit for each packet that goes past the end of the fastest axis
  };

  // Maps the starts of several packets of N.
  template <int N, int U>
  EIGEN_GPU_HOST_DEVICE Places<U> locate(const Pack<Index, U>& starts) const {
    return narrow ? locateAs<int, N>(starts) : locateAs<Index, N>(starts);
  }

  // The loop over the axes stays rolled, to keep kernels small.
  template <typename Integer, int N, int U>
  EIGEN_GPU_HOST_DEVICE Places<U> locateAs(const Pack<Index, U>& starts) const {
    Pack<Integer, U> rest;
    Pack<Integer, U> distances{};
    Places<U> places{};
    forEachConstant<U>([&](int u) { rest[u] = static_cast<Integer>(starts[u]); });
    const auto peel = [&](const Axis& axis, int u) {
      const Quotient<Integer> parts = axis.extent.divideAs(rest[u]);
      distances[u] += parts.remainder * static_cast<Integer>(axis.stride);
      rest[u] = parts.quotient;
      return parts.remainder;
    };
    if (!EIGEN_GPU_DEVICE_PASS && count > Capacity) __builtin_unreachable();  // or g++ warns of axes past the last
    int axis = 0;
    if constexpr (N > 1) {
      const Integer last_start = static_cast<Integer>(axes[0].extent.divisor()) - N;
      forEachConstant<U>([&](int u) { places.crossing |= peel(axes[0], u) > last_start ? 1U << u : 0; });
      axis = 1;
    }
    EIGEN_GPU_NO_UNROLL
    for (; axis + 1 < count; ++axis) forEachConstant<U>([&](int u) { peel(axes[axis], u); });
    const auto stride = static_cast<Integer>(axes[axis].stride);
    forEachConstant<U>([&](int u) { places.offsets[u] = origin + (distances[u] + rest[u] * stride); });
    return places;
  }

  // The distances from the origin of N indices, in a narrow map. Each time that an axis wraps round they jump, which
  // needs no remainders. Unsigned, because only the sum is sure to fit.
  template <int N>
  EIGEN_GPU_HOST_DEVICE Pack<std::uint32_t, N> distancesOf(Pack<int, N> rest) const {
    Pack<std::uint32_t, N> distances;
    forEachConstant<N>([&](int k) {
      distances[k] = static_cast<std::uint32_t>(rest[k]) * static_cast<std::uint32_t>(axes[0].stride);
    });
    const auto wrap = [&](int axis) {
      const FastDivisor& extent = axes[axis].extent;
      const auto jump = static_cast<std::uint32_t>(axes[axis + 1].stride - extent.divisor() * axes[axis].stride);
      forEachConstant<N>([&](int k) {
        rest[k] = extent.divideAs(rest[k]).quotient;
        distances[k] += static_cast<std::uint32_t>(rest[k]) * jump;
      });
    };
    wrap(0);  // the last axis never does
    EIGEN_GPU_NO_UNROLL
    for (int axis = 1; axis + 1 < smaller(count, Capacity); ++axis) wrap(axis);
    return distances;
  }

  EIGEN_GPU_HOST_DEVICE Index operator()(Index index) const {
    return locateAs<Index, 1>(Pack<Index, 1>{{index}}).offsets[0];
  }
};

// The map that undoes a permutation of axes.
template <int Capacity>
IndexMap<Capacity> inverted(const IndexMap<Capacity>& permutation) {
  IndexMap<Capacity> inverse;
  Index wanted = 1;
  for (int found = 0; found < permutation.count; ++found) {
    int axis = 0;
    Index stride = 1;
    while (permutation.axes[axis].stride != wanted) stride *= permutation.axes[axis++].extent.divisor();
    inverse.append(permutation.axes[axis].extent.divisor(), stride);
    wanted *= permutation.axes[axis].extent.divisor();
  }
  return inverse;
}

}  // namespace Eigen::internal::gpu
