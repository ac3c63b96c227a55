// Scaled dot-product attention.
#pragma once

#include <optional>

#include "AttentionOp.h"
#if EIGEN_GPU_HAS_KERNELS
#include "AttentionNode.h"
#endif

namespace Eigen::contrib {

/// The options of attention().
/// @snippet AttentionTest.cu attention
/// @ingroup operations
struct AttentionOptions {
  /// Hides later keys from each query. The last query sees the last key, as decoding with a cache needs.
  bool causal = false;
  /// The factor of the products. Without one, it is one over the square root of the depth.
  std::optional<double> scale = std::nullopt;
};

/// softmax(q k' scale) v, on tensors of shape (batch, heads, length, depth). The values may have a depth of their
/// own, and keys and values repeat over a batch or heads of length 1. A query that sees no key gives zeros, and a
/// hidden key has no effect, even if it holds NaN. No scores are stored.
/// @snippet AttentionTest.cu attention
/// @ingroup operations
template <typename Q, typename K, typename V>
auto attention(const TensorBase<Q, ReadOnlyAccessors>& q, const TensorBase<K, ReadOnlyAccessors>& k,
               const TensorBase<V, ReadOnlyAccessors>& v, const AttentionOptions& options = {}) {
  namespace gpu = internal::gpu;
  return gpu::attended(options, q, k, v);
}

/// The same, with a mask that is added to the scaled scores. Its axes are the last ones of (batch, heads, queries,
/// keys), and it repeats over those that it lacks or has with length 1.
/// @snippet AttentionTest.cu attention
/// @ingroup operations
template <typename Q, typename K, typename V, typename Mask>
auto attention(const TensorBase<Q, ReadOnlyAccessors>& q, const TensorBase<K, ReadOnlyAccessors>& k,
               const TensorBase<V, ReadOnlyAccessors>& v, const TensorBase<Mask, ReadOnlyAccessors>& mask,
               const AttentionOptions& options = {}) {
  namespace gpu = internal::gpu;
  return gpu::attended(options, q, k, v, mask);
}

}  // namespace Eigen::contrib
