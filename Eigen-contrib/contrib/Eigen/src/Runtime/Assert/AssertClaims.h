// Which device, and which of its launch sites, each slot of a mailbox speaks for. Plain bookkeeping, with no calls.
#pragma once

#include <algorithm>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "../Errors/LaunchLog.h"
#include "AssertRecord.h"

namespace Eigen::internal::gpu {

// Names one StreamInterface for the life of the process.
using OwnerId = std::uint64_t;

struct Launched {
  OwnerId owner;
  gpuStream_t stream;
  const LaunchSite* site;
};

// We hand out odd slots. Sizes that kernels ask for are almost always even, so a launch that we could not pad, or never
// saw, lands in a slot that is nobody else's.
class AssertClaims {
 public:
  struct Slot {
    std::vector<Launched> claims;
    Launched last{};  // of an owner that is gone, whose kernel may still be running
  };

  // What to add to `bytes` of dynamic shared memory so that the sum names a slot of this owner's. It is below
  // kUsualPadding while there are such slots. `occupied(slot)` says whether one holds an unreported failure.
  template <typename Occupied>
  unsigned paddingFor(const Launched& launch, std::size_t bytes, const Occupied& occupied) {
    std::vector<Claim>& own = owners_[launch.owner];
    const auto distanceTo = [&](const Claim& claim) { return slotOf(claim.slot - bytes); };
    for (const Claim& claim : own) {
      if (claim.site == launch.site && distanceTo(claim) < claim.reach) return distanceTo(claim);
    }

    const auto isFree = [&](unsigned padding) {
      const unsigned slot = slotOf(bytes + padding);
      return slot % 2 == 1 && at(slot).claims.empty() && !occupied(slot);
    };
    unsigned free = 0;
    for (unsigned padding = 0; padding < kUsualPadding; ++padding) free += isFree(padding) ? 1 : 0;
    // When slots run short, an owner's sites share one: its reports then name several kernels, but stay its own.
    const auto shared = std::find_if(own.begin(), own.end(), [&](const Claim& c) { return distanceTo(c) < c.reach; });
    unsigned padding = kUsualPadding;
    if (shared != own.end() && free <= kSlotsKeptForNewOwners) {
      padding = distanceTo(*shared);
    } else if (free > 0) {  // goes round, so that a released slot rests for as long as possible
      do cursor_ = (cursor_ + 1) % kUsualPadding;
      while (!isFree(cursor_));
      padding = cursor_;
    } else {
      while (padding + 1 < kAssertSlots && !isFree(padding)) ++padding;
    }
    add(launch, slotOf(bytes + padding), (std::max)(padding + 1, kUsualPadding));
    return padding;
  }

  void claimUnpadded(const Launched& launch, std::size_t bytes) {
    const std::vector<Claim>& own = owners_[launch.owner];
    const auto same = [&](const Claim& claim) { return claim.site == launch.site && claim.slot == slotOf(bytes); };
    if (std::none_of(own.begin(), own.end(), same)) add(launch, slotOf(bytes), 0);
  }

  void release(OwnerId owner) {
    for (const Claim& claim : owners_[owner]) {
      Slot& slot = slots_[claim.slot];
      const auto own = std::find_if(slot.claims.begin(), slot.claims.end(), [&](auto& c) { return c.owner == owner; });
      if (claim.slot % 2 == 1) slot.last = *own;
      slot.claims.erase(own);
    }
    owners_.erase(owner);
  }

  const Slot& at(unsigned slot) const {
    const auto found = slots_.find(slot);
    return found != slots_.end() ? found->second : unclaimed_;
  }

 private:
  static constexpr unsigned kSlotsKeptForNewOwners = 256;

  struct Claim {
    const LaunchSite* site;
    unsigned slot;
    unsigned reach;  // it serves sizes up to so far below it
  };

  static unsigned slotOf(std::size_t bytes) { return static_cast<unsigned>(bytes % kAssertSlots); }

  void add(const Launched& launch, unsigned slot, unsigned reach) {
    owners_[launch.owner].push_back({launch.site, slot, reach});
    slots_[slot].claims.push_back(launch);
  }

  std::unordered_map<OwnerId, std::vector<Claim>> owners_;
  std::unordered_map<unsigned, Slot> slots_;
  Slot unclaimed_;
  unsigned cursor_ = 0;
};

}  // namespace Eigen::internal::gpu
