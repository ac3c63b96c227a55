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

// With an extent of one for each reduced axis, like NumPy's keepdims.
template <typename Derived>
auto keepAxes(const TensorBase<Derived, ReadOnlyAccessors>& reduced) {
  return internal::gpu::restored<false>(static_cast<const Derived&>(reduced));
}

// Repeated along the reduced axes, to the shape of the tensor that was reduced.
template <typename Derived>
auto spread(const TensorBase<Derived, ReadOnlyAccessors>& reduced) {
  return internal::gpu::restored<true>(static_cast<const Derived&>(reduced));
}

}  // namespace contrib
}  // namespace Eigen
