// How an elementwise assignment is cut into aligned runs.
#pragma once

#include "Tuning.h"

namespace Eigen::internal::gpu {

struct ElementwisePlan {
  Index size;
  Index body_begin;  // the elements in between are whole runs, aligned in the output
  Index body_end;
  Index body_tiles;
  Index tiles;  // one more, if there are elements outside the body
};

// `misaligned` is how many elements the output starts past an aligned address.
inline ElementwisePlan planElementwise(Index size, Index misaligned, int run_length, int runs_per_thread) {
  const Index begin = smaller(size, (run_length - misaligned) % run_length);
  const Index runs = (size - begin) / run_length;
  const Index body_tiles = divideUp(runs, Index{kBlockThreads} * runs_per_thread);
  return {size, begin, begin + runs * run_length, body_tiles, body_tiles + (runs * run_length < size ? 1 : 0)};
}

}  // namespace Eigen::internal::gpu
