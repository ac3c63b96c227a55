// The commonest reductions, with their assertions. Spills.cmake reads what the assembler says of their kernels.
#include <contrib/Eigen/Tensor>

void reducePlainly(const Eigen::GpuDevice& gpu, const Eigen::TensorMap<Eigen::Tensor<float, 4>>& x,
                   Eigen::TensorMap<Eigen::Tensor<float, 3>> y, const Eigen::array<int, 1>& axes) {
  y.device(gpu) = x.sum(axes);
  y.device(gpu) = x.maximum(axes);
  y.device(gpu) = x.mean(axes);
}

template <typename T>
using Matrix = Eigen::TensorMap<Eigen::Tensor<T, 2>>;

template <typename T>
void weigh(const Eigen::GpuDevice& gpu, const Matrix<T>& x, const Matrix<T>& weights,
           Eigen::TensorMap<Eigen::Tensor<float, 1>> y, const Eigen::array<int, 2>& repeats, int axis) {
  y.device(gpu) =
      (x.template cast<float>() * weights.template cast<float>().broadcast(repeats)).sum(Eigen::array<int, 1>{axis});
}

auto* weigh_floats = &weigh<float>;
auto* weigh_bytes = &weigh<std::uint8_t>;
