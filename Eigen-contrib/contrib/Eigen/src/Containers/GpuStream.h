// A GpuStreamDevice that owns its stream.
#pragma once

#include "DeviceHandle.h"

namespace Eigen {
namespace internal::gpu {

inline bool destroyStream(gpuStream_t stream) { return static_cast<bool>(EIGEN_GPU_TRY(gpuStreamDestroy(stream))); }

// A GpuStream shares this with its tensors and graphs.
struct SharedStream {
  // Waits, so that no failed assertion goes unreported.
  ~SharedStream() {
    if (owner && heir) withoutThrowing([&] { GpuDevice(&*heir).synchronize(); });
  }

  Handle<gpuStream_t, destroyStream> owner;
  gpuStream_t handle = nullptr;
  std::optional<GpuStreamDevice> heir;  // stands in for the GpuStream once that is gone
};

// A base class, so that the stream outlives the GpuStreamDevice that uses it.
struct OwnedStream {
  // Creates none if setting up the GPU has failed, which would only be reported again.
  void createStreamFor(const GpuStreamDevice& device) {
    if (setup_watch.sawFailure()) return;
    onStreamOf(GpuDevice(&device), [&](Context&) {
      gpuStream_t created = nullptr;
      if (!EIGEN_GPU_TRY(gpuStreamCreateNonBlocking(&created))) return false;
      shared_stream->owner.reset(created);
      shared_stream->handle = created;
      return true;
    });
    if (!shared_stream->owner) return;
    const StreamInterface& heir = shared_stream->heir.emplace(device);
    bindingOf(heir) = bindingOf(device);
    bindingOf(device)->heir = std::shared_ptr<const StreamInterface>(shared_stream, &heir);
  }

  FailureWatch setup_watch;
  std::shared_ptr<SharedStream> shared_stream = std::make_shared<SharedStream>();
};

}  // namespace internal::gpu

namespace contrib {

/// A GpuStreamDevice that owns its stream. Its work is not ordered with that of the default stream. Devices point to
/// it, so it cannot be moved. The stream itself lasts as long as any tensor or graph that was made with it.
/// @ingroup devices
class GpuStream : private internal::gpu::OwnedStream, public GpuStreamDevice {
 public:
  /// On the current GPU. If no stream can be created, which is reported, it stands for the default stream.
  GpuStream(internal::gpu::Caller caller = internal::gpu::Caller()) : GpuStream(-1, caller) {}
  /// The same, on GPU number `device`.
  explicit GpuStream(int device, internal::gpu::Caller caller = internal::gpu::Caller())
      : GpuStream(internal::gpu::InStatement(caller), device) {}

  GpuStream(const GpuStream&) = delete;
  GpuStream& operator=(const GpuStream&) = delete;

  /// Waits, so that no failed assertion goes unreported.
  ~GpuStream() override {
    if (!shared_stream->heir) return;
    if (shared_stream.use_count() > 1) internal::gpu::withoutThrowing([&] { GpuDevice(this).synchronize(); });
    internal::gpu::bindingOf(*this)->source = &*shared_stream->heir;
  }

 private:
  GpuStream(const internal::gpu::InStatement& /*statement*/, int device)
      : GpuStreamDevice(&shared_stream->handle, device) {
    createStreamFor(*this);
  }
};

}  // namespace contrib
}  // namespace Eigen
