// What the kernels of one assignment share: the device, its limits and the temporaries.
#pragma once

#include <memory>

#include "../Runtime/Vendor/Cluster.h"
#include "../Runtime/Launch/GpuRuntime.h"
#include "../Runtime/Memory/Temporaries.h"
#include "../Runtime/Vendor/VendorLibrary.h"
#include "../Expr/Equality.h"
#include "PlanLog.h"
#include "Tuning.h"

namespace Eigen::internal::gpu {

// Once a step has failed, and been reported, no later one runs.
class Queue {
 public:
  // Plans are logged under the assignment's `name`, if there is one.
  Queue(const GpuDevice& device, Context& context, const gpuDeviceProp_t& card, std::string name = {})
      : device_(device),
        context_(context),
        limits_{larger(card.multiProcessorCount, 1), larger(card.maxThreadsPerMultiProcessor, kBlockThreads),
                static_cast<int>(sharedBytesOnRequest(card))},
        max_blocks_(clampTo(device.maxBlocks(), 1, mostBlocks(card, kBlockThreads))),
        temporaries_(device),
        name_(std::move(name)) {}

  // One that has stopped already, for learning what would be queued.
  Queue rehearsal() const { return Queue(*this, false); }

  const GpuDevice& device() const { return device_; }
  Context& context() const { return context_; }
  const CardLimits& limits() const { return limits_; }
  Memo& computed() { return computed_; }
  bool ok() const { return ok_; }

  // A kernel's blocks stride over its tiles, so the size of the grid never changes a result.
  unsigned blocksFor(Index tiles) const { return static_cast<unsigned>(smaller<Index>(tiles, max_blocks_)); }

  // nvcc gives each file its own address for a kernel, and files may be built for different architectures. So the
  // answers below hold only for a launch through the same pointer: naming the kernel again may give another file's.

  // The largest cluster that `kernel` may have, with blocks of at most this size.
  template <typename Kernel>
  int widestCluster(Kernel* kernel, int threads, std::size_t shared_bytes) const {
    if (max_blocks_ < kMostClusterBlocks) return 1;
    const int widest =
        context_.widestCluster(reinterpret_cast<const void*>(kernel), threads, shared_bytes, device_.stream());
    return widest <= max_blocks_ ? widest : kMostClusterBlocks;
  }

  // Whether it can run with a block for each tile, in clusters of so many.
  template <typename Kernel>
  bool hasClusters(Kernel* kernel, int threads, Index tiles, Index cluster_blocks) const {
    return tiles <= max_blocks_ && cluster_blocks <= widestCluster(kernel, threads, kUsualPadding);
  }

  // Whether its blocks may have so much shared memory, in a cluster that it may have with smaller ones.
  template <typename Kernel>
  bool allowsLargeBlocks(Kernel* kernel, int threads, int shared_bytes, int cluster_blocks) const {
    return context_.allowsLargeBlocks(reinterpret_cast<const void*>(kernel), shared_bytes) &&
           (cluster_blocks == 1 || cluster_blocks <= widestCluster(kernel, threads, shared_bytes));
  }

  // Whether it also should.
  template <typename Kernel>
  bool canCluster(Kernel* kernel, Index tiles, Index cluster_blocks) const {
    return tiles * kBlockThreads <= limits_.residentThreads() / kCardPartsForClusters &&
           hasClusters(kernel, kBlockThreads, tiles, cluster_blocks);
  }

  template <typename... Figures>
  void log(const char* strategy, Figures... figures) const {
    if (ok_ && !name_.empty()) logPlan(name_, strategy, figures...);
  }

  // Runs `step`, which returns whether it succeeded.
  template <typename Step>
  void then(const Step& step) {
    if (ok_ && !step()) ok_ = false;
  }

  // Lasts until finish().
  template <typename T>
  T* temporary(Index count) {
    T* buffer = nullptr;
    then([&] { return count == 0 || (buffer = temporaries_.allocate<T>(count)) != nullptr; });
    return buffer;
  }

  // A temporary for a vendor's library.
  void* workspace(std::size_t bytes) {
    std::size_t room = bytes + kWorkspaceAlignment;
    void* memory = temporary<char>(static_cast<Index>(room));
    return memory == nullptr ? nullptr : std::align(kWorkspaceAlignment, bytes, memory, room);
  }

  // Runs `cleanup` when the temporaries are given back, after a failure too.
  void atEnd(std::function<void()> cleanup) { temporaries_.adopt(std::move(cleanup)); }

  void finish() {
    if (ok_) temporaries_.release();
  }

 private:
  Queue(const Queue& other, bool ok)
      : device_(other.device_),
        context_(other.context_),
        limits_(other.limits_),
        max_blocks_(other.max_blocks_),
        temporaries_(other.device_),
        ok_(ok) {}

  const GpuDevice& device_;
  Context& context_;
  CardLimits limits_;
  int max_blocks_;
  Temporaries temporaries_;
  std::string name_;
  Memo computed_;  // subexpressions that are in temporaries
  bool ok_ = true;
};

}  // namespace Eigen::internal::gpu
