// Hands a kernel and its arguments to the runtime. GpuRuntime.h checks the outcome.
#pragma once

#include "../Device/Context.h"

// clang-format off
#if defined(EIGEN_GPU_EMULATOR)
// A queued kernel has copies of its arguments.
#define EIGEN_GPU_QUEUE_KERNEL(kernel, call, ...)                                                                      \
  ::Eigen::internal::emulator::launch((call).shape.grid, (call).shape.block, (call).shape.shared_bytes, (call).stream, \
      ::Eigen::internal::emulator::bindArguments([=](const auto&... copies) { (kernel)(copies...); }, __VA_ARGS__))
#else
#define EIGEN_GPU_QUEUE_KERNEL(kernel, call, ...) \
  (kernel)<<<(call).shape.grid, (call).shape.block, (call).shape.shared_bytes, (call).stream>>>(__VA_ARGS__)
#endif
// clang-format on

#if defined(__CUDACC__) && !EIGEN_GPU_WITH_HIP
#define EIGEN_GPU_HAS_DEPENDENT_CALL 1
#else
#define EIGEN_GPU_HAS_DEPENDENT_CALL 0
#endif

namespace Eigen::internal::gpu {

struct KernelCall {
  LaunchShape shape;
  gpuStream_t stream;
  Context& context;
};

#if EIGEN_GPU_HAS_DEPENDENT_CALL

// A programmatic dependent launch, where the kernel was built for that.
struct DependentCall {
  void operator()(const KernelCall& call) const {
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

  const void* kernel;
  unsigned cluster_blocks;
  const void** arguments;
};

#endif

}  // namespace Eigen::internal::gpu
