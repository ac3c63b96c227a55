// Reads padded, inflated, rolled and concatenated tensors.
#pragma once

#include "../Primitives/Index/SpliceMaps.h"
#include "Boundaries.h"
#include "MapLoader.h"

namespace Eigen::internal::gpu {

template <typename T, typename First, typename Second, typename Map>
struct SplicedLoader {
  using Scalar = T;
  static constexpr std::size_t kWidest = larger(First::kWidest, Second::kWidest);
  static constexpr int kStreams = larger(First::kStreams, Second::kStreams);
  static constexpr Reads kReads = Reads::Anywhere;

  auto operands() const { return referencesTo(first, second); }
  auto fields() const { return referencesTo(map); }
  template <typename A, typename B>
  SplicedLoader<T, A, B, Map> with(const Tuple<A, B>& others) const {
    return {itemAt<0>(others), itemAt<1>(others), map};
  }

  // A packet within one stretch is one packet of its source.
  template <int N, typename Packets>
  EIGEN_GPU_DEVICE auto fetch(const Packets& packets) const {
    constexpr int kU = Packets::kCount;
    const Pack<Splice, kU> splices = locateSplices(map, startsOf(packets));
    Pack<Index, kU> offsets;
    Pack<int, kU> of_first, of_second;
    unsigned crossing = 0;
    forEachConstant<kU>([&](int u) {
      const bool whole = isWanted(packets, u) && (N == 1 || splices[u].length >= N);
      crossing |= isWanted(packets, u) && !whole ? 1U << u : 0;
      offsets[u] = splices[u].offset;
      of_first[u] = whole && !splices[u].second ? N : 0;
      of_second[u] = whole && splices[u].second ? N : 0;
    });
    Pack<Pack<T, N>, kU> values{};
    if constexpr (std::is_same_v<Second, FillLoader<T>>) {
      forEachConstant<kU * N>([&](int i) { values[i / N][i % N] = second.value; });
    } else {
      readPackets(second, offsets, of_second, values);
    }
    readPackets(first, offsets, of_first, values);
    Pack<HeldPacket<T, N>, kU> held;
    forEachConstant<kU>([&](int u) { held[u] = HeldPacket<T, N>::of(values[u]); });
    readCrossingApart(*this, map.size, packets, crossing, held);
    return held;
  }

  template <typename Values>
  EIGEN_GPU_DEVICE T get(const Values& values, int u, int k) const {
    return values[u][k];
  }

  First first;
  Second second;
  Map map;
};

template <typename T, typename First, typename Second, typename Map>
SplicedLoader<T, First, Second, Map> spliced(const First& first, const Second& second, const Map& map) {
  return {first, second, map};
}

}  // namespace Eigen::internal::gpu
