// Our own matrix product, for the types and machines that the vendor's library does not serve.
#pragma once

#include "../MergeSplits.h"
#include "Factor.h"

namespace Eigen::internal::gpu {

// Chosen on an H100 and an H200.
struct ProductPolicy {
  // Products of fewer terms end before a library has chosen its kernel.
  static constexpr Index kFewestTermsForLibrary = Index{1} << 18;

  // The workspace that cuBLAS recommends from Hopper on. With any less, mid-size products take up to 1.7 times as long.
  // Products whose matrices are smaller than the second get only a few times their size.
  static constexpr Index kMostBlasWorkspaceBytes = Index{32} << 20;
  static constexpr Index kFewestBytesForWholeWorkspace = Index{1} << 20;

  // From this depth on, 16-bit results whose columns would be misaligned are written with gaps.
  static constexpr Index kShallowestToPad = 256;

  // Steps along the depth that a block of a split product makes at least, to outweigh writing its partial results.
  static constexpr int kFewestStepsPerSplit = 8;

  // A reduction by strides beats the library's tiles with at most so many outputs, or where two of the three extents
  // are so short. In the cache it also does with so few rows, or columns.
  static constexpr Index kMostOutputsByStrides = 256;
  static constexpr Index kMostOfTwoShortExtents = 8;
  static constexpr Index kMostRowsByStrides = 4;
  static constexpr Index kMostColumnsByStrides = 2;

  // The rest are estimates. A batch of products this small is not worth a library's tiles.
  static constexpr Index kMostTermsOfTinyProduct = 512;

  // A thread takes each output of a product that would fill so little of a tile, as long as its chain of additions is
  // short. Few outputs are better served by splitting a longer one.
  static constexpr Index kMostRowsOfThinProduct = 8;
  static constexpr Index kDeepestForOneThread = 1024;
  static constexpr Index kDeepestForFewThreads = 64;
};

// Threads stand in a square. Each holds kHeld x kHeld sums, in packets that are a square's width of packets apart.
template <typename Sum>
struct ProductTile {
  static constexpr int kThreadsAcross = 16;
  static constexpr int kHeld = sizeof(Sum) <= 4 ? 8 : sizeof(Sum) <= 16 ? 4 : 1;
  static constexpr int kPacket = smaller(packetLengthFor(sizeof(Sum)), 4);
  static constexpr int kSide = kThreadsAcross * kHeld;
  static constexpr int kDepth = sizeof(Sum) <= 4 || sizeof(Sum) == 16 ? 8 : 16;
  static constexpr int kLoads = kSide * kDepth / kBlockThreads;
  static_assert(kThreadsAcross * kThreadsAcross == kBlockThreads);

  static EIGEN_GPU_DEVICE int placeOf(int thread, int held) {
    return (held / kPacket * kThreadsAcross + thread) * kPacket + held % kPacket;
  }

  EIGEN_GPU_DEVICE Pack<Sum, kHeld> held(int k, int thread) const {
    Pack<Sum, kHeld> values;
    forEachConstant<kHeld / kPacket>([&](int packet) {
      const auto loaded = loadAlignedPacket(packets[k][packet * kThreadsAcross + thread]);
      forEachConstant<kPacket>([&](int i) { values[packet * kPacket + i] = loaded[i]; });
    });
    return values;
  }

  Pack<Sum, kPacket> packets[kDepth][kSide / kPacket + 1];  // the spare packet parts threads that write down the depth
};

// A thread's share in copying a factor to tiles. Adjacent threads read adjacent memory.
template <typename Source, typename Sum>
class TileFeed {
  using Tile = ProductTile<Sum>;
  using T = typename Source::Scalar;
  static constexpr bool kIsMatrix = std::is_same_v<Source, Factor<T>>;

 public:
  EIGEN_GPU_DEVICE TileFeed(const Source& factor, Index matrix, Index first, Index depth_begin) {
    const Place own = placeOf(factor, 0);
    rows_left_ = static_cast<int>(smaller<Index>(factor.extent - first, Tile::kSide)) - own.i;
    if constexpr (kIsMatrix) {
      next_ =
          matrix * factor.batch_stride + (first + own.i) * factor.stride + (depth_begin + own.k) * factor.depth_stride;
    } else {
      next_ = {{matrix, first + own.i, depth_begin + own.k}};
    }
  }

  // Both factors are zero past the end of the depth.
  EIGEN_GPU_DEVICE void fetchNext(const Source& factor, int depth_left) {
    const Place step = stepOf(factor);
    const auto isInside = [&](int n) { return n * step.i < rows_left_ && placeOf(factor, n).k < depth_left; };
    if constexpr (kIsMatrix) {
      const Index apart = step.i * factor.stride + step.k * factor.depth_stride;
      forEachConstant<Tile::kLoads>([&](int n) { fetched_[n] = isInside(n) ? factor.data[next_ + n * apart] : T(0); });
      next_ += Tile::kDepth * factor.depth_stride;
    } else {
      forEachConstant<Tile::kLoads>([&](int n) {
        fetched_[n] = isInside(n) ? factor.at(next_[0], next_[1] + n * step.i, next_[2] + n * step.k) : T(0);
      });
      next_[2] += Tile::kDepth;
    }
  }

  EIGEN_GPU_DEVICE void put(const Source& factor, Tile& tile) const {
    forEachConstant<Tile::kLoads>([&](int n) {
      const Place place = placeOf(factor, n);
      // NOLINTNEXTLINE(bugprone-signed-char-misuse): int8 is a number here
      reinterpret_cast<Sum*>(tile.packets[place.k])[place.i] = static_cast<Sum>(fetched_[n]);
    });
  }

 private:
  struct Place {
    int i, k;
  };

  static EIGEN_GPU_DEVICE Place stepOf(const Source& factor) {
    return factor.liesAlongDepth() ? Place{kBlockThreads / Tile::kDepth, 0} : Place{0, kBlockThreads / Tile::kSide};
  }

  static EIGEN_GPU_DEVICE Place placeOf(const Source& factor, int n) {
    const int thread = static_cast<int>(threadIdx.x);
    const Place first = factor.liesAlongDepth() ? Place{thread / Tile::kDepth, thread % Tile::kDepth}
                                                : Place{thread % Tile::kSide, thread / Tile::kSide};
    return {first.i + n * stepOf(factor).i, first.k + n * stepOf(factor).k};
  }

  int rows_left_;
  std::conditional_t<kIsMatrix, Index, Pack<Index, 3>> next_;  // an offset, or the arguments of at()
  Pack<T, Tile::kLoads> fetched_;
};

// Where the tiles are too few for the GPU, the depth is split among blocks too.
struct ProductPlan {
  FastDivisor tiles_down;
  FastDivisor tiles_across;
  FastDivisor splits;
  ProductBatch batch;
  Index depth_per_split;
  Index tiles;
};

inline ProductPlan planProduct(Index rows, Index columns, const ProductBatch& batch, int side, int step,
                               const DeviceLimits& limits) {
  const Index down = divideUp(rows, side);
  const Index across = divideUp(columns, side);
  const Index whole_tiles = down * across * batch.count;
  const Index steps = larger<Index>(divideUp(batch.depth, step), 1);
  const Index wanted =
      smaller(2 * Index{limits.multiprocessors} / whole_tiles, steps / ProductPolicy::kFewestStepsPerSplit);
  const Index steps_per_split = smaller(divideUp(steps, larger<Index>(wanted, 1)), kLargestNarrowIndex / step);
  const Index splits = divideUp(steps, steps_per_split);
  return {FastDivisor(down),      FastDivisor(across), FastDivisor(splits), batch,
          steps_per_split * step, whole_tiles * splits};
}

template <typename Sum, typename T>
using ProductOutput = ReduceOutput<Reduce<Plus, Sum, T>, DenseStore<T>>;

template <typename Sum, typename T>
EIGEN_GPU_DEVICE void emitSums(const ProductOutput<Sum, T>& output, Index split, Index at, int count, const Sum* sums) {
  constexpr int kPacket = ProductTile<Sum>::kPacket;
  Pack<Sum, kPacket> partials;
  Pack<T, kPacket> results;
  forEachConstant<kPacket>([&](int i) { results[i] = static_cast<T>(partials[i] = sums[i]); });
  output.splits > 1 ? storeFirstOfPacket(output.partials + split * output.outputs + at, partials, count)
                    : storeFirstOfPacket(output.store.data + at, results, count);
}

template <typename A, typename B, typename T, typename Sum>
__global__ void __launch_bounds__(kBlockThreads, 2)
    multiplyTiles(DependentLaunch /*launch*/, EIGEN_GPU_IN_PLACE A a, EIGEN_GPU_IN_PLACE B b,
                  EIGEN_GPU_IN_PLACE ProductOutput<Sum, T> output, EIGEN_GPU_IN_PLACE ProductPlan plan) {
  using Tile = ProductTile<Sum>;
  constexpr int kHeld = Tile::kHeld;
  admitLaterWork();
  auto& tiles = kernelShared<Pack<Pack<Tile, 2>, 2>, A, B>();  // one pair is filled while the other is used
  const int down = static_cast<int>(threadIdx.x) % Tile::kThreadsAcross;
  const int across = static_cast<int>(threadIdx.x) / Tile::kThreadsAcross;
  awaitEarlierWork();

  for (Index tile = blockIdx.x; tile < plan.tiles; tile += gridDim.x) {
    const FastDivisor::Result by_row = plan.tiles_down.divide(tile);
    const FastDivisor::Result by_column = plan.tiles_across.divide(by_row.quotient);
    const Index first_row = by_row.remainder * Tile::kSide;
    const Index first_column = by_column.remainder * Tile::kSide;
    const FastDivisor::Result by_split = plan.splits.divide(by_column.quotient);
    const Index begin = by_split.remainder * plan.depth_per_split;
    const bool has_outputs =
        first_row + Tile::placeOf(down, 0) < a.extent && first_column + Tile::placeOf(across, 0) < b.extent;

    Pack<Pack<Sum, kHeld>, kHeld> sums;
    forEachConstant<kHeld * kHeld>([&](int i) { sums[i / kHeld][i % kHeld] = Sum(0); });
    TileFeed<A, Sum> feed_a(a, by_split.quotient, first_row, begin);
    TileFeed<B, Sum> feed_b(b, by_split.quotient, first_column, begin);
    auto left = static_cast<int>(smaller(plan.depth_per_split, plan.batch.depth - begin));
    feed_a.fetchNext(a, left);
    feed_b.fetchNext(b, left);
    EIGEN_GPU_NO_UNROLL
    for (int turn = 0; left > 0; turn ^= 1) {
      feed_a.put(a, tiles[turn][0]);
      feed_b.put(b, tiles[turn][1]);
      __syncthreads();
      left -= Tile::kDepth;
      feed_a.fetchNext(a, left);
      feed_b.fetchNext(b, left);
      if (!has_outputs) continue;
      forEachConstant<Tile::kDepth>([&](int k) {
        const auto from_a = tiles[turn][0].held(k, down);
        const auto from_b = tiles[turn][1].held(k, across);
        forEachConstant<kHeld * kHeld>([&](int i) {
          Sum& sum = sums[i / kHeld][i % kHeld];
          sum = Plus::apply(sum, Times::apply(from_a[i % kHeld], from_b[i / kHeld]));
        });
      });
    }

    forEachConstant<kHeld * kHeld / Tile::kPacket>([&](int packet) {
      const int i = packet * Tile::kPacket % kHeld;
      const int j = packet * Tile::kPacket / kHeld;
      const Index row = first_row + Tile::placeOf(down, i);
      const Index column = first_column + Tile::placeOf(across, j);
      if (row >= a.extent || column >= b.extent) return;
      emitSums(output, by_split.remainder, plan.batch.columnStart(by_split.quotient, column, a.extent, b.extent) + row,
               static_cast<int>(smaller<Index>(a.extent - row, Tile::kPacket)), &sums[j][i]);
    });
    __syncthreads();
  }
}

template <typename Sum, typename A, typename B, typename T>
void queueTiledProduct(Queue& queue, const A& a, const B& b, const ProductBatch& batch, T* results) {
  static_assert(sizeof(Sum) <= 2 * kWideBytes, "A contraction on the GPU takes scalars of at most 32 bytes.");
  using Tile = ProductTile<Sum>;
  const ProductPlan plan = planProduct(a.extent, b.extent, batch, Tile::kSide, Tile::kDepth, queue.limits());
  const Index outputs = a.extent * b.extent * batch.count;
  const Index splits = plan.splits.divisor();
  const ProductOutput<Sum, T> output{{},     {},     {results}, queue.temporary<Sum>(splits > 1 ? outputs * splits : 0),
                                     splits, outputs};
  queue.log("matrix product", a.extent, "rows", b.extent, "columns", batch.depth, "deep", splits, "splits", plan.tiles,
            "blocks");
  EIGEN_GPU_LAUNCH(queue, multiplyTiles, {plan.tiles, kBlockThreads}, DependentLaunch(), a, b, output, plan);
  queueMerge(queue, output);
}

}  // namespace Eigen::internal::gpu
