// An expression like unaryExpr, whose functor can also ask where the element is.
#pragma once

#include "../../Lowering/AddedOp.h"

namespace Eigen {
namespace internal {
namespace gpu {

// Coordinates cost divisions, so they are worked out only on request.
template <int Rank, bool RowMajorOrder>
struct Position {
  EIGEN_GPU_HOST_DEVICE Shape<Rank> coordinates() const {
    Shape<Rank> result{};
    Index rest = index;
    EIGEN_GPU_NO_UNROLL
    for (int n = 0; n < Rank; ++n) {
      const int axis = RowMajorOrder ? Rank - 1 - n : n;
      result[axis] = n + 1 < Rank ? rest % shape[axis] : rest;
      rest /= shape[axis];
    }
    return result;
  }

  Shape<Rank> shape;  // a reference that left the kernel could put all its parameters on the stack
  Index index;
};

template <typename Functor, int Rank, bool RowMajorOrder>
struct WithPosition {
  template <typename T>
  EIGEN_GPU_HOST_DEVICE T operator()(const T& value, Index index) const {
    return functor(value, Position<Rank, RowMajorOrder>{shape, index});
  }
  auto fields() const { return referencesTo(functor, shape); }

  Functor functor;
  Shape<Rank> shape;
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
  internal::gpu::WithPosition<Functor, internal::gpu::kRankOf<Arg>, internal::gpu::kIsRowMajor<Arg>> functor_;
};

}  // namespace Eigen
