// Reduces a few elements for each output that lie along several axes, as in pooling. A thread reduces some outputs by
// itself, from single elements: the cache holds what its neighbours read between them.
#pragma once

#include "../../../Kernels/EachIndex.h"
#include "ReduceParts.h"

namespace Eigen::internal::gpu {

// A thread has U outputs a warp apart, and reads V elements of each at once.
template <int U, int V, typename Input, typename Reducer, typename Store, int Capacity>
struct ReducePatches {
  EIGEN_GPU_DEVICE void operator()(Index thread) const {
    const Index first = (thread & -kFewestLanes) * U + (thread & (kFewestLanes - 1));
    if (first >= output.outputs) return;
    const auto own = packetsWithin<U, Index>(first, kFewestLanes, output.outputs - first);
    Pack<Index, U> starts;
    forEachConstant<U>([&](int u) { starts[u] = wantedPosition(own, u); });
    starts = patch_start.template locate<1>(starts).offsets;

    auto totals = identities(output.reducer, std::make_integer_sequence<int, U>());
    const auto count = static_cast<int>(output.reduced.count);
    EIGEN_GPU_NO_UNROLL
    for (int done = 0; done < count; done += V) {
      ScatteredPackets<U * V> packets{{}, U * V};
      forEachConstant<U * V>([&](int i) { packets.positions[i] = starts[i % U] + offsets[done + i / U]; });
      const auto fetched = input.template fetch<1>(packets);
      forEachConstant<U * V>([&](int i) {
        if (done + i / U < count) output.reducer.add(totals[i % U], input.get(fetched, i, 0), offsets[done + i / U]);
      });
    }
    forEachConstant<U>([&](int u) {
      if (isWanted(own, u)) output.finish(own.at(u), totals[u]);
    });
  }

  Input input;
  ReduceOutput<Reducer, Store> output;
  IndexMap<Capacity> patch_start;
  Pack<Index, ReducePolicy::kLargestPatch> offsets;  // ascending, and then zero
};

template <typename Input, typename Reducer, typename Store, int Capacity>
void queuePatchReduction(Queue& queue, const Input& input, const ReduceOutput<Reducer, Store>& output,
                         const ReduceGeometry<Capacity>& geometry) {
  const ReduceShape& shape = geometry.shape;
  // Narrow elements need several outputs to share the cost of finding them. More would crowd the cache.
  constexpr int kU = larger(packetLengthFor(Input::kWidest) / packetLengthFor(sizeof(float)), 1);
  ReducePatches<kU, ReducePolicy::kPatchLoadsInFlight / kU, Input, Reducer, Store, Capacity> patches{
      input, output, {}, {}};
  patches.patch_start.append(shape.columns, 1);
  patches.patch_start.appendAxes(geometry.group_start);
  for (int i = 0; i < output.reduced.count; ++i)
    patches.offsets[i] = geometry.segment_start(i / shape.rows) + i % shape.rows * shape.columns;
  queueForEachIndex(queue, "reduce, a thread for each patch", patches,
                    roundUp(divideUp(output.outputs, kU), kFewestLanes));
}

}  // namespace Eigen::internal::gpu
