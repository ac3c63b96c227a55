// What a GpuDevice needs from its owner: a stream, a card's properties and memory. Frameworks implement it.
#pragma once

#include "DeviceNames.h"
#include "StreamBinding.h"

namespace Eigen {

namespace internal::gpu {
inline std::shared_ptr<StreamBinding>& bindingOf(const StreamInterface& stream);
}

class StreamInterface {
 public:
  StreamInterface() : eigen_binding_(std::make_shared<internal::gpu::StreamBinding>(this, -1)) {}
  // A copy is another device, with failures of its own.
  StreamInterface(const StreamInterface& other) : StreamInterface() {
    eigen_binding_->bindTo(other.eigen_binding_->card());
  }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it keeps its own
  StreamInterface& operator=(const StreamInterface& /*other*/) { return *this; }
  virtual ~StreamInterface() {
    if (eigen_binding_->source == this) eigen_binding_->detach();
  }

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
  friend std::shared_ptr<internal::gpu::StreamBinding>& internal::gpu::bindingOf(const StreamInterface& stream);
  mutable std::shared_ptr<internal::gpu::StreamBinding> eigen_binding_;
};

inline std::shared_ptr<internal::gpu::StreamBinding>& internal::gpu::bindingOf(const StreamInterface& stream) {
  return stream.eigen_binding_;
}

}  // namespace Eigen
