// Reduces many small groups. A block reads adjacent ones as one flat run into shared memory, where a thread folds each
// output.
#pragma once

#include "ReduceParts.h"

namespace Eigen::internal::gpu {

// Threads that read rows of an even number of runs would meet in the same banks. A gap after every eight parts them.
struct StagingLayout {
  static constexpr int kLog2RunsPerGap = 3;
  static constexpr int kNoGaps = 30;

  static EIGEN_GPU_HOST_DEVICE constexpr int roomFor(int runs) { return runs + (runs >> kLog2RunsPerGap); }
  EIGEN_GPU_DEVICE int placeOf(int run) const { return run + (run >> log2_runs_per_gap); }

  int log2_runs_per_gap;
};

// Copies `length` elements from `begin` on to `staged`.
template <int U, typename Input, int N>
EIGEN_GPU_DEVICE void stageElements(Pack<typename Input::Scalar, N>* staged, StagingLayout layout, const Input& input,
                                    Index begin, int length) {
  const int thread = static_cast<int>(threadIdx.x);
  if (thread * N >= length) return;
  const StridedRuns<U> runs = runsWithin<U>(begin + thread * N, kBlockThreads * N, length - thread * N);
  const auto fetched = input.template fetch<N>(runs);
  forEachConstant<U>([&](int u) {
    const int run = thread + u * kBlockThreads;
    auto& place = staged[layout.placeOf(run)];
    if ((run + 1) * N <= length) {
      Pack<typename Input::Scalar, N> values;
      forEachConstant<N>([&](int k) { values[k] = input.get(fetched, u, k); });
      storeAlignedRun(place.items, values);
    } else {
      forEachConstant<N>([&](int k) {
        if (run * N + k < length) place[k] = input.get(fetched, u, k);
      });
    }
  });
}

template <int N, int U, typename Input, typename Reducer>
__global__ void __launch_bounds__(kBlockThreads)
    reduceSlabs(BatchShape<N, U> /*batch*/, EIGEN_GPU_IN_PLACE Input input,
                EIGEN_GPU_IN_PLACE ReduceOutput<Reducer> output, EIGEN_GPU_IN_PLACE ReduceShape shape,
                EIGEN_GPU_IN_PLACE ReducePlan plan) {
  admitLaterWork();
  using Scalar = typename Input::Scalar;
  auto& staged = blockShared<Pack<Pack<Scalar, N>, StagingLayout::roomFor(kBlockThreads * U)>>();
  const auto rows = static_cast<int>(shape.rows);
  const auto columns = static_cast<int>(shape.columns);
  const bool whole_runs = columns == 1 && rows % N == 0;
  const StagingLayout layout{whole_runs && rows / N % 2 == 0 ? StagingLayout::kLog2RunsPerGap : StagingLayout::kNoGaps};

  for (Index tile = blockIdx.x; tile < plan.tiles; tile += gridDim.x) {
    const Index first_group = tile * plan.groups_per_tile;
    const auto groups = static_cast<int>(smaller<Index>(plan.groups_per_tile, shape.groups - first_group));
    awaitEarlierWork();
    stageElements<U>(staged.items, layout, input, first_group * plan.segment_size, groups * rows * columns);
    __syncthreads();

    EIGEN_GPU_NO_UNROLL
    for (int i = static_cast<int>(threadIdx.x); i < groups * columns; i += kBlockThreads) {
      auto total = output.reducer.identity();
      if (whole_runs) {
        EIGEN_GPU_NO_UNROLL
        for (int run = 0; run < rows / N; ++run) {
          const auto values = loadAlignedRun(staged[layout.placeOf(i * (rows / N) + run)]);
          forEachConstant<N>([&](int k) { output.reducer.add(total, values[k], run * N + k); });
        }
      } else {
        const int group = columns == 1 ? i : static_cast<int>(output.fold.step.divide(i).quotient);
        const Scalar* elements = reinterpret_cast<const Scalar*>(&staged) + (group * (rows - 1) * columns + i);
        for (int at = 0, row = 0; row < rows; ++row, at += columns) output.reducer.add(total, elements[at], at);
      }
      output.finish(first_group * columns + i, total);
    }
    __syncthreads();
  }
  assertPlanCovers(plan.tiles * plan.groups_per_tile, shape.groups);
}

}  // namespace Eigen::internal::gpu
