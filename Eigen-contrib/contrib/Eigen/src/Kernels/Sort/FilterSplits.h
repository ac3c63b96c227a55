// Finds the first few elements of a sorted line in one pass. A block admits only those that come before the last of its
// best so far, and sorts them whenever enough have gathered. They gather in any order, which the sort undoes.
#pragma once

#include "../Queue.h"
#include "SortPlan.h"
#include "SortTask.h"

namespace Eigen::internal::gpu {

// A key that at least `kept` of the threads' best ones do not exceed: the worst of the best of so many groups.
template <typename Key>
EIGEN_GPU_DEVICE Key firstBound(Key own_best, int kept) {
  auto& best = blockShared<Pack<Key, kBlockThreads>>();
  const auto thread = static_cast<int>(threadIdx.x);
  best[thread] = own_best;
  __syncthreads();
  if (thread < kept) {
    for (int other = thread + kept; other < kBlockThreads; other += kept) own_best = smaller(own_best, best[other]);
    best[thread] = own_best;
  }
  __syncthreads();
  Key bound = 0;
  for (int group = 0; group < kept; ++group) bound = larger(bound, best[group]);
  return bound;
}

// The output has a line for each split.
template <typename Input, typename Bits>
__global__ void __launch_bounds__(kBlockThreads)
    filterSplits(DependentLaunch /*launch*/, EIGEN_GPU_IN_PLACE Input input, EIGEN_GPU_IN_PLACE SortTask<Bits> task,
                 FilterSplits plan) {
  using Tile = typename SortTask<Bits>::Tile;
  using Item = typename Tile::Item;
  constexpr int kU = Tile::kPerThread / 2;  // half of the tile is always free for a batch
  admitLaterWork();
  Tile& tile = kernelShared<Tile, FilterSplits, Input>();
  int& gathered = blockShared<int, FilterSplits>();
  const auto thread = static_cast<int>(threadIdx.x);
  const auto kept = static_cast<int>(task.output.lines.length);
  const int enough = smaller(4 * kept, Tile::kSize / 2);
  awaitEarlierWork();

  for (Index turn = blockIdx.x; turn < task.output.lines.count; turn += gridDim.x) {
    const Index line = turn / plan.splits, split = turn % plan.splits;
    const Index begin = split * plan.split_length;
    const auto length = static_cast<int>(split + 1 < plan.splits ? plan.split_length : task.lines.length - begin);
    const Index start = task.lines.at(line, begin);
    if (thread == 0) gathered = 0;

    Item bound = Item::last();
    EIGEN_GPU_NO_UNROLL
    for (int first = 0; first < length; first += kU * kBlockThreads) {
      const auto batch =
          readBatch<kU>(input, first + thread, length, [&](int i) { return start + i * task.lines.step(); });
      Pack<Item, kU> items;
      forEachConstant<kU>([&](int u) {
        const int i = first + u * kBlockThreads + thread;
        items[u] = i < length ? task.itemOf(batch[u], i) : Item::last();
      });
      if (first == 0) {
        forEachConstant<kU>([&](int u) { bound.key = smaller(bound.key, items[u].key); });
        bound.key = firstBound(bound.key, kept);
      }
      forEachConstant<kU>([&](int u) {
        if (items[u] < bound) tile[atomicAdd(&gathered, 1)] = items[u];
      });
      __syncthreads();
      const int count = gathered;
      if (count > enough || first + kU * kBlockThreads >= length) {
        tile.sort(0, count, thread, (count + Tile::kPerThread - 1) / Tile::kPerThread);
        bound = tile[kept - 1];
        if (thread == 0) gathered = kept;
      }
      __syncthreads();
    }
    if (thread < kept) task.put(task.output.lines.at(turn, thread), tile[thread], line, begin);
    __syncthreads();
  }
}

template <typename Input, typename Bits>
void queueFilterSplits(Queue& queue, const Input& input, const SortTask<Bits>& task, const FilterSplits& plan) {
  const Index blocks = task.output.lines.count;
  queue.log("keep the first of each line", task.lines.length, "long", task.output.lines.length, "kept", plan.splits,
            "splits", blocks, "blocks");
  queue.then([&] {
    return LAUNCH_GPU_KERNEL(filterSplits, queue.blocksFor(blocks), kBlockThreads, 0, queue.device(), DependentLaunch(),
                             input, task, plan);
  });
}

}  // namespace Eigen::internal::gpu
