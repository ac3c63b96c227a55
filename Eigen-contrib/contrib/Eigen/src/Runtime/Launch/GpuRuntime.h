// The checked launch that every kernel goes through, and LAUNCH_GPU_KERNEL, which takes the user's kernels there.
#pragma once

#include "../Device/TensorDeviceGpu.h"
#include "../Environment.h"
#include "KernelCall.h"

/// Launches a kernel on the device's stream, with the checks. Yields whether the kernel was queued. A template with
/// commas goes in parentheses: `LAUNCH_GPU_KERNEL((k<A, B>), ...)`.
/// @ingroup errors
#define LAUNCH_GPU_KERNEL(kernel, grid, block, shared_bytes, device, ...)                                             \
  ::Eigen::internal::gpu::makeLauncher(                                                                               \
      []() -> const ::Eigen::internal::gpu::LaunchSite& {                                                             \
        static const auto& eigen_site = ::Eigen::internal::gpu::launchLog().intern(#kernel, __FILE__, __LINE__);      \
        return eigen_site;                                                                                            \
      }(),                                                                                                            \
      ::Eigen::internal::gpu::Caller(__FILE__, __LINE__, __builtin_FUNCTION()),                                       \
      ::Eigen::internal::gpu::LaunchShape{dim3(grid), dim3(block), static_cast<std::size_t>(shared_bytes)}, (device), \
      [&](auto eigen_probe) -> decltype(eigen_probe(kernel)) { return eigen_probe(kernel); },                         \
      [&](const ::Eigen::internal::gpu::KernelCall& eigen_call, auto&... eigen_arguments) {                           \
        EIGEN_GPU_QUEUE_KERNEL(kernel, eigen_call, eigen_arguments...);                                               \
      })(__VA_ARGS__)

namespace Eigen::internal::gpu {

inline bool waitsAfterEachLaunch() {
#if defined(EIGEN_GPU_SYNC_LAUNCHES)
  return true;
#else
  static const bool waits = isSwitchedOn("EIGEN_GPU_SYNC_LAUNCHES");
  return waits;
#endif
}

// The two switches that watch statements use the mailbox of the assertions.
EIGEN_GPU_COLD inline bool canWatch(const char* variable) {
  if (!isSwitchedOn(variable)) return false;
#if !defined(EIGEN_GPU_NO_DEVICE_ASSERTS)
  if (!assertionsSilenced()) return true;
#endif
  std::fprintf(stderr, "Eigen GPU warning: %s has no effect, because device assertions are off\n", variable);
  return false;
}

inline bool profilesStatements() {
  static const bool profiles = canWatch("EIGEN_GPU_PROFILE");
  return profiles;
}

// Defined in StatementTimer.h.
struct StatementCost;
template <typename Unused>
EIGEN_GPU_COLD bool runTimed(const GpuDevice& device, FunctionRef<bool(StatementCost&)> work);

// Memory that a kernel is given, as far as its arguments show.
struct KernelOperand {
  const void* data;
  bool writable;
};

// Of a pointer, a TensorMap or a GpuTensor.
template <typename Argument, typename = void>
inline constexpr bool kIsTensor = false;
template <typename Argument>
inline constexpr bool kIsTensor<Argument, std::void_t<typename Argument::Nested, decltype(Argument::NumIndices),
                                                      decltype(std::declval<Argument&>().data())>> = true;

template <typename Argument>
KernelOperand operandOf([[maybe_unused]] Argument& argument) {
  using Target = std::remove_pointer_t<std::decay_t<Argument>>;
  if constexpr (kIsTensor<std::remove_const_t<Argument>>) {
    const auto data = const_cast<std::remove_const_t<Argument>&>(argument).data();  // the kernel's copy is not const
    return operandOf(data);
  } else if constexpr (std::is_pointer_v<std::decay_t<Argument>> && !std::is_function_v<Target>) {
    return {const_cast<const void*>(static_cast<const volatile void*>(argument)), !std::is_const_v<Target>};
  } else {
    return {nullptr, false};
  }
}

// One launch, with all that surrounds it. It is no template, so that a kernel costs little code on the host.
class Launch final : CallContext {
 public:
  // `kernel` is null for a template whose arguments are deduced, which has no address until it is called.
  EIGEN_GPU_SHARED Launch(const LaunchSite& site, const LaunchShape& shape, const GpuDevice& device, const void* kernel,
                          FunctionRef<void(const KernelCall&)> queue)
      : site_(site), shape_(shape), device_(device), kernel_(kernel), queue_(queue) {}
  EIGEN_GPU_SHARED ~Launch() {}

  // `ours` says that it is one of the library's kernels, which leave room for the usual padding.
  EIGEN_GPU_SHARED bool run(std::initializer_list<KernelOperand> operands, bool ours) {
    return StreamUse::run(interfaceOf(device_), [&](StreamUse& use) {
      const auto touch = [&](const KernelOperand& operand) {
        return operand.data == nullptr || use.touch(operand.data, operand.writable);
      };
      context_ = &use.context();
      capture_ = use.capture();
      properties_ = context_->device().properties();
      return properties_ != nullptr && reportEarlierError() && std::all_of(operands.begin(), operands.end(), touch) &&
             queueWithSlot(ours) && (!waitsAfterEachLaunch() || wait());
    });
  }

 private:
  struct Earlier final : CallContext {
    EIGEN_GPU_COLD void explain(ErrorDetails& details) const override {
      details.kind = GpuErrorKind::Earlier;
      details.summary = "an earlier call, by other code, failed and was not checked: " + describeCode(details.code);
    }
  };

  // Such an error is no reason to skip this launch, unless it has killed the context.
  static bool reportEarlierError() {
    const Earlier earlier;
    return !kChecksEnabled || !killsContextAtLaunch(EIGEN_GPU_TRY_IN(&earlier, gpuGetLastError()).status);
  }

  EIGEN_GPU_SHARED bool queueWithSlot(bool ours) {
    launch_ = {bindingOf(interfaceOf(device_))->id(), device_.stream(), &site_, currentStatement()};
    risk_ = ours ? threadStatements().current.risk : Risk::Faults;
    const Launched launch = risk_ != Risk::None ? launch_ : Launched{launch_.owner, launch_.stream, &site_, {}};
    bool captured = false;
    if (launch.statement.scope != nullptr && !EIGEN_GPU_TRY(gpuStreamIsCapturing(launch.stream, &captured)))
      return false;
    std::unique_lock lock(context_->device().mutex);
    if (!context_->arm()) return false;
    AssertChannel& assertions = context_->assertions();
    const bool armed = assertions.isArmed();
    std::size_t padding = 0;
    const bool large = shape_.shared_bytes > properties_->sharedMemPerBlock - kUsualPadding;
    if (armed && (!large || kernel_ != nullptr)) padding = assertions.paddingFor(launch, shape_.shared_bytes, captured);
    lock.unlock();

    // The kernel's static shared memory may leave no room for the padding. Trying is the cheap way to find out. The
    // runtime is asked where it would not refuse, in a capture, which a refused launch spoils, and for a large block,
    // whose limit is often just what it takes.
    bool asks = padding != 0 && kernel_ != nullptr && !(ours && !large && padding < kUsualPadding);
    if (asks && !large && kRefusesExcessSharedMemory && !EIGEN_GPU_TRY(gpuStreamIsCapturing(device_.stream(), &asks))) {
      return false;
    }
    if (asks) {
      KernelInfo info;
      if (!EIGEN_GPU_TRY_IN(this, gpuGetKernelInfo(&info, kernel_))) return false;
      if (shape_.shared_bytes + padding <= info.dynamic_shared_limit) return static_cast<bool>(queue(padding));
    } else if (padding != 0) {
      const Tolerate no_room_for_padding(meansBadLaunchShape);
      const Outcome padded = queue(padding);
      if (!meansBadLaunchShape(padded.status)) return static_cast<bool>(padded);
    }
    if (!queue(0)) return false;
    if (armed) {
      lock.lock();
      assertions.claims().claimUnpadded(launch, shape_.shared_bytes);
    }
    return true;
  }

  EIGEN_GPU_SHARED Outcome queue(std::size_t padding) const {
    queue_({{shape_.grid, shape_.block, shape_.shared_bytes + padding}, device_.stream(), *context_});
    const Outcome outcome = EIGEN_GPU_TRY_IN(this, gpuGetLastError());
    if (!kChecksEnabled || !outcome) return outcome;
    launchLog().add(launch_, shape_);
    if (risk_ == Risk::Faults) capture_ != nullptr ? capture_->noteSuspect(launch_) : launchLog().suspect(launch_);
    return outcome;
  }

  EIGEN_GPU_COLD bool wait() const {
    const FailureWatch watch;
    bool capturing = false;
    if (EIGEN_GPU_TRY(gpuStreamIsCapturing(device_.stream(), &capturing)) && !capturing) device_.synchronize();
    // An assertion does not stop an assignment in the usual mode, so it must not here.
    return !watch.sawFailure() || lastGpuError().kind() == GpuErrorKind::Assertion;
  }

  EIGEN_GPU_COLD void explain(ErrorDetails& details) const override {
    details.kind = GpuErrorKind::Launch;
    details.summary = "a kernel could not be launched: " + describeCode(details.code);
    details.kernel = site_.function;
    details.launch_file = site_.file;
    details.launch_line = site_.line;
    details.grid = shape_.grid;
    details.block = shape_.block;
    details.shared_bytes = shape_.shared_bytes;

    if (meansWrongArchitecture(details.code)) details.note("hint", howToBuildFor(*properties_));
    if (meansBadLaunchShape(details.code)) {
      details.note("hint", "no extent may be zero, and a block holds at most " +
                               std::to_string(properties_->maxThreadsPerBlock) + " threads and " +
                               std::to_string(properties_->sharedMemPerBlock) + " shared bytes" + kOtherLaunchLimits);
    }
  }

  const LaunchSite& site_;
  const LaunchShape& shape_;
  const GpuDevice& device_;
  const void* kernel_;
  FunctionRef<void(const KernelCall&)> queue_;
  Context* context_ = nullptr;
  Capture* capture_ = nullptr;
  Launched launch_{};
  Risk risk_ = Risk::None;
  const gpuDeviceProp_t* properties_ = nullptr;
};

template <typename Queue>
struct Launcher {
  const LaunchSite& site;
  Caller caller;
  LaunchShape shape;
  const GpuDevice& device;
  const void* kernel;
  Queue queue;

  template <typename... Arguments>
  bool operator()(Arguments&&... arguments) const {
    const auto bound = [&](const KernelCall& call) { queue(call, arguments...); };
    Launch launch(site, shape, device, kernel, bound);
    const InStatement statement(caller);
    const auto run = [&](const auto&... /*cost*/) { return launch.run({operandOf(arguments)...}, false); };
    return profilesStatements() ? runTimed<std::conditional_t<true, void, Queue>>(device, run) : run();
  }
};

// Where the kernel is one function, its arguments convert as in a direct call, so that 0 and NULL can be pointers.
template <typename Queue, typename... Parameters>
struct TypedLauncher : Launcher<Queue> {
  bool operator()(Parameters... arguments) const { return Launcher<Queue>::operator()(arguments...); }

  // The kernel has default arguments.
  template <typename... Arguments, typename = std::enable_if_t<sizeof...(Arguments) != sizeof...(Parameters)>>
  bool operator()(Arguments&&... arguments) const {
    return Launcher<Queue>::operator()(arguments...);
  }
};

// Can be called only with a name that stands for one function.
struct KernelProbe {
  template <typename... Parameters>
  auto operator()(void (*kernel)(Parameters...)) const {
    return kernel;
  }
};

template <typename Queue, typename... Parameters>
TypedLauncher<Queue, Parameters...> withKernel(Launcher<Queue> launcher, void (*kernel)(Parameters...)) {
  launcher.kernel = reinterpret_cast<const void*>(kernel);
  return {launcher};
}

template <typename Queue>
Launcher<Queue> withKernel(const Launcher<Queue>& launcher, std::nullptr_t /*kernel*/) {
  return launcher;
}

template <typename Probe>
auto kernelOf(const Probe& probe, int /*preferred*/) -> decltype(probe(KernelProbe())) {
  return probe(KernelProbe());
}

template <typename Probe>
std::nullptr_t kernelOf(const Probe& /*probe*/, long /*otherwise*/) {
  return nullptr;
}

template <typename Probe, typename Queue>
auto makeLauncher(const LaunchSite& site, const Caller& caller, const LaunchShape& shape, const GpuDevice& device,
                  const Probe& probe, const Queue& queue) {
  return withKernel(Launcher<Queue>{site, caller, shape, device, nullptr, queue}, kernelOf(probe, 0));
}

}  // namespace Eigen::internal::gpu
