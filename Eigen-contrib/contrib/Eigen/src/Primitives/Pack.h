// Small arrays that live in registers, and the integer helpers that plans and kernels share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../Runtime/Config.h"

namespace Eigen::internal::gpu {

using Index = std::ptrdiff_t;

template <int Bytes>
using UnsignedOf = std::conditional_t<
    Bytes == 1, std::uint8_t,
    std::conditional_t<Bytes == 2, std::uint16_t, std::conditional_t<Bytes == 4, std::uint32_t, std::uint64_t>>>;

// Index it only with constants, as in an unrolled loop, or it moves to the stack.
template <typename T, int N>
struct Pack {
  static constexpr int kSize = N;
  T items[N];
  EIGEN_GPU_HOST_DEVICE T& operator[](int i) { return items[i]; }
  EIGEN_GPU_HOST_DEVICE const T& operator[](int i) const { return items[i]; }
};

// An unrolled loop. With one step it is no loop at all, because nvcc would hand its pragma to the loop around it.
template <int Count, typename Step>
EIGEN_GPU_HOST_DEVICE void forEachConstant(const Step& step) {
  if constexpr (Count == 1) {
    step(0);
  } else {
    EIGEN_GPU_UNROLL
    for (int i = 0; i < Count; ++i) step(i);
  }
}

template <typename T>
EIGEN_GPU_HOST_DEVICE constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}

template <typename T>
EIGEN_GPU_HOST_DEVICE constexpr T larger(T a, T b) {
  return a < b ? b : a;
}

template <typename T>
EIGEN_GPU_HOST_DEVICE constexpr T clampTo(T x, T low, T high) {
  return smaller(larger(x, low), high);
}

EIGEN_GPU_HOST_DEVICE constexpr Index divideUp(Index n, Index d) { return (n + d - 1) / d; }

EIGEN_GPU_HOST_DEVICE constexpr Index roundUp(Index n, Index unit) { return divideUp(n, unit) * unit; }

// The exponent of the largest power of two up to n; 0 for an n below 1.
constexpr int floorLog2(Index n) { return n <= 1 ? 0 : 63 - __builtin_clzll(static_cast<unsigned long long>(n)); }
constexpr int ceilLog2(Index n) { return n <= 1 ? 0 : floorLog2(n - 1) + 1; }

}  // namespace Eigen::internal::gpu
