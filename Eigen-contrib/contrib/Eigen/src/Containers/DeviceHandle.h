// A GpuDevice that an owner keeps, and that may outlive the StreamInterface behind it.
#pragma once

#include <optional>

#include "../Runtime/Device/TensorDeviceGpu.h"

namespace Eigen::internal::gpu {

// It keeps the stream of a GpuStream alive. Any other stream is the user's, so all that it can do is notice its end.
class DeviceHandle {
 public:
  explicit DeviceHandle(const GpuDevice& device)
      : given_(device), binding_(bindingOf(interfaceOf(device))), heir_(binding_->heir.lock()) {
    if (heir_ != nullptr) inherited_.emplace(heir_.get(), device.maxBlocks());
  }

  bool isAlive() const { return binding_->source != nullptr; }

  // Usable while isAlive().
  const GpuDevice& get() const { return heir_ != nullptr && binding_->source == heir_.get() ? *inherited_ : given_; }

  // Null, and reported, if it is gone. `owner` names the class for that.
  const GpuDevice* require(const char* owner) const {
    if (isAlive()) return &get();
    reportViolation(std::string(owner) +
                    " is used after its StreamInterface was destroyed: keep that, or use a GpuStream");
    return nullptr;
  }

 private:
  GpuDevice given_;
  std::shared_ptr<StreamBinding> binding_;
  std::shared_ptr<const StreamInterface> heir_;
  std::optional<GpuDevice> inherited_;
};

// Unlike GpuDevice::synchronize(), this leaves failed assertions for the user's next wait.
inline bool drain(const GpuDevice& device) {
  return onStreamOf(device, [&](Context&) { return EIGEN_GPU_TRY(gpuStreamSynchronize(device.stream())); });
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

// For host memory that the caller may free once this returns or throws. Failed assertions surface here.
template <typename Copy>
bool copyAndWait(const GpuDevice& device, const Copy& copy) {
  OnFailure wait_anyway([&] { drain(device); });
  if (!wait_anyway.unless(completes(copy) && drain(device))) return false;
  bindingOf(interfaceOf(device))->reportAssertionsAfter(device.stream());
  return true;
}

}  // namespace Eigen::internal::gpu
