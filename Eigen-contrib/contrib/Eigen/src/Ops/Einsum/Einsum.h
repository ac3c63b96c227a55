// Products over named axes, and batched matrix products.
#pragma once

#include "EinsumOp.h"
#if EIGEN_GPU_HAS_KERNELS
#include "EinsumNode.h"
#endif

namespace Eigen::contrib {

/// The matrix product over the last two axes. The leading ones are a batch, over which an operand repeats where it
/// lacks one or has length 1. An operand of rank 1 is a vector.
/// @snippet EinsumTest.cu matmul
/// @ingroup operations
template <typename A, typename B>
auto matmul(const TensorBase<A, ReadOnlyAccessors>& a, const TensorBase<B, ReadOnlyAccessors>& b) {
  namespace gpu = internal::gpu;
  static_assert(std::is_same_v<gpu::ScalarOf<A>, gpu::ScalarOf<B>>,
                "matmul() takes operands of one scalar type; convert with cast<T>().");
  return gpu::applied(gpu::MatmulOp<gpu::ScalarOf<A>, gpu::kRankOf<A>, gpu::kRankOf<B>>(), a, b);
}

/// The sum of products that NumPy's `subscripts` describe, such as "bhqd,bhkd->bhqk". `Rank` is that of the result.
/// They may have "...", and may leave out "->" and the result.
/// @snippet EinsumTest.cu matmul
/// @ingroup operations
template <int Rank, typename A, typename B>
auto einsum(std::string_view subscripts, const TensorBase<A, ReadOnlyAccessors>& a,
            const TensorBase<B, ReadOnlyAccessors>& b) {
  namespace gpu = internal::gpu;
  static_assert(std::is_same_v<gpu::ScalarOf<A>, gpu::ScalarOf<B>>,
                "einsum() takes operands of one scalar type; convert with cast<T>().");
  using Text = gpu::Subscripts<Rank, gpu::kRankOf<A>, gpu::kRankOf<B>>;
  return gpu::applied(gpu::EinsumOp<gpu::ScalarOf<A>, Rank, gpu::kRankOf<A>, gpu::kRankOf<B>>{{}, Text(subscripts)}, a,
                      b);
}

/// The same for one operand: its axes in another order, its diagonals, and sums.
/// @snippet EinsumTest.cu matmul
/// @ingroup operations
template <int Rank, typename Derived>
auto einsum(std::string_view subscripts, const TensorBase<Derived, ReadOnlyAccessors>& x) {
  namespace gpu = internal::gpu;
  using Op = gpu::EinsumViewOp<gpu::ScalarOf<Derived>, Rank, gpu::kRankOf<Derived>>;
  auto view = gpu::applied(Op{gpu::Subscripts<Rank, gpu::kRankOf<Derived>>(subscripts)}, x);
  if constexpr (Op::kSums) {
    return view.sum(array<int, 2>{0, Rank + 1});
  } else {
    return view;
  }
}

}  // namespace Eigen::contrib
