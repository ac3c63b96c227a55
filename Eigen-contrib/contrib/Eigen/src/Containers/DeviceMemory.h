// Storage that is allocated and freed in the order of a device's stream.
#pragma once

#include "DeviceHandle.h"

namespace Eigen::internal::gpu {

// Waits, on the stream, for all other streams that have used it. If that is gone, the host must wait instead.
inline void freeInStreamOrder(Storage& storage, const DeviceHandle& home, bool from_runtime) {
  if (!home.isAlive()) {
    if (!from_runtime) {
      reportViolation(
          "a GpuTensor has outlived the StreamInterface that allocated it, and cannot give its memory back");
      return;
    }
    giveBack([&] { return storage.home()->awaitContext() && EIGEN_GPU_TRY(gpuFree(storage.data())); });
    return;
  }
  std::unique_lock lock(allStorage().mutex);
  const bool alone = storage.isFreeFor(StreamName(home.get().stream(), *storage.home()->name.context), true);
  lock.unlock();
  if (storage.exported) giveBack([&] { return storage.home()->awaitContext(); });
  if (!alone) {
    giveBack([&] {
      return StreamUse::run(interfaceOf(home.get()), [&](StreamUse& use) { return use.order(storage, true); });
    });
  }
  home.get().deallocate_temp(storage.data());
}

// Null after a failure, which has been reported. `bytes` is positive. `overwritten` is as for Capture::allocate().
inline std::shared_ptr<Storage> allocateStorage(const GpuDevice& device, std::size_t bytes, bool overwritten) {
  std::shared_ptr<Storage> storage;
  const bool allocated = StreamUse::run(interfaceOf(device), [&](StreamUse& use) {
    if (use.capture() != nullptr) {
      storage = use.capture()->allocate(bytes, explicitStream(device.stream()), overwritten);
      return storage != nullptr;
    }
    lastAllocation() = {};
    void* memory = device.allocate_temp(bytes);
    if (memory == nullptr) return false;
    const bool from_runtime = lastAllocation().memory == memory;
    const bool lasts = from_runtime && lastAllocation().pooled && !kResetDestroysPools;
    const PointerInfo info{lasts ? MemoryKind::Device : MemoryKind::Unknown, use.context().device().index(),
                           reinterpret_cast<std::uintptr_t>(memory), bytes};
    storage = Capture::makeStorage(info, use.mark(), [home = DeviceHandle(device), from_runtime](Storage& own) {
      freeInStreamOrder(own, home, from_runtime);
    });
    return true;
  });
  return allocated ? storage : nullptr;
}

}  // namespace Eigen::internal::gpu
