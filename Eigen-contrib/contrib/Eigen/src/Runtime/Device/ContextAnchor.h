// Ties state of ours to one driver context. A reset, or the destruction of the context, takes all that we hold there,
// and the runtime gives no notice. So this keeps an allocation there that the runtime can be asked about.
#pragma once

#include "Scopes.h"

namespace Eigen::internal::gpu {

class ContextAnchor {
 public:
  explicit ContextAnchor(int ordinal) : ordinal_(ordinal) {}

  int ordinal() const { return ordinal_; }
  const ContextName& name() const { return name_; }

  // Our own, so that set-up neither waits for the user's work nor joins a capture.
  gpuStream_t setUpStream() const { return stream_; }

  // Forgets the context before, which is gone.
  void moveTo(const ContextName& name) {
    name_ = name;
    stream_ = nullptr;
    sentinel_ = {};
  }

  // The context is current. A step that failed is taken again by the next call.
  bool plant() {
    if (sentinel_.begin != 0) return true;
    return outsideCapture([&] {
      if (stream_ == nullptr && !EIGEN_GPU_TRY(gpuStreamCreateNonBlocking(&stream_))) return false;
      void* memory = nullptr;
      if (!EIGEN_GPU_TRY(gpuMalloc(&memory, kUnusualBytes))) return false;
      OnFailure give_back([&] { return EIGEN_GPU_TRY(gpuFree(memory)); });
      PointerInfo info;
      if (give_back.unless(!!EIGEN_GPU_TRY(gpuGetPointerInfo(&info, memory)))) sentinel_ = info;
      return sentinel_.begin != 0;
    });
  }

  // Returns whether the runtime could tell.
  EIGEN_GPU_SHARED bool inspect(bool* gone) const {
    PointerInfo now = sentinel_;
    if (sentinel_.begin != 0 && !EIGEN_GPU_TRY(gpuGetPointerInfo(&now, reinterpret_cast<void*>(sentinel_.begin)))) {
      return false;
    }
    *gone = now.begin != sentinel_.begin || now.bytes != sentinel_.bytes || now.id != sentinel_.id;
    return true;
  }

  // Succeeds without calling `action()` if the context has gone.
  template <typename Action>
  bool ifAlive(const Action& action) const {
    bool gone = false;
    return inspect(&gone) && (gone || action());
  }

  // Reports nothing.
  bool isAlive() const {
    const Tolerate gone_too(anyError);
    bool gone = true;
    return sentinel_.begin != 0 && inspect(&gone) && !gone;
  }

  // Calls `action()` with the context, which is alive, current.
  template <typename Action>
  bool enter(const Action& action) const {
    return name_.handle != nullptr ? inContext(name_.handle, action) : onGpu(ordinal_, [&](int) { return action(); });
  }

 private:
  // HIP does not number its allocations. After a reset a user's may have the same address, but hardly this size too.
  static constexpr std::size_t kUnusualBytes = 3917;

  int ordinal_;
  ContextName name_;
  gpuStream_t stream_ = nullptr;
  PointerInfo sentinel_;
};

}  // namespace Eigen::internal::gpu
