// Which device, and which of its launch sites, each slot of a mailbox speaks for. Plain bookkeeping, with no calls.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "AssertRecord.h"
#include "LaunchLog.h"

namespace Eigen::internal::gpu {

// Names one StreamInterface for the life of the process.
using OwnerId = std::uint64_t;

// We hand out odd slots. Sizes that kernels ask for are almost always even, so a launch that we could not pad, or never
// saw, lands in a slot that is nobody else's.
class AssertClaims {
 public:
  // The slot for this owner's launches from `site`. `occupied(slot)` says whether one holds an unreported failure.
  template <typename Occupied>
  unsigned slotFor(OwnerId owner, gpuStream_t stream, const LaunchSite& site, const Occupied& occupied) {
    std::vector<Claim>& claims = claims_[owner];
    for (const Claim& claim : claims) {
      if (claim.site == &site && claim.slot % 2 == 1) return claim.slot;
    }
    // When slots run short, an owner's sites share one: its reports then name several kernels, but stay its own.
    const auto own = std::find_if(claims.begin(), claims.end(), [](const Claim& c) { return c.slot % 2 == 1; });
    const bool share = own != claims.end() && claimed_slots_ >= kAssertSlots / 2 - kSlotsKeptForNewOwners;
    const unsigned slot = share ? own->slot : nextFreeSlot(occupied);
    add(claims, {&site, stream, slot});
    return slot;
  }

  void claimUnpadded(OwnerId owner, gpuStream_t stream, const LaunchSite& site, unsigned slot) {
    std::vector<Claim>& claims = claims_[owner];
    for (const Claim& claim : claims) {
      if (claim.site == &site && claim.slot == slot) return;
    }
    add(claims, {&site, stream, slot});
  }

  void release(OwnerId owner) {
    const auto found = claims_.find(owner);
    if (found == claims_.end()) return;
    for (const Claim& claim : found->second) {
      if (--slots_[claim.slot].claims == 0) --claimed_slots_;
      if (claim.slot % 2 == 1) slots_[claim.slot].last = claim;
    }
    claims_.erase(found);
  }

  std::vector<const LaunchSite*> sitesOf(OwnerId owner, unsigned slot) const {
    std::vector<const LaunchSite*> sites;
    const auto found = claims_.find(owner);
    if (found == claims_.end()) return sites;
    for (const Claim& claim : found->second) {
      if (claim.slot == slot) sites.push_back(claim.site);
    }
    return sites;
  }

  // A failure that no device claims goes to the next one that waits on the stream of its launch, if we know that, and
  // otherwise to the next that waits at all.
  bool isOrphanFor(gpuStream_t stream, unsigned slot) const {
    return slots_[slot].claims == 0 && (slots_[slot].last.site == nullptr || slots_[slot].last.stream == stream);
  }

  const LaunchSite* formerSite(unsigned slot) const { return slots_[slot].last.site; }

 private:
  static constexpr unsigned kSlotsKeptForNewOwners = 256;

  struct Claim {
    const LaunchSite* site;
    gpuStream_t stream;
    unsigned slot;
  };

  struct Slot {
    int claims;
    Claim last;  // of an owner that is gone, whose kernel may still be running
  };

  void add(std::vector<Claim>& claims, const Claim& claim) {
    claims.push_back(claim);
    if (slots_[claim.slot].claims++ == 0) ++claimed_slots_;
  }

  // Goes round, so that a released slot rests for as long as possible.
  template <typename Occupied>
  unsigned nextFreeSlot(const Occupied& occupied) {
    for (unsigned tried = 0; tried <= kAssertSlots / 2; ++tried) {
      cursor_ = (cursor_ + 2) % kAssertSlots;
      if (slots_[cursor_].claims == 0 && !occupied(cursor_)) break;
    }
    return cursor_;
  }

  std::unordered_map<OwnerId, std::vector<Claim>> claims_;
  std::array<Slot, kAssertSlots> slots_{};
  unsigned claimed_slots_ = 0;
  unsigned cursor_ = kAssertSlots - 1;
};

}  // namespace Eigen::internal::gpu
