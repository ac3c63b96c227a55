// Uses Eigen on the CPU alone. It exits with 0 if the GPU agrees.
#include <cstdio>
#include <unsupported/Eigen/CXX11/TensorSymmetry>

#include "model.h"

int main() {
  Eigen::Tensor<float, 2> x(kRows, kColumns);
  for (int i = 0; i < x.size(); ++i) x(i) = static_cast<float>(i % 7 - 2);
  Eigen::Tensor<float, 1> actual(kRows);
  if (!withArenaDevice([&](const Eigen::GpuDevice& device) { runModel(device, x.data(), actual.data()); })) return 2;

  const Eigen::Tensor<float, 1> column_sums = x.sum(Eigen::array<int, 1>{0});
  int wrong = 0;
  for (int row = 0; row < kRows; ++row) {
    const Eigen::Tensor<float, 0> expected = (x.chip(row, 0) * column_sums).sum();
    wrong += actual(row) == 2 * expected() ? 0 : 1;
  }
  std::printf("%d of %d are wrong\n", wrong, kRows);
  return wrong == 0 ? 0 : 1;
}
