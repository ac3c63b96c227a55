// Keeps a stream busy, so that work which is not ordered after it overtakes it. The emulator needs none of this: it
// runs a stream only when something waits for that.
#pragma once

#include "GpuTest.h"

namespace test {

static __global__ void countUpTo(int limit) {
  volatile int count = 0;
  while (count < limit) count = count + 1;
}

inline void delay(const Eigen::GpuDevice& gpu) { LAUNCH_GPU_KERNEL(countUpTo, 1, 1, 0, gpu, kEmulated ? 1 : 1 << 19); }

}  // namespace test
