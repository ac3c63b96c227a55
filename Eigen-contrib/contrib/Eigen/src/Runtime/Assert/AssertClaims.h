// Which device, launch site and statement each slot of a mailbox speaks for. Plain bookkeeping, with no calls.
#pragma once

#include <algorithm>
#include <vector>

#include "../Errors/LaunchLog.h"
#include "../FunctionRef.h"
#include "AssertRecord.h"

namespace Eigen::internal::gpu {

// We hand out odd slots. Sizes that kernels ask for are almost always even, so a launch that we could not pad, or never
// saw, lands in a slot that is nobody else's. Slots are few, so only a launch that can assert names its statement.
class AssertClaims {
 public:
  using Occupied = FunctionRef<bool(unsigned slot)>;

  struct Slot {
    std::vector<Launched> claims;
    Launched last{};  // that has been given up, but whose kernel may still be running
  };

  // What to add to `bytes` of dynamic shared memory so that the sum names a slot of this owner's. It is below
  // kUsualPadding while there are such slots. `occupied(slot)` says whether one holds an unreported failure. A launch
  // that is `captured` may run at any later time.
  EIGEN_GPU_SHARED unsigned paddingFor(const Launched& launch, std::size_t bytes, bool captured, Occupied occupied) {
    const TableKey key = keyOf(launch);
    for (auto own = claims_.from(key); isOf(own, key); ++own) {
      Claim& claim = *own;
      if (claim.paddingFor(bytes) >= claim.reach) continue;
      claim.waits_unused = captured || claim.waits_unused == kForGood ? kForGood : 0;
      return claim.paddingFor(bytes);
    }
    if (launch.statement.scope != nullptr && labelled_ >= kMostLabelled) {
      return paddingFor(withoutLabel(launch), bytes, captured, occupied);
    }
    const unsigned padding = choosePadding(launch.owner, bytes, occupied);
    add(launch, {slotOf(bytes + padding), (std::max)(padding + 1, kUsualPadding), captured ? kForGood : 0});
    return padding;
  }

  EIGEN_GPU_COLD void claimUnpadded(const Launched& labelled, std::size_t bytes) {
    const Launched launch = withoutLabel(labelled);
    for (auto own = claims_.from(keyOf(launch)); isOf(own, keyOf(launch)); ++own) {
      if (own->slot == slotOf(bytes)) return;
    }
    add(launch, {slotOf(bytes), 0, 0});
  }

  EIGEN_GPU_COLD void release(OwnerId owner) {
    for (auto own = claims_.from(owner); isOf(own, owner, 1);) own = giveUp(own);
  }

  // Labels such as "step 7" never come again, so their slots are taken back. The second wait is for a launch that
  // another thread made just after the first.
  EIGEN_GPU_SHARED void noteIdle(OwnerId owner, Occupied occupied) {
    if (labelled_ < kMostLabelled / 2) return;
    for (auto own = claims_.from(owner); isOf(own, owner, 1);) {
      const bool ages = own.key().words[kLaunchWords - 1] != 0 && own->waits_unused != kForGood;
      if (ages && ++own->waits_unused >= 2 && !occupied(own->slot)) {
        own = giveUp(own);
      } else {
        ++own;
      }
    }
  }

  const Slot& at(unsigned slot) const {
    const Slot* found = slots_.find(slot);
    return found != nullptr ? *found : unclaimed_;
  }

 private:
  static constexpr unsigned kSlotsKeptForNewOwners = 64;
  static constexpr unsigned kMostLabelled = 256;
  static constexpr int kForGood = -1;

  struct Claim {
    unsigned paddingFor(std::size_t bytes) const { return slotOf(slot - bytes); }

    unsigned slot;
    unsigned reach;  // it serves sizes up to so far below it
    int waits_unused;
  };

  using Claims = Table<Claim>;
  static constexpr int kLaunchWords = 4;  // of a key; the next one numbers the claims

  static unsigned slotOf(std::size_t bytes) { return static_cast<unsigned>(bytes % kAssertSlots); }
  static TableKey keyOf(const Launched& launch, std::uint64_t number = 0) {
    return {launch.owner, launch.site, launch.statement.place, launch.statement.scopeHash(), number};
  }
  static Launched withoutLabel(const Launched& launch) {
    return {launch.owner, launch.stream, launch.site, {launch.statement.place, nullptr}};
  }

  bool isOf(Claims::Iterator claim, const TableKey& key, int words = kLaunchWords) const {
    return claim != claims_.end() && claim.key().startsLike(key, words);
  }

  EIGEN_GPU_COLD unsigned choosePadding(OwnerId owner, std::size_t bytes, Occupied occupied) {
    const auto isFree = [&](unsigned padding) {
      const unsigned slot = slotOf(bytes + padding);
      return slot % 2 == 1 && at(slot).claims.empty() && !occupied(slot);
    };
    unsigned free = 0;
    for (unsigned padding = 0; padding < kUsualPadding; ++padding) free += isFree(padding) ? 1 : 0;

    // When slots run short, an owner's launches share them: its reports then name several, but stay its own.
    const Claim* shared = nullptr;
    for (auto own = claims_.from(owner); free <= kSlotsKeptForNewOwners && isOf(own, owner, 1); ++own) {
      const Claim& claim = *own;
      if (claim.paddingFor(bytes) >= claim.reach) continue;
      if (shared == nullptr || at(claim.slot).claims.size() < at(shared->slot).claims.size()) shared = &claim;
    }
    if (shared != nullptr) return shared->paddingFor(bytes);
    if (free > 0) {  // goes round, so that a released slot rests for as long as possible
      do cursor_ = (cursor_ + 1) % kUsualPadding;
      while (!isFree(cursor_));
      return cursor_;
    }
    unsigned padding = kUsualPadding;
    while (padding + 1 < kAssertSlots && !isFree(padding)) ++padding;
    return padding;
  }

  EIGEN_GPU_COLD void add(const Launched& launch, const Claim& claim) {
    claims_[keyOf(launch, ++newest_)] = claim;
    slots_[claim.slot].claims.push_back(launch);
    labelled_ += launch.statement.scope != nullptr ? 1 : 0;
  }

  EIGEN_GPU_COLD Claims::Iterator giveUp(Claims::Iterator claim) {
    Slot& slot = slots_[claim->slot];
    auto own = slot.claims.begin();
    while (!isOf(claim, keyOf(*own))) ++own;
    if (claim->slot % 2 == 1) slot.last = *own;
    labelled_ -= own->statement.scope != nullptr ? 1 : 0;
    slot.claims.erase(own);
    return claims_.erase(claim);
  }

  Claims claims_;
  Table<Slot> slots_;
  Slot unclaimed_;
  std::uint64_t newest_ = 0;
  unsigned labelled_ = 0;
  unsigned cursor_ = 0;
};

}  // namespace Eigen::internal::gpu
