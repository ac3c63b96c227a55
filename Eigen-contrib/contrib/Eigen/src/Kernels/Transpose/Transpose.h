// Queues a permutation of axes: through boxes in shared memory, unless the fastest axis is long and stays.
#pragma once

#include "../Elementwise.h"
#include "TransposeBoxes.h"

namespace Eigen::internal::gpu {

// For runs of N that are stored at `output`.
template <int N, typename Output, int Capacity>
BoxPlan<Capacity> planBoxesTo(const Queue& queue, const Output& output, const IndexMap<Capacity>& map, Index size) {
  const auto first = reinterpret_cast<std::uintptr_t>(output.addressOf(0)) / sizeof(typename Output::Scalar);
  return planBoxes(map, size, N, static_cast<int>(first % elementsPerSector(N)), queue.limits());
}

template <int N, typename Input, typename Output, int Capacity>
void queueBoxes(Queue& queue, const Input& input, const Output& output, const BoxPlan<Capacity>& plan) {
  constexpr int kU = runsInFlight(kElementwiseLoadsInFlight, Input::kStreams);
  queue.log("permute boxes", "line in", plan.in.whole * plan.in.span, "line out", plan.out.whole * plan.out.span, "run",
            N, "tiles", plan.tiles);
  queue.then([&] {
    return LAUNCH_GPU_KERNEL(permuteBoxes, queue.blocksFor(plan.tiles), kBlockThreads, 0, queue.device(),
                             BatchShape<N, kU>(), input, output, plan);
  });
}

// Element i of the output is element map(i) of the input, where `map` permutes axes.
template <typename Input, typename Output, int Capacity>
void queuePermutation(Queue& queue, const Input& input, const Output& output, const IndexMap<Capacity>& map,
                      Index size) {
  using Scalar = typename Output::Scalar;
  if constexpr (sizeof(Scalar) <= kWideBytes) {
    constexpr int kN = runLengthFor(larger(Input::kWidest, sizeof(Scalar)));
    if (!queue.ok() || size == 0) return;
    const BoxPlan<Capacity> plan = planBoxesTo<kN>(queue, output, map, size);
    if (plan.tiles > 0) return queueBoxes<kN>(queue, input, output, plan);
  }
  queueElementwise(queue, viewed(input, map, size), output, size);
}

}  // namespace Eigen::internal::gpu
