// Hands a batch of matrix products to the vendor's library, where that is worth it and neither factor is a vector.
#pragma once

#include "../../Runtime/Vendor/Blas.h"
#include "../EachIndex.h"
#include "MultiplyThin.h"
#include "MultiplyVector.h"

namespace Eigen::internal::gpu {

// The library picks its kernel by the alignment of its pointers and strides, and the bits with it. So a factor that is
// not aligned is copied, along with its gaps. `along_columns` says whether the library wants i to number columns.
template <typename T>
BlasMatrix asBlasMatrix(Queue& queue, const Factor<T>& factor, const ProductBatch& batch, bool along_columns) {
  const Index span = (batch.count - 1) * factor.batch_stride + (factor.extent - 1) * factor.stride +
                     (batch.depth - 1) * factor.depth_stride + 1;
  const T* aligned = inMemory(queue, DenseLoader<T>{factor.data, span}, span);
  const bool by_rows = factor.stride == 1;
  return {aligned, by_rows ? factor.depth_stride : factor.stride, by_rows == along_columns, factor.batch_stride};
}

template <typename T>
bool isWorthALibrary(const Factor<T>& a, const Factor<T>& b, const ProductBatch& batch) {
  const bool tiny = batch.count > 1 && a.extent * b.extent <= ProductPolicy::kMostTermsOfTinyProduct / batch.depth;
  return !tiny && a.extent * b.extent * batch.count >= divideUp(ProductPolicy::kFewestTermsForLibrary, batch.depth);
}

// `multiply(product)` calls the library, for results whose columns are `pitch` apart. Returns false if that declines.
template <typename T>
bool queueInLibrary(Queue& queue, const char* what, BlasType type, const Factor<T>& a, const Factor<T>& b,
                    const ProductBatch& batch, T* results, Index pitch,
                    FunctionRef<LibraryResult(const BlasProduct&)> multiply) {
  const Index outputs = pitch * b.extent * batch.count;
  const AlignedOutput<T> aligned(queue, results, outputs);
  const Index matrix_bytes = ((a.extent + b.extent) * batch.depth * batch.count + outputs) * Index{sizeof(T)};
  const auto bytes = static_cast<std::size_t>(matrix_bytes < ProductPolicy::kFewestBytesForWholeWorkspace
                                                  ? 4 * matrix_bytes
                                                  : ProductPolicy::kMostBlasWorkspaceBytes);
  const BlasProduct product{type,
                            a.extent,
                            b.extent,
                            batch.depth,
                            batch.count,
                            asBlasMatrix(queue, a, batch, false),
                            asBlasMatrix(queue, b, batch, true),
                            aligned.data(),
                            pitch,
                            queue.workspace(bytes),
                            bytes};
  if (!queue.thenUnlessDeclined([&] { return multiply(product); })) return false;
  queue.log(what, a.extent, "rows", b.extent, "columns", batch.depth, "deep", batch.count, "in the batch");
  aligned.copyBack(queue);
  return true;
}

// Unless the columns of a 16-bit result are whole, aligned packets, the library falls back on kernels that take twice
// as long. A product that is deep enough gains more than it loses by writing them with gaps, and the last few rows
// apart.
template <typename T>
Index pitchOfResults(const Factor<T>& a, const Factor<T>& b, const ProductBatch& batch) {
  constexpr Index kPacket = packetLengthFor(sizeof(T));
  const auto isAligned = [](const Factor<T>& factor) {
    return larger(factor.stride, factor.depth_stride) % kPacket == 0;
  };
  const bool pays = sizeof(T) == 2 && batch.count == 1 && b.extent > 1 &&
                    batch.depth >= ProductPolicy::kShallowestToPad && isAligned(a) && isAligned(b);
  return pays ? roundUp(a.extent, kPacket) : a.extent;
}

template <typename T>
struct CloseGaps {
  EIGEN_GPU_DEVICE void operator()(Index index) const { to[index] = from[index + rows.divide(index).quotient * gap]; }

  const T* from;
  T* to;
  FastDivisor rows;
  Index gap;
};

// Returns false if our tiles are to do the work, as for a type that this GPU has no instructions for.
template <BlasType Type, typename T>
bool tryLibraryProduct([[maybe_unused]] Queue& queue, [[maybe_unused]] const Factor<T>& a,
                       [[maybe_unused]] const Factor<T>& b, [[maybe_unused]] const ProductBatch& batch,
                       [[maybe_unused]] T* results) {
  if constexpr (Type == BlasType::None) {
    return false;
  } else {
    const auto multiply = [&](const BlasProduct& product) {
      return blas().multiply(queue.context(), queue.device().stream(), product);
    };
    if constexpr (Type != BlasType::ComplexFloat && Type != BlasType::ComplexDouble) {
      if (tryVectorProduct(queue, a, b, batch, results) || tryThinProduct(queue, a, b, batch, results)) return true;
    }
    if (!isWorthALibrary(a, b, batch) || !blas().takes(batch.count)) return false;
    const Index pitch = pitchOfResults(a, b, batch);
    T* written = pitch == a.extent ? results : queue.temporary<T>(pitch * b.extent);
    const auto queueRows = [&](Index begin, Index end) {
      Factor<T> rows = a;
      rows.data += begin * a.stride, rows.extent = end - begin;
      return begin == end || !queue.ok() ||
             queueInLibrary(queue, "matrix product by the vendor's library", Type, rows, b, batch, written + begin,
                            pitch, multiply);
    };
    const Index aligned = pitch == a.extent ? pitch : pitch - packetLengthFor(sizeof(T));
    if (!queueRows(0, aligned) || !queueRows(aligned, a.extent)) return false;
    if constexpr (sizeof(T) == 2) {
      const CloseGaps<T> copy{written, results, FastDivisor(a.extent), pitch - a.extent};
      if (written != results) queueForEachIndex(queue, "close the gaps between the columns", copy, a.extent * b.extent);
    }
    return true;
  }
}

}  // namespace Eigen::internal::gpu
