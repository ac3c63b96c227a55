// Sorts short contiguous lines by a bitonic network, in the registers of part of a warp. A lane ends with adjacent
// ranks, which pass through shared memory to be written side by side.
#pragma once

#include "../../Primitives/Block/GroupReduce.h"
#include "../Queue.h"
#include "SortPlan.h"
#include "SortTask.h"

namespace Eigen::internal::gpu {

// Every lane of the warp calls this, with its own items sorted. Afterwards each group of `lanes` is.
template <typename Item, int Count>
EIGEN_GPU_DEVICE void mergeAcrossLanes(Pack<Item, Count>& items, int lanes) {
  const int lane = static_cast<int>(threadIdx.x) & (warpLanes() - 1);
  const auto exchange = [&](int partner, auto reversed) {
    const auto others = valueOfLane(items, partner);
    forEachConstant<Count>([&](int i) {
      const Item& other = others[reversed ? Count - 1 - i : i];
      items[i] = (other < items[i]) == (lane < partner) ? other : items[i];
    });
  };
  EIGEN_GPU_NO_UNROLL
  for (int width = 1; width < lanes; width *= 2) {
    exchange(lane ^ (2 * width - 1), std::true_type());
    EIGEN_GPU_NO_UNROLL
    for (int distance = width / 2; distance > 0; distance /= 2) exchange(lane ^ distance, std::false_type());
    forEachConstant<floorLog2(Count)>([&](int step) { orderPairs(items, Count / 2 >> step); });
  }
}

template <typename Input, typename Bits>
__global__ void __launch_bounds__(kBlockThreads) sortInWarps(DependentLaunch /*launch*/, EIGEN_GPU_IN_PLACE Input input,
                                                             EIGEN_GPU_IN_PLACE SortTask<Bits> task, SortInWarps plan) {
  using Item = typename SortTask<Bits>::Tile::Item;
  constexpr int kHeld = SortPolicy::kHeldInWarps;
  admitLaterWork();
  auto& sorted =
      kernelShared<Pack<Pack<Item, kHeld + 1>, kBlockThreads>, SortInWarps, Input>();  // one spare, for the banks
  const int thread = static_cast<int>(threadIdx.x), lanes = 1 << plan.log2_lanes, lane = thread & (lanes - 1);
  const auto length = static_cast<int>(task.lines.length);
  awaitEarlierWork();

  for (Index tile = blockIdx.x; tile < plan.tiles; tile += gridDim.x) {
    const Index line = (tile * kBlockThreads + thread) >> plan.log2_lanes;
    const bool exists = line < task.lines.count;
    auto items = task.template readItems<1, kHeld>(input, line * length, lane, lanes, exists ? length : 0);
    sortInRegisters(items);
    mergeAcrossLanes(items, lanes);
    forEachConstant<kHeld>([&](int i) { sorted[thread][i] = items[i]; });
    __syncthreads();
    const int kept = exists ? static_cast<int>(task.output.lines.length) : 0;
    EIGEN_GPU_NO_UNROLL
    for (int rank = lane; rank < kept; rank += lanes)
      task.put(task.output.lines.at(line, rank), sorted[thread - lane + rank / kHeld][rank % kHeld], line, 0);
    __syncthreads();
  }
}

template <typename Input, typename Bits>
void queueSortInWarps(Queue& queue, const Input& input, const SortTask<Bits>& task, const SortInWarps& plan) {
  queue.log("sort in registers", task.lines.count, "lines", task.lines.length, "long", plan.tiles, "blocks");
  EIGEN_GPU_LAUNCH(queue, sortInWarps, {plan.tiles, kBlockThreads}, DependentLaunch(), input, task, plan);
}

}  // namespace Eigen::internal::gpu
