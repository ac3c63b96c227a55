// A contraction is a product of two matrices in memory. An operand that is not one already is copied to one.
#pragma once

#include "../../Kernels/Transpose/Transpose.h"
#include "../../Runtime/Vendor/Blas.h"
#include "MultiplyTiles.h"

namespace Eigen::internal::gpu {

// An operand's axes, as the product sees them.
template <int Capacity>
struct FactorAxes {
  void addFree(Index length, Index stride) { extent *= length, free.append(length, stride); }
  void addContracted(Index length, Index stride) { depth *= length, contracted.append(length, stride); }
  auto fields() const { return referencesTo(extent, depth, free, contracted); }

  Index extent = 1;
  Index depth = 1;
  IndexMap<Capacity> free;
  IndexMap<Capacity> contracted;
};

template <typename T, typename Input, int Capacity>
Factor<T> asFactor(Queue& queue, const Input& input, const FactorAxes<Capacity>& axes) {
  // The copy keeps the operand's fastest axis where it can, and then needs no tiles.
  const bool depth_first = axes.contracted.count > 0 && axes.contracted.axes[0].stride == 1;
  IndexMap<Capacity> order = depth_first ? axes.contracted : axes.free;
  order.appendAxes(depth_first ? axes.free : axes.contracted);

  Factor<T> factor{nullptr, axes.extent, depth_first ? axes.depth : 1, depth_first ? 1 : axes.extent};
  if constexpr (std::is_same_v<Input, DenseLoader<T>>) {
    if (order.count <= 1 && isWideAligned(input.data)) factor.data = input.data;
  }
  if (factor.data == nullptr) {
    const Index size = axes.extent * axes.depth;
    T* copy = queue.temporary<T>(size);
    queuePermutation(queue, input, DenseStore<T>{copy}, order, size);
    factor.data = copy;
  }
  return factor;
}

// The library picks its kernel by the alignment of its pointers, and the bits with it. So it gets only aligned ones.
// Returns false if it declines, as for a type that this GPU has no instructions for.
template <typename T>
bool queueLibraryProduct(Queue& queue, BlasType type, const Factor<T>& a, const Factor<T>& b, Index depth, T* results) {
  const Index outputs = a.extent * b.extent;
  T* aligned = isWideAligned(results) ? results : queue.temporary<T>(outputs);
  const auto bytes = static_cast<std::size_t>(smaller(
      ProductPolicy::kMostBlasWorkspaceBytes, ((a.extent + b.extent) * depth + outputs) * Index{4 * sizeof(T)}));
  void* workspace = queue.workspace(bytes);
  const BlasMatrix left = a.stride == 1 ? BlasMatrix{a.data, a.extent, false} : BlasMatrix{a.data, depth, true};
  const BlasMatrix right = b.stride == 1 ? BlasMatrix{b.data, b.extent, true} : BlasMatrix{b.data, depth, false};
  const BlasProduct product{type, a.extent, b.extent, depth, left, right, aligned, workspace, bytes};
  LibraryResult result = LibraryResult::Failed;
  queue.then([&] {
    result = blas().multiply(queue.context(), queue.device().stream(), product);
    return result != LibraryResult::Failed;
  });
  if (result == LibraryResult::Declined) return false;
  queue.log("matrix product by the vendor's library", a.extent, "rows", b.extent, "columns", depth, "deep");
  if (aligned != results) queueElementwise(queue, DenseLoader<T>{aligned, outputs}, DenseStore<T>{results}, outputs);
  return true;
}

template <BlasType Type, typename Sum, typename T>
void queueProduct(Queue& queue, const Factor<T>& a, const Factor<T>& b, Index depth, T* results) {
  if constexpr (Type != BlasType::None) {
    if (a.extent * b.extent >= divideUp(ProductPolicy::kFewestTermsForLibrary, depth) && blas().found() &&
        queueLibraryProduct(queue, Type, a, b, depth, results)) {
      return;
    }
  }
  queueTiledProduct<Sum>(queue, a, b, depth, results);
}

}  // namespace Eigen::internal::gpu
