// The steps of compress, nonzero and unique on a GPU. A block takes a chunk of the flags.
#pragma once

#include "../Kernels/ReadEach.h"
#include "../Lowering/AppliedNode.h"
#include "../Primitives/Block/BlockScan.h"
#include "CompressOp.h"

namespace Eigen::internal::gpu {

template <typename T, typename Tree, typename... Compared>
Tree nodeOf(const FlattenOp<T>& /*op*/, Index /*size*/, const Tree& tree, const Compared&... /*compared*/) {
  return tree;
}

template <typename T>
void queueOperation(const StartsRunOp<T>& op, bool* flags, Index size, Queue& queue, const DenseLoader<T>& sorted) {
  queueFill(queue, true, flags, 1);
  const DenseLoader<T> earlier{sorted.data, size - 1}, later{sorted.data + 1, size - 1};
  queueElementwise(queue, mapped<bool>(op, earlier, later), DenseStore<bool>{flags + 1}, size - 1);
}

constexpr int kFlagsPerThread = FlagChunks::kTile / kBlockThreads;

// A bit for each of this thread's flags in the tile at `first`.
template <typename Flags>
EIGEN_GPU_DEVICE unsigned ownFlags(const Flags& flags, Index first, Index end) {
  const Index start = first + Index{threadIdx.x} * kFlagsPerThread;
  Pack<Pack<bool, kFlagsPerThread>, 1> values{};
  readPackets(flags, Pack<Index, 1>{{start}},
              Pack<int, 1>{{static_cast<int>(clampTo<Index>(end - start, 0, kFlagsPerThread))}}, values);
  unsigned bits = 0;
  forEachConstant<kFlagsPerThread>([&](int k) { bits |= values[0][k] ? 1U << k : 0; });
  return bits;
}

template <typename Flags>
__global__ void __launch_bounds__(kBlockThreads)
    countFlags(DependentLaunch /*launch*/, Flags flags, Index* counts, FlagChunks chunks) {
  admitLaterWork();
  awaitEarlierWork();
  for (Index chunk = blockIdx.x; chunk < chunks.count; chunk += gridDim.x) {
    const Index end = smaller((chunk + 1) * chunks.length, chunks.flags);
    Index count = 0;
    for (Index first = chunk * chunks.length; first < end; first += FlagChunks::kTile)
      count += countBits(ownFlags(flags, first, end));
    const Index total = blockScan<kBlockThreads>(count).total;
    if (threadIdx.x == 0) counts[chunk] = total;
  }
}

// The flagged places of a tile are listed in shared memory, so that adjacent threads write adjacent elements.
template <typename Input>
__global__ void __launch_bounds__(kBlockThreads)
    copyFlagged(DependentLaunch /*launch*/, EIGEN_GPU_IN_PLACE Input input, DenseLoader<bool> flags,
                const Index* counts, typename Input::Scalar* output, FlagChunks chunks) {
  admitLaterWork();
  auto& places = kernelShared<Pack<std::uint16_t, FlagChunks::kTile>, Input>();
  const auto thread = static_cast<int>(threadIdx.x);
  awaitEarlierWork();
  for (Index chunk = blockIdx.x; chunk < chunks.count; chunk += gridDim.x) {
    Index earlier = 0;
    for (Index other = thread; other < chunk; other += kBlockThreads) earlier += counts[other];
    auto* next = output + blockScan<kBlockThreads>(earlier).total;

    const Index end = smaller((chunk + 1) * chunks.length, chunks.flags);
    for (Index first = chunk * chunks.length; first < end; first += FlagChunks::kTile) {
      unsigned bits = ownFlags(flags, first, end);
      RunningSum<int> listed = blockScan<kBlockThreads>(countBits(bits));
      for (; bits != 0; bits &= bits - 1) {
        places[listed.before++] = static_cast<std::uint16_t>(thread * kFlagsPerThread + lowestBit(bits));
      }
      __syncthreads();
      readEach<4>(
          input, listed.total, [&](int i) { return first + places[i]; },
          [&](int i, const auto& value) { next[i] = value; });
      next += listed.total;
    }
  }
}

template <typename Flags>
void queueOperation(const CountFlagsOp& op, Index* counts, Index size, Queue& queue, const Flags& flags) {
  queue.log("count the flags", op.chunks.flags, "elements", size, "blocks");
  EIGEN_GPU_LAUNCH(queue, countFlags, {size, kBlockThreads}, DependentLaunch(), lower(flags, queue), counts, op.chunks);
}

template <typename T, typename Tree>
void queueOperation(const CompressOp<T>& op, T* output, Index size, Queue& queue, const Tree& x,
                    const DenseLoader<bool>& flags, const DenseLoader<Index>& counts) {
  const auto input = lower(x, queue);
  queue.log("copy the flagged elements", op.chunks.flags, "elements", size, "kept", op.chunks.count, "blocks");
  EIGEN_GPU_LAUNCH(queue, copyFlagged, {op.chunks.count, kBlockThreads}, DependentLaunch(), input, flags, counts.data,
                   output, op.chunks);
}

}  // namespace Eigen::internal::gpu
