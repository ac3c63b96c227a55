// The parts that the reduction kernels share: walking a split's elements, and handing on a result.
#pragma once

#include "../Loaders/MappedBytes.h"
#include "../Rows/Pinned.h"
#include "Epilogue.h"
#include "ReducePlan.h"

namespace Eigen::internal::gpu {

// Whether a loader hands functors the index of each element, as the assertions on data do.
template <typename Loader>
inline constexpr bool kUsesIndices = std::is_same_v<Loader, IndexLoader>;
template <typename Result, typename Functor, typename Operand>
inline constexpr bool kUsesIndices<UnaryLoader<Result, Functor, Operand>> = kUsesIndices<Operand>;
template <typename Result, typename Functor, typename Left, typename Right>
inline constexpr bool kUsesIndices<BinaryLoader<Result, Functor, Left, Right>> =
    kUsesIndices<Left> || kUsesIndices<Right>;

template <typename Input>
inline constexpr std::size_t kMappedBytes<Pinnable<Input>> = kMappedBytes<Input>;

// The loads that a thread of Rows or Columns has in flight. Runs that are held widened take up the room for more.
template <typename Input>
inline constexpr int kLoadsReading =
    kMappedBytes<Input> > 0 && kMappedBytes<Input> <= Input::kWidest ? kMappedLoadsInFlight : kReduceLoadsInFlight;

// For a thread that keeps `Partials` partial results. Indices take as much room as a run of those.
template <typename Input, typename Reducer, int Partials>
constexpr int kResidentReduceBlocks = kMappedBytes<Input> > 0
                                          ? kResidentMappingBlocks
                                          : residentBlocksHolding(Partials * sizeof(typename Reducer::Partial) +
                                                                      (kUsesIndices<Input> ? kWideBytes : 0),
                                                                  kWideBytes);

// Takes each split's result: the output itself where there is one split, or else a place among the partials.
template <typename Reducer>
struct ReduceOutput {
  using Partial = typename Reducer::Partial;

  EIGEN_GPU_DEVICE void finish(Index output, const Partial& total) const {
    results[output] = finishAt(output, reducer, total, fold);
  }

  [[nodiscard]] EIGEN_GPU_DEVICE bool emit(Index output, Index split, const Partial& partial) const {
    return emitRun(output, split, Pack<Partial, 1>{{partial}}, 1);
  }

  // The first `count` of a run of adjacent outputs. Returns false, and writes nothing, if their slots are out of range.
  template <int N>
  [[nodiscard]] EIGEN_GPU_DEVICE bool emitRun(Index first, Index split, const Pack<Partial, N>& run, int count) const {
    if (count == 0) return true;
    if (first + count > outputs || split >= splits) return false;
    if constexpr (Reducer::kMerges) {
      if (splits > 1) {
        forEachConstant<N>([&](int k) {
          if (k < count) partials[split * outputs + first + k] = run[k];
        });
        return true;
      }
    }
    Pack<typename Reducer::Result, N> values{};
    forEachConstant<N>([&](int k) {
      if (k < count) values[k] = finishAt(first + k, reducer, run[k], fold);
    });
    storeFirstOfRun(results + first, values, count);
    return true;
  }

  // For the end of a kernel: inside its loops, the call that reports would cost them registers.
  EIGEN_GPU_DEVICE void assertSlots(bool slots_were_in_range) const {
    EIGEN_GPU_ASSERT(slots_were_in_range, outputs, splits);
  }

  Reducer reducer;
  FoldShape fold;
  typename Reducer::Result* results;
  Partial* partials;
  Index splits;
  Index outputs;
};

// Once a grid.
EIGEN_GPU_DEVICE void assertPlanCovers(Index covered, Index size) {
  if (blockIdx.x == 0 && threadIdx.x == 0) EIGEN_GPU_ASSERT(covered >= size, covered, size);
}

// Which part of the work a thread has.
struct Lane {
  // The last block may have threads to spare.
  EIGEN_GPU_DEVICE bool isIn(const ReducePlan& plan) const { return group < plan.groups && split < plan.splits; }

  Index group;
  int split;
  int along;     // its place among the lanes that share a chunk
  int across;    // which of the split's chunks it starts at
  Index column;  // of its run within a step
};

// Calls `add(value, k, position)` for each element k of each run that the lane reads, in ascending order, and
// `endBatch()` after each U runs. A run's elements from `width` on belong to others. U whole runs go to
// `addBatch(values, positionOf)` instead, if there is one. A run's elements go to `Outputs` outputs: N, or one.
template <int N, int U, int Outputs, typename Input, int Capacity, typename Add, typename EndBatch,
          typename AddBatch = std::nullptr_t>
EIGEN_GPU_DEVICE void forEachElement(const Input& loader, const ReduceGeometry<Capacity>& geometry,
                                     const ReducePlan& plan, const Lane& lane, int width, const Add& add,
                                     const EndBatch& endBatch, const AddBatch& addBatch = nullptr) {
  const Index group_start = geometry.group_start(lane.group);
  const Index own_offset = lane.along * plan.step + lane.column;
  const Index first_chunk = lane.isIn(plan) ? lane.split * plan.lanes_across + lane.across : plan.chunks;
  awaitEarlierWork();
  const auto& input = pinned<Outputs>(loader, group_start + lane.column);
  EIGEN_GPU_NO_UNROLL
  for (Index chunk = first_chunk; chunk < plan.chunks; chunk += plan.chunk_step) {
    FastDivisor::Result place{0, chunk};
    Index position = 0;
    if (geometry.shape.segments > 1) {
      place = plan.chunks_per_segment.divide(chunk);
      position = geometry.segment_start(place.quotient);
    }
    const Index offset = place.remainder * (U * plan.run_step) + own_offset;
    const Index remaining = plan.segment_size - offset;
    if (remaining <= 0) continue;
    position += offset;

    const bool full = remaining >= (U - 1) * plan.run_step + N && width == N;
    StridedRuns<U> runs{group_start + position, plan.run_step, U};
    if (!full) runs = runsWithin<U>(runs.first, runs.step, remaining);
    const auto fetched = input.template fetch<N>(runs);
    const auto addRun = [&](int u, int length) {
      forEachConstant<N>([&](int k) {
        if (k < length) add(input.get(fetched, u, k), k, position + u * plan.run_step + k);
      });
    };
    if (full) {
      if constexpr (std::is_null_pointer_v<AddBatch>) {
        forEachConstant<U>([&](int u) { addRun(u, N); });
      } else {
        Pack<typename Input::Scalar, U * N> values;
        forEachConstant<U * N>([&](int i) { values[i] = input.get(fetched, i / N, i % N); });
        addBatch(values, [&](int i) { return position + i / N * plan.run_step + i % N; });
      }
    } else {
      forEachConstant<U>(
          [&](int u) { addRun(u, static_cast<int>(clampTo<Index>(remaining - u * plan.run_step, 0, width))); });
    }
    endBatch();
  }
}

// Once a grid: the splits' chunks must hold every element of a group.
template <int U>
EIGEN_GPU_DEVICE void assertSplitsCover(const ReducePlan& plan, const ReduceShape& shape) {
  assertPlanCovers(plan.chunks * U * plan.run_step, shape.segments * plan.segment_size);
}

EIGEN_GPU_DEVICE FastDivisor::Result splitAndGroupOf(const ReducePlan& plan, Index task) {
  if (plan.splits == 1) return {0, task};
  const FastDivisor::Result parts = plan.fastest_tasks.divide(task);
  return plan.splits_first ? FastDivisor::Result{parts.remainder, parts.quotient} : parts;
}

}  // namespace Eigen::internal::gpu
