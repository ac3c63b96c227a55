// What a GpuDevice needs from its owner: a stream, a GPU's properties and memory. Frameworks implement it.
#pragma once

#include "DeviceNames.h"
#include "StreamBinding.h"

namespace Eigen {

namespace internal::gpu {
inline std::shared_ptr<StreamBinding>& bindingOf(const StreamInterface& stream);
}

/// What a GpuDevice needs from its owner: a stream, a GPU's properties and memory. Frameworks implement it.
/// @ingroup devices
class StreamInterface {
 public:
  /// It belongs to the GPU that is current at each use.
  StreamInterface() : eigen_binding_(std::make_shared<internal::gpu::StreamBinding>(this, -1)) {}
  /// A copy is another device, with failures of its own.
  StreamInterface(const StreamInterface& other) : StreamInterface() {
    eigen_binding_->bindTo(other.eigen_binding_->ordinal());
  }
  /// Each keeps its own failures.
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it keeps its own
  StreamInterface& operator=(const StreamInterface& /*other*/) { return *this; }
  virtual ~StreamInterface() {
    if (eigen_binding_->source == this) eigen_binding_->detach();
  }

  /// The stream on which work is queued.
  virtual const gpuStream_t& stream() const = 0;
  /// The properties of its GPU.
  virtual const gpuDeviceProp_t& deviceProperties() const = 0;

  /// Device memory aligned to at least 16 bytes, or null.
  virtual void* allocate(std::size_t num_bytes) const = 0;
  /// Gives memory back. Work already queued on stream() may still use it.
  virtual void deallocate(void* buffer) const = 0;

  /// kGpuScratchSize bytes for the user's kernels. Ours, which may come from several threads at once, do not use them.
  virtual void* scratchpad() const = 0;
  /// A counter for the user's kernels, which is zero between them.
  virtual unsigned int* semaphore() const = 0;

 private:
  friend std::shared_ptr<internal::gpu::StreamBinding>& internal::gpu::bindingOf(const StreamInterface& stream);
  mutable std::shared_ptr<internal::gpu::StreamBinding> eigen_binding_;
};

inline std::shared_ptr<internal::gpu::StreamBinding>& internal::gpu::bindingOf(const StreamInterface& stream) {
  return stream.eigen_binding_;
}

}  // namespace Eigen
