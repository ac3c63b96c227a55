// Queues a scan: by tiles, by rows in registers, or with a thread for each packet of columns or short line.
#pragma once

#include "../../Kernels/EachIndex.h"
#include "ScanRows.h"
#include "ScanTiles.h"

namespace Eigen::internal::gpu {

// One thread goes down N adjacent columns of a group. It merges nothing, so it serves any reducer.
template <int N, int U, typename Input, typename Reducer, typename Store>
struct ScanLines {
  EIGEN_GPU_DEVICE void operator()(Index thread) const {
    const FastDivisor::Result place = packets_across.divide(thread);
    const auto width = static_cast<int>(smaller<Index>(N, shape.columns - place.remainder * N));
    auto partials = identities(output.reducer, std::make_integer_sequence<int, N>());
    EIGEN_GPU_NO_UNROLL
    for (Index row = 0; row < shape.length; row += U) {
      const StridedPackets<U> packets{(place.quotient * shape.length + row) * shape.columns + place.remainder * N,
                                      shape.columns, static_cast<int>(smaller<Index>(U, shape.length - row))};
      const auto fetched = input.template fetch<N>(packets);
      forEachConstant<U>([&](int u) {
        if (!isWanted(packets, u)) return;
        Pack<typename Reducer::Result, N> values{};
        forEachConstant<N>([&](int k) {
          if (k < width) values[k] = output.advance(partials[k], input.get(fetched, u, k));
        });
        output.write(packets.at(u), values, width);
      });
    }
  }

  Input input;
  ScanOutput<Reducer, Store> output;
  ScanShape shape;
  FastDivisor packets_across;
};

// The same for N columns a warp apart, so that each access of a warp is to adjacent elements, at any alignment.
template <int N, typename Input, typename Reducer, typename Store>
struct ScanColumns {
  EIGEN_GPU_DEVICE void operator()(Index thread) const {
    const FastDivisor::Result place = packets_across.divide(thread);
    const Index column = (place.remainder & -kFewestLanes) * N + (place.remainder & (kFewestLanes - 1));
    if (column >= shape.columns) return;
    auto packets = packetsWithin<N, Index>(place.quotient * shape.length * shape.columns + column, kFewestLanes,
                                           shape.columns - column);
    auto partials = identities(output.reducer, std::make_integer_sequence<int, N>());
    EIGEN_GPU_NO_UNROLL
    for (Index row = 0; row < shape.length; ++row, packets.first += shape.columns) {
      const auto fetched = input.template fetch<1>(packets);
      forEachConstant<N>([&](int u) {
        if (!isWanted(packets, u)) return;
        const Pack<typename Reducer::Result, 1> value{{output.advance(partials[u], input.get(fetched, u, 0))}};
        output.store.store(packets.at(u), value);
      });
    }
  }

  Input input;
  ScanOutput<Reducer, Store> output;
  ScanShape shape;
  FastDivisor packets_across;
};

struct ClearWords {
  EIGEN_GPU_DEVICE void operator()(Index i) const { words[i] = 0; }
  std::uint32_t* words;
};

template <int N, typename Input, typename Reducer, typename Store>
void queueTiledScan(Queue& queue, const Input& input, const ScanOutput<Reducer, Store>& output,
                    const ScanShape& shape) {
  using Node = Published<typename Reducer::Accumulator>;
  constexpr int kBytes = sizeof(typename Input::Scalar);
  constexpr Index kTicketWords = 32;  // a cache line to itself
  constexpr Index kNodeWords = kWordsIn<Node>;
  constexpr int kTile = scanTileSize(N, kBytes, sizeof(typename Reducer::Accumulator));
  ScanPlan plan = planScan(shape, N, kBytes, sizeof(Node), kTile, queue.limits());
  const Index band_words = kTicketWords + plan.leaves() * kNodeWords;
  const Index all_words = plan.chained() ? band_words + plan.innerNodes() * kNodeWords : 0;
  auto* words = queue.temporary<std::uint32_t>(all_words);
  ScanChains<typename Reducer::Accumulator> chains{};
  if (words != nullptr)
    chains = {reinterpret_cast<unsigned long long*>(words), reinterpret_cast<Node*>(words + kTicketWords)};
  while (nextBand(plan)) {
    queueForEachIndex(queue, "clear the look-back tree", ClearWords{words},
                      plan.first_course == 0 ? all_words : band_words);
    queue.log("scan in tiles", shape.length, "long", shape.columns, "apart", plan.chain.divisor(), "tiles to a chain",
              plan.tiles, "blocks");
    EIGEN_GPU_LAUNCH(queue, scanTiles, {plan.tiles, kBlockThreads}, BatchShape<N, 1>(), input, output, chains, plan);
  }
}

// `Lines` is one of the two above, and has so many threads for each group.
template <typename Lines, typename Input, typename Reducer, typename Store>
void queueLineScan(Queue& queue, const Input& input, const ScanOutput<Reducer, Store>& output, const ScanShape& shape,
                   Index threads) {
  queueForEachIndex(queue, "scan, a thread for each line", Lines{input, output, shape, FastDivisor(threads)},
                    shape.groups * threads);
}

// The shape is not empty, and says so if the output is the input. Otherwise the two share no memory.
template <typename Input, typename Reducer, typename Store>
void queueScan(Queue& queue, const Input& input, const ScanOutput<Reducer, Store>& output, const ScanShape& shape) {
  using Accumulator = typename Reducer::Accumulator;
  constexpr std::size_t kBytes = sizeof(typename Input::Scalar);
  constexpr std::size_t kLargestTiled = 32;  // larger scalars and partial results would leave too small a tile
  constexpr bool kTiled = Reducer::kMerges && kBytes <= kLargestTiled && sizeof(Accumulator) <= kLargestTiled;
  constexpr int kN = kTiled ? packetLengthFor(larger(Input::kWidest, kBytes)) : 1;
  if constexpr (kTiled) {
    if constexpr (sizeof(Accumulator) <= sizeof(double)) {
      constexpr int kPackets = ScanPolicy::packetsOfLane(kN, !kWritesArrays<Store>);
      if (const auto plan = planRowScan(shape, kN, kPackets, queue.limits()))
        return queueRowScan<kN, kPackets>(queue, input, output, *plan);
    }
    const ScanStrategy strategy = chooseScan(shape, kN, kBytes, queue.limits());
    if (strategy == ScanStrategy::Tiles) return queueTiledScan<kN>(queue, input, output, shape);
    if (strategy == ScanStrategy::Elements) {
      constexpr int kRows = packetsInFlight(ScanPolicy::kColumnLoadsInFlight, Input::kStreams);
      return queueLineScan<ScanLines<1, kRows, Input, Reducer, Store>>(queue, input, output, shape, shape.columns);
    }
    if constexpr (kN > ScanPolicy::kLongestMisalignedPacketToStore) {
      constexpr int kColumns = packetsInFlight(ScanPolicy::kColumnLoadsInFlight, Input::kStreams);
      if (strategy == ScanStrategy::Columns) {
        return queueLineScan<ScanColumns<kColumns, Input, Reducer, Store>>(
            queue, input, output, shape, roundUp(divideUp(shape.columns, kColumns), kFewestLanes));
      }
    }
  }
  constexpr int kU = packetsInFlight(kElementwiseLoadsInFlight, Input::kStreams);
  queueLineScan<ScanLines<kN, kU, Input, Reducer, Store>>(queue, input, output, shape, divideUp(shape.columns, kN));
}

}  // namespace Eigen::internal::gpu
