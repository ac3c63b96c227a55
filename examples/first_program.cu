#include <contrib/Eigen/Tensor>
#include <iostream>

int main() {
  Eigen::contrib::GpuStream stream;
  Eigen::GpuDevice gpu(&stream);
  Eigen::contrib::GpuTensor<float, 2> points(gpu, 2, 3);
  points.setValues({{1, 2, 2}, {2, 3, 6}});

  Eigen::contrib::GpuTensor<float, 1> lengths(gpu);
  lengths = points.square().sum(Eigen::array<int, 1>{1}).sqrt();  // one kernel
  std::cout << lengths << "\n";                                   // 3 and 7
}
