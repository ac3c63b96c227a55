// rfft and irfft: their shapes, and their work on the CPU devices.
#pragma once

#include <complex>

#include "../../Lowering/Applied.h"

namespace Eigen::internal::gpu {

// The bins of a real transform of n points, up to the Nyquist frequency.
EIGEN_GPU_HOST_DEVICE Index binsOf(Index n) { return n / 2 + 1; }

// Bin k of all n of a real signal's spectrum. The lines hold some of the first ones; those that they lack are zero.
template <typename Real>
EIGEN_GPU_HOST_DEVICE std::complex<Real> binOfReal(const std::complex<Real>* bins, const Lines& lines, Index line,
                                                   Index k, Index n) {
  const Index stored = smaller(k, n - k);
  if (stored >= lines.length) return {};
  const std::complex<Real> z = bins[lines.at(line, stored)];
  return {z.real(), k == 0 || 2 * k == n ? 0 : stored == k ? z.imag() : -z.imag()};
}

template <int Direction, typename ValueAt, typename Use>
void transformOnCpu(Index lines, Index n, const ValueAt& valueAt, const Use& use) {
  Tensor<std::complex<double>, 2> points(static_cast<DenseIndex>(n), static_cast<DenseIndex>(lines));
  for (Index i = 0; i < lines * n; ++i) points.data()[i] = valueAt(i / n, i % n);
  const Tensor<std::complex<double>, 2> results = points.template fft<BothParts, Direction>(std::array<int, 1>{0});
  for (Index i = 0; i < lines * n; ++i) use(i / n, i % n, results.data()[i]);
}

template <typename Real, int Rank>
struct RfftOp {
  static_assert(std::is_same_v<Real, float> || std::is_same_v<Real, double>,
                "rfft() takes float or double; convert with cast<T>().");
  using Scalar = std::complex<Real>;
  static constexpr int kRank = Rank;

  Shape<Rank> measure(ShapeCheck& check, bool row_major, Shape<Rank> shape) {
    if (!check.requireAxis(axis, shape, "rfft")) return {};
    check.require(shape[axis] > 0, "rfft has no points along axis ", axis, " of the shape ", shape);
    lines = linesAlong(shape, axis, row_major);
    shape[axis] = binsOf(lines.length);
    return shape;
  }

  auto fields() const { return referencesTo(lines); }

  template <typename Operand>
  void onCpu(Scalar* output, Index /*size*/, const Operand& operand) const {
    const auto values = coefficientsOf<Real>(operand);
    const Lines bins = lines.withLength(binsOf(lines.length));
    transformOnCpu<FFT_FORWARD>(
        lines.count, lines.length, [&](Index line, Index i) { return values[lines.at(line, i)]; },
        [&](Index line, Index k, std::complex<double> z) {
          if (k < bins.length) output[bins.at(line, k)] = Scalar(k == 0 || 2 * k == lines.length ? z.real() : z);
        });
  }

  Index axis;
  Lines lines{};
};

template <typename Real, int Rank>
struct IrfftOp {
  static_assert(std::is_same_v<Real, float> || std::is_same_v<Real, double>,
                "irfft() takes complex float or double; convert with cast<T>().");
  using Scalar = Real;
  static constexpr int kRank = Rank;

  Shape<Rank> measure(ShapeCheck& check, bool row_major, Shape<Rank> shape) {
    if (!check.requireAxis(axis, shape, "irfft")) return {};
    check.require(points > 0, "irfft needs at least one point, not ", points);
    bins = linesAlong(shape, axis, row_major);
    shape[axis] = points;
    return shape;
  }

  auto fields() const { return referencesTo(bins, points); }

  template <typename Operand>
  void onCpu(Real* output, Index /*size*/, const Operand& operand) const {
    const auto values = coefficientsOf<std::complex<Real>>(operand);
    transformOnCpu<FFT_REVERSE>(
        bins.count, points, [&](Index line, Index k) { return binOfReal(values.get(), bins, line, k, points); },
        [&](Index line, Index i, std::complex<double> z) {
          output[bins.withLength(points).at(line, i)] = static_cast<Real>(z.real());
        });
  }

  Index axis;
  Index points;
  Lines bins{};
};

}  // namespace Eigen::internal::gpu
