// What the runtime allows each kernel in one context. Each answer is kept. The caller holds the GPU's lock, and the
// context is current.
#pragma once

#include "../Environment.h"
#include "../Table.h"
#include "../Vendor/GpuApi.h"

namespace Eigen::internal::gpu {

class KernelLimits {
 public:
  // They depend on the flags of the file that the kernel came from. If the runtime cannot say, then the plain launch
  // that follows reports why.
  EIGEN_GPU_SHARED KernelInfo featuresOf(const void* kernel) {
    if (const KernelInfo* known = features_.find(kernel)) return *known;
    const Tolerate launch_will_report(anyError);
    KernelInfo info;
    return EIGEN_GPU_TRY(gpuGetKernelInfo(&info, kernel)) ? features_[kernel] = info : KernelInfo();
  }

  // A power of two. A green context or a MIG slice may allow less than the whole GPU. Ask with few sizes.
  EIGEN_GPU_SHARED int widestCluster(const void* kernel, int threads, std::size_t shared_bytes, gpuStream_t stream) {
    static const int most = isSwitchedOn("EIGEN_GPU_WIDE_CLUSTERS", true) ? kWideClusterBlocks : kWideClusterBlocks / 2;
    int& widest = clusters_[{kernel, threads, shared_bytes}];
    if (widest != 0) return widest;
    widest = 1;
    if (featuresOf(kernel).overlaps_and_clusters) {
      const Tolerate refusal(anyError);
      int blocks = 1;
      EIGEN_GPU_TRY(gpuAskForClusters(&blocks, kernel, threads, shared_bytes, stream));
      while (2 * widest <= blocks && widest < most) widest *= 2;
    }
    return widest;
  }

  // Raises the kernel's limit on dynamic shared memory. The first answer for a kernel stands.
  bool allowsLargeBlocks(const void* kernel, int shared_bytes) {
    if (const bool* known = large_.find(kernel)) return *known;
    const Tolerate refusal(anyError);
    return large_[kernel] = static_cast<bool>(EIGEN_GPU_TRY(gpuAskForLargeBlocks(kernel, shared_bytes)));
  }

  void forget() {
    features_.clear();
    clusters_.clear();
    large_.clear();
  }

 private:
  Table<KernelInfo> features_;
  Table<int> clusters_;
  Table<bool> large_;
};

}  // namespace Eigen::internal::gpu
