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
  static constexpr bool kIsDense = std::is_same_v<Operand, DenseLoader<Scalar>>;
  static constexpr Reads kReads = Reads::ThroughMap;

  auto operands() const { return referencesTo(operand); }
  auto fields() const { return referencesTo(map, size); }
  template <typename Other>
  ViewLoader<Other, Capacity> with(const Tuple<Other>& other) const {
    return {itemAt<0>(other), map, size};
  }

  template <int N, typename Runs>
  EIGEN_GPU_DEVICE Pack<HeldRun<Scalar, N>, Runs::kCount> fetch(const Runs& runs) const {
    if constexpr (kIsDense && N > 1 && kMovesAsWords<Scalar, N>) {
      const Scalar* origin = operand.data + map.origin;
      const unsigned bits = map.grain | static_cast<unsigned>(runs.at(0)) | runs.distanceBits();
      if ((bits % N | misalignment(origin, N * sizeof(Scalar))) == 0) return fetchAligned<N>(origin, runs);
    }
    return fetchAny<N>(runs);
  }

  // The usual case, such as a scale for each column, needs no test of seams or bounds.
  template <int N, typename Runs>
  EIGEN_GPU_DEVICE auto fetchAligned(const Scalar* origin, const Runs& runs) const {
    constexpr int kU = Runs::kCount;
    Pack<int, kU> starts;
    forEachConstant<kU>([&](int u) { starts[u] = static_cast<int>(wantedPosition(runs, u)); });
    const auto distances = map.distancesOf(starts);
    Pack<HeldRun<Scalar, N>, kU> values;
    forEachConstant<kU>([&](int u) {
      values[u] =
          copyBits<HeldRun<Scalar, N>>(loadAligned<Words<N * sizeof(Scalar)>>(origin + static_cast<int>(distances[u])));
    });
    return values;
  }

  // A run that stays within the fastest axis is one run of the operand where that axis is contiguous, either way, and
  // one element where it is broadcast.
  template <int N, typename Runs>
  EIGEN_GPU_DEVICE auto fetchAny(const Runs& runs) const {
    constexpr int kU = Runs::kCount;
    const Index stride = map.axes[0].stride;
    const unsigned wanted = (1U << smaller(runs.count, kU)) - 1;
    Pack<HeldRun<Scalar, N>, kU> values{};
    unsigned seamed = wanted;
    if (N == 1 || (stride >= -1 && stride <= 1 && map.axes[0].extent.divisor() >= N)) {
      const auto places = map.template locate<N>(startsOf(runs));
      ScatteredRuns<kU> sources{places.offsets, runs.count};
      seamed &= places.crossing;
      if (N == 1 || stride == 0) {
        read<1>(sources, wanted & ~seamed, values);
      } else if constexpr (N > 1) {
        if (stride < 0)
          forEachConstant<kU>([&](int u) { sources.positions[u] -= (places.crossing >> u & 1) != 0 ? 0 : N - 1; });
        read<N>(sources, wanted & ~seamed, values);
        if (stride < 0) forEachConstant<kU>([&](int u) { values[u] = reversed(values[u]); });
      }
    }
    readSeamed(runs, seamed, values, [&](auto start) { return readAcrossSeams<N>(start); });
    return values;
  }

  // With short axes every run is read this way, so it is kept cheap where no bounds or functors are in the way.
  template <int N>
  EIGEN_GPU_DEVICE HeldRun<Scalar, N> readAcrossSeams(Index start) const {
    if constexpr (kIsDense) {
      if (map.narrow && start + N <= size) {
        constexpr int kAtOnce = smaller(N, 8);
        const Scalar* origin = operand.data + map.origin;
        Pack<Scalar, N> run;
        forEachConstant<N / kAtOnce>([&](int group) {
          Pack<int, kAtOnce> indices;
          forEachConstant<kAtOnce>([&](int k) { indices[k] = static_cast<int>(start) + group * kAtOnce + k; });
          const auto distances = map.distancesOf(indices);
          forEachConstant<kAtOnce>([&](int k) { run[group * kAtOnce + k] = origin[static_cast<int>(distances[k])]; });
        });
        return HeldRun<Scalar, N>::of(run);
      }
    }
    return HeldRun<Scalar, N>::of(readApart<N>(*this, start, size));
  }

  template <typename Values>
  EIGEN_GPU_DEVICE Scalar get(const Values& values, int u, int k) const {
    return values[u][k];
  }

  // Reads `Count` elements of each run that has a bit in `whole`: all N, or the one that fills it. From memory it
  // takes the other runs too, since choosing among them would wait for the loads.
  template <int Count, int N, int U>
  EIGEN_GPU_DEVICE void read(const ScatteredRuns<U>& sources, unsigned whole,
                             Pack<HeldRun<Scalar, N>, U>& values) const {
    if (N > 1 && whole == 0) return;
    const auto fetched = operand.template fetch<Count>(sources);
    forEachConstant<U>([&](int u) {
      if constexpr (kIsDense && Count == N && sizeof(Scalar) < 4 && kMovesAsWords<Scalar, N>) {
        values[u].parts = fetched.runs[u];
      } else if (kIsDense || (whole >> u & 1) != 0) {
        Pack<Scalar, N> run;
        forEachConstant<N>([&](int k) { run[k] = k < Count ? operand.get(fetched, u, k) : run[0]; });
        values[u] = HeldRun<Scalar, N>::of(run);
      }
    });
  }

  template <int N>
  static EIGEN_GPU_DEVICE HeldRun<Scalar, N> reversed(const HeldRun<Scalar, N>& held) {
    Pack<Scalar, N> run;
    forEachConstant<N>([&](int k) { run[k] = held[N - 1 - k]; });
    return HeldRun<Scalar, N>::of(run);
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
