// What a GpuDevice needs from its owner: a stream, a card's properties and memory. Frameworks implement it.
#pragma once

#include "DeviceNames.h"
#include "StreamBinding.h"

namespace Eigen {

namespace internal::gpu {
inline StreamBinding& bindingOf(const StreamInterface& stream);
}

inline constexpr int kGpuScratchSize = 1024;

class StreamInterface {
 public:
  StreamInterface() = default;
  StreamInterface(const StreamInterface&) = default;
  StreamInterface& operator=(const StreamInterface& /*other*/) { return *this; }
  virtual ~StreamInterface() = default;

  virtual const gpuStream_t& stream() const = 0;
  virtual const gpuDeviceProp_t& deviceProperties() const = 0;

  // Device memory aligned to at least 16 bytes, or null. Work already queued on stream() may still use a buffer when
  // it is deallocated.
  virtual void* allocate(std::size_t num_bytes) const = 0;
  virtual void deallocate(void* buffer) const = 0;

  // kGpuScratchSize bytes, and a counter that is zero between kernels. They are for the user's kernels; ours, which may
  // come from several threads at once, use neither.
  virtual void* scratchpad() const = 0;
  virtual unsigned int* semaphore() const = 0;

 private:
  friend internal::gpu::StreamBinding& internal::gpu::bindingOf(const StreamInterface& stream);
  mutable internal::gpu::StreamBinding eigen_binding_;
};

inline internal::gpu::StreamBinding& internal::gpu::bindingOf(const StreamInterface& stream) {
  return stream.eigen_binding_;
}

}  // namespace Eigen
