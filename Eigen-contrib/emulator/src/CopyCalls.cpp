// Copying and filling memory.
#include <cstring>

#include "Runtime.h"

using namespace Eigen::internal::emulator;

namespace {

bool validRange(const Runtime& runtime, const void* pointer, std::size_t bytes, bool must_be_known) {
  const Allocation* allocation = runtime.memory.find(pointer);
  return allocation != nullptr ? allocation->holds(pointer, bytes) : pointer != nullptr && !must_be_known;
}

cudaError_t queueCopy(Runtime& runtime, void* to, const void* from, std::size_t bytes, cudaStream_t stream,
                      bool stage_source) {
  // The real runtime has read pageable memory by the time that it returns, so the caller may free it.
  const char* source = static_cast<const char*>(from);
  return runtime.enqueue(stream, [=, staged = std::vector<char>(source, stage_source ? source + bytes : source)] {
    std::memmove(to, stage_source ? staged.data() : source, bytes);
    return cudaSuccess;
  });
}

cudaError_t copy(Runtime& runtime, void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                 cudaStream_t handle) {
  if (bytes == 0) return cudaSuccess;
  const bool to_device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
  const bool from_device = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
  if (!validRange(runtime, to, bytes, to_device) || !validRange(runtime, from, bytes, from_device)) {
    return cudaErrorInvalidValue;
  }
  const auto stream = runtime.find(handle);
  const bool stage_source = stream && !stream->capture && runtime.memory.find(from) == nullptr;
  return queueCopy(runtime, to, from, bytes, handle, stage_source);
}

cudaError_t fill(Runtime& runtime, void* to, std::size_t pitch, int value, std::size_t width, std::size_t height,
                 cudaStream_t stream) {
  if (width == 0 || height == 0) return cudaSuccess;
  if (width > pitch || !validRange(runtime, to, (height - 1) * pitch + width, true)) return cudaErrorInvalidValue;
  return runtime.enqueue(stream, [=] {
    for (std::size_t row = 0; row < height; ++row) std::memset(static_cast<char*>(to) + row * pitch, value, width);
    return cudaSuccess;
  });
}

}  // namespace

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  return runtimeCall(__func__, [&](Runtime& runtime) {
    cudaError_t status = runtime.refuseDuringCapture();
    if (status == cudaSuccess) status = copy(runtime, to, from, bytes, kind, nullptr);
    return status == cudaSuccess ? runtime.synchronize(nullptr) : status;
  });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return runtimeCall(__func__, [&](Runtime& runtime) { return copy(runtime, to, from, bytes, kind, stream); });
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, std::size_t bytes, std::size_t offset,
                                    cudaMemcpyKind /*kind*/, cudaStream_t stream) {
  return runtimeCall(__func__, [&](Runtime& runtime) {
    if (symbol == nullptr) return cudaErrorInvalidSymbol;
    if (!validRange(runtime, from, bytes, false)) return cudaErrorInvalidValue;
    char* variable = static_cast<char*>(const_cast<void*>(symbol));
    runtime.variables.track(variable, offset + bytes);
    return queueCopy(runtime, variable + offset, from, bytes, stream, runtime.memory.find(from) == nullptr);
  });
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, std::size_t bytes, std::size_t offset,
                                      cudaMemcpyKind /*kind*/, cudaStream_t stream) {
  return runtimeCall(__func__, [&](Runtime& runtime) {
    if (symbol == nullptr) return cudaErrorInvalidSymbol;
    if (!validRange(runtime, to, bytes, false)) return cudaErrorInvalidValue;
    return queueCopy(runtime, to, static_cast<const char*>(symbol) + offset, bytes, stream, false);
  });
}

cudaError_t cudaMemset(void* to, int value, std::size_t bytes) {
  return runtimeCall(__func__, [&](Runtime& runtime) { return fill(runtime, to, bytes, value, bytes, 1, nullptr); });
}

cudaError_t cudaMemsetAsync(void* to, int value, std::size_t bytes, cudaStream_t stream) {
  return runtimeCall(__func__, [&](Runtime& runtime) { return fill(runtime, to, bytes, value, bytes, 1, stream); });
}

cudaError_t cudaMemset2DAsync(void* to, std::size_t pitch, int value, std::size_t width, std::size_t height,
                              cudaStream_t stream) {
  return runtimeCall(__func__,
                     [&](Runtime& runtime) { return fill(runtime, to, pitch, value, width, height, stream); });
}
