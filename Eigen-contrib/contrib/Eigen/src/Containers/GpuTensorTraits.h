// Makes contrib::GpuTensor a leaf of Eigen's expressions. They share it, and read it as a TensorMap.
#pragma once

#include "../Lowering/Executor.h"
#include "../Lowering/Shape.h"

namespace Eigen {
namespace contrib {

template <typename T, int Rank, int Layout = ColMajor>
class GpuTensor;

}  // namespace contrib

namespace internal {
namespace gpu {
template <typename T, int Rank, int Order>
class SharedGpuTensor;
}

template <typename T, int Rank, int Order>
struct traits<gpu::SharedGpuTensor<T, Rank, Order>> : traits<Tensor<T, Rank, Order>> {};

template <typename T, int Rank, int Order>
struct traits<contrib::GpuTensor<T, Rank, Order>> : traits<Tensor<T, Rank, Order>> {};

template <typename T, int Rank, int Order>
struct eval<contrib::GpuTensor<T, Rank, Order>, Dense> {
  using type = const contrib::GpuTensor<T, Rank, Order>&;
};

template <typename T, int Rank, int Order>
struct eval<const contrib::GpuTensor<T, Rank, Order>, Dense> : eval<contrib::GpuTensor<T, Rank, Order>, Dense> {};

namespace gpu {

// Any device may ask for the shape, but only a GPU may go on to the elements.
template <typename View, typename Device>
struct GpuTensorEvaluator : TensorEvaluator<View, Device> {
  template <typename Owner>
  EIGEN_DEVICE_FUNC GpuTensorEvaluator(const Owner& tensor, const Device& device)
      : TensorEvaluator<View, Device>(View(const_cast<typename Owner::Scalar*>(tensor.data()), tensor.dimensions()),
                                      device),
        device_(&device) {}

  template <typename Pointer>
  EIGEN_DEVICE_FUNC bool evalSubExprsIfNeeded(Pointer /*destination*/) {
    static_assert(std::is_same_v<Device, GpuDevice>,
                  "The CPU cannot read or write a GpuTensor: assign with .device(gpu), or copy it with toHost().");
    noteUse();
    return true;
  }

  EIGEN_DEVICE_FUNC void cleanup() { noteUse(); }

  void evalSubExprsIfNeededAsync() = delete;  // hides the one that a thread pool would call

 private:
  // The user's kernel lies between the two calls of this.
  EIGEN_DEVICE_FUNC void noteUse() const {
#if !EIGEN_GPU_DEVICE_PASS
    if constexpr (std::is_same_v<Device, GpuDevice>) {
      StreamUse::run(interfaceOf(*device_),
                     [&](StreamUse& use) { return use.touch(this->data(), !std::is_const_v<View>); });
    }
#endif
  }

  const Device* device_;
};

// Eigen's own version keeps references to its sides as their nested types, which a GpuTensor is not.
template <typename Left, typename Right>
class AssignmentOfGpuTensor : public TensorBase<TensorAssignOp<Left, Right>> {
 public:
  using Traits = traits<TensorAssignOp<Left, Right>>;
  using Scalar = typename Traits::Scalar;
  using RealScalar = typename NumTraits<Scalar>::Real;
  using CoeffReturnType = typename Left::CoeffReturnType;
  using Nested = TensorAssignOp<Left, Right>;
  using StorageKind = typename Traits::StorageKind;
  using Index = typename Traits::Index;
  static constexpr int NumDims = Traits::NumDimensions;

  EIGEN_GPU_HOST_DEVICE AssignmentOfGpuTensor(Left& left, const Right& right) : left_(left), right_(right) {}

  EIGEN_GPU_HOST_DEVICE Left& lhsExpression() const { return left_; }
  EIGEN_GPU_HOST_DEVICE const Right& rhsExpression() const { return right_; }

 private:
  Left& left_;
  const Right& right_;
};

// Leaves a fault in the expression's shapes in `check`.
template <typename Expr>
Shape<kRankOf<Expr>> shapeOnGpu([[maybe_unused]] const Expr& expr, [[maybe_unused]] ShapeCheck& check) {
#if EIGEN_GPU_HAS_KERNELS
  return translate(expr, check).shape;
#else
  static_assert(kNever<Expr>, "An assignment on a GpuDevice needs nvcc, or EigenContrib::Emulator.");
  return {};
#endif
}

}  // namespace gpu
}  // namespace internal

template <typename T, int Rank, int Order, typename Device>
struct TensorEvaluator<contrib::GpuTensor<T, Rank, Order>, Device>
    : internal::gpu::GpuTensorEvaluator<TensorMap<Tensor<T, Rank, Order>>, Device> {
  using internal::gpu::GpuTensorEvaluator<TensorMap<Tensor<T, Rank, Order>>, Device>::GpuTensorEvaluator;
};

template <typename T, int Rank, int Order, typename Device>
struct TensorEvaluator<const contrib::GpuTensor<T, Rank, Order>, Device>
    : internal::gpu::GpuTensorEvaluator<const TensorMap<Tensor<T, Rank, Order>>, Device> {
  using internal::gpu::GpuTensorEvaluator<const TensorMap<Tensor<T, Rank, Order>>, Device>::GpuTensorEvaluator;
};

// Accessors of Eigen's expressions give this type.
template <typename T, int Rank, int Order, typename Device>
struct TensorEvaluator<const internal::gpu::SharedGpuTensor<T, Rank, Order>, Device>
    : TensorEvaluator<const contrib::GpuTensor<T, Rank, Order>, Device> {
  using TensorEvaluator<const contrib::GpuTensor<T, Rank, Order>, Device>::TensorEvaluator;
};

#define EIGEN_GPU_ASSIGNMENT(...)                                                                \
  class TensorAssignOp<__VA_ARGS__> : public internal::gpu::AssignmentOfGpuTensor<__VA_ARGS__> { \
   public:                                                                                       \
    using internal::gpu::AssignmentOfGpuTensor<__VA_ARGS__>::AssignmentOfGpuTensor;              \
  }

template <typename T, int Rank, int Order, typename Right>
EIGEN_GPU_ASSIGNMENT(contrib::GpuTensor<T, Rank, Order>, Right);

template <typename Left, typename T, int Rank, int Order>
EIGEN_GPU_ASSIGNMENT(Left, const contrib::GpuTensor<T, Rank, Order>);

template <typename T, int Rank, int Order, typename U, int OtherRank, int OtherOrder>
EIGEN_GPU_ASSIGNMENT(contrib::GpuTensor<T, Rank, Order>, const contrib::GpuTensor<U, OtherRank, OtherOrder>);

#undef EIGEN_GPU_ASSIGNMENT

}  // namespace Eigen
