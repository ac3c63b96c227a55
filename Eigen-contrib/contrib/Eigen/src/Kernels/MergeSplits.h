// Where a reduction or a product puts its results, and the kernel that merges them if it was split among blocks.
#pragma once

#include "../Expr/Stores.h"
#include "../Primitives/Block/GroupReduce.h"
#include "../Primitives/Thread/Reducers.h"
#include "Queue.h"

namespace Eigen::internal::gpu {

// Takes each split's result: the output itself where there is one split, or else a place among the partials.
template <typename Reducer, typename Store>
struct ReduceOutput {
  using Accumulator = typename Reducer::Accumulator;

  EIGEN_GPU_DEVICE void finish(Index output, const Accumulator& total) const {
    store.storeFirst(output, Pack<typename Reducer::Result, 1>{{reducer.finish(total, reduced)}}, 1);
  }

  template <int N>
  EIGEN_GPU_DEVICE void finishPacket(Index first, const Pack<Accumulator, N>& totals, int count) const {
    Pack<typename Reducer::Result, N> values{};
    forEachConstant<N>([&](int k) {
      if (k < count) values[k] = reducer.finish(totals[k], reduced);
    });
    store.storeFirst(first, values, count);
  }

  [[nodiscard]] EIGEN_GPU_DEVICE bool emit(Index output, Index split, const Accumulator& accumulator) const {
    return emitPacket(output, split, Pack<Accumulator, 1>{{accumulator}}, 1);
  }

  // The first `count` of a packet of adjacent outputs. Returns false, and writes nothing, if their slots are out of
  // range.
  template <int N>
  [[nodiscard]] EIGEN_GPU_DEVICE bool emitPacket(Index first, Index split, const Pack<Accumulator, N>& packet,
                                                 int count) const {
    if (count == 0) return true;
    if (first + count > outputs || split >= splits) return false;
    if constexpr (Reducer::kMerges) {
      if (splits > 1) {
        forEachConstant<N>([&](int k) {
          if (k < count) partials[slotOf(first + k, split)] = packet[k];
        });
        return true;
      }
    }
    finishPacket(first, packet, count);
    return true;
  }

  EIGEN_GPU_DEVICE Index slotOf(Index output, Index split) const {
    return by_outputs ? output * splits + split : split * outputs + output;
  }

  // For the end of a kernel: inside its loops, the call that reports would cost them registers.
  EIGEN_GPU_DEVICE void assertSlots(bool slots_were_in_range) const {
    EIGEN_GPU_ASSERT(slots_were_in_range, outputs, splits);
  }

  Reducer reducer;
  ReducedCount reduced;
  Store store;
  Accumulator* partials;
  Index splits;
  Index outputs;
  bool by_outputs = false;  // the partials of an output are adjacent, as a warp that merges them should read them
};

// Partial results that a thread of the second kernel loads at once. Those of several words take long to merge.
constexpr int partialsInFlight(std::size_t bytes) { return bytes <= sizeof(double) ? 12 : bytes <= kWideBytes ? 2 : 1; }

// Each lane reads a few partials, all at once. One lane takes as many as a cluster can have, in its order.
EIGEN_GPU_SHARED inline int log2LanesToMerge(Index splits, int in_flight) {
  return splits <= kMostClusterBlocks ? 0 : smaller(ceilLog2(divideUp(splits, in_flight)), kLog2BlockThreads);
}

// 2^log2_lanes threads merge the partials of each output, in a fixed order.
template <typename Reducer, typename Store>
__global__ void __launch_bounds__(kBlockThreads, 1)
    mergePartials(DependentLaunch /*launch*/, EIGEN_GPU_IN_PLACE ReduceOutput<Reducer, Store> output, int log2_lanes) {
  constexpr int kU = partialsInFlight(sizeof(typename Reducer::Accumulator));
  admitLaterWork();
  const Index outputs = output.outputs;
  const int lanes = 1 << log2_lanes;
  const int lane = static_cast<int>(threadIdx.x) & (lanes - 1);
  for (Index tile = blockIdx.x; tile * kBlockThreads < outputs * lanes; tile += gridDim.x) {
    const Index own = (tile * kBlockThreads + threadIdx.x) >> log2_lanes;
    auto total = output.reducer.identity();
    const int splits = own < outputs ? static_cast<int>(output.splits) : 0;
    EIGEN_GPU_NO_UNROLL
    for (int first = lane; first < splits; first += kU * lanes) {
      auto batch = identities(output.reducer, std::make_integer_sequence<int, kU>());
      awaitEarlierWork(first, output);
      forEachConstant<kU>([&](int u) {
        if (first + u * lanes < splits) batch[u] = output.partials[output.slotOf(own, first + u * lanes)];
      });
      forEachConstant<kU>([&](int u) {
        if (first + u * lanes < splits) output.reducer.merge(total, batch[u]);
      });
    }
    total = groupReduce<kBlockThreads>(total, lanes, output.reducer);
    if (lane == 0 && own < outputs) output.finish(own, total);
  }
}

// The output of a kernel that works in so many splits. Unless a cluster merges them, it has room for their results.
template <typename Reducer, typename Store>
ReduceOutput<Reducer, Store> splitOutput(Queue& queue, ReduceOutput<Reducer, Store> output, Index splits,
                                         bool clustered = false) {
  using Accumulator = typename Reducer::Accumulator;
  output.splits = splits;
  output.by_outputs = kFewestLanes <= 1 << log2LanesToMerge(splits, partialsInFlight(sizeof(Accumulator)));
  if (splits > 1 && !clustered) output.partials = queue.temporary<Accumulator>(output.outputs * splits);
  return output;
}

// Merges the partial results, if there are any.
template <typename Reducer, typename Store>
EIGEN_GPU_SHARED void queueMerge([[maybe_unused]] Queue& queue,
                                 [[maybe_unused]] const ReduceOutput<Reducer, Store>& output) {
  if constexpr (Reducer::kMerges) {
    if (output.partials == nullptr) return;
    const int log2_lanes = log2LanesToMerge(output.splits, partialsInFlight(sizeof(typename Reducer::Accumulator)));
    queue.log("merge the splits", output.outputs, "outputs", output.splits, "splits");
    EIGEN_GPU_LAUNCH(queue, mergePartials, {divideUp(output.outputs << log2_lanes, kBlockThreads), kBlockThreads},
                     DependentLaunch(), output, log2_lanes);
  }
}

}  // namespace Eigen::internal::gpu
