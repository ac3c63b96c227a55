// A reset of a card destroys all that we hold there, and the runtime gives no notice. This is something that a reset
// takes away, and that the runtime can be asked about.
#pragma once

#include "Scopes.h"

namespace Eigen::internal::gpu {

// The card is current for each call.
class ResetSentinel {
 public:
  bool isPlanted() const { return planted_ != nullptr; }

  bool plant() {
    return outsideCapture([&] {
      void* memory = &page_;
      const Outcome outcome = kResetUnregistersHostMemory ? EIGEN_GPU_TRY(gpuHostRegisterMapped(memory, sizeof page_))
                                                          : EIGEN_GPU_TRY(gpuMalloc(&memory, kUnusualBytes));
      if (outcome) planted_ = memory;
      return isPlanted();
    });
  }

  // Afterwards isPlanted() says whether it has survived. Returns whether the runtime could tell.
  bool inspect() {
    PointerInfo info;
    if (!EIGEN_GPU_TRY(gpuGetPointerInfo(&info, planted_))) return false;
    const bool survived = kResetUnregistersHostMemory
                              ? info.kind == MemoryKind::Pinned
                              : info.begin == reinterpret_cast<std::uintptr_t>(planted_) && info.bytes == kUnusualBytes;
    if (!survived) planted_ = nullptr;
    return true;
  }

 private:
  // After a reset a user's allocation may have the same address, but hardly this size too.
  static constexpr std::size_t kUnusualBytes = 3917;

  struct alignas(4096) Page {
    char bytes[4096];
  };

  void* planted_ = nullptr;
  Page page_{};
};

}  // namespace Eigen::internal::gpu
