// The squared distance between the rows of two matrices.
#define EIGEN_USE_GPU
#include <contrib/Eigen/Tensor>
#include <iostream>

int main() {
  Eigen::GpuStreamDevice stream;
  Eigen::GpuDevice gpu(&stream);
  float* memory = static_cast<float*>(gpu.allocate(2002 * sizeof(float)));
  Eigen::TensorMap<Eigen::Tensor<float, 2>> a(memory, 2, 500), b(memory + 1000, 2, 500);
  Eigen::TensorMap<Eigen::Tensor<float, 1>> y(memory + 2000, 2);

  a.device(gpu) = a.constant(3.f);
  b.device(gpu) = b.constant(1.f);
  y.device(gpu) = (a - b).square().sum(Eigen::array<Eigen::Index, 1>{1});  // one kernel

  float result[2];
  gpu.memcpyDeviceToHost(result, y.data(), sizeof result);
  gpu.synchronize();  // device assertions surface here
  std::cout << result[0] << " " << result[1] << "\n";
  gpu.deallocate(memory);
}
