// Turns Eigen's expression into our tree (Expr/Tree.h). Each operation overloads
//
//   auto translate(const ItsExpression&, Verdict&);
//
// which translates its operands, notes in the verdict what is wrong with their shapes, and returns a Translation. This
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
EIGEN_GPU_SHARED auto translateTensor(const T* data, const std::array<Index, Rank>& shape, Verdict& verdict) {
  verdict.requireValid(shape, "a tensor");
  return translation(TensorNode<T, Rank>{{data, countElements(shape)}, shape}, shape);
}

template <typename Expr, typename Operand>
auto translateForeign(const Expr& expr, const Operand& operand, Verdict& verdict) {
  Shape<kRankOf<Expr>> shape{};
  if (verdict.ok())
    shape = toShape<kRankOf<Expr>>(TensorEvaluator<const Expr, GpuDevice>(expr, verdict.device()).dimensions());
  verdict.requireValid(shape, "an expression");
  return translation(ForeignNode<Expr, Operand>{expr, operand}, shape);
}

// A TensorMap, a GpuTensor or a Tensor that lends its shape; or else an expression that we do not know.
template <typename Expr>
auto translate(const Expr& expr, Verdict& verdict) {
  if constexpr (kIsStored<Expr>) {
    return translateTensor<ScalarOf<Expr>>(expr.data(), toShape<kRankOf<Expr>>(expr.dimensions()), verdict);
  } else if constexpr (kNamesItsOperand<Expr>) {
    return translateForeign(expr, translate(expr.expression(), verdict).tree, verdict);
  } else {
    return translateForeign(expr, UnseenTensors(), verdict);
  }
}

template <typename Plain>
auto translate(const TensorRef<Plain>& ref, Verdict& verdict) {
  const auto tensor = translateTensor<ScalarOf<TensorRef<Plain>>>(
      ref.data(), toShape<kRankOf<TensorRef<Plain>>>(ref.dimensions()), verdict);
  verdict.require(ref.data() != nullptr || tensor.size() == 0, "a TensorRef of shape ", tensor.shape,
                  " refers to an expression, which only the host can evaluate: use the expression itself");
  return tensor;
}

}  // namespace Eigen::internal::gpu
