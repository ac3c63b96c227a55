// Ties one StreamInterface to its context, and to the assertions that its kernels fail. Memory that refers to the
// interface shares this, so it may outlive it.
#pragma once

#include <atomic>
#include <memory>

#include "../AnyOf.h"
#include "../Assert/LastReports.h"
#include "../Errors/Settings.h"
#include "DeviceNames.h"

namespace Eigen::internal::gpu {

class StreamBinding;
class StreamMark;

EIGEN_GPU_ONE_PER_PROCESS OwnerId newOwnerId() {
  static std::atomic<OwnerId> last{0};
  return ++last;
}

// The binding whose context this thread has made current, so that the steps of one assignment ask only once.
struct Entered {
  const StreamBinding* binding;
  gpuStream_t stream;
  Context* context;
};

EIGEN_GPU_ONE_PER_PROCESS Entered& entered() {
  thread_local Entered innermost{};
  return innermost;
}

class StreamBinding {
 public:
  // A negative `ordinal` stands for the current one: a user's own StreamInterface does not say which it has.
  StreamBinding(const StreamInterface* stream, int ordinal) : source(stream), ordinal_(ordinal) {}

  int ordinal() const { return ordinal_; }
  void bindTo(int ordinal) { ordinal_ = ordinal; }
  OwnerId id() const { return id_; }

  // Calls `action(context)` with the context of `stream` current. Work that needs no stream passes the default one.
  EIGEN_GPU_SHARED bool use(gpuStream_t stream, FunctionRef<bool(Context&)> action) {
    if (entered().binding == this && entered().stream == stream) return action(*entered().context);
    return onGpu(ordinal_, [&](int ordinal) {
      ContextName name;
      return EIGEN_GPU_TRY(gpuGetStreamContext(&name, stream, ordinal)) && inContext(name.handle, [&] {
               Context* context = contextNamed(name);
               const ScopedValue scope(entered(), Entered{this, stream, context});
               return context != nullptr && action(*context);
             });
    });
  }

  // This one's stream now waits for the other's work, so its own waits cover that one's failures too.
  EIGEN_GPU_COLD void follow(const std::shared_ptr<StreamBinding>& other) {
    std::vector<std::weak_ptr<StreamBinding>> more = other->followed(false);
    more.push_back(other);
    const std::lock_guard lock(mutex);
    const auto stale = [&](const auto& known) {
      const auto same = [&](const auto& added) { return added.lock() == known.lock(); };
      return known.expired() || anyOf(more, same);
    };
    followed_.erase(std::remove_if(followed_.begin(), followed_.end(), stale), followed_.end());
    followed_.insert(followed_.end(), more.begin(), more.end());
  }

  // Call it once some of the work on `stream` has ended, or with `idle` all. Returns whether there was nothing to
  // report.
  bool reportAssertionsAfter(gpuStream_t stream, bool idle = true) {
    FileSettings::reportAnyClash();
    const Context* context = context_.load(std::memory_order_acquire);
    if (context == nullptr) return true;
    if (idle) {
      launchLog().acquit(id_);
      const std::lock_guard lock(context->device().mutex);
      context->assertions().noteIdle(id_);
    }
    Waited waited{{id_}, stream, &context->anchor()};
    for (const auto& weak : followed(idle)) {
      if (const auto other = weak.lock()) waited.owners.push_back(other->id_);
    }
    return reportAssertions(takeAssertions(waited));
  }

  // For the interface's destructor. Kernels that are still running report to the next wait for their stream, or at
  // exit.
  EIGEN_GPU_COLD void detach() noexcept {
    source = nullptr;
    if (context_ == nullptr) return;
    withoutThrowing([&] { reportAssertions(takeAssertions({{id_}, {}, nullptr})); });
    Context::forEach([&](Context& context) {
      const std::lock_guard lock(context.device().mutex);
      context.assertions().claims().release(id_);
    });
  }

  std::atomic<const StreamInterface*> source;  // null once it has been destroyed
  std::weak_ptr<const StreamInterface> heir;   // of a GpuStream: owns the stream, and takes over after its destruction
  std::mutex mutex;
  std::shared_ptr<StreamMark> mark;  // under the lock

 private:
  Context* contextNamed(const ContextName& name) {
    Context* const known = context_.load(std::memory_order_acquire);
    const std::optional<bool> current = known != nullptr ? known->standsFor(name) : false;
    return current == false ? joinContext(name, known == nullptr) : current ? known : nullptr;
  }

  EIGEN_GPU_COLD Context* joinContext(const ContextName& name, bool first) {
    int index = 0;
    DeviceState* state = EIGEN_GPU_TRY(gpuGetDevice(&index)) ? deviceStateAt(index) : nullptr;
    Context* context = state != nullptr ? Context::named(*state, name) : nullptr;
    if (context == nullptr) return nullptr;
    context_.store(context, std::memory_order_release);
    watchForLastReports();
    if (first) FileSettings::reportAnyClash();
    return context;
  }

  std::vector<std::weak_ptr<StreamBinding>> followed(bool forget) {
    const std::lock_guard lock(mutex);
    return forget ? std::exchange(followed_, {}) : followed_;
  }

  int ordinal_;
  OwnerId id_ = newOwnerId();
  std::atomic<Context*> context_{nullptr};
  std::vector<std::weak_ptr<StreamBinding>> followed_;
};

}  // namespace Eigen::internal::gpu
