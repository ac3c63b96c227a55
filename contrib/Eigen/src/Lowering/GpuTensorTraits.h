// Makes contrib::GpuTensor a leaf of Eigen's expressions. They refer to it as to a Tensor, and read it as a TensorMap.
#pragma once

#include "Executor.h"
#include "Shape.h"

namespace Eigen {
namespace contrib {

template <typename T, int Rank, int Layout = ColMajor>
class GpuTensor;

}  // namespace contrib

namespace internal {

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
                                      device) {}

  template <typename Pointer>
  EIGEN_DEVICE_FUNC bool evalSubExprsIfNeeded(Pointer /*destination*/) {
    static_assert(std::is_same_v<Device, GpuDevice>,
                  "The CPU cannot read or write a GpuTensor: assign with .device(gpu), or copy it with toHost().");
    return true;
  }

  void evalSubExprsIfNeededAsync() = delete;  // hides the one that a thread pool would call
};

// Leaves a fault in the expression's shapes in `verdict`.
template <typename Expr>
Shape<kRankOf<Expr>> shapeOnGpu([[maybe_unused]] const Expr& expr, [[maybe_unused]] Verdict& verdict) {
#if EIGEN_GPU_HAS_KERNELS
  return NodeOf<Expr>(expr, verdict).shape;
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

}  // namespace Eigen
