// For loaders that map indices: a packet that is not one packet of their source is read element by element.
#pragma once

#include "Loader.h"

namespace Eigen::internal::gpu {

// A few at a time: locating all of a long packet at once would take more registers than the rest of the kernel.
template <int N, typename Loader>
EIGEN_GPU_DEVICE Pack<typename Loader::Scalar, N> readApart(const Loader& loader, Index start, Index size) {
  constexpr int kAtOnce = smaller(N, 4);
  const auto inside = static_cast<int>(smaller<Index>(size - start, N));
  Pack<typename Loader::Scalar, N> packet{};
  forEachConstant<N / kAtOnce>([&](int group) {
    const int first = group * kAtOnce;
    if (first >= inside) return;
    ScatteredPackets<kAtOnce> elements{{}, inside - first};
    forEachConstant<kAtOnce>([&](int k) { elements.positions[k] = start + smaller(first + k, inside - 1); });
    const auto values = loader.template fetch<1>(elements);
    forEachConstant<kAtOnce>([&](int k) { packet[first + k] = values[k][0]; });
  });
  return packet;
}

// Gives `readFrom(start)` to the packets that have a bit in `crossing`. Each thread takes its own next one, so a warp
// goes round only as often as its busiest lane.
template <typename Packets, typename T, int N, int U, typename Read>
EIGEN_GPU_DEVICE void readCrossing(const Packets& packets, unsigned crossing, Pack<HeldPacket<T, N>, U>& values,
                                   const Read& readFrom) {
  if constexpr (N > 1) {
    EIGEN_GPU_NO_UNROLL
    for (; crossing != 0; crossing &= crossing - 1) {
      const int own = lowestBit(crossing);
      const auto packet = readFrom(packets.pick(own));
      constexpr int kParts = decltype(packet.parts)::kSize;
      forEachConstant<U * kParts>([&](int i) {
        auto& part = values[i / kParts].parts[i % kParts];
        part = own == i / kParts ? packet.parts[i % kParts] : part;
      });
    }
  }
}

// The same for a loader that has no quicker way than readApart().
template <typename Loader, typename Packets, typename T, int N, int U>
EIGEN_GPU_DEVICE void readCrossingApart(const Loader& loader, const Index& size, const Packets& packets,
                                        unsigned crossing, Pack<HeldPacket<T, N>, U>& values) {
  readCrossing(packets, crossing, values,
               [&](auto start) { return HeldPacket<T, N>::of(readApart<N>(loader, start, size)); });
}

template <typename Packets>
EIGEN_GPU_DEVICE Pack<Index, Packets::kCount> startsOf(const Packets& packets) {
  Pack<Index, Packets::kCount> starts;
  forEachConstant<Packets::kCount>([&](int u) { starts[u] = wantedPosition(packets, u); });
  return starts;
}

}  // namespace Eigen::internal::gpu
