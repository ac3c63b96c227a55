// What the library keeps for each GPU, shared by all the contexts on it.
#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <optional>

#include "../Errors/Precondition.h"
#include "Scopes.h"

namespace Eigen::internal::gpu {

constexpr int kMaxDevices = 256;

class DeviceState {
 public:
  explicit DeviceState(int index) : index_(index) {}

  int index() const { return index_; }

  // Null if the runtime could not tell, which has been reported.
  const gpuDeviceProp_t* properties() {
    if (has_properties_.load(std::memory_order_acquire)) return &properties_;
    const std::lock_guard lock(mutex);
    if (!has_properties_ && !EIGEN_GPU_TRY(gpuGetDeviceProperties(&properties_, index_))) return nullptr;
    has_properties_.store(true, std::memory_order_release);
    return &properties_;
  }

  // The same. Some of them take the driver a millisecond.
  EIGEN_GPU_COLD std::optional<DeviceRates> rates() {
    const std::lock_guard lock(mutex);
    DeviceRates rates{};
    if (!rates_ && EIGEN_GPU_TRY(gpuGetRates(&rates, index_))) rates_ = rates;
    return rates_;
  }

  // Our own pool, so that the settings of the runtime's default pool stay the user's. The GPU must be current.
  gpuMemPool_t pool() {
    const std::lock_guard lock(mutex);
    const gpuDeviceProp_t* device = properties();
    const auto create = [&] {
      return (pool_ != nullptr || EIGEN_GPU_TRY(gpuMemPoolCreate(&pool_, index_))) &&
             EIGEN_GPU_TRY(gpuMemPoolSetReleaseThreshold(pool_, device->totalGlobalMem / kPoolKeepsOnePartIn));
    };
    if (!pool_ready_ && device != nullptr) pool_ready_ = outsideCapture(create);
    return pool_ready_ ? pool_ : nullptr;
  }

  // The caller holds the lock.
  void noteReset() {
    if (kResetDestroysPools) pool_ready_ = false, pool_ = nullptr;
  }

  std::recursive_mutex mutex;  // of its contexts too; recursive, because an error handler may use the GPU

 private:
  // Mapping memory again after each wait costs more than most assignments, so the pool keeps some between them.
  static constexpr std::size_t kPoolKeepsOnePartIn = 32;

  int index_;
  std::atomic<bool> has_properties_{false};
  gpuDeviceProp_t properties_{};
  std::optional<DeviceRates> rates_;
  gpuMemPool_t pool_ = nullptr;
  bool pool_ready_ = false;
};

EIGEN_GPU_ONE_PER_PROCESS std::array<std::atomic<DeviceState*>, kMaxDevices>& knownDevices() {
  static std::array<std::atomic<DeviceState*>, kMaxDevices> devices{};
  return devices;
}

// Null, and reported, for an index that no machine has.
inline DeviceState* deviceStateAt(int index) {
  if (index < 0 || index >= kMaxDevices) {
    reportViolation("there is no GPU number " + std::to_string(index), gpuErrorInvalidDevice);
    return nullptr;
  }
  std::atomic<DeviceState*>& known = knownDevices()[static_cast<std::size_t>(index)];
  DeviceState* device = known.load(std::memory_order_acquire);
  if (device != nullptr) return device;
  auto fresh = std::make_unique<DeviceState>(index);
  return known.compare_exchange_strong(device, fresh.get()) ? fresh.release() : device;
}

}  // namespace Eigen::internal::gpu
