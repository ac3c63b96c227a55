// Finds the first few elements of a sorted line in one pass. A block admits only those that come before the last of its
// best so far, and sorts them whenever enough have gathered. They gather in any order, which the sort undoes.
#pragma once

#include "../Queue.h"
#include "SortPlan.h"
#include "SortTask.h"

namespace Eigen::internal::gpu {

// A key that at least `kept` of the threads' best ones do not exceed. The first `threads` have one. Each whole group of
// them finds its share of the best, and the worst of those is the bound.
template <typename Key>
EIGEN_GPU_DEVICE Key firstBound(Key own_best, int threads, int kept) {
  constexpr int kGroup = 32;
  const int groups = threads / kGroup, share = groups == 0 ? kGroup + 1 : (kept + groups - 1) / groups;
  auto& best = blockShared<Pack<Key, kBlockThreads + kBlockThreads / kGroup>>();
  const auto thread = static_cast<int>(threadIdx.x);
  best[thread] = own_best;
  __syncthreads();
  if (share > kGroup) return ~Key{0};
  int rank = 0;
  forEachConstant<kGroup>([&](int i) {
    const Key other = best[(thread & -kGroup) + i];
    rank += other < own_best || (other == own_best && i < thread % kGroup) ? 1 : 0;
  });
  if (rank == share - 1) best[kBlockThreads + thread / kGroup] = own_best;
  __syncthreads();
  Key bound = 0;
  for (int group = 0; group < groups; ++group) bound = larger(bound, best[kBlockThreads + group]);
  return bound;
}

// The input's lines are contiguous, and the output has a line for each split.
template <typename Input, typename Bits>
__global__ void __launch_bounds__(kBlockThreads, kResidentBlocks)
    filterSplits(DependentLaunch /*launch*/, EIGEN_GPU_IN_PLACE Input input, EIGEN_GPU_IN_PLACE SortTask<Bits> task,
                 EIGEN_GPU_IN_PLACE FilterSplits plan) {
  using Tile = typename SortTask<Bits>::Tile;
  using Item = typename Tile::Item;
  constexpr int kHeld = Tile::kPerThread / 2;  // half of the tile is always free for a batch
  constexpr int kN = smaller(packetLengthFor(Input::kWidest), kHeld), kU = kHeld / kN, kStep = kN * kBlockThreads;
  admitLaterWork();
  Tile& tile = kernelShared<Tile, FilterSplits, Input>();
  int& gathered = blockShared<int, FilterSplits>();
  const auto thread = static_cast<int>(threadIdx.x);
  const auto kept = static_cast<int>(task.output.lines.length);
  const int enough = smaller(3 * kept, Tile::kSize / 2);
  awaitEarlierWork();

  EIGEN_GPU_NO_UNROLL
  for (Index turn = blockIdx.x; turn < task.output.lines.count; turn += gridDim.x) {
    const auto [line, split] = plan.splits.divide(turn);
    const Index begin = split * plan.split_length;
    const auto length =
        static_cast<int>(split + 1 < plan.splits.divisor() ? plan.split_length : task.lines.length - begin);
    const Index start = line * task.lines.length + begin;
    if (thread == 0) gathered = 0;

    Item bound = Item::last();
    EIGEN_GPU_NO_UNROLL
    for (int first = 0; first < length; first += kU * kStep) {
      const int own = first + thread * kN;
      const auto items = task.template readItems<kN, kU>(input, start, own, kStep, length);
      if (first == 0) {
        forEachConstant<kHeld>([&](int i) { bound.key = smaller(bound.key, items[i].key); });
        bound.key = firstBound(bound.key, smaller((length + kN - 1) / kN, kBlockThreads), kept);
      }
      unsigned admitted = 0;
      forEachConstant<kHeld>([&](int i) { admitted |= items[i] < bound ? 1U << i : 0; });
      int end = 0;
      if (admitted != 0) {
        end = atomicAdd(&gathered, countBits(admitted));
        forEachConstant<kHeld>([&](int i) {
          if ((admitted >> i & 1) != 0) tile[end++] = items[i];
        });
      }
      if (__syncthreads_or(end > enough ? 1 : 0) != 0 || first + kU * kStep >= length) {
        tile.sortFirst(gathered);
        bound = tile[kept - 1];
        if (thread == 0) gathered = kept;
        __syncthreads();
      }
    }
    for (int rank = thread; rank < kept; rank += kBlockThreads)
      task.put(task.output.lines.at(turn, rank), tile[rank], line, begin);
    __syncthreads();
  }
}

template <typename Input, typename Bits>
void queueFilterSplits(Queue& queue, const Input& input, const SortTask<Bits>& task, const FilterSplits& plan) {
  const Index blocks = task.output.lines.count;
  queue.log("keep the first of each line", task.lines.length, "long", task.output.lines.length, "kept",
            plan.splits.divisor(), "splits", blocks, "blocks");
  EIGEN_GPU_LAUNCH(queue, filterSplits, {blocks, kBlockThreads}, DependentLaunch(), input, task, plan);
}

}  // namespace Eigen::internal::gpu
