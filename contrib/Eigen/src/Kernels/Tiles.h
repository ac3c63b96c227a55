// How a block's threads share out the lines of a tile, in runs, when they copy it to or from shared memory.
#pragma once

#include "../Primitives/FastDivisor.h"

namespace Eigen::internal::gpu {

struct RunOfTile {
  int line;
  int along;
  int length;  // zero outside the tile
};

struct TileLines {
  // The run that starts `element` places into a tile, of which `lines` x `width` elements lie inside the tensor.
  template <int N>
  EIGEN_GPU_HOST_DEVICE RunOfTile runAt(int element, int lines, int width) const {
    const SmallDivisor::Result place = pitch.divide(element);
    const int room = adjacent ? lines * width - element : place.quotient < lines ? width - place.remainder : 0;
    return {place.quotient, place.remainder, clampTo(room, 0, N)};
  }

  SmallDivisor pitch;     // a whole number of runs, unless the lines are adjacent
  bool adjacent = false;  // each starts in memory where the last one ends, so a run may go on into the next
};

}  // namespace Eigen::internal::gpu
