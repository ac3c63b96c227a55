// What a reduction copies to its tile, and how it reads the copy. Unary functors wait until then, so a tensor beneath
// them is copied without registers, and narrow elements that are cast to wider ones still move as wide packets.
#pragma once

#include "../../../Expr/MapLoader.h"
#include "../Rows/RowTile.h"

namespace Eigen::internal::gpu {

template <typename Input, typename = void>
struct StagedInput {
  using Scalar = typename Input::Scalar;

  static EIGEN_GPU_DEVICE const Input& source(const Input& input) { return input; }
  static EIGEN_GPU_DEVICE HeldLoader<DenseLoader<Scalar>> fromTile(const Input& /*input*/) { return {0}; }
};

template <typename Result, typename Functor, typename Operand>
struct StagedInput<MapLoader<Result, Functor, Operand>,
                   std::enable_if_t<sizeof(typename Operand::Scalar) <= kWideBytes>> {
  using Input = MapLoader<Result, Functor, Operand>;
  using Beneath = StagedInput<Operand>;
  using Scalar = typename Beneath::Scalar;

  static EIGEN_GPU_DEVICE const auto& source(const Input& input) { return Beneath::source(itemAt<0>(input.inputs)); }
  static EIGEN_GPU_DEVICE auto fromTile(const Input& input) {
    const auto staged = Beneath::fromTile(itemAt<0>(input.inputs));
    return MapLoader<Result, Functor, std::decay_t<decltype(staged)>>{{{{staged}}}, input.functor};
  }
};

}  // namespace Eigen::internal::gpu
