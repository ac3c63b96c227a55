// It must compile under nvcc -G, which lays out shared memory for all the kernels of a file together. These have the
// most.
#include <contrib/Eigen/Tensor>

using FloatMatrix = Eigen::TensorMap<Eigen::Tensor<float, 2>>;

void useLargeTiles(const Eigen::GpuDevice& gpu, FloatMatrix x, const FloatMatrix& y) {
  namespace contrib = Eigen::contrib;
  x.device(gpu) = contrib::sort(x, 0) + contrib::sort(-y, 0);
  x.device(gpu) = x.cumsum(0) + (-y).cumsum(0);
  x.device(gpu) = x.shuffle(Eigen::array<int, 2>{1, 0});
  x.device(gpu) = x.shuffle(Eigen::array<int, 2>{1, 0}) + y;
}
