// The product of floating-point numbers. The product of a part of the elements may leave the range of the type although
// the whole does not, or be multiplied by zero later, so partial results have an exponent of their own.
#pragma once

#include "Reducers.h"

namespace Eigen::internal::gpu {

template <typename Mantissa, typename Output>
struct Product {
  using Accumulator = Scaled<Mantissa>;
  using Result = Output;
  using Working = std::conditional_t<sizeof(Output) <= sizeof(float), float, Output>;
  static constexpr bool kMerges = true;
  static constexpr bool kRounds = false;

  EIGEN_GPU_HOST_DEVICE Accumulator identity() const { return {Mantissa(1), 0}; }
  EIGEN_GPU_HOST_DEVICE void add(Accumulator& accumulator, const Output& element, Index /*position*/) const {
    merge(accumulator, {static_cast<Mantissa>(static_cast<Working>(element)), 0});
  }
  EIGEN_GPU_HOST_DEVICE void merge(Accumulator& accumulator, const Accumulator& other) const {
    accumulator = accumulator.times(other);
  }
  EIGEN_GPU_HOST_DEVICE Result finish(const Accumulator& accumulator, const ReducedCount& /*shape*/) const {
    return narrowed<Result>(static_cast<Working>(accumulator.value()));
  }
};

}  // namespace Eigen::internal::gpu
