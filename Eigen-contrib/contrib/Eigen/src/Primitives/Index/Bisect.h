// Binary search, for kernels and the host.
#pragma once

#include "../Pack.h"

namespace Eigen::internal::gpu {

// The first index in [low, high) at which `holds`, or else `high`. Once it holds, it does for all that follow.
template <typename Holds>
EIGEN_GPU_HOST_DEVICE Index firstWhere(Index low, Index high, const Holds& holds) {
  while (low < high) {
    const Index middle = low + (high - low) / 2;
    if (holds(middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

}  // namespace Eigen::internal::gpu
