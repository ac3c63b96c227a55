// How threads share a reduction along one axis of a CommonShape.
#pragma once

#include "../../Expr/Affine/Piece.h"
#include "../DeviceLimits.h"

namespace Eigen::internal::gpu {

// Chosen on an H100.
struct StridedReducePolicy {
  // The arrays must fit the cache, or else each of their elements be read so many times.
  static constexpr int kFewestRereads = 4;

  // A thread takes packets along a contiguous row from this length on. Shorter rows have too few to pay for finding
  // them.
  static constexpr int kShortestRowOfPackets = 8;

  // Otherwise it has up to so many outputs, whose partial results have at most so many bytes each.
  static constexpr int kMostOutputs = 4;
  static constexpr std::size_t kLargestAccumulator = 16;

  static constexpr int kLoadsInFlight = 2;

  // Lanes are added until a multiprocessor has so many threads, or a lane only so many steps.
  static constexpr int kThreadsPerMultiprocessor = 512;
  static constexpr int kFewestSteps = 2;

  // Adjacent threads read adjacent memory, if they then keep so many packets or single elements. A cache line of
  // packets is enough, and where outputs are few, so is a sector of single elements.
  static constexpr int kFewestPacketsOfLane = 4;
  static constexpr int kFewestElementsOfLane = 8;
  static constexpr int kLog2FewestAdjacent = 3;

  // A second kernel must save each thread so many steps.
  static constexpr int kStepsWorthALaunch = 16;

  // Blocks take several tiles once a multiprocessor would have more than this, and share the cost of starting.
  static constexpr int kMostBlocksPerMultiprocessor = 16;

  // Longer chains of additions would lose accuracy.
  static constexpr int kLongestChain = 512;
};

// A task is a piece of outputs, or with packets along its row one output. In a block, 2^log2_across adjacent threads
// have adjacent tasks, and 2^log2_lanes such runs share those.
struct StridedReducePlan {
  RowPieces pieces;
  FastDivisor tasks_per_row;
  Pack<std::uint32_t, kAffineAxes> step{};  // along the reduced axis, unless that is the fastest
  int tasks = 0;
  int log2_across = 0;
  int log2_lanes = 0;
  int count = 0;  // of an output's elements
  int split_length = 0;
  FastDivisor splits{};
  int tiles = 0;
  bool is_contiguous = false;  // no array is broadcast along a row of packets
};

// A step takes `pitch` of the `count` elements. Memory is adjacent over `adjacent` tasks, and then goes on along the
// reduced axis. Returns false if the chains would be too long.
EIGEN_GPU_SHARED inline bool shareSteps(StridedReducePlan& plan, int pitch, Index adjacent,
                                        const DeviceLimits& limits) {
  using Policy = StridedReducePolicy;
  const int steps = plan.count / pitch;
  const Index wanted = divideUp(Index{Policy::kThreadsPerMultiprocessor} * limits.multiprocessors, plan.tasks);
  const int log2_run = pitch > 1 ? Policy::kLog2FewestAdjacent : floorLog2(kFewestLanes);
  plan.log2_across = smaller(ceilLog2(adjacent), log2_run);
  const int to_coalesce =
      smaller(log2_run - plan.log2_across,
              floorLog2(steps / (pitch > 1 ? Policy::kFewestPacketsOfLane : Policy::kFewestElementsOfLane)));
  const int to_fill = smaller(ceilLog2(wanted), floorLog2(steps / Policy::kFewestSteps));
  const int to_be_accurate = ceilLog2(divideUp(plan.count, Policy::kLongestChain));
  plan.log2_lanes = smaller(larger(larger(to_coalesce, to_fill), to_be_accurate),
                            kLog2BlockThreads - smaller(plan.log2_across, Policy::kLog2FewestAdjacent));
  plan.log2_across = smaller(plan.log2_across, kLog2BlockThreads - plan.log2_lanes);

  const Index turns = divideUp(steps, 1 << plan.log2_lanes);
  Index splits = clampTo<Index>(divideUp(wanted, 1 << plan.log2_lanes), 1, divideUp(turns, Policy::kFewestSteps));
  if (turns - divideUp(turns, splits) < Policy::kStepsWorthALaunch) splits = 1;
  if (splits > 1) splits = larger(splits, divideUp(turns * pitch, Policy::kLongestChain));
  const Index turns_of_split = divideUp(turns, splits);
  plan.split_length = static_cast<int>(turns_of_split * pitch << plan.log2_lanes);
  plan.splits = FastDivisor(divideUp(turns, turns_of_split));
  plan.tiles = static_cast<int>(divideUp(plan.tasks, kBlockThreads >> plan.log2_lanes) * plan.splits.divisor());
  return turns_of_split * pitch <= Policy::kLongestChain + pitch;
}

}  // namespace Eigen::internal::gpu
