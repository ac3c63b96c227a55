// How threads share a tensor so that each stays in the same rows.
#pragma once

#include <numeric>

#include "RowPlan.h"

namespace Eigen::internal::gpu {

// A group of rows side by side is one stretch of memory. It is cut into steps that are whole lines and whole packets,
// and a thread takes the same packet of each step in a piece of the group.
struct MapRowsPlan {
  Index group_size;
  Index step;
  Index piece_size;
  FastDivisor packets_per_step;
  FastDivisor pieces_per_group;
  Index threads;
  Index tiles;
  int phase;  // the output starts so many elements past an aligned address
};

inline MapRowsPlan planMapRows(const RowShape& shape, int packet, int packets_in_flight, int phase,
                               const DeviceLimits& limits) {
  const Index group_size = shape.length * shape.stride;
  const Index most_steps = clampTo<Index>(shape.rows * shape.length / packet / limits.residentThreads(),
                                          packets_in_flight, RowPolicy::kPacketsPerHoisting);
  const Index period = std::lcm(shape.stride, Index{packet});
  const Index liked = clampTo<Index>(group_size / most_steps / packet, kFewestLanes, kBlockThreads) & -kFewestLanes;
  const Index step = roundUp(smaller(liked * packet, group_size), period);
  const Index steps = divideUp(group_size, step);
  const Index piece_steps = roundUp(divideUp(steps, divideUp(steps, most_steps)), packets_in_flight);
  const Index pieces = divideUp(steps, piece_steps);
  const Index threads = shape.rows / shape.stride * pieces * (step / packet);
  return {group_size,
          step,
          piece_steps * step,
          FastDivisor(step / packet),
          FastDivisor(pieces),
          threads,
          divideUp(threads, kBlockThreads),
          phase};
}

}  // namespace Eigen::internal::gpu
