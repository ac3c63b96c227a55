// Gives a reduction its axes back. The argument is a reduction, or a coefficient-wise expression of one; the axes are
// those of the first reduction in it.
#pragma once

#include "RestoreOp.h"

namespace Eigen {
namespace internal::gpu {

template <bool Repeats, typename Derived>
auto restored(const Derived& reduced) {
  constexpr bool kFound = !std::is_same_v<ReductionOf<Derived>, NoReduction>;
  static_assert(kFound, "keepAxes() and spread() take a reduction, or a coefficient-wise expression of one.");
  if constexpr (kFound) return RestoreOp<Repeats, const Derived>(reduced);
}

}  // namespace internal::gpu

namespace contrib {

/// A reduction with an extent of one for each reduced axis, like NumPy's keepdims. It also takes a coefficient-wise
/// expression of a reduction, and uses the axes of the first one in it.
/// @snippet ReferenceTest.cu spread
/// @ingroup operations
template <typename Derived>
auto keepAxes(const TensorBase<Derived, ReadOnlyAccessors>& reduced) {
  return internal::gpu::restored<false>(static_cast<const Derived&>(reduced));
}

/// A reduction, repeated along its reduced axes to the shape of the tensor that was reduced. It takes what keepAxes()
/// does.
/// @snippet ReferenceTest.cu spread
/// @ingroup operations
template <typename Derived>
auto spread(const TensorBase<Derived, ReadOnlyAccessors>& reduced) {
  return internal::gpu::restored<true>(static_cast<const Derived&>(reduced));
}

}  // namespace contrib
}  // namespace Eigen
