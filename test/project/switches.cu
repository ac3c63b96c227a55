// Built once for each macro that a user defines ahead of the header. It prints what that macro changes.
#include <eigen_gpu_emulator.h>

#include <contrib/Eigen/Tensor>
#include <cstdio>

__global__ void failAssertion() { EIGEN_GPU_ASSERT(threadIdx.x > 0); }

int main() {
  const Eigen::GpuStreamDevice stream;
  const Eigen::GpuDevice gpu(&stream);
  int reports = 0;
  Eigen::setGpuErrorHandler([&](const Eigen::GpuError&) { ++reports; });

  LAUNCH_GPU_KERNEL(failAssertion, 1, 1, 0, gpu);
  std::printf("%d at the launch, ", std::exchange(reports, 0));
  gpu.synchronize();
  std::printf("%d at the wait, ", std::exchange(reports, 0));
  Eigen::emulator::failNthCall(1);
  gpu.synchronize();
  std::printf("%d for a call\n", reports);
}
