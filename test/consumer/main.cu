// Uses what differs between Eigen's versions. It exits with 0 if every result is right.
#define EIGEN_USE_GPU
#include <contrib/Eigen/Tensor>
#include <cstdio>

void waitFromHostCode(const Eigen::GpuDevice& gpu);

template <typename T, int Rank>
using Mapped = Eigen::TensorMap<Eigen::Tensor<T, Rank>>;

__global__ void countUp(float* out) { out[threadIdx.x] = static_cast<float>(threadIdx.x); }

int main() {
  Eigen::GpuStreamDevice stream;
  Eigen::GpuDevice gpu(&stream);
  auto* memory = static_cast<float*>(gpu.allocate(68 * sizeof(float)));
  const Mapped<float, 1> x(memory, 64);
  Mapped<float, 1> y(memory + 64, 4);

  LAUNCH_GPU_KERNEL(countUp, 1, 64, 0, gpu, memory);
  y.chip<0>(0).device(gpu) = Eigen::contrib::checkFinite(x).sum();
  y.chip<0>(1).device(gpu) = x.argmax().cast<float>();
  y.chip<0>(2).device(gpu) = x.cast<std::complex<float>>().pow(std::complex<float>(2)).real().chip<0>(3);
  y.chip<0>(3).device(gpu) = (x > 62.f).any().cast<float>();

  float got[4] = {};
  gpu.memcpyDeviceToHost(got, y.data(), sizeof got);
#if defined(EIGEN_GPU_EMULATOR)
  gpu.synchronize();
#else
  waitFromHostCode(gpu);
#endif
  gpu.deallocate(memory);
  std::printf("Eigen %s: %g %g %g %g\n", EIGEN_MAJOR_VERSION >= 5 ? "5" : "3.4", got[0], got[1], got[2], got[3]);
  return got[0] == 2016 && got[1] == 63 && got[2] == 9 && got[3] == 1 ? 0 : 1;
}
