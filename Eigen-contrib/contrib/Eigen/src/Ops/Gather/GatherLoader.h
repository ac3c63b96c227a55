// The loader for gather and takeAlongAxis. An index out of range reads nothing, gives zero, and is reported when its
// element is used.
#pragma once

#include "../../Expr/Boundaries.h"
#include "GatherGeometry.h"

namespace Eigen::internal::gpu {

template <typename Source, typename Indices, typename Geometry>
struct GatherLoader {
  using Scalar = typename Source::Scalar;
  static constexpr std::size_t kWidest = Geometry::kTakesSlices ? Source::kWidest : kWideBytes;  // or packets of one
  static constexpr int kStreams = larger(Source::kStreams, Indices::kStreams);  // they are read in turn
  static constexpr Reads kReads = Reads::Anywhere;
  static constexpr bool kAsserts = true;

  auto operands() const { return referencesTo(source, indices); }
  auto fields() const { return referencesTo(geometry); }
  template <typename A, typename B>
  GatherLoader<A, B, Geometry> with(const Tuple<A, B>& others) const {
    return {itemAt<0>(others), itemAt<1>(others), geometry, call};
  }

  template <int N, typename Packets>
  struct Fetched {
    Pack<HeldPacket<Scalar, N>, Packets::kCount> values;
    Packets packets;
    bool in_range;  // every index that they took
  };

  // Reads single elements for readApart(), and notes whether their indices were in range.
  struct Elements {
    using Scalar = typename Source::Scalar;

    template <int N, typename Packets>
    EIGEN_GPU_DEVICE auto fetch(const Packets& packets) const {
      const auto fetched = gather.template fetch<N>(packets);
      in_range &= fetched.in_range;
      return fetched.values;
    }

    const GatherLoader& gather;
    bool& in_range;
  };

  // All the indices are loaded together, and then all the packets that lie within one slice.
  template <int N, typename Packets>
  EIGEN_GPU_DEVICE Fetched<N, Packets> fetch(const Packets& packets) const {
    constexpr int kU = Packets::kCount;
    Pack<typename Geometry::Place, kU> places;
    ScatteredPackets<kU> picks{{}, packets.count};
    if (geometry.size <= kLargestNarrowIndex) {
      forEachConstant<kU>([&](int u) { places[u] = geometry.placeOf(static_cast<int>(wantedPosition(packets, u))); });
    } else {
      forEachConstant<kU>([&](int u) { places[u] = geometry.placeOf(wantedPosition(packets, u)); });
    }
    forEachConstant<kU>([&](int u) { picks.positions[u] = places[u].pick; });
    const auto picked = indices.template fetch<1>(picks);

    Pack<Index, kU> starts{};
    Pack<int, kU> lengths{};
    unsigned crossing = 0;
    bool in_range = true;
    forEachConstant<kU>([&](int u) {
      if (!isWanted(packets, u)) return;
      if (N > 1 && !geometry.holds(places[u], N)) {
        crossing |= 1U << u;
      } else if (const auto index = indices.get(picked, u, 0); isIndexInto(index, geometry.extent)) {
        starts[u] = geometry.sourceOf(places[u], index);
        lengths[u] = N;
      } else {
        in_range = false;
      }
    });

    Pack<Pack<Scalar, N>, kU> values{};
    readPackets(source, starts, lengths, values);
    Pack<HeldPacket<Scalar, N>, kU> held;
    forEachConstant<kU>([&](int u) { held[u] = HeldPacket<Scalar, N>::of(values[u]); });
    if constexpr (N > 1) readCrossingApart(Elements{*this, in_range}, geometry.size, packets, crossing, held);
    return {held, packets, in_range};
  }

  template <int N, typename Packets>
  EIGEN_GPU_DEVICE Scalar get(const Fetched<N, Packets>& fetched, int u, int k) const {
    if (!fetched.in_range) checkIndexOf(fetched.packets.at(u) + k);
    return fetched.values[u][k];
  }

  // A copy of this for each element of a batch would crowd the loop out of the instruction cache.
  __device__ EIGEN_GPU_OUT_OF_LINE void checkIndexOf(Index element) const {
    checkIndex(loadOne(indices, geometry.placeOf(element).pick), geometry.extent, call);
  }

  Source source;
  Indices indices;
  Geometry geometry;
  const Place* call;
};

}  // namespace Eigen::internal::gpu
