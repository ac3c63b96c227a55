// Operations whose size depends on the data. They cannot be expressions, so they wait, and return a tensor.
#pragma once

#include <numeric>

#include "../Containers/GpuTensor.h"
#include "../Ops/Arange/Arange.h"
#include "../Ops/Sort/Sort.h"
#include "CompressOp.h"
#if EIGEN_GPU_HAS_KERNELS
#include "CompressNode.h"
#endif

namespace Eigen {
namespace internal::gpu {

// An expression of rank 1 in a new tensor, which is empty after a failure.
template <typename Device, typename Expr>
auto evaluatedOn([[maybe_unused]] const Device& device, const Expr& expr) {
  if constexpr (std::is_same_v<Device, GpuDevice>) {
    return contrib::GpuTensor<ScalarOf<Expr>, 1, traits<Expr>::Layout>(device, expr);
  } else {
    return Tensor<ScalarOf<Expr>, 1, traits<Expr>::Layout>(expr);
  }
}

template <typename Device, typename Derived, typename Flags>
auto flaggedElements(const Device& device, const AnyTensor<Derived>& x, const Flags& flags) {
  const FlagChunks chunks(flags.size());
  const auto counts = evaluatedOn(device, applied(CountFlagsOp{chunks}, flags));
  const auto total = [](const auto& host) { return std::accumulate(host.data(), host.data() + host.size(), Index{0}); };
  CompressOp<ScalarOf<Derived>> op{chunks, 0};
  if constexpr (std::is_same_v<Device, GpuDevice>) {
    op.flagged = total(counts.toHost());
  } else {
    op.flagged = total(counts);
  }
  // With nothing flagged there may have been a fault in x, which has had its report.
  using Result = decltype(evaluatedOn(device, applied(op, x, flags, counts)));
  if constexpr (std::is_same_v<Device, GpuDevice>) {
    if (op.flagged == 0) return Result(device);
  } else {
    if (op.flagged == 0) return Result();
  }
  return evaluatedOn(device, applied(op, x, flags, counts));
}

}  // namespace internal::gpu

namespace contrib {

/// The elements of `x` at which `mask`, of the same shape, is not zero, in storage order. It waits for the device, and
/// so cannot be captured. The result has rank 1: a GpuTensor, or on a CPU device a Tensor. After a failure it is empty.
/// @snippet CompressTest.cu compress
/// @ingroup operations
template <typename Device, typename Derived, typename Mask>
auto compress(const Device& device, const TensorBase<Derived, ReadOnlyAccessors>& x,
              const TensorBase<Mask, ReadOnlyAccessors>& mask, internal::gpu::Caller caller = internal::gpu::Caller()) {
  namespace gpu = internal::gpu;
  const gpu::InStatement statement(caller);
  const auto flags =
      gpu::evaluatedOn(device, gpu::applied(gpu::FlattenOp<bool>(), mask.unaryExpr(gpu::IsNonzero()), x));
  return gpu::flaggedElements(device, x, flags);
}

/// The flat indices, in storage order, at which `mask` is not zero. It waits, and returns what compress() does.
/// @snippet CompressTest.cu compress
/// @ingroup operations
template <typename Device, typename Mask>
auto nonzero(const Device& device, const TensorBase<Mask, ReadOnlyAccessors>& mask,
             internal::gpu::Caller caller = internal::gpu::Caller()) {
  namespace gpu = internal::gpu;
  const gpu::InStatement statement(caller);
  const auto flags = gpu::evaluatedOn(device, gpu::applied(gpu::FlattenOp<bool>(), mask.unaryExpr(gpu::IsNonzero())));
  return gpu::flaggedElements(device, contrib::arange<Index, internal::traits<Mask>::Layout>(flags.size()), flags);
}

/// The different elements of `x`, sorted. All NaNs count as one, and so do -0 and 0. It waits, and returns what
/// compress() does.
/// @snippet CompressTest.cu compress
/// @ingroup operations
template <typename Device, typename Derived>
auto unique(const Device& device, const TensorBase<Derived, ReadOnlyAccessors>& x,
            internal::gpu::Caller caller = internal::gpu::Caller()) {
  namespace gpu = internal::gpu;
  using T = gpu::ScalarOf<Derived>;
  const gpu::InStatement statement(caller);
  const auto sorted = gpu::evaluatedOn(device, contrib::sort(gpu::applied(gpu::FlattenOp<T>(), x), 0));
  return gpu::flaggedElements(device, sorted, gpu::evaluatedOn(device, gpu::applied(gpu::StartsRunOp<T>(), sorted)));
}

}  // namespace contrib
}  // namespace Eigen
