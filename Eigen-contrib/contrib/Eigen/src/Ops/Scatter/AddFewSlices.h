// A scatterAdd of few indices, in one kernel. A block searches them all for one target, and adds up what it finds.
#pragma once

#include "../../Primitives/Block/BlockScan.h"
#include "ScatterOp.h"
#include "Slices.h"

namespace Eigen::internal::gpu {

struct FewSumsPolicy {
  static constexpr int kIndicesOfThread = 16;
  static constexpr int kMostIndices = kIndicesOfThread * kBlockThreads;
  static constexpr int kLoadsInFlight = 4;

  // A slice is shared among blocks while they compare at most so many indices for each thread that the GPU holds.
  static constexpr Index kComparedByResident = 32;

  // The packets that a block takes of a slice at once, so that the rest of its threads take other slices.
  static constexpr int kLog2MostLanes = 6;
};

// Blocks take the slices of the output, or else of the updates: whichever are fewer.
struct FewSumsPlan {
  FewSumsPlan(Index packets_per_slice, Index indices, Index extent, const DeviceLimits& limits)
      : count(static_cast<int>(indices)),
        by_target(extent <= indices),
        log2_lanes(smaller(ceilLog2(packets_per_slice), FewSumsPolicy::kLog2MostLanes)) {
    const Index owners = smaller(indices, extent);
    const Index affordable = FewSumsPolicy::kComparedByResident * limits.residentThreads() / (owners * indices);
    parts = FastDivisor(clampTo<Index>(affordable, 1, divideUp(packets_per_slice, 1 << log2_lanes)));
    tiles = owners * parts.divisor();
  }

  int count;
  bool by_target;
  int log2_lanes;
  FastDivisor parts;
  Index tiles;
};

// Lists where `target` stands among the indices, in an order that depends on nothing else, and returns how often. That
// is zero if it stands ahead of `first`. Every thread of the block calls this.
template <typename Integer>
EIGEN_GPU_DEVICE int findTarget(const Integer* indices, int count, Index target, int first, std::uint16_t* places) {
  constexpr int kTooEarly = 2 * FewSumsPolicy::kMostIndices;
  const auto placeOf = [](int u) { return u * kBlockThreads + static_cast<int>(threadIdx.x); };
  unsigned matches = 0;
  int found = 0;
  forEachConstant<FewSumsPolicy::kIndicesOfThread>([&](int u) {
    if (placeOf(u) >= count || static_cast<Index>(+indices[placeOf(u)]) != target) return;
    matches |= 1U << u;
    found += placeOf(u) < first ? kTooEarly : 1;
  });
  const RunningSum<int> sum = blockScan<kBlockThreads>(found);
  if (sum.total >= kTooEarly) return 0;
  EIGEN_GPU_NO_UNROLL
  for (int u = 0, next = sum.before; matches >> u != 0; ++u) {
    if ((matches >> u & 1) != 0) places[next++] = static_cast<std::uint16_t>(placeOf(u));
  }
  __syncthreads();
  return sum.total;
}

template <typename Sums>
struct AddPackets {
  using Accumulator = Sums;

  EIGEN_GPU_DEVICE void merge(Sums& sums, const Sums& other) const {
    forEachConstant<Sums::kSize>([&](int k) { sums[k] = Plus::apply(sums[k], other[k]); });
  }
};

template <int N, typename Integer, typename Updates>
struct FewSums {
  using T = typename Updates::Scalar;
  using Op = ScatterOp<true, T, 1>;
  using Sums = Pack<typename Op::Sum, N>;
  using Share = typename SlicePackets<N>::Share;

  // Of every `step`th of the slices that are listed.
  EIGEN_GPU_DEVICE Sums sumOf(const std::uint16_t* places, int first, int end, int step, const Share& share) const {
    constexpr int kU = FewSumsPolicy::kLoadsInFlight;
    Sums sums;
    forEachConstant<N>([&](int k) { sums[k] = Plus::identity<typename Op::Sum>(); });
    EIGEN_GPU_NO_UNROLL
    for (; first < end; first += kU * step) {
      const auto isThere = [&](int u) { return first + u * step < end; };
      ScatteredPackets<kU> sources{{}, kU};
      forEachConstant<kU>(
          [&](int u) { sources.positions[u] = share.at(places[isThere(u) ? first + u * step : first], plan.count); });
      const auto fetched = updates.template fetch<N>(sources);
      forEachConstant<kU * N>([&](int i) {
        if (isThere(i / N) && i % N < share.width)
          sums[i % N] = Plus::apply(sums[i % N], Op::widened(updates.get(fetched, i / N, i % N)));
      });
    }
    return sums;
  }

  // The block's threads form groups, each of which takes other slices. Without enough of those, they take other
  // packets.
  EIGEN_GPU_DEVICE void addPart(Index target, Index part, const std::uint16_t* places, int found) const {
    auto& partials = kernelShared<Pack<Sums, kBlockThreads>, FewSums>();
    int log2_lanes = plan.log2_lanes;
    while (log2_lanes < kLog2BlockThreads && (FewSumsPolicy::kLoadsInFlight * kBlockThreads / 2) >> log2_lanes >= found)
      ++log2_lanes;
    const int lanes = 1 << log2_lanes, groups = smaller(kBlockThreads >> log2_lanes, found);
    const int thread = static_cast<int>(threadIdx.x), group = thread >> log2_lanes;
    const Index per_slice = packets.per_slice.divisor();
    EIGEN_GPU_NO_UNROLL
    for (Index start = part * lanes; start < per_slice; start += plan.parts.divisor() * lanes) {
      const Index packet = start + (thread & (lanes - 1));
      const bool works = packet < per_slice && group < groups;
      const Share share = packets.shareOf(0, works ? packet : 0);
      T* elements = output + share.at(target, target_of.extent);
      Pack<T, N> values{};
      forEachConstant<N>([&](int k) {
        if (works && group == 0 && k < share.width) values[k] = elements[k];
      });
      Sums sums = sumOf(places, group, works ? found : 0, groups, share);
      if (groups > 1) {
        partials[thread] = sums;
        mergeRows<kBlockThreads>(&partials[0], groups, lanes, AddPackets<Sums>());
        sums = partials[thread];
      }
      if (!works || group != 0) continue;
      forEachConstant<N>([&](int k) { values[k] = narrowed<T>(Plus::apply(Op::widened(values[k]), sums[k])); });
      storeFirstOfPacket(elements, values, share.width);
    }
  }

  Updates updates;
  const Integer* indices;
  CheckedIndex target_of;
  T* output;
  SlicePackets<N> packets;
  FewSumsPlan plan;
};

template <typename Task>
__global__ void __launch_bounds__(kBlockThreads)
    addFewSlices(DependentLaunch /*launch*/, EIGEN_GPU_IN_PLACE Task task) {
  auto& places = kernelShared<Pack<std::uint16_t, FewSumsPolicy::kMostIndices>, Task>();
  const FewSumsPlan& plan = task.plan;
  admitLaterWork();
  awaitEarlierWork();
  EIGEN_GPU_NO_UNROLL
  for (Index tile = blockIdx.x; tile < plan.tiles; tile += gridDim.x) {
    const FastDivisor::Result own = plan.parts.divide(tile);
    const Index target = plan.by_target ? own.quotient : static_cast<Index>(+task.indices[own.quotient]);
    if (!isIndexInto(target, task.target_of.extent)) continue;
    const int first = plan.by_target ? 0 : static_cast<int>(own.quotient);
    const int found = findTarget(task.indices, plan.count, target, first, &places[0]);
    if (found != 0) task.addPart(target, own.remainder, &places[0], found);
  }
  EIGEN_GPU_NO_UNROLL
  for (Index i = Index{blockIdx.x} * kBlockThreads + threadIdx.x; i < plan.count; i += Index{gridDim.x} * kBlockThreads)
    task.target_of(task.indices[i]);  // reports a bad one
}

// There is at least one index, and the output is not empty.
template <int N, typename Integer, typename Updates>
void queueFewSums(Queue& queue, const Updates& updates, const Integer* indices, Index count,
                  const CheckedIndex& target_of, typename Updates::Scalar* output, const SlicePackets<N>& packets) {
  const FewSumsPlan plan(packets.per_slice.divisor(), count, target_of.extent, queue.limits());
  queue.log("scatter, add few slices", count, "indices", plan.tiles, "blocks");
  EIGEN_GPU_LAUNCH(queue, addFewSlices, {plan.tiles, kBlockThreads}, DependentLaunch(),
                   FewSums<N, Integer, Updates>{updates, indices, target_of, output, packets, plan});
}

}  // namespace Eigen::internal::gpu
