// Under EigenContrib::DropIn, a path that passes compat/ by would silently lose every check.
#define EIGEN_USE_GPU
#include <Eigen/../unsupported/Eigen/CXX11/Tensor>
// expect: redefinition of .*kGpuScratchSize
// mentions: include Eigen's Tensor header as
