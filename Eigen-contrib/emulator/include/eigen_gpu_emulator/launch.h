// What `<<<...>>>` and the hardware do for a kernel. These are the emulator's entry points for the headers around
// them and for the library's Runtime folder, not for users.
#pragma once

#include <cstdint>

#include "runtime_types.h"

#pragma GCC visibility push(default)
namespace Eigen::internal::emulator {

// A kernel with copies of its arguments. A std::function for each would take much longer to compile.
struct BoundKernel {
  virtual ~BoundKernel() = default;
  virtual void run() const = 0;
};

// Queues a grid whose threads each run `kernel`, which it then owns. A failure is left in the last-error slot.
void launch(dim3 grid, dim3 block, std::size_t shared_bytes, cudaStream_t stream, const BoundKernel* kernel);

bool insideKernel();
void* dynamicShared();
std::size_t dynamicSharedBytes();

// Fills a static shared variable with poison the first time that a block names it.
void poisonSharedOnce(void* variable, std::size_t bytes);

// Ends the running kernel and leaves `error` stuck to its device.
[[noreturn]] void fault(cudaError_t error, const char* cause);

// Waits for the whole block at this place in the source, and counts the threads that brought `true`.
int barrier(bool predicate, const char* file, int line);

struct Exchange {
  std::uint64_t value;   // what the source lane brought, or poison if it took no part
  std::uint64_t ballot;  // the lanes that brought something other than zero
};

// Waits for the lanes in `mask`, then hands each what its source lane brought.
Exchange exchange(std::uint64_t mask, std::uint64_t value, int source_lane);

int laneIndex();
std::uint64_t nanoseconds();

}  // namespace Eigen::internal::emulator
#pragma GCC visibility pop

namespace Eigen::internal::emulator {

template <typename Call>
struct BoundCall final : BoundKernel {
  explicit BoundCall(const Call& bound) : call(bound) {}
  void run() const override { call(); }
  Call call;
};

template <typename Kernel, typename... Arguments>
// NOLINTNEXTLINE(performance-unnecessary-value-param): they decay, as a kernel's do
const BoundKernel* bindArguments(const Kernel& kernel, Arguments... arguments) {
  const auto call = [=] { kernel(arguments...); };
  return new BoundCall<decltype(call)>(call);
}

}  // namespace Eigen::internal::emulator
