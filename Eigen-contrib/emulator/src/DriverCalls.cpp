// The driver's entry points, and its contexts. Each device has its primary one, and no other.
#include <cuda.h>

#include <string_view>

#include "Runtime.h"

using namespace Eigen::internal::emulator;

namespace {

CUresult contextCall(const char* name, const std::function<cudaError_t(Runtime&)>& body) {
  return static_cast<CUresult>(runtimeCall(name, body, AfterFault::Works));
}

CUresult cuCtxGetCurrent(void** context) {
  return contextCall(__func__, [&](Runtime& runtime) {
    *context = &runtime.devices[thisThread().device];
    return cudaSuccess;
  });
}

CUresult cuCtxSetCurrent(void* context) {
  return contextCall(__func__, [&](Runtime& runtime) {
    thisThread().device = static_cast<int>(static_cast<Device*>(context) - runtime.devices.data());
    return cudaSuccess;
  });
}

CUresult cuCtxGetId(void* context, unsigned long long* id) {
  return contextCall(__func__, [&](Runtime& runtime) {
    const auto* device = static_cast<Device*>(context);
    *id = 1 + device->resets * runtime.devices.size() + static_cast<std::size_t>(device - runtime.devices.data());
    return cudaSuccess;
  });
}

CUresult cuStreamGetCtx(cudaStream_t handle, void** context) {
  return contextCall(__func__, [&](Runtime& runtime) {
    const auto stream = runtime.find(handle);
    if (!stream) return cudaErrorInvalidResourceHandle;
    *context = &runtime.devices[stream->device];
    return cudaSuccess;
  });
}

CUresult cuStreamGetCtxWithGreen(cudaStream_t handle, void** context, void** green) {
  *green = nullptr;
  return cuStreamGetCtx(handle, context);
}

void* entryPoint(std::string_view symbol, unsigned version) {
  if (symbol == "cuPointerGetAttributes") return reinterpret_cast<void*>(&cuPointerGetAttributes);
  if (symbol == "cuCtxGetCurrent") return reinterpret_cast<void*>(&cuCtxGetCurrent);
  if (symbol == "cuCtxSetCurrent") return reinterpret_cast<void*>(&cuCtxSetCurrent);
  if (symbol == "cuCtxGetId") return reinterpret_cast<void*>(&cuCtxGetId);
  if (symbol != "cuStreamGetCtx") return nullptr;
  return version >= 12050 ? reinterpret_cast<void*>(&cuStreamGetCtxWithGreen)
                          : reinterpret_cast<void*>(&cuStreamGetCtx);
}

}  // namespace

cudaError_t cudaDriverGetVersion(int* version) {
  const auto body = [&](Runtime&) {
    if (version == nullptr) return cudaErrorInvalidValue;
    *version = CUDART_VERSION;
    return cudaSuccess;
  };
  return runtimeCall(__func__, body, AfterFault::Works);
}

cudaError_t cudaGetDriverEntryPointByVersion(const char* symbol, void** function, unsigned version,
                                             unsigned long long /*flags*/, cudaDriverEntryPointQueryResult* result) {
  return runtimeCall(__func__, [&](Runtime&) {
    if (symbol == nullptr || function == nullptr) return cudaErrorInvalidValue;
    *function = entryPoint(symbol, version);
    if (result != nullptr)
      *result = *function != nullptr ? cudaDriverEntryPointSuccess : cudaDriverEntryPointSymbolNotFound;
    return cudaSuccess;
  });
}
