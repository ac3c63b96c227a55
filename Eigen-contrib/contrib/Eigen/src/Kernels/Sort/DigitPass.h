// One pass of a radix sort, and the kernels that count its digits.
#pragma once

#include "../../Primitives/Block/BlockScan.h"
#include "SortPlan.h"
#include "SortTask.h"

namespace Eigen::internal::gpu {

// A thread of the block looks after each value of a digit.
constexpr int kDigitBits = kLog2BlockThreads;
constexpr int kDigitValues = kBlockThreads;

// Its input is contiguous lines.
template <typename Bits>
struct DigitPass {
  EIGEN_GPU_DEVICE int digitOf(Bits bits) const {
    return static_cast<int>(task.order.keyOf(bits) >> shift) & (kDigitValues - 1);
  }

  struct Chunk {
    Index line, number, begin;
    int length;
  };

  EIGEN_GPU_HOST_DEVICE Index chunks() const { return task.lines.count * plan.chunks; }

  EIGEN_GPU_DEVICE Chunk chunkAt(Index turn) const {
    const Index begin = turn % plan.chunks * plan.chunk_length;
    return {turn / plan.chunks, turn % plan.chunks, begin,
            static_cast<int>(smaller(plan.chunk_length, task.lines.length - begin))};
  }

  // Blocks that started early would pile up wherever there was room first, and long ones would then end far apart.
  EIGEN_GPU_DEVICE void admitNextKernel() const {
    if (plan.chunk_length <= SortTask<Bits>::Tile::kSize) admitLaterWork();
  }

  // The count of a value in a line's chunk, and later the sum of those before it. One more entry has their total.
  EIGEN_GPU_DEVICE Index* countsOf(Index line, int value) const {
    return counts + (line * kDigitValues + value) * (plan.chunks + 1);
  }

  const Bits* input;
  SortTask<Bits> task;
  SortByDigits plan;
  Index* counts;
  int shift;
};

template <typename Bits>
__global__ void __launch_bounds__(kBlockThreads)
    countDigits(DependentLaunch /*launch*/, EIGEN_GPU_IN_PLACE DigitPass<Bits> pass) {
  constexpr int kCopies = 8;  // so that threads with equal digits seldom wait for each other
  constexpr int kN = packetLengthFor(larger(sizeof(Bits), sizeof(int))), kU = 4, kStep = kN * kBlockThreads;
  pass.admitNextKernel();
  auto& counts = kernelShared<Pack<Pack<int, kCopies>, kDigitValues>, Bits>();
  const auto thread = static_cast<int>(threadIdx.x);
  awaitEarlierWork();
  for (Index turn = blockIdx.x; turn < pass.chunks(); turn += gridDim.x) {
    const auto chunk = pass.chunkAt(turn);
    counts[thread] = {};
    __syncthreads();
    const DenseLoader<Bits> input{pass.input, pass.task.lines.size()};
    const Index start = chunk.line * pass.task.lines.length + chunk.begin;
    EIGEN_GPU_NO_UNROLL
    for (int first = thread * kN; first < chunk.length; first += kU * kStep) {
      const int left = chunk.length - first;
      const auto fetched = input.template fetch<kN>(packetsWithin<kU>(start + first, kStep, left));
      forEachConstant<kU * kN>([&](int i) {
        const int digit = pass.digitOf(input.get(fetched, i / kN, i % kN));
        if (i / kN * kStep + i % kN < left) atomicAdd(&counts[digit][thread % kCopies], 1);
      });
    }
    __syncthreads();
    int count = 0;
    forEachConstant<kCopies>([&](int copy) { count += counts[thread][copy]; });
    Index* own = pass.countsOf(chunk.line, thread);
    own[chunk.number] = pass.plan.chunks == 1 ? 0 : count;
    if (pass.plan.chunks == 1) own[1] = count;
  }
}

// A warp takes each value of each line.
template <typename Bits>
__global__ void __launch_bounds__(kBlockThreads)
    sumEarlierChunks(DependentLaunch /*launch*/, EIGEN_GPU_IN_PLACE DigitPass<Bits> pass) {
  constexpr int kAtOnce = 8;
  pass.admitNextKernel();
  const int lane = static_cast<int>(threadIdx.x) % warpLanes();
  const Index warps = Index{gridDim.x} * kBlockThreads / warpLanes();
  awaitEarlierWork();
  for (Index row = (Index{blockIdx.x} * kBlockThreads + threadIdx.x) / warpLanes();
       row < pass.task.lines.count * kDigitValues; row += warps) {
    Index* counts = pass.countsOf(row / kDigitValues, static_cast<int>(row % kDigitValues));
    Index total = 0;
    for (Index base = 0; base < pass.plan.chunks; base += Index{kAtOnce} * warpLanes()) {
      const Index first = base + Index{lane} * kAtOnce;
      Pack<Index, kAtOnce> own;
      Index sum = 0;
      forEachConstant<kAtOnce>([&](int k) { sum += own[k] = first + k < pass.plan.chunks ? counts[first + k] : 0; });
      const RunningSum<Index> lanes = warpScan(sum);
      sum = total + lanes.before;
      forEachConstant<kAtOnce>([&](int k) {
        if (first + k < pass.plan.chunks) counts[first + k] = sum;
        sum += own[k];
      });
      total += lanes.total;
    }
    if (lane == 0) counts[pass.plan.chunks] = total;
  }
}

}  // namespace Eigen::internal::gpu
