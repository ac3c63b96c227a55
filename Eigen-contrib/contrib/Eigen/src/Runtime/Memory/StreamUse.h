// One piece of work on a stream, and the memory that it touches: orders it after other streams' use of that memory, or
// tells the graph that is capturing it. Work that stays on one stream makes no call here.
#pragma once

#include "Capture.h"

namespace Eigen::internal::gpu {

// The capture that takes the work of this stream, if any. Returns false if the runtime could not tell, and otherwise
// leaves in `elsewhere` a capture of this thread's that the stream is no part of.
inline bool findCapture(gpuStream_t stream, Capture** capture, Capture** elsewhere) {
  *capture = Capture::around(stream);
  *elsewhere = nullptr;
  if (*capture == nullptr || (*capture)->stream == explicitStream(stream)) return true;
  bool joined = false;
  if (!isDefaultStream(stream) && !EIGEN_GPU_TRY(gpuStreamIsCapturing(stream, &joined))) return false;
  if (!joined) std::swap(*capture, *elsewhere);
  return true;
}

class StreamUse {
 public:
  // Calls `work(use)` with the stream's context current. It names its memory, and is then queued.
  EIGEN_GPU_SHARED static bool run(const StreamInterface& source, FunctionRef<bool(StreamUse&)> work) {
    const gpuStream_t stream = source.stream();
    return bindingOf(source)->use(stream, [&](Context& context) {
      StreamUse use(bindingOf(source), stream, context);
      return use.findOwnCapture() && runThenUndo([&] { return work(use); }, [&] { return use.recordIfNeeded(); });
    });
  }

  Context& context() const { return *name_.context; }
  Capture* capture() const { return capture_; }
  std::shared_ptr<StreamMark> mark() const { return StreamMark::of(name_, binding_); }

  // If the address is in a Storage, `found` gets what is known of that.
  EIGEN_GPU_SHARED bool touch(const void* address, bool writes, PointerInfo* found = nullptr) {
    if (!allStorage().any.load(std::memory_order_relaxed)) return true;
    std::unique_lock lock(allStorage().mutex);
    Storage* storage = Storage::at(address);
    if (storage == nullptr) return true;
    if (found != nullptr) *found = storage->info;
    if (capture_ == nullptr && writes) ++storage->writes;
    if (capture_ == nullptr && storage->isFreeFor(name_, writes)) return true;
    const std::shared_ptr<Storage> shared = storage->weak_from_this().lock();
    lock.unlock();
    if (shared == nullptr) return true;
    if (capture_ == nullptr) return order(*shared, writes);
    capture_->note(shared, name_.handle, writes);
    return true;
  }

  // Waits for the other streams that have used it.
  EIGEN_GPU_SHARED bool order(Storage& storage, bool writes) {
    std::unique_lock lock(allStorage().mutex);
    if (storage.isFreeFor(name_, writes)) return true;
    const std::vector<Storage::User> ahead = storage.usersAheadOf(name_, writes);
    std::vector<Storage::User> finished = storage.readers();
    lock.unlock();

    // A capture that the user has begun cannot wait for work outside it, and we do not see its replays.
    bool capturing = false;
    if (!EIGEN_GPU_TRY(gpuStreamIsCapturing(name_.handle, &capturing)) || capturing) return capturing;
    for (const Storage::User& user : ahead) {
      if (std::find(awaited_.begin(), awaited_.end(), user.stream) != awaited_.end()) continue;
      if (!user.stream->holdUp(name_.handle, binding_, user.recorded)) return false;
      if (!user.recorded) awaited_.push_back(user.stream);
    }
    for (Storage::User& reader : finished) {  // those that go on are blanked, and then match no reader
      if (writes || !reader.stream->isFinished()) reader.stream = nullptr;
    }

    const bool at_home = storage.home() != nullptr && storage.home()->name == name_;
    const std::shared_ptr<StreamMark> own = at_home ? storage.home() : mark();
    const bool records = !at_home && own->isBorrowed();
    if (records) to_record_ = own;
    std::vector<Storage::User> dropped;
    const std::lock_guard again(allStorage().mutex);
    dropped = storage.noteUse({own, records}, writes, finished);
    return true;
  }

 private:
  StreamUse(const std::shared_ptr<StreamBinding>& binding, gpuStream_t stream, Context& context)
      : binding_(binding), name_(stream, context) {}

  bool findOwnCapture() {
    Capture* elsewhere = nullptr;
    return findCapture(name_.handle, &capture_, &elsewhere) &&
           (elsewhere == nullptr ||
            reportViolation(
                "the work of a GpuGraph is queued on another stream than the one that is captured, where it "
                "would run once and never be replayed: use the graph's device"));
  }

  bool recordIfNeeded() const { return to_record_ == nullptr || to_record_->advanceEvent(); }

  const std::shared_ptr<StreamBinding>& binding_;
  StreamName name_;
  Capture* capture_ = nullptr;
  std::vector<std::shared_ptr<StreamMark>> awaited_;
  std::shared_ptr<StreamMark> to_record_;
};

}  // namespace Eigen::internal::gpu
