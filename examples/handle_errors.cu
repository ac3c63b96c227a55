// Three ways to meet a failure at run time: record it, have it thrown, and assert in a kernel.
#define EIGEN_USE_GPU
#include <contrib/Eigen/Tensor>
#include <iostream>

using Vector = Eigen::TensorMap<Eigen::Tensor<float, 1>>;

void record(const Eigen::GpuDevice& gpu, Vector three, const Vector& two) {
  std::vector<Eigen::GpuError> errors;
  const auto before = Eigen::setGpuErrorHandler([&](const Eigen::GpuError& error) { errors.push_back(error); });
  three.device(gpu) = three + two;  // refused: `three` is untouched
  Eigen::setGpuErrorHandler(before);
  std::cout << errors.at(0).what() << "\n";
}

void haveItThrown(const Eigen::GpuDevice& gpu, Vector three) {
  Eigen::setGpuErrorHandler([](const Eigen::GpuError& error) { throw error; });
  try {
    three.device(gpu) = Eigen::contrib::checkFinite(three.constant(0.f).log());
    gpu.synchronize();
  } catch (const Eigen::GpuError& error) {
    std::cout << error.what() << "\n";  // and the device still works
  }
}

__global__ void clear(float* data, int size) {
  const int i = static_cast<int>(threadIdx.x);
  EIGEN_GPU_ASSERT_OR_RETURN(i < size, i, size);
  data[i] = 0;
}

void assertInAKernel(const Eigen::GpuDevice& gpu, Vector three) {
  LAUNCH_GPU_KERNEL(clear, 1, 4, 0, gpu, three.data(), 3);
  gpu.synchronize();  // reports i = 3, size = 3
}

int main() {
  Eigen::GpuStreamDevice stream;
  Eigen::GpuDevice gpu(&stream);
  float* memory = static_cast<float*>(gpu.allocate(5 * sizeof(float)));
  record(gpu, Vector(memory, 3), Vector(memory + 3, 2));
  haveItThrown(gpu, Vector(memory, 3));
  Eigen::setGpuErrorHandler([](const Eigen::GpuError& error) { std::cout << error.what() << "\n"; });
  assertInAKernel(gpu, Vector(memory, 3));
  gpu.deallocate(memory);
}
