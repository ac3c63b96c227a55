// Captures the work queued on a device once, and replays it with one call of the runtime.
#pragma once

#include "Handle.h"

namespace Eigen {
namespace internal::gpu {

inline bool destroyGraph(gpuGraph_t graph) { return static_cast<bool>(EIGEN_GPU_TRY(gpuGraphDestroy(graph))); }
inline bool destroyExecutable(gpuGraphExec_t graph) {
  return static_cast<bool>(EIGEN_GPU_TRY(gpuGraphExecDestroy(graph)));
}

}  // namespace internal::gpu

namespace contrib {

// A graph holds addresses, shapes and scalars as they were at the capture, and reads the memory anew at each replay.
class GpuGraph {
 public:
  // Calls `work()` once; what that queues on `device` is captured, and does not run. If any of it fails or throws, the
  // graph is empty and the device works as before.
  template <typename Work>
  GpuGraph(const GpuDevice& device, Work&& work) : device_(device) {
    using namespace internal::gpu;
    if (device.stream() == gpuStreamDefault) {
      reportViolation("the default stream cannot be captured in a GpuGraph: give the device a GpuStream");
      return;
    }
    Graph graph;
    bool capturing = false;
    OnFailure abandon([&] { return !capturing || endCapture(graph); });
    const auto begin = [&](int) { return capturing = !!EIGEN_GPU_TRY(gpuStreamBeginCapture(device.stream())); };
    if (abandon.unless(onCardOf(device, begin) && completes(std::forward<Work>(work)) && endCapture(graph))) {
      instantiate(graph);
    }
  }

  GpuGraph(GpuGraph&& other) noexcept = default;
  GpuGraph& operator=(GpuGraph&& other) noexcept {
    GpuGraph taken(std::move(other));
    std::swap(device_, taken.device_);
    std::swap(executable_, taken.executable_);
    return *this;
  }

  // Waits, because not every runtime keeps a graph alive while it runs.
  ~GpuGraph() {
    if (executable_ != nullptr) internal::gpu::withoutThrowing([&] { internal::gpu::drain(device_); });
  }

  // False after a failed capture, or a move.
  explicit operator bool() const { return executable_ != nullptr; }

  // Queues the work on the device that it was captured from, and does not wait.
  void replay() const {
    using namespace internal::gpu;
    if (executable_ == nullptr) {
      reportViolation("an empty GpuGraph is replayed: its capture failed, or it has been moved from");
      return;
    }
    onCardOf(device_, [&](int) { return EIGEN_GPU_TRY(gpuGraphLaunch(executable_.get(), device_.stream())); });
  }

 private:
  using Graph = internal::gpu::Handle<internal::gpu::gpuGraph_t, internal::gpu::destroyGraph>;

  bool endCapture(Graph& graph) const {
    using namespace internal::gpu;
    return onCardOf(device_, [&](int) {
      gpuGraph_t captured = nullptr;
      if (!EIGEN_GPU_TRY(gpuStreamEndCapture(device_.stream(), &captured))) return false;
      graph.reset(captured);
      return true;
    });
  }

  void instantiate(const Graph& graph) {
    using namespace internal::gpu;
    onCardOf(device_, [&](int) {
      gpuGraphExec_t created = nullptr;
      if (!EIGEN_GPU_TRY(gpuGraphInstantiate(&created, graph.get()))) return false;
      executable_.reset(created);
      return true;
    });
  }

  GpuDevice device_;
  internal::gpu::Handle<internal::gpu::gpuGraphExec_t, internal::gpu::destroyExecutable> executable_;
};

}  // namespace contrib
}  // namespace Eigen
