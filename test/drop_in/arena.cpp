// A framework's own stream and allocator, which g++ compiles.
#include "model.h"

#define EIGEN_USE_GPU
#include <cuda_runtime.h>

#include <unsupported/Eigen/CXX11/Tensor>

namespace {

// It aligns to 32 bytes and no more, and its stream is made after the device.
class Arena : public Eigen::StreamInterface {
 public:
  bool open() {
    return cudaStreamCreate(&stream_) == cudaSuccess && cudaGetDeviceProperties(&properties_, 0) == cudaSuccess &&
           cudaMalloc(&memory_, kBytes) == cudaSuccess && cudaMemset(memory_, 0, kBytes) == cudaSuccess;
  }
  bool close() { return cudaFree(memory_) == cudaSuccess && cudaStreamDestroy(stream_) == cudaSuccess && live_ == 0; }

  const cudaStream_t& stream() const override { return stream_; }
  const cudaDeviceProp& deviceProperties() const override { return properties_; }
  void* scratchpad() const override { return memory_; }
  unsigned int* semaphore() const override { return reinterpret_cast<unsigned int*>(memory_ + Eigen::kGpuScratchSize); }
  void deallocate(void* /*buffer*/) const override { --live_; }

  void* allocate(std::size_t num_bytes) const override {
    const std::size_t start = used_;
    used_ += (num_bytes + 63) / 64 * 64;
    ++live_;
    return used_ <= kBytes ? memory_ + start : nullptr;
  }

 private:
  static constexpr std::size_t kBytes = std::size_t{1} << 24;

  cudaStream_t stream_ = nullptr;
  cudaDeviceProp properties_{};
  char* memory_ = nullptr;
  mutable std::size_t used_ = Eigen::kGpuScratchSize + 32;
  mutable int live_ = 0;
};

}  // namespace

bool withArenaDevice(const std::function<void(const Eigen::GpuDevice&)>& use) {
  Arena arena;
  const Eigen::GpuDevice device(&arena);
  if (!arena.open()) return false;
  use(device);
  device.synchronize();
  return arena.close();
}
