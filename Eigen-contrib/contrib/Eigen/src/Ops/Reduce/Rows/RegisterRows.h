// Fused rows that stay in registers. A row is spread over up to a block of threads, with a few pieces in each, so the
// kernel is straight code that reads and computes each element once.
#pragma once

#include "../../../Kernels/Queue.h"
#include "AffineRows.h"
#include "KeptParts.h"

namespace Eigen::internal::gpu {

struct RegisterRowPlan {
  RowShape shape;
  RowPieces pieces;  // whose elements, unless they are a packet, lie as far apart as there are lanes
  FastDivisor run;   // a row spans the two fastest axes, as a group of channels does its images; this is the faster
  int runs;
  int lanes;         // a power of two up to a warp, and otherwise the block
  int units;         // that every lane has: packets, or else elements
  int fuller_lanes;  // which have one more
  int used_pieces;   // by the first lane
  int log2_lanes;    // rounded up
  int log2_rows;     // of a block
  int tiles;
};

constexpr int piecesInRegisters(int packet) {
  return clampTo(RowPolicy::kMostElementsInRegisters / packet, 1, RowPolicy::kMostPiecesInRegisters);
}

constexpr int registerSharesOfLane(int packet) {
  return piecesInRegisters(packet) * packet > RowPolicy::kFewElementsInRegisters ? 2 : 1;
}

constexpr int mostRegisterLanes(int packet) { return RowPolicy::kMostRegisterLanes / registerSharesOfLane(packet); }

// Where those pieces are few elements, there is also a kernel for rows of whole packets that need twice as many to fit
// a warp. It has no barrier, and its lanes are a constant.
constexpr int piecesInWarp(int packet) { return 2 * piecesInRegisters(packet); }
constexpr bool hasRowsInWarp(int packet) {
  return piecesInWarp(packet) * packet == RowPolicy::kMostElementsInRegisters;
}

inline bool suitsRowsInWarp(const RowShape& shape, int packet, Index element_bytes, const DeviceLimits& limits) {
  const Index size = shape.rows * shape.length, room = Index{kFewestLanes} * piecesInWarp(packet) * packet;
  return shape.stride == 1 && size <= kLargestNarrowIndex && shape.length % packet == 0 && 2 * shape.length > room &&
         shape.length <= room && shape.rows >= Index{RowPolicy::kFewestRowsInWarps} * limits.multiprocessors &&
         (liesInCache(limits, size * element_bytes) ||
          100 * shape.length >= RowPolicy::kLargeRowsInWarpsPercent * room);
}

// There are none for rows that are strided or long, or that suit tiles in shared memory better.
inline std::optional<int> lanesOfRegisterRows(const RowShape& shape, int packet, Index element_bytes,
                                              const DeviceLimits& limits) {
  const Index pieces = divideUp(shape.length, packet), size = shape.rows * shape.length;
  const Index fewest = larger(divideUp(pieces, piecesInRegisters(packet)), smaller<Index>(pieces, 2));
  if (shape.stride != 1 || size > kLargestNarrowIndex || fewest > mostRegisterLanes(packet)) return std::nullopt;
  auto lanes = static_cast<int>(fewest <= kFewestLanes ? 1 << ceilLog2(fewest) : roundUp(fewest, kMostLanes));
  const bool whole_packets = shape.length % packet == 0;
  if (!liesInCache(limits, size * element_bytes)) {
    const bool suits = whole_packets && registerSharesOfLane(packet) == 1 &&
                       lanes <= RowPolicy::kMostLanesOfLargeRegisterRows &&
                       100 * pieces >= Index{RowPolicy::kLargeRegisterRowsPercent} * lanes * piecesInRegisters(packet);
    return suits ? std::optional(lanes) : std::nullopt;
  }
  if (!whole_packets && size > limits.residentThreads()) {
    if (shape.length < RowPolicy::kShortestUnalignedRegisterRow) return std::nullopt;
    lanes = larger(lanes, static_cast<int>(kSectorBytes / element_bytes));
  }
  while (lanes < smaller<Index>(pieces, RowPolicy::kFusedThreads) &&
         2 * shape.rows * lanes <= limits.residentThreads() / RowPolicy::kDevicePartsForWiderRows)
    lanes *= 2;
  return lanes;
}

// A thread's pieces of one row. It has the members of RowShare that forRow() uses.
//
// A predicate on each load and functor would cost more than they do. So past the row's end a thread computes its last
// element again, and only leaves that out of the reductions and the results.
template <int N, bool InPackets, bool InWarp>
struct RegisterShare {
  static constexpr int kRows = 1;
  static constexpr int kPieces = InWarp ? piecesInWarp(N) : piecesInRegisters(N);
  static constexpr int kShares = InWarp ? 2 : registerSharesOfLane(N);
  static constexpr int kAtOnce = InPackets ? N : 1;  // elements that are read or written together
  template <typename T>
  using Values = InRegisters<T, kAtOnce, kPieces * N>;

  // A thread past the last row has no elements, and still takes part in merges.
  EIGEN_GPU_DEVICE RegisterShare(const RegisterRowPlan& rows, int tile) : plan(rows) {
    const int log2_lanes = InWarp ? floorLog2(kFewestLanes) : plan.log2_lanes;
    const int thread = threadOfTile(), lane = thread & ((1 << log2_lanes) - 1),
              row = (tile << plan.log2_rows) + (thread >> log2_lanes);
    const int units = plan.units + (lane < plan.fuller_lanes ? 1 : 0);
    const int pitch = InPackets ? N : plan.pieces.pitch;
    indices[0] = row;
    exists = row < static_cast<int>(plan.shape.rows);
    start = plan.pieces.startOf<InPackets>(exists ? row * plan.runs : 0);
    first = lane * pitch;
    last = exists && units > 0 ? first + (units - 1) * lanes() * pitch + pitch - kAtOnce : -1;
    elements = exists ? units * pitch : 0;
  }

  EIGEN_GPU_DEVICE int lanes() const { return InWarp ? kFewestLanes : plan.lanes; }

  // Of the thread's element i. They ascend.
  EIGEN_GPU_DEVICE int columnOf(int i) const { return first + (i / N * N * lanes() + i % N * start.spacing); }

  // Of a condition on a row's totals. A row of several warps is alone in its block.
  EIGEN_GPU_DEVICE bool holdsForAny(bool condition) const { return anyInWarp(condition); }

  template <typename Input>
  EIGEN_GPU_DEVICE auto evaluate(const Input& input) const {
    constexpr int kU = smaller(packetsInFlight(kElementwiseLoadsInFlight * kShares, Input::kStreams), kPieces);
    constexpr bool kSkipsPieces = IsMap<Input>::value && (!InPackets || kShares > 1);  // elsewhere that costs more
    Values<typename Input::Scalar> all{};
    forEachConstant<kPieces * N>([&](int i) { leaveUnspecified(all.values[i]); });
    if (last < 0) return all;
    const int end = notHoisted(last);
    forEachConstant<kPieces / kU>([&](int batch) {
      constexpr int kLoads = kU * N / kAtOnce;
      Pack<decltype(input.template fetch<kAtOnce>(start)), kLoads> fetched;
      forEachConstant<kLoads>([&](int n) {
        const int column = smaller(columnOf((batch * kLoads + n) * kAtOnce), end);
        fetched[n] = input.template fetch<kAtOnce>(start.movedTo(column, plan.run));
      });
      forEachConstant<kU>([&](int u) {
        const int piece = batch * kU + u;
        if (kSkipsPieces && piece > 0 && piece >= plan.used_pieces) return;
        forEachConstant<N>([&](int k) {
          const int i = piece * N + k;
          all.values[i] = input.get(fetched[i / kAtOnce % kLoads], i / kAtOnce, i % kAtOnce);
        });
      });
    });
    return all;
  }

  // Every thread of the block calls this, and gets its row's total.
  template <bool ForAllLanes, typename T, typename Reducer>
  EIGEN_GPU_DEVICE Pack<typename Reducer::Accumulator, 1> reduce(const Values<T>& input, const Reducer& reducer) const {
    constexpr int kTogether = kAddsAll<Reducer, N> ? N : kAtOnce;
    const int count = inOwnRegister(elements);
    auto total = reducer.identity();
    Pack<T, kTogether> group{};
    int cut = last + 1;  // the first column of a group in which the row ends
    forEachConstant<kPieces * N / kTogether>([&](int n) {
      const int i = n * kTogether;
      if (i >= count) return;
      forEachConstant<kTogether>([&](int k) { group[k] = input.values[i + k]; });
      if (i + kTogether <= count) {
        addEach<kTogether>(
            reducer, total, [&](int k) { return group[k]; }, [&](int k) { return columnOf(i + k); });
      } else {
        cut = columnOf(i);
      }
    });
    if constexpr (kTogether > kAtOnce) {
      EIGEN_GPU_NO_UNROLL
      for (; cut <= last; cut += start.spacing) {
        reducer.add(total, group[0], cut);
        forEachConstant<N - 1>([&](int k) { group[k] = group[k + 1]; });
      }
    }
    return {{reduceForAll<RowPolicy::kMostRegisterLanes>(total, lanes(), reducer)}};
  }

  template <typename T>
  EIGEN_GPU_DEVICE void write(const Values<T>& all, T* results) const {
    T* const own = results + (start.flat + first);
    const int count = inOwnRegister(elements), pitch = InWarp ? N * lanes() : inOwnRegister(N * lanes()),
              spacing = inOwnRegister(start.spacing);
    forEachConstant<kPieces * N / kAtOnce>([&](int n) {
      const int i = n * kAtOnce;
      Pack<T, kAtOnce> packet;
      forEachConstant<kAtOnce>([&](int k) { packet[k] = all.values[i + k]; });
      T* place = own + (pitch * (i / N) + spacing * (i % N));
      if (i >= count) return;
      InPackets ? storeAlignedPacket(place, packet) : void(*place = packet[0]);
    });
  }

  const RegisterRowPlan& plan;
  Pack<Index, kRows> indices;
  bool exists;
  int first, last;  // the columns at which it reads
  int elements;
  Piece<InPackets> start;
};

// With `PerRow` the input is a broadcast, and each row's value is written once.
template <int N, bool InPackets, bool InWarp, bool PerRow, typename Input, typename T>
__global__ void __launch_bounds__(InWarp ? RowPolicy::kFusedThreads : mostRegisterLanes(N), 1)
    fusedRegisterRows(BatchShape<N, 1> /*batch*/, EIGEN_GPU_IN_PLACE Input input, T* results,
                      EIGEN_GPU_IN_PLACE RegisterRowPlan plan) {
  EIGEN_GPU_NO_UNROLL
  for (auto tile = static_cast<int>(blockIdx.x); tile < plan.tiles; tile += static_cast<int>(gridDim.x)) {
    using Share = RegisterShare<N, InPackets, InWarp>;
    KeepingRow<Share, Input> row{{Share(plan, tile)}};
    awaitEarlierWork((row.last + 1) | row.start.flat, input, plan);
    admitLaterWork();
    const auto values = forRow(input, row);
    if constexpr (PerRow) {
      if (row.exists && row.first == 0) results[row.indices[0]] = values.values[0];
    } else {
      row.write(row.evaluate(values), results);
    }
  }
}

EIGEN_GPU_SHARED inline RegisterRowPlan planRegisterRows(const RowShape& rows, const CommonShape& shape, int packet,
                                                         int lanes) {
  RowPieces pieces(shape, packet);
  if (!shape.hasPackets()) pieces.spacing = lanes;
  const int units = static_cast<int>(rows.length) / pieces.pitch, log2_lanes = ceilLog2(lanes);
  const int log2_rows = lanes > kFewestLanes ? 0 : RowPolicy::kLog2FusedThreads - log2_lanes;
  return {rows,
          pieces,
          FastDivisor(pieces.length),
          static_cast<int>(rows.length) / pieces.length,
          lanes,
          units / lanes,
          units % lanes,
          static_cast<int>(divideUp(rows.length, Index{packet} * lanes)),
          log2_lanes,
          log2_rows,
          static_cast<int>(divideUp(rows.rows, 1 << log2_rows))};
}

template <typename Node>
struct StreamsOfReduction : std::integral_constant<int, 0> {};
template <typename Input, typename Reducer>
struct StreamsOfReduction<RowReductionLoader<Input, Reducer>> : std::integral_constant<int, Input::kStreams> {};

// Returns false, having queued nothing, where the rows or the expression do not suit.
template <bool PerRow, typename Loader, typename T>
bool tryRegisterRows(Queue& queue, const Loader& loader, T* results, const RowShape& rows) {
  constexpr std::size_t kBytes = PerRow ? larger(Loader::kWidest, smaller(sizeof(T), sizeof(float))) : sizeof(T);
  constexpr int kN = smaller(packetLengthFor(kBytes), 2 * packetLengthFor(Loader::kWidest));
  auto lanes = lanesOfRegisterRows(rows, kN, kBytes, queue.limits());
  constexpr bool kHasRowsInWarp =
      hasRowsInWarp(kN) && Loader::kWidest <= kBytes &&
      FoldTree<StreamsOfReduction, AnyNode, Loader>::kMax <= RowPolicy::kMostStreamsOfRowsInWarps;
  const bool fits_warp = kHasRowsInWarp && suitsRowsInWarp(rows, kN, kBytes, queue.limits());
  if (!lanes && !fits_warp) return false;
  CommonShape shape(kN, rows.length, rows.rows, 0);
  const auto unmarked = shape.settle([&](const OwnIndex& index) {
    auto pieces = affineRows<true>(loader, index, shape);
    if (!PerRow) shape.noteArray(results, sizeof(T), index);
    return pieces;
  });
  if (!shape.fits() || !shape.spansAtMostTwo(rows.length)) return false;
  PartKeeper<std::decay_t<decltype(unmarked)>> keeper;
  const auto input = keeper.marked(unmarked);
  if (!keeper.fits()) return false;
  using Input = std::decay_t<decltype(input)>;
  auto* fusedRegisterRows = shape.hasAlignedPackets() ? gpu::fusedRegisterRows<kN, (kN > 1), false, PerRow, Input, T>
                                                      : gpu::fusedRegisterRows<kN, false, false, PerRow, Input, T>;
  if constexpr (kHasRowsInWarp) {
    if (fits_warp && shape.hasPackets()) {  // at any address, or the order of a sum would depend on it
      fusedRegisterRows = shape.hasAlignedPackets() ? gpu::fusedRegisterRows<kN, true, true, PerRow, Input, T>
                                                    : gpu::fusedRegisterRows<kN, false, true, PerRow, Input, T>;
      lanes = kFewestLanes;
    }
  }
  if (!lanes) return false;
  const RegisterRowPlan plan = planRegisterRows(rows, shape, kN, *lanes);
  queue.log("fused reductions of rows in registers", rows.rows, "rows", rows.length, "long", *lanes, "threads to a row",
            plan.tiles, "blocks");
  EIGEN_GPU_LAUNCH(queue, fusedRegisterRows, {plan.tiles, *lanes << plan.log2_rows}, BatchShape<kN, 1>(), input,
                   results, plan);
  return true;
}

}  // namespace Eigen::internal::gpu
