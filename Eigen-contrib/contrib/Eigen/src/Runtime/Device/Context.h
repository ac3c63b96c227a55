// What the library keeps for each driver context, shared by all the devices in it. With HIP a GPU has one.
#pragma once

#include "../Assert/AssertChannel.h"
#include "../Launch/KernelLimits.h"
#include "../Vendor/LibraryState.h"
#include "DeviceState.h"

namespace Eigen::internal::gpu {

class Context;

// They are never destroyed: one whose driver context has gone serves the next.
EIGEN_GPU_ONE_PER_PROCESS std::atomic<Context*>& newestContext() {
  static std::atomic<Context*> newest{nullptr};
  return newest;
}

class Context {
 public:
  template <typename Visit>
  static void forEach(const Visit& visit) {
    for (Context* context = newestContext(); context != nullptr; context = context->older_) visit(*context);
  }

  // Null after a failure, which has been reported. The context is current.
  EIGEN_GPU_COLD static Context* named(DeviceState& device, const ContextName& name) {
    const std::lock_guard lock(device.mutex);
    ContextName parent;
    if (!EIGEN_GPU_TRY(gpuGetParentContext(&parent, name))) return nullptr;
    Context* root = find(device, parent);
    if (root == nullptr || !root->anchor_.enter([&] { return root->anchor_.plant(); })) return nullptr;
    Context* own = parent == name ? root : find(device, name);
    if (own != nullptr) own->root_ = root;
    return own;
  }

  DeviceState& device() const { return device_; }

  // Whether it still stands for this context. With HIP, whose contexts have no names, that takes a call, and the result
  // is empty if that fails.
  std::optional<bool> standsFor(const ContextName& name) const {
    const std::lock_guard lock(device_.mutex);
    bool gone = !(name == anchor_.name());
    return gone || name.handle != nullptr || anchor_.inspect(&gone) ? std::optional(!gone) : std::nullopt;
  }

  // A green context shares its kernels' variables, and so its assertions, with the primary context.
  const ContextAnchor& anchor() const { return root_->anchor_; }
  AssertChannel& assertions() const { return root_->assertions_; }
  bool isRoot() const { return root_ == this; }

  // The caller holds the GPU's lock.
  bool arm() {
    const gpuDeviceProp_t* properties = device_.properties();
    return properties != nullptr && assertions().arm(canRegisterHostMemory(*properties));
  }

  template <typename Action>
  bool enter(const Action& action) const {
    return anchor_.enter(action);
  }

  // As in KernelLimits.
  EIGEN_GPU_SHARED KernelInfo featuresOf(const void* kernel) {
    const std::lock_guard lock(device_.mutex);
    return kernels_.featuresOf(kernel);
  }
  EIGEN_GPU_SHARED int widestCluster(const void* kernel, int threads, std::size_t shared_bytes, gpuStream_t stream) {
    const std::lock_guard lock(device_.mutex);
    return kernels_.widestCluster(kernel, threads, shared_bytes, stream);
  }
  bool allowsLargeBlocks(const void* kernel, int shared_bytes) {
    const std::lock_guard lock(device_.mutex);
    return kernels_.allowsLargeBlocks(kernel, shared_bytes);
  }

  // Clears device memory before it returns, outside any capture.
  bool clearNow(void* memory, std::size_t bytes) const {
    const gpuStream_t stream = anchor().setUpStream();
    return outsideCapture([&] {
      return EIGEN_GPU_TRY(gpuMemsetAsync(memory, 0, bytes, stream)) && EIGEN_GPU_TRY(gpuStreamSynchronize(stream));
    });
  }

  // A number in device memory that starts at zero, for graphs that are not ours. Null after a failure.
  std::uint64_t* replayCounter() {
    const std::lock_guard lock(device_.mutex);
    if (replay_counter_ != nullptr) return replay_counter_;
    std::uint64_t* counter = nullptr;
    OnFailure give_back([&] { return outsideCapture([&] { return EIGEN_GPU_TRY(gpuFree(counter)); }); });
    const auto allocate = [&] { return EIGEN_GPU_TRY(gpuMalloc(&counter, sizeof *counter)); };
    if (give_back.unless(outsideCapture(allocate) && clearNow(counter, sizeof *counter))) replay_counter_ = counter;
    return replay_counter_;
  }

  LibraryState libraries;
  std::atomic<int> generation{0};  // of the driver contexts that it has stood for

 private:
  explicit Context(DeviceState& device) : device_(device), anchor_(device.index()) {}

  EIGEN_GPU_COLD static Context* find(DeviceState& device, const ContextName& name) {
    Context* spare = nullptr;
    for (Context* context = newestContext(); context != nullptr; context = context->older_) {
      bool gone = false;
      if (&context->device_ != &device) continue;
      if (!context->anchor_.inspect(&gone)) return nullptr;
      if (!gone && context->anchor_.name() == name) return context;
      if (gone) spare = context;
    }
    if (spare != nullptr) {
      spare->forgetContext();
    } else {
      spare = new Context(device);
      spare->older_ = newestContext();
      while (!newestContext().compare_exchange_weak(spare->older_, spare)) continue;
    }
    spare->anchor_.moveTo(name);
    return spare;
  }

  void forgetContext() {
    device_.noteReset();
    assertions_.forgetContext();
    kernels_.forget();
    replay_counter_ = nullptr;
    ++generation;
  }

  DeviceState& device_;
  Context* older_ = nullptr;
  Context* root_ = this;
  ContextAnchor anchor_;
  AssertChannel assertions_{anchor_};
  KernelLimits kernels_;
  std::uint64_t* replay_counter_ = nullptr;
};

inline FailedAssertions takeAssertions(const Waited& waited) {
  FailedAssertions taken;
  Context::forEach([&](Context& context) {
    const std::lock_guard lock(context.device().mutex);
    if (context.isRoot()) context.assertions().take(waited, taken);
  });
  return taken;
}

}  // namespace Eigen::internal::gpu
