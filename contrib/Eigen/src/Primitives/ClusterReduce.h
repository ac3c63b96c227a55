// Merges one value from each block of a cluster, in the order of their ranks.
#pragma once

#include "../Runtime/Cluster.h"
#include "GroupReduce.h"

namespace Eigen::internal::gpu {

template <typename T>
EIGEN_GPU_DEVICE void sendValue(const T& value, std::uint32_t* place, int rank, int turn) {
  const auto words = wordsOf(value);
  forEachConstant<kWordsIn<T>>([&](int i) { sendWord(words[i], place + i, rank, turn); });
}

template <typename Reducer>
EIGEN_GPU_DEVICE void mergeReceived(typename Reducer::Partial& total, const std::uint32_t* place,
                                    const Reducer& reducer) {
  auto value = total;
  WordsFor<decltype(value)> words;
  forEachConstant<decltype(words)::kSize>([&](int i) { words[i] = place[i]; });
  memcpy(static_cast<void*>(&value), &words, sizeof value);
  reducer.merge(total, value);
}

// Every thread of the cluster calls this, once, after openInbox(). The first gets the total of the blocks' first
// threads.
template <typename Reducer>
EIGEN_GPU_DEVICE typename Reducer::Partial clusterReduce(const typename Reducer::Partial& value, int rank, int blocks,
                                                         const Reducer& reducer) {
  using Partial = typename Reducer::Partial;
  auto& values = blockShared<Pack<WordsFor<Partial>, kMostClusterBlocks>, Reducer>();
  auto total = reducer.identity();
  awaitOpenInboxes();
  if (threadIdx.x != 0) return total;
  sendValue(value, values[rank].items, 0, 0);
  if (rank != 0) return total;
  awaitWords(blocks * kWordsIn<Partial>, 0);
  forEachConstant<kMostClusterBlocks>([&](int other) {
    if (other < blocks) mergeReceived(total, values[other].items, reducer);
  });
  return total;
}

// Where groups of lanes exchange their values with the same groups of the other blocks.
struct ClusterExchange {
  std::uint32_t* words;  // room for a value from each group of each block, which the next turn must not use
  int blocks;
  int groups;
  int turn;
};

// All the `lanes` of each group call this with the same value, and all get the total.
template <typename Reducer>
EIGEN_GPU_DEVICE typename Reducer::Partial clusterReduceForAll(const typename Reducer::Partial& value, int group,
                                                               int lane, int lanes, const ClusterExchange& exchange,
                                                               const Reducer& reducer) {
  constexpr int kWords = kWordsIn<typename Reducer::Partial>;
  std::uint32_t* const first = exchange.words + group * kWords;
  const int step = exchange.groups * kWords;
  const int own_rank = static_cast<int>(blockIdx.x) & (exchange.blocks - 1);
  EIGEN_GPU_NO_UNROLL
  for (int rank = lane; rank < exchange.blocks; rank += lanes)
    sendValue(value, first + own_rank * step, rank, exchange.turn);
  awaitWords(exchange.blocks * step, exchange.turn);
  auto total = reducer.identity();
  EIGEN_GPU_NO_UNROLL
  for (int rank = 0; rank < exchange.blocks; rank += 2) {
    forEachConstant<2>([&](int i) { mergeReceived(total, first + (rank + i) * step, reducer); });
  }
  return total;
}

}  // namespace Eigen::internal::gpu
