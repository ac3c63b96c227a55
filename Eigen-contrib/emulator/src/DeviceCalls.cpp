// Errors, devices and launches.
#include <algorithm>
#include <cstdio>
#include <utility>

#include "Multiprocessor.h"
#include "Runtime.h"

using namespace Eigen::internal::emulator;

namespace {

// Few multiprocessors, so that small inputs reach the strategies that a real GPU needs large ones for.
constexpr int kMultiprocessors = 2;

int sharedBytes() { return isHip() ? static_cast<int>(kMaxSharedBytes) : 48 << 10; }

cudaDeviceProp propertiesOf(const Runtime& runtime) {
  cudaDeviceProp p{};
  std::snprintf(p.name, sizeof p.name, "Eigen GPU emulator (%d lanes)", runtime.lanes);
  p.totalGlobalMem = kMemoryBytes;
  p.sharedMemPerBlock = p.sharedMemPerBlockOptin = p.sharedMemPerMultiprocessor = sharedBytes();
  p.regsPerBlock = 65536;
  p.warpSize = runtime.lanes;
  p.maxThreadsPerBlock = p.maxThreadsDim[0] = p.maxThreadsDim[1] = kMaxThreadsPerBlock;
  p.maxThreadsDim[2] = isHip() ? kMaxThreadsPerBlock : 64;
  p.maxGridSize[0] = 2147483647;
  p.maxGridSize[1] = p.maxGridSize[2] = 65535;
  p.major = isHip() ? 9 : 7;
  p.multiProcessorCount = kMultiprocessors;
  p.maxThreadsPerMultiProcessor = 2048;
  p.l2CacheSize = 1 << 20;
  p.canMapHostMemory = p.unifiedAddressing = p.managedMemory = p.memoryPoolsSupported = 1;
  p.hostRegisterSupported = runtime.registers_host_memory ? 1 : 0;
  return p;
}

std::optional<int> attributeOf(const cudaDeviceProp& p, cudaDeviceAttr attribute) {
  switch (attribute) {
    case cudaDevAttrMaxThreadsPerBlock:
      return p.maxThreadsPerBlock;
    case cudaDevAttrMaxSharedMemoryPerBlock:
    case cudaDevAttrMaxSharedMemoryPerBlockOptin:
      return static_cast<int>(p.sharedMemPerBlock);
    case cudaDevAttrWarpSize:
      return p.warpSize;
    case cudaDevAttrMultiProcessorCount:
      return p.multiProcessorCount;
    case cudaDevAttrMemoryClockRate:
    case cudaDevAttrGlobalMemoryBusWidth:
      return 0;
    case cudaDevAttrComputeCapabilityMajor:
      return p.major;
    case cudaDevAttrComputeCapabilityMinor:
      return p.minor;
    case cudaDevAttrMemoryPoolsSupported:
      return p.memoryPoolsSupported;
  }
  return std::nullopt;
}

bool fits(dim3 shape, const int (&limits)[3]) {
  const auto within = [](unsigned n, int limit) { return n >= 1 && n <= static_cast<unsigned>(limit); };
  return within(shape.x, limits[0]) && within(shape.y, limits[1]) && within(shape.z, limits[2]);
}

cudaError_t judgeShapeAsCuda(dim3 grid, dim3 block, std::size_t shared_bytes, const cudaDeviceProp& limits) {
  const bool fine = fits(grid, limits.maxGridSize) && fits(block, limits.maxThreadsDim) &&
                    block.x * block.y * block.z <= kMaxThreadsPerBlock && shared_bytes <= limits.sharedMemPerBlock;
  return fine ? cudaSuccess : cudaErrorInvalidValue;
}

// HIP counts a grid in threads, and does not look at maxGridSize.
cudaError_t judgeShapeAsHip(dim3 grid, dim3 block, std::size_t shared_bytes, const cudaDeviceProp& limits) {
  const auto [fewest, most] =
      std::minmax({std::uint64_t{grid.x} * block.x, std::uint64_t{grid.y} * block.y, std::uint64_t{grid.z} * block.z});
  if (most > UINT32_MAX) return cudaErrorInvalidConfiguration;
  if (fewest == 0 || shared_bytes > limits.sharedMemPerBlock) return cudaErrorInvalidValue;
  if (fits(block, limits.maxThreadsDim) && block.x * block.y * block.z <= kMaxThreadsPerBlock) return cudaSuccess;
  return emulatedRocm() == 6 ? cudaErrorInvalidValue : cudaErrorInvalidConfiguration;
}

struct ErrorText {
  const char* name;
  const char* description;
};

ErrorText textOf(cudaError_t error) {
  switch (error) {
#define EIGEN_GPU_EMULATOR_CASE(name, value, description) \
  case name:                                              \
    return {#name, description};
    EIGEN_GPU_EMULATOR_ERRORS(EIGEN_GPU_EMULATOR_CASE)
#undef EIGEN_GPU_EMULATOR_CASE
  }
  return {"unrecognized error code", "unrecognized error code"};
}

}  // namespace

const char* cudaGetErrorName(cudaError_t error) { return textOf(error).name; }
const char* cudaGetErrorString(cudaError_t error) { return textOf(error).description; }
cudaError_t cudaPeekAtLastError() { return thisThread().last_error; }
cudaError_t cudaGetLastError() { return std::exchange(thisThread().last_error, cudaSuccess); }

cudaError_t cudaGetDeviceCount(int* count) {
  const auto body = [&](Runtime& runtime) {
    if (count == nullptr) return cudaErrorInvalidValue;
    *count = static_cast<int>(runtime.devices.size());
    return cudaSuccess;
  };
  return runtimeCall(__func__, body, AfterFault::Works);
}

cudaError_t cudaGetDevice(int* device) {
  const auto body = [&](Runtime&) {
    if (device == nullptr) return cudaErrorInvalidValue;
    *device = thisThread().device;
    return cudaSuccess;
  };
  return runtimeCall(__func__, body, AfterFault::Works);
}

cudaError_t cudaSetDevice(int device) {
  const auto body = [&](Runtime& runtime) {
    if (!runtime.hasDevice(device)) return cudaErrorInvalidDevice;
    thisThread().device = device;
    return cudaSuccess;
  };
  return runtimeCall(__func__, body, AfterFault::Works);
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  const auto body = [&](Runtime& runtime) {
    if (properties == nullptr) return cudaErrorInvalidValue;
    if (!runtime.hasDevice(device)) return cudaErrorInvalidDevice;
    *properties = propertiesOf(runtime);
    return cudaSuccess;
  };
  return runtimeCall(__func__, body, AfterFault::Works);
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  const auto body = [&](Runtime& runtime) {
    if (!runtime.hasDevice(device)) return cudaErrorInvalidDevice;
    const std::optional<int> known = attributeOf(propertiesOf(runtime), attribute);
    if (value == nullptr || !known) return cudaErrorInvalidValue;
    *value = *known;
    return cudaSuccess;
  };
  return runtimeCall(__func__, body, AfterFault::Works);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel) {
  return runtimeCall(__func__, [&](Runtime&) {
    if (attributes == nullptr || kernel == nullptr) return cudaErrorInvalidValue;
    *attributes = {kMaxThreadsPerBlock, sharedBytes(), 70};
    return cudaSuccess;
  });
}

cudaError_t cudaDeviceSynchronize() {
  return runtimeCall(__func__, [](Runtime& runtime) {
    const cudaError_t refusal = runtime.refuseDuringCapture();
    return refusal != cudaSuccess ? refusal : runtime.synchronizeDevice();
  });
}

cudaError_t cudaDeviceReset() {
  const auto body = [](Runtime& runtime) {
    runtime.resetDevice();
    return cudaSuccess;
  };
  return runtimeCall(__func__, body, AfterFault::Works);
}

void Eigen::internal::emulator::launch(dim3 grid, dim3 block, std::size_t shared_bytes, cudaStream_t stream,
                                       const BoundKernel* kernel) {
  std::function<void()> thread = [owned = std::shared_ptr<const BoundKernel>(kernel)] { owned->run(); };
  runtimeCall(__func__, [&](Runtime& runtime) {
    const auto target = runtime.find(stream);
    if (!target || target->device != thisThread().device) return cudaErrorInvalidResourceHandle;
    const cudaError_t status =
        (isHip() ? judgeShapeAsHip : judgeShapeAsCuda)(grid, block, shared_bytes, propertiesOf(runtime));
    if (status != cudaSuccess) {
      if (target->capture && !isHip()) target->capture->invalidated = true;
      return status;
    }
    ++runtime.launches;
    return runtime.enqueue(stream, [&runtime, work = Grid{grid, block, shared_bytes, std::move(thread)}] {
      return runGrid(work, runtime.lanes, runtime.order_seed);
    });
  });
}
