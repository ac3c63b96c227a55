// One allocation from a device's StreamInterface.
#pragma once

#include "Handle.h"

namespace Eigen::internal::gpu {

class DeviceMemory {
 public:
  // It is empty after a failure, which has been reported.
  explicit DeviceMemory(const GpuDevice& device, std::size_t bytes = 0)
      : device_(device), data_(bytes != 0 ? device.allocate(bytes) : nullptr), bytes_(data_ != nullptr ? bytes : 0) {}

  DeviceMemory(DeviceMemory&& other) noexcept
      : device_(other.device_), data_(std::exchange(other.data_, nullptr)), bytes_(std::exchange(other.bytes_, 0)) {}

  DeviceMemory& operator=(DeviceMemory&& other) noexcept {
    DeviceMemory taken(std::move(other));
    std::swap(device_, taken.device_);
    std::swap(data_, taken.data_);
    std::swap(bytes_, taken.bytes_);
    return *this;
  }

  ~DeviceMemory() {
    if (data_ != nullptr) withoutThrowing([&] { device_.deallocate(data_); });
  }

  const GpuDevice& device() const { return device_; }
  EIGEN_GPU_HOST_DEVICE void* data() const { return data_; }
  std::size_t bytes() const { return bytes_; }

 private:
  GpuDevice device_;
  void* data_;
  std::size_t bytes_;
};

// For host memory that the caller may free once this returns or throws. Failed assertions surface here.
template <typename Copy>
bool copyAndWait(const GpuDevice& device, const Copy& copy) {
  OnFailure wait_anyway([&] { drain(device); });
  if (!wait_anyway.unless(completes(copy) && drain(device))) return false;
  bindingOf(interfaceOf(device)).reportAssertionsAfter(device.stream());
  return true;
}

}  // namespace Eigen::internal::gpu
