// Fused rows of a tensor that lies in the cache, where the time is the length of each thread's work. A row stays in the
// registers of many threads, with a few packets in each.
#pragma once

#include "../../../Kernels/Queue.h"
#include "HeldInputs.h"

namespace Eigen::internal::gpu {

struct RegisterRowPlan {
  RowShape shape;
  int log2_lanes;
  Index tiles;
};

// There is none for rows that are strided, short or long, or too many for the cache.
inline std::optional<RegisterRowPlan> planRegisterRows(const RowShape& shape, int packet, Index element_bytes,
                                                       const DeviceLimits& limits) {
  // Packets are aligned by index, so a row may share its first and its last with its neighbours.
  const Index packets = divideUp(shape.length + (shape.length % packet != 0 ? packet - 1 : 0), packet);
  int log2_lanes = ceilLog2(divideUp(packets, RowPolicy::kPacketsInRegisters));
  if (shape.stride != 1 || packets < RowPolicy::kFewestPacketsOfRegisterRow || log2_lanes > kLog2BlockThreads ||
      shape.rows * shape.length * element_bytes > limits.cache_bytes / RowPolicy::kCachePartsForRegisterRows) {
    return std::nullopt;
  }
  // Threads that the GPU has to spare shorten the others' work, as long as that takes no barrier.
  while (log2_lanes < smaller(floorLog2(kFewestLanes), ceilLog2(packets)) &&
         shape.rows << (log2_lanes + 1) <= limits.residentThreads() / RowPolicy::kDevicePartsForWiderRows) {
    ++log2_lanes;
  }
  return RegisterRowPlan{shape, log2_lanes, divideUp(shape.rows, kBlockThreads >> log2_lanes)};
}

// A thread's packets of one row. It has the members of RowShare that forRow() uses.
template <int N, typename T>
struct RegisterShare {
  static constexpr int kRows = 1;
  static constexpr int kU = RowPolicy::kPacketsInRegisters;
  using Packets = PacketsInRegisters<T, N, kU>;

  // A thread with no elements reads the tensor's first packet, and still takes part in merges.
  EIGEN_GPU_DEVICE RegisterShare(const RegisterRowPlan& rows, Index tile) : plan(rows) {
    const int thread = threadOfTile(), step = N << plan.log2_lanes;
    indices[0] = tile * (kBlockThreads >> plan.log2_lanes) + (thread >> plan.log2_lanes);
    exists = indices[0] < plan.shape.rows;
    const Index start = indices[0] * plan.shape.length;
    position = thread * N % step - static_cast<int>(start % N);
    length = exists ? static_cast<int>(plan.shape.length) : 0;
    static_cast<StridedPackets<kU>&>(packets) =
        packetsWithin<kU>(exists && position < length ? start + position : 0, step, larger(length - position, 1));
  }

  EIGEN_GPU_DEVICE void load(const DenseLoader<T>& source) {
    packets.fetched = source.template fetch<N>(static_cast<const StridedPackets<kU>&>(packets));
  }

  EIGEN_GPU_DEVICE bool holdsForAny(bool condition) const {
    return 1 << plan.log2_lanes <= warpLanes() ? anyInWarp(condition) : __syncthreads_or(condition ? 1 : 0) != 0;
  }

  // Every thread of the block calls this, and gets its row's total.
  template <bool ForAllLanes, typename Input, typename Reducer>
  EIGEN_GPU_DEVICE Pack<typename Reducer::Accumulator, 1> reduce(const Input& input, const Reducer& reducer) const {
    auto total = reducer.identity();
    visit(
        input,
        [&](const auto& values, int u) {
          addEach<N>(
              reducer, total, [&](int k) { return values[k]; }, [&](int k) { return positionOf(u, k); });
        },
        [&](const auto& value, int u, int k) { reducer.add(total, value, positionOf(u, k)); });
    return {{groupReduceForAll<kBlockThreads>(total, 1 << plan.log2_lanes, reducer)}};
  }

  template <typename Input, typename Result>
  EIGEN_GPU_DEVICE void write(const Input& input, Result* results) const {
    visit(
        input, [&](const auto& values, int u) { storePacket(results + packets.at(u), values); },
        [&](const Result& value, int u, int k) { results[packets.at(u) + k] = value; });
  }

  // Calls `useWhole(values, u)` for each packet that lies within the row, and `useOne(value, u, k)` at its ends.
  template <typename Input, typename UseWhole, typename UseOne>
  EIGEN_GPU_DEVICE void visit(const Input& input, const UseWhole& useWhole, const UseOne& useOne) const {
    const auto fetched = input.template fetch<N>(packets);
    const auto isInside = [&](int u, int k) {
      return static_cast<unsigned>(positionOf(u, k)) < static_cast<unsigned>(length);
    };
    forEachConstant<kU>([&](int u) {
      if (positionOf(u, 0) >= length) return;
      Pack<typename Input::Scalar, N> values;
      if (isInside(u, 0) && isInside(u, N - 1)) {
        forEachConstant<N>([&](int k) { values[k] = input.get(fetched, u, k); });
        useWhole(values, u);
      } else if constexpr (N > 1) {
        forEachConstant<N>([&](int k) {
          if (isInside(u, k)) useOne(input.get(fetched, u, k), u, k);
        });
      }
    });
  }

  EIGEN_GPU_DEVICE int positionOf(int u, int k) const { return position + u * static_cast<int>(packets.step) + k; }

  const RegisterRowPlan& plan;
  Pack<Index, kRows> indices;
  bool exists;
  int position;  // in the row, of the first packet's start
  int length;
  Packets packets;
};

template <int N, typename Input, typename Source, typename T>
__global__ void __launch_bounds__(kBlockThreads, RowPolicy::residentRegisterBlocks(Input::kStreams))
    fusedRowsInRegisters(BatchShape<N, 1> /*batch*/, EIGEN_GPU_IN_PLACE Input input, DenseLoader<Source> source,
                         T* results, EIGEN_GPU_IN_PLACE RegisterRowPlan plan) {
  using Share = RegisterShare<N, Source>;
  admitLaterWork();
  EIGEN_GPU_NO_UNROLL
  for (Index tile = blockIdx.x; tile < plan.tiles; tile += gridDim.x) {
    FusedRow<Share, typename RowParts<Input, true>::Reductions> row{Share(plan, tile)};
    awaitEarlierWork();
    row.load(source);
    row.write(forRow(input, row), results);
  }
}

// `input` holds only `source`. Returns false, having queued nothing, where the rows do not suit.
template <int N, typename Input, typename Source, typename T>
bool tryRegisterRows(Queue& queue, const Input& input, const DenseLoader<Source>& source, T* results,
                     const RowShape& shape) {
  const auto plan = planRegisterRows(shape, N, sizeof(Source), queue.limits());
  if (!plan) return false;
  queue.log("fused reductions of rows in registers", shape.rows, "rows", shape.length, "long", 1 << plan->log2_lanes,
            "threads to a row", plan->tiles, "blocks");
  queue.then([&] {
    return LAUNCH_GPU_KERNEL(fusedRowsInRegisters, queue.blocksFor(plan->tiles), kBlockThreads, 0, queue.device(),
                             BatchShape<N, 1>(), input, source, results, *plan);
  });
  return true;
}

}  // namespace Eigen::internal::gpu
