// Sorts a few thousand elements in all. A block would merge them in many dependent steps, while the rest of the GPU was
// idle. Here a warp finds the rank of each element, by comparing it with all of its line.
#pragma once

#include "../../Primitives/Block/GroupReduce.h"
#include "../Queue.h"
#include "SortTask.h"

namespace Eigen::internal::gpu {

template <typename Bits>
__global__ void __launch_bounds__(kBlockThreads)
    rankByCounting(DependentLaunch /*launch*/, const Bits* input, EIGEN_GPU_IN_PLACE SortTask<Bits> task,
                   FastDivisor by_length) {
  constexpr int kLanes = kFewestLanes, kPerBlock = kBlockThreads / kLanes, kU = 8;
  admitLaterWork();
  const auto size = static_cast<int>(task.lines.size()), length = static_cast<int>(task.lines.length);
  const int thread = static_cast<int>(threadIdx.x), step = static_cast<int>(task.lines.step());
  EIGEN_GPU_NO_UNROLL
  for (int first = static_cast<int>(blockIdx.x) * kPerBlock; first < size;
       first += static_cast<int>(gridDim.x) * kPerBlock) {
    const Quotient<int> own = by_length.divideAs(smaller(first + thread / kLanes, size - 1));
    const Bits* line = input + task.lines.at(own.quotient, 0);
    awaitEarlierWork();
    const Bits bits = line[Index{own.remainder} * step];
    Pack<int, 1> rank{};
    EIGEN_GPU_NO_UNROLL
    for (int other = thread % kLanes; other < length; other += kU * kLanes) {
      Pack<Bits, kU> others;
      forEachConstant<kU>([&](int u) { others[u] = line[Index{smaller(other + u * kLanes, length - 1)} * step]; });
      forEachConstant<kU>([&](int u) {
        const int i = other + u * kLanes;
        rank[0] += i < length && task.itemOf(others[u], i) < task.itemOf(bits, own.remainder) ? 1 : 0;
      });
    }
    sumAcrossLanes(rank, 1, kLanes);
    if (thread % kLanes == 0 && first + thread / kLanes < size && rank[0] < task.output.lines.length)
      task.put(task.output.lines.at(own.quotient, rank[0]), bits, own.quotient, own.remainder);
  }
}

// The output is apart from the input.
template <typename Bits>
EIGEN_GPU_SHARED void queueRankByCounting(Queue& queue, const Bits* input, const SortTask<Bits>& task) {
  const Index blocks = divideUp(task.lines.size() * kFewestLanes, kBlockThreads);
  queue.log("sort by counting", task.lines.count, "lines", task.lines.length, "long", blocks, "blocks");
  queue.then([&] {
    return LAUNCH_GPU_KERNEL(rankByCounting, queue.blocksFor(blocks), kBlockThreads, 0, queue.device(),
                             DependentLaunch(), input, task, FastDivisor(task.lines.length));
  });
}

}  // namespace Eigen::internal::gpu
