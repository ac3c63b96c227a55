// Merges one value from each block of a cluster, in the order of their ranks.
#pragma once

#include "../../Runtime/Vendor/Cluster.h"
#include "../Block/GroupReduce.h"

namespace Eigen::internal::gpu {

template <typename T>
EIGEN_GPU_DEVICE void sendValue(const T& value, std::uint32_t* place, int rank, int turn) {
  const auto words = wordsOf(value);
  forEachConstant<kWordsIn<T>>([&](int i) { sendWord(words[i], place + i, rank, turn); });
}

template <typename T>
EIGEN_GPU_DEVICE void readReceived(T& value, const std::uint32_t* place) {
  WordsFor<T> words;
  forEachConstant<kWordsIn<T>>([&](int i) { words[i] = place[i]; });
  setFromWords(value, words);
}

template <typename Reducer>
EIGEN_GPU_DEVICE void mergeReceived(typename Reducer::Accumulator& total, const std::uint32_t* place,
                                    const Reducer& reducer) {
  auto value = total;
  readReceived(value, place);
  reducer.merge(total, value);
}

// Every thread of the cluster calls this, once, after openInbox(). The first gets the total of the blocks' first
// threads.
template <typename Reducer>
EIGEN_GPU_DEVICE typename Reducer::Accumulator clusterReduce(const typename Reducer::Accumulator& value, int rank,
                                                             int blocks, const Reducer& reducer) {
  using Accumulator = typename Reducer::Accumulator;
  auto& values = blockShared<Pack<WordsFor<Accumulator>, kMostClusterBlocks>, Reducer>();
  auto total = reducer.identity();
  awaitOpenInboxes();
  if (threadIdx.x != 0) return total;
  sendValue(value, values[rank].items, 0, 0);
  if (rank != 0) return total;
  awaitWords(blocks * kWordsIn<Accumulator>, 0);
  forEachConstant<kMostClusterBlocks>([&](int other) {
    if (other < blocks) mergeReceived(total, values[other].items, reducer);
  });
  return total;
}

// Where groups of lanes exchange their values with the same groups of the other blocks.
struct ClusterExchange {
  EIGEN_GPU_DEVICE std::uint32_t* wordsOfTurn() const { return words + (turn & 1) * words_per_turn; }

  std::uint32_t* words;  // room for two turns
  int words_per_turn;
  // The same for every reducer, because one group's next total may arrive before another has read its last.
  int words_per_total;
  int log2_blocks;
  int groups;
  bool in_two_steps;
  int& turn;
};

// All the `lanes` of each group call this with the same value, and all get the total. Every block may merge each
// group's values, which takes one turn. In two steps, each merges those of a few groups and sends the totals round,
// which is far less work where there are many.
template <typename Reducer>
EIGEN_GPU_DEVICE typename Reducer::Accumulator clusterReduceForAll(const typename Reducer::Accumulator& value,
                                                                   int group, int lane, int lanes,
                                                                   const ClusterExchange& exchange,
                                                                   const Reducer& reducer) {
  constexpr int kWords = kWordsIn<typename Reducer::Accumulator>;
  const int blocks = 1 << exchange.log2_blocks;
  const int own_rank = rankInCluster(blocks);
  const int log2_mergers = exchange.in_two_steps ? exchange.log2_blocks : 0;
  const int step = (((exchange.groups - 1) >> log2_mergers) + 1) * kWords;
  std::uint32_t* words = exchange.wordsOfTurn();

  int slot = group >> log2_mergers;
  int merged = exchange.groups;  // by this block
  int rank = lane;
  int end_rank = blocks;
  if (exchange.in_two_steps) {
    merged = (exchange.groups + blocks - 1 - own_rank) >> log2_mergers;
    rank += group & (blocks - 1);
    end_rank = (group & (blocks - 1)) + 1;
  }
  EIGEN_GPU_NO_UNROLL
  for (; rank < end_rank; rank += lanes) sendValue(value, words + own_rank * step + slot * kWords, rank, exchange.turn);

  if (exchange.in_two_steps) slot = group * lanes + lane;
  auto total = reducer.identity();
  if (slot < merged || slot == 0) {
    awaitWords(blocks * merged * kWords, exchange.turn);
    EIGEN_GPU_NO_UNROLL
    for (rank = 0; rank < blocks && slot < merged; rank += 2) {
      forEachConstant<2>([&](int i) { mergeReceived(total, words + (rank + i) * step + slot * kWords, reducer); });
    }
  }
  ++exchange.turn;
  if (!exchange.in_two_steps) return total;

  words = exchange.wordsOfTurn();
  EIGEN_GPU_NO_UNROLL
  for (rank = 0; rank < blocks && slot < merged; ++rank) {
    sendValue(total, words + (slot * blocks + own_rank) * exchange.words_per_total, rank, exchange.turn);
  }
  awaitWords(exchange.groups * kWords, exchange.turn++);
  readReceived(total, words + group * exchange.words_per_total);
  return total;
}

}  // namespace Eigen::internal::gpu
