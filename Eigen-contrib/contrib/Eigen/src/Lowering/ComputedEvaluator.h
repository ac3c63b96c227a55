// TensorEvaluator<..., GpuDevice>, for users' own kernels. Eigen's evaluators serve there as they are, but for those
// that would loop on the host or in each thread. These run our kernels first, and then read the result from memory.
#pragma once

#include "AddedOp.h"
#include "Assignment.h"

namespace Eigen {
namespace internal::gpu {

template <typename Expr>
struct ComputedEvaluator : AddedOpEvaluator<Expr, GpuDevice> {
  using Base = AddedOpEvaluator<Expr, GpuDevice>;
  using typename Base::Index;
  using typename Base::PacketReturnType;
  using typename Base::Scalar;
  static constexpr int PacketSize = PacketType<Scalar, GpuDevice>::size;
  enum { PacketAccess = PacketSize > 1 };

  // After a fault in the shapes, which is reported, it is empty.
  ComputedEvaluator(const Expr& expr, const GpuDevice& device) : expr_(expr), device_(&device) {
    ShapeCheck check(&device);
    const auto shape = translate(expr, check).shape;
    valid_ = check.ok() || reportViolation(check.cause());
    this->setShape(valid_ ? shape : Shape<kRankOf<Expr>>{});
  }

  // As in Eigen, it returns false if it has written `output` itself.
  bool evalSubExprsIfNeeded(Scalar* output) {
    const auto bytes = static_cast<std::size_t>(this->dimensions().TotalSize()) * sizeof(Scalar);
    if (valid_ && output == nullptr && result_ == nullptr)
      result_ = static_cast<Scalar*>(device_->allocate_temp(bytes));
    Scalar* target = output != nullptr ? output : result_;
    if (valid_ && target != nullptr) assign(MapLike<Expr, Index>(target, this->dimensions()), expr_, *device_);
    return output == nullptr;
  }

  void cleanup() {
    if (result_ != nullptr) device_->deallocate_temp(std::exchange(result_, nullptr));
  }

  EIGEN_GPU_HOST_DEVICE Scalar coeff(Index index) const { return result_[index]; }

  template <int LoadMode>
  EIGEN_GPU_HOST_DEVICE PacketReturnType packet(Index index) const {
    return ploadt<PacketReturnType, LoadMode>(result_ + index);
  }

  EIGEN_GPU_HOST_DEVICE TensorOpCost costPerCoeff(bool vectorized) const {
    return TensorOpCost(sizeof(Scalar), 0, 0, vectorized, PacketSize);
  }

  EIGEN_GPU_HOST_DEVICE Scalar* data() const { return result_; }

 private:
  Expr expr_;
  const GpuDevice* device_;
  Scalar* result_ = nullptr;
  bool valid_;
};

}  // namespace internal::gpu

// Gives an expression type this evaluator. It follows the head of a template, in the namespace Eigen.
#define EIGEN_GPU_COMPUTED_EVALUATOR(...)                                                                \
  struct TensorEvaluator<const __VA_ARGS__, GpuDevice> : internal::gpu::ComputedEvaluator<__VA_ARGS__> { \
    using internal::gpu::ComputedEvaluator<__VA_ARGS__>::ComputedEvaluator;                              \
  }

}  // namespace Eigen
