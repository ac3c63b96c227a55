// A file that the plain compiler builds can use the device, though it cannot assign.
#define EIGEN_USE_GPU
#include <contrib/Eigen/Tensor>

void waitFromHostCode(const Eigen::GpuDevice& gpu) { gpu.synchronize(); }
