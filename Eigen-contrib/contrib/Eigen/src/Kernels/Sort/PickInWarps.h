// Finds the first few elements of short lines. Part of a warp holds a line in registers, and each round picks the least
// item that comes after the last one picked.
#pragma once

#include "../../Primitives/Block/GroupReduce.h"
#include "../Queue.h"
#include "SortPlan.h"
#include "SortTask.h"

namespace Eigen::internal::gpu {

template <typename Item>
struct LeastItem {
  using Accumulator = Item;
  EIGEN_GPU_DEVICE void merge(Item& least, const Item& other) const { least = smaller(least, other); }
};

template <typename Input, typename Bits>
__global__ void __launch_bounds__(kBlockThreads) pickInWarps(DependentLaunch /*launch*/, EIGEN_GPU_IN_PLACE Input input,
                                                             EIGEN_GPU_IN_PLACE SortTask<Bits> task, PickInWarps plan) {
  using Item = typename SortTask<Bits>::Tile::Item;
  constexpr int kHeld = SortTask<Bits>::Tile::kPerThread, kN = smaller(packetLengthFor(Input::kWidest), kHeld);
  admitLaterWork();
  const int lanes = 1 << plan.log2_lanes, lane = static_cast<int>(threadIdx.x) & (lanes - 1);
  const auto length = static_cast<int>(task.lines.length);
  awaitEarlierWork();

  for (Index tile = blockIdx.x; tile < plan.tiles; tile += gridDim.x) {
    const Index line = (tile * kBlockThreads + threadIdx.x) >> plan.log2_lanes;
    const int end = line < task.lines.count ? length : 0;
    const auto items = task.template readItems<kN, kHeld / kN>(input, line * length, lane * kN, lanes * kN, end);

    Item picked = Item::last();
    EIGEN_GPU_NO_UNROLL
    for (int rank = 0; rank < task.output.lines.length; ++rank) {
      Item least = Item::last();
      forEachConstant<kHeld>(
          [&](int i) { least = (rank == 0 || picked < items[i]) && items[i] < least ? items[i] : least; });
      picked = groupReduceForAll<kBlockThreads>(least, lanes, LeastItem<Item>());
      if (lane == 0 && end != 0) task.put(task.output.lines.at(line, rank), picked, line, 0);
    }
  }
}

template <typename Input, typename Bits>
void queuePickInWarps(Queue& queue, const Input& input, const SortTask<Bits>& task, const PickInWarps& plan) {
  queue.log("pick the first of each line", task.lines.length, "long", task.output.lines.length, "kept",
            1 << plan.log2_lanes, "threads to a line", plan.tiles, "blocks");
  EIGEN_GPU_LAUNCH(queue, pickInWarps, {plan.tiles, kBlockThreads}, DependentLaunch(), input, task, plan);
}

}  // namespace Eigen::internal::gpu
