// Our own Fourier transform of contiguous rows, for where the vendor's library is missing. It is plain, not fast: each
// pass goes through memory.
#pragma once

#include <vector>

#include "../../Kernels/EachIndex.h"
#include "../../Primitives/Math/Scaled.h"

namespace Eigen::internal::gpu {

// A Fourier transform's pass costs as many terms as its radix. Beyond this, Bluestein's three transforms cost less.
constexpr Index kLargestFftRadix = 61;

// e to the power of sign * 2 pi i * step / steps.
template <typename Real>
EIGEN_GPU_DEVICE std::complex<Real> rootOfUnity(Index step, Index steps, int sign) {
  Real sine, cosine;
  sinCosPi(static_cast<Real>(2 * sign * (2 * step > steps ? step - steps : step)) / static_cast<Real>(steps), &sine,
           &cosine);
  return {cosine, sine};
}

// A pass of Stockham's algorithm, which joins `radix` transforms of length `done`, and needs no reordering.
template <typename Real>
struct StockhamPass {
  EIGEN_GPU_DEVICE void operator()(Index index) const {
    const FastDivisor::Result row = length.divide(index);
    const FastDivisor::Result part = joined.divide(row.remainder);
    const std::complex<Real>* terms =
        from + (index - row.remainder) + part.quotient * done.divisor() + done.divide(part.remainder).remainder;
    std::complex<Real> sum = terms[0];
    for (Index t = 1; t < radix; ++t) {
      const auto root = rootOfUnity<Real>(joined.divide(t * part.remainder).remainder, joined.divisor(), sign);
      const auto term = productOf(terms[t * apart], root);
      sum = {sum.real() + term.real(), sum.imag() + term.imag()};
    }
    to[index] = sum;
  }

  const std::complex<Real>* from;
  std::complex<Real>* to;
  FastDivisor length, done, joined;
  Index radix, apart;
  int sign;
};

// Empty if the length has a large prime factor.
inline std::vector<Index> radicesOf(Index length) {
  std::vector<Index> radices;
  for (; length % 4 == 0; length /= 4) radices.push_back(4);
  for (Index radix = 2; radix <= kLargestFftRadix; ++radix) {
    for (; length % radix == 0; length /= radix) radices.push_back(radix);
  }
  return length == 1 ? radices : std::vector<Index>();
}

// Passes alternate between `to` and `spare`, and end in `to`. `from` may be `to`.
template <typename Real>
void queueStockham(Queue& queue, const std::complex<Real>* from, std::complex<Real>* to, std::complex<Real>* spare,
                   Index rows, Index length, int sign) {
  std::vector<Index> radices = radicesOf(length);
  if (from == to && radices.size() % 2 == 1) radices.push_back(1);  // a copy
  Index done = 1;
  for (std::size_t pass = 0; pass < radices.size(); done *= radices[pass++]) {
    std::complex<Real>* next = (radices.size() - pass) % 2 == 1 ? to : spare;
    const Index radix = radices[pass];
    queueForEachIndex(queue, "FFT, one pass",
                      StockhamPass<Real>{from, next, FastDivisor(length), FastDivisor(done), FastDivisor(done * radix),
                                         radix, length / radix, sign},
                      rows * length);
    from = next;
  }
}

// Bluestein's algorithm turns a transform of any length into a convolution with a chirp, of a length that suits.
template <typename Real>
struct BluesteinStep {
  enum Kind { Widen, Filter, Collect };

  EIGEN_GPU_DEVICE std::complex<Real> chirp(Index i, int direction) const {
    const auto step = multiplyModulo(static_cast<std::uint64_t>(i), static_cast<std::uint64_t>(i),
                                     static_cast<std::uint64_t>(2 * length));
    return rootOfUnity<Real>(static_cast<Index>(step), 2 * length, direction);
  }

  // The chirp itself is one more row of `wide`, after the others.
  EIGEN_GPU_DEVICE void operator()(Index index) const {
    const Index row = index / (kind == Collect ? length : padded);
    const Index i = index % (kind == Collect ? length : padded);
    if (kind == Filter) {
      wide[index] = productOf(wide[index], wide[rows * padded + i]);
    } else if (kind == Collect) {
      const auto value = productOf(wide[row * padded + i], chirp(i, sign));
      to[index] = {value.real() / static_cast<Real>(padded), value.imag() / static_cast<Real>(padded)};
    } else if (row < rows) {
      wide[index] = i < length ? productOf(from[row * length + i], chirp(i, sign)) : std::complex<Real>();
    } else {
      const Index distance = smaller(i, padded - i);
      wide[index] = distance < length ? chirp(distance, -sign) : std::complex<Real>();
    }
  }

  Kind kind;
  const std::complex<Real>* from;
  std::complex<Real>* to;
  std::complex<Real>* wide;
  Index rows, length, padded;
  int sign;
};

// `from` may be `to`. The length is at least 2.
template <typename Real>
void queuePlainFft(Queue& queue, const std::complex<Real>* from, std::complex<Real>* to, Index rows, Index length,
                   int sign) {
  using Complex = std::complex<Real>;
  if (!radicesOf(length).empty()) {
    return queueStockham(queue, from, to, queue.temporary<Complex>(rows * length), rows, length, sign);
  }
  using Step = BluesteinStep<Real>;
  const Index padded = Index{1} << ceilLog2(2 * length - 1);
  auto* wide = queue.temporary<Complex>((rows + 1) * padded);
  auto* spare = queue.temporary<Complex>((rows + 1) * padded);
  const auto step = [&](typename Step::Kind kind, Index count) {
    queueForEachIndex(queue, "FFT, a step of Bluestein's method",
                      Step{kind, from, to, wide, rows, length, padded, sign}, count);
  };
  step(Step::Widen, (rows + 1) * padded);
  queueStockham(queue, wide, wide, spare, rows + 1, padded, -1);
  step(Step::Filter, rows * padded);
  queueStockham(queue, wide, wide, spare, rows, padded, 1);
  step(Step::Collect, rows * length);
}

}  // namespace Eigen::internal::gpu
