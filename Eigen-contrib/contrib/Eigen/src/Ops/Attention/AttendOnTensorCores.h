// Attention of 16-bit types on tensor cores, by the method of FlashAttention-2. A warp keeps 16 queries and their
// results in registers. The block loads a tile of values while it scores the keys, and the next keys while it weighs
// the values.
#pragma once

#include "WarpQueries.h"

namespace Eigen::internal::gpu {

// If it `Mends`, the output holds results, and only the tiles in which one is not finite are worked out again. As a
// branch at run time, that makes the usual kernel spill more.
template <int Depth, bool Mends, typename T, typename Mask>
__global__ void __launch_bounds__(kMatrixThreads, residencyBound(Depth == 64 ? 4 : 3, kMatrixThreads))
    attendOnTensorCores(DependentLaunch /*launch*/, EIGEN_GPU_IN_PLACE AttentionTask<T, Mask> task,
                        FastDivisor query_tiles, FastDivisor heads, bool whole) {
  using Tile = HeadTile<T, Depth>;
  using Queries = WarpQueries<T, Depth>;
  admitLaterWork();
  auto& tiles = kernelShared<Pack<Tile, 2>, Mask>();
  Tile &keys = tiles[0], &values = tiles[1];
  const AttentionShape<float>& shape = task.shape;
  const bool is_plain = task.mask.data == nullptr && shape.scale > 0;
  awaitEarlierWork();

  for (Index turn = blockIdx.x; turn < shape.batch * shape.heads * query_tiles.divisor(); turn += gridDim.x) {
    // A head's blocks run together and share its keys in the cache. Its last queries see the most, and so go first.
    const FastDivisor::Result tile_of = query_tiles.divide(turn), head_of = heads.divide(tile_of.quotient);
    const Index batch = head_of.quotient, head = head_of.remainder;
    const Index first_query = (query_tiles.divisor() - 1 - tile_of.remainder) * kQueriesPerBlock;
    const Index seen = shape.keysSeenBy(first_query + kQueriesPerBlock - 1);
    const auto fill = [&](Tile& tile, const HeadMatrices<const T>& x, Index first, Index end, Index depth) {
      tile.startFilling(x.of(batch, head) + x.offsetOf(first, 0), x.strides, end - first, depth, whole);
    };
    if constexpr (Mends) {
      fill(values, {task.output.data, task.output.strides}, first_query, shape.queries, shape.value_depth);
      awaitCopiesToShared();
      if (!values.holdsNonFinite()) continue;
    }
    fill(values, task.q, first_query, shape.queries, shape.depth);
    fill(keys, task.k, 0, seen, shape.depth);
    awaitCopiesToShared();
    Queries queries(values);

    // Most tiles hide nothing, and have a whole one after them. This loop has half the instructions of the next.
    const Index open_keys = smaller(shape.keysSeenBy(first_query), seen - Tile::kRows);
    const Index open_tiles = is_plain && whole ? clampTo<Index>(open_keys / Tile::kRows, 0, kLargestNarrowIndex) : 0;
    const int column = Tile::ownPacket() * 8;
    const T* next_key = task.k.of(batch, head) + task.k.offsetOf(Tile::ownRow(0), column);
    const T* next_value = task.v.of(batch, head) + task.v.offsetOf(Tile::ownRow(0), column);
    EIGEN_GPU_NO_UNROLL
    for (auto left = static_cast<int>(open_tiles); left > 0; --left) {
      awaitCopiesToShared();
      if (column < shape.value_depth) values.startCopying(next_value, task.v.strides[2]);
      auto scores = queries.productsWith(keys);
      next_key += Tile::kRows * task.k.strides[2], next_value += Tile::kRows * task.v.strides[2];
      awaitCopiesToShared();
      if (column < shape.depth) keys.startCopying(next_key, task.k.strides[2]);
      queries.exponentiate(scores, shape.scale);
      queries.addWeighted(scores, values);
    }

    EIGEN_GPU_NO_UNROLL
    for (Index first_key = open_tiles * Tile::kRows; first_key < seen; first_key += Tile::kRows) {
      awaitCopiesToShared();
      fill(values, task.v, first_key, seen, shape.value_depth);
      auto scores = queries.productsWith(keys);
      awaitCopiesToShared();
      if (first_key + Tile::kRows < seen) fill(keys, task.k, first_key + Tile::kRows, seen, shape.depth);

      const bool hides = task.mask.data != nullptr || first_key + Tile::kRows > shape.keysSeenBy(first_query);
      if (hides || !is_plain) {
        forEachConstant<2>([&](int which) {
          const Index query = smaller(first_query + Queries::ownQuery(which), shape.queries - 1);
          const auto visible = static_cast<int>(clampTo<Index>(shape.keysSeenBy(query) - first_key, 0, Tile::kRows));
          const auto forEachScore = [&](const auto& change) {
            forEachConstant<Tile::kRows / 4>([&](int i) {
              float& score = scores[i / 2][2 * which + i % 2];
              score =
                  Queries::ownColumn(i / 2, i) < visible ? change(score, Queries::ownColumn(i / 2, i)) : shape.hidden();
            });
          };
          if (is_plain) return forEachScore([](float score, int /*key*/) { return score; });
          forEachScore([&](float score, int key) {
            return shape.masked(score, task.maskAt(batch, head, query, first_key + key));
          });
        });
      }
      queries.exponentiate(scores, is_plain ? shape.scale : 1);
      if (hides && values.holdsNonFinite()) {
        queries.addWeightedSkippingZeros(scores, values);
      } else {
        queries.addWeighted(scores, values);
      }
    }
    queries.write(task.output.of(batch, head) + task.output.offsetOf(first_query, 0), task.output.strides,
                  shape.queries - first_query, shape.value_depth);
    __syncthreads();
  }
}

template <typename T, typename Mask>
using TensorCoreKernel = decltype(&attendOnTensorCores<64, false, T, Mask>);

// Null for a greater depth, or where it was built without tensor cores.
template <bool Mends, typename T, typename Mask>
TensorCoreKernel<T, Mask> tensorCoreKernelFor(const Queue& queue, const AttentionTask<T, Mask>& task) {
  const Index depth = larger(task.shape.depth, task.shape.value_depth);
  TensorCoreKernel<T, Mask> kernel = attendOnTensorCores<64, Mends, T, Mask>;
  if (depth > 64) kernel = attendOnTensorCores<128, Mends, T, Mask>;
  return depth <= 128 && queue.hasTensorCores(kernel) ? kernel : nullptr;
}

template <typename T, typename Mask>
void queueOnTensorCores(Queue& queue, const AttentionTask<T, Mask>& task, TensorCoreKernel<T, Mask> attendOnTensorCores,
                        const char* what) {
  const AttentionShape<float>& shape = task.shape;
  const Index query_tiles = divideUp(shape.queries, kQueriesPerBlock), blocks = shape.batch * shape.heads * query_tiles;
  queue.log(what, shape.queries, "queries", shape.keys, "keys", blocks, "blocks");
  EIGEN_GPU_LAUNCH(queue, attendOnTensorCores, {blocks, kMatrixThreads}, DependentLaunch(), task,
                   FastDivisor(query_tiles), FastDivisor(shape.heads), task.hasWholePackets());
}

}  // namespace Eigen::internal::gpu
