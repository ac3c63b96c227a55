// Allocating, freeing and describing memory.
#include <cuda.h>

#include <cstring>

#include "Runtime.h"

using namespace Eigen::internal::emulator;

namespace {

cudaError_t allocate(Runtime& runtime, void** pointer, std::size_t bytes, cudaMemoryType type, int device) {
  if (pointer == nullptr) return cudaErrorInvalidValue;
  *pointer = bytes == 0 ? nullptr : runtime.memory.allocate(bytes, type, device);
  return bytes != 0 && *pointer == nullptr ? cudaErrorMemoryAllocation : cudaSuccess;
}

cudaError_t allocateNow(const char* name, void** pointer, std::size_t bytes, cudaMemoryType type) {
  return runtimeCall(name, [&](Runtime& runtime) {
    const cudaError_t refusal = runtime.refuseDuringCapture();
    return refusal != cudaSuccess ? refusal : allocate(runtime, pointer, bytes, type, thisThread().device);
  });
}

cudaError_t allocateInStream(const char* name, void** pointer, std::size_t bytes, cudaStream_t handle) {
  return runtimeCall(name, [&](Runtime& runtime) {
    const auto stream = runtime.find(handle);
    if (!stream) return cudaErrorInvalidResourceHandle;
    return allocate(runtime, pointer, bytes, cudaMemoryTypeDevice, stream->device);
  });
}

bool startsAllocation(const Runtime& runtime, const void* pointer, bool on_host) {
  const Allocation* allocation = runtime.memory.find(pointer);
  return allocation != nullptr && allocation->begin == pointer && (allocation->type == cudaMemoryTypeHost) == on_host;
}

cudaError_t releaseNow(const char* name, void* pointer, bool on_host, cudaError_t if_unknown) {
  return runtimeCall(name, [&](Runtime& runtime) {
    if (pointer == nullptr) return cudaSuccess;
    if (!startsAllocation(runtime, pointer, on_host)) return if_unknown;
    cudaError_t status = runtime.refuseDuringCapture();
    if (status == cudaSuccess) status = runtime.synchronizeDevice();
    if (status == cudaSuccess) runtime.memory.release(pointer);
    return status;
  });
}

void describe(const Allocation& allocation, CUpointer_attribute attribute, void* value) {
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      *static_cast<unsigned*>(value) =
          allocation.type == cudaMemoryTypeManaged ? cudaMemoryTypeDevice : allocation.type;
      break;
    case CU_POINTER_ATTRIBUTE_BUFFER_ID:
      *static_cast<unsigned long long*>(value) = allocation.id;
      break;
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
      *static_cast<unsigned*>(value) = allocation.type == cudaMemoryTypeManaged ? 1 : 0;
      break;
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
      *static_cast<int*>(value) = allocation.device;
      break;
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
      *static_cast<CUdeviceptr*>(value) = reinterpret_cast<CUdeviceptr>(allocation.begin);
      break;
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
      *static_cast<std::size_t*>(value) = allocation.bytes;
      break;
  }
}

Allocation allocationAt(const Runtime& runtime, const void* pointer) {
  constexpr int kNoDevice = -2;
  const Allocation* found = runtime.memory.find(pointer);
  return found != nullptr ? *found : Allocation{nullptr, 0, cudaMemoryTypeUnregistered, kNoDevice, nullptr, 0, 0};
}

}  // namespace

cudaError_t cudaMalloc(void** pointer, std::size_t bytes) {
  return allocateNow(__func__, pointer, bytes, cudaMemoryTypeDevice);
}

cudaError_t cudaMallocManaged(void** pointer, std::size_t bytes, unsigned /*flags*/) {
  return allocateNow(__func__, pointer, bytes, cudaMemoryTypeManaged);
}

cudaError_t cudaMallocHost(void** pointer, std::size_t bytes) {
  return allocateNow(__func__, pointer, bytes, cudaMemoryTypeHost);
}

cudaError_t cudaHostAlloc(void** pointer, std::size_t bytes, unsigned /*flags*/) {
  return allocateNow(__func__, pointer, bytes, cudaMemoryTypeHost);
}

cudaError_t cudaFree(void* pointer) { return releaseNow(__func__, pointer, false, cudaErrorInvalidValue); }
cudaError_t cudaFreeHost(void* pointer) { return releaseNow(__func__, pointer, true, cudaErrorInvalidValue); }

cudaError_t cudaHostRegister(void* pointer, std::size_t bytes, unsigned /*flags*/) {
  return runtimeCall(__func__, [&](Runtime& runtime) {
    if (!runtime.registers_host_memory) return cudaErrorNotSupported;
    if (pointer == nullptr || bytes == 0) return cudaErrorInvalidValue;
    if (runtime.memory.find(pointer) != nullptr) return cudaErrorHostMemoryAlreadyRegistered;
    const cudaError_t refusal = runtime.refuseDuringCapture();
    if (refusal == cudaSuccess) runtime.memory.adopt(pointer, bytes, thisThread().device);
    return refusal;
  });
}

cudaError_t cudaHostUnregister(void* pointer) {
  return releaseNow(__func__, pointer, true, cudaErrorHostMemoryNotRegistered);
}

cudaError_t cudaHostGetDevicePointer(void** on_device, void* on_host, unsigned /*flags*/) {
  return runtimeCall(__func__, [&](Runtime& runtime) {
    if (on_device == nullptr || allocationAt(runtime, on_host).type != cudaMemoryTypeHost) return cudaErrorInvalidValue;
    *on_device = on_host;
    return cudaSuccess;
  });
}

cudaError_t cudaMemGetInfo(std::size_t* free_bytes, std::size_t* total_bytes) {
  return runtimeCall(__func__, [&](Runtime& runtime) {
    if (free_bytes != nullptr) *free_bytes = kMemoryBytes - runtime.memory.liveBytes();
    if (total_bytes != nullptr) *total_bytes = kMemoryBytes;
    return cudaSuccess;
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return runtimeCall(__func__, [&](Runtime& runtime) {
    if (attributes == nullptr) return cudaErrorInvalidValue;
    const Allocation allocation = allocationAt(runtime, pointer);
    void* address = const_cast<void*>(pointer);
    *attributes = {allocation.type, allocation.device,
                   allocation.type == cudaMemoryTypeUnregistered ? nullptr : address,
                   allocation.type == cudaMemoryTypeDevice ? nullptr : address};
    return cudaSuccess;
  });
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** values, CUdeviceptr pointer) {
  const auto body = [&](Runtime& runtime) {
    const Allocation allocation = allocationAt(runtime, reinterpret_cast<const void*>(pointer));
    for (unsigned i = 0; i < count; ++i) describe(allocation, attributes[i], values[i]);
    return cudaSuccess;
  };
  return static_cast<CUresult>(runtimeCall(__func__, body, AfterFault::Works));
}

// A pool keeps nothing here: each allocation is fresh, so that use after its free is caught.
cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return runtimeCall(__func__, [&](Runtime& runtime) {
    if (pool == nullptr || properties == nullptr || !runtime.hasDevice(properties->location.id)) {
      return cudaErrorInvalidValue;
    }
    const cudaError_t refusal = runtime.refuseDuringCapture();
    if (refusal == cudaSuccess) *pool = reinterpret_cast<cudaMemPool_t>(&runtime.devices[properties->location.id]);
    return refusal;
  });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr /*attribute*/, void* value) {
  return runtimeCall(
      __func__, [&](Runtime&) { return pool == nullptr || value == nullptr ? cudaErrorInvalidValue : cudaSuccess; });
}

cudaError_t cudaMallocAsync(void** pointer, std::size_t bytes, cudaStream_t stream) {
  return allocateInStream(__func__, pointer, bytes, stream);
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, std::size_t bytes, cudaMemPool_t /*pool*/, cudaStream_t stream) {
  return allocateInStream(__func__, pointer, bytes, stream);
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  return runtimeCall(__func__, [&](Runtime& runtime) {
    if (pointer == nullptr) return isHip() ? cudaErrorInvalidValue : cudaSuccess;
    if (!startsAllocation(runtime, pointer, false)) return cudaErrorInvalidValue;
    if (!runtime.find(stream)) return cudaErrorInvalidResourceHandle;
    // The memory goes when the step does: once a stream has run it, or with the last graph that holds it.
    const std::shared_ptr<void> owner(pointer, [&runtime](void* memory) { runtime.memory.release(memory); });
    return runtime.enqueue(stream, [owner] { return cudaSuccess; });
  });
}
