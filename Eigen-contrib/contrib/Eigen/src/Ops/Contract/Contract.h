// contract(), with its output kernel.
#pragma once

#include "../../Kernels/EachIndex.h"
#include "../../Lowering/ComputedEvaluator.h"
#include "../../Lowering/Functors/MixedTypes.h"
#include "../../Lowering/FuseAddends.h"
#include "AsFactor.h"
#include "OuterProduct.h"

namespace Eigen::internal::gpu {

// Eigen hands an output kernel blocks of any size. Here each thread hands it one element.
template <typename Kernel, typename T, typename IndexType>
struct ApplyOutputKernel {
  EIGEN_GPU_DEVICE void operator()(Index index) const {
    const FastDivisor::Result place = rows.divide(index);
    kernel(blas_data_mapper<T, IndexType, ColMajor>(results + index, static_cast<IndexType>(rows.divisor())), params,
           static_cast<IndexType>(place.remainder), static_cast<IndexType>(place.quotient), IndexType(1), IndexType(1));
  }

  Kernel kernel;
  T* results;
  FastDivisor rows;
  TensorContractionParams params;
};

template <typename T>
struct ProductOfFactors {
  Matrices<T> arrange() const { return matrices; }

  void multiply(const Matrices<T>& m, T* output) const {
    if (!tryLibraryProduct<kBlasTypeOf<T>>(queue, m.rows, m.columns, m.batch, output))
      queueTiledProduct<Accumulated<T>>(queue, m.rows, m.columns, m.batch, output);
  }

  Queue& queue;
  Matrices<T> matrices;
};

// The result is a matrix stored by columns, so in row-major order the right operand gives its rows.
template <typename T, typename Kernel, typename IndexType, typename A, typename B, int Capacity>
struct ProductNode : ComputedNode<T> {
  auto operands() const { return referencesTo(a, b); }
  auto fields() const { return referencesTo(axes_of_a, axes_of_b, kernel, row_major); }

  friend bool hasTerms(const ProductNode& node) { return node.axes_of_a.depth != 0; }

  friend ProductOfFactors<T> productOf(const ProductNode& node, Queue& queue) {
    const Factor<T> left = asFactor<T>(queue, converted<T>(lower(node.a, queue)), node.axes_of_a);
    const Factor<T> right = asFactor<T>(queue, converted<T>(lower(node.b, queue)), node.axes_of_b);
    return {queue, {node.row_major ? right : left, node.row_major ? left : right, {node.axes_of_a.depth}}};
  }

  void queueInto(T* output, Queue& queue) const {
    if (hasTerms(*this)) {
      const ProductOfFactors<T> product = productOf(*this, queue);
      product.multiply(product.matrices, output);
    } else {
      queueFill(queue, T(0), output, this->size);
    }
    if constexpr (!std::is_same_v<Kernel, NoOpOutputKernel>) {
      const FastDivisor rows((row_major ? axes_of_b : axes_of_a).extent);
      queueForEachIndex(queue, "the output kernel of a contraction",
                        ApplyOutputKernel<Kernel, T, IndexType>{kernel, output, rows, {row_major}}, this->size);
    }
  }

  A a;
  B b;
  Kernel kernel;
  bool row_major;
  FactorAxes<Capacity> axes_of_a{};
  FactorAxes<Capacity> axes_of_b{};
};

template <typename T, typename IndexType, typename A, typename B, int Capacity>
struct IsProduct<ProductNode<T, NoOpOutputKernel, IndexType, A, B, Capacity>> : std::true_type {};

// The axes of one operand of a contraction.
template <typename Arg, int Pairs>
struct ContractedAxes {
  // Copies the extents that the result keeps.
  template <typename Iterator>
  Iterator listFreeExtents(Iterator out) const {
    for (int axis = 0; axis < kRankOf<Arg>; ++axis) {
      if (!contracted[axis]) *out++ = shape[axis];
    }
    return out;
  }

  template <int Capacity>
  void describe(FactorAxes<Capacity>& roles, const std::array<int, Pairs>& pair_order) const {
    const auto strides = stridesOf<Arg>(shape);
    for (int n = 0; n < kRankOf<Arg>; ++n) {
      const int axis = nthFastestAxis<Arg>(n);
      if (!contracted[axis]) roles.addFree(shape[axis], strides[axis]);
    }
    for (const int pair : pair_order) roles.addContracted(shape[axes[pair]], strides[axes[pair]]);
  }

  // The order of the pairs that this operand has in memory.
  std::array<int, Pairs> ownOrder() const {
    std::array<int, Pairs> order{};
    for (int n = 0, found = 0; n < kRankOf<Arg>; ++n) {
      for (int pair = 0; pair < Pairs; ++pair) {
        if (axes[pair] == nthFastestAxis<Arg>(n)) order[found++] = pair;
      }
    }
    return order;
  }

  Shape<kRankOf<Arg>> shape;
  Shape<Pairs> axes{};
  std::array<bool, kRankOf<Arg>> contracted{};
};

template <typename Pairs, typename A, typename B, typename Kernel, typename Left, typename Right>
auto translateProduct(const TensorContractionOp<Pairs, A, B, Kernel>& expr, const Left& left, const Right& right,
                      ShapeCheck& check) {
  using Expr = TensorContractionOp<Pairs, A, B, Kernel>;
  constexpr int kPairs = kLengthOf<Pairs>;
  using Node = ProductNode<ScalarOf<Expr>, std::decay_t<Kernel>, typename Expr::Index, decltype(left.tree),
                           decltype(right.tree), mapCapacity(larger(kRankOf<A>, kRankOf<B>))>;
  auto product =
      translation(Node{{0}, left.tree, right.tree, expr.outputKernel(), kIsRowMajor<A>}, Shape<kRankOf<Expr>>{});

  ContractedAxes<A, kPairs> a{left.shape};
  ContractedAxes<B, kPairs> b{right.shape};
  if constexpr (kPairs > 0) {
    for (int i = 0; i < kPairs; ++i) a.axes[i] = expr.indices()[i].first, b.axes[i] = expr.indices()[i].second;
  }
  a.contracted = check.requireAxes(a.axes, a.shape, "the left side of a contraction");
  b.contracted = check.requireAxes(b.axes, b.shape, "the right side of a contraction");
  for (int i = 0; i < kPairs && check.ok(); ++i) {
    check.require(a.shape[a.axes[i]] == b.shape[b.axes[i]], "a contraction pairs axis ", a.axes[i], " of ", a.shape,
                  " with axis ", b.axes[i], " of ", b.shape, ", which differ in length");
  }
  if (!check.ok()) return product;
  b.listFreeExtents(a.listFreeExtents(product.shape.begin()));
  if (!check.requireValid(product.shape, "a contraction")) return product;
  product.tree.size = product.size();
  // The larger operand is the one more worth leaving where it is.
  const auto order = left.size() >= right.size() ? a.ownOrder() : b.ownOrder();
  a.describe(product.tree.axes_of_a, order);
  b.describe(product.tree.axes_of_b, order);
  return product;
}

template <typename Pairs, typename A, typename B, typename Kernel>
auto translate(const TensorContractionOp<Pairs, A, B, Kernel>& expr, ShapeCheck& check) {
  using T = ScalarOf<decltype(expr)>;
  static_assert(keepsValues<ScalarOf<B>, T>());
  static_assert(kIsRowMajor<A> == kIsRowMajor<B> || kRankOf<B> < 2,
                "The operands have different layouts; convert one with swap_layout().");
  const auto left = translate(expr.lhsExpression(), check);
  const auto right = translate(expr.rhsExpression(), check);
  const auto product = translateProduct(expr, left, right, check);
  if constexpr (kLengthOf<Pairs> == 0 && std::is_same_v<std::decay_t<Kernel>, NoOpOutputKernel>) {
    return translation(outerProduct<T>(left, right, kIsRowMajor<A>, product.tree.size), product.shape);
  } else {
    return product;
  }
}

}  // namespace Eigen::internal::gpu

namespace Eigen {

template <typename Pairs, typename A, typename B, typename Kernel>
EIGEN_GPU_COMPUTED_EVALUATOR(TensorContractionOp<Pairs, A, B, Kernel>);

}  // namespace Eigen
