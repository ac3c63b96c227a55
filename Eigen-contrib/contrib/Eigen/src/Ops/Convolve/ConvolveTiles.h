// Convolves over any axes. A block copies a box of the input to shared memory, and sums each output from there.
#pragma once

#include "../../Expr/Loader.h"
#include "../../Kernels/Queue.h"
#include "../../Primitives/Thread/Reducers.h"
#include "ConvolvePlan.h"

namespace Eigen::internal::gpu {

// Where one tile and one chunk of the weights lie, and how much of them is inside the tensors.
template <int Capacity>
struct ConvolvedBox {
  EIGEN_GPU_DEVICE ConvolvedBox(const ConvolvePlan<Capacity>& plan, Index tile, Index chunk) {
    forEachConstant<Capacity>([&](int i) {
      const ConvolvedAxis& axis = plan.axes[i];
      const FastDivisor::Result by_tile = axis.tiles.divide(tile);
      const FastDivisor::Result by_chunk = chunk == 0 ? FastDivisor::Result{0, 0} : axis.chunks.divide(chunk);
      const Index first = by_tile.remainder * axis.tile;
      const Index first_tap = by_chunk.remainder * axis.chunk;
      outputs[i] = static_cast<int>(smaller<Index>(axis.tile, axis.extent - first));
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
    const auto parts = i + 1 < Capacity ? (plan.axes[i].*member).divide(place) : SmallDivisor::Result{0, place};
    visit(i, plan.axes[i], parts.remainder);
    place = parts.quotient;
  });
}

template <int N, int U, typename Sum, typename Input, int Capacity>
EIGEN_GPU_DEVICE void stageBox(Sum* staged, const Input& input, const ConvolvePlan<Capacity>& plan,
                               const ConvolvedBox<Capacity>& box) {
  EIGEN_GPU_NO_UNROLL
  for (int first = threadOfTile() * N; first < plan.staged_size; first += U * kBlockThreads * N) {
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
    readPackets(input, starts, lengths, values);
    forEachConstant<U>([&](int u) {
      if (lengths[u] > 0) storeAlignedPacket(staged + first + u * kBlockThreads * N, values[u]);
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
    const ConvolvedAxis& axis = plan.axes[i];
    weight += tap % box.taps[i] * axis.weight_stride;
    offset += static_cast<int>(tap % box.taps[i] * axis.dilation) * axis.staged_stride;
    tap /= box.taps[i];
  });
  return {static_cast<Sum>(weights[weight]), offset};  // NOLINT(bugprone-signed-char-misuse): int8 is a number here
}

// A thread's outputs in one tile.
struct Strip {
  int staged;  // where the first one's window starts
  Index output;
  int count;
};

template <int Capacity>
EIGEN_GPU_DEVICE Strip stripOf(int thread, const ConvolvePlan<Capacity>& plan, const ConvolvedBox<Capacity>& box) {
  Strip strip{0, box.out_start, 0};
  bool inside = thread < plan.threads;
  int beyond_first = 0;
  forEachCoordinate(plan, &ConvolvedAxis::threads, thread, [&](int i, const ConvolvedAxis& axis, int coordinate) {
    const int beyond = box.outputs[i] - 1 - coordinate;
    inside &= beyond >= 0;
    beyond_first += i == plan.strip_axis ? beyond : 0;
    strip.staged += coordinate * axis.staged_stride;
    strip.output += coordinate * axis.out_stride;
  });
  if (inside) strip.count = plan.axes[plan.strip_axis].threads.divide(beyond_first).quotient + 1;
  return strip;
}

template <typename Sum>
constexpr int kStripLength = clampTo<int>(ConvolvePolicy::kBytesPerThread / sizeof(Sum), 4, 16);

template <typename Sum, int N, int U, typename Input, typename T, int Capacity>
__global__ void __launch_bounds__(kBlockThreads, kResidentBlocks)
    convolveTiles(BatchShape<N, U> /*batch*/, EIGEN_GPU_IN_PLACE Input input, const T* weights, T* results,
                  EIGEN_GPU_IN_PLACE ConvolvePlan<Capacity> plan) {
  constexpr int kStrip = kStripLength<Sum>;
  admitLaterWork();
  Sum* staged = kernelShared<Pack<Sum, ConvolvePolicy::kTileBytes / sizeof(Sum)>, Input, T, IndexMap<Capacity>>().items;
  auto& taps = kernelShared<Pack<Tap<Sum>, kBlockThreads>, Input, T, IndexMap<Capacity>>();
  const ConvolvedAxis& along = plan.axes[plan.strip_axis];
  awaitEarlierWork();

  for (Index tile = blockIdx.x; tile < plan.tiles; tile += gridDim.x) {
    Pack<Sum, kStrip> sums;
    Strip strip{};
    const auto addChunk = [&](Index chunk) {
      const ConvolvedBox<Capacity> box(plan, tile, chunk);
      const int thread = threadOfTile();
      Tap<Sum> own{};
      if (thread < box.tap_count) own = describeTap<Sum>(thread, weights, plan, box);
      stageBox<N, U>(staged, input, plan, box);
      taps[thread] = own;
      strip = stripOf(threadOfTile(), plan, box);
      __syncthreads();

      // Sums past the end of the strip repeat its last, and are not stored.
      Pack<int, kStrip> windows;
      forEachConstant<kStrip>([&](int j) {
        if (chunk == 0) sums[j] = Sum(0);
        windows[j] = strip.staged + clampTo(strip.count - 1, 0, j) * along.threads.divisor() * along.staged_stride;
      });
      EIGEN_GPU_NO_UNROLL
      for (int t = 0; t < (strip.count > 0 ? box.tap_count : 0); ++t) {
        const Tap<Sum> tap = taps[t];
        forEachConstant<kStrip>(
            [&](int j) { sums[j] = Plus::apply(sums[j], Times::apply(staged[windows[j] + tap.offset], tap.weight)); });
      }
      __syncthreads();
    };
    // The first chunk is apart, so that the usual convolution holds no sums while its loads are in flight.
    addChunk(0);
    EIGEN_GPU_NO_UNROLL
    for (Index chunk = 1; chunk < plan.chunks; ++chunk) addChunk(chunk);

    T* output = results + (strip.count > 0 ? strip.output : 0);
    const Index step = along.threads.divisor() * along.out_stride;
    forEachConstant<kStrip>([&](int j) {
      if (j < strip.count) *output = static_cast<T>(sums[j]);
      output += j + 1 < strip.count ? step : 0;
    });
  }
}

template <typename Sum, typename Input, typename T, int Capacity>
void queueConvolution(Queue& queue, const Input& input, const T* weights, T* results,
                      const ConvolvePlan<Capacity>& axes) {
  static_assert(sizeof(Sum) <= 2 * kWideBytes, "A convolution on the GPU takes scalars of at most 32 bytes.");
  constexpr int kN = packetLengthFor(larger(Input::kWidest, sizeof(Sum)));
  constexpr int kU = packetsInFlight(ConvolvePolicy::kLoadsInFlight, Input::kStreams);
  const ConvolvePlan<Capacity> plan =
      planConvolution(axes, kN, ConvolvePolicy::kTileBytes / sizeof(Sum), kStripLength<Sum>);
  queue.log("convolve", plan.count, "axes", plan.chunks, "chunks of weights", plan.tiles, "blocks");
  EIGEN_GPU_LAUNCH(queue, convolveTiles<Sum>, {plan.tiles, kBlockThreads}, BatchShape<kN, kU>(), input, weights,
                   results, plan);
}

}  // namespace Eigen::internal::gpu
