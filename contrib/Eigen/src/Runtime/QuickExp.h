#pragma once
#include "Arithmetic.h"
namespace Eigen::internal::gpu {
template <typename Real>
EIGEN_GPU_HOST_DEVICE Real quickExpF(Real x) {
#if defined(__CUDA_ARCH__)
  if constexpr (sizeof(Real) == sizeof(float)) {
    float result;
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x * 1.44269504f));
    return result;
  }
#endif
  return quickExp(x);
}
}  // namespace Eigen::internal::gpu
