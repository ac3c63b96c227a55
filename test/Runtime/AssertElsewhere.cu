// Built twice, with FAIL_FUNCTION naming each of the two functions.
#include "AssertElsewhere.h"

namespace {
__global__ void failElsewhere(int elsewhere) { EIGEN_GPU_ASSERT(elsewhere == 0, elsewhere); }
}  // namespace

void FAIL_FUNCTION(const Eigen::GpuDevice& gpu, int value) { LAUNCH_GPU_KERNEL(failElsewhere, 1, 1, 0, gpu, value); }
