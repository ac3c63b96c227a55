// Which compiler this is, and the qualifiers that differ between compilers.
#pragma once

#if defined(EIGEN_USE_HIP) || defined(__HIPCC__)
#error "Eigen-contrib has no HIP back end yet: build with nvcc, or link EigenContrib::Emulator."
#endif

#include <cuda_runtime.h>

#if defined(__NVCC__) && defined(__CUDACC__) && !defined(__CUDACC_RELAXED_CONSTEXPR__)
#error "Pass --expt-relaxed-constexpr, or link EigenContrib::Tensor: without it nvcc silently drops some kernels' work."
#endif

// A plain compiler with the real runtime can use the devices, but cannot compile a kernel.
#if defined(__CUDACC__) || defined(EIGEN_GPU_EMULATOR)
#define EIGEN_GPU_HAS_KERNELS 1
#else
#define EIGEN_GPU_HAS_KERNELS 0
#endif

#if defined(__CUDA_ARCH__)
#define EIGEN_GPU_DEVICE_PASS 1
#define EIGEN_GPU_UNROLL _Pragma("unroll")
#define EIGEN_GPU_UNROLL_BY_8 _Pragma("unroll 8")
#define EIGEN_GPU_NO_UNROLL _Pragma("unroll 1")
#else
#define EIGEN_GPU_DEVICE_PASS 0
#define EIGEN_GPU_UNROLL
#define EIGEN_GPU_UNROLL_BY_8
#define EIGEN_GPU_NO_UNROLL
#endif

#if defined(__CUDACC__)
#define EIGEN_GPU_DEVICE __device__ __forceinline__
#define EIGEN_GPU_HOST_DEVICE __host__ __device__ __forceinline__
#else
#define EIGEN_GPU_DEVICE inline
#define EIGEN_GPU_HOST_DEVICE inline
#endif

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

}  // namespace Eigen::internal::gpu
