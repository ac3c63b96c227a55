// The loader for gather. An index out of range reads nothing, gives zero, and is reported when its element is used.
#pragma once

#include "GatherGeometry.h"
#include "Loader.h"

namespace Eigen::internal::gpu {

template <typename Source, typename Indices>
struct GatherLoader {
  using Scalar = typename Source::Scalar;
  static constexpr std::size_t kWidest = Source::kWidest;
  static constexpr int kStreams = Source::kStreams + Indices::kStreams;

  template <int N>
  struct Run {
    Pack<Scalar, N> values;
    Index at;
    unsigned out_of_range;  // a bit for each element
  };

  template <int N, typename Runs>
  EIGEN_GPU_DEVICE auto fetch(const Runs& runs) const {
    Pack<Run<N>, Runs::kCount> fetched{};
    EIGEN_GPU_UNROLL
    for (int u = 0; u < Runs::kCount; ++u) {
      if (!isWanted(runs, u)) continue;
      Run<N>& run = fetched[u];
      run.at = runs.at(u);
      if (geometry.placeOf(run.at).along + N <= geometry.inner.divisor()) {
        read<N>(run, 0);
      } else {
        EIGEN_GPU_UNROLL
        for (int k = 0; k < N; ++k) {
          if (run.at + k < geometry.size) read<1>(run, k);
        }
      }
    }
    return fetched;
  }

  template <typename Fetched>
  EIGEN_GPU_DEVICE Scalar get(const Fetched& fetched, int u, int k) const {
    if ((fetched[u].out_of_range >> k & 1) != 0) {
      geometry.checkIndex(loadOne(indices, geometry.placeOf(fetched[u].at + k).pick));
    }
    return fetched[u].values[k];
  }

  // Fills `Count` elements from `first` on, which all lie in one slice.
  template <int Count, int N>
  EIGEN_GPU_DEVICE void read(Run<N>& run, int first) const {
    const GatherGeometry::Place place = geometry.placeOf(run.at + first);
    const auto index = loadOne(indices, place.pick);
    if (!geometry.inRange(index)) {
      run.out_of_range |= ((1U << Count) - 1) << first;
      return;
    }
    const auto fetched = source.template fetch<Count>(oneRun(geometry.sourceOf(place, index)));
    EIGEN_GPU_UNROLL
    for (int k = 0; k < Count; ++k) run.values[first + k] = source.get(fetched, 0, k);
  }

  Source source;
  Indices indices;
  GatherGeometry geometry;
};

}  // namespace Eigen::internal::gpu
