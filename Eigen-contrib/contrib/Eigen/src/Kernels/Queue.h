// What the kernels of one assignment share: the device, its limits and the temporaries.
#pragma once

#include <memory>
#include <optional>

#include "../Expr/Equality.h"
#include "../Runtime/Launch/OwnLaunch.h"
#include "../Runtime/Memory/Temporaries.h"
#include "../Runtime/Vendor/Cluster.h"
#include "../Runtime/Vendor/VendorLibrary.h"
#include "DeviceLimits.h"
#include "PlanLog.h"

namespace Eigen::internal::gpu {

// Clusters are used while the grid takes at most one part in this many of the GPU. In a larger one, waiting for room
// for a whole cluster costs more than a second kernel does.
constexpr int kDevicePartsForClusters = 2;

// Only its address matters.
template <typename T>
inline char type_tag;

// Once a step has failed, and been reported, no later one runs.
class Queue {
 public:
  EIGEN_GPU_SHARED Queue(const GpuDevice& device, Context& context, const gpuDeviceProp_t& limits)
      : device_(device),
        context_(context),
        limits_{larger(limits.multiProcessorCount, 1), larger(limits.maxThreadsPerMultiProcessor, kBlockThreads),
                static_cast<int>(sharedBytesOnRequest(limits)), limits.l2CacheSize},
        max_blocks_(clampTo(device.maxBlocks(), 1, mostBlocks(limits, kBlockThreads))),
        temporaries_(device) {}
  EIGEN_GPU_SHARED ~Queue() {}

  void startLog(std::string assignment) { log_.emplace(std::move(assignment)); }

  const GpuDevice& device() const { return device_; }
  Context& context() const { return context_; }
  const DeviceLimits& limits() const { return limits_; }
  bool ok() const { return ok_; }
  unsigned kernels() const { return kernels_; }
  std::size_t temporaryBytes() const { return temporary_bytes_; }

  // For EIGEN_GPU_LAUNCH.
  friend bool launchOn(Queue& queue, const OwnKernel& kernel, const Grid& grid) { return queue.launch(kernel, grid); }

  // A kernel's blocks stride over its tiles, so the size of the grid never changes a result.
  unsigned blocksFor(Index tiles) const { return static_cast<unsigned>(smaller<Index>(tiles, max_blocks_)); }

  // nvcc gives each file its own address for a kernel, and files may be built for different architectures. So the
  // answers below hold only for a launch through the same pointer: naming the kernel again may give another file's.

  template <typename Kernel>
  bool hasTensorCores([[maybe_unused]] Kernel* kernel) const {
#if defined(EIGEN_GPU_EMULATOR)
    return true;
#else
    return context_.featuresOf(reinterpret_cast<const void*>(kernel)).tensor_cores;
#endif
  }

  // The largest cluster that `kernel` may have, with blocks of at most this size.
  template <typename Kernel>
  int widestCluster(Kernel* kernel, int threads, std::size_t shared_bytes) const {
    return widestCluster(reinterpret_cast<const void*>(kernel), threads, shared_bytes);
  }
  EIGEN_GPU_SHARED int widestCluster(const void* kernel, int threads, std::size_t shared_bytes) const {
    if (max_blocks_ < kMostClusterBlocks) return 1;
    const int widest = context_.widestCluster(kernel, threads, shared_bytes, device_.stream());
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
    return tiles * kBlockThreads <= limits_.residentThreads() / kDevicePartsForClusters &&
           hasClusters(kernel, kBlockThreads, tiles, cluster_blocks);
  }

  // Describes each kernel, and each call of a vendor's library. `figures` are numbers and their units in turn.
  template <typename... Figures>
  void log(const char* what, Figures... figures) {
    if (!ok_) return;
    ++kernels_;
    if (log_) addToLog(what, wordFor(figures)...);
  }

  // Runs `step`, which returns whether it succeeded.
  template <typename Step>
  void then(const Step& step) {
    if (ok_ && !step()) ok_ = false;
  }

  // The same for a step that returns a LibraryResult. Returns false if the library has left the work to us.
  template <typename Step>
  bool thenUnlessDeclined(const Step& step) {
    LibraryResult result = LibraryResult::Failed;
    then([&] { return (result = step()) != LibraryResult::Failed; });
    return result != LibraryResult::Declined;
  }

  // Lasts until finish().
  template <typename T>
  T* temporary(Index count) {
    return static_cast<T*>(allocate(count, sizeof(T)));
  }

  // A temporary that `fill(pointer)` computes, unless that was done for an equal node. The node must outlive the queue.
  template <typename T, typename Node, typename Fill>
  const T* computedOnce(const Node& node, Index count, const Fill& fill) {
    const char* const type = &type_tag<TypeList<T, Node>>;
    for (const Computed& known : computed_) {
      if (known.type == type && (known.node == &node || sameValues(*static_cast<const Node*>(known.node), node))) {
        return static_cast<const T*>(known.values);
      }
    }
    T* values = temporary<T>(count);
    if (values != nullptr) fill(values);
    remember({type, &node, values});
    return values;
  }

  // A temporary for a vendor's library.
  void* workspace(std::size_t bytes) {
    std::size_t room = bytes + kWorkspaceAlignment;
    void* memory = temporary<char>(static_cast<Index>(room));
    return memory == nullptr ? nullptr : std::align(kWorkspaceAlignment, bytes, memory, room);
  }

  // Runs `cleanup` when the temporaries are given back, after a failure too.
  void atEnd(std::function<void()> cleanup) { temporaries_.adopt(std::move(cleanup)); }

  EIGEN_GPU_SHARED void finish() {
    if (log_) log_->print(kernels_, temporary_bytes_);
    if (ok_) temporaries_.release();
  }

  // In a graph, where all the random numbers of the assignment learn which replay they are part of.
  const std::uint64_t* replay_number = nullptr;

  // Set while broadcasts are lowered for a kernel that reads by strides, which an aligned copy would only hinder.
  bool reads_by_strides = false;

 private:
  struct Computed {
    const char* type;
    const void* node;
    const void* values;
  };

  // All kernels with as many figures share one copy.
  static Index wordFor(Index number) { return number; }
  static const char* wordFor(const char* unit) { return unit; }
  template <typename... Words>
  EIGEN_GPU_COLD void addToLog(const char* what, Words... words) {
    log_->addKernel(kernels_, what, {PlanWord(words)...});
  }

  EIGEN_GPU_SHARED bool launch(const OwnKernel& kernel, const Grid& grid) {
    return ok_ = ok_ && launchOn(device_, kernel, {blocksFor(grid.blocks), grid.threads, grid.shared_bytes});
  }

  EIGEN_GPU_SHARED void remember(const Computed& computed) { computed_.push_back(computed); }

  EIGEN_GPU_SHARED void* allocate(Index count, std::size_t element_bytes) {
    if (!ok_ || count == 0) return nullptr;
    const std::size_t bytes = static_cast<std::size_t>(count) * element_bytes;
    temporary_bytes_ += bytes;
    if (log_) log_->addTemporary(bytes);
    void* memory = temporaries_.allocate(bytes);
    ok_ = memory != nullptr;
    return memory;
  }

  const GpuDevice& device_;
  Context& context_;
  DeviceLimits limits_;
  int max_blocks_;
  Temporaries temporaries_;
  std::optional<PlanLog> log_;
  std::vector<Computed> computed_;
  unsigned kernels_ = 0;
  std::size_t temporary_bytes_ = 0;
  bool ok_ = true;
};

}  // namespace Eigen::internal::gpu
