// Reads an operand through an index map: broadcast, slice, shuffle and their kin.
#pragma once

#include "../Primitives/Index/IndexMap.h"
#include "Boundaries.h"

namespace Eigen::internal::gpu {

template <typename Operand, int Capacity>
struct ViewLoader {
  using Scalar = typename Operand::Scalar;
  static constexpr std::size_t kWidest = Operand::kWidest;
  static constexpr int kStreams = Operand::kStreams;
  static constexpr Reads kReads = Reads::ThroughMap;

  auto operands() const { return referencesTo(operand); }
  auto fields() const { return referencesTo(map, size); }
  template <typename Other>
  ViewLoader<Other, Capacity> with(const Tuple<Other>& other) const {
    return {itemAt<0>(other), map, size};
  }

  template <int N, typename Packets>
  EIGEN_GPU_DEVICE Pack<HeldPacket<Scalar, N>, Packets::kCount> fetch(const Packets& packets) const {
    if constexpr (kIsArray<Operand> && N > 1 && kMovesAsWords<Scalar, N>) {
      const Scalar* origin = operand.data + map.origin;
      const unsigned bits = map.grain | static_cast<unsigned>(packets.at(0)) | packets.distanceBits();
      if ((bits % N | misalignment(origin, N * sizeof(Scalar))) == 0) return fetchAligned<N>(origin, packets);
    }
    if constexpr (kIsArray<Operand> && N == 1) {
      if (map.narrow) return fetchAligned<N>(operand.data + map.origin, packets);
    }
    return fetchAny<N>(packets);
  }

  // The usual case, such as a scale for each column, needs no test of boundaries or bounds.
  template <int N, typename Packets>
  EIGEN_GPU_DEVICE auto fetchAligned(const Scalar* origin, const Packets& packets) const {
    constexpr int kU = Packets::kCount;
    Pack<int, kU> starts;
    forEachConstant<kU>([&](int u) { starts[u] = static_cast<int>(wantedPosition(packets, u)); });
    const auto distances = map.distancesOf(starts);
    Pack<HeldPacket<Scalar, N>, kU> values;
    forEachConstant<kU>([&](int u) {
      const Scalar* first = origin + static_cast<int>(distances[u]);
      if constexpr (N == 1) {
        values[u].parts[0] = *first;
      } else {
        values[u] = copyBits<HeldPacket<Scalar, N>>(loadAligned<Words<N * sizeof(Scalar)>>(first));
      }
    });
    return values;
  }

  // A packet that stays within the fastest axis is one packet of the operand where that axis is contiguous, either way,
  // and one element where it is broadcast.
  template <int N, typename Packets>
  EIGEN_GPU_DEVICE auto fetchAny(const Packets& packets) const {
    constexpr int kU = Packets::kCount;
    const Index stride = map.axes[0].stride;
    const unsigned wanted = (1U << smaller(packets.count, kU)) - 1;
    Pack<HeldPacket<Scalar, N>, kU> values{};
    unsigned crossing = wanted;
    if (N == 1 || (stride >= -1 && stride <= 1 && map.axes[0].extent.divisor() >= N)) {
      const auto places = map.template locate<N>(startsOf(packets));
      ScatteredPackets<kU> sources{places.offsets, packets.count};
      crossing &= places.crossing;
      if (N == 1 || stride == 0) {
        read<1>(sources, wanted & ~crossing, values);
      } else if constexpr (N > 1) {
        if (stride < 0)
          forEachConstant<kU>([&](int u) { sources.positions[u] -= (places.crossing >> u & 1) != 0 ? 0 : N - 1; });
        read<N>(sources, wanted & ~crossing, values);
        if (stride < 0) forEachConstant<kU>([&](int u) { values[u] = reversed(values[u]); });
      }
    }
    readCrossing(packets, crossing, values, [&](auto start) { return readAcrossBoundaries<N>(start); });
    return values;
  }

  // With short axes every packet is read this way, so it is kept cheap where no bounds or functors are in the way.
  template <int N>
  EIGEN_GPU_DEVICE HeldPacket<Scalar, N> readAcrossBoundaries(Index start) const {
    if constexpr (kIsArray<Operand>) {
      if (map.narrow && start + N <= size) {
        constexpr int kAtOnce = smaller(N, 8);
        const Scalar* origin = operand.data + map.origin;
        Pack<Scalar, N> packet;
        forEachConstant<N / kAtOnce>([&](int group) {
          Pack<int, kAtOnce> indices;
          forEachConstant<kAtOnce>([&](int k) { indices[k] = static_cast<int>(start) + group * kAtOnce + k; });
          const auto distances = map.distancesOf(indices);
          forEachConstant<kAtOnce>(
              [&](int k) { packet[group * kAtOnce + k] = origin[static_cast<int>(distances[k])]; });
        });
        return HeldPacket<Scalar, N>::of(packet);
      }
    }
    return HeldPacket<Scalar, N>::of(readApart<N>(*this, start, size));
  }

  template <typename Values>
  EIGEN_GPU_DEVICE Scalar get(const Values& values, int u, int k) const {
    return values[u][k];
  }

  template <int N, int U>
  static EIGEN_GPU_DEVICE const auto& wordsOf(const Pack<HeldPacket<Scalar, N, true>, U>& values, int u) {
    return values[u].parts;
  }

  // Reads `Count` elements of each packet that has a bit in `whole`: all N, or the one that fills it. From memory it
  // takes the other packets too, since choosing among them would wait for the loads.
  template <int Count, int N, int U>
  EIGEN_GPU_DEVICE void read(const ScatteredPackets<U>& sources, unsigned whole,
                             Pack<HeldPacket<Scalar, N>, U>& values) const {
    if (N > 1 && whole == 0) return;
    const auto fetched = operand.template fetch<Count>(sources);
    forEachConstant<U>([&](int u) {
      if constexpr (kIsArray<Operand> && Count == N && sizeof(Scalar) < 4 && kMovesAsWords<Scalar, N>) {
        values[u].parts = fetched.packets[u];
      } else if (kIsArray<Operand> || (whole >> u & 1) != 0) {
        Pack<Scalar, N> packet;
        forEachConstant<N>([&](int k) { packet[k] = k < Count ? operand.get(fetched, u, k) : packet[0]; });
        values[u] = HeldPacket<Scalar, N>::of(packet);
      }
    });
  }

  template <int N>
  static EIGEN_GPU_DEVICE HeldPacket<Scalar, N> reversed(const HeldPacket<Scalar, N>& held) {
    Pack<Scalar, N> packet;
    forEachConstant<N>([&](int k) { packet[k] = held[N - 1 - k]; });
    return HeldPacket<Scalar, N>::of(packet);
  }

  Operand operand;
  IndexMap<Capacity> map;
  Index size;
};

template <typename Operand, int Capacity>
ViewLoader<Operand, Capacity> viewed(const Operand& operand, const IndexMap<Capacity>& map, Index size) {
  return {operand, map, size};
}

}  // namespace Eigen::internal::gpu
