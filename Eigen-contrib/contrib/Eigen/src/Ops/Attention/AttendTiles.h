// Attention for any type and depth. A block takes a tile of queries through the keys. Each tile of the values' columns
// has a block of its own.
#pragma once

#include "AttentionTask.h"

namespace Eigen::internal::gpu {

// Threads stand in a square. Each holds kHeld queries by kHeld keys or columns, which are a square's width apart.
template <typename Real>
struct AttentionTile {
  static constexpr int kAcross = 16;
  static constexpr int kHeld = sizeof(Real) == sizeof(float) ? 4 : 2;
  static constexpr int kSide = kAcross * kHeld;
  static constexpr int kStep = 16;
  static_assert(kAcross * kAcross == kBlockThreads);

  using Row = Real[kSide + 1];  // the spare element parts threads that write down a column
  using Held = Pack<Pack<Real, kHeld>, kHeld>;

  static EIGEN_GPU_DEVICE int ownQuery(int a) { return static_cast<int>(threadIdx.x) / kAcross + a * kAcross; }
  static EIGEN_GPU_DEVICE int ownColumn(int b) { return static_cast<int>(threadIdx.x) % kAcross + b * kAcross; }

  // Fills kStep rows with what lies within `steps` x `width`, and zeros. Adjacent threads read along the smaller
  // stride.
  template <typename T>
  static EIGEN_GPU_DEVICE void fill(Row* rows, const T* first, Index step_stride, Index steps, Index side_stride,
                                    Index width) {
    forEachConstant<kStep * kSide / kBlockThreads>([&](int n) {
      const int element = n * kBlockThreads + static_cast<int>(threadIdx.x);
      const int step = step_stride < side_stride ? element % kStep : element / kSide;
      const int i = step_stride < side_stride ? element / kStep : element % kSide;
      rows[step][i] = step < steps && i < width ? static_cast<Real>(first[step * step_stride + i * side_stride]) : 0;
    });
  }

  // With `SkipsZeros`, a zero on the left hides whatever is on the right.
  template <bool SkipsZeros>
  static EIGEN_GPU_DEVICE void multiply(const Row* left, const Row* right, Held& sums) {
    __syncthreads();
    forEachConstant<kStep>([&](int step) {
      forEachConstant<kHeld>([&](int a) {
        const Real factor = left[step][ownQuery(a)];
        forEachConstant<kHeld>([&](int b) {
          const Real sum = sums[a][b] + factor * right[step][ownColumn(b)];
          sums[a][b] = SkipsZeros && factor == 0 ? sums[a][b] : sum;
        });
      });
    });
    __syncthreads();
  }

  Row queries[kStep];         // by depth
  Row keys_or_values[kStep];  // keys by depth, or columns of values by key
  Row weights[kSide];         // queries by key
};

template <typename T, typename Mask>
__global__ void __launch_bounds__(kBlockThreads)
    attendTiles(DependentLaunch /*launch*/, EIGEN_GPU_IN_PLACE AttentionTask<T, Mask> task, Index query_tiles,
                Index column_tiles) {
  using Real = Working<T>;
  using Tile = AttentionTile<Real>;
  constexpr int kHeld = Tile::kHeld;
  admitLaterWork();
  Tile& tile = kernelShared<Tile, T, Mask>();
  const AttentionShape<Real>& shape = task.shape;
  awaitEarlierWork();

  for (Index turn = blockIdx.x; turn < shape.batch * shape.heads * query_tiles * column_tiles; turn += gridDim.x) {
    const Index first_column = turn % column_tiles * Tile::kSide;
    const Index first_query = turn / column_tiles % query_tiles * Tile::kSide;
    const Index batch = turn / column_tiles / query_tiles / shape.heads,
                head = turn / column_tiles / query_tiles % shape.heads;
    const Index queries = shape.queries - first_query;

    typename Tile::Held results{};
    Pack<Real, kHeld> largest, totals{};  // a total is that of this thread's own keys
    forEachConstant<kHeld>([&](int a) { largest[a] = shape.hidden(); });
    const Index seen = shape.keysSeenBy(first_query + Tile::kSide - 1);
    for (Index first_key = 0; first_key < seen; first_key += Tile::kSide) {
      typename Tile::Held scores{};
      for (Index d = 0; d < shape.depth; d += Tile::kStep) {
        Tile::fill(tile.queries, task.q.of(batch, head) + task.q.offsetOf(first_query, d), task.q.strides[3],
                   shape.depth - d, task.q.strides[2], queries);
        Tile::fill(tile.keys_or_values, task.k.of(batch, head) + task.k.offsetOf(first_key, d), task.k.strides[3],
                   shape.depth - d, task.k.strides[2], seen - first_key);
        Tile::template multiply<false>(tile.queries, tile.keys_or_values, scores);
      }

      forEachConstant<kHeld>([&](int a) {
        const Index query = first_query + Tile::ownQuery(a);
        Real highest = largest[a];
        forEachConstant<kHeld>([&](int b) {
          const Index key = first_key + Tile::ownColumn(b);
          const bool visible = query < shape.queries && key < shape.keysSeenBy(query);
          scores[a][b] = shape.masked(scores[a][b], visible ? task.maskAt(batch, head, query, key) : shape.hidden());
          highest = std::fmax(highest, scores[a][b]);
        });
        highest = groupReduceForAll<kBlockThreads>(highest, Tile::kAcross, LargestScore<Real>());
        const Real base = shape.baseOf(highest), shrink = std::exp(largest[a] - base);
        largest[a] = highest;
        totals[a] *= shrink;
        forEachConstant<kHeld>([&](int b) {
          const Real weight = std::exp(scores[a][b] - base);
          tile.weights[Tile::ownColumn(b)][Tile::ownQuery(a)] = weight;
          totals[a] += weight;
          results[a][b] = shrink == 0 ? 0 : results[a][b] * shrink;
        });
      });

      for (int key = 0; key < Tile::kSide && first_key + key < seen; key += Tile::kStep) {
        Tile::fill(tile.keys_or_values, task.v.of(batch, head) + task.v.offsetOf(first_key + key, first_column),
                   task.v.strides[2], seen - first_key - key, task.v.strides[3], shape.value_depth - first_column);
        Tile::template multiply<true>(tile.weights + key, tile.keys_or_values, results);
      }
    }

    forEachConstant<kHeld>([&](int a) {
      const Real total = groupReduceForAll<kBlockThreads>(totals[a], Tile::kAcross, Reduce<Plus, Real, Real>());
      forEachConstant<kHeld>([&](int b) {
        const Index query = first_query + Tile::ownQuery(a), column = first_column + Tile::ownColumn(b);
        if (query >= shape.queries || column >= shape.value_depth) return;
        task.output.of(batch, head)[task.output.offsetOf(query, column)] =
            narrowed<T>(total == 0 ? Real(0) : results[a][b] / total);
      });
    });
  }
}

template <typename T, typename Mask>
void queueAttentionInTiles(Queue& queue, const AttentionTask<T, Mask>& task) {
  constexpr int kSide = AttentionTile<Working<T>>::kSide;
  const Index query_tiles = divideUp(task.shape.queries, kSide), column_tiles = divideUp(task.shape.value_depth, kSide);
  const Index blocks = task.shape.batch * task.shape.heads * query_tiles * column_tiles;
  queue.log("attention", task.shape.queries, "queries", task.shape.keys, "keys", blocks, "blocks");
  EIGEN_GPU_LAUNCH(queue, attendTiles, {blocks, kBlockThreads}, DependentLaunch(), task, query_tiles, column_tiles);
}

}  // namespace Eigen::internal::gpu
