// Fused rows of a tensor that lies in the cache, where the time is the length of each thread's work. A row is spread
// over many threads, with a few pieces in each. They read those anew in each pass, from the first-level cache after the
// first.
#pragma once

#include "../../../Expr/Affine/AffineStore.h"
#include "../../../Kernels/Queue.h"
#include "HeldInputs.h"

namespace Eigen::internal::gpu {

struct CachedRowPlan {
  RowShape shape;
  RowPieces pieces;
  int log2_lanes;
  int log2_threads;
  int tiles;
};

// The lanes of a row, as a power of two. There are none for rows that are strided, long, or too many for the cache.
inline std::optional<int> log2LanesOfCachedRows(const RowShape& shape, int packet, Index element_bytes,
                                                const DeviceLimits& limits) {
  const Index pieces = larger<Index>(shape.length / packet, 1);
  if (shape.stride != 1 || !liesInCache(limits, shape.rows * shape.length * element_bytes) ||
      pieces > Index{RowPolicy::kMostPiecesPerLane} * RowPolicy::kMostCachedThreads) {
    return std::nullopt;
  }
  const int most = smaller(ceilLog2(pieces), floorLog2(RowPolicy::kMostCachedThreads));
  int log2_lanes = clampTo(ceilLog2(divideUp(pieces, RowPolicy::kPiecesPerLane)), smaller(most, 1), most);
  while (log2_lanes < most &&
         shape.rows << (log2_lanes + 1) <= limits.residentThreads() / RowPolicy::kDevicePartsForWiderRows)
    ++log2_lanes;
  return log2_lanes;
}

// A thread's pieces of one row. It has the members of RowShare that forRow() uses.
template <int N, bool InPackets>
struct CachedShare {
  static constexpr int kRows = 1;

  // A thread past the last row has no elements, and still takes part in merges.
  EIGEN_GPU_DEVICE CachedShare(const CachedRowPlan& rows, int tile) : plan(rows) {
    const int thread = threadOfTile(),
              row = (tile << (plan.log2_threads - plan.log2_lanes)) + (thread >> plan.log2_lanes);
    indices[0] = row;
    exists = row < plan.shape.rows;
    lane = exists ? thread & (lanes() - 1) : plan.pieces.length;
    start = plan.pieces.startOf<InPackets>(exists ? row : 0);
  }

  EIGEN_GPU_DEVICE int lanes() const { return 1 << plan.log2_lanes; }

  EIGEN_GPU_DEVICE bool holdsForAny(bool condition) const {
    return lanes() <= warpLanes() ? anyInWarp(condition) : __syncthreads_or(condition ? 1 : 0) != 0;
  }

  // Every thread of the block calls this, and gets its row's total.
  template <bool ForAllLanes, typename Input, typename Reducer>
  EIGEN_GPU_DEVICE Pack<typename Reducer::Accumulator, 1> reduce(const Input& input, const Reducer& reducer) const {
    auto total = reducer.identity();
    visit<(InPackets && Input::kStreams < 2 ? 4 : 2)>(input, [&](const auto& values, const auto& piece) {
      const auto addTo = [&](auto& partial) {
        addEach<std::decay_t<decltype(values)>::kSize>(
            reducer, partial, [&](int k) { return values[k]; },
            [&](int k) { return static_cast<int>(piece.coordinates[0]) + k * piece.spacing; });
      };
      if constexpr (kKeepsPositions<Reducer>) {  // they ascend only within a piece
        auto own = reducer.identity();
        addTo(own);
        reducer.merge(total, own);
      } else {
        addTo(total);
      }
    });
    return {{groupReduceForAll<RowPolicy::kMostCachedThreads>(total, lanes(), reducer)}};
  }

  // Calls `use(values, piece)` for each whole piece, of which U are in flight, and then for the single elements that
  // are left.
  template <int U, typename Input, typename Use>
  EIGEN_GPU_DEVICE void visit(const Input& input, const Use& use) const {
    const RowPieces& pieces = plan.pieces;
    const int pitch = InPackets ? N : pieces.pitch;
    EIGEN_GPU_NO_UNROLL
    for (int own = lane; own < pieces.count; own += U * lanes()) {
      const auto isThere = [&](int u) { return u == 0 || own + u * lanes() < pieces.count; };
      const auto pieceOf = [&](int u) { return start.movedTo((own + u * lanes()) * pitch); };
      Pack<decltype(input.template fetch<N>(start)), U> fetched{};
      forEachConstant<U>([&](int u) {
        if (isThere(u)) fetched[u] = input.template fetch<N>(pieceOf(u));
      });
      forEachConstant<U>([&](int u) {
        if (isThere(u)) use(elementsOf<N>(input, fetched[u]), pieceOf(u));
      });
    }
    if constexpr (N > 1 && !InPackets) {
      EIGEN_GPU_NO_UNROLL
      for (int column = pieces.count * N + lane; column < pieces.length; column += lanes())
        use(elementsOf<1>(input, input.template fetch<1>(start.movedTo(column))), start.movedTo(column));
    }
  }

  const CachedRowPlan& plan;
  Pack<Index, kRows> indices;
  bool exists;
  int lane;
  Piece<InPackets> start;
};

template <int N, bool InPackets, typename Input, typename T>
__global__ void __launch_bounds__(RowPolicy::kMostCachedThreads, residencyBound(2, RowPolicy::kMostCachedThreads))
    fusedCachedRows(BatchShape<N, 1> /*batch*/, EIGEN_GPU_IN_PLACE Input input, AffineStore<T, OwnDistance> results,
                    EIGEN_GPU_IN_PLACE CachedRowPlan plan) {
  admitLaterWork();
  EIGEN_GPU_NO_UNROLL
  for (auto tile = static_cast<int>(blockIdx.x); tile < plan.tiles; tile += static_cast<int>(gridDim.x)) {
    using Share = CachedShare<N, InPackets>;
    FusedRow<Share, typename RowParts<Input, true>::Reductions> row{Share(plan, tile)};
    awaitEarlierWork();
    row.template visit<(Input::kStreams < 3 ? 2 : 1)>(
        forRow(input, row), [&](const auto& values, const auto& piece) { results.store(piece, values); });
  }
}

// Of a fused expression, only the parts that have whole rows are read in pieces.
template <bool Whole, typename Loader>
auto affineRows(const Loader& loader, [[maybe_unused]] const OwnIndex& index, [[maybe_unused]] CommonShape& shape) {
  if constexpr (IsMap<Loader>::value) {
    return mapOperands(loader, [&](const auto& operand) { return affineRows<Whole>(operand, index, shape); });
  } else if constexpr (Whole) {
    return affine(loader, index, shape);
  } else {
    return loader;
  }
}

template <bool Whole, typename PerRow>
auto affineRows(const RowBroadcastLoader<PerRow>& loader, const OwnIndex& index, CommonShape& shape) {
  const auto per_row = affineRows<false>(loader.per_row, index, shape);
  return RowBroadcastLoader<std::decay_t<decltype(per_row)>>{per_row};
}

template <bool Whole, typename Input, typename Reducer>
auto affineRows(const RowReductionLoader<Input, Reducer>& loader, const OwnIndex& index, CommonShape& shape) {
  const auto input = affineRows<true>(loader.input, index, shape);
  return RowReductionLoader<std::decay_t<decltype(input)>, Reducer>{input, loader.reducer};
}

template <typename Loader, bool Whole>
inline constexpr bool kHasAffineRows = !Whole || kHasAffineForm<Loader>;
template <typename Result, typename Functor, typename... Operands, bool Whole>
inline constexpr bool kHasAffineRows<MapLoader<Result, Functor, Operands...>, Whole> =
    (kHasAffineRows<Operands, Whole> && ...);
template <typename PerRow, bool Whole>
inline constexpr bool kHasAffineRows<RowBroadcastLoader<PerRow>, Whole> = kHasAffineRows<PerRow, false>;
template <typename Input, typename Reducer, bool Whole>
inline constexpr bool kHasAffineRows<RowReductionLoader<Input, Reducer>, Whole> = kHasAffineRows<Input, true>;

// For holding(), which then only marks the reductions that repeat.
template <typename Loader>
struct OnlyReductions {
  using Leaves = TypeList<>;
  using Reductions = typename RowParts<Loader, true>::Reductions;
};

// Returns false, having queued nothing, where the rows do not suit.
template <typename Loader, typename T>
bool tryCachedRows(Queue& queue, const Loader& loader, T* results, const RowShape& rows) {
  constexpr int kN = smaller(packetLengthFor(sizeof(T)), 2 * packetLengthFor(Loader::kWidest));
  const auto log2_lanes = log2LanesOfCachedRows(rows, kN, sizeof(T), queue.limits());
  if (!log2_lanes) return false;
  CommonShape shape(kN, rows.length, rows.rows);
  do {
    const OwnIndex index = shape.restart();
    const auto unmarked = affineRows<true>(loader, index, shape);
    const auto store = affine(DenseStore<T>{results}, index, shape);
    if (!shape.fits()) continue;
    HoldingState<OnlyReductions<std::decay_t<decltype(unmarked)>>> state;
    const auto input = holding<true>(unmarked, state);
    using Input = std::decay_t<decltype(input)>;
    auto* const fusedCachedRows = shape.hasAlignedPackets() ? gpu::fusedCachedRows<kN, (kN > 1), Input, T>
                                                            : gpu::fusedCachedRows<kN, false, Input, T>;
    const int log2_threads = larger(*log2_lanes, RowPolicy::kLog2FusedThreads);
    const CachedRowPlan plan{rows, RowPieces(shape, kN), *log2_lanes, log2_threads,
                             static_cast<int>(divideUp(rows.rows, 1 << (log2_threads - *log2_lanes)))};
    queue.log("fused reductions of rows in the cache", rows.rows, "rows", rows.length, "long", 1 << *log2_lanes,
              "threads to a row", plan.tiles, "blocks");
    queue.then([&] {
      return LAUNCH_GPU_KERNEL(fusedCachedRows, queue.blocksFor(plan.tiles), 1 << log2_threads, 0, queue.device(),
                               BatchShape<kN, 1>(), input, store, plan);
    });
    return true;
  } while (shape.wasSplit());
  return false;
}

}  // namespace Eigen::internal::gpu
