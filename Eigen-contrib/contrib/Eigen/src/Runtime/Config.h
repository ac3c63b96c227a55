// Which runtime and compiler these are, and the qualifiers that differ between compilers.
#pragma once

// The runtime is HIP's or CUDA's, whichever compiler builds the file.
#if defined(EIGEN_USE_HIP) || defined(__HIP__)
#define EIGEN_GPU_WITH_HIP 1
#define EIGEN_GPU_VENDOR(name) hip##name
#include <hip/hip_runtime.h>
#include <hip/hip_version.h>
#else
#define EIGEN_GPU_WITH_HIP 0
#define EIGEN_GPU_VENDOR(name) cuda##name
#include <cuda_runtime.h>
#endif

#if defined(__NVCC__) && defined(__CUDACC__) && !defined(__CUDACC_RELAXED_CONSTEXPR__)
#error "Pass --expt-relaxed-constexpr, or link EigenContrib::Tensor: without it nvcc silently drops some kernels' work."
#endif

#if defined(__CUDACC__) || defined(__HIP__)
#define EIGEN_GPU_COMPILER 1
#else
#define EIGEN_GPU_COMPILER 0
#endif

// A plain compiler with the real runtime can use the devices, but cannot compile a kernel.
#if EIGEN_GPU_COMPILER || defined(EIGEN_GPU_EMULATOR)
#define EIGEN_GPU_HAS_KERNELS 1
#else
#define EIGEN_GPU_HAS_KERNELS 0
#endif

// The generation of NVIDIA's GPUs whose own instructions this pass may use. A HIP build uses none.
#if defined(__CUDA_ARCH__) && !EIGEN_GPU_WITH_HIP
#define EIGEN_GPU_NVIDIA_ARCH __CUDA_ARCH__
#else
#define EIGEN_GPU_NVIDIA_ARCH 0
#endif

#if defined(__CUDA_ARCH__) || (defined(__HIP__) && defined(__HIP_DEVICE_COMPILE__))
#define EIGEN_GPU_DEVICE_PASS 1
#define EIGEN_GPU_UNROLL _Pragma("unroll")
#define EIGEN_GPU_NO_UNROLL _Pragma("unroll 1")
#else
#define EIGEN_GPU_DEVICE_PASS 0
#define EIGEN_GPU_UNROLL
#define EIGEN_GPU_NO_UNROLL
#endif

#if defined(__HIP__)
// In a function for the device alone, clang refuses host functions even where they are not called, as in decltype.
#define EIGEN_GPU_DEVICE __host__ __device__ __forceinline__
#define EIGEN_GPU_HOST_DEVICE __host__ __device__ __forceinline__
#elif defined(__CUDACC__)
#define EIGEN_GPU_DEVICE __device__ __forceinline__
#define EIGEN_GPU_HOST_DEVICE __host__ __device__ __forceinline__
#else
#define EIGEN_GPU_DEVICE inline
#define EIGEN_GPU_HOST_DEVICE inline
#endif

#if defined(__HIP__)
#define EIGEN_GPU_OUT_OF_LINE __attribute__((noinline))  // ROCm 5.2 defines __noinline__ as nothing
#else
#define EIGEN_GPU_OUT_OF_LINE __noinline__
#endif

#if defined(__HIP__) || defined(__CUDACC__)
#define EIGEN_GPU_HOST_DEVICE_OUT_OF_LINE __host__ __device__ EIGEN_GPU_OUT_OF_LINE
#else
#define EIGEN_GPU_HOST_DEVICE_OUT_OF_LINE
#endif

// For host code that is worth one copy in a program. Inlining it at each use would only slow the compiler.
#if defined(__clang__)
#define EIGEN_GPU_SHARED __attribute__((noinline))
#else
#define EIGEN_GPU_SHARED __attribute__((noinline, noclone))
#endif

// The same for code that seldom runs, which is optimised for size.
#define EIGEN_GPU_COLD EIGEN_GPU_SHARED __attribute__((cold))

// For a call whose report looks for the user's statement on the stack, where a tail call would have left no trace of
// it.
#define EIGEN_GPU_IN_CALLER __attribute__((always_inline))

// Marks a kernel's parameter as read in place. Otherwise indexing into it may copy it to each thread's stack.
#if defined(__CUDACC__) && (!defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700)
#define EIGEN_GPU_IN_PLACE const __grid_constant__
#else
#define EIGEN_GPU_IN_PLACE const
#endif

// For functions that own process-wide state, so that shared libraries built with hidden visibility share it.
#define EIGEN_GPU_ONE_PER_PROCESS __attribute__((visibility("default"))) inline

#if defined(EIGEN_GPU_NO_RUNTIME_CHECKS) && !defined(EIGEN_GPU_NO_DEVICE_ASSERTS)
#define EIGEN_GPU_NO_DEVICE_ASSERTS
#endif

namespace Eigen::internal::gpu {

#if defined(EIGEN_GPU_NO_RUNTIME_CHECKS)
constexpr bool kChecksEnabled = false;
#else
constexpr bool kChecksEnabled = true;
#endif

#if defined(__HIP__)
// Hides HIP's own, which in a kernel is a loop over bytes.
template <typename To, typename From>
EIGEN_GPU_HOST_DEVICE void memcpy(To* to, const From* from, size_t bytes) {
  __builtin_memcpy(static_cast<void*>(to), static_cast<const void*>(from), bytes);
}
#endif

}  // namespace Eigen::internal::gpu
