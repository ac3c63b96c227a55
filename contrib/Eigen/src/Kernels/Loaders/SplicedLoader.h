// Reads padded, inflated, rolled and concatenated tensors.
#pragma once

#include "../../Primitives/SpliceMaps.h"
#include "Coefficientwise.h"

namespace Eigen::internal::gpu {

template <typename T, typename First, typename Second, typename Map>
struct SplicedLoader {
  using Scalar = T;
  static constexpr std::size_t kWidest = larger(First::kWidest, Second::kWidest);
  static constexpr int kStreams = larger(First::kStreams, Second::kStreams);

  // A run within one stretch is one run of its source. One across a seam is read element by element.
  template <int N, typename Runs>
  EIGEN_GPU_DEVICE auto fetch(const Runs& runs) const {
    constexpr int kU = Runs::kCount;
    Pack<Index, kU> starts;
    forEachConstant<kU>([&](int u) { starts[u] = wantedPosition(runs, u); });
    Pack<Pack<T, N>, kU> values{};
    unsigned seamed = readWhole(starts, runs.count, values);
    if constexpr (N > 1) {
      // Each thread takes its own next run, so a warp goes round as often as its busiest lane, which is seldom twice.
      EIGEN_GPU_NO_UNROLL
      for (; seamed != 0; seamed &= seamed - 1) {
        const unsigned lowest = seamed & (0U - seamed);
        Index start = 0;
        forEachConstant<kU>([&](int u) { start = lowest == 1U << u ? starts[u] : start; });
        const Pack<T, N> run = readApart<N>(start);
        forEachConstant<kU * N>(
            [&](int i) { values[i / N][i % N] = lowest == 1U << i / N ? run[i % N] : values[i / N][i % N]; });
      }
    }
    return values;
  }

  template <typename Values>
  EIGEN_GPU_DEVICE T get(const Values& values, int u, int k) const {
    return values[u][k];
  }

  // Reads those of the first `count` runs that cross no seam, and returns a bit for each that does.
  template <int N, int U>
  EIGEN_GPU_DEVICE unsigned readWhole(const Pack<Index, U>& starts, int count, Pack<Pack<T, N>, U>& values) const {
    const Pack<Splice, U> splices = map.locate(starts);
    Pack<Index, U> offsets;
    Pack<int, U> of_first, of_second;
    unsigned seamed = 0;
    forEachConstant<U>([&](int u) {
      const bool whole = u < count && (N == 1 || splices[u].length >= N);
      seamed |= u < count && !whole ? 1U << u : 0;
      offsets[u] = splices[u].offset;
      of_first[u] = whole && !splices[u].second ? N : 0;
      of_second[u] = whole && splices[u].second ? N : 0;
    });
    readRuns(second, offsets, of_second, values);
    readRuns(first, offsets, of_first, values);
    return seamed;
  }

  template <int N>
  EIGEN_GPU_DEVICE Pack<T, N> readApart(Index start) const {
    constexpr int kAtOnce = smaller(N, 4);
    const auto inside = static_cast<int>(smaller<Index>(map.size - start, N));
    Pack<T, N> run;
    forEachConstant<N / kAtOnce>([&](int group) {
      const int begin = group * kAtOnce;
      Pack<Index, kAtOnce> at;
      forEachConstant<kAtOnce>([&](int k) { at[k] = start + smaller(begin + k, inside - 1); });
      Pack<Pack<T, 1>, kAtOnce> elements{};
      readWhole(at, inside - begin, elements);
      forEachConstant<kAtOnce>([&](int k) { run[begin + k] = elements[k][0]; });
    });
    return run;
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
