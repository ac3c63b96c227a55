// Keeps the fastest axis of a tensor that lies in the cache. The lanes down a column merge by shuffles, and the warps
// after one barrier.
#pragma once

#include "AlignedBatches.h"
#include "CachedColumnPlan.h"
#include "ReduceParts.h"

namespace Eigen::internal::gpu {

// Partial results of several words get half the threads, with twice the registers, and twice the loads to each merge.
template <int N, typename Reducer>
constexpr int kCachedColumnParts = N* kHeldBytes<Reducer> > 2 * std::size_t{kWideBytes} ? 2 : 1;
template <int N, typename Reducer>
constexpr int kCachedColumnThreads = ReducePolicy::kLargestBlock / kCachedColumnParts<N, Reducer>;

// Long additions are compiled only once.
template <int N, int U, typename Input, typename Reducer>
constexpr bool kMayReadAlignedColumns =
    kMayReadAligned<N, U, Input> && !kAddsAll<Reducer, 2> && kCachedColumnParts<N, Reducer> == 1;

// Adds the first `width` columns of a batch, whose packets lie `step` apart from `position` on. `is_full` is
// holds(U - 1): derived here, it makes an argmax up to 4% slower.
template <int N, int U, typename Reducer, typename ValueAt, typename Holds>
EIGEN_GPU_DEVICE void addToColumns(const Reducer& reducer, Pack<typename Reducer::Accumulator, N>& totals, int width,
                                   const ValueAt& valueAt, int position, int step, const Holds& holds, bool is_full) {
  forEachConstant<N>([&](int k) {
    if (k >= width) return;
    const auto valueOf = [&](int u) { return valueAt(u, k); };
    const auto positionOf = [&](int u) { return position + u * step + k; };
    if (kAddsAll<Reducer, U> && is_full) return addEach<U>(reducer, totals[k], valueOf, positionOf);
    if constexpr (kAddsAll<Reducer, 2>) {  // its additions are long, so there is one copy of them
      Pack<decltype(valueOf(0)), U> values{};
      forEachConstant<U>([&](int u) {
        if (holds(u)) values[u] = valueOf(u);
      });
      EIGEN_GPU_NO_UNROLL
      for (int u = 0; holds(u); ++u) {
        reducer.add(totals[k], values[0], positionOf(u));
        forEachConstant<U>([&](int i) { values[i] = values[smaller(i + 1, U - 1)]; });
      }
    } else {
      forEachConstant<U>([&](int u) {
        if (holds(u)) reducer.add(totals[k], valueOf(u), positionOf(u));
      });
    }
  });
}

// Adds the packets `step` apart from `position` on that start before `end`. Their first `width` columns count.
template <int N, int U, typename Input, typename Reducer>
EIGEN_GPU_DEVICE void reduceDown(const Input& input, const Reducer& reducer, [[maybe_unused]] int aligned_batches,
                                 int start, int position, int step, int end, int width,
                                 Pack<typename Reducer::Accumulator, N>& totals) {
  if constexpr (kMayReadAlignedColumns<N, U, Input, Reducer>) {
    const auto add = [&](const auto& valueAt, int first, const auto& holds) {
      addToColumns<N, U>(reducer, totals, N, valueAt, first, step, holds, holds(U - 1));
    };
    if (aligned_batches == 1) return visitAlignedBatches<N, U, 1>(input, start, position, step, end, add);
    if (aligned_batches == 2) return visitAlignedBatches<N, U, 2>(input, start, position, step, end, add);
  }
  EIGEN_GPU_NO_UNROLL
  for (; position < end; position += U * step) {
    const auto packets = packetsWithin<U>(start + position, step, end - position);
    const auto fetched = input.template fetch<N>(packets);
    addToColumns<N, U>(
        reducer, totals, width, [&](int u, int k) { return input.get(fetched, u, k); }, position, step,
        [&](int u) { return isWanted(packets, u); }, packets.count == U);
  }
}

template <int N, int U, typename Input, typename Reducer, typename Store>
__global__ void __launch_bounds__((kCachedColumnThreads<N, Reducer>), 1)
    reduceCachedColumns(BatchShape<N, U> /*batch*/, EIGEN_GPU_IN_PLACE Input input,
                        EIGEN_GPU_IN_PLACE ReduceOutput<Reducer, Store> output,
                        EIGEN_GPU_IN_PLACE CachedColumnPlan plan) {
  using Accumulator = typename Reducer::Accumulator;
  constexpr int kMostWarps = kCachedColumnThreads<N, Reducer> / kFewestLanes;
  auto& of_warps = kernelShared<Pack<Pack<Accumulator, kMostWarps>, N << ReducePolicy::kLog2MostPacketsAcrossCached>,
                                Input, Reducer, Store>();
  const int across = 1 << plan.log2_across, warps = (across << plan.log2_lanes) / warpLanes();
  bool in_range = true;
  EIGEN_GPU_NO_UNROLL
  for (auto tile = static_cast<int>(blockIdx.x); tile < plan.tiles; tile += static_cast<int>(gridDim.x)) {
    const int thread = threadOfTile(), own = thread & (across - 1);
    const Quotient<int> place = plan.tiles_across.divideAs(tile), task = plan.splits.divideAs(place.quotient);
    const int first_column = place.remainder * across * N, column = first_column + own * N;
    const int first_row = task.remainder * plan.split_rows;
    const int end = column < plan.columns ? smaller(first_row + plan.split_rows, plan.rows) * plan.columns : 0;
    Pack<Accumulator, N> totals = identities(output.reducer, std::make_integer_sequence<int, N>());
    awaitEarlierWork(end | task.quotient, input, output, plan);
    admitLaterWork();
    reduceDown<N, U>(input, output.reducer, plan.aligned_batches, task.quotient * plan.rows * plan.columns,
                     (first_row + (thread >> plan.log2_across)) * plan.columns + column,
                     plan.columns << plan.log2_lanes, end, plan.columns - column, totals);

    EIGEN_GPU_NO_UNROLL
    for (int distance = warpLanes() / 2; distance >= across; distance /= 2) {
      const auto others = shuffleWords(totals, [&](std::uint32_t word) { return shuffleWordDown(word, distance); });
      forEachConstant<N>([&](int k) { output.reducer.merge(totals[k], others[k]); });
    }
    if (thread % warpLanes() < across)
      forEachConstant<N>([&](int k) { of_warps[own * N + k][thread / warpLanes()] = totals[k]; });
    __syncthreads();
    EIGEN_GPU_NO_UNROLL
    for (int first = 0; first < across * N; first += warpLanes()) {
      const int i = first + (thread >> log2OfPowerOfTwo(warps));
      const Accumulator total =
          warpReduce(of_warps[smaller(i, across * N - 1)][thread & (warps - 1)], warps, output.reducer);
      if ((thread & (warps - 1)) == 0 && i < smaller(across * N, plan.columns - first_column))
        in_range &= output.emit(task.quotient * plan.columns + first_column + i, task.remainder, total);
    }
    __syncthreads();
  }
  output.assertSlots(in_range);
}

}  // namespace Eigen::internal::gpu
