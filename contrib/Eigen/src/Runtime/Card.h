// What the library keeps for each card, shared by all the devices on it.
#pragma once

#include <array>
#include <atomic>
#include <map>
#include <mutex>
#include <unordered_map>

#include "AssertChannel.h"
#include "Contract.h"
#include "Environment.h"
#include "LibraryState.h"
#include "ResetSentinel.h"

namespace Eigen::internal::gpu {

constexpr int kMaxCards = 256;

class Card {
 public:
  explicit Card(int index) : index_(index) {}

  // Null if the runtime could not tell, which has been reported.
  const gpuDeviceProp_t* properties() {
    if (has_properties_.load(std::memory_order_acquire)) return &properties_;
    const std::lock_guard lock(mutex);
    if (!has_properties_ && !EIGEN_GPU_TRY(gpuGetDeviceProperties(&properties_, index_))) return nullptr;
    has_properties_.store(true, std::memory_order_release);
    return &properties_;
  }

  // Our own pool, so that the settings of the runtime's default pool stay the user's. The card must be current.
  gpuMemPool_t pool() {
    const std::lock_guard lock(mutex);
    const gpuDeviceProp_t* card = properties();
    const auto create = [&] {
      return (pool_ != nullptr || EIGEN_GPU_TRY(gpuMemPoolCreate(&pool_, index_))) &&
             EIGEN_GPU_TRY(gpuMemPoolSetReleaseThreshold(pool_, card->totalGlobalMem / kPoolKeepsOnePartIn));
    };
    if (!pool_ready_ && card != nullptr) pool_ready_ = outsideCapture(create);
    return pool_ready_ ? pool_ : nullptr;
  }

  // It depends on the flags of the file that the kernel came from, so the runtime is asked. If it cannot say, then the
  // plain launch that follows reports why. The card must be current.
  bool overlapsAndClusters(const void* kernel) {
    const std::lock_guard lock(mutex);
    const auto known = modern_kernels_.find(kernel);
    if (known != modern_kernels_.end()) return known->second;
    const Tolerate launch_will_report(anyError);
    KernelInfo info;
    return EIGEN_GPU_TRY(gpuGetKernelInfo(&info, kernel)) && (modern_kernels_[kernel] = info.overlaps_and_clusters);
  }

  // Each answer is kept, so ask with few sizes. A refusal is an answer, not a failure.
  bool allowsWideClusters(const void* kernel, int threads, std::size_t shared_bytes) {
    static const bool wanted = isSwitchedOn("EIGEN_GPU_WIDE_CLUSTERS", true);
    if (!wanted) return false;
    const std::lock_guard lock(mutex);
    const auto [known, first] = wide_kernels_.try_emplace({kernel, shared_bytes}, false);
    bool& granted = known->second;
    const Tolerate refusal(anyError);
    if (first) EIGEN_GPU_TRY(gpuAskForWideClusters(&granted, kernel, threads, shared_bytes));
    return granted;
  }

  // Raises the kernel's limit on dynamic shared memory. The first answer for a kernel stands.
  bool allowsLargeBlocks(const void* kernel, int shared_bytes) {
    const std::lock_guard lock(mutex);
    const auto [known, first] = large_kernels_.try_emplace(kernel, false);
    const Tolerate refusal(anyError);
    if (first) known->second = static_cast<bool>(EIGEN_GPU_TRY(gpuAskForLargeBlocks(kernel, shared_bytes)));
    return known->second;
  }

  // Forgets all that we held on the card, if it has been reset. The card must be current.
  bool noticeReset() {
    const std::lock_guard lock(mutex);
    if (sentinel_.isPlanted()) {
      if (!sentinel_.inspect()) return false;
      if (sentinel_.isPlanted()) return true;
      if (kResetDestroysPools) pool_ready_ = false, pool_ = nullptr;
      wide_kernels_.clear();
      large_kernels_.clear();
      assertions.forgetContext();
      ++resets;
    }
    return sentinel_.plant();
  }

  std::recursive_mutex mutex;  // recursive, because an error handler may use the card
  AssertChannel assertions;
  LibraryState libraries;
  std::atomic<int> resets{0};

 private:
  // Mapping memory again after each wait costs more than most assignments, so the pool keeps some between them.
  static constexpr std::size_t kPoolKeepsOnePartIn = 32;

  int index_;
  std::atomic<bool> has_properties_{false};
  gpuDeviceProp_t properties_{};
  gpuMemPool_t pool_ = nullptr;
  bool pool_ready_ = false;
  std::unordered_map<const void*, bool> modern_kernels_;
  std::map<std::pair<const void*, std::size_t>, bool> wide_kernels_;
  std::unordered_map<const void*, bool> large_kernels_;
  ResetSentinel sentinel_;
};

EIGEN_GPU_ONE_PER_PROCESS std::array<std::atomic<Card*>, kMaxCards>& knownCards() {
  static std::array<std::atomic<Card*>, kMaxCards> cards{};
  return cards;
}

// Null, and reported, for an index that no machine has.
inline Card* cardAt(int index) {
  if (index < 0 || index >= kMaxCards) {
    reportViolation("there is no GPU number " + std::to_string(index), gpuErrorInvalidDevice);
    return nullptr;
  }
  std::atomic<Card*>& known = knownCards()[static_cast<std::size_t>(index)];
  Card* card = known.load(std::memory_order_acquire);
  if (card != nullptr) return card;
  auto fresh = std::make_unique<Card>(index);
  return known.compare_exchange_strong(card, fresh.get()) ? fresh.release() : card;
}

}  // namespace Eigen::internal::gpu
