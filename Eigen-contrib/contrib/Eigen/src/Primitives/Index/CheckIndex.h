// The assertion on an index that is read from a user's tensor.
#pragma once

#include "../../Runtime/Assert/DeviceAssert.h"
#include "../Pack.h"

namespace Eigen::internal::gpu {

template <typename Integer>
EIGEN_GPU_HOST_DEVICE bool isIndexInto(Integer index, Index extent) {
  return static_cast<std::uint64_t>(+index) < static_cast<std::uint64_t>(extent);
}

// `call` is the user's call of the operation.
template <typename Integer>
EIGEN_GPU_HOST_DEVICE bool checkIndex(Integer index, Index extent, [[maybe_unused]] const Place* call) {
  return EIGEN_GPU_ASSERT_AS("0 <= index && index < extent, index, extent", isIndexInto(index, extent),
                             AssertOrigin{call, AssertedScalar::Call}, index, extent);
}

// Out of line, to keep unrolled loops short. Each file has its own, as it has its own sink for assertions.
template <typename Integer>
static EIGEN_GPU_HOST_DEVICE_OUT_OF_LINE void reportIndex(Integer index, Index extent, const Place* call) {
  checkIndex(index, extent, call);
}

// Gives the index itself, or else reports it and gives the extent.
struct CheckedIndex {
  template <typename Integer>
  EIGEN_GPU_HOST_DEVICE Index operator()(Integer index) const {
    if (isIndexInto(index, extent)) return static_cast<Index>(+index);
    reportIndex(index, extent, call);
    return extent;
  }
  auto fields() const { return referencesTo(extent); }

  Index extent;
  const Place* call;
};

}  // namespace Eigen::internal::gpu
