// A scatter of few indices, in one kernel. A warp copies part of a slice, unless it finds that slice's index again
// among the later ones.
#pragma once

#include "../../Primitives/Index/CheckIndex.h"
#include "Slices.h"

namespace Eigen::internal::gpu {

// Chosen on an H200.
struct FewSlicesPolicy {
  static constexpr int kPacketsOfThread = 4;
  static constexpr int kIndicesInFlight = 8;

  // The indices that a thread compares, at most; and all threads, for each that the GPU holds.
  static constexpr Index kMostCompared = 96;
  static constexpr Index kComparedByResident = 128;
};

template <int N>
Index threadsOfFewSlices(const SlicePackets<N>& packets) {
  return roundUp(divideUp(packets.per_slice.divisor(), FewSlicesPolicy::kPacketsOfThread), kMostLanes);
}

template <int N>
bool areFewSlices(const SlicePackets<N>& packets, Index count, const DeviceLimits& limits) {
  const Index compared = count / kFewestLanes;
  return compared <= FewSlicesPolicy::kMostCompared &&
         compared * count * threadsOfFewSlices(packets) <=
             FewSlicesPolicy::kComparedByResident * limits.residentThreads();
}

template <int N, typename Integer, typename Updates>
struct ReplaceFewSlices {
  using T = typename Updates::Scalar;

  EIGEN_GPU_DEVICE void operator()(Index thread) const {
    constexpr int kU = FewSlicesPolicy::kPacketsOfThread;
    const FastDivisor::Result own = threads_per_slice.divide(thread);
    const Index slice = own.quotient, first = own.remainder;
    const Index packets_per_slice = packets.per_slice.divisor(), step = threads_per_slice.divisor();
    const Integer index = indices[slice];
    if (first == 0) target_of(index);  // reports a bad one once
    if ((first & -warpLanes()) >= packets_per_slice) return;

    const auto isThere = [&](int u) { return first + u * step < packets_per_slice; };
    Pack<typename SlicePackets<N>::Share, kU> shares;
    ScatteredPackets<kU> sources{{}, kU};
    forEachConstant<kU>([&](int u) {
      shares[u] = packets.shareOf(slice, isThere(u) ? first + u * step : 0);
      sources.positions[u] = shares[u].at(slice, count);
    });
    const auto fetched = updates.template fetch<N>(sources);
    if (comesAgain(index, static_cast<int>(slice)) || !isIndexInto(index, target_of.extent)) return;
    forEachConstant<kU>([&](int u) {
      if (!isThere(u)) return;
      Pack<T, N> values{};
      forEachConstant<N>([&](int k) {
        if (k < shares[u].width) values[k] = updates.get(fetched, u, k);
      });
      output.storeFirst(shares[u].at(static_cast<Index>(+index), target_of.extent), values, shares[u].width);
    });
  }

  // Every lane of the warp calls this.
  EIGEN_GPU_DEVICE bool comesAgain(Integer index, int slice) const {
    constexpr int kU = FewSlicesPolicy::kIndicesInFlight;
    bool found = false;
    EIGEN_GPU_NO_UNROLL
    for (int later = slice + 1 + static_cast<int>(threadIdx.x) % warpLanes(); later < count; later += kU * warpLanes())
      forEachConstant<kU>([&](int u) { found |= indices[smaller(later + u * warpLanes(), count - 1)] == index; });
    return anyInWarp(found);
  }

  Updates updates;
  const Integer* indices;
  CheckedIndex target_of;
  DenseStore<T> output;
  SlicePackets<N> packets;
  FastDivisor threads_per_slice;
  int count;
};

}  // namespace Eigen::internal::gpu
