// The runtime's types and codes under names that are the same on every platform.
#pragma once

#include <string>

#include "Config.h"

namespace Eigen {

// Eigen's users know these names as macros, so they are visible outside namespace Eigen too.
inline namespace gpu_api {

using gpuError_t = cudaError_t;
using gpuStream_t = cudaStream_t;
using gpuEvent_t = cudaEvent_t;
using gpuDeviceProp_t = cudaDeviceProp;
using gpuMemcpyKind = cudaMemcpyKind;
using gpuSharedMemConfig = cudaSharedMemConfig;

inline constexpr gpuError_t gpuSuccess = cudaSuccess;
inline constexpr gpuError_t gpuErrorAssert = cudaErrorAssert;
inline constexpr gpuError_t gpuErrorInvalidConfiguration = cudaErrorInvalidConfiguration;
inline constexpr gpuError_t gpuErrorInvalidDevice = cudaErrorInvalidDevice;
inline constexpr gpuError_t gpuErrorInvalidValue = cudaErrorInvalidValue;
inline constexpr gpuError_t gpuErrorMemoryAllocation = cudaErrorMemoryAllocation;
inline constexpr gpuError_t gpuErrorNotReady = cudaErrorNotReady;
inline constexpr gpuError_t gpuErrorUnknown = cudaErrorUnknown;

inline constexpr gpuMemcpyKind gpuMemcpyHostToDevice = cudaMemcpyHostToDevice;
inline constexpr gpuMemcpyKind gpuMemcpyDeviceToHost = cudaMemcpyDeviceToHost;
inline constexpr gpuMemcpyKind gpuMemcpyDeviceToDevice = cudaMemcpyDeviceToDevice;
inline constexpr gpuStream_t gpuStreamDefault = nullptr;

inline const char* gpuGetErrorName(gpuError_t error) { return cudaGetErrorName(error); }
inline const char* gpuGetErrorString(gpuError_t error) { return cudaGetErrorString(error); }

}  // namespace gpu_api

namespace internal::gpu {

using gpuMemPool_t = cudaMemPool_t;
using gpuStreamCaptureMode = cudaStreamCaptureMode;
inline constexpr gpuStreamCaptureMode gpuStreamCaptureModeRelaxed = cudaStreamCaptureModeRelaxed;

// After one of these, every later call on the card fails too.
inline bool killsContext(gpuError_t error) {
  switch (error) {
    case cudaErrorECCUncorrectable:
    case cudaErrorIllegalAddress:
    case cudaErrorLaunchTimeout:
    case cudaErrorAssert:
    case cudaErrorHardwareStackError:
    case cudaErrorIllegalInstruction:
    case cudaErrorMisalignedAddress:
    case cudaErrorInvalidAddressSpace:
    case cudaErrorInvalidPc:
    case cudaErrorLaunchFailure:
      return true;
    default:
      return false;
  }
}

inline bool meansWrongArchitecture(gpuError_t error) {
  return error == cudaErrorNoKernelImageForDevice || error == cudaErrorInvalidDeviceFunction ||
         error == cudaErrorInvalidKernelImage || error == cudaErrorUnsupportedPtxVersion;
}

inline bool meansUnknownSymbol(gpuError_t error) {
  return error == cudaErrorInvalidSymbol || error == cudaErrorSymbolNotFound;
}

inline bool meansNoCard(gpuError_t error) { return error == cudaErrorNoDevice || error == cudaErrorInsufficientDriver; }
inline bool meansProcessIsExiting(gpuError_t error) { return error == cudaErrorCudartUnloading; }
inline bool meansNotReady(gpuError_t error) { return error == gpuErrorNotReady; }

inline bool meansBadLaunchShape(gpuError_t error) {
  return error == gpuErrorInvalidValue || error == gpuErrorInvalidConfiguration;
}

inline std::string howToBuildFor(const gpuDeviceProp_t& card) {
  const std::string number = std::to_string(card.major * 10 + card.minor);
  return "this program has no code for the " + std::string(card.name) + " (sm_" + number + "): build with -arch=sm_" +
         number + ", or CMAKE_CUDA_ARCHITECTURES=" + number;
}

// Empties the runtime's last-error slot of a failure that the caller already holds.
inline void clearLastError() { static_cast<void>(cudaGetLastError()); }

}  // namespace internal::gpu
}  // namespace Eigen

using namespace Eigen::gpu_api;
