// An expression like unaryExpr, whose functor can also ask where the element is.
#pragma once

#include "../../Lowering/AddedOp.h"

namespace Eigen {
namespace internal {
namespace gpu {

// Coordinates cost divisions, so they are worked out only on request.
template <typename Expr>
struct Position {
  EIGEN_GPU_HOST_DEVICE Shape<kRankOf<Expr>> coordinates() const {
    Shape<kRankOf<Expr>> result{};
    Index rest = index;
    EIGEN_GPU_NO_UNROLL
    for (int n = 0; n < kRankOf<Expr>; ++n) {
      const int axis = nthFastestAxis<Expr>(n);
      result[axis] = n + 1 < kRankOf<Expr> ? rest % shape[axis] : rest;
      rest /= shape[axis];
    }
    return result;
  }

  Shape<kRankOf<Expr>> shape;  // a reference that left the kernel could put all its parameters on the stack
  Index index;
};

template <typename Functor, typename Arg>
struct WithPosition {
  EIGEN_GPU_HOST_DEVICE ScalarOf<Arg> operator()(const ScalarOf<Arg>& value, Index index) const {
    return functor(value, Position<Arg>{shape, index});
  }

  Functor functor;
  Shape<kRankOf<Arg>> shape;
};

template <typename Functor, typename Arg>
class IndexedMapOp;

}  // namespace gpu

template <typename Functor, typename Arg>
struct traits<gpu::IndexedMapOp<Functor, Arg>> : gpu::AddedOpTraits<Arg, gpu::kRankOf<Arg>> {};

template <typename Functor, typename Arg>
class gpu::IndexedMapOp : public AddedOp<IndexedMapOp<Functor, Arg>> {
 public:
  IndexedMapOp(const Arg& arg, const Functor& functor) : arg_(arg), functor_(functor) {}

  const Arg& expression() const { return arg_; }
  const Functor& functor() const { return functor_; }

 private:
  typename Arg::Nested arg_;
  Functor functor_;
};

}  // namespace internal

template <typename Functor, typename Arg, typename Device>
struct TensorEvaluator<const internal::gpu::IndexedMapOp<Functor, Arg>, Device>
    : internal::gpu::UnaryOpEvaluator<internal::gpu::IndexedMapOp<Functor, Arg>, Arg, Device> {
  using Base = typename TensorEvaluator::UnaryOpEvaluator;

  TensorEvaluator(const typename Base::XprType& op, const Device& device)
      : Base(op.expression(), device),
        functor_{op.functor(), internal::gpu::toShape<internal::gpu::kRankOf<Arg>>(this->operand_.dimensions())} {
    this->setShape(functor_.shape);
  }

  typename Base::Scalar coeff(typename Base::Index index) const { return functor_(this->operand_.coeff(index), index); }
  TensorOpCost costPerCoeff(bool /*vectorized*/) const {
    return this->operand_.costPerCoeff(false) + TensorOpCost(0, 0, 1);
  }

 private:
  internal::gpu::WithPosition<Functor, Arg> functor_;
};

}  // namespace Eigen
