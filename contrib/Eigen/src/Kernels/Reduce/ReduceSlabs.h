// Reduces many small groups. A block reads adjacent ones as one flat run into shared memory, where a thread folds each
// output.
#pragma once

#include "ReduceParts.h"

namespace Eigen::internal::gpu {

// Copies `length` elements from `begin` on to `staged`.
template <int N, int U, typename Input>
EIGEN_GPU_DEVICE void stageElements(typename Input::Scalar* staged, const Input& input, Index begin, int length) {
  constexpr int kStep = kBlockThreads * N;
  const int first = static_cast<int>(threadIdx.x) * N;
  if (first >= length) return;
  const StridedRuns<U> runs = runsWithin<U>(begin + first, kStep, length - first);
  const auto fetched = input.template fetch<N>(runs);
  forEachConstant<U>([&](int u) {
    const int offset = first + u * kStep;
    Pack<typename Input::Scalar, N> values{};
    if (offset + N <= length) {
      forEachConstant<N>([&](int k) { values[k] = input.get(fetched, u, k); });
      storeRun(staged + offset, values);
    } else {
      forEachConstant<N>([&](int k) {
        if (offset + k < length) staged[offset + k] = input.get(fetched, u, k);
      });
    }
  });
}

template <int N, int U, typename Input, typename Reducer>
__global__ void __launch_bounds__(kBlockThreads)
    reduceSlabs(BatchShape<N, U> /*batch*/, EIGEN_GPU_IN_PLACE Input input,
                EIGEN_GPU_IN_PLACE ReduceOutput<Reducer> output, EIGEN_GPU_IN_PLACE ReduceShape shape,
                EIGEN_GPU_IN_PLACE ReducePlan plan) {
  awaitEarlierWork();
  auto* staged = blockShared<Pack<typename Input::Scalar, kBlockThreads * U * N>, Reducer>().items;
  const auto rows = static_cast<int>(shape.rows);
  const auto columns = static_cast<int>(shape.columns);
  for (Index tile = blockIdx.x; tile < plan.tiles; tile += gridDim.x) {
    const Index first_group = tile * plan.groups_per_tile;
    const auto groups = static_cast<int>(smaller<Index>(plan.groups_per_tile, shape.groups - first_group));
    stageElements<N, U>(staged, input, first_group * plan.segment_size, groups * rows * columns);
    __syncthreads();

    EIGEN_GPU_NO_UNROLL
    for (int i = static_cast<int>(threadIdx.x); i < groups * columns; i += kBlockThreads) {
      const int group = columns == 1 ? i : static_cast<int>(output.fold.step.divide(i).quotient);
      const int column = i - group * columns;
      const auto* elements = staged + (group * rows * columns + column);
      auto total = output.reducer.identity();
      for (int at = 0, row = 0; row < rows; ++row, at += columns) output.reducer.add(total, elements[at], at);
      output.finish(first_group * columns + i, total);
    }
    __syncthreads();
  }
  assertPlanCovers(plan.tiles * plan.groups_per_tile, shape.groups);
}

}  // namespace Eigen::internal::gpu
