// Hands a kernel and its arguments to the runtime. GpuRuntime.h checks the outcome.
#pragma once

#include <type_traits>

#include "../Device/Context.h"

// clang-format off
#if defined(EIGEN_GPU_EMULATOR)
// A queued kernel has copies of its arguments.
#define EIGEN_GPU_QUEUE_KERNEL(kernel, call, arguments)                                                                \
  ::Eigen::internal::emulator::launch((call).shape.grid, (call).shape.block, (call).shape.shared_bytes, (call).stream, \
      ::Eigen::internal::emulator::bindArguments([=](const auto&... copies) { (kernel)(copies...); }, arguments...))
#elif EIGEN_GPU_WITH_HIP
#define EIGEN_GPU_QUEUE_KERNEL(kernel, call, arguments) \
  (kernel)<<<(call).shape.grid, (call).shape.block, (call).shape.shared_bytes, (call).stream>>>(arguments...)
#else
#define EIGEN_GPU_QUEUE_KERNEL(kernel, call, arguments)                                                   \
  if constexpr (::Eigen::internal::gpu::kIsDependentLaunch<decltype(arguments)...>) {                           \
    ::Eigen::internal::gpu::DependentCall<std::decay_t<decltype(arguments)>...>::queue(kernel, call, arguments...); \
  } else {                                                                                                \
    (kernel)<<<(call).shape.grid, (call).shape.block, (call).shape.shared_bytes, (call).stream>>>(arguments...); \
  }
#endif
// clang-format on

namespace Eigen::internal::gpu {

struct KernelCall {
  LaunchShape shape;
  gpuStream_t stream;
  Context& context;
};

// A kernel whose first argument is of this kind may be started before the one ahead of it in the stream has ended,
// which hides the latency of its launch. It must call awaitEarlierWork().
struct DependentLaunch {
  unsigned cluster_blocks = 1;  // more only where Context::widestCluster allows
};

template <typename... Arguments>
constexpr bool kIsDependentLaunch = (std::is_base_of_v<DependentLaunch, std::decay_t<Arguments>> || ...);

#if defined(__CUDACC__) && !EIGEN_GPU_WITH_HIP

EIGEN_GPU_SHARED inline void queueDependent(const void* kernel, const KernelCall& call, unsigned cluster_blocks,
                                            const void** arguments) {
  cudaLaunchAttribute options[2]{};
  options[0].id = cudaLaunchAttributeProgrammaticStreamSerialization;
  options[0].val.programmaticStreamSerializationAllowed = 1;
  options[1].id = cudaLaunchAttributeClusterDimension;
  options[1].val.clusterDim = {cluster_blocks, 1, 1};
  const unsigned used = cluster_blocks > 1 ? 2 : call.context.featuresOf(kernel).overlaps_and_clusters ? 1 : 0;
  const cudaLaunchConfig_t config{call.shape.grid, call.shape.block, call.shape.shared_bytes,
                                  call.stream,     options,          used};
  cudaLaunchKernelExC(&config, kernel, const_cast<void**>(arguments));
}

template <typename First, typename... Rest>
struct DependentCall {
  static void queue(void (*kernel)(First, Rest...), const KernelCall& call, const First& first, const Rest&... rest) {
    const void* addresses[] = {&first, &rest...};
    queueDependent(reinterpret_cast<const void*>(kernel), call, first.cluster_blocks, addresses);
  }
};

#endif

}  // namespace Eigen::internal::gpu
