// The host's end of one context's device assertions: sets up the mailbox, and empties it.
#pragma once

#include <cstring>
#include <optional>
#include <vector>

#include "../Device/ContextAnchor.h"
#include "AssertClaims.h"
#include "AssertModules.h"
#include "AssertReport.h"

namespace Eigen::internal::gpu {

// Whose failures a wait reports.
struct Waited {
  static Waited forAll() { return {{}, {}, nullptr, true}; }

  bool covers(const Launched& launch) const {
    return all || std::find(owners.begin(), owners.end(), launch.owner) != owners.end() ||
           (owners.empty() && launch.stream == stream);
  }

  std::vector<OwnerId> owners;        // if there are none, any whose kernels ran on `stream`
  std::optional<gpuStream_t> stream;  // it inherits the failures of owners that are gone
  const ContextAnchor* context;       // if not null, it inherits none of another context
  bool all = false;
};

// The caller holds the context's lock.
class AssertChannel {
 public:
  explicit AssertChannel(const ContextAnchor& anchor) : anchor_(anchor) {}

  // Makes every loaded translation unit able to report. A step that failed is taken again by the next call.
  bool arm(bool can_register) {
    if (armed_up_to_ == assertModules().newest.load(std::memory_order_relaxed) && uncleared_.empty()) return true;
    sink_.silenced = assertionsSilenced();
    return anchor_.enter(
        [&] { return outsideCapture([&] { return allocate(can_register) && clearCounters() && bindModules(); }); });
  }

  bool isArmed() const { return sink_.mailbox != nullptr; }

  unsigned paddingFor(const Launched& launch, std::size_t bytes, bool captured) {
    return claims_.paddingFor(launch, bytes, captured, [&](unsigned slot) { return isOccupied(slot); });
  }

  void noteIdle(OwnerId owner) {
    claims_.noteIdle(owner, [&](unsigned slot) { return isOccupied(slot); });
  }

  // Null if it has gone with the context.
  const AssertMailbox* mailbox() const { return own_pages_ != nullptr || anchor_.isAlive() ? mailbox_ : nullptr; }

  AssertClaims& claims() { return claims_; }

  // Moves the failures that this wait covers to `taken`.
  EIGEN_GPU_COLD void take(const Waited& waited, FailedAssertions& taken) {
    if (mailbox_ == nullptr || mailbox() == nullptr || mailbox_->any_failure == 0) return;
    mailbox_->any_failure = 0;
    std::atomic_thread_fence(std::memory_order_seq_cst);
    for (unsigned slot = 0; slot < kAssertSlots; ++slot) {
      if (mailbox_->slots[slot] == SlotState::Clear) continue;
      if (const auto launches = launchesFor(waited, claims_.at(slot))) {
        takeSlot(slot, *launches, taken);
      } else {
        mailbox_->any_failure = 1;
      }
    }
  }

  // After the context has gone, with the counters and perhaps the mapping. Failures in our own pages stay.
  void forgetContext() {
    mailbox_ = own_pages_;
    counters_ = nullptr;
    registered_ = false;
    sink_ = {};
    armed_up_to_ = 0;
    bound_.clear();
    uncleared_.clear();
  }

 private:
  using Launches = std::vector<Launched>;

  bool isOccupied(unsigned slot) const { return mailbox_ != nullptr && mailbox_->slots[slot] != SlotState::Clear; }

  // Nothing if the slot is another wait's. A failure that no device claims goes to the next wait for the stream of its
  // launch, if we know that, and otherwise to the next wait at all.
  std::optional<Launches> launchesFor(const Waited& waited, const AssertClaims::Slot& slot) const {
    Launches launches;
    for (const Launched& claim : slot.claims) {
      if (waited.covers(claim)) launches.push_back(claim);
    }
    if (!slot.claims.empty()) return launches.empty() ? std::nullopt : std::optional(launches);
    const bool known = slot.last.site != nullptr;
    const bool inherits = waited.stream && (waited.context == nullptr || waited.context == &anchor_) &&
                          (!known || slot.last.stream == waited.stream);
    if (!inherits && !waited.covers(slot.last)) return std::nullopt;
    return known ? Launches{slot.last} : Launches();
  }

  EIGEN_GPU_COLD void takeSlot(unsigned slot, const Launches& launches, FailedAssertions& taken) {
    const std::size_t before = taken.size();
    const bool overflowed = mailbox_->slots[slot] == SlotState::Unrecorded;
    mailbox_->slots[slot] = SlotState::Clear;
    std::atomic_thread_fence(std::memory_order_seq_cst);
    for (AssertRecord& record : mailbox_->records) {
      if (record.ready == 0) continue;
      std::atomic_thread_fence(std::memory_order_acquire);
      if (record.slot != slot) continue;
      taken.push_back({record, launches, 0});
      record.ready = 0;
    }
    if (overflowed && taken.size() == before) taken.push_back({unrecordedAssertion(), launches, 0});
    if (counters_ == nullptr) return;

    // The report matters more than its count. If these calls fail, arm() clears the counter later, and says so.
    const Tolerate reporting(anyError);
    uncleared_.push_back(slot);
    count_ = 0;
    const auto fetchCount = [&] {
      EIGEN_GPU_TRY(
          gpuMemcpyAsync(&count_, &counters_->failures[slot], sizeof count_, gpuMemcpyDeviceToHost, stream()));
      return clearCounters();
    };
    if (anchor_.isAlive()) anchor_.enter([&] { return outsideCapture(fetchCount); });
    if (taken.size() > before) taken[before].count = count_;
  }

  gpuStream_t stream() const { return anchor_.setUpStream(); }

  EIGEN_GPU_COLD bool allocate(bool can_register) {
    if (isArmed() || sink_.silenced) return true;
    if (counters_ == nullptr && !EIGEN_GPU_TRY(gpuMalloc(&counters_, sizeof(AssertCounters)))) return false;
    if (!registered_ && !pinMailbox(can_register)) return false;
    void* mapped = nullptr;
    if (!EIGEN_GPU_TRY(gpuMemsetAsync(counters_, 0, sizeof(AssertCounters), stream())) ||
        !EIGEN_GPU_TRY(gpuHostGetDevicePointer(&mapped, mailbox_))) {
      return false;
    }
    sink_ = {static_cast<AssertMailbox*>(mapped), counters_, false};
    return true;
  }

  // Our own pages can be read whatever befalls the context. Where a GPU cannot register them, the runtime's must do.
  bool pinMailbox(bool can_register) {
    if (can_register) {
      if (own_pages_ == nullptr) mailbox_ = own_pages_ = new Pages();
      const Tolerate answers([](gpuError_t e) { return meansAlreadyRegistered(e) || meansNotSupported(e); });
      const Outcome outcome = EIGEN_GPU_TRY(gpuHostRegisterMapped(mailbox_, sizeof(Pages)));
      if (!meansNotSupported(outcome.status)) return registered_ = outcome || meansAlreadyRegistered(outcome.status);
      mailbox_ = nullptr;
      delete std::exchange(own_pages_, nullptr);
    }
    void* pinned = nullptr;
    if (!EIGEN_GPU_TRY(gpuMallocHost(&pinned, sizeof(AssertMailbox)))) return false;
    mailbox_ = new (pinned) AssertMailbox();
    return registered_ = true;
  }

  EIGEN_GPU_COLD bool clearCounters() {
    for (const unsigned slot : uncleared_) {
      if (!EIGEN_GPU_TRY(gpuMemsetAsync(&counters_->failures[slot], 0, sizeof count_, stream()))) return false;
    }
    if (!EIGEN_GPU_TRY(gpuStreamSynchronize(stream()))) return false;
    uncleared_.clear();
    return true;
  }

  EIGEN_GPU_COLD bool bindModules() {
    std::uint64_t armed_up_to = assertModules().newest;

    // A unit built for another GPU can launch nothing, and says so when it tries. One that the runtime does not know
    // yet, during static initialisation, is bound later.
    const Tolerate unusable([](gpuError_t e) { return meansWrongArchitecture(e) || meansUnknownSymbol(e); });
    std::uint64_t number = 0;
    while (const void* symbol = assertModules().sinkAfter(number)) {
      if (bound_[number]) continue;
      const Outcome copy = EIGEN_GPU_TRY(gpuMemcpyToSymbolAsync(symbol, &sink_, sizeof sink_, stream()));
      if (meansUnknownSymbol(copy.status)) {
        armed_up_to = 0;
      } else if (copy || meansWrongArchitecture(copy.status)) {
        bound_[number] = true;
      } else {
        return false;
      }
    }
    if (!EIGEN_GPU_TRY(gpuStreamSynchronize(stream()))) return false;
    armed_up_to_ = armed_up_to;
    return true;
  }

  struct alignas(4096) Pages : AssertMailbox {};

  const ContextAnchor& anchor_;
  AssertMailbox* mailbox_ = nullptr;
  Pages* own_pages_ = nullptr;
  bool registered_ = false;
  AssertCounters* counters_ = nullptr;
  AssertSink sink_{};
  std::uint64_t armed_up_to_ = 0;
  Table<bool> bound_;
  std::vector<unsigned> uncleared_;
  unsigned long long count_ = 0;  // a member, because a copy into it may outlive a failed wait
  AssertClaims claims_;
};

}  // namespace Eigen::internal::gpu
