// A leaf for values that a kernel has in its registers, such as the result of a reduction or a run that leaves a tile.
// The expression around them is then computed on the spot.
#pragma once

#include "Loader.h"

namespace Eigen::internal::gpu {

// Coefficient-wise loaders hand their runs on as they are, so the values travel to their leaf inside them.
template <typename T, int N>
struct RunWithValues : StridedRuns<1> {
  Pack<T, N> values;
};

template <typename T>
struct CarriedLoader {
  using Scalar = T;
  static constexpr std::size_t kWidest = 1;
  static constexpr int kStreams = 0;

  template <int N>
  EIGEN_GPU_DEVICE Pack<T, N> fetch(const RunWithValues<T, N>& run) const {
    return run.values;
  }
  template <int N>
  EIGEN_GPU_DEVICE T get(const Pack<T, N>& values, int /*u*/, int k) const {
    return values[k];
  }
};

// Takes runs of T, and stores what `expression` makes of them.
template <typename T, typename Expression, typename Target>
struct ComputingStore {
  using Scalar = T;

  template <int N>
  EIGEN_GPU_DEVICE void store(Index at, const Pack<T, N>& values) const {
    const auto fetched = expression.template fetch<N>(RunWithValues<T, N>{oneRun(at), values});
    Pack<typename Target::Scalar, N> results;
    forEachConstant<N>([&](int k) { results[k] = expression.get(fetched, 0, k); });
    target.store(at, results);
  }

  Expression expression;
  Target target;
};

}  // namespace Eigen::internal::gpu
