// A stream that has used some memory, and the event by which another stream can wait for that.
#pragma once

#include <thread>

#include "../Device/Handle.h"
#include "../Device/StreamInterface.h"

namespace Eigen::internal::gpu {

// The default streams have one handle in every context, and the per-thread one in every thread.
struct StreamName {
  StreamName(gpuStream_t stream, Context& its_context)
      : handle(explicitStream(stream)),
        context(&its_context),
        thread(handle == perThreadStream() ? std::this_thread::get_id() : std::thread::id()) {}

  bool operator==(const StreamName& other) const {
    return handle == other.handle && context == other.context && thread == other.thread;
  }

  gpuStream_t handle;
  Context* context;
  std::thread::id thread;
};

class StreamMark {
 public:
  StreamMark(const StreamName& stream, const std::shared_ptr<StreamBinding>& binding)
      : name(stream), binding_(binding), owned_(!binding->heir.expired()), generation_(stream.context->generation) {}

  // The one that the binding has for this stream.
  static std::shared_ptr<StreamMark> of(const StreamName& stream, const std::shared_ptr<StreamBinding>& binding) {
    std::shared_ptr<StreamMark> before;  // outlives the lock
    const std::lock_guard lock(binding->mutex);
    if (binding->mark == nullptr || !(binding->mark->name == stream) || binding->mark->wasReset()) {
      before = std::exchange(binding->mark, std::make_shared<StreamMark>(stream, binding));
    }
    return binding->mark;
  }

  // The event goes with its context, if that goes first.
  ~StreamMark() {
    if (event_ == nullptr) return;
    const auto destroy = [&] { return event_.reset(), true; };
    if (!wasReset()) giveBack([&] { return name.context->anchor().ifAlive(destroy); });
    static_cast<void>(event_.release());
  }

  // The user may destroy such a stream at any time, so it cannot be asked for an event later.
  bool isBorrowed() const { return !owned_ && !isDefaultStream(name.handle); }

  // Records the event at the end of the work queued so far. In a capture it stays where it is.
  bool advanceEvent() {
    const std::lock_guard lock(mutex);
    // Another thread's default stream cannot be named, but the legacy one waits for it.
    const bool nameable = name.thread == std::thread::id() || name.thread == std::this_thread::get_id();
    const gpuStream_t stream = nameable ? name.handle : legacyStream();
    const auto queue = [&] {
      bool capturing = false;
      if (!EIGEN_GPU_TRY(gpuStreamIsCapturing(stream, &capturing))) return false;
      return capturing ||
             ((event_ != nullptr || createOwnEvent()) && EIGEN_GPU_TRY(gpuEventRecord(event_.get(), stream)));
    };
    return name.context->enter(queue);
  }

  // Makes `waiter`, of the current context, wait for this stream's work. With `recorded`, the event is far enough.
  bool holdUp(gpuStream_t waiter, const std::shared_ptr<StreamBinding>& waiters_binding, bool recorded) {
    const std::shared_ptr<StreamBinding> binding = binding_.lock();
    const auto stream_owner = binding != nullptr ? binding->heir.lock() : nullptr;
    if (wasReset() || (owned_ && stream_owner == nullptr)) return true;  // a GpuStream ends with a wait
    if (binding != nullptr) waiters_binding->follow(binding);
    if (!recorded && isBorrowed() && (binding == nullptr || binding->source == nullptr)) return awaitContext();
    const std::lock_guard lock(mutex);
    return (recorded || advanceEvent()) &&
           (event_ == nullptr || EIGEN_GPU_TRY(gpuStreamWaitEvent(waiter, event_.get())));
  }

  // Whether the stream is gone, and its work has ended.
  bool isFinished() const {
    const std::shared_ptr<StreamBinding> binding = binding_.lock();
    if (binding != nullptr && binding->source != nullptr) return false;
    if (owned_ || wasReset()) return true;
    const Tolerate running(meansNotReady);
    const auto query = [&] { return EIGEN_GPU_TRY(gpuEventQuery(event_.get())); };
    return isBorrowed() && event_ != nullptr && outsideCapture(query);
  }

  bool awaitContext() const {
    const ContextAnchor& anchor = name.context->anchor();
    return wasReset() ||
           anchor.ifAlive([&] { return anchor.enter([] { return EIGEN_GPU_TRY(gpuDeviceSynchronize()); }); });
  }

  const StreamName name;
  std::recursive_mutex mutex;  // also held while a capture of the stream begins

 private:
  bool wasReset() const { return generation_ != name.context->generation; }

  bool createOwnEvent() {
    gpuEvent_t created = nullptr;
    if (EIGEN_GPU_TRY(gpuEventCreateUntimed(&created))) event_.reset(created);
    return event_ != nullptr;
  }

  std::weak_ptr<StreamBinding> binding_;
  bool owned_;
  int generation_;
  EventHandle event_;
};

}  // namespace Eigen::internal::gpu
