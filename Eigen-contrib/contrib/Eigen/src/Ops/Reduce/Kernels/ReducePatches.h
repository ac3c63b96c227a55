// Reduces a few elements for each output that lie along several axes, as in pooling. A thread reduces some outputs by
// itself, from single elements: the cache holds what its neighbours read between them.
#pragma once

#include "../../../Expr/SplicedLoader.h"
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

// The same where the columns are whole packets. A thread has one of those, and reads V of its elements' packets at
// once.
template <int N, int V, typename Input, typename Reducer, typename Store, int Capacity>
struct ReducePatchPackets {
  EIGEN_GPU_DEVICE void operator()(Index thread) const {
    const Index start = patch_start(thread * N);
    auto totals = identities(output.reducer, std::make_integer_sequence<int, N>());
    const auto count = static_cast<int>(output.reduced.count);
    EIGEN_GPU_NO_UNROLL
    for (int done = 0; done < count; done += V) {
      ScatteredPackets<V> packets{{}, V};
      forEachConstant<V>([&](int u) { packets.positions[u] = start + offsets[done + u]; });
      const auto fetched = input.template fetch<N>(packets);
      forEachConstant<V>([&](int u) {
        if (done + u >= count) return;
        forEachConstant<N>([&](int k) { output.reducer.add(totals[k], input.get(fetched, u, k), offsets[done + u]); });
      });
    }
    Pack<typename Reducer::Result, N> results{};
    forEachConstant<N>([&](int k) { results[k] = output.reducer.finish(totals[k], output.reduced); });
    output.store.storeFirst(thread * N, results, N);
  }

  Input input;
  ReduceOutput<Reducer, Store> output;
  IndexMap<Capacity> patch_start;
  Pack<Index, ReducePolicy::kLargestPatch> offsets;
};

// Without `Singly`, the columns are whole packets.
template <int N, bool Singly, typename Input, typename Reducer, typename Store, int Capacity>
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
  if constexpr (N > 1 && kMappedBytes<Input> == 0) {
    if (shape.columns % N == 0) {
      using InPackets = ReducePatchPackets<N, packetsInFlight(ReducePolicy::kLoadsInFlight, Input::kStreams), Input,
                                           Reducer, Store, Capacity>;
      return queueForEachIndex(queue, "reduce, a thread for a packet of patches",
                               InPackets{input, output, patches.patch_start, patches.offsets}, output.outputs / N);
    }
  }
  if constexpr (Singly)
    queueForEachIndex(queue, "reduce, a thread for each patch", patches,
                      roundUp(divideUp(output.outputs, kU), kFewestLanes));
}

// Image and volume patches are a view of a tensor with margins.
template <typename Input>
inline constexpr bool kIsWindowed = false;
template <typename T, typename Operand, int Rules, int Capacity>
inline constexpr bool kIsWindowed<ViewLoader<SplicedLoader<T, Operand, FillLoader<T>, MarginMap<Rules>>, Capacity>> =
    true;

// Appends what `map` does with the digits of an index from `begin` up to `end`. Returns false if they straddle an axis.
template <int Capacity, int Room>
bool appendBetween(const IndexMap<Capacity>& map, Index begin, Index end, IndexMap<Room>& part) {
  Index faster = 1;
  for (int axis = 0; axis < map.count; ++axis) {
    const Index slower = faster * map.axes[axis].extent.divisor();
    const Index from = larger(faster, begin), to = smaller(slower, end);
    if (from < to) {
      if (from % faster != 0 || to % from != 0 || slower % to != 0) return false;
      part.append(to / from, map.axes[axis].stride * (from / faster));
    }
    faster = slower;
  }
  return true;
}

// Pooling by such patches: their view becomes each output's start and a table of offsets. Returns false, having queued
// nothing, unless the patches are small and their channels whole packets.
template <int N, typename Margins, int Capacity, typename Reducer, typename Store>
bool tryWindows(Queue& queue, const ViewLoader<Margins, Capacity>& view, ReduceOutput<Reducer, Store> output,
                const ReduceShape& shape) {
  constexpr int kV = packetsInFlight(ReducePolicy::kLoadsInFlight, Margins::kStreams);
  ReducePatchPackets<N, kV, Margins, Reducer, Store, Capacity + 1> patches{view.operand, output, {}, {}};
  IndexMap<Capacity + 1> window;
  if (shape.segments != 1 || shape.rows > ReducePolicy::kLargestPatch || shape.columns == 1 ||
      !appendBetween(view.map, 1, shape.columns, patches.patch_start) || patches.patch_start.axes[0].stride != 1 ||
      patches.patch_start.axes[0].extent.divisor() % N != 0 ||
      !appendBetween(view.map, shape.columns, shape.segmentSize(), window) ||
      !appendBetween(view.map, shape.segmentSize(), shape.size(), patches.patch_start)) {
    return false;
  }
  patches.patch_start.origin = view.map.origin;
  for (int i = 0; i < shape.rows; ++i) patches.offsets[i] = window(i);
  queueForEachIndex(queue, "reduce, a thread for a packet of patches", patches, output.outputs / N);
  return true;
}

}  // namespace Eigen::internal::gpu
