// The plainest kernel: a thread for each index. It serves steps whose reads follow no order that packets could use.
#pragma once

#include "Queue.h"

namespace Eigen::internal::gpu {

template <typename Action>
__global__ void __launch_bounds__(kBlockThreads)
    forEachIndex(DependentLaunch /*launch*/, EIGEN_GPU_IN_PLACE Action action, Index count) {
  admitLaterWork();
  awaitEarlierWork();
  EIGEN_GPU_NO_UNROLL
  for (Index i = Index{blockIdx.x} * kBlockThreads + threadIdx.x; i < count; i += Index{gridDim.x} * kBlockThreads) {
    action(i);
  }
}

// `what` describes it in the log of plans.
template <typename Action>
void queueForEachIndex(Queue& queue, const char* what, const Action& action, Index count) {
  if (count == 0) return;
  queue.log(what, count, "threads");
  EIGEN_GPU_LAUNCH(queue, forEachIndex, {divideUp(count, kBlockThreads), kBlockThreads}, DependentLaunch(), action,
                   count);
}

}  // namespace Eigen::internal::gpu
