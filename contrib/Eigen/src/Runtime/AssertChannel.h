// The host's end of one card's device assertions: sets up the mailbox, and empties it.
#pragma once

#include <cstring>
#include <set>
#include <vector>

#include "AssertClaims.h"
#include "AssertModules.h"
#include "AssertReport.h"
#include "Scopes.h"

namespace Eigen::internal::gpu {

// The caller holds the card's lock. Where a member makes runtime calls, the card is current.
class AssertChannel {
 public:
  // Makes every loaded translation unit able to report. A step that failed is taken again by the next call.
  bool arm() {
    if (armed_up_to_ == assertModules().newest.load(std::memory_order_relaxed) && uncleared_.empty()) return true;
    if (assertionsSilenced()) return true;
    return outsideCapture([&] { return allocate() && clearCounters() && bindModules(); });
  }

  bool isArmed() const { return sink_.mailbox != nullptr; }

  unsigned slotFor(OwnerId owner, gpuStream_t stream, const LaunchSite& site) {
    return claims_.slotFor(owner, stream, site, [&](unsigned slot) { return holdsFailure(slot); });
  }

  AssertClaims& claims() { return claims_; }

  bool mayHoldFailures() const { return mailbox_ != nullptr && mailbox_->any_failure != 0; }

  // Removes the failures of this owner's kernels, and those without an owner that `waited_on` inherits.
  FailedAssertions take(OwnerId owner, const gpuStream_t* waited_on) {
    FailedAssertions failures;
    mailbox_->any_failure = 0;
    std::atomic_thread_fence(std::memory_order_seq_cst);
    for (unsigned slot = 0; slot < kAssertSlots; ++slot) {
      if (!holdsFailure(slot)) continue;
      std::vector<const LaunchSite*> sites = claims_.sitesOf(owner, slot);
      if (sites.empty()) {
        if (waited_on == nullptr || !claims_.isOrphanFor(*waited_on, slot)) {
          mailbox_->any_failure = 1;
          continue;
        }
        if (claims_.formerSite(slot) != nullptr) sites.push_back(claims_.formerSite(slot));
      }
      takeSlot(slot, sites, failures);
    }
    return failures;
  }

  // After a reset of the card, which took the stream, the counters and perhaps the mapping with it.
  void forgetContext() {
    stream_ = nullptr;
    counters_ = nullptr;
    registered_ = false;
    sink_ = {};
    armed_up_to_ = 0;
    bound_.clear();
    uncleared_.clear();
  }

 private:
  bool holdsFailure(unsigned slot) const {
    const auto& records = mailbox_->records[slot];
    return std::any_of(std::begin(records), std::end(records), [](const AssertRecord& r) { return r.ready != 0; });
  }

  void takeSlot(unsigned slot, const std::vector<const LaunchSite*>& sites, FailedAssertions& taken) {
    for (AssertRecord& record : mailbox_->records[slot]) {
      if (record.ready == 0) continue;
      std::atomic_thread_fence(std::memory_order_acquire);
      taken.kept.push_back({record, sites});
      record.ready = 0;
    }
    // The report matters more than its count. If these calls fail, arm() clears the counter later, and says so.
    const Tolerate reporting(anyError);
    uncleared_.push_back(slot);
    count_ = 0;
    outsideCapture([&] {
      EIGEN_GPU_TRY(gpuMemcpyAsync(&count_, &counters_->failures[slot], sizeof count_, gpuMemcpyDeviceToHost, stream_));
      return clearCounters();
    });
    taken.count += count_;
  }

  // The mailbox is our own memory rather than the runtime's, so that reading it stays safe whatever befalls the card.
  bool allocate() {
    if (isArmed()) return true;
    if (mailbox_ == nullptr) mailbox_ = new Pages();
    if (stream_ == nullptr && !EIGEN_GPU_TRY(gpuStreamCreateNonBlocking(&stream_))) return false;
    if (counters_ == nullptr && !EIGEN_GPU_TRY(gpuMalloc(&counters_, sizeof(AssertCounters)))) return false;
    if (!registered_ && !registerMailbox()) return false;
    void* mapped = nullptr;
    if (!EIGEN_GPU_TRY(gpuMemsetAsync(counters_, 0, sizeof(AssertCounters), stream_)) ||
        !EIGEN_GPU_TRY(gpuHostGetDevicePointer(&mapped, mailbox_))) {
      return false;
    }
    sink_ = {static_cast<AssertMailbox*>(mapped), counters_};
    return true;
  }

  bool registerMailbox() {
    const Tolerate outlived_a_reset(meansAlreadyRegistered);
    const Outcome outcome = EIGEN_GPU_TRY(gpuHostRegisterMapped(mailbox_, sizeof(Pages)));
    return registered_ = outcome || meansAlreadyRegistered(outcome.status);
  }

  bool clearCounters() {
    for (const unsigned slot : uncleared_) {
      if (!EIGEN_GPU_TRY(gpuMemsetAsync(&counters_->failures[slot], 0, sizeof count_, stream_))) return false;
    }
    if (!EIGEN_GPU_TRY(gpuStreamSynchronize(stream_))) return false;
    uncleared_.clear();
    return true;
  }

  bool bindModules() {
    std::unique_lock lock(assertModules().mutex);
    const auto modules = assertModules().sinks;
    std::uint64_t armed_up_to = assertModules().newest;
    lock.unlock();

    // A unit built for another card can launch nothing, and says so when it tries. One that the runtime does not know
    // yet, during static initialisation, is bound later.
    const Tolerate unusable([](gpuError_t e) { return meansWrongArchitecture(e) || meansUnknownSymbol(e); });
    for (const auto& unit : modules) {
      const std::uint64_t number = unit.first;
      const void* symbol = unit.second;
      if (bound_.count(number) != 0) continue;
      const Outcome copy = EIGEN_GPU_TRY(gpuMemcpyToSymbolAsync(symbol, &sink_, sizeof sink_, stream_));
      if (meansUnknownSymbol(copy.status)) {
        armed_up_to = 0;
      } else if (copy || meansWrongArchitecture(copy.status)) {
        bound_.insert(number);
      } else {
        return false;
      }
    }
    if (!EIGEN_GPU_TRY(gpuStreamSynchronize(stream_))) return false;
    armed_up_to_ = armed_up_to;
    return true;
  }

  struct alignas(4096) Pages : AssertMailbox {};

  Pages* mailbox_ = nullptr;
  bool registered_ = false;
  AssertCounters* counters_ = nullptr;
  gpuStream_t stream_ = nullptr;  // our own, so that set-up waits for none of the user's work
  AssertSink sink_{};
  std::uint64_t armed_up_to_ = 0;
  std::set<std::uint64_t> bound_;
  std::vector<unsigned> uncleared_;
  unsigned long long count_ = 0;  // a member, because a copy into it may outlive a failed wait
  AssertClaims claims_;
};

}  // namespace Eigen::internal::gpu
