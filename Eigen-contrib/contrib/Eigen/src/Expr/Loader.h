// A loader is how a kernel reads an expression, by flat index in storage order. It works in two steps, so that all of a
// thread's loads are in flight before the first is used, and functors run only on the elements that count:
//
//   auto fetched = loader.template fetch<N>(runs);  // reads N adjacent elements at each position of `runs`
//   Scalar x = loader.get(fetched, u, k);           // computes element k of run u
//
// Elements past the end of the tensor, or of a run that is not wanted, must not be asked for. A loader also states
// kWidest, the size of the largest type that it reads from memory, and kStreams, how many arrays it reads.
#pragma once

#include "../Primitives/Thread/WideAccess.h"
#include "../Runtime/Launch/KernelCall.h"
#include "Tree.h"

namespace Eigen::internal::gpu {

// Tells a kernel that each thread fetches U runs of N elements at a time.
template <int N, int U>
struct BatchShape : StartsEarly {};

template <typename Loader>
EIGEN_GPU_DEVICE typename Loader::Scalar loadOne(const Loader& loader, Index index) {
  return loader.get(loader.template fetch<1>(oneRun(index)), 0, 0);
}

// Reads the first `lengths[u]` elements from `starts[u]` on, and leaves the rest of `values` alone. A start whose
// length is zero may be anything.
template <typename Loader, typename T, int N, int U>
EIGEN_GPU_DEVICE void readRuns(const Loader& loader, const Pack<Index, U>& starts, const Pack<int, U>& lengths,
                               Pack<Pack<T, N>, U>& values) {
  Index inside = -1;
  forEachConstant<U>([&](int u) { inside = lengths[u] > 0 ? starts[u] : inside; });
  if (inside < 0) return;
  ScatteredRuns<U> runs{{}, U};
  forEachConstant<U>([&](int u) { runs.positions[u] = lengths[u] > 0 ? starts[u] : inside; });
  const auto fetched = loader.template fetch<N>(runs);
  forEachConstant<U * N>([&](int i) {
    if (i % N < lengths[i / N]) values[i / N][i % N] = static_cast<T>(loader.get(fetched, i / N, i % N));
  });
}

// The longest run for which no type of this size needs more than one wide access.
constexpr int runLengthFor(std::size_t widest) { return 1 << floorLog2(kWideBytes / static_cast<Index>(widest)); }

template <typename T>
struct DenseLoader {
  using Scalar = T;
  static constexpr std::size_t kWidest = sizeof(T);
  static constexpr int kStreams = 1;

  auto fields() const { return referencesTo(data, size); }

  template <typename Run, int U>
  struct Raw {
    Pack<Run, U> runs;
  };

  template <int N, typename Runs>
  EIGEN_GPU_DEVICE auto fetch(const Runs& runs) const {
    if constexpr (kMovesAsWords<T, N>) {
      return Raw<Words<N * sizeof(T)>, Runs::kCount>{loadRuns<N>(data, size, runs)};
    } else {
      Pack<Pack<T, N>, Runs::kCount> values;
      forEachConstant<Runs::kCount * N>([&](int i) {
        const Index start = wantedPosition(runs, i / N);
        values[i / N][i % N] = data[i % N == 0 ? start : smaller(start + i % N, size - 1)];
      });
      return values;
    }
  }

  template <typename Run, int U>
  EIGEN_GPU_DEVICE T get(const Raw<Run, U>& raw, int u, int k) const {
    return elementOf<T>(raw.runs[u], k);
  }

  template <int N, int U>
  EIGEN_GPU_DEVICE T get(const Pack<Pack<T, N>, U>& values, int u, int k) const {
    return values[u][k];
  }

  const T* data;
  Index size;
};

}  // namespace Eigen::internal::gpu
