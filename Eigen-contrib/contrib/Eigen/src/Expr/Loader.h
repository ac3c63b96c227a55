// A loader is how a kernel reads an expression, by flat index in storage order. It works in two steps, so that all of a
// thread's loads are in flight before the first is used, and functors run only on the elements that count:
//
//   auto fetched = loader.template fetch<N>(packets);  // reads N adjacent elements at each position of `packets`
//   Scalar x = loader.get(fetched, u, k);           // computes element k of packet u
//
// Elements past the end of the tensor, or of a packet that is not wanted, must not be asked for. A loader also states
// kWidest, the size of the largest type that it reads from memory, and kStreams, how many arrays it reads. One that
// holds a packet as it lay in memory may offer that as `wordsOf(fetched, u)`.
#pragma once

#include "../Primitives/Thread/WideAccess.h"
#include "../Runtime/Launch/OwnLaunch.h"
#include "Tree.h"

namespace Eigen::internal::gpu {

// Tells a kernel that each thread fetches U packets of N elements at a time.
template <int N, int U>
struct BatchShape : DependentLaunch {};

template <typename Loader>
EIGEN_GPU_DEVICE typename Loader::Scalar loadOne(const Loader& loader, Index index) {
  return loader.get(loader.template fetch<1>(onePacket(index)), 0, 0);
}

// Reads the first `lengths[u]` elements from `starts[u]` on, and leaves the rest of `values` alone. A start whose
// length is zero may be anything.
template <typename Loader, typename T, int N, int U>
EIGEN_GPU_DEVICE void readPackets(const Loader& loader, const Pack<Index, U>& starts, const Pack<int, U>& lengths,
                                  Pack<Pack<T, N>, U>& values) {
  Index inside = -1;
  forEachConstant<U>([&](int u) { inside = lengths[u] > 0 ? starts[u] : inside; });
  if (inside < 0) return;
  ScatteredPackets<U> packets{{}, U};
  forEachConstant<U>([&](int u) { packets.positions[u] = lengths[u] > 0 ? starts[u] : inside; });
  const auto fetched = loader.template fetch<N>(packets);
  forEachConstant<U * N>([&](int i) {
    if (i % N < lengths[i / N]) values[i / N][i % N] = static_cast<T>(loader.get(fetched, i / N, i % N));
  });
}

// The longest packet for which no type of this size needs more than one wide access.
constexpr int packetLengthFor(std::size_t widest) { return 1 << floorLog2(kWideBytes / static_cast<Index>(widest)); }

template <typename T>
struct DenseLoader {
  using Scalar = T;
  static constexpr std::size_t kWidest = sizeof(T);
  static constexpr int kStreams = 1;

  auto fields() const { return referencesTo(data, size); }

  template <typename Packet, int U>
  struct Raw {
    Pack<Packet, U> packets;
  };

  template <int N, typename Packets>
  EIGEN_GPU_DEVICE auto fetch(const Packets& packets) const {
    if constexpr (kMovesAsWords<T, N>) {
      return Raw<Words<N * sizeof(T)>, Packets::kCount>{loadPackets<N>(data, size, packets)};
    } else {
      Pack<Pack<T, N>, Packets::kCount> values;
      forEachConstant<Packets::kCount * N>([&](int i) {
        const Index start = wantedPosition(packets, i / N);
        values[i / N][i % N] = data[i % N == 0 ? start : smaller(start + i % N, size - 1)];
      });
      return values;
    }
  }

  template <typename Packet, int U>
  EIGEN_GPU_DEVICE T get(const Raw<Packet, U>& raw, int u, int k) const {
    return elementOf<T>(raw.packets[u], k);
  }

  template <typename Packet, int U>
  static EIGEN_GPU_DEVICE const Packet& wordsOf(const Raw<Packet, U>& raw, int u) {
    return raw.packets[u];
  }

  template <int N, int U>
  EIGEN_GPU_DEVICE T get(const Pack<Pack<T, N>, U>& values, int u, int k) const {
    return values[u][k];
  }

  const T* data;
  Index size;
};

template <typename Node>
inline constexpr bool kIsArray = false;
template <typename T>
inline constexpr bool kIsArray<DenseLoader<T>> = true;

}  // namespace Eigen::internal::gpu
