// contract(), with its output kernel.
#pragma once

#include "QueueProduct.h"
#include "../../Kernels/EachIndex.h"
#include "../../Lowering/Functors/MixedTypes.h"
#include "../../Lowering/Translate.h"

namespace Eigen::internal::gpu {

template <typename T>
constexpr BlasType kBlasTypeOf = std::is_same_v<T, float>                  ? BlasType::Float
                                 : std::is_same_v<T, double>               ? BlasType::Double
                                 : std::is_same_v<T, half>                 ? BlasType::Half
                                 : std::is_same_v<T, bfloat16>             ? BlasType::Bfloat16
                                 : std::is_same_v<T, std::complex<float>>  ? BlasType::ComplexFloat
                                 : std::is_same_v<T, std::complex<double>> ? BlasType::ComplexDouble
                                                                           : BlasType::None;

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

// One operand of a contraction.
template <typename Arg, int Pairs>
struct ContractedOperand {
  ContractedOperand(const Arg& arg, Verdict& verdict) : node(arg, verdict) {}

  // Copies the extents that the result keeps.
  template <typename Iterator>
  Iterator listFreeExtents(Iterator out) const {
    for (int axis = 0; axis < kRankOf<Arg>; ++axis) {
      if (!contracted[axis]) *out++ = node.shape[axis];
    }
    return out;
  }

  template <typename T>
  Factor<T> factor(const std::array<int, Pairs>& pair_order, Queue& queue) const {
    const auto strides = stridesOf<Arg>(node.shape);
    FactorAxes<mapCapacity(kRankOf<Arg>)> roles;
    for (int n = 0; n < kRankOf<Arg>; ++n) {
      const int axis = nthFastestAxis<Arg>(n);
      if (!contracted[axis]) roles.addFree(node.shape[axis], strides[axis]);
    }
    for (const int pair : pair_order) roles.addContracted(node.shape[axes[pair]], strides[axes[pair]]);
    return asFactor<T>(queue, converted<T>(node.loader(queue)), roles);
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

  NodeOf<Arg> node;
  Shape<Pairs> axes{};
  std::array<bool, kRankOf<Arg>> contracted{};
};

template <typename Pairs, typename A, typename B, typename Kernel>
struct Node<TensorContractionOp<Pairs, A, B, Kernel>> : ComputedNode<TensorContractionOp<Pairs, A, B, Kernel>> {
  using Expr = TensorContractionOp<Pairs, A, B, Kernel>;
  using Scalar = ScalarOf<Expr>;
  static constexpr int kPairs = kLengthOf<Pairs>;
  static_assert(keepsValues<ScalarOf<B>, Scalar>());
  static_assert(kIsRowMajor<A> == kIsRowMajor<B> || kRankOf<B> < 2,
                "The operands have different layouts; convert one with swap_layout().");

  Node(const Expr& expr, Verdict& verdict)
      : a(expr.lhsExpression(), verdict), b(expr.rhsExpression(), verdict), kernel(expr.outputKernel()) {
    if constexpr (kPairs > 0) {
      for (int i = 0; i < kPairs; ++i) {
        a.axes[i] = expr.indices()[i].first;
        b.axes[i] = expr.indices()[i].second;
      }
    }
    a.contracted = verdict.requireAxes(a.axes, a.node.shape, "the left side of a contraction");
    b.contracted = verdict.requireAxes(b.axes, b.node.shape, "the right side of a contraction");
    for (int i = 0; i < kPairs && verdict.ok(); ++i) {
      verdict.require(a.node.shape[a.axes[i]] == b.node.shape[b.axes[i]], "a contraction pairs axis ", a.axes[i],
                      " of ", a.node.shape, " with axis ", b.axes[i], " of ", b.node.shape, ", which differ in length");
    }
    if (!verdict.ok()) return;
    b.listFreeExtents(a.listFreeExtents(this->shape.begin()));
    verdict.requireValid(this->shape, "a contraction");
  }

  void inspect(OperandCheck& check, const Access& /*access*/) const {
    a.node.inspect(check, {Access::Earlier});
    b.node.inspect(check, {Access::Earlier});
  }

  void writeTo(Scalar* output, Queue& queue) const {
    const Index depth = depthOf();
    if (depth == 0) {
      queueFill(queue, Scalar(0), output, this->size());
    } else {
      // The larger operand is the one more worth leaving where it is.
      const auto order = a.node.size() >= b.node.size() ? a.ownOrder() : b.ownOrder();
      const Factor<Scalar> left = a.template factor<Scalar>(order, queue);
      const Factor<Scalar> right = b.template factor<Scalar>(order, queue);
      queueProduct<kBlasTypeOf<Scalar>, Accumulated<Scalar>>(queue, kIsRowMajor<A> ? right : left,
                                                             kIsRowMajor<A> ? left : right, depth, output);
    }
    if constexpr (!std::is_same_v<std::decay_t<Kernel>, NoOpOutputKernel>) {
      using Apply = ApplyOutputKernel<std::decay_t<Kernel>, Scalar, typename Expr::Index>;
      queueForEachIndex(queue, Apply{kernel, output, FastDivisor(fastestSideOf()), {kIsRowMajor<A>}}, this->size());
    }
  }

  Index depthOf() const {
    Index depth = 1;
    for (const Index axis : a.axes) depth *= a.node.shape[axis];
    return depth;
  }

  // The rows of the result, seen as a matrix stored by columns.
  Index fastestSideOf() const {
    Index rows = 1;
    for (int n = 0; n < (kIsRowMajor<A> ? kRankOf<B> : kRankOf<A>)-kPairs; ++n)
      rows *= this->shape[nthFastestAxis<Expr>(n)];
    return rows;
  }

  ContractedOperand<A, kPairs> a;
  ContractedOperand<B, kPairs> b;
  std::decay_t<Kernel> kernel;
};

}  // namespace Eigen::internal::gpu
