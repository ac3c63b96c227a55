// For loaders that map indices: a run that is not one run of their source is read element by element.
#pragma once

#include "Loader.h"

namespace Eigen::internal::gpu {

// A few at a time: locating all of a long run at once would take more registers than the rest of the kernel.
template <int N, typename Loader>
EIGEN_GPU_DEVICE Pack<typename Loader::Scalar, N> readApart(const Loader& loader, Index start, Index size) {
  constexpr int kAtOnce = smaller(N, 4);
  const auto inside = static_cast<int>(smaller<Index>(size - start, N));
  Pack<typename Loader::Scalar, N> run{};
  forEachConstant<N / kAtOnce>([&](int group) {
    const int first = group * kAtOnce;
    if (first >= inside) return;
    ScatteredRuns<kAtOnce> elements{{}, inside - first};
    forEachConstant<kAtOnce>([&](int k) { elements.positions[k] = start + smaller(first + k, inside - 1); });
    const auto values = loader.template fetch<1>(elements);
    forEachConstant<kAtOnce>([&](int k) { run[first + k] = values[k][0]; });
  });
  return run;
}

// Gives `readFrom(start)` to the runs that have a bit in `seamed`. Each thread takes its own next one, so a warp goes
// round only as often as its busiest lane.
template <typename Runs, typename T, int N, int U, typename Read>
EIGEN_GPU_DEVICE void readSeamed(const Runs& runs, unsigned seamed, Pack<HeldRun<T, N>, U>& values,
                                 const Read& readFrom) {
  if constexpr (N > 1) {
    EIGEN_GPU_NO_UNROLL
    for (; seamed != 0; seamed &= seamed - 1) {
      const int own = lowestBit(seamed);
      const auto run = readFrom(runs.pick(own));
      constexpr int kParts = decltype(run.parts)::kSize;
      forEachConstant<U * kParts>([&](int i) {
        auto& part = values[i / kParts].parts[i % kParts];
        part = own == i / kParts ? run.parts[i % kParts] : part;
      });
    }
  }
}

// The same for a loader that has no quicker way than readApart().
template <typename Loader, typename Runs, typename T, int N, int U>
EIGEN_GPU_DEVICE void readSeamedApart(const Loader& loader, const Index& size, const Runs& runs, unsigned seamed,
                                      Pack<HeldRun<T, N>, U>& values) {
  readSeamed(runs, seamed, values, [&](auto start) { return HeldRun<T, N>::of(readApart<N>(loader, start, size)); });
}

template <typename Runs>
EIGEN_GPU_DEVICE Pack<Index, Runs::kCount> startsOf(const Runs& runs) {
  Pack<Index, Runs::kCount> starts;
  forEachConstant<Runs::kCount>([&](int u) { starts[u] = wantedPosition(runs, u); });
  return starts;
}

}  // namespace Eigen::internal::gpu
