// What a GpuGraph learns while it captures: the memory that its work uses, and owns.
#pragma once

#include "../AnyOf.h"
#include "Storage.h"

namespace Eigen::internal::gpu {

// The part of a tensor that says which memory it has.
struct StorageSlot {
  std::shared_ptr<Storage> storage;
};

struct CapturedUse {
  std::shared_ptr<Storage> storage;
  gpuStream_t stream;  // of the first use
  bool born = false;   // in this capture
  bool read_first = false;
  bool written = false;
  bool forked = false;       // more than one of the capture's streams use it
  bool replaced = false;     // by the end of the capture
  bool left_behind = false;  // the work read it, and then gave its tensor other memory, which a replay does not read
  std::uint64_t writes_seen = ~std::uint64_t{0};  // of such memory, by the last replay
};

class Capture;

struct AllCaptures {
  std::mutex mutex;
  std::vector<Capture*> open;
  std::atomic<int> count{0};
};

EIGEN_GPU_ONE_PER_PROCESS AllCaptures& allCaptures() {
  static auto* const all = new AllCaptures;
  return *all;
}

class Capture {
 public:
  Capture(const GpuDevice& captured, gpuStream_t captured_stream, int captured_ordinal)
      : device(captured), stream(explicitStream(captured_stream)), ordinal(captured_ordinal) {
    const std::lock_guard lock(allCaptures().mutex);
    allCaptures().open.push_back(this);
    ++allCaptures().count;
  }
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;

  // Call it after the runtime's capture has ended. The memory that was held back is freed with the members.
  ~Capture() {
    const std::lock_guard lock(allCaptures().mutex);
    auto& open = allCaptures().open;
    open.erase(std::find(open.begin(), open.end(), this));
    --allCaptures().count;
  }

  // That of the stream, or else the latest that this thread has begun, or null.
  static Capture* around(std::optional<gpuStream_t> stream = {}) {
    if (allCaptures().count.load(std::memory_order_relaxed) == 0) return nullptr;
    const std::lock_guard lock(allCaptures().mutex);
    Capture* found = nullptr;
    for (Capture* capture : allCaptures().open) {
      const bool own = capture->thread_ == std::this_thread::get_id();
      if (stream && capture->stream == explicitStream(*stream) && (own || !isDefaultStream(*stream))) return capture;
      if (own) found = capture;
    }
    return found;
  }

  // Shares memory that is freed with its last owner, or after the capture that forbids that.
  template <typename... Arguments>
  static std::shared_ptr<Storage> makeStorage(Arguments&&... arguments) {
    return share(new Storage(std::forward<Arguments>(arguments)...));
  }

  void note(const std::shared_ptr<Storage>& storage, gpuStream_t user, bool writes) {
    const std::lock_guard lock(mutex_);
    CapturedUse& use = uses_[storage.get()];
    if (use.storage == nullptr) use = {storage, user, false, !writes};
    use.written |= writes;
    use.forked |= use.stream != user;
  }

  // The graph's own memory, which outlives each replay. If the work writes all of it before it reads any, as
  // `overwritten` says, it may be memory that earlier work has finished with. Null after a failure.
  EIGEN_GPU_COLD std::shared_ptr<Storage> allocate(std::size_t bytes, gpuStream_t user, bool overwritten) {
    const std::lock_guard lock(mutex_);
    for (auto spare = born_.from(bytes); overwritten && spare != born_.end() && spare.key().words[0] <= 2 * bytes;
         ++spare) {
      const CapturedUse& use = **spare;
      if (use.storage.use_count() != 1 || use.forked || use.stream != user || !use.written) continue;
      use.storage->replaced = false;
      return use.storage;
    }
    void* memory = nullptr;
    std::shared_ptr<Storage> storage;
    const auto allocate = [&](int) {
      if (!EIGEN_GPU_TRY(gpuMalloc(&memory, bytes))) return false;
      storage =
          makeStorage(PointerInfo{MemoryKind::Unknown, ordinal, reinterpret_cast<std::uintptr_t>(memory), bytes},
                      nullptr, [](Storage& own) { giveBack([&] { return EIGEN_GPU_TRY(gpuFree(own.data())); }); });
      return true;
    };
    if (!outsideCapture([&] { return onGpu(ordinal, allocate); })) return nullptr;
    born_[{bytes, born_.size()}] = &(uses_[storage.get()] = {storage, user, true, false, overwritten});
    return storage;
  }

  // A temporary, until takeBack().
  EIGEN_GPU_COLD void* lend(std::size_t bytes, gpuStream_t user) {
    const std::shared_ptr<Storage> storage = allocate(bytes, user, true);
    if (storage == nullptr) return nullptr;
    const std::lock_guard lock(allStorage().mutex);
    return (storage->lent = storage)->data();
  }

  // Returns whether it was lent. The capture may have ended since.
  static bool takeBack(const void* buffer) {
    if (!allStorage().any.load(std::memory_order_relaxed)) return false;
    std::shared_ptr<Storage> lent;  // outlives the lock
    const std::lock_guard lock(allStorage().mutex);
    if (Storage* storage = Storage::at(buffer)) lent = std::move(storage->lent);
    return lent != nullptr;
  }

  bool bore(const Storage& storage) {
    const std::lock_guard lock(mutex_);
    const CapturedUse* use = uses_.find(&storage);
    return use != nullptr && use->born;
  }

  // Call it before the slot gets other memory.
  void noteChange(const std::shared_ptr<StorageSlot>& slot) {
    const std::lock_guard lock(mutex_);
    Change& change = changed_[slot.get()];
    if (change.slot.expired()) change = {slot, slot->storage.get()};
  }

  // A launch that runs the user's code.
  EIGEN_GPU_COLD void noteSuspect(const Launched& launch) {
    const std::lock_guard lock(mutex_);
    const auto same = [&](const Launched& known) { return known.statement.place == launch.statement.place; };
    if (!anyOf(suspects, same)) suspects.push_back(launch);
  }

  // Call it at the end.
  std::vector<CapturedUse> takeUses() {
    const std::lock_guard lock(mutex_);
    for (const Change& change : changed_) {
      const std::shared_ptr<StorageSlot> slot = change.slot.lock();
      const Storage* first = change.first;
      CapturedUse* use = uses_.find(first);
      if (slot == nullptr || slot->storage == nullptr || slot->storage.get() == first || use == nullptr) continue;
      use->left_behind = use->read_first;
    }
    std::vector<CapturedUse> uses;
    for (CapturedUse& use : uses_) {
      use.replaced = use.storage->replaced;
      uses.push_back(use);
    }
    return uses;
  }

  const GpuDevice& device;
  const gpuStream_t stream;
  const int ordinal;
  std::vector<Launched> suspects;

  // For work that differs from replay to replay: how many there have been, and the last step, which counts them.
  std::shared_ptr<Storage> replays;
  std::function<bool()> count_replay;

 private:
  static std::shared_ptr<Storage> share(Storage* storage) { return {storage, release}; }

  EIGEN_GPU_COLD static void release(Storage* unused) {
    Capture* capture = unused->home() ? around(unused->home()->name.handle) : around();
    if (capture == nullptr) return delete unused;
    const std::lock_guard lock(capture->mutex_);
    capture->held_back_.push_back(share(unused));
  }

  struct Change {
    std::weak_ptr<StorageSlot> slot;
    const Storage* first;  // what it held when the capture began
  };

  std::thread::id thread_ = std::this_thread::get_id();
  std::recursive_mutex mutex_;
  Table<CapturedUse> uses_;   // by storage
  Table<CapturedUse*> born_;  // by size
  Table<Change> changed_;     // by slot
  std::vector<std::shared_ptr<Storage>> held_back_;
};

}  // namespace Eigen::internal::gpu
