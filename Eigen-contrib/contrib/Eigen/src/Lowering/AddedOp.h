// What Eigen asks of an expression type and its CPU evaluator, for the ones that we add.
#pragma once

#include "Shape.h"

namespace Eigen::internal::gpu {

// The traits of an expression of this rank that is otherwise like Arg.
template <typename Arg, int Rank, typename Element = ScalarOf<Arg>>
struct AddedOpTraits {
  using Scalar = Element;
  using StorageKind = typename traits<Arg>::StorageKind;
  using Index = typename traits<Arg>::Index;
  using PointerType = Scalar*;
  static constexpr int NumDimensions = Rank;
  static constexpr int Layout = traits<Arg>::Layout;
  enum { Flags = 0 };
};

template <typename Derived>
class AddedOp : public TensorBase<Derived, ReadOnlyAccessors> {
 public:
  using Scalar = typename traits<Derived>::Scalar;
  using RealScalar = typename NumTraits<Scalar>::Real;
  using CoeffReturnType = Scalar;
  using Nested = Derived;
  using StorageKind = typename traits<Derived>::StorageKind;
  using Index = typename traits<Derived>::Index;
};

// An evaluator that gives one coefficient at a time. Derived adds coeff(), and passes on the calls for its operands.
template <typename Expr, typename Device>
struct AddedOpEvaluator {
  using XprType = Expr;
  using Index = typename Expr::Index;
  using Scalar = ScalarOf<Expr>;
  using CoeffReturnType = Scalar;
  using PacketReturnType = typename PacketType<Scalar, Device>::type;
  using Dimensions = DSizes<Index, kRankOf<Expr>>;
  using Storage = StorageMemory<Scalar, Device>;
  using EvaluatorPointerType = typename Storage::Type;
  using TensorBlock = TensorBlockNotImplemented;
  static constexpr int Layout = traits<Expr>::Layout;
  enum { IsAligned = 0, PacketAccess = 0, BlockAccess = 0, PreferBlockAccess = 0, CoordAccess = 0, RawAccess = 0 };

  EIGEN_GPU_HOST_DEVICE const Dimensions& dimensions() const { return dimensions_; }
  EvaluatorPointerType data() const { return nullptr; }

 protected:
  void setShape(const Shape<kRankOf<Expr>>& shape) { dimensions_ = toDimensions<Index>(shape); }

 private:
  Dimensions dimensions_;
};

// The same, with those calls passed on to one operand.
template <typename Expr, typename Operand, typename Device>
struct UnaryOpEvaluator : AddedOpEvaluator<Expr, Device> {
  UnaryOpEvaluator(const Operand& operand, const Device& device) : operand_(operand, device) {}

  bool evalSubExprsIfNeeded(ScalarOf<Expr>* /*output*/) {
    operand_.evalSubExprsIfNeeded(nullptr);
    return true;
  }

  template <typename Done>
  void evalSubExprsIfNeededAsync(ScalarOf<Expr>* /*output*/, Done done) {
    operand_.evalSubExprsIfNeededAsync(nullptr, [done](bool) { done(true); });
  }

  void cleanup() { operand_.cleanup(); }

 protected:
  TensorEvaluator<Operand, Device> operand_;
};

}  // namespace Eigen::internal::gpu
