// Scans tiles in shared memory. A thread folds some adjacent rows of one column, learns the total of what lies above
// them, and goes down them again to leave the results in their place.
#pragma once

#include "../Loaders/Prefetch.h"
#include "../Reduce/Reducers.h"
#include "LookBack.h"

namespace Eigen::internal::gpu {

template <typename Reducer>
struct ScanOutput {
  using Scalar = typename Reducer::Result;

  // Takes in one element, and returns the result at its place.
  EIGEN_GPU_DEVICE Scalar advance(typename Reducer::Partial& partial, const Scalar& value) const {
    const auto before = partial;
    reducer.add(partial, value, 0);
    return reducer.finish(exclusive ? before : partial, FoldShape{});
  }

  Reducer reducer;
  bool exclusive;
  Scalar* results;
};

// Zero before the kernel starts.
template <typename Partial>
struct ScanChains {
  unsigned long long* next_tile;
  Published<Partial>* trees;
};

// The part of a tile that lies inside the tensor.
struct ScanWindow {
  Index start;
  int rows;
  int width;
};

template <int N, int U, typename Input>
EIGEN_GPU_DEVICE void stageScanTile(typename Input::Scalar* tile, const Input& input, const ScanPlan& plan,
                                    const ScanWindow& window) {
  EIGEN_GPU_NO_UNROLL
  for (int first = static_cast<int>(threadIdx.x) * N; first < window.rows * plan.width();
       first += U * kBlockThreads * N) {
    Pack<Index, U> starts;
    Pack<int, U> lengths;
    forEachConstant<U>([&](int u) {
      const RunOfTile run = plan.lines.runAt<N>(first + u * kBlockThreads * N, window.rows, window.width);
      starts[u] = window.start + run.line * plan.shape.columns + run.along;
      lengths[u] = run.length;
    });
    Pack<Pack<typename Input::Scalar, N>, U> values{};
    readRuns(input, starts, lengths, values);
    forEachConstant<U>([&](int u) {
      if (lengths[u] > 0) storeAlignedRun(tile + first + u * kBlockThreads * N, values[u]);
    });
  }
}

// In runs of N, which must all be whole.
template <int N, typename T>
EIGEN_GPU_DEVICE void writeScanTile(const T* tile, T* results, const ScanPlan& plan, const ScanWindow& window) {
  EIGEN_GPU_UNROLL_BY_8
  for (int first = static_cast<int>(threadIdx.x) * N; first < window.rows * plan.width(); first += kBlockThreads * N) {
    const RunOfTile run = plan.lines.runAt<N>(first, window.rows, window.width);
    if (run.length == 0) continue;
    storeRun(results + window.start + run.line * plan.shape.columns + run.along,
             loadAlignedRun(*reinterpret_cast<const Pack<T, N>*>(tile + first)));
  }
}

// Calls `visit(element)` down `count` rows of a column, and `restart()` ahead of each row that starts a group.
template <typename T, typename Restart, typename Visit>
EIGEN_GPU_DEVICE void walkColumn(T* element, int width, int count, int rows_to_start, int period,
                                 const Restart& restart, const Visit& visit) {
  if (rows_to_start >= count) {
    EIGEN_GPU_UNROLL_BY_8
    for (int row = 0; row < count; ++row) visit(element[row * width]);
    return;
  }
  EIGEN_GPU_UNROLL_BY_8
  for (int row = 0; row < count; ++row) {
    if (row == rows_to_start) {
      restart();
      rows_to_start += period;
    }
    visit(element[row * width]);
  }
}

// A tile may wait only for tiles that have started, and no runtime promises an order of blocks. So they draw tickets.
EIGEN_GPU_DEVICE Index drawTicket(unsigned long long* next) {
  auto& ticket = blockShared<Index, ScanWindow>();
  if (threadIdx.x == 0) ticket = static_cast<Index>(atomicAdd(next, 1ULL));
  __syncthreads();
  return ticket;
}

template <int N, int U, typename Input, typename Reducer>
__global__ void __launch_bounds__(
    kBlockThreads, kResidentBlocks + (Input::kStreams <= 1 && N == 4 && sizeof(typename Reducer::Partial) <= 4 ? 1 : 0))
    scanTiles(BatchShape<N, U> /*batch*/, EIGEN_GPU_IN_PLACE Input input, EIGEN_GPU_IN_PLACE ScanOutput<Reducer> output,
              EIGEN_GPU_IN_PLACE ScanChains<typename Reducer::Partial> chains, EIGEN_GPU_IN_PLACE ScanPlan plan) {
  using Scalar = typename Input::Scalar;
  admitLaterWork();
  Scalar* tile = blockShared<Pack<Scalar, scanTileSize(N, sizeof(Scalar), sizeof(typename Reducer::Partial))>>().items;
  const Reducer& reducer = output.reducer;
  const ScanShape& shape = plan.shape;
  awaitEarlierWork();

  for (Index turn = blockIdx.x; turn < plan.tiles; turn += gridDim.x) {
    const FastDivisor::Result across = plan.tiles_across.divide(plan.chained() ? drawTicket(chains.next_tile) : turn);
    const FastDivisor::Result down = plan.chain.divide(across.quotient);
    const Index first_row =
        plan.chained() ? down.quotient * shape.length + down.remainder * plan.rows : down.quotient * plan.rows;
    const Index end_row = (plan.chained() ? down.quotient + 1 : shape.groups) * shape.length;
    const Index first_column = across.remainder * plan.width();
    const ScanWindow window{first_row * shape.columns + first_column,
                            static_cast<int>(smaller<Index>(plan.rows, end_row - first_row)),
                            static_cast<int>(smaller<Index>(plan.width(), shape.columns - first_column))};
    if (plan.prefetch_ahead > 0 && threadIdx.x == 0)
      prefetch(input, window.start + plan.prefetch_ahead, window.rows * window.width);
    stageScanTile<N, U>(tile, input, plan, window);
    __syncthreads();

    const SmallDivisor::Result place = plan.lines.pitch.divide(static_cast<int>(threadIdx.x));
    const ScanLane own{place.quotient, place.remainder, plan.width()};
    // Groups start at multiples of `period`. Each lane starts from the identity, so row 0 needs no restart.
    const int period = plan.chained() ? plan.rows : static_cast<int>(shape.length);
    const int begin = smaller(own.lane * plan.rows_per_lane, window.rows);
    const int count = own.column < window.width ? smaller(plan.rows_per_lane, window.rows - begin) : 0;
    const int into_group = begin % period;
    const int last = larger(begin + count - 1, 0);
    auto partial = reducer.identity();
    const auto walk = [&](const auto& visit) {
      walkColumn(
          tile + begin * own.width + own.column, own.width, count, period - into_group, period,
          [&] { partial = reducer.identity(); }, visit);
    };
    walk([&](const Scalar& value) { reducer.add(partial, value, 0); });

    const auto* above = scanLanes(partial, own, (last - last % period) / plan.rows_per_lane, plan.lanes, reducer);
    partial = into_group > 0 ? above[threadIdx.x - own.width] : reducer.identity();
    if (plan.chained()) {
      const Index chain = down.quotient * plan.tiles_across.divisor() + across.remainder;
      auto prefix = lookBack(chains.trees + chain * plan.nodes * own.width, down.remainder,
                             above[(plan.lanes - 1) * own.width + own.column], own, plan, reducer);
      reducer.merge(prefix, partial);
      partial = prefix;
    }
    walk([&](Scalar& value) { value = output.advance(partial, value); });
    __syncthreads();

    const Index whole = plan.lines.adjacent ? window.rows * own.width : shape.columns;
    // NOLINTNEXTLINE(bugprone-branch-clone): alike only where N is 1
    if (N > 1 && whole % N == 0 && misalignment(output.results + window.start, N * sizeof(Scalar)) == 0) {
      writeScanTile<N>(tile, output.results, plan, window);
    } else {
      writeScanTile<1>(tile, output.results, plan, window);
    }
    __syncthreads();
  }
}

}  // namespace Eigen::internal::gpu
