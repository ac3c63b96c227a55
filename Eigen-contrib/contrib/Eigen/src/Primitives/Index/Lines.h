// A tensor seen as lines along one axis.
#pragma once

#include "../Tuple.h"
#include "FastDivisor.h"

namespace Eigen::internal::gpu {

// In storage order the tensor is outer x length x inner, and its lines are numbered as outer x inner.
struct Lines {
  EIGEN_GPU_HOST_DEVICE Index step() const { return inner.divisor(); }
  EIGEN_GPU_HOST_DEVICE Index size() const { return count * length; }

  // The flat index of element i of a line.
  EIGEN_GPU_HOST_DEVICE Index at(Index line, Index i) const {
    if (step() == 1) return line * length + i;
    const FastDivisor::Result place = inner.divide(line);
    return (place.quotient * length + i) * step() + place.remainder;
  }

  struct Place {
    Index line, i;
  };

  // The inverse of at().
  EIGEN_GPU_HOST_DEVICE Place placeOf(Index index, const FastDivisor& by_length) const {
    const FastDivisor::Result slice = step() == 1 ? FastDivisor::Result{index, 0} : inner.divide(index);
    const FastDivisor::Result outer = by_length.divide(slice.quotient);
    return {outer.quotient * step() + slice.remainder, outer.remainder};
  }

  Lines withLength(Index other) const { return {count, other, inner}; }
  Lines contiguous() const { return {count, length, {}}; }
  auto fields() const { return referencesTo(count, length, inner); }

  Index count = 0;
  Index length = 0;
  FastDivisor inner;
};

}  // namespace Eigen::internal::gpu
