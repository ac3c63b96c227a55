// Fills memory with copies of a value through the runtime alone, because this must compile where kernels do not.
#pragma once

#include <algorithm>

#include "../Vendor/GpuApi.h"

namespace Eigen::internal::gpu {

// Sets one byte of every element at a time. Where that is slow it sets only the first element so, and then doubles
// what has been filled.
inline bool queueFill(char* begin, std::size_t count, const unsigned char* value, std::size_t size,
                      gpuStream_t stream) {
  std::size_t done = kFillsRowsTogether ? count : std::min<std::size_t>(count, 1);
  for (std::size_t i = 0; i < size; ++i) {
    if (!EIGEN_GPU_TRY(gpuMemset2DAsync(begin + i, size, value[i], 1, done, stream))) return false;
  }
  for (; done < count; done *= 2) {
    const std::size_t bytes = std::min(done, count - done) * size;
    if (!EIGEN_GPU_TRY(gpuMemcpyAsync(begin + done * size, begin, bytes, gpuMemcpyDeviceToDevice, stream)))
      return false;
  }
  return true;
}

}  // namespace Eigen::internal::gpu
