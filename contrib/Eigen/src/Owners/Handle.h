// Sole ownership of something that the runtime must be given back.
#pragma once

#include <memory>
#include <type_traits>

#include "../Runtime/TensorDeviceGpu.h"

namespace Eigen::internal::gpu {

template <typename Pointer, bool (*Release)(Pointer)>
struct Releaser {
  // A failure is reported, and the call is tried once more.
  void operator()(Pointer handle) const noexcept {
    withoutThrowing([&] {
      OnFailure try_again([&] { Release(handle); });
      try_again.unless(Release(handle));
    });
  }
};

template <typename Pointer, bool (*Release)(Pointer)>
using Handle = std::unique_ptr<std::remove_pointer_t<Pointer>, Releaser<Pointer, Release>>;

// Calls `action(card)` with the device's card current.
template <typename Action>
bool onCardOf(const GpuDevice& device, const Action& action) {
  return bindingOf(interfaceOf(device)).use([&](Card&, int card) { return action(card); });
}

// Unlike GpuDevice::synchronize(), this leaves failed assertions for the user's next wait.
inline bool drain(const GpuDevice& device) {
  return onCardOf(device, [&](int) { return EIGEN_GPU_TRY(gpuStreamSynchronize(device.stream())); });
}

// Whether `work` queued all that it was meant to. An assertion, or an error left by other code, stops nothing.
template <typename Work>
bool completes(Work&& work) {
  const std::uint64_t before = threadChecks().failures;
  std::forward<Work>(work)();
  const std::uint64_t failures = threadChecks().failures - before;
  if (failures != 1) return failures == 0;
  const GpuErrorKind kind = lastGpuError().kind();
  return kind == GpuErrorKind::Assertion || kind == GpuErrorKind::Earlier;
}

}  // namespace Eigen::internal::gpu
