// How an elementwise assignment is cut into aligned runs.
#pragma once

#include "../Primitives/Index/FastDivisor.h"
#include "../Primitives/Thread/WideAccess.h"
#include "Tuning.h"

namespace Eigen::internal::gpu {

struct ElementwisePlan {
  // The tile of the body that a block takes in this turn. It may lie past the end.
  EIGEN_GPU_HOST_DEVICE Index tileOf(Index turn) const {
    if (side_by_side.divisor() == 1) return turn;
    const FastDivisor::Result across = side_by_side.divide(turn);
    const FastDivisor::Result along = tiles_per_repeat.divide(across.quotient);
    return (along.quotient * side_by_side.divisor() + across.remainder) * tiles_per_repeat.divisor() + along.remainder;
  }

  Index size = 0;
  Index body_begin = 0;  // the elements in between are whole runs, aligned in the output
  Index body_end = 0;
  Index body_turns = 0;
  Index turns = 0;  // one more, if there are elements outside the body

  // Repeats that are too far apart for the cache are gone through together.
  FastDivisor side_by_side;
  FastDivisor tiles_per_repeat;
};

// `misaligned` is how many elements the output starts past an aligned address. The input reads the same memory again
// every `repeat_distance` elements, or never if that is zero.
inline ElementwisePlan planElementwise(Index size, Index misaligned, int run_length, int runs_per_thread,
                                       Index repeat_distance) {
  ElementwisePlan plan;
  plan.size = size;
  plan.body_begin = smaller(size, (run_length - misaligned) % run_length);
  const Index runs = (size - plan.body_begin) / run_length;
  const Index runs_per_tile = Index{kBlockThreads} * runs_per_thread;
  plan.body_end = plan.body_begin + runs * run_length;
  plan.body_turns = divideUp(runs, runs_per_tile);
  if (repeat_distance / run_length * kWideBytes >= kCachedRepeatBytes) {
    const Index tiles_per_repeat = divideUp(repeat_distance / run_length, runs_per_tile);
    const Index repeats = divideUp(plan.body_turns, tiles_per_repeat);
    const Index side_by_side = divideUp(repeats, divideUp(repeats, kMostRepeatsSideBySide));
    plan.side_by_side = FastDivisor(side_by_side);
    plan.tiles_per_repeat = FastDivisor(tiles_per_repeat);
    plan.body_turns = roundUp(repeats, side_by_side) * tiles_per_repeat;
  }
  plan.turns = plan.body_turns + (runs * run_length < size ? 1 : 0);
  return plan;
}

}  // namespace Eigen::internal::gpu
