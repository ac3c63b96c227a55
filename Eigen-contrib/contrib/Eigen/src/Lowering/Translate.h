// Turns Eigen's expression into our tree (Expr/Tree.h). Each operation overloads
//
//   auto translate(const ItsExpression&, ShapeCheck&);
//
// which translates its operands, notes in the check what is wrong with their shapes, and returns a Translation. This
// file has the leaves.
#pragma once

#include "ForeignNode.h"

namespace Eigen::internal::gpu {

template <typename Tree, int Rank>
struct Translation {
  Index size() const { return countElements(shape); }

  Tree tree;
  Shape<Rank> shape;
};

template <typename Tree, std::size_t Rank>
Translation<Tree, static_cast<int>(Rank)> translation(const Tree& tree, const std::array<Index, Rank>& shape) {
  return {tree, shape};
}

template <typename Expr, typename = void>
inline constexpr bool kIsStored = false;
template <typename Expr>
inline constexpr bool kIsStored<Expr, std::void_t<decltype(std::declval<const Expr&>().data())>> = true;

// Eigen's expressions of one operand name it so, and those written after them do too.
template <typename Expr, typename = void>
inline constexpr bool kNamesItsOperand = false;
template <typename Expr>
inline constexpr bool kNamesItsOperand<Expr, std::void_t<decltype(std::declval<const Expr&>().expression())>> = true;

template <typename T, std::size_t Rank>
EIGEN_GPU_SHARED auto translateTensor(const T* data, const std::array<Index, Rank>& shape, bool row_major,
                                      ShapeCheck& check) {
  check.requireValid(shape, "a tensor");
  return translation(TensorNode<T, Rank>{{data, countElements(shape)}, shape, row_major}, shape);
}

template <typename Expr, typename Operand>
auto translateForeign(const Expr& expr, const Operand& operand, ShapeCheck& check) {
  Shape<kRankOf<Expr>> shape{};
  if (check.ok())
    shape = toShape<kRankOf<Expr>>(TensorEvaluator<const Expr, GpuDevice>(expr, check.device()).dimensions());
  check.requireValid(shape, "an expression");
  return translation(ForeignNode<Expr, Operand>{expr, operand}, shape);
}

// A TensorMap, a GpuTensor or a Tensor that lends its shape; or else an expression that we do not know.
template <typename Expr>
auto translate(const Expr& expr, ShapeCheck& check) {
  if constexpr (kIsStored<Expr>) {
    return translateTensor<ScalarOf<Expr>>(expr.data(), toShape<kRankOf<Expr>>(expr.dimensions()), kIsRowMajor<Expr>,
                                           check);
  } else if constexpr (kNamesItsOperand<Expr>) {
    return translateForeign(expr, translate(expr.expression(), check).tree, check);
  } else {
    return translateForeign(expr, UnseenTensors(), check);
  }
}

template <typename Plain>
auto translate(const TensorRef<Plain>& ref, ShapeCheck& check) {
  const auto tensor = translateTensor<ScalarOf<TensorRef<Plain>>>(
      ref.data(), toShape<kRankOf<TensorRef<Plain>>>(ref.dimensions()), kIsRowMajor<Plain>, check);
  check.require(ref.data() != nullptr || tensor.size() == 0, "a TensorRef of shape ", tensor.shape,
                " refers to an expression, which only the host can evaluate: use the expression itself");
  return tensor;
}

}  // namespace Eigen::internal::gpu
