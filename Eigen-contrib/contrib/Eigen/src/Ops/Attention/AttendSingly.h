// Attention for a few queries, whose time goes on reading the keys and values. A block takes one query through a split
// of the keys, and a group of lanes takes a key, with a packet of its depth in each lane.
#pragma once

#include <optional>

#include "../../Kernels/EachIndex.h"
#include "AttentionTask.h"

namespace Eigen::internal::gpu {

struct SingleQueries {
  int log2_lanes;
  Index splits;
  Index split_length;
  Index blocks;
};

// There is none for many queries, or for a depth that a warp does not hold.
template <typename Real>
std::optional<SingleQueries> planSingleQueries(const AttentionShape<Real>& shape, int packet,
                                               const DeviceLimits& limits) {
  const int log2_lanes = ceilLog2(divideUp(larger(shape.depth, shape.value_depth), packet));
  if (shape.queries > AttentionPolicy::kMostSingleQueries || log2_lanes > floorLog2(kFewestLanes)) return std::nullopt;
  const Index rows = shape.batch * shape.heads * shape.queries;
  const Index batch = Index{kBlockThreads >> log2_lanes} * AttentionPolicy::kKeysInFlight;
  const Index batches = larger<Index>(divideUp(shape.keys, batch), 1);
  const Index wanted = clampTo<Index>(smaller(Index{kResidentBlocks} * limits.multiprocessors / rows,
                                              batches / AttentionPolicy::kFewestBatchesPerSplit),
                                      1, AttentionPolicy::kMostSplits);
  const Index per_split = divideUp(batches, wanted), splits = divideUp(batches, per_split);
  return SingleQueries{log2_lanes, splits, per_split * batch, rows * splits};
}

// With several splits, each leaves its weighted values in `partials`, and after them its largest score and its total.
template <typename T, typename Mask>
__global__ void __launch_bounds__(kBlockThreads)
    attendSingly(DependentLaunch /*launch*/, EIGEN_GPU_IN_PLACE AttentionTask<T, Mask> task, SingleQueries plan,
                 bool whole, Working<T>* partials) {
  using Real = Working<T>;
  constexpr int kN = AttentionTask<T, Mask>::kPacket, kU = AttentionPolicy::kKeysInFlight;
  admitLaterWork();
  auto& shared = kernelShared<Pack<Real, kBlockThreads * kN>, SingleQueries, T, Mask>();
  const AttentionShape<Real>& shape = task.shape;
  const int thread = static_cast<int>(threadIdx.x), lanes = 1 << plan.log2_lanes;
  const int groups = kBlockThreads >> plan.log2_lanes, column = (thread & (lanes - 1)) * kN;
  const auto element = [](const Words<kWideBytes>& packet, int i) {
    return static_cast<Real>(elementOf<T>(packet, i));
  };
  awaitEarlierWork();

  for (Index turn = blockIdx.x; turn < plan.blocks; turn += gridDim.x) {
    const Index row = turn / plan.splits, query = row % shape.queries;
    const Index batch = row / shape.queries / shape.heads, head = row / shape.queries % shape.heads;
    const Index begin = turn % plan.splits * plan.split_length;
    const Index end = smaller(begin + plan.split_length, shape.keysSeenBy(query));
    const auto read = [&](const HeadMatrices<const T>& x, Index line, Index depth) {
      return task.readPacket(x.of(batch, head) + x.offsetOf(line, column), x.strides[3], depth - column, whole);
    };
    const auto q = read(task.q, query, shape.depth);

    Pack<Real, kN> sums{};
    Real largest = shape.hidden(), total = 0;
    EIGEN_GPU_NO_UNROLL
    for (Index first = begin; first < end; first += Index{groups} * kU) {
      Pack<Words<kWideBytes>, kU> keys, values;
      Pack<Real, kU> scores;
      forEachConstant<kU>([&](int u) {
        const Index own = first + Index{u} * groups + (thread >> plan.log2_lanes), key = smaller(own, end - 1);
        keys[u] = read(task.k, key, shape.depth), values[u] = read(task.v, key, shape.value_depth);
        scores[u] = own < end ? task.maskAt(batch, head, query, key) : shape.hidden();
      });
      Real highest = largest;
      forEachConstant<kU>([&](int u) {
        Real product = 0;
        forEachConstant<kN>([&](int i) { product += element(q, i) * element(keys[u], i); });
        scores[u] =
            shape.masked(groupReduceForAll<kBlockThreads>(product, lanes, Reduce<Plus, Real, Real>()), scores[u]);
        highest = std::fmax(highest, scores[u]);
      });
      const Real base = shape.baseOf(highest), shrink = task.exponential(largest - base);
      largest = highest;
      total *= shrink;
      forEachConstant<kN>([&](int i) { sums[i] = shrink == 0 ? 0 : sums[i] * shrink; });
      forEachConstant<kU>([&](int u) {
        const Real weight = task.exponential(scores[u] - base);
        total += weight;
        if (weight != 0) forEachConstant<kN>([&](int i) { sums[i] += weight * element(values[u], i); });
      });
    }

    const Real highest = groupReduceForAll<kBlockThreads>(largest, kBlockThreads, LargestScore<Real>());
    const Real shrink = task.exponential(largest - shape.baseOf(highest));
    forEachConstant<kN>([&](int i) { shared[thread * kN + i] = shrink == 0 ? 0 : sums[i] * shrink; });
    total =
        groupReduceForAll<kBlockThreads>(column == 0 ? total * shrink : 0, kBlockThreads, Reduce<Plus, Real, Real>());
    __syncthreads();
    if (thread < shape.value_depth) {
      Real sum = 0;
      for (int group = 0; group < groups; ++group) sum += shared[group * lanes * kN + thread];
      if (plan.splits == 1) {
        task.output.of(batch, head)[task.output.offsetOf(query, thread)] = narrowed<T>(total == 0 ? 0 : sum / total);
      } else {
        Real* own = partials + turn * (shape.value_depth + 2);
        own[thread] = sum;
        if (thread == 0) own[shape.value_depth] = highest, own[shape.value_depth + 1] = total;
      }
    }
    __syncthreads();
  }
}

template <typename T>
struct MergeKeySplits {
  using Real = Working<T>;

  EIGEN_GPU_DEVICE void operator()(Index index) const {
    const Index width = shape.value_depth, row = index / width, column = index % width;
    const auto at = [&](Index split, Index i) { return partials[(row * splits + split) * (width + 2) + i]; };
    Real largest = shape.hidden(), total = 0, sum = 0;
    for (Index split = 0; split < splits; ++split) largest = std::fmax(largest, at(split, width));
    for (Index split = 0; split < splits; ++split) {
      const Real shrink = std::exp(at(split, width) - shape.baseOf(largest));
      total += at(split, width + 1) * shrink;
      sum += shrink == 0 ? 0 : at(split, column) * shrink;
    }
    T* matrix = output.of(row / shape.queries / shape.heads, row / shape.queries % shape.heads);
    matrix[output.offsetOf(row % shape.queries, column)] = narrowed<T>(total == 0 ? 0 : sum / total);
  }

  AttentionShape<Real> shape;
  const Real* partials;
  Index splits;
  HeadMatrices<T> output;
};

template <typename T, typename Mask>
void queueSingleQueries(Queue& queue, const AttentionTask<T, Mask>& task, const SingleQueries& plan) {
  const Index width = task.shape.value_depth;
  auto* partials = queue.temporary<Working<T>>(plan.splits > 1 ? plan.blocks * (width + 2) : 0);
  queue.log("attention, one query to a block", task.shape.keys, "keys", plan.splits, "splits", plan.blocks, "blocks");
  queue.then([&] {
    return LAUNCH_GPU_KERNEL(attendSingly, queue.blocksFor(plan.blocks), kBlockThreads, 0, queue.device(),
                             DependentLaunch(), task, plan, task.hasWholePackets(), partials);
  });
  if (plan.splits == 1) return;
  queueForEachIndex(queue, "attention, merge the splits",
                    MergeKeySplits<T>{task.shape, partials, plan.splits, task.output},
                    plan.blocks / plan.splits * width);
}

}  // namespace Eigen::internal::gpu
