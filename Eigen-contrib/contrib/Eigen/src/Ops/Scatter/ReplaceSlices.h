// The kernels of scatter. The indices meet in a table, where the last of equal ones wins in whatever order they
// come.
#pragma once

#include "../../Kernels/Elementwise.h"
#include "Slices.h"

namespace Eigen::internal::gpu {

// A table with a word for every target saves the search, which pays while it takes one part in so many of the cache.
constexpr Index kCachePartsForDirectTable = 4;

// The last update of each target, counting from one. It has a word for every target, or else it is a hash table with
// open addressing that is at most half full, where the word follows its target, which also counts from one.
struct TargetTable {
  using Word = unsigned long long;

  EIGEN_GPU_DEVICE Word* winnerOf(Index target) const {
    if (is_direct) return words + target;
    constexpr Word kGoldenRatio = 0x9e3779b97f4a7c15;
    const auto key = static_cast<Word>(target) + 1;
    for (Word slot = key * kGoldenRatio >> (64 - log2_slots);; slot = (slot + 1) & ((Word{1} << log2_slots) - 1)) {
      const Word held = atomicCAS(words + 2 * slot, Word{0}, key);
      if (held == 0 || held == key) return words + 2 * slot + 1;
    }
  }

  Word* words;
  int log2_slots;
  bool is_direct;
};

// The target of an index out of range is `extent`.
struct Claim {
  Index target;
  const TargetTable::Word* winner;
};

template <typename Targets>
struct ClaimTargets {
  EIGEN_GPU_DEVICE void operator()(Index update) const {
    const Index target = loadOne(targets, update);
    TargetTable::Word* winner = target < extent ? table.winnerOf(target) : nullptr;
    if (winner != nullptr) atomicMax(winner, static_cast<TargetTable::Word>(update) + 1);
    claims[update] = {target, winner};
  }

  Targets targets;
  TargetTable table;
  Claim* claims;
  Index extent;
};

template <typename Targets>
const Claim* queueClaims(Queue& queue, const Targets& targets, Index count, Index extent) {
  const int log2_slots = ceilLog2(count) + 1;
  const Index hashed = Index{2} << log2_slots;
  const bool is_direct = extent <= larger(hashed, queue.limits().cache_bytes / kCachePartsForDirectTable /
                                                      Index{sizeof(TargetTable::Word)});
  const Index words = count == 0 ? 0 : is_direct ? extent : hashed;
  const TargetTable table{queue.temporary<TargetTable::Word>(words), log2_slots, is_direct};
  auto* claims = queue.temporary<Claim>(count);
  queueFill(queue, TargetTable::Word{0}, table.words, words);
  queueForEachIndex(queue, "scatter, find the last of equal indices",
                    ClaimTargets<Targets>{targets, table, claims, extent}, count);
  return claims;
}

template <int N, typename Updates>
struct ReplaceSlices {
  using T = typename Updates::Scalar;

  EIGEN_GPU_DEVICE void operator()(Index thread) const {
    const auto share = packets.shareOf(thread);
    const Claim claim = claims[share.slice];
    const auto fetched = updates.template fetch<N>(onePacket(share.at(share.slice, count)));
    if (claim.winner == nullptr || *claim.winner != static_cast<TargetTable::Word>(share.slice) + 1) return;
    Pack<T, N> values{};
    forEachConstant<N>([&](int k) {
      if (k < share.width) values[k] = updates.get(fetched, 0, k);
    });
    output.storeFirst(share.at(claim.target, extent), values, share.width);
  }

  Updates updates;
  const Claim* claims;
  DenseStore<T> output;
  SlicePackets<N> packets;
  Index count, extent;
};

}  // namespace Eigen::internal::gpu
