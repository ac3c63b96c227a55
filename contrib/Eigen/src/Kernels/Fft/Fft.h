// Fourier transforms over any axes. Those that are not the fastest are moved there and back.
#pragma once

#include "../../Runtime/FftLibrary.h"
#include "../Permute/Permute.h"
#include "PlainFft.h"

namespace Eigen::internal::gpu {

// `lengths` lists the fastest axes, fastest first; there is one unless the library is there.
template <typename Real>
void queueFastestAxesFft(Queue& queue, const std::complex<Real>* from, std::complex<Real>* to, Index size,
                         const std::vector<Index>& lengths, int sign) {
  queue.log(fftLibrary().found() ? "fft by library" : "fft", "elements", size, "axes",
            static_cast<Index>(lengths.size()), "length", lengths[0]);
  if (!fftLibrary().found()) return queuePlainFft(queue, from, to, size / lengths[0], lengths[0], sign);
  const FftType type = sizeof(Real) == sizeof(float) ? FftType::ComplexFloat : FftType::ComplexDouble;
  FftBatch work{type, size, static_cast<int>(lengths.size()), {}, sign, from, to};
  std::reverse_copy(lengths.begin(), lengths.end(), work.lengths.begin());
  for (const Index length : lengths) work.batch /= length;
  queue.then([&] {
    return fftLibrary().transform(queue.card(), queue.device().stream(), work,
                                  [&](std::size_t bytes) { return queue.workspace(bytes); });
  });
}

// Transforms without scaling. `extents` and `wanted` list the axes fastest first, and both pointers are aligned.
// Returns where the result is: `to`, or `from` if there was nothing to do.
template <typename Real, std::size_t Rank>
const std::complex<Real>* queueFft(Queue& queue, const std::complex<Real>* from, std::complex<Real>* to, Index size,
                                   const std::array<Index, Rank>& extents, std::array<bool, Rank> wanted, int sign) {
  using Complex = std::complex<Real>;
  const std::size_t most_axes = fftLibrary().found() ? kMostLibraryFftAxes : 1;
  Complex* moved = nullptr;
  for (;; from = to) {
    std::vector<Index> lengths;
    IndexMap<mapCapacity(Rank)> order;
    IndexMap<mapCapacity(Rank)> others;
    Index stride = 1;
    for (std::size_t axis = 0; axis < Rank; stride *= extents[axis++]) {
      const bool now = wanted[axis] && extents[axis] > 1 && lengths.size() < most_axes;
      (now ? order : others).append(extents[axis], stride);
      if (now) lengths.push_back(extents[axis]), wanted[axis] = false;
    }
    if (lengths.empty()) return from;
    order.appendAxes(others);

    if (order.count == 1) {
      queueFastestAxesFft(queue, from, to, size, lengths, sign);
    } else {
      if (moved == nullptr) moved = queue.temporary<Complex>(size);
      queuePermutation(queue, DenseLoader<Complex>{from, size}, DenseStore<Complex>{moved}, order, size);
      queueFastestAxesFft(queue, moved, moved, size, lengths, sign);
      queuePermutation(queue, DenseLoader<Complex>{moved, size}, DenseStore<Complex>{to}, inverted(order), size);
    }
  }
}

}  // namespace Eigen::internal::gpu
