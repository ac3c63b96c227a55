// What the runtime allows each kernel in one context. Each answer is kept. The caller holds the GPU's lock, and the
// context is current.
#pragma once

#include <map>
#include <tuple>
#include <unordered_map>

#include "../Environment.h"
#include "../Vendor/GpuApi.h"

namespace Eigen::internal::gpu {

class KernelLimits {
 public:
  // They depend on the flags of the file that the kernel came from. If the runtime cannot say, then the plain launch
  // that follows reports why.
  EIGEN_GPU_SHARED KernelInfo featuresOf(const void* kernel) {
    const auto known = features_.find(kernel);
    if (known != features_.end()) return known->second;
    const Tolerate launch_will_report(anyError);
    KernelInfo info;
    return EIGEN_GPU_TRY(gpuGetKernelInfo(&info, kernel)) ? features_[kernel] = info : KernelInfo();
  }

  // A power of two. A green context or a MIG slice may allow less than the whole GPU. Ask with few sizes.
  EIGEN_GPU_SHARED int widestCluster(const void* kernel, int threads, std::size_t shared_bytes, gpuStream_t stream) {
    static const int most = isSwitchedOn("EIGEN_GPU_WIDE_CLUSTERS", true) ? kWideClusterBlocks : kWideClusterBlocks / 2;
    const auto [known, first] = clusters_.try_emplace({kernel, threads, shared_bytes}, 1);
    if (first && featuresOf(kernel).overlaps_and_clusters) {
      const Tolerate refusal(anyError);
      int blocks = 1;
      EIGEN_GPU_TRY(gpuAskForClusters(&blocks, kernel, threads, shared_bytes, stream));
      while (2 * known->second <= blocks && known->second < most) known->second *= 2;
    }
    return known->second;
  }

  // Raises the kernel's limit on dynamic shared memory. The first answer for a kernel stands.
  bool allowsLargeBlocks(const void* kernel, int shared_bytes) {
    const auto [known, first] = large_.try_emplace(kernel, false);
    const Tolerate refusal(anyError);
    if (first) known->second = static_cast<bool>(EIGEN_GPU_TRY(gpuAskForLargeBlocks(kernel, shared_bytes)));
    return known->second;
  }

 private:
  std::unordered_map<const void*, KernelInfo> features_;
  std::map<std::tuple<const void*, int, std::size_t>, int> clusters_;
  std::unordered_map<const void*, bool> large_;
};

}  // namespace Eigen::internal::gpu
