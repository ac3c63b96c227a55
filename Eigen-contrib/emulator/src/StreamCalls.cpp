// Streams and events.
#include <chrono>

#include "Runtime.h"

using namespace Eigen::internal::emulator;

struct CUevent_st {
  using Clock = std::chrono::steady_clock;
  Marker marker;
  std::shared_ptr<Clock::time_point> time = std::make_shared<Clock::time_point>();

  bool reached() const { return marker.stream->started() >= marker.position; }
};

namespace {

// An event that was never recorded counts as reached.
cudaError_t withRecorded(const char* name, cudaEvent_t event, const std::function<cudaError_t(Runtime&)>& body) {
  return runtimeCall(name, [&](Runtime& runtime) {
    if (event == nullptr) return cudaErrorInvalidResourceHandle;
    return event->marker.stream ? body(runtime) : cudaSuccess;
  });
}

}  // namespace

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return cudaStreamCreateWithFlags(stream, cudaStreamDefault); }

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return runtimeCall(__func__, [&](Runtime& runtime) {
    if (stream == nullptr || flags > cudaStreamNonBlocking) return cudaErrorInvalidValue;
    *stream = runtime.createStream(flags == cudaStreamDefault);
    return cudaSuccess;
  });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return runtimeCall(__func__, [&](Runtime& runtime) {
    const auto found = runtime.find(stream);
    if (!found || found == runtime.devices[found->device].default_stream) return cudaErrorInvalidResourceHandle;
    found->destroyed = true;
    found->capture.reset();
    return cudaSuccess;
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return runtimeCall(__func__, [&](Runtime& runtime) { return runtime.synchronize(stream); });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return runtimeCall(__func__, [&](Runtime& runtime) {
    const auto found = runtime.find(stream);
    return found && !found->capture ? runtime.poll({found, found->queued}) : runtime.synchronize(stream);
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  return withRecorded(__func__, event, [&](Runtime& runtime) {
    return runtime.enqueue(stream, [&runtime, marker = event->marker] { return runtime.runTo(marker); });
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* argument) {
  return runtimeCall(__func__, [&](Runtime& runtime) {
    if (function == nullptr) return cudaErrorInvalidValue;
    return runtime.enqueue(stream, [=] {
      function(argument);
      return cudaSuccess;
    });
  });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return cudaEventCreateWithFlags(event, cudaEventDefault); }

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  return runtimeCall(__func__, [&](Runtime&) {
    if (event == nullptr) return cudaErrorInvalidValue;
    *event = new CUevent_st;
    return cudaSuccess;
  });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return runtimeCall(__func__, [&](Runtime&) {
    if (event == nullptr) return cudaErrorInvalidResourceHandle;
    delete event;
    return cudaSuccess;
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return runtimeCall(__func__, [&](Runtime& runtime) {
    const auto found = runtime.find(stream);
    if (event == nullptr || !found) return cudaErrorInvalidResourceHandle;
    if (found->capture) return cudaErrorNotSupported;  // a captured graph is a straight line here
    const cudaError_t status = runtime.enqueue(stream, [time = event->time] {
      *time = CUevent_st::Clock::now();
      return cudaSuccess;
    });
    event->marker = {found, found->queued};
    return status;
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return withRecorded(__func__, event, [&](Runtime& runtime) { return runtime.runTo(event->marker); });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return withRecorded(__func__, event, [&](Runtime& runtime) { return runtime.poll(event->marker); });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return runtimeCall(__func__, [&](Runtime&) {
    if (milliseconds == nullptr) return cudaErrorInvalidValue;
    if (start == nullptr || end == nullptr || !start->marker.stream || !end->marker.stream) {
      return cudaErrorInvalidResourceHandle;
    }
    if (!start->reached() || !end->reached()) return cudaErrorNotReady;
    *milliseconds = std::chrono::duration<float, std::milli>(*end->time - *start->time).count();
    return cudaSuccess;
  });
}
