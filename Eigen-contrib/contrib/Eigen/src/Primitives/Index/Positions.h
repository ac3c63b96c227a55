// The positions at which one thread reads packets of adjacent elements. Only the first `count` of the U are wanted, and
// there is at least one. Each of those starts inside the tensor, but may end past it.
#pragma once

#include "../Pack.h"

namespace Eigen::internal::gpu {

// What kernels ask for: checking the first and the last vouches for all.
template <int U>
struct StridedPackets {
  static constexpr int kCount = U;

  EIGEN_GPU_HOST_DEVICE Index at(int u) const { return first + u * step; }

  EIGEN_GPU_HOST_DEVICE Index pick(int u) const { return at(u); }

  // Has a bit wherever the distance between two of them may.
  EIGEN_GPU_HOST_DEVICE unsigned distanceBits() const { return U > 1 ? static_cast<unsigned>(step) : 0; }

  EIGEN_GPU_HOST_DEVICE bool allBetween(Index low, Index high) const {
    return (low == 0 || first >= low) && (U > 1 ? at(count - 1) : first) <= high;
  }

  Index first;
  Index step;
  int count;
};

// What a view turns them into. Those that are not wanted still hold a position inside the tensor.
template <int U>
struct ScatteredPackets {
  static constexpr int kCount = U;

  EIGEN_GPU_HOST_DEVICE Index at(int u) const { return positions[u]; }

  // For a u that is not a constant.
  EIGEN_GPU_HOST_DEVICE Index pick(int u) const {
    Index position = 0;
    forEachConstant<U>([&](int i) { position = i == u ? positions[i] : position; });
    return position;
  }

  EIGEN_GPU_HOST_DEVICE unsigned distanceBits() const {
    unsigned bits = 0;
    EIGEN_GPU_UNROLL
    for (int u = 1; u < U; ++u) bits |= static_cast<unsigned>(positions[u] - positions[0]);
    return bits;
  }

  EIGEN_GPU_HOST_DEVICE bool allBetween(Index low, Index high) const {
    bool between = true;
    EIGEN_GPU_UNROLL
    for (int u = 0; u < U; ++u) between &= (low == 0 || positions[u] >= low) && positions[u] <= high;
    return between;
  }

  Pack<Index, U> positions;
  int count;
};

// Such packets, all wanted, that are whole and aligned in every array that they are read from.
template <int U>
struct AlignedPackets : ScatteredPackets<U> {};

template <typename Packets>
EIGEN_GPU_HOST_DEVICE bool isWanted(const Packets& packets, int u) {
  return u == 0 || u < packets.count;
}

// A position that is safe to read, for any u.
template <typename Packets>
EIGEN_GPU_HOST_DEVICE Index wantedPosition(const Packets& packets, int u) {
  return isWanted(packets, u) ? packets.at(u) : packets.at(0);
}

// The packets `step` apart from `first` that start within the next `remaining` elements, which is positive.
template <int U, typename Distance>
EIGEN_GPU_HOST_DEVICE StridedPackets<U> packetsWithin(Index first, Distance step, Distance remaining) {
  int count = 1;
  EIGEN_GPU_UNROLL
  for (int u = 1; u < U; ++u) count += u * step < remaining ? 1 : 0;
  return {first, step, count};
}

EIGEN_GPU_HOST_DEVICE StridedPackets<1> onePacket(Index at) { return {at, 0, 1}; }

}  // namespace Eigen::internal::gpu
