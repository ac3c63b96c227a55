// Where each element of a gather comes from, and the check of its index. The CPU devices use it too.
#pragma once

#include "../../Primitives/Index/FastDivisor.h"
#include "../../Runtime/Assert/DeviceAssert.h"

namespace Eigen::internal::gpu {

// In storage order the source is outer x extent x inner, and the result is outer x picks x inner.
struct GatherGeometry {
  FastDivisor inner;
  FastDivisor picks;
  Index extent;
  Index size;

  struct Place {
    Index outer;
    Index pick;
    Index along;
  };

  template <typename Integer>
  EIGEN_GPU_HOST_DEVICE Place placeOf(Integer result_index) const {
    const auto slice = inner.divideAs(result_index);
    const auto line = picks.divideAs(slice.quotient);
    return {line.quotient, line.remainder, slice.remainder};
  }

  template <typename Integer>
  EIGEN_GPU_HOST_DEVICE bool inRange(Integer index) const {
    return static_cast<std::uint64_t>(+index) < static_cast<std::uint64_t>(extent);
  }

  template <typename Integer>
  EIGEN_GPU_HOST_DEVICE Index sourceOf(const Place& place, Integer index) const {
    return (place.outer * extent + static_cast<Index>(+index)) * inner.divisor() + place.along;
  }

  template <typename Integer>
  EIGEN_GPU_HOST_DEVICE bool checkIndex(Integer index, const gpu::Place* call) const {
    return EIGEN_GPU_ASSERT_AS("0 <= index && index < extent, index, extent", inRange(index),
                               AssertOrigin{call, AssertedScalar::Call}, index, extent);
  }
};

}  // namespace Eigen::internal::gpu
