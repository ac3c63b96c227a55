// Sorts a few thousand elements in all. A block would merge them in many dependent steps, while the rest of the GPU was
// idle. Here a block finds the ranks of a few elements, by comparing them with all of their line.
#pragma once

#include "../../Primitives/Block/GroupReduce.h"
#include "../Queue.h"
#include "SortPlan.h"
#include "SortTask.h"

namespace Eigen::internal::gpu {

template <typename Bits>
__global__ void __launch_bounds__(kBlockThreads)
    rankByCounting(DependentLaunch /*launch*/, const Bits* input, EIGEN_GPU_IN_PLACE SortTask<Bits> task,
                   RankByCounting plan) {
  using Item = typename SortTask<Bits>::Tile::Item;
  constexpr int kRanked = SortPolicy::kRankedByBlock;
  admitLaterWork();
  auto& own = blockShared<Pack<Item, kRanked>, RankByCounting>();
  auto& ranks = blockShared<Pack<int, kRanked>, RankByCounting>();
  const int thread = static_cast<int>(threadIdx.x), length = static_cast<int>(task.lines.length);
  EIGEN_GPU_NO_UNROLL
  for (auto tile = static_cast<int>(blockIdx.x); tile < plan.tiles; tile += static_cast<int>(gridDim.x)) {
    const Quotient<int> place = plan.tiles_per_line.divideAs(tile);
    const Bits* line = input + task.lines.at(place.quotient, 0);
    const auto bitsAt = [&](int i) { return line[smaller(i, length - 1) * task.lines.step()]; };
    const int i = place.remainder * kRanked + thread;
    awaitEarlierWork();
    const Bits bits = bitsAt(i);
    Bits next = bitsAt(thread);
    if (thread < kRanked) own[thread] = task.itemOf(bits, i), ranks[thread] = 0;
    __syncthreads();
    Pack<int, kRanked> before{};
    EIGEN_GPU_NO_UNROLL
    for (int other = thread; other < length; other += kBlockThreads) {
      const Item item = task.itemOf(next, other);
      next = bitsAt(other + kBlockThreads);
      forEachConstant<kRanked>([&](int k) { before[k] += item < own[k] ? 1 : 0; });
    }
    sumAcrossLanes(before, 1, warpLanes());
    if (thread % warpLanes() == 0) forEachConstant<kRanked>([&](int k) { atomicAdd(&ranks[k], before[k]); });
    __syncthreads();
    if (thread < kRanked && i < length && ranks[thread] < task.output.lines.length)
      task.put(task.output.lines.at(place.quotient, ranks[thread]), bits, place.quotient, i);
    __syncthreads();
  }
}

// The output is apart from the input.
template <typename Bits>
EIGEN_GPU_SHARED void queueRankByCounting(Queue& queue, const Bits* input, const SortTask<Bits>& task,
                                          const RankByCounting& plan) {
  queue.log("sort by counting", task.lines.count, "lines", task.lines.length, "long", plan.tiles, "blocks");
  EIGEN_GPU_LAUNCH(queue, rankByCounting, {plan.tiles, kBlockThreads}, DependentLaunch(), input, task, plan);
}

}  // namespace Eigen::internal::gpu
