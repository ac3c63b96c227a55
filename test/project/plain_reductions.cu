// The commonest reductions, with their assertions. Spills.cmake reads what the assembler says of their kernels.
#include <contrib/Eigen/Tensor>

void reducePlainly(const Eigen::GpuDevice& gpu, const Eigen::TensorMap<Eigen::Tensor<float, 4>>& x,
                   Eigen::TensorMap<Eigen::Tensor<float, 3>> y, const Eigen::array<int, 1>& axes) {
  y.device(gpu) = x.sum(axes);
  y.device(gpu) = x.maximum(axes);
  y.device(gpu) = x.mean(axes);
}
