// The memory of a GpuTensor and its device, which the tensor shares with the expressions that refer to it.
#pragma once

#include "DeviceMemory.h"

namespace Eigen::internal::gpu {

class TensorMemory : public StorageSlot, public std::enable_shared_from_this<TensorMemory> {
 public:
  explicit TensorMemory(const DeviceHandle& device) : home_(device) {}

  const DeviceHandle& home() const { return home_; }
  EIGEN_GPU_HOST_DEVICE void* data() const { return data_; }

  // Where the tensor's own work goes: to its device, or to the graph that this thread is capturing on another stream.
  // Null after a failure, which has been reported.
  const GpuDevice* workDevice() const {
    const GpuDevice* own = home_.require("a GpuTensor");
    Capture *capture = nullptr, *elsewhere = nullptr;
    if (own == nullptr || !findCapture(own->stream(), &capture, &elsewhere)) return nullptr;
    const int ordinal = bindingOf(interfaceOf(*own))->ordinal();
    return elsewhere != nullptr && (ordinal < 0 || ordinal == elsewhere->ordinal) ? &elsewhere->device : own;
  }

  // Calls `fill(device, target)` with memory of this size, or only provides that where `fill` is null. The old memory
  // stays until that has succeeded, because it may be read.
  template <typename Fill>
  bool refill(std::size_t bytes, const Fill& fill) {
    constexpr bool kFills = !std::is_null_pointer_v<Fill>;
    if (!kFills && bytes == bytes_) return true;
    const GpuDevice* device = workDevice();
    if (device == nullptr) return false;
    std::shared_ptr<Storage> target = bytes == bytes_ ? storage : nullptr;
    if (target == nullptr && bytes != 0 && (target = allocateStorage(*device, bytes, kFills)) == nullptr) return false;
    if constexpr (kFills) {
      if (!fill(*device, target != nullptr ? target->data() : nullptr)) return false;
    }
    if (bytes != bytes_) replace(std::move(target), bytes);
    return true;
  }

  // Leaves the other empty. In a capture, x = f(x) must reach the memory that the next replay reads, so it copies.
  void take(TensorMemory& other) noexcept {
    const DeviceHandle others_home = other.home_;
    const std::size_t bytes = other.bytes_;
    std::shared_ptr<Storage> taken = other.exchange(nullptr, 0);
    Capture* capture = Capture::around();
    if (capture != nullptr && storage != nullptr && bytes == bytes_ && !capture->bore(*storage)) {
      return withoutThrowing([&] {
        if (const GpuDevice* device = workDevice()) device->memcpy(data_, taken->data(), bytes);
      });
    }
    replace(std::move(taken), bytes);
    home_ = others_home;
  }

 private:
  void replace(std::shared_ptr<Storage> fresh, std::size_t bytes) {
    if (const std::shared_ptr<Storage> old = exchange(std::move(fresh), bytes)) old->replaced = true;
  }

  std::shared_ptr<Storage> exchange(std::shared_ptr<Storage> fresh, std::size_t bytes) {
    if (Capture* capture = Capture::around()) capture->noteChange(shared_from_this());
    data_ = fresh != nullptr ? fresh->data() : nullptr;
    bytes_ = bytes;
    return std::exchange(storage, std::move(fresh));
  }

  DeviceHandle home_;
  void* data_ = nullptr;
  std::size_t bytes_ = 0;
};

}  // namespace Eigen::internal::gpu
