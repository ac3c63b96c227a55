// HIP's names on CUDA's runtime, so that the tests can run the library's HIP branch on an NVIDIA GPU.
#pragma once

#include <cuda.h>
#include <cuda_fp16.h>  // it declares the names that the macros below take
#include <cuda_runtime.h>

#include <cstdio>

#include "hip_version.h"
// After both.
#include <emulator/include/eigen_gpu_emulator/hip_names.h>

inline hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device) {
  const hipError_t status = cudaGetDeviceProperties(properties, device);
  if (status != hipSuccess) return status;
  std::snprintf(properties->gcnArchName, sizeof properties->gcnArchName, "sm_%d%d:a-feature", properties->major,
                properties->minor);
  return status;
}

inline hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* pointer) {
  cudaPointerAttributes found{};
  // HIP has no contexts. CUDA gives no device pointer on a thread that has not yet made one current.
  int ordinal = 0;
  hipError_t status = cudaGetDevice(&ordinal);
  if (status == hipSuccess) status = cudaSetDevice(ordinal);
  if (status == hipSuccess) status = cudaPointerGetAttributes(&found, pointer);
  *attributes = {found.type, found.device, found.devicePointer, found.hostPointer,
                 found.type == cudaMemoryTypeManaged ? 1 : 0};
  return status;
}

inline hipError_t hipMemGetAddressRange(hipDeviceptr_t* begin, std::size_t* bytes, hipDeviceptr_t pointer) {
  void* function = nullptr;
  const hipError_t status = cudaGetDriverEntryPointByVersion("cuPointerGetAttributes", &function, 12000, 0);
  if (status != hipSuccess) return status;
  hipDeviceptr_t piece = nullptr;
  std::size_t piece_bytes = 0;
  CUpointer_attribute attributes[] = {CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE,
                                      CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR, CU_POINTER_ATTRIBUTE_MAPPING_SIZE};
  void* values[] = {begin, bytes, &piece, &piece_bytes};
  const CUresult result = reinterpret_cast<decltype(&cuPointerGetAttributes)>(function)(
      4, attributes, values, reinterpret_cast<CUdeviceptr>(pointer));
  if (piece_bytes != 0 && piece_bytes < *bytes) *begin = piece, *bytes = piece_bytes;  // HIP knows only the piece
  return static_cast<hipError_t>(result);
}

#if defined(__CUDACC__)
// CUDA keeps the plain names for GPUs that it no longer supports.
#define __shfl(...) __shfl_sync(0xffffffffU, __VA_ARGS__)
#define __shfl_up(...) __shfl_up_sync(0xffffffffU, __VA_ARGS__)
#define __shfl_down(...) __shfl_down_sync(0xffffffffU, __VA_ARGS__)
#define __shfl_xor(...) __shfl_xor_sync(0xffffffffU, __VA_ARGS__)
#define __ballot(...) __ballot_sync(0xffffffffU, __VA_ARGS__)
#endif
