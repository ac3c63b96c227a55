// bincount and histogram on a GPU. Counts are integers, so the order of the atomic additions changes no result.
#pragma once

#include "../../Kernels/ReadEach.h"
#include "../../Lowering/AppliedNode.h"
#include "CountOp.h"

namespace Eigen::internal::gpu {

// Chosen on an H200.
struct CountPolicy {
  // A block counts in shared memory where the bins fit, in as many copies as do, up to one for each bank.
  static constexpr int kSharedCounters = 8192;
  static constexpr int kMostCopies = 32;

  // More bins than that are cut into up to so many ranges, and the input is read for each.
  static constexpr int kMostRanges = 4;

  // A block reads at least so many elements, and as many as it has counters to clear and add up.
  static constexpr Index kFewestPerBlock = 2048;
};

struct CountPlan {
  Index elements, bins, blocks, per_block;
  int ranges;       // adjacent blocks read the same elements
  int shared_bins;  // of a range, or none to count in global memory
  int copies;       // a power of two
};

inline CountPlan planCount(Index elements, Index bins, const DeviceLimits& limits) {
  const Index needed = divideUp(bins, CountPolicy::kSharedCounters);
  const Index ranges = needed <= CountPolicy::kMostRanges ? needed : 1, range = divideUp(bins, ranges);
  const Index even_share = divideUp(elements * ranges, Index{kResidentBlocks} * limits.multiprocessors);
  const Index per_block =
      clampTo(roundUp(even_share, kBlockThreads),
              clampTo<Index>(bins, CountPolicy::kFewestPerBlock, CountPolicy::kSharedCounters), kLongestBlockRead);
  const Index fitting =
      smaller<Index>(smaller<Index>(CountPolicy::kSharedCounters, per_block) / range, CountPolicy::kMostCopies);
  return {elements,
          bins,
          divideUp(elements, per_block) * ranges,
          per_block,
          static_cast<int>(ranges),
          fitting == 0 ? 0 : static_cast<int>(range),
          1 << floorLog2(fitting)};
}

template <typename Bins, typename Count>
__global__ void __launch_bounds__(kBlockThreads)
    countBins(DependentLaunch /*launch*/, EIGEN_GPU_IN_PLACE Bins bins, Count* counts, CountPlan plan) {
  admitLaterWork();
  auto& counters = kernelShared<Pack<int, CountPolicy::kSharedCounters>, Bins>();
  const auto thread = static_cast<int>(threadIdx.x);
  const int shared_bins = plan.shared_bins;
  awaitEarlierWork();
  for (Index turn = blockIdx.x; turn < plan.blocks; turn += gridDim.x) {
    for (int i = thread; i < shared_bins * plan.copies; i += kBlockThreads) counters[i] = 0;
    __syncthreads();
    const Index first = turn / plan.ranges * plan.per_block, lowest = turn % plan.ranges * shared_bins;
    const auto range = static_cast<std::size_t>(smaller<Index>(plan.bins - lowest, shared_bins));
    readEach<8>(
        bins, static_cast<int>(smaller(plan.per_block, plan.elements - first)), [&](int i) { return first + i; },
        [&](int /*i*/, Index bin) {
          if (static_cast<std::size_t>(bin - lowest) < range) {
            atomicAdd(&counters[static_cast<int>(bin - lowest) * plan.copies + (thread & (plan.copies - 1))], 1);
          } else if (shared_bins == 0 && bin < plan.bins) {
            atomicAdd(&counts[bin], Count{1});
          }
        });
    __syncthreads();
    for (int bin = thread; bin < shared_bins; bin += kBlockThreads) {
      int count = 0;
      for (int i = 0; i < plan.copies; ++i) count += counters[bin * plan.copies + ((thread + i) & (plan.copies - 1))];
      if (count != 0) atomicAdd(&counts[lowest + bin], static_cast<Count>(count));
    }
    __syncthreads();
  }
}

template <typename Op, typename Tree, typename = decltype(std::declval<const Op&>().binOf())>
void queueOperation(const Op& op, DenseIndex* counts, Index /*size*/, Queue& queue, const Tree& x) {
  using Count = std::conditional_t<sizeof(DenseIndex) == sizeof(unsigned), unsigned, unsigned long long>;
  const auto bins = mapped<Index>(op.binOf(), lower(x, queue));
  queueFill(queue, DenseIndex{0}, counts, op.bins);
  if (op.elements == 0) return;
  const CountPlan plan = planCount(op.elements, op.bins, queue.limits());
  queue.log("count", plan.elements, "elements", plan.bins, "bins", plan.blocks, "blocks");
  EIGEN_GPU_LAUNCH(queue, countBins, {plan.blocks, kBlockThreads}, DependentLaunch(), bins,
                   reinterpret_cast<Count*>(counts), plan);
}

}  // namespace Eigen::internal::gpu
