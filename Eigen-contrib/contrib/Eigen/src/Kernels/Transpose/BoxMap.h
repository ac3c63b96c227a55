// Takes a small index over some axes of a box to a place in its tile, for two multiplications an axis.
#pragma once

#include "../../Primitives/Index/FastDivisor.h"

namespace Eigen::internal::gpu {

// Indices and places are below 2^16.
template <int Capacity>
struct BoxMap {
  // Each time that the faster axes wrap round, the place jumps.
  struct Carry {
    std::uint32_t reciprocal;  // of their size
    std::uint32_t jump;
  };

  void append(int extent, int stride) {
    if (extent == 1) return;
    const auto own = static_cast<std::uint32_t>(stride);
    if (size == 1) {
      step = own;
    } else if (own != reach) {
      carries[count++] = {~std::uint32_t{0} / size + 1, own - reach};
    }
    size *= extent;
    reach = own * extent;
  }

  // The places of N indices from `first` on.
  template <int N>
  EIGEN_GPU_HOST_DEVICE Pack<std::uint32_t, N> placesFrom(std::uint32_t first, std::uint32_t origin) const {
    Pack<std::uint32_t, N> places;
    forEachConstant<N>([&](int k) { places[k] = origin + (first + k) * step; });
    EIGEN_GPU_NO_UNROLL
    for (int i = 0; i < count; ++i) {
      const Carry carry = carries[i];
      forEachConstant<N>([&](int k) { places[k] += multiplyHigh(first + k, carry.reciprocal) * carry.jump; });
    }
    return places;
  }

  std::uint32_t size = 1;
  std::uint32_t step = 0;
  std::uint32_t reach = 0;
  int count = 0;
  Carry carries[Capacity]{};
};

}  // namespace Eigen::internal::gpu
