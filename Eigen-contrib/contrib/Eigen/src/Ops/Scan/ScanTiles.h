// Scans tiles in shared memory. A thread reduces some adjacent rows of one column, learns the total of what lies above
// them, and goes down them again to leave the results in their place.
#pragma once

#include "../../Expr/Prefetch.h"
#include "../../Kernels/Tile/Staging.h"
#include "ColumnWalk.h"
#include "LookBack.h"
#include "Monotonic.h"
#include "ScanOutput.h"

namespace Eigen::internal::gpu {

// Zero before the kernel starts.
template <typename Accumulator>
struct ScanChains {
  unsigned long long* next_tile;
  Published<Accumulator>* nodes;  // the leaves of a band, and then the inner nodes of all its strip
};

// A tile may wait only for tiles that have started, and no runtime promises an order of blocks. So they draw tickets.
EIGEN_GPU_DEVICE Index drawTicket(unsigned long long* next) {
  auto& ticket = blockShared<Index, ScanPlan>();
  if (threadIdx.x == 0) ticket = static_cast<Index>(atomicAdd(next, 1ULL));
  __syncthreads();
  return ticket;
}

template <int N, typename Input, typename Reducer, typename Store>
__global__ void __launch_bounds__(
    kBlockThreads,
    residencyBound(kResidentBlocks + (Input::kStreams <= 1 && sizeof(typename Reducer::Accumulator) <= 4 ? 1 : 0),
                   kBlockThreads))
    scanTiles(BatchShape<N, 1> /*batch*/, EIGEN_GPU_IN_PLACE Input input,
              EIGEN_GPU_IN_PLACE ScanOutput<Reducer, Store> output,
              EIGEN_GPU_IN_PLACE ScanChains<typename Reducer::Accumulator> chains, EIGEN_GPU_IN_PLACE ScanPlan plan) {
  using Accumulator = typename Reducer::Accumulator;
  using Scalar = typename Input::Scalar;
  Scalar* tile =
      kernelShared<Pack<Scalar, scanTileSize(N, sizeof(Scalar), sizeof(Accumulator)) + 2 * N>, Input, Reducer, Store>()
          .items;
  const Reducer& reducer = output.reducer;
  const ScanShape& shape = plan.shape;
  awaitEarlierWork(static_cast<int>(threadIdx.x), input, output, chains, plan);
  admitLaterWork();

  for (Index turn = blockIdx.x; turn < plan.tiles; turn += gridDim.x) {
    const FastDivisor::Result across = plan.tiles_across.divide(plan.chained() ? drawTicket(chains.next_tile) : turn);
    const FastDivisor::Result down = plan.chain.divide(plan.first_course + across.quotient);
    const Index first_row =
        plan.chained() ? down.quotient * shape.length + down.remainder * plan.rows : down.quotient * plan.rows;
    const Index end_row = (plan.chained() ? down.quotient + 1 : shape.groups) * shape.length;
    const Window window =
        plan.layout.windowAt(first_row, static_cast<int>(smaller<Index>(plan.rows, end_row - first_row)),
                             plan.first_across + across.remainder);
    if (plan.prefetch_ahead > 0 && threadIdx.x == 0)
      prefetch(input, window.start + plan.prefetch_ahead, window.lines * window.width);
    stageTile<kBlockThreads, N>(tile, input, plan.layout, window);
    const auto leaf = [&] {
      const Index chain = down.quotient * plan.tiles_across.divisor() + across.remainder;
      return TreePlace(static_cast<int>(plan.band * plan.widest_strip + chain * plan.inner_nodes),
                       static_cast<int>(across.remainder * plan.band + across.quotient), down.remainder, plan);
    };
    if (plan.chained()) EarlierNodes::list(leaf(), plan);
    awaitCopiesToShared();

    const SmallDivisor::Result place = plan.layout.width.divide(threadOfTile());
    const ScanLane own{place.quotient, place.remainder, plan.width()};
    // Groups start at multiples of `period`. Each lane starts from the identity, so row 0 needs no restart.
    const int period = plan.chained() ? plan.rows : static_cast<int>(shape.length);
    const int begin = smaller(own.lane * plan.rows_per_lane, window.lines);
    const int count = own.column < window.width ? smaller(plan.rows_per_lane, window.lines - begin) : 0;
    const int into_group = begin % period;
    const int last = larger(begin + count - 1, 0);
    const ColumnWalk<Scalar> walk{tile + window.shift<N>() + begin * plan.layout.pitch + own.column, plan.layout.pitch,
                                  plan.rows > period, period - into_group, period};
    auto accumulator = reducer.identity();
    walk.template upTo<false>(
        count, [&] { accumulator = reducer.identity(); },
        [&](const Scalar& value) { reducer.add(accumulator, value, 0); });

    LaneExchange<Accumulator> exchange;
    const Accumulator* scanned =
        scanLanes(exchange, accumulator, own, (last - last % period) / plan.rows_per_lane, plan.lanes, reducer);
    Accumulator before = into_group > 0 ? scanned[own.thread() - own.width] : reducer.identity();
    [[maybe_unused]] Accumulator through = scanned[own.thread()];
    if (plan.chained()) {
      const Accumulator total = scanned[(plan.lanes - 1) * own.width + own.column];
      const TilePrefix<Accumulator> prefix = lookBack(exchange, chains.nodes, leaf(), total, own, plan, reducer);
      if constexpr (kIsRealSum<Reducer>) {
        const SumInterval<Accumulator> whole{prefix.exclusive, total, prefix.inclusive};
        before = whole.at(before), through = whole.at(through);
      } else {
        prepend(prefix.exclusive, before, reducer);
      }
    }
    if constexpr (kIsRealSum<Reducer>) {
      SumInterval<Accumulator> sums{before, accumulator, through};
      const RoundingGap<Scalar, Accumulator> gap(sums);
      // After a restart, the plain sum is the next prefix as it is. Branches here would make a warp walk twice.
      const int clamped = notHoisted(into_group + count <= period && gap.isOpen() ? count : 0);
      const int plain = notHoisted(gap.holds(gap.rounded(before)) ? count - clamped : count);
      Accumulator part = 0;
      walk.template upTo<true>(
          plain, [&] { sums.start = part = 0; },
          [&](Scalar& value) { value = reducer.finish(sums.start + output.partAt(part, value), ReducedCount{}); });
      EIGEN_GPU_NO_UNROLL
      for (int row = plain; row < count; ++row) walk[row] = narrowed<Scalar>(sums.at(output.partAt(part, walk[row])));
      EIGEN_GPU_NO_UNROLL
      for (int row = smaller(plain, clamped); row-- > 0 && gap.holds(static_cast<Accumulator>(walk[row]));) {
        walk[row] = narrowed<Scalar>(through);
      }
    } else {
      walk.template upTo<true>(
          count, [&] { before = reducer.identity(); }, [&](Scalar& value) { value = output.advance(before, value); });
    }
    __syncthreads();

    unstageTile<kBlockThreads, N>(tile, output.store, plan.layout, window);
    __syncthreads();
  }
}

}  // namespace Eigen::internal::gpu
