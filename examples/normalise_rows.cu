// Standardises the rows of a matrix, takes their softmax, and finds the likeliest column of each.
#define EIGEN_USE_GPU
#include <contrib/Eigen/Tensor>
#include <iostream>

int main() {
  using namespace Eigen::contrib;
  Eigen::GpuStreamDevice stream;
  Eigen::GpuDevice gpu(&stream);
  const float values[] = {1, 3, 1, 3, 9, 5, 5, 9};
  auto* memory = static_cast<Eigen::Index*>(gpu.allocate(2 * sizeof(Eigen::Index) + 10 * sizeof(float)));
  Eigen::TensorMap<Eigen::Tensor<Eigen::Index, 1>> column(memory, 2);
  Eigen::TensorMap<Eigen::Tensor<float, 1>> best(reinterpret_cast<float*>(memory + 2), 2);
  Eigen::TensorMap<Eigen::Tensor<float, 2, Eigen::RowMajor>> x(best.data() + 2, 2, 4);
  gpu.memcpyHostToDevice(x.data(), values, sizeof values);

  const Eigen::array<int, 1> row{1};
  x.device(gpu) = (x - spread(x.mean(row))) / spread(standardDeviation(x, row));  // one kernel
  x.device(gpu) = softmax(x, 1);
  tie(best, column).device(gpu) = maxAndIndex(x, 1);

  float shares[2];
  Eigen::Index columns[2];
  gpu.memcpyDeviceToHost(shares, best.data(), sizeof shares);
  gpu.memcpyDeviceToHost(columns, column.data(), sizeof columns);
  gpu.synchronize();
  std::cout << shares[0] << " at " << columns[0] << ", " << shares[1] << " at " << columns[1] << "\n";
  gpu.deallocate(memory);
}
