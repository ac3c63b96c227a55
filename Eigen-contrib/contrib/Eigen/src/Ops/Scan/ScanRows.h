// Scans contiguous rows in registers. A thread has a packet or two of a row, and learns the total of what lies
// before it through shuffles.
#pragma once

#include "../../Kernels/Queue.h"
#include "../../Primitives/Block/GroupReduce.h"
#include "Monotonic.h"
#include "ScanOutput.h"
#include "ScanPlan.h"

namespace Eigen::internal::gpu {

// Every lane of the warp calls this. It is Sklansky's inclusive scan of each group of `lanes`, whose prefixes nest from
// the right.
template <typename Reducer>
EIGEN_GPU_DEVICE typename Reducer::Accumulator scanInWarp(typename Reducer::Accumulator value, int lanes,
                                                          const Reducer& reducer) {
  const int lane = static_cast<int>(threadIdx.x) & (warpLanes() - 1);
  EIGEN_GPU_NO_UNROLL
  for (int distance = 1; distance < smaller(lanes, warpLanes()); distance *= 2) {
    const auto earlier = valueOfLane(value, (lane & -(2 * distance)) + distance - 1);
    if ((lane & distance) != 0) prepend(earlier, value, reducer);
  }
  return value;
}

// A row's totals before and through a thread's elements.
template <typename Accumulator>
struct RowPrefix {
  Accumulator before, through;
};

// Every thread of the block calls this. A row has a power of two of lanes, or else the whole block.
template <typename Reducer, typename Accumulator>
EIGEN_GPU_DEVICE RowPrefix<Accumulator> prefixInRow(const Accumulator& own, int lane_of_row, int lanes,
                                                    const Reducer& reducer) {
  const int thread = static_cast<int>(threadIdx.x), lane = thread & (warpLanes() - 1);
  RowPrefix<Accumulator> prefix{reducer.identity(), scanInWarp(own, lanes, reducer)};
  const Accumulator previous = valueOfLane(prefix.through, larger(lane - 1, 0));
  if (lane != 0 && lane_of_row != 0) prefix.before = previous;
  if (lanes <= warpLanes()) return prefix;

  auto& totals = blockShared<Pack<Accumulator, ScanPolicy::kMostRowLanes / kFewestLanes>, RowScanPlan>();
  const int warps = lanes / warpLanes(), warp = lane_of_row / warpLanes();
  Accumulator* of_row = totals.items + (thread / warpLanes() - warp);
  if (lane == warpLanes() - 1) of_row[warp] = prefix.through;
  __syncthreads();
  [[maybe_unused]] const Accumulator of_warp = of_row[warp];
  Accumulator scanned = of_row[smaller(lane, warps - 1)];
  __syncthreads();
  scanned = scanInWarp(scanned, warps, reducer);
  if (warp == 0) return prefix;
  const Accumulator earlier = valueOfLane(scanned, warp - 1);
  if constexpr (kIsRealSum<Reducer>) {
    const SumInterval<Accumulator> whole{earlier, of_warp, valueOfLane(scanned, warp)};
    return {whole.at(prefix.before), whole.at(prefix.through)};
  } else {
    prepend(earlier, prefix.before, reducer);
    return prefix;
  }
}

template <int N, int U, typename Input, typename Reducer, typename Store>
__global__ void __launch_bounds__(ScanPolicy::kMostRowLanes, 1)
    scanRows(BatchShape<N, U> /*batch*/, EIGEN_GPU_IN_PLACE Input input,
             EIGEN_GPU_IN_PLACE ScanOutput<Reducer, Store> output, EIGEN_GPU_IN_PLACE RowScanPlan plan) {
  using Accumulator = typename Reducer::Accumulator;
  using Scalar = typename Reducer::Result;
  const Reducer& reducer = output.reducer;
  EIGEN_GPU_NO_UNROLL
  for (auto tile = static_cast<int>(blockIdx.x); tile < plan.tiles; tile += static_cast<int>(gridDim.x)) {
    const int thread = threadOfTile(), row = (tile << plan.log2_rows) + (thread >> plan.log2_lanes);
    const int lane = thread & ((1 << plan.log2_lanes) - 1);
    const int count = row < plan.rows ? clampTo(plan.length - lane * N * U, 0, N * U) : 0;
    const int start = count > 0 ? row * plan.length + lane * N * U : 0;
    awaitEarlierWork(start | count, input, output, plan);
    admitLaterWork();

    Pack<Pack<Scalar, N>, U> values{};
    const auto forEachValue = [&](const auto& use) {
      forEachConstant<N * U>([&](int i) {
        if (i < count) use(values[i / N][i % N], i);
      });
    };
    Accumulator own = reducer.identity();
    if (count > 0) {
      const auto fetched = input.template fetch<N>(packetsWithin<U>(start, N, count));
      forEachValue([&](Scalar& value, int i) { value = input.get(fetched, i / N, i % N); });
      forEachValue([&](const Scalar& value, int /*i*/) { reducer.add(own, value, 0); });
    }
    RowPrefix<Accumulator> prefix = prefixInRow(own, lane, plan.lanes, reducer);
    if constexpr (kIsRealSum<Reducer>) {
      const SumInterval<Accumulator> sums{prefix.before, own, prefix.through};
      Accumulator part = 0;
      forEachValue([&](Scalar& value, int /*i*/) { value = narrowed<Scalar>(sums.at(output.partAt(part, value))); });
    } else {
      forEachValue([&](Scalar& value, int /*i*/) { value = output.advance(prefix.before, value); });
    }
    forEachConstant<U>([&](int u) {
      if (count > u * N) output.write(start + u * N, values[u], smaller(count - u * N, N));
    });
  }
}

template <int N, int U, typename Input, typename Reducer, typename Store>
void queueRowScan(Queue& queue, const Input& input, const ScanOutput<Reducer, Store>& output, const RowScanPlan& plan) {
  queue.log("scan rows in registers", plan.rows, "rows", plan.length, "long", plan.lanes, "threads to a row",
            plan.tiles, "blocks");
  EIGEN_GPU_LAUNCH(queue, scanRows, {plan.tiles, plan.lanes << plan.log2_rows}, BatchShape<N, U>(), input, output,
                   plan);
}

}  // namespace Eigen::internal::gpu
