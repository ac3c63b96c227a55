// Memory that knows who uses it. Tensors, expressions and graphs share it, and work finds it by its address, so a
// TensorMap or a pointer into it counts too.
#pragma once

#include <functional>

#include "../AnyOf.h"
#include "StreamMark.h"

namespace Eigen::internal::gpu {

class Storage;

struct AllStorage {
  std::mutex mutex;            // of each one's users too; no runtime call is made under it
  Table<Storage*> by_address;  // its complement, so the highest comes first
  std::atomic<bool> any{false};
};

EIGEN_GPU_SHARED EIGEN_GPU_ONE_PER_PROCESS AllStorage& allStorage() {
  static auto* const all = new AllStorage;
  return *all;
}

class Storage : public std::enable_shared_from_this<Storage> {
 public:
  struct User {
    std::shared_ptr<StreamMark> stream;
    bool recorded;  // its event is recorded after each use
  };

  // `memory` is filled in as far as the pointer checks may rely on it. `home` has allocated it in stream order, if any
  // stream has.
  Storage(const PointerInfo& memory, std::shared_ptr<StreamMark> home, std::function<void(Storage&)> release)
      : info(memory), home_(std::move(home)), writer_{home_, false}, release_(std::move(release)) {
    const std::lock_guard lock(allStorage().mutex);
    allStorage().by_address[~info.begin] = this;
    allStorage().any = true;
  }
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;

  ~Storage() {
    {
      const std::lock_guard lock(allStorage().mutex);
      const auto own = allStorage().by_address.from(~info.begin);
      if (own != allStorage().by_address.end() && *own == this) allStorage().by_address.erase(own);
    }
    withoutThrowing([&] { release_(*this); });
  }

  void* data() const { return reinterpret_cast<void*>(info.begin); }
  const std::shared_ptr<StreamMark>& home() const { return home_; }

  // The caller of the following holds the lock.

  static Storage* at(const void* pointer) {
    const auto address = reinterpret_cast<std::uintptr_t>(pointer);
    const auto nearest = allStorage().by_address.from(~address);
    if (nearest == allStorage().by_address.end()) return nullptr;
    Storage* below = *nearest;
    return address - below->info.begin < below->info.bytes ? below : nullptr;
  }

  // Whether the stream may go ahead, with nothing to wait for and nothing to note. The host orders its own memory.
  bool isFreeFor(const StreamName& stream, bool writes) const {
    const auto same = [&](const User& user) { return user.stream && user.stream->name == stream && !user.recorded; };
    if (info.kind == MemoryKind::Pinned) return true;
    return writes ? same(writer_) && readers_.empty() : same(writer_) || anyOf(readers_, same);
  }

  // A reader waits for the last writer, and a writer for the readers too.
  EIGEN_GPU_COLD std::vector<User> usersAheadOf(const StreamName& stream, bool writes) const {
    const auto same = [&](const User& user) { return user.stream->name == stream; };
    std::vector<User> ahead;
    if (writer_.stream && !same(writer_) && !anyOf(readers_, same)) ahead.push_back(writer_);
    if (writes) std::remove_copy_if(readers_.begin(), readers_.end(), std::back_inserter(ahead), same);
    return ahead;
  }

  const std::vector<User>& readers() const { return readers_; }

  // Returns the users that it no longer needs, for the caller to drop outside the lock. So go those that are
  // `finished`.
  EIGEN_GPU_COLD std::vector<User> noteUse(const User& user, bool writes, const std::vector<User>& finished) {
    std::vector<User> dropped;
    if (writes || (writer_.stream && writer_.stream->name == user.stream->name)) {
      if (writes) dropped.swap(readers_);
      dropped.push_back(std::exchange(writer_, user));
      return dropped;
    }
    const auto stays = [&](const User& reader) {
      const auto same = [&](const User& other) { return other.stream == reader.stream; };
      return !(reader.stream->name == user.stream->name) && !anyOf(finished, same);
    };
    const auto end = std::partition(readers_.begin(), readers_.end(), stays);
    dropped.assign(end, readers_.end());
    readers_.erase(end, readers_.end());
    readers_.push_back(user);
    return dropped;
  }

  const PointerInfo info;
  std::uint64_t writes = 0;           // under the lock
  std::atomic<bool> replaced{false};  // its tensor or buffer lives on with other memory
  bool exported = false;              // another library may use it on streams that we do not know
  std::shared_ptr<Storage> lent;      // to itself, while it is the temporary of a capture

 private:
  std::shared_ptr<StreamMark> home_;
  User writer_;
  std::vector<User> readers_;  // since the last write, which they have waited for
  std::function<void(Storage&)> release_;
};

}  // namespace Eigen::internal::gpu
