// A point in a stream's work, to wait for or to time.
#pragma once

#include <limits>

#include "DeviceHandle.h"

namespace Eigen {
namespace internal::gpu {

// The calls are out here, where no member of GpuEvent can hide a function that an override of the check macro names.
inline bool createEvent(gpuEvent_t* event) { return !!EIGEN_GPU_TRY(gpuEventCreate(event)); }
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

/// A point in a stream's work, to wait for or to time. An event that has not been recorded counts as reached. A wait
/// for it reports the failed assertions of its device.
/// @ingroup containers
class GpuEvent {
 public:
  /// Marks the end of the work queued on `device` so far, in place of any earlier mark.
  void record(const GpuDevice& device, internal::gpu::Caller caller = internal::gpu::Caller()) {
    const internal::gpu::InStatement statement(caller);
    recorded_ = false;
    recorded_ = internal::gpu::onStreamOf(device, [&](internal::gpu::Context& context) {
      if (event_ == nullptr || &context != context_) {  // an event belongs to one context
        gpuEvent_t created = nullptr;
        if (!internal::gpu::createEvent(&created)) return false;
        event_.reset(created);
        context_ = &context;
      }
      binding_ = internal::gpu::bindingOf(internal::gpu::interfaceOf(device));
      stream_ = device.stream();
      return internal::gpu::queueEvent(event(), stream_);
    });
  }

  /// Work queued on `device` from now on starts after the mark. The host does not wait.
  void enqueueWait(const GpuDevice& device, internal::gpu::Caller caller = internal::gpu::Caller()) const {
    const internal::gpu::InStatement statement(caller);
    using namespace internal::gpu;
    if (isRecorded() && onStreamOf(device, [&](Context&) { return queueWait(event(), device.stream()); })) {
      bindingOf(interfaceOf(device))->follow(binding_);
    }
  }

  /// Waits on the host for the mark.
  void synchronize(internal::gpu::Caller caller = internal::gpu::Caller()) const {
    const internal::gpu::InStatement statement(caller);
    if (isRecorded() && internal::gpu::awaitEvent(event())) reportAssertions();
  }

  /// Whether the mark has been reached. Does not wait.
  bool ready(internal::gpu::Caller caller = internal::gpu::Caller()) const {
    const internal::gpu::InStatement statement(caller);
    if (isRecorded() && !internal::gpu::isReached(event())) return false;
    reportAssertions();
    return true;
  }

  /// The time from `start` to this mark. Waits for both events, which are on one GPU. NaN after a failure, which has
  /// been reported.
  float millisecondsSince(const GpuEvent& start, internal::gpu::Caller caller = internal::gpu::Caller()) const {
    const internal::gpu::InStatement statement(caller);
    using internal::gpu::reportViolation;
    float time = 0;
    const bool measured =
        ((isRecorded() && start.isRecorded()) || reportViolation("a GpuEvent is timed before it has been recorded")) &&
        (ordinal() == start.ordinal() ||
         reportViolation("a GpuEvent on GPU " + std::to_string(ordinal()) + " is timed against one on GPU " +
                         std::to_string(start.ordinal()))) &&
        internal::gpu::timeEvents(&time, start.event(), event());
    if (measured) start.reportAssertions(), reportAssertions();
    return measured ? time : std::numeric_limits<float>::quiet_NaN();
  }

  /// The runtime's handle; null until the first record().
  gpuEvent_t event() const { return event_.get(); }

 private:
  bool isRecorded() const { return recorded_ && event_ != nullptr; }

  int ordinal() const { return context_->device().index(); }
  void reportAssertions() const {
    if (isRecorded()) binding_->reportAssertionsAfter(stream_, false);
  }

  internal::gpu::EventHandle event_;
  const internal::gpu::Context* context_ = nullptr;
  std::shared_ptr<internal::gpu::StreamBinding> binding_;
  gpuStream_t stream_ = nullptr;
  bool recorded_ = false;
};

}  // namespace contrib
}  // namespace Eigen
