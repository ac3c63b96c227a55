// Runs a grid: one block at a time, whose threads take turns at barriers and shuffles.
#pragma once

#include <eigen_gpu_emulator/launch.h>

#include <functional>

namespace Eigen::internal::emulator {

constexpr unsigned kMaxThreadsPerBlock = 1024;
constexpr std::size_t kMaxSharedBytes = std::size_t{64} << 10;  // of any GPU that is emulated

struct Grid {
  dim3 blocks;
  dim3 threads;
  std::size_t shared_bytes;
  std::function<void()> thread;
};

// Returns the fault that ended the grid, if any. The caller holds the runtime's lock.
cudaError_t runGrid(const Grid& grid, int lanes, std::uint64_t order_seed);

}  // namespace Eigen::internal::emulator
