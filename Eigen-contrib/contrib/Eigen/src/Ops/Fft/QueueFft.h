// Fourier transforms over any axes. Those that are not the fastest are moved there and back.
#pragma once

#include "../../Kernels/Transpose/Transpose.h"
#include "../../Runtime/Vendor/FftLibrary.h"
#include "PlainFft.h"

namespace Eigen::internal::gpu {

// Some of the axes that are left to transform.
template <std::size_t Rank>
struct FftPass {
  FftPass(const std::array<Index, Rank>& extents, const std::array<bool, Rank>& wanted, std::size_t most_axes)
      : left(wanted) {
    IndexMap<mapCapacity(Rank)> others;
    Index stride = 1;
    for (std::size_t axis = 0; axis < Rank; stride *= extents[axis++]) {
      const bool now = wanted[axis] && extents[axis] > 1 && lengths.size() < most_axes;
      (now ? order : others).append(extents[axis], stride);
      if (now) lengths.push_back(extents[axis]), left[axis] = false;
    }
    order.appendAxes(others);
  }

  template <typename Real>
  FftBatch batch(const std::complex<Real>* from, std::complex<Real>* to, Index size, int sign) const {
    const FftType type = sizeof(Real) == sizeof(float) ? FftType::ComplexFloat : FftType::ComplexDouble;
    FftBatch work{type, size, static_cast<int>(lengths.size()), {}, sign, from, to};
    std::reverse_copy(lengths.begin(), lengths.end(), work.lengths.begin());
    for (const Index length : lengths) work.batch /= length;
    return work;
  }

  std::vector<Index> lengths;         // fastest first
  IndexMap<mapCapacity(Rank)> order;  // makes them the fastest
  std::array<bool, Rank> left;
};

inline bool libraryTakes(Queue& queue, const FftBatch& work) {
  const auto prepare = [&] { return fftLibrary().prepare(queue.context(), queue.device().stream(), work); };
  return fftLibrary().found() && queue.thenUnlessDeclined(prepare) && queue.ok();
}

// For work that it takes.
inline void queueLibraryFft(Queue& queue, const FftBatch& work) {
  queue.log("FFT by the vendor's library", Index{work.batch}, "in the batch", Index{work.lengths[work.rank - 1]},
            "along the fastest axis");
  queue.then([&] {
    return fftLibrary().transform(queue.context(), queue.device().stream(), work,
                                  [&](std::size_t bytes) { return queue.workspace(bytes); });
  });
}

// Transforms without scaling. `extents` and `wanted` list the axes fastest first, and both pointers are aligned.
// Returns where the result is: `to`, or `from` if there was nothing to do.
template <typename Real, std::size_t Rank>
const std::complex<Real>* queueFft(Queue& queue, const std::complex<Real>* from, std::complex<Real>* to, Index size,
                                   const std::array<Index, Rank>& extents, std::array<bool, Rank> wanted, int sign) {
  using Complex = std::complex<Real>;
  Complex* moved = nullptr;
  for (;; from = to) {
    FftPass<Rank> pass(extents, wanted, kMostLibraryFftAxes);
    if (pass.lengths.empty()) return from;
    const bool by_library = libraryTakes(queue, pass.batch(from, to, size, sign));
    if (!by_library) pass = FftPass<Rank>(extents, wanted, 1);
    wanted = pass.left;

    const auto transform = [&](const Complex* input, Complex* output) {
      const Index length = pass.lengths[0];
      if (!by_library) return queuePlainFft(queue, input, output, size / length, length, sign);
      queueLibraryFft(queue, pass.batch(input, output, size, sign));
    };
    if (pass.order.count == 1) {
      transform(from, to);
    } else {
      if (moved == nullptr) moved = queue.temporary<Complex>(size);
      queuePermutation(queue, DenseLoader<Complex>{from, size}, DenseStore<Complex>{moved}, pass.order, size);
      transform(moved, moved);
      queuePermutation(queue, DenseLoader<Complex>{moved, size}, DenseStore<Complex>{to}, inverted(pass.order), size);
    }
  }
}

}  // namespace Eigen::internal::gpu
