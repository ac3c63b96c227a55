// Sorts lines that fit a block, several to a block where they are short.
#pragma once

#include "../Queue.h"
#include "SortPlan.h"
#include "SortTask.h"

namespace Eigen::internal::gpu {

// Numbers the elements of a block's lines so that adjacent threads take adjacent memory.
class TileOfLines {
 public:
  TileOfLines(const Lines& lines, int lines_per_block)
      : across_(lines.step() > 1), divisor_(across_ ? lines_per_block : static_cast<int>(lines.length)) {}

  struct Place {
    int line, i;
  };

  EIGEN_GPU_DEVICE Place placeOf(int element) const {
    const SmallDivisor::Result parts = divisor_.divide(element);
    return across_ ? Place{parts.remainder, parts.quotient} : Place{parts.quotient, parts.remainder};
  }

 private:
  bool across_;
  SmallDivisor divisor_;
};

template <typename Input, typename Bits>
__global__ void __launch_bounds__(kBlockThreads)
    sortInBlocks(DependentLaunch /*launch*/, EIGEN_GPU_IN_PLACE Input input, EIGEN_GPU_IN_PLACE SortTask<Bits> task,
                 SortInBlocks plan, Pack<TileOfLines, 4> orders) {
  using Tile = typename SortTask<Bits>::Tile;
  admitLaterWork();
  Tile& tile = kernelShared<Tile, SortInBlocks, Input>();
  const SmallDivisor::Result own = plan.lanes.divide(static_cast<int>(threadIdx.x));
  const int room = plan.lanes.divisor() * Tile::kPerThread;  // of a line
  const auto length = static_cast<int>(task.lines.length);
  awaitEarlierWork();

  for (Index turn = blockIdx.x; turn < plan.tiles; turn += gridDim.x) {
    const Index first = turn * plan.lines_per_block;
    const auto lines = static_cast<int>(smaller<Index>(task.lines.count - first, plan.lines_per_block));
    const bool last = turn + 1 == plan.tiles;
    const TileOfLines read = last ? orders[1] : orders[0];
    readEach<4>(
        input, lines * length,
        [&](int element) { return task.lines.at(first + read.placeOf(element).line, read.placeOf(element).i); },
        [&](int element, Bits bits) {
          const TileOfLines::Place place = read.placeOf(element);
          tile[place.line * room + place.i] = task.itemOf(bits, place.i);
        });

    tile.sort(own.quotient * room, own.quotient < lines ? length : 0, own.remainder, plan.lanes.divisor());

    const TileOfLines written = last ? orders[3] : orders[2];
    EIGEN_GPU_NO_UNROLL
    for (int element = static_cast<int>(threadIdx.x); element < lines * task.output.lines.length;
         element += kBlockThreads) {
      const TileOfLines::Place place = written.placeOf(element);
      task.put(task.output.lines.at(first + place.line, place.i), tile[place.line * room + place.i], first + place.line,
               0);
    }
    __syncthreads();
  }
}

template <typename Input, typename Bits>
void queueSortInBlocks(Queue& queue, const Input& input, const SortTask<Bits>& task, const SortInBlocks& plan) {
  const auto in_last = static_cast<int>(task.lines.count - (plan.tiles - 1) * plan.lines_per_block);
  // For reading a whole tile and the last one, and for writing them.
  const Pack<TileOfLines, 4> orders{{{task.lines, plan.lines_per_block},
                                     {task.lines, in_last},
                                     {task.output.lines, plan.lines_per_block},
                                     {task.output.lines, in_last}}};
  queue.log("sort in shared memory", task.lines.count, "lines", task.lines.length, "long", plan.tiles, "blocks");
  EIGEN_GPU_LAUNCH(queue, sortInBlocks, {plan.tiles, kBlockThreads}, DependentLaunch(), input, task, plan, orders);
}

}  // namespace Eigen::internal::gpu
