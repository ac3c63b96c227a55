// Fourier transforms: Eigen's own fft(), and those of real signals.
#pragma once

#include "RealFftOp.h"
#if EIGEN_GPU_HAS_KERNELS
#include "FftNode.h"
#include "FuseBins.h"
#endif

namespace Eigen::contrib {

/// The transform of n real points along `axis`: the n / 2 + 1 complex bins up to the Nyquist frequency.
/// @snippet RealFftTest.cu rfft
/// @ingroup operations
template <typename Derived>
auto rfft(const TensorBase<Derived, ReadOnlyAccessors>& x, Index axis) {
  namespace gpu = internal::gpu;
  return gpu::applied(gpu::RfftOp<gpu::ScalarOf<Derived>, gpu::kRankOf<Derived>>{axis}, x);
}

/// Its inverse, which gives `n` real points. Bins beyond n / 2 + 1 are ignored, as are the imaginary parts of the
/// first bin and the Nyquist bin. Missing bins are zero.
/// @snippet RealFftTest.cu rfft
/// @ingroup operations
template <typename Derived>
auto irfft(const TensorBase<Derived, ReadOnlyAccessors>& x, Index axis, Index n) {
  namespace gpu = internal::gpu;
  using Real = typename NumTraits<gpu::ScalarOf<Derived>>::Real;
  return gpu::applied(gpu::IrfftOp<Real, gpu::kRankOf<Derived>>{axis, n}, x);
}

}  // namespace Eigen::contrib
