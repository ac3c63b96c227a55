// The whole numbers from zero, as a tensor with no memory.
#pragma once

#include "../../Lowering/AddedOp.h"
#include "../../Runtime/Errors/Precondition.h"
#if EIGEN_GPU_HAS_KERNELS
#include "../../Lowering/ComputedEvaluator.h"
#endif

namespace Eigen {
namespace internal {
namespace gpu {
template <typename T, int Layout>
struct ArangeOp;
}

template <typename T, int Layout>
struct traits<gpu::ArangeOp<T, Layout>> : gpu::AddedOpTraits<Tensor<T, 1, Layout>, 1, T> {};

namespace gpu {

template <typename T>
struct NumberAt {
  EIGEN_GPU_HOST_DEVICE T operator()(Index index) const { return T(static_cast<typename NumTraits<T>::Real>(index)); }
};

template <typename T, int Layout>
struct ArangeOp : AddedOp<ArangeOp<T, Layout>> {
  explicit ArangeOp(gpu::Index count) : length(count) {}

  Shape<1> measure(ShapeCheck& check) const {
    check.requireValid(Shape<1>{length}, "arange");
    if constexpr (std::is_integral_v<T> && sizeof(T) < sizeof length) {
      constexpr gpu::Index kLargest = (std::numeric_limits<T>::max)();
      check.require(length <= kLargest + 1, "arange of ", length, " numbers has a type that ends at ", kLargest);
    }
    return {check.ok() ? length : 0};
  }

  gpu::Index length;
};

#if EIGEN_GPU_HAS_KERNELS
template <typename T, int Layout>
auto translate(const ArangeOp<T, Layout>& expr, ShapeCheck& check) {
  return translation(mapped<T>(NumberAt<T>(), IndexLoader()), expr.measure(check));
}
#endif

}  // namespace gpu
}  // namespace internal

template <typename T, int Order, typename Device>
struct TensorEvaluator<const internal::gpu::ArangeOp<T, Order>, Device>
    : internal::gpu::AddedOpEvaluator<internal::gpu::ArangeOp<T, Order>, Device> {
  TensorEvaluator(const internal::gpu::ArangeOp<T, Order>& expr, const Device& /*device*/) {
    internal::gpu::ShapeCheck check;
    this->setShape(expr.measure(check));
    if (!check.ok()) internal::gpu::reportViolation(check.cause());
  }

  bool evalSubExprsIfNeeded(T* /*output*/) { return true; }
  template <typename Done>
  void evalSubExprsIfNeededAsync(T* /*output*/, Done done) {
    done(true);
  }
  void cleanup() {}

  EIGEN_GPU_HOST_DEVICE T coeff(DenseIndex index) const { return internal::gpu::NumberAt<T>()(index); }
  EIGEN_GPU_HOST_DEVICE TensorOpCost costPerCoeff(bool /*vectorized*/) const { return TensorOpCost(0, 0, 1); }
};

namespace contrib {

/// 0, 1, ..., n - 1, with no memory. An integer type that cannot hold them all is reported. The layout matters only to
/// `reshape`, and on the CPU devices.
/// @snippet AlongTest.cu arange
/// @ingroup operations
template <typename T, int Layout = ColMajor>
auto arange(Index n) {
  return internal::gpu::ArangeOp<T, Layout>(n);
}

}  // namespace contrib
}  // namespace Eigen
