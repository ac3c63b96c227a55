// CUDA's keywords, built-in variables and intrinsics, for a plain C++ compiler.
#pragma once

#include <cmath>
#include <cstring>
#include <type_traits>

#include "launch.h"

#define __host__
#define __device__
#define __global__
#define __constant__
#define __grid_constant__
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
// Blocks run one after another, so one copy of each variable serves them all.
#define __shared__ thread_local

#pragma GCC visibility push(default)
extern uint3 threadIdx;
extern uint3 blockIdx;
extern dim3 blockDim;
extern dim3 gridDim;
extern int warpSize;
#pragma GCC visibility pop

#define EIGEN_GPU_EMULATOR_VECTORS(name, T)                  \
  struct alignas(2 * sizeof(T)) name##2 {                    \
    T x, y;                                                  \
  };                                                         \
  struct alignas(16) name##4 {                               \
    T x, y, z, w;                                            \
  };                                                         \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; } \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
EIGEN_GPU_EMULATOR_VECTORS(int, int)
EIGEN_GPU_EMULATOR_VECTORS(uint, unsigned)
EIGEN_GPU_EMULATOR_VECTORS(float, float)
EIGEN_GPU_EMULATOR_VECTORS(double, double)
#undef EIGEN_GPU_EMULATOR_VECTORS

namespace Eigen::internal::emulator {

template <typename T>
T shuffle(std::uint64_t mask, T value, int source_lane) {
  static_assert(std::is_trivially_copyable_v<T> && sizeof(T) <= 8, "A shuffle moves at most eight bytes.");
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof(T));
  bits = exchange(mask, bits, source_lane).value;
  std::memcpy(&value, &bits, sizeof(T));
  return value;
}

// A lane that names a source outside its own section of `width` lanes keeps its value.
inline int withinSection(int source_lane, int width) {
  return source_lane >= 0 && source_lane / width == laneIndex() / width ? source_lane : laneIndex();
}

// Only one emulated thread runs at a time, so a plain update is atomic.
template <typename T, typename Value>
T replace(T* address, Value value) {
  const T old = *address;
  *address = static_cast<T>(value);
  return old;
}

template <typename T>
T wrappingSum(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<std::make_unsigned_t<T>>(a) + static_cast<std::make_unsigned_t<T>>(b));
  } else {
    return a + b;
  }
}

}  // namespace Eigen::internal::emulator

inline void __syncthreads(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  Eigen::internal::emulator::barrier(false, file, line);
}
inline int __syncthreads_count(int predicate, const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  return Eigen::internal::emulator::barrier(predicate != 0, file, line);
}
inline int __syncthreads_or(int predicate, const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  return Eigen::internal::emulator::barrier(predicate != 0, file, line) != 0 ? 1 : 0;
}
inline int __syncthreads_and(int predicate, const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  return Eigen::internal::emulator::barrier(predicate == 0, file, line) == 0 ? 1 : 0;
}
inline void __syncwarp(std::uint64_t mask = ~std::uint64_t{0}) { Eigen::internal::emulator::exchange(mask, 0, 0); }
inline void __threadfence_block() {}
inline void __threadfence() {}
inline void __threadfence_system() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
[[noreturn]] inline void __trap() { Eigen::internal::emulator::fault(cudaErrorLaunchFailure, "a thread trapped"); }

template <typename T>
T __shfl_sync(std::uint64_t mask, T value, int lane, int width = warpSize) {
  using namespace Eigen::internal::emulator;
  return shuffle(mask, value, laneIndex() / width * width + (lane & (width - 1)));
}
template <typename T>
T __shfl_up_sync(std::uint64_t mask, T value, unsigned delta, int width = warpSize) {
  using namespace Eigen::internal::emulator;
  return shuffle(mask, value, withinSection(laneIndex() - static_cast<int>(delta), width));
}
template <typename T>
T __shfl_down_sync(std::uint64_t mask, T value, unsigned delta, int width = warpSize) {
  using namespace Eigen::internal::emulator;
  return shuffle(mask, value, withinSection(laneIndex() + static_cast<int>(delta), width));
}
template <typename T>
T __shfl_xor_sync(std::uint64_t mask, T value, int bits, int width = warpSize) {
  using namespace Eigen::internal::emulator;
  const int source = laneIndex() ^ bits;
  return shuffle(mask, value, source / width <= laneIndex() / width ? source : laneIndex());
}

inline std::uint64_t __ballot_sync(std::uint64_t mask, int predicate) {
  return Eigen::internal::emulator::exchange(mask, predicate != 0 ? 1 : 0, 0).ballot;
}
inline int __any_sync(std::uint64_t mask, int predicate) { return __ballot_sync(mask, predicate) != 0 ? 1 : 0; }
inline int __all_sync(std::uint64_t mask, int predicate) {
  return __ballot_sync(mask, predicate == 0 ? 1 : 0) == 0 ? 1 : 0;
}

#define EIGEN_GPU_EMULATOR_ATOMIC(name, result)                   \
  template <typename T>                                           \
  T name(T* address, std::common_type_t<T> value) {               \
    return Eigen::internal::emulator::replace(address, (result)); \
  }
EIGEN_GPU_EMULATOR_ATOMIC(atomicAdd, Eigen::internal::emulator::wrappingSum(*address, value))
EIGEN_GPU_EMULATOR_ATOMIC(atomicSub, static_cast<unsigned>(*address) - static_cast<unsigned>(value))
EIGEN_GPU_EMULATOR_ATOMIC(atomicExch, value)
EIGEN_GPU_EMULATOR_ATOMIC(atomicMin, value < *address ? value : *address)
EIGEN_GPU_EMULATOR_ATOMIC(atomicMax, value > *address ? value : *address)
EIGEN_GPU_EMULATOR_ATOMIC(atomicAnd, value&* address)
EIGEN_GPU_EMULATOR_ATOMIC(atomicOr, value | *address)
EIGEN_GPU_EMULATOR_ATOMIC(atomicXor, value ^ *address)
EIGEN_GPU_EMULATOR_ATOMIC(atomicInc, *address >= value ? 0 : *address + 1)
#undef EIGEN_GPU_EMULATOR_ATOMIC

template <typename T>
T atomicCAS(T* address, std::common_type_t<T> expected, std::common_type_t<T> value) {
  return Eigen::internal::emulator::replace(address, *address == expected ? value : *address);
}

template <typename T>
T __ldg(const T* address) {
  return *address;
}
inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline int __popcll(unsigned long long bits) { return __builtin_popcountll(bits); }
inline int __ffs(int bits) { return __builtin_ffs(bits); }
inline int __clz(int bits) { return bits == 0 ? 32 : __builtin_clz(static_cast<unsigned>(bits)); }
inline float rsqrtf(float x) { return 1.0f / std::sqrt(x); }

// Kernels call these without a namespace.
using std::isfinite;
using std::isinf;
using std::isnan;
