// What the vendor's libraries hold on one card. It is never freed while the card lives: graphs may refer to it.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <mutex>

#include "VendorLibrary.h"

namespace Eigen::internal::gpu {

struct FftPlan {
  FftHandle handle{};
  std::size_t workspace_bytes = 0;
  std::uint64_t last_use = 0;
  bool captured = false;
};

struct LibraryState {
  // A handle has one stream and one workspace, so a call holds this from setting them until its work is queued.
  // A reset of the card has destroyed all that was made before it.
  std::unique_lock<std::recursive_mutex> lock(int card_resets) {
    std::unique_lock held(mutex);
    if (resets != card_resets) {
      blas = nullptr;
      fft_plans.clear();
      resets = card_resets;
    }
    return held;
  }

  std::recursive_mutex mutex;
  int resets = 0;
  void* blas = nullptr;
  std::map<std::array<long long, 5>, FftPlan> fft_plans;  // by type, batch and lengths
  std::uint64_t fft_uses = 0;
};

}  // namespace Eigen::internal::gpu
