// Captures the work queued on a device once, and replays it with one call of the runtime.
#pragma once

#include "DeviceHandle.h"

namespace Eigen {
namespace internal::gpu {

inline bool destroyGraph(gpuGraph_t graph) { return static_cast<bool>(EIGEN_GPU_TRY(gpuGraphDestroy(graph))); }
inline bool destroyExecutable(gpuGraphExec_t graph) {
  return static_cast<bool>(EIGEN_GPU_TRY(gpuGraphExecDestroy(graph)));
}

// An executable graph, with the memory that it keeps alive.
class CapturedWork {
 public:
  explicit CapturedWork(const GpuDevice& device) : device_(device) {}
  CapturedWork(const CapturedWork&) = delete;
  CapturedWork& operator=(const CapturedWork&) = delete;

  // Waits, because not every runtime keeps a graph alive while it runs.
  ~CapturedWork() {
    if (executable_ != nullptr)
      withoutThrowing([&] { device_.isAlive() ? drain(device_.get()) : mark_->awaitContext(); });
  }

  bool capture(const std::function<void()>& work) {
    const GpuDevice& device = device_.get();
    const gpuStream_t stream = device.stream();
    const auto findMark = [&](Context& current) {
      return mark_ = StreamMark::of({stream, current}, bindingOf(interfaceOf(device))), true;
    };
    if (!onStreamOf(device, findMark)) return false;

    Capture capture(device, stream, mark_->name.context->device().index());
    Graph graph;
    bool capturing = false;
    const auto begin = [&](Context&) {
      // Other streams can still wait for what was queued before.
      const std::lock_guard lock(mark_->mutex);
      return capturing = mark_->advanceEvent() && EIGEN_GPU_TRY(gpuStreamBeginCapture(stream));
    };
    // A stream whose capture has failed no longer tells its context.
    const Context& context = *mark_->name.context;
    const auto end = [&] {
      gpuGraph_t captured = nullptr;
      if (!EIGEN_GPU_TRY(gpuStreamEndCapture(stream, &captured))) return false;
      graph.reset(captured);
      return true;
    };
    OnFailure abandon([&] { return !capturing || context.enter(end); });
    if (!abandon.unless(onStreamOf(device, begin) && completes(work) &&
                        (!capture.count_replay || capture.count_replay()) && context.enter(end))) {
      return false;
    }
    uses_ = capture.takeUses();
    suspects_ = std::move(capture.suspects);
    return instantiate(graph);
  }

  void replay() {
    const GpuDevice* device = device_.require("a GpuGraph");
    if (device == nullptr || !isUpToDate()) return;
    StreamUse::run(interfaceOf(*device), [&](StreamUse& use) {
      const auto touch = [&](const CapturedUse& memory) { return use.touch(memory.storage->data(), memory.written); };
      if (!std::all_of(uses_.begin(), uses_.end(), touch) ||
          !EIGEN_GPU_TRY(gpuGraphLaunch(executable_.get(), device->stream()))) {
        return false;
      }
      noteWritesSeen();
      for (const Launched& launch : suspects_) launchLog().suspect(launch);
      return true;
    });
  }

 private:
  using Graph = Handle<gpuGraph_t, destroyGraph>;

  bool instantiate(const Graph& graph) {
    return onStreamOf(device_.get(), [&](Context&) {
      gpuGraphExec_t created = nullptr;
      if (!EIGEN_GPU_TRY(gpuGraphInstantiate(&created, graph.get()))) return false;
      executable_.reset(created);
      return true;
    });
  }

  bool isUpToDate() const {
    const auto replaced = [](const CapturedUse& use) { return use.storage->replaced && !use.replaced; };
    if (anyOf(uses_, replaced)) {
      return reportViolation(
          "a GpuGraph is replayed after one of its tensors or buffers was given other memory, by a resize or a move: "
          "capture it again");
    }
    std::unique_lock lock(allStorage().mutex);
    const auto unchanged = [](const CapturedUse& use) { return use.storage->writes == use.writes_seen; };
    const bool repeats = anyOf(uses_, unchanged);
    lock.unlock();
    return !repeats || reportViolation(
                           "a GpuGraph is replayed again, but its work swaps or resizes a tensor that it has read, so "
                           "it would read the same old elements: assign in place, or swap an even number of times");
  }

  void noteWritesSeen() {
    const std::lock_guard lock(allStorage().mutex);
    for (CapturedUse& use : uses_) {
      if (use.left_behind) use.writes_seen = use.storage->writes;
    }
  }

  DeviceHandle device_;
  std::shared_ptr<StreamMark> mark_;
  std::vector<CapturedUse> uses_;
  std::vector<Launched> suspects_;
  Handle<gpuGraphExec_t, destroyExecutable> executable_;
};

}  // namespace internal::gpu

namespace contrib {

/// Work that is captured once, and replayed with one call of the runtime. A graph holds addresses, shapes and scalars
/// as they were at the capture, and reads the memory anew at each replay. It keeps the memory of the tensors and pinned
/// buffers that it uses alive.
/// @ingroup containers
class GpuGraph {
 public:
  /// Calls `work()` once; what that queues on `device` is captured, and does not run. If any of it fails or throws, the
  /// graph is empty and the device works as before.
  template <typename Work>
  GpuGraph(const GpuDevice& device, Work&& work, internal::gpu::Caller caller = internal::gpu::Caller()) {
    const internal::gpu::InStatement statement(caller);
    using namespace internal::gpu;
    if (explicitStream(device.stream()) == gpuStreamDefault) {
      reportViolation("the default stream cannot be captured in a GpuGraph: give the device a GpuStream");
      return;
    }
    auto captured = std::make_unique<CapturedWork>(device);
    const auto queue = [&] {
      const InStatement its_own(Caller{nullptr});
      std::forward<Work>(work)();
    };
    if (captured->capture(queue)) work_ = std::move(captured);
  }

  /// Leaves `other` empty.
  GpuGraph(GpuGraph&& other) noexcept = default;
  /// Leaves `other` empty.
  GpuGraph& operator=(GpuGraph&& other) noexcept = default;
  ~GpuGraph() = default;

  /// False after a failed capture, or a move.
  explicit operator bool() const { return work_ != nullptr; }

  /// Queues the work on the device that it was captured from, and does not wait.
  void replay(internal::gpu::Caller caller = internal::gpu::Caller()) const {
    const internal::gpu::InStatement statement(caller);
    if (work_ != nullptr) return work_->replay();
    internal::gpu::reportViolation("an empty GpuGraph is replayed: its capture failed, or it has been moved from");
  }

 private:
  std::unique_ptr<internal::gpu::CapturedWork> work_;
};

}  // namespace contrib
}  // namespace Eigen
