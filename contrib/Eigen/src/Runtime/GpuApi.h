// The runtime's calls under names that are the same on every platform. They are functions, not macros, so that the
// text of a check reads the same everywhere. Each takes its own failure out of the runtime's last-error slot.
#pragma once

#include <cuda.h>

#include <atomic>
#include <cstdint>

#include "Check.h"

#define EIGEN_GPU_FORWARD(call) ::Eigen::internal::gpu::noteStatus((call), __func__)

namespace Eigen {
inline namespace gpu_api {

inline gpuError_t gpuGetLastError() { return EIGEN_GPU_FORWARD(cudaGetLastError()); }
inline gpuError_t gpuPeekAtLastError() { return cudaPeekAtLastError(); }

inline gpuError_t gpuGetDeviceCount(int* count) { return EIGEN_GPU_FORWARD(cudaGetDeviceCount(count)); }
inline gpuError_t gpuGetDevice(int* device) { return EIGEN_GPU_FORWARD(cudaGetDevice(device)); }
inline gpuError_t gpuSetDevice(int device) { return EIGEN_GPU_FORWARD(cudaSetDevice(device)); }
inline gpuError_t gpuDeviceSynchronize() { return EIGEN_GPU_FORWARD(cudaDeviceSynchronize()); }
inline gpuError_t gpuGetDeviceProperties(gpuDeviceProp_t* properties, int device) {
  return EIGEN_GPU_FORWARD(cudaGetDeviceProperties(properties, device));
}

// No card that the runtime still supports has banks of more than one size, and it has deprecated the call.
inline gpuError_t gpuDeviceSetSharedMemConfig(gpuSharedMemConfig /*config*/) { return gpuSuccess; }

inline gpuError_t gpuMalloc(void** pointer, std::size_t bytes) { return EIGEN_GPU_FORWARD(cudaMalloc(pointer, bytes)); }
template <typename T>
gpuError_t gpuMalloc(T** pointer, std::size_t bytes) {
  return EIGEN_GPU_FORWARD(cudaMalloc(pointer, bytes));
}
inline gpuError_t gpuFree(void* pointer) { return EIGEN_GPU_FORWARD(cudaFree(pointer)); }

inline gpuError_t gpuMemcpy(void* to, const void* from, std::size_t bytes, gpuMemcpyKind kind) {
  return EIGEN_GPU_FORWARD(cudaMemcpy(to, from, bytes, kind));
}
inline gpuError_t gpuMemcpyAsync(void* to, const void* from, std::size_t bytes, gpuMemcpyKind kind,
                                 gpuStream_t stream = nullptr) {
  return EIGEN_GPU_FORWARD(cudaMemcpyAsync(to, from, bytes, kind, stream));
}
inline gpuError_t gpuMemsetAsync(void* to, int value, std::size_t bytes, gpuStream_t stream = nullptr) {
  return EIGEN_GPU_FORWARD(cudaMemsetAsync(to, value, bytes, stream));
}
inline gpuError_t gpuMemset2DAsync(void* to, std::size_t pitch, int value, std::size_t width, std::size_t height,
                                   gpuStream_t stream = nullptr) {
  return EIGEN_GPU_FORWARD(cudaMemset2DAsync(to, pitch, value, width, height, stream));
}

inline gpuError_t gpuStreamSynchronize(gpuStream_t stream) { return EIGEN_GPU_FORWARD(cudaStreamSynchronize(stream)); }
inline gpuError_t gpuStreamQuery(gpuStream_t stream) { return EIGEN_GPU_FORWARD(cudaStreamQuery(stream)); }

}  // namespace gpu_api

namespace internal::gpu {

inline gpuError_t gpuStreamCreateNonBlocking(gpuStream_t* stream) {
  return EIGEN_GPU_FORWARD(cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking));
}

inline gpuError_t gpuStreamIsCapturing(gpuStream_t stream, bool* capturing) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  const gpuError_t result = EIGEN_GPU_FORWARD(cudaStreamIsCapturing(stream, &status));
  *capturing = status != cudaStreamCaptureStatusNone;
  return result;
}

inline gpuError_t gpuThreadExchangeStreamCaptureMode(gpuStreamCaptureMode* mode) {
  return EIGEN_GPU_FORWARD(cudaThreadExchangeStreamCaptureMode(mode));
}

inline gpuError_t gpuHostRegisterMapped(void* pointer, std::size_t bytes) {
  return EIGEN_GPU_FORWARD(cudaHostRegister(pointer, bytes, cudaHostRegisterMapped));
}

inline gpuError_t gpuHostGetDevicePointer(void** on_device, void* on_host) {
  return EIGEN_GPU_FORWARD(cudaHostGetDevicePointer(on_device, on_host, 0));
}

inline gpuError_t gpuMemcpyToSymbolAsync(const void* symbol, const void* from, std::size_t bytes, gpuStream_t stream) {
  return EIGEN_GPU_FORWARD(cudaMemcpyToSymbolAsync(symbol, from, bytes, 0, cudaMemcpyHostToDevice, stream));
}

struct KernelInfo {
  std::size_t dynamic_shared_limit = 0;
  bool overlaps_and_clusters = false;  // the build that this card runs can start early, and work in clusters
};

inline gpuError_t gpuGetKernelInfo(KernelInfo* info, const void* kernel) {
  cudaFuncAttributes attributes{};
  const gpuError_t result = EIGEN_GPU_FORWARD(cudaFuncGetAttributes(&attributes, kernel));
  // Runtimes before 12.3 cannot capture a launch that starts early.
  *info = {static_cast<std::size_t>(attributes.maxDynamicSharedSizeBytes),
           attributes.ptxVersion >= 90 && CUDART_VERSION >= 12030};
  return result;
}

inline gpuError_t gpuMemPoolCreate(gpuMemPool_t* pool, int device) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = device;
  return EIGEN_GPU_FORWARD(cudaMemPoolCreate(pool, &properties));
}

inline gpuError_t gpuMemPoolSetReleaseThreshold(gpuMemPool_t pool, std::uint64_t bytes) {
  return EIGEN_GPU_FORWARD(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &bytes));
}

inline gpuError_t gpuMallocFromPoolAsync(void** pointer, std::size_t bytes, gpuMemPool_t pool, gpuStream_t stream) {
  return EIGEN_GPU_FORWARD(cudaMallocFromPoolAsync(pointer, bytes, pool, stream));
}

inline gpuError_t gpuFreeAsync(void* pointer, gpuStream_t stream) {
  return EIGEN_GPU_FORWARD(cudaFreeAsync(pointer, stream));
}

enum class MemoryKind { Unknown, Pinned, Managed, Device };

struct PointerInfo {
  MemoryKind kind = MemoryKind::Unknown;
  int device = -1;
  std::uintptr_t begin = 0;  // of the allocation
  std::size_t bytes = 0;     // zero where the runtime cannot tell
};

// Only the driver gives an allocation's extent. It is reached through the runtime, so that nothing links to it.
inline gpuError_t gpuGetPointerInfo(PointerInfo* info, const void* pointer) {
  static std::atomic<void*> entry_point{nullptr};
  void* function = entry_point.load(std::memory_order_relaxed);
  if (function == nullptr) {
#if CUDART_VERSION >= 12050
    const gpuError_t status = cudaGetDriverEntryPointByVersion("cuPointerGetAttributes", &function, 12000, 0);
#else
    const gpuError_t status = cudaGetDriverEntryPoint("cuPointerGetAttributes", &function, 0);
#endif
    if (function == nullptr) return EIGEN_GPU_FORWARD(status == cudaSuccess ? cudaErrorNotSupported : status);
    entry_point.store(function, std::memory_order_relaxed);
  }

  unsigned type = 0;
  unsigned managed = 0;
  CUdeviceptr begin = 0;
  CUpointer_attribute attributes[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                      CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                                      CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  void* values[] = {&type, &managed, &info->device, &begin, &info->bytes};
  const CUresult result = reinterpret_cast<decltype(&cuPointerGetAttributes)>(function)(
      std::size(attributes), attributes, values, reinterpret_cast<CUdeviceptr>(pointer));
  info->begin = begin;
  info->kind = managed != 0                   ? MemoryKind::Managed
               : type == CU_MEMORYTYPE_DEVICE ? MemoryKind::Device
               : type == CU_MEMORYTYPE_HOST   ? MemoryKind::Pinned
                                              : MemoryKind::Unknown;
  return EIGEN_GPU_FORWARD(static_cast<gpuError_t>(result));  // the driver and the runtime number their codes alike
}

// True where the card shares the processor's page tables, so that ordinary memory is as good as its own.
inline bool sharesHostMemory(const gpuDeviceProp_t& card) { return card.pageableMemoryAccessUsesHostPageTables != 0; }

}  // namespace internal::gpu
}  // namespace Eigen

#undef EIGEN_GPU_FORWARD
