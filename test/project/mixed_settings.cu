// Built as two files, of which the one that is linked first has a check switched off. The other must still get reports.
#include <contrib/Eigen/Tensor>
#include <cstdio>

#if defined(EIGEN_GPU_NO_RUNTIME_CHECKS) || defined(EIGEN_GPU_NO_DEVICE_ASSERTS)
void misuseInFirstFile() {
#else
int main() {
  Eigen::setGpuErrorHandler([](const Eigen::GpuError& error) { std::puts(error.what()); });
#endif
  const Eigen::contrib::GpuStream stream;
  const Eigen::GpuDevice gpu(&stream);
  Eigen::contrib::GpuTensor<float, 1> three(gpu, 3), two(gpu, 2);
  three = three + two;
  two = Eigen::contrib::checkFinite(two.constant(1) / 0.f);
}
