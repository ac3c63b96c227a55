// Capturing a stream's work, and replaying it.
#include <utility>

#include "Runtime.h"

using namespace Eigen::internal::emulator;

struct CUgraph_st {
  std::vector<Work> steps;
};

struct CUgraphExec_st {
  std::vector<Work> steps;
};

namespace {

template <typename Handle>
cudaError_t destroy(const char* name, Handle* handle) {
  return runtimeCall(name, [&](Runtime&) {
    if (handle == nullptr) return cudaErrorInvalidValue;
    delete handle;
    return cudaSuccess;
  });
}

}  // namespace

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return runtimeCall(__func__, [&](Runtime& runtime) {
    const auto found = runtime.find(stream);
    if (!found) return cudaErrorInvalidResourceHandle;
    if (stream == nullptr || stream == cudaStreamLegacy) return cudaErrorStreamCaptureUnsupported;
    if (found->capture) return cudaErrorIllegalState;
    found->capture = Capture{{}, mode, std::this_thread::get_id()};
    return cudaSuccess;
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return runtimeCall(__func__, [&](Runtime& runtime) {
    const auto found = runtime.find(stream);
    if (!found) return cudaErrorInvalidResourceHandle;
    if (!found->capture) return cudaErrorIllegalState;
    if (graph == nullptr) return cudaErrorInvalidValue;
    Capture capture = *std::exchange(found->capture, std::nullopt);
    *graph = capture.invalidated ? nullptr : new CUgraph_st{std::move(capture.steps)};
    return capture.invalidated ? cudaErrorStreamCaptureInvalidated : cudaSuccess;
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return runtimeCall(__func__, [&](Runtime& runtime) {
    const auto found = runtime.find(stream);
    if (!found) return cudaErrorInvalidResourceHandle;
    if (status == nullptr) return cudaErrorInvalidValue;
    *status = cudaStreamCaptureStatusNone;
    if (found->capture) {
      *status = found->capture->invalidated ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive;
    }
    return cudaSuccess;
  });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  const auto body = [&](Runtime&) {
    if (mode == nullptr) return cudaErrorInvalidValue;
    std::swap(*mode, thisThread().capture_mode);
    return cudaSuccess;
  };
  return runtimeCall(__func__, body, AfterFault::Works);
}

// Counts the steps; the nodes themselves cannot be inspected.
cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, std::size_t* count) {
  return runtimeCall(__func__, [&](Runtime&) {
    if (graph == nullptr || count == nullptr) return cudaErrorInvalidValue;
    if (nodes != nullptr) return cudaErrorNotSupported;
    *count = graph->steps.size();
    return cudaSuccess;
  });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long /*flags*/) {
  return runtimeCall(__func__, [&](Runtime&) {
    if (executable == nullptr || graph == nullptr) return cudaErrorInvalidValue;
    *executable = new CUgraphExec_st{graph->steps};
    return cudaSuccess;
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  return runtimeCall(__func__, [&](Runtime& runtime) {
    if (executable == nullptr) return cudaErrorInvalidValue;
    for (const Work& step : executable->steps) {
      const cudaError_t status = runtime.enqueue(stream, step);
      if (status != cudaSuccess) return status;
    }
    return cudaSuccess;
  });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) { return destroy(__func__, executable); }
cudaError_t cudaGraphDestroy(cudaGraph_t graph) { return destroy(__func__, graph); }
