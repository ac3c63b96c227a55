// Running sums of integers across a warp or a block.
#pragma once

#include "GroupReduce.h"

namespace Eigen::internal::gpu {

template <typename T>
struct RunningSum {
  T before;  // of the threads ahead of this one
  T total;
};

// Every lane of the warp calls this.
template <typename T>
EIGEN_GPU_DEVICE RunningSum<T> warpScan(T own) {
  const int lane = static_cast<int>(threadIdx.x) % warpLanes();
  T sum = own;
  for (int distance = 1; distance < warpLanes(); distance *= 2) {
    const T earlier = valueOfLane(sum, larger(lane - distance, 0));
    if (lane >= distance) sum += earlier;
  }
  return {sum - own, valueOfLane(sum, warpLanes() - 1)};
}

// Every thread of the block calls this.
template <int BlockThreads, typename T>
EIGEN_GPU_DEVICE RunningSum<T> blockScan(T own) {
  auto& totals = blockShared<Pack<T, BlockThreads / kFewestLanes>, RunningSum<T>>();
  const int warp = static_cast<int>(threadIdx.x) / warpLanes();
  const RunningSum<T> in_warp = warpScan(own);
  if (static_cast<int>(threadIdx.x) % warpLanes() == 0) totals[warp] = in_warp.total;
  __syncthreads();
  RunningSum<T> sum{in_warp.before, 0};
  for (int other = 0; other < BlockThreads / warpLanes(); ++other) {
    if (other < warp) sum.before += totals[other];
    sum.total += totals[other];
  }
  __syncthreads();
  return sum;
}

}  // namespace Eigen::internal::gpu
