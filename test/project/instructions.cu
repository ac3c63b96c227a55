// Kernels whose instructions Instructions.cmake examines.
#include <contrib/Eigen/Tensor>

void scanAndNormalise(const Eigen::GpuDevice& gpu, Eigen::TensorMap<Eigen::Tensor<float, 2>> x) {
  x.device(gpu) = x.cumsum(0);
  x.device(gpu) = Eigen::contrib::softmax(x, 0);
}
