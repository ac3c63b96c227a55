// Merges the values of a group of adjacent threads, in an order that depends only on the group's size.
#pragma once

#include "WideAccess.h"

namespace Eigen::internal::gpu {

template <typename T>
EIGEN_GPU_DEVICE T shuffleDown(const T& value, int distance) {
  constexpr int kWords = (sizeof(T) + 3) / 4;
  Pack<std::uint32_t, kWords> words{};
  memcpy(&words, static_cast<const void*>(&value), sizeof(T));
  EIGEN_GPU_UNROLL
  for (int i = 0; i < kWords; ++i) words[i] = shuffleWordDown(words[i], distance);
  T result = value;
  memcpy(static_cast<void*>(&result), &words, sizeof(T));
  return result;
}

// Every thread of the block calls this, with the same `lanes`, a power of two. Each group's first thread gets its
// total.
template <int BlockThreads, typename Reducer>
EIGEN_GPU_DEVICE typename Reducer::Partial groupReduce(typename Reducer::Partial value, int lanes,
                                                       const Reducer& reducer) {
  const int thread = static_cast<int>(threadIdx.x);
  EIGEN_GPU_NO_UNROLL
  for (int distance = smaller(lanes, warpLanes()) / 2; distance > 0; distance /= 2) {
    reducer.merge(value, shuffleDown(value, distance));
  }
  if (lanes <= warpLanes()) return value;

  auto& totals = blockShared<Pack<typename Reducer::Partial, BlockThreads / kFewestLanes>>();
  const int warp = thread / warpLanes();
  if (thread % warpLanes() == 0) totals[warp] = value;
  __syncthreads();
  if ((thread & (lanes - 1)) == 0) {
    EIGEN_GPU_NO_UNROLL
    for (int other = 1; other < lanes / warpLanes(); ++other) reducer.merge(value, totals[warp + other]);
  }
  __syncthreads();
  return value;
}

// Every thread of the cluster calls this. The first gets the values of each block's first thread, merged in order.
template <typename Reducer>
EIGEN_GPU_DEVICE typename Reducer::Partial clusterReduce(const typename Reducer::Partial& value, int rank, int blocks,
                                                         const Reducer& reducer) {
  auto& own = blockShared<typename Reducer::Partial>();
  if (threadIdx.x == 0) own = value;
  syncCluster();
  auto total = reducer.identity();
  if (rank == 0 && threadIdx.x == 0) {
    forEachConstant<kMostClusterBlocks>([&](int other) {
      if (other < blocks) reducer.merge(total, sharedOfBlock(own, other));
    });
  }
  syncCluster();  // a block's shared memory goes when it ends
  return total;
}

}  // namespace Eigen::internal::gpu
