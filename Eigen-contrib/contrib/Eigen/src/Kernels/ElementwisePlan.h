// How an elementwise assignment is cut into aligned packets.
#pragma once

#include "../Primitives/Index/FastDivisor.h"
#include "../Primitives/Thread/WideAccess.h"
#include "DeviceLimits.h"

namespace Eigen::internal::gpu {

// Chosen on an H100 and an H200.
struct ElementwisePolicy {
  // Unaligned rows in the cache are read by single elements if they are shorter than this, or the tensor is small. A
  // thread takes up to so many, with up to so many loads.
  static constexpr Index kShortestRowOfPieces = 128;
  static constexpr int kMostSingleElements = 4;
  static constexpr int kSingleLoadsInFlight = 48;

  // What a broadcast repeats stays in the cache from one repeat to the next up to this size. Beyond it, blocks go
  // through up to so many repeats together.
  static constexpr Index kCachedRepeatBytes = Index{6} << 20;
  static constexpr Index kMostRepeatsSideBySide = 64;

  // A repeated stretch that is not whole packets is first laid end to end until it is, where the result has this many
  // elements for each thread that the GPU holds.
  static constexpr int kElementsPerThreadToAlignRepeats = 16;

  // A thread takes one packet, and not a batch, until the grid fills the GPU so many times. Views find the places
  // of a whole batch in either case.
  static constexpr int wavesBeforeBatches(bool maps_indices) { return maps_indices ? 1 : 4; }

  // A gather's second load waits for its first, so a thread that reads by strides has several pieces.
  static constexpr int kGathersInFlight = 2;

  // Beyond the cache, views are read by single elements if they have so many arrays, counting a view that is written,
  // and their rows so many pieces.
  static constexpr int kFewestStreamsByElements = 3;
  static constexpr int kFewestPiecesOfLargeRows = 8;
};

struct ElementwisePlan {
  // The tile of the body that a block takes in this turn. It may lie past the end.
  EIGEN_GPU_HOST_DEVICE Index tileOf(Index turn) const {
    if (side_by_side.divisor() == 1) return turn;
    const FastDivisor::Result across = side_by_side.divide(turn);
    const FastDivisor::Result along = tiles_per_repeat.divide(across.quotient);
    return (along.quotient * side_by_side.divisor() + across.remainder) * tiles_per_repeat.divisor() + along.remainder;
  }

  Index size = 0;
  Index body_begin = 0;  // the elements in between are whole packets, aligned in the output
  Index body_end = 0;
  Index body_turns = 0;
  int packets_per_thread = 1;
  Index turns = 0;  // one more, if there are elements outside the body

  // Repeats that are too far apart for the cache are gone through together.
  FastDivisor side_by_side;
  FastDivisor tiles_per_repeat;
};

// `misaligned` is how many elements the output starts past an aligned address. The input reads the same memory again
// every `repeat_distance` elements, or never if that is zero.
EIGEN_GPU_SHARED inline ElementwisePlan planElementwise(Index size, Index misaligned, int packet_length,
                                                        int most_per_thread, bool maps_indices, Index repeat_distance,
                                                        const DeviceLimits& limits) {
  ElementwisePlan plan;
  plan.size = size;
  plan.body_begin = smaller(size, (packet_length - misaligned) % packet_length);
  const Index packets = (size - plan.body_begin) / packet_length;
  if (packets > ElementwisePolicy::wavesBeforeBatches(maps_indices) * limits.residentThreads())
    plan.packets_per_thread = most_per_thread;
  const Index packets_per_tile = Index{kBlockThreads} * plan.packets_per_thread;
  plan.body_end = plan.body_begin + packets * packet_length;
  plan.body_turns = divideUp(packets, packets_per_tile);
  if (repeat_distance / packet_length * kWideBytes >= ElementwisePolicy::kCachedRepeatBytes) {
    const Index tiles_per_repeat = divideUp(repeat_distance / packet_length, packets_per_tile);
    const Index repeats = divideUp(plan.body_turns, tiles_per_repeat);
    const Index side_by_side = divideUp(repeats, divideUp(repeats, ElementwisePolicy::kMostRepeatsSideBySide));
    plan.side_by_side = FastDivisor(side_by_side);
    plan.tiles_per_repeat = FastDivisor(tiles_per_repeat);
    plan.body_turns = roundUp(repeats, side_by_side) * tiles_per_repeat;
  }
  plan.turns = plan.body_turns + (packets * packet_length < size ? 1 : 0);
  return plan;
}

}  // namespace Eigen::internal::gpu
