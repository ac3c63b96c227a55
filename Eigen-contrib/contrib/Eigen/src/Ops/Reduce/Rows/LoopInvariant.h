// Broadcast values in kernels that stream their input from memory. There all of a thread's packets lie in the same
// rows, so it looks each value up once, and not for each packet.
#pragma once

#include "../../../Expr/Affine/AffineLoader.h"
#include "../../../Expr/Boundaries.h"
#include "RowLoaders.h"

namespace Eigen::internal::gpu {

// A view that has one value for each row.
template <typename View>
struct InvariantLoader {
  using Scalar = typename View::Scalar;
  static constexpr std::size_t kWidest = 1;
  static constexpr int kStreams = 0;

  View view;
};

template <typename View>
struct IsAffine<InvariantLoader<View>> : std::bool_constant<kHasAffineForm<View>> {};

template <typename View>
auto affine(const InvariantLoader<View>& loader, const AffineIndex& index, CommonShape& shape) {
  return affine(loader.view, index, shape);
}

// An expression that holds such views. It can be read only through hoisted().
template <typename Input>
struct WithInvariants {
  using Scalar = typename Input::Scalar;
  static constexpr std::size_t kWidest = Input::kWidest;
  static constexpr int kStreams = Input::kStreams;
  static constexpr Reads kReads = Reads::InStep;

  auto operands() const { return referencesTo(input); }

  Input input;
};

template <typename Loader>
inline constexpr bool kHasInvariants = false;
template <typename Input>
inline constexpr bool kHasInvariants<WithInvariants<Input>> = true;

// The rows of N adjacent elements.
template <int N>
struct RowsFrom {
  Index first;
};

template <typename View, int N>
EIGEN_GPU_DEVICE RowValues<typename View::Scalar, N, false> forRow(const InvariantLoader<View>& loader,
                                                                   RowsFrom<N>& rows) {
  return {readApart<N>(loader.view, rows.first, loader.view.size)};
}

// A loader for packets whose element k is in the row of element `first` + k, or with an N of one, in that of `first`.
template <int N, typename Input>
EIGEN_GPU_DEVICE auto hoisted(const WithInvariants<Input>& loader, Index first) {
  RowsFrom<N> rows{first};
  return forRow(loader.input, rows);
}

template <int N, typename Input>
EIGEN_GPU_DEVICE const Input& hoisted(const Input& loader, Index /*first*/) {
  return loader;
}

}  // namespace Eigen::internal::gpu
