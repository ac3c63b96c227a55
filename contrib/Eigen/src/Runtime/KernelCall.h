// Hands a kernel and its arguments to the runtime. GpuRuntime.h checks the outcome.
#pragma once

#include <tuple>
#include <type_traits>

#include "GpuTypes.h"
#include "LaunchLog.h"

// clang-format off
#if defined(EIGEN_GPU_EMULATOR)
#define EIGEN_GPU_QUEUE_KERNEL(kernel, call, arguments)                                                            \
  ::Eigen::internal::emulator::launch((call).shape.grid, (call).shape.block, (call).shape.shared_bytes, (call).stream, \
      ::Eigen::internal::gpu::bindArguments([=](const auto&... copies) { (kernel)(copies...); }, arguments...))
#else
#define EIGEN_GPU_QUEUE_KERNEL(kernel, call, arguments)                                                   \
  if constexpr (::Eigen::internal::gpu::kStartsEarly<decltype(arguments)...>) {                           \
    ::Eigen::internal::gpu::EarlyStart<std::decay_t<decltype(arguments)>...>::queue(kernel, call, arguments...); \
  } else {                                                                                                \
    (kernel)<<<(call).shape.grid, (call).shape.block, (call).shape.shared_bytes, (call).stream>>>(arguments...); \
  }
#endif
// clang-format on

namespace Eigen::internal::gpu {

struct KernelCall {
  LaunchShape shape;
  gpuStream_t stream;
  const gpuDeviceProp_t& card;
};

// A kernel with an argument of this kind may be started before the one ahead of it in the stream has ended, which hides
// the latency of its launch. It must call awaitEarlierWork() before it touches memory.
struct StartsEarly {};

template <typename... Arguments>
constexpr bool kStartsEarly = (std::is_base_of_v<StartsEarly, std::decay_t<Arguments>> || ...);

#if defined(EIGEN_GPU_EMULATOR)

// A queued kernel has copies of its arguments.
template <typename Kernel, typename... Arguments>
auto bindArguments(const Kernel& kernel, Arguments&... arguments) {
  return [kernel, copies = std::tuple<std::decay_t<Arguments&>...>(arguments...)] { std::apply(kernel, copies); };
}

#elif defined(__CUDACC__)

template <typename... Parameters>
struct EarlyStart {
  static void queue(void (*kernel)(Parameters...), const KernelCall& call, const Parameters&... arguments) {
    cudaLaunchAttribute early{};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config{call.shape.grid, call.shape.block, call.shape.shared_bytes,
                                    call.stream,     &early,           waits(kernel, call.card) ? 1U : 0U};
    const void* addresses[] = {&arguments...};
    cudaLaunchKernelExC(&config, reinterpret_cast<const void*>(kernel), const_cast<void**>(addresses));
  }

  // Only code built for sm_90 or later waits. The program may hold several builds of the kernel, from files compiled
  // with different flags, so the runtime is asked which one the card runs.
  static bool waits(void (*kernel)(Parameters...), const gpuDeviceProp_t& card) {
    if (CUDART_VERSION < 12030 || card.major < 9) return false;  // earlier runtimes cannot capture such a launch
    struct Answer {
      void (*kernel)(Parameters...);
      const gpuDeviceProp_t* card;
      bool waits;
    };
    thread_local Answer last{};
    if (last.kernel == kernel && last.card == &card) return last.waits;
    cudaFuncAttributes built{};
    if (cudaFuncGetAttributes(&built, reinterpret_cast<const void*>(kernel)) != cudaSuccess) return false;
    last = {kernel, &card, built.ptxVersion >= 90};
    return last.waits;
  }
};

#endif

}  // namespace Eigen::internal::gpu
