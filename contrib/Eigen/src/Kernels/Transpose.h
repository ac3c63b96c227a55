// Permutes axes, through tiles in shared memory where the fastest axis changes.
#pragma once

#include "Elementwise.h"
#include "Loaders/ViewLoader.h"
#include "TransposePlan.h"

namespace Eigen::internal::gpu {

// The input's lines, one after another. Threads that read down a column start N lines apart, so after every N lines
// comes a gap of one run where that distance would otherwise be even.
template <typename T, int N>
struct TransposeTile {
  static constexpr int kRuns = kBlockThreads * kTransposeRunsPerThread;

  EIGEN_GPU_DEVICE T& at(int line, int along) const {
    return elements[line * pitch + along + (pitch % 2 == 0 ? line & -N : 0)];
  }

  T* elements;
  int pitch;
};

// The part of a tile that lies inside the tensor, as one side sees it.
struct TileWindow {
  Index start;  // of line 0 of the side, at this tile's place along it
  Index first_line;
  int lines;
  int width;
};

template <int U, typename Input, int N, int Capacity>
EIGEN_GPU_DEVICE void readTile(const TransposeTile<typename Input::Scalar, N>& tile, const Input& input,
                               const TransposeSide<Capacity>& side, const TileWindow& window) {
  EIGEN_GPU_NO_UNROLL
  for (int batch = 0; batch < kTransposeRunsPerThread; batch += U) {
    Pack<RunOfTile, U> runs;
    Pack<Index, U> starts;
    Pack<int, U> lengths;
    forEachConstant<U>([&](int u) {
      const int run = (batch + u) * kBlockThreads + static_cast<int>(threadIdx.x);
      runs[u] = side.lines.template runAt<N>(run * N, window.lines, window.width);
      starts[u] = window.first_line + smaller(runs[u].line, window.lines - 1);
      lengths[u] = runs[u].length;
    });
    starts = side.line_start.template locate<1>(starts).offsets;
    forEachConstant<U>([&](int u) { starts[u] += window.start + runs[u].along; });
    Pack<Pack<typename Input::Scalar, N>, U> values{};
    awaitEarlierWork();
    readRuns(input, starts, lengths, values);
    forEachConstant<U>([&](int u) {
      if (lengths[u] > 0) storeAlignedRun(&tile.at(runs[u].line, runs[u].along), values[u]);
    });
  }
}

// N elements of the output, from place `along` of its `line` on. With adjacent lines they go on `step` lines later.
template <typename T, int N>
EIGEN_GPU_DEVICE Pack<T, N> gatherRun(const TransposeTile<T, N>& tile, const TileLines& lines, int line, int along,
                                      int step = 1) {
  Pack<T, N> values;
  if (lines.adjacent) {
    forEachConstant<N>([&](int k) {
      values[k] = tile.at(along, line);
      if (++along == lines.pitch.divisor()) line += step, along = 0;
    });
  } else {
    const T* column = &tile.at(along, line);
    const int past_gap = tile.pitch % 2 == 0 ? N - (along & (N - 1)) : N;
    forEachConstant<N>([&](int k) { values[k] = column[k * tile.pitch + (k < past_gap ? 0 : N)]; });
  }
  return values;
}

template <typename Output, int N, int Capacity>
EIGEN_GPU_DEVICE void writeAlignedTile(const TransposeTile<typename Output::Scalar, N>& tile, const Output& output,
                                       const TransposeSide<Capacity>& side, const TileWindow& window) {
  const int pitch = side.lines.pitch.divisor();
  EIGEN_GPU_NO_UNROLL
  for (int first = static_cast<int>(threadIdx.x) * N; first < window.lines * pitch; first += kBlockThreads * N) {
    const RunOfTile run = side.lines.template runAt<N>(first, window.lines, window.width);
    if (run.length == 0) continue;
    output.store(window.start + side.line_start(window.first_line + run.line) + run.along,
                 gatherRun(tile, side.lines, run.line, side.lines.adjacent ? run.along : run.along & -N));
  }
}

// Each line is written in the runs that are aligned in memory, and its ends element by element. Adjacent lines count as
// one.
template <typename Output, int N, int Capacity>
EIGEN_GPU_DEVICE void writeRaggedTile(const TransposeTile<typename Output::Scalar, N>& tile, const Output& output,
                                      const TransposePlan<Capacity>& plan, const TileWindow& window, bool has_left) {
  const TransposeSide<Capacity>& side = plan.out;
  const bool adjacent = side.lines.adjacent;
  const int step = plan.interleaved.divisor();
  const int width = adjacent ? plan.interleaved.divide(window.lines).quotient * window.width : window.width;
  const int slots = (adjacent ? step : window.lines) * plan.slots.divisor();
  EIGEN_GPU_NO_UNROLL
  for (int i = static_cast<int>(threadIdx.x); i < slots; i += kBlockThreads) {
    const SmallDivisor::Result slot = plan.slots.divide(i);
    const Index start = window.start + side.line_start(window.first_line + slot.quotient);
    const int lead = -static_cast<int>((start + plan.phase) & (plan.unit - 1)) & (plan.unit - 1);
    const int first = lead - plan.unit + slot.remainder * N;
    const int begin = larger(first, has_left && side.overlap > 0 ? lead : 0);
    const int end = smaller(first + N, width);
    const auto placeOf = [&](int along) {
      if (!adjacent) return SmallDivisor::Result{slot.quotient, along};
      const SmallDivisor::Result at = side.lines.pitch.divide(along);
      return SmallDivisor::Result{slot.quotient + at.quotient * step, at.remainder};
    };
    if (end - begin == N) {
      const SmallDivisor::Result at = placeOf(first);
      output.store(start + first, gatherRun(tile, side.lines, at.quotient, at.remainder, step));
      continue;
    }
    EIGEN_GPU_NO_UNROLL
    for (int along = begin; along < end; ++along) {
      const SmallDivisor::Result at = placeOf(along);
      output.store(start + along, Pack<typename Output::Scalar, 1>{{tile.at(at.remainder, at.quotient)}});
    }
  }
}

template <int N, int U, typename Input, typename Output, int Capacity>
__global__ void __launch_bounds__(kBlockThreads, kResidentBlocks)
    transposeTiles(BatchShape<N, U> /*batch*/, EIGEN_GPU_IN_PLACE Input input, EIGEN_GPU_IN_PLACE Output output,
                   EIGEN_GPU_IN_PLACE TransposePlan<Capacity> plan) {
  using Tile = TransposeTile<typename Output::Scalar, N>;
  admitLaterWork();
  const Tile tile{blockShared<Pack<typename Output::Scalar, Tile::kRuns * N * 3 / 2>>().items,
                  plan.in.lines.pitch.divisor()};
  for (Index index = blockIdx.x; index < plan.tiles; index += gridDim.x) {
    const FastDivisor::Result along_out = plan.out.tiles.divide(index);
    const FastDivisor::Result along_in = plan.in.tiles.divide(along_out.quotient);
    const Index first_in = along_in.remainder * plan.in.span;
    const Index first_out = along_out.remainder * plan.out.span;
    const int width_in = plan.in.widthFrom(first_in);
    const int width_out = plan.out.widthFrom(first_out);

    readTile<U>(tile, input, plan.in,
                {plan.in.batch_start(along_in.quotient) + first_in, first_out, width_out, width_in});
    __syncthreads();
    const TileWindow window{plan.out.batch_start(along_in.quotient) + first_out, first_in, width_in, width_out};
    if (plan.aligned) {
      writeAlignedTile(tile, output, plan.out, window);
    } else {
      writeRaggedTile(tile, output, plan, window, first_out > 0);
    }
    __syncthreads();
  }
}

// For runs of N that are stored at `output`.
template <int N, typename Output, int Capacity>
TransposePlan<Capacity> planTransposeTo(const Output& output, const IndexMap<Capacity>& map, Index size) {
  const auto first = reinterpret_cast<std::uintptr_t>(output.addressOf(0)) / sizeof(typename Output::Scalar);
  return planTranspose(map, size, N, static_cast<int>(first % elementsPerSector(N)));
}

template <int N, typename Input, typename Output, int Capacity>
void queueTranspose(Queue& queue, const Input& input, const Output& output, const TransposePlan<Capacity>& plan) {
  constexpr int kU = runsInFlight(kTransposeRunsPerThread, Input::kStreams);
  queue.log("transpose", "tile in", plan.in.span, "tile out", plan.out.span, "run", N, "tiles", plan.tiles);
  queue.then([&] {
    return LAUNCH_GPU_KERNEL(transposeTiles, queue.blocksFor(plan.tiles), kBlockThreads, 0, queue.device(),
                             BatchShape<N, kU>(), input, output, plan);
  });
}

// Element i of the output is element map(i) of the input, where `map` permutes axes.
template <typename Input, typename Output, int Capacity>
void queuePermutation(Queue& queue, const Input& input, const Output& output, const IndexMap<Capacity>& map,
                      Index size) {
  using Scalar = typename Output::Scalar;
  if constexpr (sizeof(Scalar) <= kWideBytes) {
    constexpr int kN = runLengthFor(larger(Input::kWidest, sizeof(Scalar)));
    if (!queue.ok() || size == 0) return;
    const TransposePlan<Capacity> plan = planTransposeTo<kN>(output, map, size);
    if (plan.tiles > 0) return queueTranspose<kN>(queue, input, output, plan);
  }
  queueElementwise(queue, viewed(input, map, size), output, size);
}

}  // namespace Eigen::internal::gpu
