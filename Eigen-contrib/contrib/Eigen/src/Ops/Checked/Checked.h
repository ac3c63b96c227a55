// Assertions on data. They pass their operand through, inside the kernel that reads it.
#pragma once

#include "../../Runtime/Assert/DeviceAssert.h"
#include "IndexedMapOp.h"
#if EIGEN_GPU_HAS_KERNELS
#include "IndexedMapNode.h"
#endif

namespace Eigen {
namespace internal::gpu {

#if defined(EIGEN_GPU_NO_DEVICE_ASSERTS)
template <typename... Ignored>
EIGEN_GPU_HOST_DEVICE void reportElement(const Ignored&... /*ignored*/) {}
#else
// Out of line, or an unrolled loop would work out the coordinates once for each of its elements. Each file has its own,
// as it has its own sink for assertions.
template <typename T, typename Where>
static EIGEN_GPU_HOST_DEVICE_OUT_OF_LINE void reportElement(const char* text, const char* function, const Place* call,
                                                            T value, Where where) {
  assertHolds(text, __FILE__, function, __LINE__, false, AssertOrigin{call, AssertedScalar::Call}, value,
              where.coordinates());
}
#endif

template <typename Predicate>
struct CheckPredicate {
  template <typename T, typename Where>
  EIGEN_GPU_HOST_DEVICE T operator()(const T& value, const Where& where) const {
    if (!predicate(value)) reportElement("predicate(value), value, coordinates", "checked", call, value, where);
    return value;
  }
  auto fields() const { return referencesTo(predicate); }

  Predicate predicate;
  const Place* call;
};

template <typename T>
EIGEN_GPU_HOST_DEVICE bool isFinite([[maybe_unused]] const T& value) {
  if constexpr (NumTraits<T>::IsComplex) {
    return isFinite(value.real()) && isFinite(value.imag());
  } else if constexpr (NumTraits<T>::IsInteger) {
    return true;
  } else {
    using Real = std::conditional_t<sizeof(T) <= sizeof(float), float, T>;
    return isFiniteReal(static_cast<Real>(value));
  }
}

struct CheckFinite {
  template <typename T, typename Where>
  EIGEN_GPU_HOST_DEVICE T operator()(const T& value, const Where& where) const {
    if (!isFinite(value)) reportElement("isfinite(value), value, coordinates", "checkFinite", call, value, where);
    return value;
  }
  static Tuple<> fields() { return {}; }

  const Place* call;
};

}  // namespace internal::gpu

namespace contrib {

/// x itself. An element for which `predicate` is false is reported with its coordinates, as a failed assertion.
/// @snippet ReferenceTest.cu checked
/// @ingroup operations
template <typename Derived, typename Predicate>
auto checked(const TensorBase<Derived, ReadOnlyAccessors>& x, const Predicate& predicate,
             internal::gpu::Caller caller = internal::gpu::Caller()) {
  using Check = internal::gpu::CheckPredicate<Predicate>;
  return internal::gpu::IndexedMapOp<Check, const Derived>(static_cast<const Derived&>(x),
                                                           Check{predicate, internal::gpu::launchLog().intern(caller)});
}

/// x itself. A NaN or an infinity is reported with its coordinates, as a failed assertion.
/// @snippet ReferenceTest.cu checked
/// @ingroup operations
template <typename Derived>
auto checkFinite(const TensorBase<Derived, ReadOnlyAccessors>& x,
                 internal::gpu::Caller caller = internal::gpu::Caller()) {
  return internal::gpu::IndexedMapOp<internal::gpu::CheckFinite, const Derived>(
      static_cast<const Derived&>(x), {internal::gpu::launchLog().intern(caller)});
}

}  // namespace contrib
}  // namespace Eigen
