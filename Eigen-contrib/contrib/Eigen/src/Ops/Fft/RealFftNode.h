// rfft and irfft on a GPU. cuFFT takes an rfft along the fastest axis. Otherwise an even number of real points is a
// complex transform of half as many, whose parts are the even and the odd points, and an odd number takes a whole one.
#pragma once

#include "../../Lowering/AppliedNode.h"
#include "QueueFft.h"
#include "RealFftOp.h"

namespace Eigen::internal::gpu {

// The lines of a real transform, as real points and as the complex ones that are transformed.
struct RealLines {
  explicit RealLines(const Lines& real)
      : points(real),
        halved(real.length % 2 == 0),
        packed(real.withLength(halved ? real.length / 2 : real.length)),
        by_packed(packed.length) {}

  // Whether the real points, as they lie, are the complex ones.
  bool sharesMemory() const { return halved && points.step() == 1; }

  // Where the real part of a packed point lies among the real ones.
  EIGEN_GPU_DEVICE Index firstPointOf(Index index) const {
    return halved ? 2 * index - points.inner.divide(index).remainder : index;
  }

  template <typename Real>
  const std::complex<Real>* transform(Queue& queue, const std::complex<Real>* from, std::complex<Real>* to,
                                      int sign) const {
    const Shape<3> extents{packed.step(), packed.length, packed.count / packed.step()};
    return queueFft(queue, from, to, packed.size(), extents, {false, true, false}, sign);
  }

  Lines points;
  bool halved;
  Lines packed;
  FastDivisor by_packed;
};

// (a + conj b) + i sign e^(2 pi i sign k / n) (a - conj b), which joins or parts the spectra of even and odd points.
template <typename Real>
EIGEN_GPU_DEVICE std::complex<Real> untangled(std::complex<Real> a, std::complex<Real> b, Index k, Index n, int sign,
                                              Real scale) {
  const auto odd =
      productOf(std::complex<Real>(a.real() - b.real(), a.imag() + b.imag()), rootOfUnity<Real>(k, n, sign));
  return {(a.real() + b.real() - static_cast<Real>(sign) * odd.imag()) * scale,
          (a.imag() - b.imag() + static_cast<Real>(sign) * odd.real()) * scale};
}

template <typename Input, typename Real = typename Input::Scalar>
struct PackPoints {
  EIGEN_GPU_DEVICE void operator()(Index index) const {
    const Index at = lines.firstPointOf(index);
    packed[index] = std::complex<Real>(loadOne(input, at), lines.halved ? loadOne(input, at + lines.points.step()) : 0);
  }

  Input input;
  std::complex<Real>* packed;
  RealLines lines;
};

template <typename Real>
struct FinishBins {
  EIGEN_GPU_DEVICE void operator()(Index index) const {
    const auto [line, k] = bins.placeOf(index, by_bins);
    const Index length = lines.packed.length, n = lines.points.length;
    const auto packedAt = [&, line = line](Index i) { return packed[lines.packed.at(line, i == length ? 0 : i)]; };
    const auto z = lines.halved ? untangled(packedAt(k), packedAt(length - k), k, n, -1, Real(0.5)) : packedAt(k);
    output[index] = std::complex<Real>(z.real(), k == 0 || 2 * k == n ? 0 : z.imag());
  }

  const std::complex<Real>* packed;
  std::complex<Real>* output;
  RealLines lines;
  Lines bins;
  FastDivisor by_bins;
};

// Returns false, having queued nothing, if the library does not take it.
template <typename Input, typename Real>
bool tryLibraryRfft(Queue& queue, const Input& input, const Lines& lines, std::complex<Real>* output, Index size) {
  const FftType type = sizeof(Real) == sizeof(float) ? FftType::RealFloat : FftType::RealDouble;
  FftBatch work{type, lines.count, 1, {lines.length}, -1, nullptr, nullptr};
  if (lines.step() != 1 || lines.length == 1 || !libraryTakes(queue, work)) return false;
  const AlignedOutput<std::complex<Real>> bins(queue, output, size);
  work.from = inMemory(queue, input, lines.size()), work.to = bins.data();
  queueLibraryFft(queue, work);
  bins.copyBack(queue);
  return true;
}

template <typename Real, int Rank, typename Tree>
void queueOperation(const RfftOp<Real, Rank>& op, std::complex<Real>* output, Index size, Queue& queue, const Tree& x) {
  using Complex = std::complex<Real>;
  const RealLines lines(op.lines);
  const auto input = lower(x, queue);
  if (tryLibraryRfft(queue, input, op.lines, output, size)) return;
  auto* work = queue.temporary<Complex>(lines.packed.size());
  if (!queue.ok()) return;
  const Complex* packed = work;
  if (lines.sharesMemory()) {
    packed = reinterpret_cast<const Complex*>(inMemory(queue, input, op.lines.size(), reinterpret_cast<Real*>(work)));
  } else {
    queueForEachIndex(queue, "real FFT, pack the points", PackPoints<std::decay_t<decltype(input)>>{input, work, lines},
                      lines.packed.size());
  }
  const Lines bins = op.lines.withLength(binsOf(op.lines.length));
  queueForEachIndex(
      queue, "real FFT, finish the bins",
      FinishBins<Real>{lines.transform(queue, packed, work, -1), output, lines, bins, FastDivisor(bins.length)}, size);
}

// It also divides by the number of points.
template <typename Real>
struct PackBins {
  EIGEN_GPU_DEVICE void operator()(Index index) const {
    const auto [line, k] = lines.packed.placeOf(index, lines.by_packed);
    const Index n = lines.points.length;
    const Real scale = 1 / static_cast<Real>(n);
    const std::complex<Real> z = binOfReal(input, bins, line, k, n);
    packed[index] = lines.halved ? untangled(z, binOfReal(input, bins, line, n / 2 - k, n), k, n, 1, scale)
                                 : std::complex<Real>(z.real() * scale, z.imag() * scale);
  }

  const std::complex<Real>* input;
  std::complex<Real>* packed;
  RealLines lines;
  Lines bins;
};

template <typename Real>
struct UnpackPoints {
  EIGEN_GPU_DEVICE void operator()(Index index) const {
    const std::complex<Real> z = packed[index];
    const Index step = lines.points.step(), at = lines.firstPointOf(index);
    output[at] = z.real();
    if (lines.halved) output[at + step] = z.imag();
  }

  const std::complex<Real>* packed;
  Real* output;
  RealLines lines;
};

template <typename Real, int Rank, typename Tree>
void queueOperation(const IrfftOp<Real, Rank>& op, Real* output, Index /*size*/, Queue& queue, const Tree& x) {
  using Complex = std::complex<Real>;
  const RealLines lines(op.bins.withLength(op.points));
  const Complex* input = inMemory(queue, converted<Complex>(lower(x, queue)), op.bins.size());
  const bool in_output = lines.sharesMemory() && isWideAligned(output);
  auto* work = in_output ? reinterpret_cast<Complex*>(output) : queue.temporary<Complex>(lines.packed.size());
  queueForEachIndex(queue, "real FFT, pack the bins", PackBins<Real>{input, work, lines, op.bins}, lines.packed.size());
  lines.transform(queue, work, work, 1);
  if (!in_output)
    queueForEachIndex(queue, "real FFT, unpack the points", UnpackPoints<Real>{work, output, lines},
                      lines.packed.size());
}

}  // namespace Eigen::internal::gpu
