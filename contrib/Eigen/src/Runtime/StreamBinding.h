// Ties one StreamInterface to its card, and to the assertions that its kernels fail.
#pragma once

#include <atomic>

#include "Card.h"

namespace Eigen::internal::gpu {

EIGEN_GPU_ONE_PER_PROCESS OwnerId newOwnerId() {
  static std::atomic<OwnerId> last{0};
  return ++last;
}

class StreamBinding {
 public:
  StreamBinding() = default;
  // A copy is another device, with failures of its own.
  StreamBinding(const StreamBinding& other) : index_(other.index_) {}
  StreamBinding& operator=(const StreamBinding&) = delete;

  // A failure that nobody waited for is reported here at the latest.
  ~StreamBinding() {
    Card* card = card_.load();
    if (card == nullptr) return;
    withoutThrowing([&] { reportAssertionsOn(*card, nullptr); });
    const std::lock_guard lock(card->mutex);
    card->assertions.claims().release(id_);
  }

  void bindTo(int index) { index_ = index; }

  // Calls `action(card, index)` with this stream's card current. A user's own StreamInterface does not say which
  // card that is, so it is taken to be the current one.
  template <typename Action>
  bool use(const Action& action) {
    return onCard(index_, [&](int index) {
      Card* card = cardAt(index);
      if (card == nullptr) return false;
      if (card_.load(std::memory_order_acquire) != card) {
        if (!card->noticeReset()) return false;
        card_.store(card, std::memory_order_release);
      }
      return static_cast<bool>(action(*card, index));
    });
  }

  OwnerId id() const { return id_; }

  // Call it once `stream` is idle. Returns whether there was nothing to report.
  bool reportAssertionsAfter(gpuStream_t stream) {
    Card* card = card_.load(std::memory_order_acquire);
    return card == nullptr || reportAssertionsOn(*card, &stream);
  }

 private:
  bool reportAssertionsOn(Card& card, const gpuStream_t* waited_on) const {
    std::unique_lock lock(card.mutex);
    if (!card.assertions.mayHoldFailures()) return true;
    FailedAssertions failures = card.assertions.take(id_, waited_on);
    lock.unlock();
    return reportAssertions(std::move(failures));
  }

  int index_ = -1;
  OwnerId id_ = newOwnerId();
  std::atomic<Card*> card_{nullptr};
};

}  // namespace Eigen::internal::gpu
