// A GpuStreamDevice that owns its stream.
#pragma once

#include "Handle.h"

namespace Eigen {
namespace internal::gpu {

inline bool destroyStream(gpuStream_t stream) { return static_cast<bool>(EIGEN_GPU_TRY(gpuStreamDestroy(stream))); }

// A base class, so that the stream outlives the GpuStreamDevice that uses it.
struct OwnedStream {
  // Does nothing if setting up the card has failed, which would only be reported again.
  void createStreamOn(const GpuDevice& device) {
    if (setup_watch.sawFailure()) return;
    onCardOf(device, [&](int) {
      gpuStream_t created = nullptr;
      if (!EIGEN_GPU_TRY(gpuStreamCreateNonBlocking(&created))) return false;
      stream_owner.reset(created);
      stream_handle = created;
      return true;
    });
  }

  FailureWatch setup_watch;
  Handle<gpuStream_t, destroyStream> stream_owner;
  gpuStream_t stream_handle = nullptr;
};

}  // namespace internal::gpu

namespace contrib {

// Its work is not ordered with that of the default stream. Devices point to it, so it cannot be moved.
class GpuStream : private internal::gpu::OwnedStream, public GpuStreamDevice {
 public:
  // On the current card, or on card number `device`. If no stream can be created, which is reported, it stands for the
  // default stream.
  GpuStream() : GpuStream(-1) {}
  explicit GpuStream(int device) : GpuStreamDevice(&stream_handle, device) { createStreamOn(GpuDevice(this)); }

  GpuStream(const GpuStream&) = delete;
  GpuStream& operator=(const GpuStream&) = delete;

  // Waits, so that no failed assertion goes unreported.
  ~GpuStream() override {
    if (stream_owner) internal::gpu::withoutThrowing([&] { GpuDevice(this).synchronize(); });
  }
};

}  // namespace contrib
}  // namespace Eigen
