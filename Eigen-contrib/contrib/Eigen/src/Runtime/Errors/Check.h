// EIGEN_GPU_RUNTIME_CHECK, and how the library learns the outcome of a call from an override that returns nothing.
#pragma once

#include <atomic>
#include <utility>

#include "../FunctionRef.h"
#include "CallStack.h"
#include "GpuError.h"
#include "LaunchLog.h"

#if defined(EIGEN_GPU_NO_RUNTIME_CHECKS)
#undef EIGEN_GPU_RUNTIME_CHECK
#define EIGEN_GPU_RUNTIME_CHECK(expr) static_cast<void>(expr)
#elif !defined(EIGEN_GPU_RUNTIME_CHECK)
/// Checks the code that `expr` yields. Every runtime call, launch and assertion of the library passes through it.
/// Define it before the include to override it; by default a failure goes to the handler.
/// @ingroup errors
#define EIGEN_GPU_RUNTIME_CHECK(expr) ::Eigen::internal::gpu::defaultRuntimeCheck((expr), #expr, __FILE__, __LINE__)
#endif

// Passes `call` through the check macro and yields its Outcome. The library makes every runtime call this way.
// An override is expanded among our names, so keep those that a user would pick, such as `record`, out of scope here.
#define EIGEN_GPU_TRY(call) EIGEN_GPU_TRY_IN(nullptr, call)
#define EIGEN_GPU_TRY_IN(context, call)                                        \
  [&] {                                                                        \
    ::Eigen::internal::gpu::CallSite here(#call, __FILE__, __LINE__, context); \
    EIGEN_GPU_RUNTIME_CHECK(call);                                             \
    return here.outcome;                                                       \
  }()

namespace Eigen {
namespace internal::gpu {

struct Outcome {
  gpuError_t status = gpuSuccess;
  explicit operator bool() const { return status == gpuSuccess; }
};

// What the caller knows about a launch that the runtime does not. It is asked only after a failure.
struct CallContext {
  virtual void explain(ErrorDetails& details) const = 0;

 protected:
  ~CallContext() = default;
};

struct CallSite;

// Trivially destructible, so that static destructors can still report after this thread's objects are gone.
struct ThreadChecks {
  CallSite* site;
  bool (*tolerated)(gpuError_t);
  GpuError* last_error;
  std::uint64_t failures;
};

EIGEN_GPU_ONE_PER_PROCESS ThreadChecks& threadChecks() {
  thread_local ThreadChecks checks{};
  return checks;
}

// Gives a variable a value until the end of the scope.
template <typename T>
class ScopedValue {
 public:
  ScopedValue(T& variable, T value) : variable_(variable), before_(std::exchange(variable, value)) {}
  ScopedValue(const ScopedValue&) = delete;
  ScopedValue& operator=(const ScopedValue&) = delete;
  ~ScopedValue() { variable_ = before_; }

 private:
  T& variable_;
  T before_;
};

struct CallSite {
  CallSite(const char* call_text, const char* call_file, int call_line, const CallContext* call_context)
      : text(call_text), file(call_file), line(call_line), context(call_context) {}

  const char* text;
  const char* file;
  int line;
  const CallContext* context;
  Outcome outcome;
  ScopedValue<CallSite*> current{threadChecks().site, this};
};

// Within this scope the matching codes are answers, not failures: the check macro sees success, and the Outcome has
// the code.
class Tolerate : ScopedValue<bool (*)(gpuError_t)> {
 public:
  explicit Tolerate(bool (*matches)(gpuError_t)) : ScopedValue(threadChecks().tolerated, matches) {}
};

// For tidying up after a failure that has been reported.
inline bool anyError(gpuError_t /*error*/) { return true; }

// Tells whether this thread has had a failure since, such as inside a user's StreamInterface.
class FailureWatch {
 public:
  bool sawFailure() const { return threadChecks().failures != before_; }

 private:
  std::uint64_t before_ = threadChecks().failures;
};

// For a failure of the call that is being made.
EIGEN_GPU_COLD inline void blameCaller(ErrorDetails& details) {
  details.blame(currentStatement());
  if (!details.user.file.empty() && !isLibraryFile(details.user.file.c_str())) return;
  UsersFrame frame = findUsersFrame();
  details.user = std::move(frame.place);
  details.user_addresses = std::move(frame.addresses);
}

EIGEN_GPU_COLD EIGEN_GPU_ONE_PER_PROCESS void rememberError(ErrorDetails details) {
  struct FreeAtThreadExit {
    ~FreeAtThreadExit() { delete std::exchange(threadChecks().last_error, nullptr); }
  };
  thread_local const FreeAtThreadExit cleanup;
  delete std::exchange(threadChecks().last_error, new GpuError(std::move(details)));
  ++threadChecks().failures;
}

EIGEN_GPU_COLD inline std::string describeCode(gpuError_t code) {
  const std::string name = gpuGetErrorName(code);
  const std::string words = gpuGetErrorString(code);
  return words == name ? name : words + " (" + name + ")";  // ROCm 5.2 has no words
}

EIGEN_GPU_COLD inline void rememberFailedCall(gpuError_t code, const CallSite& site) {
  ErrorDetails details;
  details.code = code;
  details.kind = GpuErrorKind::RuntimeCall;
  details.call = site.text;
  details.file = site.file;
  details.line = site.line;
  details.summary = details.call + " failed: " + describeCode(code);
  if (site.context != nullptr ? killsContextAtLaunch(code) : killsContext(code)) {
    details.kind = GpuErrorKind::ContextLost;
    details.summary = "a fault has killed the GPU context: " + describeCode(code);
    details.note("seen by", details.call);
    launchLog().explainFault(details);
    details.note("hint", "restart the process; EIGEN_GPU_SYNC_LAUNCHES=1 finds the kernel at fault");
  } else if (site.context != nullptr) {
    site.context->explain(details);
  }
  if (details.user.file.empty()) blameCaller(details);
  if (meansNoDevice(code)) {
    details.note("hint", "no usable GPU and driver were found; EigenContrib::Emulator needs neither");
  }
  rememberError(std::move(details));
}

// The call site that waits for a result. One that already has its failure is running the handler, whose own calls are
// no concern of that site's.
inline CallSite* openSite() {
  CallSite* site = threadChecks().site;
  return site != nullptr && site->outcome ? site : nullptr;
}

// Every gpu* function returns through here. A failure leaves the runtime's last-error slot before any handler can
// throw, so that it is not blamed on the next launch.
EIGEN_GPU_SHARED inline gpuError_t noteStatus(gpuError_t status, const char* function) {
  if (status == gpuSuccess) return status;
  if (!meansNotReady(status)) clearLastError();
  CallSite* site = openSite();
  if (site == nullptr) {
    if (!meansNotReady(status)) rememberFailedCall(status, CallSite(function, "", 0, nullptr));
    return status;
  }
  site->outcome.status = status;
  const auto tolerated = threadChecks().tolerated;
  if (meansProcessIsExiting(status) || (tolerated != nullptr && tolerated(status))) return gpuSuccess;
  rememberFailedCall(status, *site);
  return status;
}

// The same for a failure that the library found itself. Call it inside EIGEN_GPU_TRY.
EIGEN_GPU_COLD inline gpuError_t noteOwnFailure(ErrorDetails details) {
  CallSite& site = *threadChecks().site;
  site.outcome.status = details.code;
  details.call = site.text;
  if (details.file.empty()) {
    details.file = site.file;
    details.line = site.line;
  }
  if (details.kind != GpuErrorKind::Assertion) blameCaller(details);
  rememberError(std::move(details));
  return site.outcome.status;
}

EIGEN_GPU_COLD inline void deliverToHandler(gpuError_t status, const char* text, const char* file, int line,
                                            const char* function) {
  const CallSite* site = threadChecks().site;
  const bool described = site != nullptr && site->line == line && site->outcome.status == status;
  if (!described) {  // the user's own use of the macro
    const InStatement statement(Caller{file, line, function});
    clearLastError();
    rememberFailedCall(status, CallSite(text, file, line, nullptr));
  }
  callHandler(GpuError(*threadChecks().last_error));
}

inline void defaultRuntimeCheck(gpuError_t status, const char* text, const char* file, int line,
                                const char* function = __builtin_FUNCTION()) {
  if (status != gpuSuccess) deliverToHandler(status, text, file, line, function);
}

// Set once a failed assertion could only be printed. The process then cannot end as a success.
EIGEN_GPU_ONE_PER_PROCESS std::atomic<bool>& unhandledAssertion() {
  static std::atomic<bool> unhandled{false};
  return unhandled;
}

// For destructors. What a handler throws here has nowhere to go, so it is printed, unless the caller sees to that.
EIGEN_GPU_SHARED inline void withoutThrowing(FunctionRef<void()> action, [[maybe_unused]] bool prints = true) noexcept {
#if defined(__cpp_exceptions)
  const FailureWatch watch;
  try {
    action();
  } catch (...) {
    if (!prints) return;
    const GpuError* error = watch.sawFailure() ? threadChecks().last_error : nullptr;
    if (error != nullptr && error->kind() == GpuErrorKind::Assertion) unhandledAssertion() = true;
    std::fprintf(stderr, "%s\n  (not thrown: found by a destructor)\n",
                 error != nullptr ? error->what() : "Eigen GPU error: an exception was thrown");
  }
#else
  action();
#endif
}

}  // namespace internal::gpu

/// The newest failure on this thread; its code is gpuSuccess if there has been none.
/// @ingroup errors
inline GpuError lastGpuError() {
  const GpuError* error = internal::gpu::threadChecks().last_error;
  return error != nullptr ? *error : GpuError();
}

}  // namespace Eigen
