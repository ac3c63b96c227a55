// Spread values in kernels that stream their input from memory. There all of a thread's runs lie in the same rows, so
// it looks each value up once, and not for each run.
#pragma once

#include "../../../Expr/Boundaries.h"
#include "RowLoaders.h"

namespace Eigen::internal::gpu {

// A view that has one value for each row.
template <typename View>
struct SteadyLoader {
  using Scalar = typename View::Scalar;
  static constexpr std::size_t kWidest = 1;
  static constexpr int kStreams = 0;

  View view;
};

// An expression that holds such views. It can be read only through pinned().
template <typename Input>
struct Pinnable {
  using Scalar = typename Input::Scalar;
  static constexpr std::size_t kWidest = Input::kWidest;
  static constexpr int kStreams = Input::kStreams;
  static constexpr Reads kReads = Reads::InStep;

  auto operands() const { return referencesTo(input); }

  Input input;
};

template <typename Loader>
inline constexpr bool kIsPinnable = false;
template <typename Input>
inline constexpr bool kIsPinnable<Pinnable<Input>> = true;

// The rows of N adjacent elements.
template <int N>
struct RowsFrom {
  Index first;
};

template <typename View, int N>
EIGEN_GPU_DEVICE RowValues<typename View::Scalar, N, false> forRow(const SteadyLoader<View>& loader,
                                                                   RowsFrom<N>& rows) {
  return {readApart<N>(loader.view, rows.first, loader.view.size)};
}

// A loader for runs whose element k is in the row of element `first` + k, or with an N of one, in that of `first`.
template <int N, typename Input>
EIGEN_GPU_DEVICE auto pinned(const Pinnable<Input>& loader, Index first) {
  RowsFrom<N> rows{first};
  return forRow(loader.input, rows);
}

template <int N, typename Input>
EIGEN_GPU_DEVICE const Input& pinned(const Input& loader, Index /*first*/) {
  return loader;
}

}  // namespace Eigen::internal::gpu
