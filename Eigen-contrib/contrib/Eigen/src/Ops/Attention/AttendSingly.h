// Attention for a few queries, whose time goes on reading the keys and values. A block takes one query through a split
// of the keys, and a group of lanes takes a key, with a packet of its depth in each lane.
#pragma once

#include <optional>

#include "../../Kernels/EachIndex.h"
#include "AttentionTask.h"

namespace Eigen::internal::gpu {

struct SingleQueries {
  struct Row {
    Index batch, head, query;
  };

  EIGEN_GPU_DEVICE Row rowAt(Index number) const {
    const FastDivisor::Result matrix = queries.divide(number), place = heads.divide(matrix.quotient);
    return {place.quotient, place.remainder, matrix.remainder};
  }

  int log2_lanes;
  Index split_length;
  Index blocks;
  FastDivisor splits, queries, heads;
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
  const Index for_idle =
      batches >= AttentionPolicy::kFewestBatchesToSplit ? smaller(limits.multiprocessors / rows, batches) : 1;
  const Index for_balance = smaller(Index{AttentionPolicy::kSplitsPerMultiprocessor} * limits.multiprocessors / rows,
                                    batches / AttentionPolicy::kFewestBatchesPerSplit);
  const Index per_split =
      divideUp(batches, clampTo<Index>(larger(for_idle, for_balance), 1, AttentionPolicy::kMostSplits));
  const Index splits = divideUp(batches, per_split);
  return SingleQueries{log2_lanes,          per_split * batch,          rows * splits,
                       FastDivisor(splits), FastDivisor(shape.queries), FastDivisor(shape.heads)};
}

// What some of a query's keys give for one column: `sum` over `total`, both in units of the exponential of `largest`.
template <typename Real>
struct WeightedPart {
  template <typename PartAt>
  static EIGEN_GPU_DEVICE WeightedPart merged(int count, const PartAt& partAt) {
    constexpr int kAtOnce = 4;
    WeightedPart all{AttentionShape<Real>::hidden(), 0, 0};
    EIGEN_GPU_NO_UNROLL
    for (int first = 0; first < count; first += kAtOnce) {
      Pack<WeightedPart, kAtOnce> parts;
      forEachConstant<kAtOnce>([&](int i) { parts[i] = partAt(smaller(first + i, count - 1)); });
      WeightedPart next{all.largest, 0, 0};
      forEachConstant<kAtOnce>([&](int i) { next.largest = std::fmax(next.largest, parts[i].largest); });
      next.add(all);
      forEachConstant<kAtOnce>([&](int i) {
        if (first + i < count) next.add(parts[i]);
      });
      all = next;
    }
    return all;
  }

  EIGEN_GPU_DEVICE void add(const WeightedPart& lower) {
    const Real shrink = quickExp(lower.largest - AttentionShape<Real>::baseOf(largest));
    total += lower.total * shrink;
    sum += shrink == 0 ? 0 : lower.sum * shrink;
  }

  EIGEN_GPU_DEVICE Real result() const { return total == 0 ? 0 : sum / total; }

  Real largest, total, sum;
};

// With several splits, each leaves a part for each column in `parts`.
template <typename T, typename Mask>
__global__ void __launch_bounds__(kBlockThreads, AttentionPolicy::kResidentSingleQueries)
    attendSingly(DependentLaunch /*launch*/, EIGEN_GPU_IN_PLACE AttentionTask<T, Mask> task,
                 EIGEN_GPU_IN_PLACE SingleQueries plan, bool whole, WeightedPart<Working<T>>* parts) {
  using Real = Working<T>;
  using Packet = Words<kWideBytes>;
  constexpr int kN = AttentionTask<T, Mask>::kPacket, kU = AttentionPolicy::kKeysInFlight;
  struct OfWarp {
    Real largest, total, sums[kFewestLanes * kN];
  };
  admitLaterWork();
  auto& of_warps = kernelShared<Pack<OfWarp, kBlockThreads / kFewestLanes>, SingleQueries, T, Mask>();
  const AttentionShape<Real>& shape = task.shape;
  const int thread = static_cast<int>(threadIdx.x), lanes = 1 << plan.log2_lanes;
  const int groups = kBlockThreads >> plan.log2_lanes, column = (thread & (lanes - 1)) * kN;
  const auto element = [](const Packet& packet, int i) { return static_cast<Real>(elementOf<T>(packet, i)); };

  EIGEN_GPU_NO_UNROLL
  for (Index turn = blockIdx.x; turn < plan.blocks; turn += gridDim.x) {
    const FastDivisor::Result task_number = plan.splits.divide(turn);
    const SingleQueries::Row row = plan.rowAt(task_number.quotient);
    const Index begin = task_number.remainder * plan.split_length;
    const Index end = smaller(begin + plan.split_length, shape.keysSeenBy(row.query));
    const T* first_key = task.k.of(row.batch, row.head) + task.k.offsetOf(0, column);
    const T* first_value = task.v.of(row.batch, row.head) + task.v.offsetOf(0, column);
    awaitEarlierWork(column, task, plan);
    const Packet q = task.readPacket(task.q.of(row.batch, row.head) + task.q.offsetOf(row.query, column),
                                     task.q.strides[3], shape.depth - column, whole);

    Pack<Real, kN + 1> sums{};  // and then the total of the weights
    Real largest = shape.hidden();
    EIGEN_GPU_NO_UNROLL
    for (Index first = begin + (thread >> plan.log2_lanes); first - (thread >> plan.log2_lanes) < end;
         first += Index{groups} * kU) {
      const auto keyOf = [&](int u) { return first + Index{u} * groups; };
      Pack<Packet, kU> keys{}, values{};
      const auto read = [&](int u, Packet& key, Packet& value, bool in_packets) {
        const bool seen = keyOf(u) < end;
        key = task.readPacket(first_key + keyOf(u) * task.k.strides[2], task.k.strides[3],
                              seen ? shape.depth - column : 0, in_packets);
        value = task.readPacket(first_value + keyOf(u) * task.v.strides[2], task.v.strides[3],
                                seen ? shape.value_depth - column : 0, in_packets);
      };
      if (whole) {
        forEachConstant<kU>([&](int u) { read(u, keys[u], values[u], true); });
      } else {
        EIGEN_GPU_NO_UNROLL
        for (int u = 0; u < kU; ++u) {
          forEachConstant<kU - 1>([&](int i) { keys[i] = keys[i + 1], values[i] = values[i + 1]; });
          read(u, keys[kU - 1], values[kU - 1], false);
        }
      }
      Pack<Real, kU> scores{}, masks;
      forEachConstant<kU>([&](int u) { masks[u] = keyOf(u) < end ? 0 : shape.hidden(); });
      if (task.mask.data != nullptr) {
        forEachConstant<kU>([&](int u) {
          if (keyOf(u) < end) masks[u] = task.maskAt(row.batch, row.head, row.query, keyOf(u));
        });
      }
      forEachConstant<kU * kN>([&](int i) { scores[i / kN] += element(q, i % kN) * element(keys[i / kN], i % kN); });
      sumAcrossLanes(scores, 1, lanes);

      Real highest = largest;
      forEachConstant<kU>([&](int u) { highest = std::fmax(highest, scores[u] = shape.masked(scores[u], masks[u])); });
      const Real base = shape.baseOf(highest), shrink = task.exponential(largest - base);
      largest = highest;
      forEachConstant<kN>([&](int i) { sums[i] = shrink == 0 ? 0 : sums[i] * shrink; });
      sums[kN] *= shrink;
      forEachConstant<kU>([&](int u) {
        const Real weight = task.exponential(scores[u] - base);
        sums[kN] += weight;
        if (weight != 0) forEachConstant<kN>([&](int i) { sums[i] += weight * element(values[u], i); });
      });
    }

    const Real highest = groupReduceForAll<kBlockThreads>(largest, warpLanes(), LargestScore<Real>());
    const Real shrink = task.exponential(largest - shape.baseOf(highest));
    forEachConstant<kN>([&](int i) { sums[i] = shrink == 0 ? 0 : sums[i] * shrink; });
    sums[kN] *= shrink;
    sumAcrossLanes(sums, lanes, warpLanes());
    OfWarp& own = of_warps[thread / warpLanes()];
    if (thread % warpLanes() < lanes) forEachConstant<kN>([&](int i) { own.sums[column + i] = sums[i]; });
    if (thread % warpLanes() == 0) own.largest = highest, own.total = sums[kN];
    __syncthreads();
    if (thread < shape.value_depth) {
      const auto part = WeightedPart<Real>::merged(kBlockThreads / warpLanes(), [&](int warp) {
        return WeightedPart<Real>{of_warps[warp].largest, of_warps[warp].total, of_warps[warp].sums[thread]};
      });
      if (parts == nullptr) {
        task.output.of(row.batch, row.head)[task.output.offsetOf(row.query, thread)] = narrowed<T>(part.result());
      } else {
        parts[turn * shape.value_depth + thread] = part;
      }
    }
    __syncthreads();
  }
}

template <typename T>
struct MergeKeySplits {
  using Part = WeightedPart<Working<T>>;

  EIGEN_GPU_DEVICE void operator()(Index index) const {
    const FastDivisor::Result place = width.divide(index);
    const Part* first = parts + place.quotient * plan.splits.divisor() * width.divisor() + place.remainder;
    const Part all = Part::merged(static_cast<int>(plan.splits.divisor()),
                                  [&](int split) { return first[split * width.divisor()]; });
    const SingleQueries::Row row = plan.rowAt(place.quotient);
    output.of(row.batch, row.head)[output.offsetOf(row.query, place.remainder)] = narrowed<T>(all.result());
  }

  SingleQueries plan;
  FastDivisor width;
  const Part* parts;
  HeadMatrices<T> output;
};

template <typename T, typename Mask>
void queueSingleQueries(Queue& queue, const AttentionTask<T, Mask>& task, const SingleQueries& plan) {
  const Index width = task.shape.value_depth, splits = plan.splits.divisor();
  auto* parts = queue.temporary<WeightedPart<Working<T>>>(splits > 1 ? plan.blocks * width : 0);
  queue.log("attention, one query to a block", task.shape.keys, "keys", splits, "splits", plan.blocks, "blocks");
  EIGEN_GPU_LAUNCH(queue, attendSingly, {plan.blocks, kBlockThreads}, DependentLaunch(), task, plan,
                   task.hasWholePackets(), parts);
  if (splits == 1) return;
  queueForEachIndex(queue, "attention, merge the splits",
                    MergeKeySplits<T>{plan, FastDivisor(width), parts, task.output}, plan.blocks / splits * width);
}

}  // namespace Eigen::internal::gpu
