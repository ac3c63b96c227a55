// The last pass over rows that shared memory cannot hold: writes an expression whose reductions are in memory already.
#pragma once

#include "../../../Kernels/Queue.h"
#include "LoopInvariant.h"
#include "MapRowsPlan.h"

namespace Eigen::internal::gpu {

template <int N, int U, typename Input, typename T>
__global__ void __launch_bounds__(kBlockThreads, residentBlocksHolding(N, 4))
    mapRows(BatchShape<N, U> /*batch*/, EIGEN_GPU_IN_PLACE WithInvariants<Input> input, T* results,
            EIGEN_GPU_IN_PLACE MapRowsPlan plan) {
  admitLaterWork();
  awaitEarlierWork();
  for (Index tile = blockIdx.x; tile < plan.tiles; tile += gridDim.x) {
    // Backwards, because the end of the input is still in the cache.
    const Index thread = (plan.tiles - 1 - tile) * kBlockThreads + threadOfTile();
    if (thread >= plan.threads) continue;
    const FastDivisor::Result packet = plan.packets_per_step.divide(thread);
    const FastDivisor::Result piece = plan.pieces_per_group.divide(packet.quotient);
    const Index start = piece.quotient * plan.group_size;
    const Index head = smaller(-(start + plan.phase) & (N - 1), plan.group_size);
    const Index body = (plan.group_size - head) & -N;

    // What lies before the group's first aligned packet, and after its last.
    EIGEN_GPU_NO_UNROLL
    for (Index i = packet.remainder; piece.remainder == 0 && i < plan.group_size - body;
         i += plan.packets_per_step.divisor()) {
      const Index at = start + (i < head ? i : body + i);
      results[at] = loadOne(hoisted<1>(input, at), at);
    }

    Index first = start + head + piece.remainder * plan.piece_size + packet.remainder * N;
    const Index end = start + head + smaller((piece.remainder + 1) * plan.piece_size, body);
    if (first >= end) continue;
    const auto own = hoisted<N>(input, first);
    EIGEN_GPU_NO_UNROLL
    for (; first < end; first += U * plan.step) {
      const auto packets = packetsWithin<U>(first, plan.step, end - first);
      const auto fetched = own.template fetch<N>(packets);
      forEachConstant<U>([&](int u) {
        if (!isWanted(packets, u)) return;
        Pack<T, N> values;
        forEachConstant<N>([&](int k) { values[k] = own.get(fetched, u, k); });
        storePacket(results + packets.at(u), values);
      });
    }
  }
}

// The input's loop-invariant views keep their values along these rows.
template <typename Input, typename T>
void queueMapRows(Queue& queue, const Input& input, T* results, const RowShape& shape) {
  constexpr int kN = packetLengthFor(larger(Input::kWidest, sizeof(T)));
  constexpr int kU = packetsInFlight(kElementwiseLoadsInFlight, Input::kStreams);
  const auto phase = static_cast<int>(reinterpret_cast<std::uintptr_t>(results) / sizeof(T) % kN);
  const MapRowsPlan plan = planMapRows(shape, kN, kU, phase, queue.limits());
  queue.log("elementwise over rows", shape.length, "long", shape.stride, "apart", plan.tiles, "blocks");
  EIGEN_GPU_LAUNCH(queue, mapRows, {plan.tiles, kBlockThreads}, BatchShape<kN, kU>(), WithInvariants<Input>{input},
                   results, plan);
}

}  // namespace Eigen::internal::gpu
