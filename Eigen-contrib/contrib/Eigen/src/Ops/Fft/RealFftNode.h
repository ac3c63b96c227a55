// rfft and irfft on a GPU, of lines that are first made contiguous. cuFFT takes an rfft. Otherwise an even number of
// real points is a complex transform of half as many, whose parts are the even and the odd points, and an odd number
// takes a whole one.
#pragma once

#include "../../Kernels/Transpose/ContiguousLines.h"
#include "../../Lowering/AppliedNode.h"
#include "QueueFft.h"
#include "RealFftOp.h"

namespace Eigen::internal::gpu {

// The contiguous lines of a real transform, as real points and as the complex ones that are transformed.
struct RealLines {
  explicit RealLines(const Lines& real)
      : points(real),
        halved(real.length % 2 == 0),
        packed(real.withLength(halved ? real.length / 2 : real.length)),
        by_packed(packed.length) {}

  template <typename Real>
  const std::complex<Real>* transform(Queue& queue, const std::complex<Real>* from, std::complex<Real>* to,
                                      int sign) const {
    return queueFft(queue, from, to, packed.size(), Shape<2>{packed.length, packed.count}, {true, false}, sign);
  }

  Lines points;
  bool halved;  // then the real points, as they lie, are the complex ones
  Lines packed;
  FastDivisor by_packed;
};

// (a + conj b) + i sign root (a - conj b), which joins or parts the spectra of even and odd points. For bin k of n, the
// root is e^(2 pi i sign k / n).
template <typename Real>
EIGEN_GPU_DEVICE std::complex<Real> untangled(std::complex<Real> a, std::complex<Real> b, std::complex<Real> root,
                                              int sign, Real scale) {
  const auto odd = productOf(std::complex<Real>(a.real() - b.real(), a.imag() + b.imag()), root);
  return {(a.real() + b.real() - static_cast<Real>(sign) * odd.imag()) * scale,
          (a.imag() - b.imag() + static_cast<Real>(sign) * odd.real()) * scale};
}

template <typename Real>
struct PackPoints {
  EIGEN_GPU_DEVICE void operator()(Index index) const { packed[index] = std::complex<Real>(points[index], 0); }

  const Real* points;
  std::complex<Real>* packed;
};

template <typename Real>
struct KeepFirstBins {
  EIGEN_GPU_DEVICE void operator()(Index index) const {
    const auto [line, k] = bins.divide(index);
    const std::complex<Real> z = all[line * length + k];
    output[index] = std::complex<Real>(z.real(), k == 0 ? 0 : z.imag());
  }

  const std::complex<Real>* all;
  std::complex<Real>* output;
  Index length;
  FastDivisor bins;
};

// A thread takes bin k and its mirror image, which need the same two values.
template <typename Real, typename Store>
struct UntangleBins {
  using Complex = std::complex<Real>;

  EIGEN_GPU_DEVICE void operator()(Index index) const {
    const auto [line, k] = pairs.divide(index);
    const Complex a = packed[line * half + k], b = packed[line * half + (k == 0 ? 0 : half - k)];
    const Complex root = rootOfUnity<Real>(k, 2 * half, -1);
    const auto put = [&, line = line, k = k](Index bin, Complex z) {
      store.store(line * (half + 1) + bin, Pack<Complex, 1>{{Complex(z.real(), k == 0 ? 0 : z.imag())}});
    };
    put(k, untangled(a, b, root, -1, Real(0.5)));
    if (2 * k != half) put(half - k, untangled(b, a, Complex(-root.real(), root.imag()), -1, Real(0.5)));
  }

  const Complex* packed;
  Store store;
  Index half;
  FastDivisor pairs;  // of a line
};

// For contiguous, aligned lines of an even length.
template <typename Real, typename Store>
void queueHalvedRfft(Queue& queue, const Real* points, const RealLines& lines, const Store& store) {
  auto* work = queue.temporary<std::complex<Real>>(lines.packed.size());
  if (!queue.ok()) return;
  const auto* packed = lines.transform(queue, reinterpret_cast<const std::complex<Real>*>(points), work, -1);
  const Index half = lines.packed.length, pairs = half / 2 + 1;
  queueForEachIndex(queue, "real FFT, finish the bins",
                    UntangleBins<Real, Store>{packed, store, half, FastDivisor(pairs)}, lines.packed.count * pairs);
}

// Returns false, having queued nothing, if the library does not take it.
template <typename Real>
bool tryLibraryRfft(Queue& queue, const Real* points, const Lines& lines, std::complex<Real>* output, Index size) {
  const FftType type = sizeof(Real) == sizeof(float) ? FftType::RealFloat : FftType::RealDouble;
  FftBatch work{type, lines.count, 1, {lines.length}, -1, nullptr, nullptr};
  if (lines.length == 1 || !libraryTakes(queue, work)) return false;
  const AlignedOutput<std::complex<Real>> bins(queue, output, size);
  work.from = points, work.to = bins.data();
  queueLibraryFft(queue, work);
  bins.copyBack(queue);
  return true;
}

template <typename Real>
void queueRfft(Queue& queue, const Real* points, const RealLines& lines, std::complex<Real>* output, Index size) {
  using Complex = std::complex<Real>;
  if (tryLibraryRfft(queue, points, lines.points, output, size)) return;
  if (lines.halved) return queueHalvedRfft(queue, points, lines, DenseStore<Complex>{output});
  auto* work = queue.temporary<Complex>(lines.packed.size());
  if (!queue.ok()) return;
  queueForEachIndex(queue, "real FFT, pack the points", PackPoints<Real>{points, work}, lines.packed.size());
  const Index n = lines.points.length;
  queueForEachIndex(queue, "real FFT, finish the bins",
                    KeepFirstBins<Real>{lines.transform(queue, work, work, -1), output, n, FastDivisor(binsOf(n))},
                    size);
}

template <typename Real, int Rank, typename Tree>
void queueOperation(const RfftOp<Real, Rank>& op, std::complex<Real>* output, Index size, Queue& queue, const Tree& x) {
  const Real* points = withContiguousLines(queue, inMemory(queue, lower(x, queue), op.lines.size()), op.lines);
  writeAsContiguousLines(queue, output, op.lines.withLength(binsOf(op.lines.length)), [&](std::complex<Real>* bins) {
    queueRfft(queue, points, RealLines(op.lines.contiguous()), bins, size);
  });
}

// It also divides by the number of points.
template <typename Real>
struct PackBins {
  EIGEN_GPU_DEVICE void operator()(Index index) const {
    const auto [line, k] = lines.packed.placeOf(index, lines.by_packed);
    const Index n = lines.points.length;
    const Real scale = 1 / static_cast<Real>(n);
    const std::complex<Real> z = binOfReal(input, bins, line, k, n);
    packed[index] = lines.halved
                        ? untangled(z, binOfReal(input, bins, line, n / 2 - k, n), rootOfUnity<Real>(k, n, 1), 1, scale)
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
    output[halved ? 2 * index : index] = z.real();
    if (halved) output[2 * index + 1] = z.imag();
  }

  const std::complex<Real>* packed;
  Real* output;
  bool halved;
};

template <typename Real>
void queueIrfft(Queue& queue, const std::complex<Real>* input, const Lines& bins, const RealLines& lines,
                Real* output) {
  using Complex = std::complex<Real>;
  const bool in_output = lines.halved && isWideAligned(output);
  auto* work = in_output ? reinterpret_cast<Complex*>(output) : queue.temporary<Complex>(lines.packed.size());
  queueForEachIndex(queue, "real FFT, pack the bins", PackBins<Real>{input, work, lines, bins}, lines.packed.size());
  lines.transform(queue, work, work, 1);
  if (!in_output)
    queueForEachIndex(queue, "real FFT, unpack the points", UnpackPoints<Real>{work, output, lines.halved},
                      lines.packed.size());
}

template <typename Real, int Rank, typename Tree>
void queueOperation(const IrfftOp<Real, Rank>& op, Real* output, Index /*size*/, Queue& queue, const Tree& x) {
  const auto* given = inMemory(queue, converted<std::complex<Real>>(lower(x, queue)), op.bins.size());
  const auto* input = withContiguousLines(queue, given, op.bins);
  const Lines lines = op.bins.withLength(op.points);
  writeAsContiguousLines(queue, output, lines, [&](Real* points) {
    queueIrfft(queue, input, op.bins.contiguous(), RealLines(lines.contiguous()), points);
  });
}

}  // namespace Eigen::internal::gpu
