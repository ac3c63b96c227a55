// A point in a stream's work, to wait for or to time.
#pragma once

#include <limits>

#include "Handle.h"

namespace Eigen {
namespace internal::gpu {

// The calls are out here, where no member of GpuEvent can hide a function that an override of the check macro names.
inline bool createEvent(gpuEvent_t* event) { return !!EIGEN_GPU_TRY(gpuEventCreate(event)); }
inline bool destroyEvent(gpuEvent_t event) { return !!EIGEN_GPU_TRY(gpuEventDestroy(event)); }
inline bool queueEvent(gpuEvent_t event, gpuStream_t stream) { return !!EIGEN_GPU_TRY(gpuEventRecord(event, stream)); }
inline bool queueWait(gpuEvent_t event, gpuStream_t stream) {
  return !!EIGEN_GPU_TRY(gpuStreamWaitEvent(stream, event));
}
inline bool awaitEvent(gpuEvent_t event) { return !!EIGEN_GPU_TRY(gpuEventSynchronize(event)); }

inline bool isReached(gpuEvent_t event) {
  const Tolerate running(meansNotReady);
  return !!EIGEN_GPU_TRY(gpuEventQuery(event));
}

inline bool timeEvents(float* milliseconds, gpuEvent_t start, gpuEvent_t end) {
  return awaitEvent(start) && awaitEvent(end) && EIGEN_GPU_TRY(gpuEventElapsedTime(milliseconds, start, end));
}

}  // namespace internal::gpu

namespace contrib {

// An event that has not been recorded counts as reached. Failed assertions surface at the device, not here.
class GpuEvent {
 public:
  // Marks the end of the work queued on `device` so far, in place of any earlier mark.
  void record(const GpuDevice& device) {
    recorded_ = false;
    recorded_ = internal::gpu::onCardOf(device, [&](int card) {
      if (event_ == nullptr || card != card_) {  // an event belongs to one card
        gpuEvent_t created = nullptr;
        if (!internal::gpu::createEvent(&created)) return false;
        event_.reset(created);
        card_ = card;
      }
      return internal::gpu::queueEvent(event(), device.stream());
    });
  }

  // Work queued on `device` from now on starts after the mark. The host does not wait.
  void enqueueWait(const GpuDevice& device) const {
    if (!isRecorded()) return;
    internal::gpu::onCardOf(device, [&](int) { return internal::gpu::queueWait(event(), device.stream()); });
  }

  void synchronize() const {
    if (isRecorded()) internal::gpu::awaitEvent(event());
  }

  // Does not wait.
  bool ready() const { return !isRecorded() || internal::gpu::isReached(event()); }

  // Waits for both events, which are on one card. NaN after a failure, which has been reported.
  float millisecondsSince(const GpuEvent& start) const {
    using internal::gpu::reportViolation;
    float time = 0;
    const bool measured =
        ((isRecorded() && start.isRecorded()) || reportViolation("a GpuEvent is timed before it has been recorded")) &&
        (card_ == start.card_ || reportViolation("a GpuEvent on GPU " + std::to_string(card_) +
                                                 " is timed against one on GPU " + std::to_string(start.card_))) &&
        internal::gpu::timeEvents(&time, start.event(), event());
    return measured ? time : std::numeric_limits<float>::quiet_NaN();
  }

  // The runtime's handle; null until the first record().
  gpuEvent_t event() const { return event_.get(); }

 private:
  bool isRecorded() const { return recorded_ && event_ != nullptr; }

  internal::gpu::Handle<gpuEvent_t, internal::gpu::destroyEvent> event_;
  int card_ = -1;
  bool recorded_ = false;
};

}  // namespace contrib
}  // namespace Eigen
