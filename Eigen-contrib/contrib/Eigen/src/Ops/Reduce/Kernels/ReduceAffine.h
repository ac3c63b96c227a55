// Reduces all the elements of views that have a CommonShape, such as the product of a stencil and its centre.
#pragma once

#include "../../../Kernels/AffineElementwise.h"
#include "ReduceParts.h"

namespace Eigen::internal::gpu {

template <int N, bool InPackets, typename Input, typename Reducer, typename Store>
__global__ void __launch_bounds__(kBlockThreads, kResidentBlocks)
    reduceAffine(BatchShape<N, 1> /*batch*/, EIGEN_GPU_IN_PLACE Input input,
                 EIGEN_GPU_IN_PLACE ReduceOutput<Reducer, Store> output, EIGEN_GPU_IN_PLACE AffinePlan plan,
                 unsigned tasks_per_split) {
  admitLaterWork();
  bool in_range = true;
  EIGEN_GPU_NO_UNROLL
  for (unsigned split = blockIdx.x; split < output.splits; split += gridDim.x) {
    auto total = output.reducer.identity();
    const unsigned end = smaller((split + 1) * tasks_per_split, plan.tasks);
    EIGEN_GPU_NO_UNROLL
    for (unsigned task = split * tasks_per_split + threadIdx.x; task < end; task += kBlockThreads) {
      plan.visit<N, 1, InPackets>(
          input, task,
          [&](const auto& values, const auto& /*piece*/) {
            addEach<std::decay_t<decltype(values)>::kSize>(
                output.reducer, total, [&](int k) { return values[k]; }, [](int k) { return k; });
          },
          output);
    }
    total = groupReduce<kBlockThreads>(total, kBlockThreads, output.reducer);
    if (threadIdx.x == 0) in_range &= output.emit(0, split, total);
  }
  output.assertSlots(in_range);
}

// Returns false, having queued nothing, where the views have no such shape, or large ones have short rows.
template <typename Input, typename Reducer, typename Store>
bool tryAffineReduction(Queue& queue, const Input& input, const ReduceOutput<Reducer, Store>& unsplit, Index size) {
  using Pieces = AffineForm<Input>;
  constexpr int kN = packetLengthFor(Pieces::kWidest);
  CommonShape shape(kN, size);
  do {
    const auto pieces = affine(input, shape.restart(), shape);
    if (!shape.fits()) continue;
    const bool cached = liesInCache(queue.limits(), size * Index{Pieces::kWidest});
    if (!cached && (Input::kStreams < ReducePolicy::kFewestStreamsOfLargeAffine || shape.extent(0) < Index{kN} * kN ||
                    (!shape.hasPackets() && Pieces::kWidest < sizeof(float))))
      break;
    auto* const reduceAffine = shape.hasAlignedPackets() ? gpu::reduceAffine<kN, (kN > 1), Pieces, Reducer, Store>
                                                         : gpu::reduceAffine<kN, false, Pieces, Reducer, Store>;
    const AffinePlan plan(shape, kN, size);
    const Index blocks = divideUp(plan.tasks, kBlockThreads);
    const Index turns =
        blocks <= ReducePolicy::kMostAffineTurnsUnsplit
            ? blocks
            : smaller<Index>(divideUp(blocks, Index{ReducePolicy::kAffineBlocks} * queue.limits().multiprocessors),
                             ReducePolicy::kMostAffineTurns);
    queueSplits(queue, unsplit, divideUp(blocks, turns), false,
                [&](const ReduceOutput<Reducer, Store>& output, DependentLaunch /*start*/) {
                  queue.log("reduce everything, by strides", size, "elements", output.splits, "blocks");
                  return LAUNCH_GPU_KERNEL(reduceAffine, queue.blocksFor(output.splits), kBlockThreads, 0,
                                           queue.device(), BatchShape<kN, 1>(), pieces, output, plan,
                                           static_cast<unsigned>(turns * kBlockThreads));
                });
    return true;
  } while (shape.wasSplit());
  return false;
}

}  // namespace Eigen::internal::gpu
