// A loader that merges the segments of each group, element by element. What is left of a reduction then
// has one segment, of partial results. The segments are evenly spaced.
#pragma once

#include "../../../Expr/Boundaries.h"
#include "../../../Primitives/Thread/Reducers.h"
#include "../ReduceGeometry.h"
#include "ReducePolicy.h"

namespace Eigen::internal::gpu {

// Takes partial results as its elements.
template <typename Reducer>
struct OfAccumulators {
  using Accumulator = typename Reducer::Accumulator;
  static constexpr bool kMerges = true;

  EIGEN_GPU_DEVICE Accumulator identity() const { return reducer.identity(); }
  EIGEN_GPU_DEVICE void add(Accumulator& accumulator, const Accumulator& other, Index /*position*/) const {
    merge(accumulator, other);
  }
  EIGEN_GPU_DEVICE void merge(Accumulator& accumulator, const Accumulator& other) const {
    reducer.merge(accumulator, other);
  }

  const Reducer& reducer;
};

// A loader's elements must be plain values, and large ones would crowd a thread's registers and the tile.
template <typename Reducer, typename Accumulator = typename Reducer::Accumulator>
constexpr bool kMergesSegments =
    Reducer::kMerges &&
    sizeof(Accumulator) <= 8 && std::is_default_constructible_v<Accumulator>&& std::is_copy_assignable_v<Accumulator>;

template <typename Input, typename Reducer, int Capacity>
struct MergedSegments {
  using Scalar = typename Reducer::Accumulator;
  static constexpr std::size_t kWidest = larger(Input::kWidest, sizeof(Scalar));
  static constexpr int kStreams = ReducePolicy::kSegmentsAtOnce * Input::kStreams;

  MergedSegments(const Input& operand, const Reducer& own_reducer, const ReduceGeometry<Capacity>& geometry)
      : input(operand),
        reducer(own_reducer),
        segment_stride(geometry.segment_start.axes[0].stride),
        segments(static_cast<int>(geometry.shape.segments)),
        size(geometry.shape.groups * geometry.shape.segmentSize()) {
    first_segment.append(geometry.shape.segmentSize(), 1);
    first_segment.appendAxes(geometry.group_start);
  }

  template <int N, typename Packets>
  EIGEN_GPU_DEVICE auto fetch(const Packets& packets) const {
    constexpr int kU = Packets::kCount;
    constexpr int kV = kU * Input::kStreams < ReducePolicy::kLoadsInFlight ? ReducePolicy::kSegmentsAtOnce : 1;
    const auto places = first_segment.template locate<N>(startsOf(packets));
    const unsigned wanted = (1U << smaller(packets.count, kU)) - 1;
    const unsigned whole = wanted & ~places.crossing;
    auto totals = identities(reducer, std::make_integer_sequence<int, kU * N>());
    EIGEN_GPU_NO_UNROLL
    for (int segment = 0; segment < segments && whole != 0; segment += kV) {
      ScatteredPackets<kV * kU> sources{{}, smaller(segments - segment, kV) * kU};
      forEachConstant<kV>([&](int v) {
        const Index start = smaller(segment + v, segments - 1) * segment_stride;
        forEachConstant<kU>([&](int u) { sources.positions[v * kU + u] = start + places.offsets[u]; });
      });
      const auto fetched = input.template fetch<N>(sources);
      forEachConstant<kV * kU>([&](int i) {
        if (segment + i / kU >= segments || (whole >> i % kU & 1) == 0) return;
        forEachConstant<N>([&](int k) { reducer.add(totals[i % kU * N + k], input.get(fetched, i, k), 0); });
      });
    }
    Pack<HeldPacket<Scalar, N>, kU> values;
    forEachConstant<kU>([&](int u) {
      Pack<Scalar, N> packet;
      forEachConstant<N>([&](int k) { packet[k] = totals[u * N + k]; });
      values[u] = HeldPacket<Scalar, N>::of(packet);
    });
    readCrossingApart(*this, size, packets, wanted & ~whole, values);
    return values;
  }

  template <typename Values>
  EIGEN_GPU_DEVICE Scalar get(const Values& values, int u, int k) const {
    return values[u][k];
  }

  Input input;
  Reducer reducer;
  IndexMap<Capacity> first_segment;
  Index segment_stride;
  int segments;
  Index size;
};

// What reduces a loader's elements.
template <typename Input, typename Reducer>
EIGEN_GPU_DEVICE const Reducer& reducerFor(const Input& /*input*/, const Reducer& reducer) {
  return reducer;
}

template <typename Input, typename Reducer, int Capacity>
EIGEN_GPU_DEVICE OfAccumulators<Reducer> reducerFor(const MergedSegments<Input, Reducer, Capacity>& input,
                                                    const Reducer& /*reducer*/) {
  return {input.reducer};
}

// Whole wide loads for each segment take more registers than a thread of a tile has otherwise.
template <typename Input>
inline constexpr int kResidentTileBlocks = kResidentBlocks;
template <typename Input, typename Reducer, int Capacity>
inline constexpr int kResidentTileBlocks<MergedSegments<Input, Reducer, Capacity>> =
    kResidentBlocks - (Input::kWidest >= sizeof(typename Reducer::Accumulator) ? 1 : 0);

}  // namespace Eigen::internal::gpu
