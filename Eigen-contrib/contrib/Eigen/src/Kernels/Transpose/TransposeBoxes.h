// Permutes axes box by box: copies the input's lines to shared memory, and gathers the output's from there.
#pragma once

#include "../../Expr/Loader.h"
#include "BoxPlan.h"

namespace Eigen::internal::gpu {

// The words of each row of banks are in an order of their own, so that no stride keeps a warp in one bank.
template <typename T>
struct BoxTile {
  static constexpr int kRow = 8 * packetLengthFor(sizeof(T));
  static constexpr int kWord = larger(kRow / 32, 1);

  static EIGEN_GPU_DEVICE std::uint32_t scramble(std::uint32_t place) {
    constexpr std::uint32_t kGoldenRatio = 0x9e3779b9;  // its fraction, whose multiples are the most evenly spread
    return multiplyHigh(place / kRow * kRow, kGoldenRatio) & (kRow - kWord);
  }

  EIGEN_GPU_DEVICE T& at(std::uint32_t place) const { return elements[place ^ scramble(place)]; }

  template <int N>
  EIGEN_GPU_DEVICE void putPacket(std::uint32_t place, const Pack<T, N>& packet) const {
    constexpr int kPiece = smaller(N, kWord);
    const std::uint32_t first = place ^ scramble(place);
    forEachConstant<N / kPiece>([&](int i) {
      Pack<T, kPiece> piece;
      forEachConstant<kPiece>([&](int k) { piece[k] = packet[i * kPiece + k]; });
      storeAlignedPacket(elements + (first ^ (i * kPiece)), piece);
    });
  }

  T* elements;
};

// The part of a box that lies inside the tensor, as one side sees it.
struct BoxWindow {
  Index start;
  int lines;
  int width;
};

// What a box writes of one line of the output, counted from the line's start in the box.
struct alignas(16) BoxLine {
  Index start;
  std::uint16_t place;  // in the tile
  std::uint16_t begin;
  std::uint16_t first_packet;
  std::uint16_t end;
};

template <int N, int U, typename Input, int Capacity>
EIGEN_GPU_DEVICE void readBox(const BoxTile<typename Input::Scalar>& tile, const Input& input,
                              const BoxSide<Capacity>& side, const BoxWindow& window) {
  using Scalar = typename Input::Scalar;
  constexpr bool kOnlyCopies = kIsArray<Input>;  // no functor sees what follows a line
  const int packets = window.lines * side.packets.divisor();
  EIGEN_GPU_NO_UNROLL
  for (int first = threadOfTile(); first < packets; first += U * kBlockThreads) {
    Pack<Index, U> starts;
    Pack<int, U> alongs, lengths;
    forEachConstant<U>([&](int u) {
      const SmallDivisor::Result packet = side.packets.divide(first + u * kBlockThreads);
      starts[u] = smaller(packet.quotient, window.lines - 1);
      alongs[u] = packet.remainder * N;
      lengths[u] = packet.quotient < window.lines ? window.width - alongs[u] : 0;
    });
    starts = side.line_start.template locate<1>(starts).offsets;
    forEachConstant<U>([&](int u) { starts[u] += window.start + (lengths[u] > 0 ? alongs[u] : 0); });
    awaitEarlierWork();
    const auto fetched = input.template fetch<N>(ScatteredPackets<U>{starts, U});
    forEachConstant<U>([&](int u) {
      if (lengths[u] <= 0) return;
      Pack<Scalar, N> values{};
      forEachConstant<N>([&](int k) {
        if (kOnlyCopies || k < lengths[u]) values[k] = input.get(fetched, u, k);
      });
      tile.putPacket((first + u * kBlockThreads) * N, values);
    });
  }
}

// Where boxes overlap, a line passes from one to the next at the start of a sector.
template <int N, int Capacity>
EIGEN_GPU_DEVICE BoxLine lineOfBox(const BoxPlan<Capacity>& plan, const BoxWindow& window, int line, bool has_left) {
  const Index start = window.start + plan.out.line_start(line);
  const int phase = static_cast<int>(start & (elementsPerSector(N) - 1)) + plan.phase;
  const auto next = [&](int along, int unit) { return smaller(along + (-(along + phase) & (unit - 1)), window.width); };
  const int unit = plan.out.span > plan.out.steps ? elementsPerSector(N) : 1;
  const int begin = has_left ? next(0, unit) : 0;
  const int end = next(plan.out.whole * plan.out.steps, unit);
  return {start, static_cast<std::uint16_t>(plan.line_place.template placesFrom<1>(line, 0)[0]),
          static_cast<std::uint16_t>(begin), static_cast<std::uint16_t>(smaller(next(begin, N), end)),
          static_cast<std::uint16_t>(end)};
}

template <int N, typename Output, int Capacity>
EIGEN_GPU_DEVICE void gatherFromBox(const BoxTile<typename Output::Scalar>& tile, const Output& output,
                                    const BoxPlan<Capacity>& plan, const BoxLine& line, int along) {
  const auto places = plan.place_along.template placesFrom<N>(along, line.place);
  Pack<typename Output::Scalar, N> values;
  forEachConstant<N>([&](int k) { values[k] = tile.at(places[k]); });
  output.store(line.start + along, values);
}

template <int N, typename Output, int Capacity>
EIGEN_GPU_DEVICE void writeBox(const BoxTile<typename Output::Scalar>& tile, const Output& output,
                               const BoxPlan<Capacity>& plan, const BoxLine* lines, int count, bool has_ends) {
  EIGEN_GPU_NO_UNROLL
  for (int i = threadOfTile(); i < count * plan.out.packets.divisor(); i += kBlockThreads) {
    const SmallDivisor::Result packet = plan.out.packets.divide(i);
    const BoxLine line = lines[packet.quotient];
    const int along = line.first_packet + packet.remainder * N;
    if (along + N <= line.end) gatherFromBox<N>(tile, output, plan, line, along);
  }
  if constexpr (N > 1) {
    // What lies before a line's first packet and after its last has a thread for each element.
    EIGEN_GPU_NO_UNROLL
    for (unsigned i = threadOfTile(); has_ends && i < 2U * N * count; i += kBlockThreads) {
      const BoxLine line = lines[i / (2 * N)];
      const bool before = (i & N) == 0;
      const int along = (before ? line.begin : line.end - ((line.end - line.first_packet) & (N - 1))) + i % N;
      if (along < (before ? line.first_packet : line.end)) gatherFromBox<1>(tile, output, plan, line, along);
    }
  }
}

template <int N, int U, typename Input, typename Output, int Capacity>
__global__ void __launch_bounds__(kBlockThreads, kResidentBlocks)
    permuteBoxes(BatchShape<N, U> /*batch*/, EIGEN_GPU_IN_PLACE Input input, EIGEN_GPU_IN_PLACE Output output,
                 EIGEN_GPU_IN_PLACE BoxPlan<Capacity> plan) {
  using Scalar = typename Output::Scalar;
  admitLaterWork();
  const BoxTile<Scalar> tile{kernelShared<Pack<Scalar, kBlockThreads * TransposePolicy::kPacketsPerThread * N>, Input,
                                          Output, BoxPlan<Capacity>>()
                                 .items};
  BoxLine* const lines =
      kernelShared<Pack<BoxLine, TransposePolicy::kMostBoxLines>, Input, Output, BoxPlan<Capacity>>().items;
  for (Index number = blockIdx.x; number < plan.tiles; number += gridDim.x) {
    const FastDivisor::Result faster = (plan.in_first ? plan.in : plan.out).boxes.divide(number);
    const FastDivisor::Result slower =
        plan.same_cut ? faster : (plan.in_first ? plan.out : plan.in).boxes.divide(faster.quotient);
    const Index first_in = (plan.in_first ? faster : slower).remainder * plan.in.steps;
    const Index first_out = (plan.in_first ? slower : faster).remainder * plan.out.steps;
    const auto steps_in = static_cast<int>(smaller<Index>(plan.in.span, plan.in.extent - first_in));
    const auto steps_out = static_cast<int>(smaller<Index>(plan.out.span, plan.out.extent - first_out));
    const auto windowOf = [&](const BoxSide<Capacity>& side, Index first, int steps, Index other_first,
                              int other_steps) {
      return BoxWindow{side.batch_start(slower.quotient) + first * side.whole + other_first * side.other_stride,
                       side.lines_per_step * (plan.same_cut ? 1 : other_steps), steps * side.whole};
    };

    const BoxWindow written = windowOf(plan.out, first_out, steps_out, first_in, steps_in);
    EIGEN_GPU_NO_UNROLL
    for (int line = threadOfTile(); line < written.lines; line += kBlockThreads)
      lines[line] = lineOfBox<N>(plan, written, line, first_out > 0);
    const bool has_ends = !plan.aligned && (plan.out.span == plan.out.steps || first_out == 0 ||
                                            first_out + steps_out == plan.out.extent);
    readBox<N, U>(tile, input, plan.in, windowOf(plan.in, first_in, steps_in, first_out, steps_out));
    __syncthreads();
    writeBox<N>(tile, output, plan, lines, written.lines, has_ends);
    __syncthreads();
  }
}

}  // namespace Eigen::internal::gpu
