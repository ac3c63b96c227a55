// How the library launches its own kernels. They take the same checked path as LAUNCH_GPU_KERNEL, but a file has dozens
// of them, so each costs the compiler only one small function.
#pragma once

#include <atomic>

#include "GpuRuntime.h"

// EIGEN_GPU_LAUNCH(queue, kernel, {blocks, threads}, DependentLaunch(), ...) yields whether the kernel was queued. The
// arguments have exactly the types of its parameters. Outside an assignment, a device stands in place of the queue.
#define EIGEN_GPU_LAUNCH(target, kernel, ...)                                                \
  ::Eigen::internal::gpu::launchOwn(                                                         \
      target,                                                                                \
      []() -> ::Eigen::internal::gpu::OwnSite& {                                             \
        static ::Eigen::internal::gpu::OwnSite site{#kernel, __FILE__, __LINE__, {nullptr}}; \
        return site;                                                                         \
      }(),                                                                                   \
      kernel, __VA_ARGS__)

namespace Eigen::internal::gpu {

// The first parameter of each of our kernels is of this kind. Such a kernel may be started before the one ahead of it
// in the stream has ended, which hides the latency of its launch. It must call awaitEarlierWork().
struct DependentLaunch {
  unsigned cluster_blocks = 1;  // more only where Context::widestCluster allows
};

struct Grid {
  std::ptrdiff_t blocks;  // a queue launches fewer if the device allows no more
  int threads;
  int shared_bytes = 0;
};

// One use of EIGEN_GPU_LAUNCH.
struct OwnSite {
  const char* kernel;
  const char* file;
  int line;
  std::atomic<const LaunchSite*> interned;
};

struct OwnKernel {
  OwnSite& site;
  const void* address;
  FunctionRef<void(const KernelCall&)> queue;
};

EIGEN_GPU_SHARED inline bool launchOn(const GpuDevice& device, const OwnKernel& kernel, const Grid& grid) {
  OwnSite& site = kernel.site;
  if (site.interned == nullptr) site.interned = &launchLog().intern(site.kernel, site.file, site.line);
  const LaunchShape shape{dim3(static_cast<unsigned>(grid.blocks)), dim3(grid.threads),
                          static_cast<std::size_t>(grid.shared_bytes)};
  return Launch(*site.interned, shape, device, kernel.address, kernel.queue).run({}, true);  // its memory is known
}

// Hides the parameters from deduction, so that the arguments choose the instance of a kernel's template.
template <typename... Parameters>
struct KernelTaking {
  using Pointer = void (*)(Parameters...);
};

template <typename Target, typename First, typename... Rest>
bool launchOwn(Target&& target, OwnSite& site, typename KernelTaking<First, Rest...>::Pointer kernel, const Grid& grid,
               const First& first, const Rest&... rest) {
  static_assert(std::is_base_of_v<DependentLaunch, First>);
  const auto* const address = reinterpret_cast<const void*>(kernel);
#if EIGEN_GPU_HAS_DEPENDENT_CALL
  const void* arguments[] = {&first, &rest...};
  const DependentCall queue{address, first.cluster_blocks, arguments};
#else
  const auto queue = [&](const KernelCall& call) { EIGEN_GPU_QUEUE_KERNEL(kernel, call, first, rest...); };
#endif
  return launchOn(target, {site, address, queue}, grid);
}

}  // namespace Eigen::internal::gpu
