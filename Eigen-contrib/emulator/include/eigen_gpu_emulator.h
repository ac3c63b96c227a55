// What a test can ask of the emulator. doc/emulator.md describes it.
#pragma once

#include <cstdint>
#include <functional>

#include "cuda_runtime.h"

#pragma GCC visibility push(default)
namespace Eigen::emulator {

/// Makes the n-th runtime call or launch from now fail with `error`, and do nothing else. 1 is the next; 0 cancels.
/// Reading the last error or an error's text does not count as a call.
/// @ingroup emulator
void failNthCall(std::int64_t n, cudaError_t error = cudaErrorUnknown);

/// Runs the blocks of each later grid in an order drawn from `seed`. 0 runs them in ascending order.
/// @ingroup emulator
void shuffleBlocks(std::uint64_t seed);

/// Calls `observer` with the name of each runtime call, or "launch", before it acts. Null stops that.
/// @ingroup emulator
void observeCalls(std::function<void(const char* name)> observer);

/// What the emulator has done since the process began.
/// @ingroup emulator
struct Counters {
  std::int64_t calls = 0;             ///< as failNthCall counts them
  std::int64_t launches = 0;          ///< kernels accepted
  std::int64_t live_allocations = 0;  ///< of device, managed and pinned memory
  std::int64_t allocated_bytes = 0;   ///< all that was ever allocated
};

/// The counts so far.
/// @ingroup emulator
Counters counters();

}  // namespace Eigen::emulator
#pragma GCC visibility pop
