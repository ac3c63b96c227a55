#define EIGEN_USE_GPU
#include <unsupported/Eigen/CXX11/Tensor>

#include "model.h"

template <typename Evaluator>
__global__ void addInto(Evaluator evaluator, float* sums) {
  sums[threadIdx.x] += evaluator.coeff(threadIdx.x);
}

template <typename Device>
EIGEN_DEVICE_FUNC void clear(const Device& device, float* values, int count) {
  device.memset(values, 0, count * sizeof(float));
}

void runModel(const Eigen::GpuDevice& device, const float* inputs, float* outputs) {
  auto* memory = static_cast<float*>(device.allocate((kRows * kColumns + 2 * kRows) * sizeof(float)));
  const Eigen::TensorMap<Eigen::Tensor<float, 2>> x(memory, kRows, kColumns);
  Eigen::TensorMap<Eigen::Tensor<float, 1>> y(memory + x.size(), kRows);
  float* sums = y.data() + kRows;
  device.memcpyHostToDevice(memory, inputs, x.size() * sizeof(float));
  clear(device, sums, kRows);

  const Eigen::array<Eigen::IndexPair<int>, 1> rows_by_rows{Eigen::IndexPair<int>(1, 1)};
  y.device(device) = x.contract(x, rows_by_rows).sum(Eigen::array<int, 1>{1});

  const auto doubled = y * 2.f;
  Eigen::TensorEvaluator<decltype(doubled), Eigen::GpuDevice> evaluator(doubled, device);
  evaluator.evalSubExprsIfNeeded(nullptr);
  LAUNCH_GPU_KERNEL((addInto<decltype(evaluator)>), 1, kRows, 0, device, evaluator, sums);
  evaluator.cleanup();

  device.memcpyDeviceToHost(outputs, sums, kRows * sizeof(float));
  device.deallocate(memory);
}
