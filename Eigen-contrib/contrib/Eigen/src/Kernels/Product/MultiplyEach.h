// Products of many small or thin matrices, with a thread for each output.
#pragma once

#include "../EachIndex.h"
#include "MultiplyTiles.h"

namespace Eigen::internal::gpu {

template <typename A, typename B, typename Sum>
struct MultiplyEach {
  using T = typename A::Scalar;

  EIGEN_GPU_DEVICE void operator()(Index index) const {
    const FastDivisor::Result by_row = rows.divide(index);
    const FastDivisor::Result slower = middle.divide(by_row.quotient);
    const Index matrix = batch.interleaved ? slower.remainder : slower.quotient;
    const Index column = batch.interleaved ? slower.quotient : slower.remainder;
    Sum sum = Plus::identity<Sum>();
    for (Index k = 0; k < batch.depth; ++k) {
      // NOLINTNEXTLINE(bugprone-signed-char-misuse): int8 is a number here
      sum = Plus::apply(sum, Times::apply(static_cast<Sum>(a.at(matrix, by_row.remainder, k)),
                                          static_cast<Sum>(b.at(matrix, column, k))));
    }
    results[index] = narrowed<T>(sum);
  }

  A a;
  B b;
  T* results;
  ProductBatch batch;
  FastDivisor rows, middle;
};

// Our own kernels for a batch.
template <typename Sum, typename A, typename B, typename T>
void queueBatchedProduct(Queue& queue, const A& a, const B& b, const ProductBatch& batch, T* results) {
  const Index outputs = a.extent * b.extent * batch.count;
  if (smaller(a.extent, b.extent) > ProductPolicy::kMostRowsOfThinProduct ||
      batch.depth > clampTo(outputs, ProductPolicy::kDeepestForFewThreads, ProductPolicy::kDeepestForOneThread)) {
    return queueTiledProduct<Sum>(queue, a, b, batch, results);
  }
  const FastDivisor middle(batch.interleaved ? batch.count : b.extent);
  queueForEachIndex(queue, "matrix product, a thread for each output",
                    MultiplyEach<A, B, Sum>{a, b, results, batch, FastDivisor(a.extent), middle}, outputs);
}

}  // namespace Eigen::internal::gpu
