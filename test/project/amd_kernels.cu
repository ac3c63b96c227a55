// The kernels that must run at the speed of the memory, in their most common types. CodeObject.cmake reads their code.
#include <contrib/Eigen/Tensor>

template <typename T, int Rank>
using Operand = Eigen::TensorMap<Eigen::Tensor<T, Rank>>;

void assign(const Eigen::GpuDevice& gpu, Operand<float, 2> x, Operand<float, 1> y, Operand<Eigen::half, 2> narrow,
            int axis) {
  x.device(gpu) = x * x + 1.f;
  narrow.device(gpu) = narrow + narrow;
  y.device(gpu) = x.sum(Eigen::array<int, 1>{axis});
  x.device(gpu) = x.cumsum(axis);
  x.device(gpu) = x.shuffle(Eigen::array<int, 2>{1, 0});
}

void pool(const Eigen::GpuDevice& gpu, Operand<float, 4> x, Operand<float, 2> y) {
  y.device(gpu) = x.sum(Eigen::array<int, 2>{0, 2});
}

// The compiler must keep the way to the mailbox, and the mailbox's fences.
__global__ void asserting(int value) { EIGEN_GPU_ASSERT(value == 0, value); }
