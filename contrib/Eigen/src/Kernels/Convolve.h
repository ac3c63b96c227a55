// Convolves over any axes. A block copies a box of the input to shared memory, and sums each output from there.
#pragma once

#include "ConvolvePlan.h"
#include "Loaders/Loader.h"
#include "Queue.h"
#include "Reduce/Reducers.h"

namespace Eigen::internal::gpu {

// Where one tile and one chunk of the weights lie, and how much of them is inside the tensors.
template <int Capacity>
struct ConvolvedBox {
  EIGEN_GPU_DEVICE ConvolvedBox(const ConvolvePlan<Capacity>& plan, Index tile, Index chunk) {
    forEachConstant<Capacity>([&](int i) {
      if (i >= plan.count) return;
      const ConvolvedAxis& axis = plan.axes[i];
      const FastDivisor::Result by_tile = axis.tiles.divide(tile);
      const FastDivisor::Result by_chunk = axis.chunks.divide(chunk);
      const Index first = by_tile.remainder * axis.tile.divisor();
      const Index first_tap = by_chunk.remainder * axis.chunk;
      outputs[i] = static_cast<int>(smaller<Index>(axis.tile.divisor(), axis.extent - first));
      taps[i] = static_cast<int>(smaller<Index>(axis.chunk, axis.taps - first_tap));
      in_start += (first + first_tap * axis.dilation) * axis.in_stride;
      out_start += first * axis.out_stride;
      weight_start += first_tap * axis.weight_stride;
      tap_count *= taps[i];
      tile = by_tile.quotient;
      chunk = by_chunk.quotient;
    });
  }

  Pack<int, Capacity> outputs{};
  Pack<int, Capacity> taps{};
  Index in_start = 0;
  Index out_start = 0;
  Index weight_start = 0;
  int tap_count = 1;
};

// Calls `visit(i, axis, coordinate)` for a place in a box whose extents are that `member` of each axis.
template <int Capacity, typename Visit>
EIGEN_GPU_DEVICE void forEachCoordinate(const ConvolvePlan<Capacity>& plan, SmallDivisor ConvolvedAxis::*member,
                                        int place, const Visit& visit) {
  forEachConstant<Capacity>([&](int i) {
    if (i >= plan.count) return;
    const auto parts = i + 1 < plan.count ? (plan.axes[i].*member).divide(place) : SmallDivisor::Result{0, place};
    visit(i, plan.axes[i], parts.remainder);
    place = parts.quotient;
  });
}

template <int N, int U, typename Sum, typename Input, int Capacity>
EIGEN_GPU_DEVICE void stageBox(Sum* staged, const Input& input, const ConvolvePlan<Capacity>& plan,
                               const ConvolvedBox<Capacity>& box) {
  EIGEN_GPU_NO_UNROLL
  for (int first = static_cast<int>(threadIdx.x) * N; first < plan.staged_size; first += U * kBlockThreads * N) {
    Pack<Index, U> starts;
    Pack<int, U> lengths;
    forEachConstant<U>([&](int u) {
      starts[u] = box.in_start;
      forEachCoordinate(plan, &ConvolvedAxis::staged, first + u * kBlockThreads * N,
                        [&](int i, const ConvolvedAxis& axis, int coordinate) {
                          const int room = static_cast<int>(axis.reach(box.outputs[i], box.taps[i])) - coordinate;
                          lengths[u] = i == 0 ? clampTo(room, 0, N) : room > 0 ? lengths[u] : 0;
                          starts[u] += coordinate * axis.in_stride;
                        });
    });
    Pack<Pack<Sum, N>, U> values{};
    readRuns(input, starts, lengths, values);
    forEachConstant<U>([&](int u) {
      if (lengths[u] > 0) storeAlignedRun(staged + first + u * kBlockThreads * N, values[u]);
    });
  }
}

template <typename Sum>
struct Tap {
  Sum weight;
  int offset;  // among the staged inputs
};

template <typename Sum, typename T, int Capacity>
EIGEN_GPU_DEVICE Tap<Sum> describeTap(int tap, const T* weights, const ConvolvePlan<Capacity>& plan,
                                      const ConvolvedBox<Capacity>& box) {
  Index weight = box.weight_start;
  int offset = 0;
  forEachConstant<Capacity>([&](int i) {
    if (i >= plan.count) return;
    const ConvolvedAxis& axis = plan.axes[i];
    weight += tap % box.taps[i] * axis.weight_stride;
    offset += static_cast<int>(tap % box.taps[i] * axis.dilation) * axis.staged_stride;
    tap /= box.taps[i];
  });
  return {static_cast<Sum>(weights[weight]), offset};  // NOLINT(bugprone-signed-char-misuse): int8 is a number here
}

template <typename Sum, int N, int U, typename Input, typename T, int Capacity>
__global__ void __launch_bounds__(kBlockThreads, sizeof(Sum) <= 4 ? kResidentBlocks : 2)
    convolveTiles(BatchShape<N, U> /*batch*/, EIGEN_GPU_IN_PLACE Input input, const T* weights, T* results,
                  EIGEN_GPU_IN_PLACE ConvolvePlan<Capacity> plan) {
  admitLaterWork();
  Sum* staged = blockShared<Pack<Sum, kConvolutionTileBytes / sizeof(Sum)>>().items;
  auto& taps = blockShared<Pack<Tap<Sum>, kBlockThreads>>();
  const int thread = static_cast<int>(threadIdx.x);

  // An output past the tile's end sums what it finds at the start, and is not stored.
  Pack<const Sum*, kConvolvedPerThread> windows;
  forEachConstant<kConvolvedPerThread>([&](int j) {
    const int own = j * kBlockThreads + thread;
    windows[j] = staged;
    forEachCoordinate(
        plan, &ConvolvedAxis::tile, own < plan.tile_size ? own : 0,
        [&](int, const ConvolvedAxis& axis, int coordinate) { windows[j] += coordinate * axis.staged_stride; });
  });
  awaitEarlierWork();

  for (Index tile = blockIdx.x; tile < plan.tiles; tile += gridDim.x) {
    Pack<Sum, kConvolvedPerThread> sums;
    forEachConstant<kConvolvedPerThread>([&](int j) { sums[j] = Sum(0); });
    EIGEN_GPU_NO_UNROLL
    for (Index chunk = 0; chunk < plan.chunks; ++chunk) {
      const ConvolvedBox<Capacity> box(plan, tile, chunk);
      stageBox<N, U>(staged, input, plan, box);
      if (thread < box.tap_count) taps[thread] = describeTap<Sum>(thread, weights, plan, box);
      __syncthreads();
      for (int t = 0; t < (thread < plan.tile_size ? box.tap_count : 0); ++t) {
        const Tap<Sum> tap = taps[t];
        forEachConstant<kConvolvedPerThread>(
            [&](int j) { sums[j] = Plus::apply(sums[j], Times::apply(windows[j][tap.offset], tap.weight)); });
      }
      __syncthreads();
    }

    const ConvolvedBox<Capacity> box(plan, tile, 0);
    forEachConstant<kConvolvedPerThread>([&](int j) {
      Index at = box.out_start;
      bool inside = true;
      forEachCoordinate(plan, &ConvolvedAxis::tile, j * kBlockThreads + thread,
                        [&](int i, const ConvolvedAxis& axis, int coordinate) {
                          inside &= coordinate < box.outputs[i];
                          at += coordinate * axis.out_stride;
                        });
      if (inside) results[at] = static_cast<T>(sums[j]);
    });
  }
}

template <typename Sum, typename Input, typename T, int Capacity>
void queueConvolution(Queue& queue, const Input& input, const T* weights, T* results,
                      const ConvolvePlan<Capacity>& axes) {
  static_assert(sizeof(Sum) <= 2 * kWideBytes, "A convolution on the GPU takes scalars of at most 32 bytes.");
  constexpr int kN = runLengthFor(larger(Input::kWidest, sizeof(Sum)));
  constexpr int kU = runsInFlight(kElementwiseLoadsInFlight, Input::kStreams);
  const ConvolvePlan<Capacity> plan = planConvolution(axes, kN, kConvolutionTileBytes / sizeof(Sum));
  queue.then([&] {
    return LAUNCH_GPU_KERNEL(convolveTiles<Sum>, queue.blocksFor(plan.tiles), kBlockThreads, 0, queue.device(),
                             BatchShape<kN, kU>(), input, weights, results, plan);
  });
}

}  // namespace Eigen::internal::gpu
