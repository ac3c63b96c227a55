// HIP's runtime, and its language of kernels.
#pragma once

#include "../cuda_runtime.h"
#include "hip_runtime_api.h"

// These name no lanes: the whole warp takes part.
template <typename T>
T __shfl(T value, int lane, int width = warpSize) {
  return __shfl_sync(~std::uint64_t{0}, value, lane, width);
}
template <typename T>
T __shfl_up(T value, unsigned delta, int width = warpSize) {
  return __shfl_up_sync(~std::uint64_t{0}, value, delta, width);
}
template <typename T>
T __shfl_down(T value, unsigned delta, int width = warpSize) {
  return __shfl_down_sync(~std::uint64_t{0}, value, delta, width);
}
template <typename T>
T __shfl_xor(T value, int bits, int width = warpSize) {
  return __shfl_xor_sync(~std::uint64_t{0}, value, bits, width);
}
inline std::uint64_t __ballot(int predicate) { return __ballot_sync(~std::uint64_t{0}, predicate); }
inline int __any(int predicate) { return __any_sync(~std::uint64_t{0}, predicate); }
inline int __all(int predicate) { return __all_sync(~std::uint64_t{0}, predicate); }
