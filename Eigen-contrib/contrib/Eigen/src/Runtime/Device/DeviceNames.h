// Declares the device classes with a tag that keeps them apart from stock Eigen's, which have the same names, in a
// program that links both. Only a first declaration can add it, so EigenContrib::DropIn puts this ahead of every file.
#pragma once

#define EIGEN_GPU_ABI_TAG __attribute__((abi_tag("contrib")))

namespace Eigen {

class EIGEN_GPU_ABI_TAG StreamInterface;
class EIGEN_GPU_ABI_TAG GpuStreamDevice;
#if !defined(EIGEN_CXX11_TENSOR_TENSOR_FORWARD_DECLARATIONS_H)
struct EIGEN_GPU_ABI_TAG GpuDevice;
#endif

/// The bytes of StreamInterface::scratchpad().
/// @ingroup devices
// Eigen's own back end defines this too, so it cannot slip in by a relative path. The compiler shows the next line.
constexpr int kGpuScratchSize = 1024;  // include Eigen's Tensor header as <unsupported/Eigen/CXX11/Tensor>

}  // namespace Eigen
