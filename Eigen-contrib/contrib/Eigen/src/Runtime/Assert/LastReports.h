// Reports the failed assertions that no device waits for: at a wait by the runtime's own names, and at exit.
#pragma once

#include <pthread.h>
#include <unistd.h>

#include <ctime>

#include "../Profile/Profile.h"

namespace Eigen::internal::gpu {

// After one of the user's own calls has waited for a stream, or with null for everything.
inline void reportAfterUsersWait(const gpuStream_t* stream) {
  reportAssertions(takeAssertions(stream != nullptr ? Waited{{}, *stream, nullptr} : Waited::forAll()));
}

// The last process to use a device. A child that was only forked has its parent's mailboxes, but not its contexts.
EIGEN_GPU_ONE_PER_PROCESS std::atomic<pid_t>& processWithDevices() {
  static std::atomic<pid_t> process{0};
  return process;
}

// A kernel may never end, such as a collective whose peer has died, and the process must still be able to.
EIGEN_GPU_COLD inline void awaitKernelsAtExit(const ContextAnchor& anchor) {
  constexpr std::time_t kPatienceSeconds = 10;
  const auto wait = [](void* awaited) -> void* {
    const Tolerate exiting(anyError);
    static_cast<const ContextAnchor*>(awaited)->enter([] { return EIGEN_GPU_TRY(gpuDeviceSynchronize()); });
    return nullptr;
  };
  const timespec deadline{std::time(nullptr) + kPatienceSeconds, 0};
  pthread_t waiter{};
  if (pthread_create(&waiter, nullptr, wait, const_cast<ContextAnchor*>(&anchor)) == 0) {
    if (pthread_timedjoin_np(waiter, nullptr, &deadline) == 0) return;
    pthread_detach(waiter);
  }
  std::fprintf(stderr, "Eigen GPU warning: GPU %d is still busy at exit; its later assertions go unseen\n",
               anchor.ordinal());
}

// A handler may refer to variables of main(), which are gone, so the report is printed instead.
EIGEN_GPU_COLD inline void reportAtExit() {
  if (processWithDevices() != getpid()) return;
  Context::forEach([](Context& context) {
    if (context.isRoot() && context.assertions().isArmed() && context.anchor().isAlive()) {
      awaitKernelsAtExit(context.anchor());
    }
  });
  profile().print();
  const FailedAssertions taken = takeAssertions(Waited::forAll());
  const bool failed = kChecksEnabled && !taken.empty();
  if (failed) {
    setGpuErrorHandler([](const GpuError&) {});
    withoutThrowing([&] { reportAssertions(taken); }, false);
    std::fprintf(stderr, "%s\n  (found at exit: nothing had waited for it)\n", lastGpuError().what());
  }
  // The C library goes on with the remaining destructors, and ends with the last status that it was given.
  if (unhandledAssertion().exchange(false) || failed) std::exit(EXIT_FAILURE);
}

// Call it after the runtime's first call, whose own clean-up then comes later. A shared library takes its hook along
// when it is unloaded, so each has one.
__attribute__((visibility("hidden"))) inline void watchForLastReports() {
  static const int registered = std::atexit(reportAtExit);
  static_cast<void>(registered);
  processWithDevices() = getpid();
  afterUsersWait() = reportAfterUsersWait;
}

}  // namespace Eigen::internal::gpu
