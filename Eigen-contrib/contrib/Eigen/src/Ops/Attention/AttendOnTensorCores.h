// Attention of 16-bit types on tensor cores, by the method of FlashAttention-2. A warp keeps 16 queries and their
// results in registers. The block loads a tile of values while it scores the keys, and the next keys while it weighs
// the values.
#pragma once

#include "../../Runtime/Vendor/AsyncCopy.h"
#include "../../Runtime/Vendor/TensorCores.h"
#include "AttentionTask.h"

namespace Eigen::internal::gpu {

constexpr int kMatrixThreads = AttentionPolicy::kMatrixWarps * kMatrixLanes;
constexpr int kQueriesPerWarp = 16;
constexpr int kQueriesPerBlock = AttentionPolicy::kMatrixWarps * kQueriesPerWarp;

template <typename T>
using TensorCoreFor = TensorCore<T, std::is_same_v<T, bfloat16>>;

// Rows of queries, keys or values in shared memory, with zeros around them.
template <typename T, int Depth>
struct HeadTile {
  static constexpr int kRows = AttentionPolicy::kKeysPerTile;
  static constexpr int kAcross = Depth / 8;
  static constexpr int kRowsAtOnce = kMatrixThreads / kAcross;
  static_assert(kRows == kQueriesPerBlock);

  static EIGEN_GPU_DEVICE int ownRow(int n) { return static_cast<int>(threadIdx.x) / kAcross + n * kRowsAtOnce; }
  static EIGEN_GPU_DEVICE int ownPacket() { return static_cast<int>(threadIdx.x) % kAcross; }

  // They have arrived after awaitCopiesToShared().
  EIGEN_GPU_DEVICE void startFilling(const T* first, const Shape<4>& strides, Index rows, Index depth, bool whole) {
    const int column = ownPacket() * 8, inside = column < depth ? static_cast<int>(smaller<Index>(rows, kRows)) : 0;
    first += ownRow(0) * strides[2] + column * strides[3];
    if (whole && inside == kRows) {
      return forEachConstant<kRows / kRowsAtOnce>([&](int n) {
        startCopyToShared<kWideBytes>(&packets[ownRow(n)][ownPacket()], first + Index{n} * kRowsAtOnce * strides[2]);
      });
    }
    if (whole) {
      forEachConstant<kRows / kRowsAtOnce>([&](int n) {
        void* to = &packets[ownRow(n)][ownPacket()];
        ownRow(n) < inside ? startCopyToShared<kWideBytes>(to, first + Index{n} * kRowsAtOnce * strides[2])
                           : storeAligned(to, Words<kWideBytes>{});
      });
      return;
    }
    EIGEN_GPU_NO_UNROLL
    for (int n = 0; n < kRows / kRowsAtOnce; ++n) {
      storeAligned(&packets[ownRow(n)][ownPacket()],
                   AttentionTask<T, T>::readPacket(first + Index{n} * kRowsAtOnce * strides[2], strides[3],
                                                   ownRow(n) < inside ? depth - column : 0, false));
    }
  }

  // Every thread of the block calls it.
  EIGEN_GPU_DEVICE bool holdsNonFinite() const {
    bool found = false;
    forEachConstant<kRows / kRowsAtOnce>([&](int n) {
      const auto words = loadAligned<Words<kWideBytes>>(&packets[ownRow(n)][ownPacket()]);
      forEachConstant<4>([&](int i) { found |= TensorCoreFor<T>::holdsNonFinite(words[i]); });
    });
    return __syncthreads_or(found ? 1 : 0) != 0;
  }

  // The four matrices of a square of 16, which is counted in such squares. They go down first, or else across.
  template <bool DownFirst, bool Transposed>
  EIGEN_GPU_DEVICE Words<kWideBytes> square(int down, int across) const {
    const int lane = static_cast<int>(threadIdx.x) % kMatrixLanes, first = lane / 8 % 2, second = lane / 16;
    Words<kWideBytes> words{};
    loadMatrices<Transposed>(
        words.items,
        &packets[16 * down + lane % 8 + 8 * (DownFirst ? first : second)][2 * across + (DownFirst ? second : first)]);
    return words;
  }

  Words<kWideBytes> packets[kRows][kAcross + 1];  // the spare packet gives eight rows different banks
};

// A warp's queries. A lane has two of them, eight apart, and of every eight keys or columns it has two adjacent ones.
template <typename T, int Depth>
class WarpQueries {
  using Core = TensorCoreFor<T>;
  using Tile = HeadTile<T, Depth>;
  using Shapes = AttentionShape<float>;

 public:
  using Scores = Pack<Pack<float, 4>, Tile::kRows / 8>;

  EIGEN_GPU_DEVICE explicit WarpQueries(const Tile& queries) {
    const int warp = static_cast<int>(threadIdx.x) / kMatrixLanes;
    forEachConstant<Depth / 16>([&](int d) { queries_[d] = queries.template square<true, false>(warp, d); });
  }

  // In the block's tile.
  static EIGEN_GPU_DEVICE int ownQuery(int which) {
    const int thread = static_cast<int>(threadIdx.x);
    return thread / kMatrixLanes * kQueriesPerWarp + thread % kMatrixLanes / 4 + 8 * which;
  }
  static EIGEN_GPU_DEVICE int ownColumn(int eighth, int i) {
    return 8 * eighth + static_cast<int>(threadIdx.x) % 4 * 2 + i % 2;
  }

  EIGEN_GPU_DEVICE Scores productsWith(const Tile& keys) const {
    Scores products{};
    forEachConstant<Depth / 16>([&](int d) {
      forEachConstant<Tile::kRows / 16>([&](int n) {
        const auto b = keys.template square<false, false>(n, d);
        Core::multiplyAdd(products[2 * n].items, queries_[d].items, b[0], b[1]);
        Core::multiplyAdd(products[2 * n + 1].items, queries_[d].items, b[2], b[3]);
      });
    });
    return products;
  }

  // Turns scores, times a positive factor, into weights, and scales the results so far to match.
  EIGEN_GPU_DEVICE void exponentiate(Scores& scores, float factor) {
    forEachConstant<2>([&](int which) {
      float highest = Shapes::hidden();
      forEachOf(scores, which, [&](float score) { highest = std::fmax(highest, score); });
      for (int distance = 1; distance < 4; distance *= 2) highest = std::fmax(highest, ofOtherLane(highest, distance));
      highest = std::fmax(highest * factor, largest_[which]);
      const float base = Shapes::baseOf(highest), shrink = quickExp(largest_[which] - base);
      largest_[which] = highest;
      totals_[which] *= shrink;
      forEachOf(results_, which, [&](float& result) { result *= shrink; });
      forEachOf(scores, which, [&](float& score) { totals_[which] += score = quickExp(score * factor - base); });
    });
  }

  EIGEN_GPU_DEVICE void addWeighted(const Scores& weights, const Tile& values) {
    forEachConstant<Tile::kRows / 16>([&](int n) {
      Words<kWideBytes> a;
      forEachConstant<4>([&](int i) {
        const Pack<float, 4>& four = weights[2 * n + i / 2];
        a[i] = Core::roundToWord(four[i % 2 * 2], four[i % 2 * 2 + 1]);
      });
      forEachConstant<Depth / 16>([&](int d) {
        const auto b = values.template square<true, true>(n, d);
        Core::multiplyAdd(results_[2 * d].items, a.items, b[0], b[1]);
        Core::multiplyAdd(results_[2 * d + 1].items, a.items, b[2], b[3]);
      });
    });
  }

  // The same without tensor cores, which would make NaN of a hidden key's zero times a value that is not finite.
  EIGEN_GPU_DEVICE void addWeightedSkippingZeros(Scores weights, const Tile& values) {
    const int quarter = static_cast<int>(threadIdx.x) % 4;
    EIGEN_GPU_NO_UNROLL
    for (int key = 0; key < Tile::kRows; ++key) {
      forEachConstant<2>([&](int which) {
        const float own = key % 2 == 0 ? weights[0][2 * which] : weights[0][2 * which + 1];
        const float weight = ofOtherLane(own, quarter ^ (key % 8 / 2));
        if (weight == 0) return;
        forEachConstant<Depth / 4>([&](int i) {
          const Words<4> pair{{values.packets[key][i / 2][quarter]}};
          results_[i / 2][2 * which + i % 2] += weight * static_cast<float>(elementOf<T>(pair, i % 2));
        });
      });
      if (key % 8 == 7) forEachConstant<Scores::kSize - 1>([&](int n) { weights[n] = weights[n + 1]; });
    }
  }

  // `first` is where the block's results start.
  EIGEN_GPU_DEVICE void write(T* first, const Shape<4>& strides, Index queries, Index width) const {
    forEachConstant<2>([&](int which) {
      float total = totals_[which];
      for (int distance = 1; distance < 4; distance *= 2) total += ofOtherLane(total, distance);
      if (ownQuery(which) >= queries) return;
      const float factor = total == 0 ? 0 : 1 / total;
      forEachConstant<Depth / 8>([&](int n) {
        const auto pair = copyBits<Pack<T, 2>>(
            Core::roundToWord(results_[n][2 * which] * factor, results_[n][2 * which + 1] * factor));
        T* to = first + ownQuery(which) * strides[2] + ownColumn(n, 0) * strides[3];
        if (strides[3] == 1 && ownColumn(n, 1) < width) return storePacket(to, pair);
        forEachConstant<2>([&](int i) {
          if (ownColumn(n, i) < width) to[i * strides[3]] = pair[i];
        });
      });
    });
  }

 private:
  // Of the lane whose number differs from this one's in these bits.
  static EIGEN_GPU_DEVICE float ofOtherLane(float own, int bits) {
    const int lane = static_cast<int>(threadIdx.x) % warpLanes();
    return copyBits<float>(shuffleWordFrom(copyBits<std::uint32_t>(own), lane ^ bits));
  }

  template <typename Held, typename Visit>
  static EIGEN_GPU_DEVICE void forEachOf(Held& held, int which, const Visit& visit) {
    forEachConstant<2 * Held::kSize>([&](int i) { visit(held[i / 2][2 * which + i % 2]); });
  }

  Pack<Words<kWideBytes>, Depth / 16> queries_;
  Pack<Pack<float, 4>, Depth / 8> results_{};
  Pack<float, 2> largest_{{Shapes::hidden(), Shapes::hidden()}};
  Pack<float, 2> totals_{};  // of this lane's own keys
};

template <int Depth, typename T, typename Mask>
__global__ void __launch_bounds__(kMatrixThreads, residencyBound(Depth == 64 ? 4 : 3, kMatrixThreads))
    attendOnTensorCores(DependentLaunch /*launch*/, EIGEN_GPU_IN_PLACE AttentionTask<T, Mask> task, Index query_tiles,
                        bool whole) {
  using Tile = HeadTile<T, Depth>;
  using Queries = WarpQueries<T, Depth>;
  admitLaterWork();
  auto& tiles = kernelShared<Pack<Tile, 2>, Mask>();
  Tile &keys = tiles[0], &values = tiles[1];
  const AttentionShape<float>& shape = task.shape;
  const Index heads = shape.batch * shape.heads;
  awaitEarlierWork();

  for (Index turn = blockIdx.x; turn < heads * query_tiles; turn += gridDim.x) {
    // A head's blocks run together and share its keys in the cache. Its last queries see the most, and so go first.
    const Index batch = turn / query_tiles / shape.heads, head = turn / query_tiles % shape.heads;
    const Index first_query = (query_tiles - 1 - turn % query_tiles) * kQueriesPerBlock;
    const Index seen = shape.keysSeenBy(first_query + kQueriesPerBlock - 1);
    const auto fill = [&](Tile& tile, const HeadMatrices<const T>& x, Index first, Index end, Index depth) {
      tile.startFilling(x.of(batch, head) + x.offsetOf(first, 0), x.strides, end - first, depth, whole);
    };
    fill(values, task.q, first_query, shape.queries, shape.depth);
    fill(keys, task.k, 0, seen, shape.depth);
    awaitCopiesToShared();
    Queries queries(values);

    EIGEN_GPU_NO_UNROLL
    for (Index first_key = 0; first_key < seen; first_key += Tile::kRows) {
      awaitCopiesToShared();
      fill(values, task.v, first_key, seen, shape.value_depth);
      auto scores = queries.productsWith(keys);
      awaitCopiesToShared();
      if (first_key + Tile::kRows < seen) fill(keys, task.k, first_key + Tile::kRows, seen, shape.depth);

      const bool hides = task.mask.data != nullptr || first_key + Tile::kRows > shape.keysSeenBy(first_query);
      const bool is_plain = task.mask.data == nullptr && shape.scale > 0;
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

// Returns false, having queued nothing, for a greater depth, or where the kernel was built without tensor cores.
template <int Depth, typename T, typename Mask>
bool tryTensorCores(Queue& queue, const AttentionTask<T, Mask>& task) {
  auto* const attendOnTensorCores = gpu::attendOnTensorCores<Depth, T, Mask>;
  const AttentionShape<float>& shape = task.shape;
  if (larger(shape.depth, shape.value_depth) > Depth || !queue.hasTensorCores(attendOnTensorCores)) return false;
  const Index query_tiles = divideUp(shape.queries, kQueriesPerBlock), blocks = shape.batch * shape.heads * query_tiles;
  queue.log("attention on tensor cores", shape.queries, "queries", shape.keys, "keys", blocks, "blocks");
  queue.then([&] {
    return LAUNCH_GPU_KERNEL(attendOnTensorCores, queue.blocksFor(blocks), kMatrixThreads, 0, queue.device(),
                             DependentLaunch(), task, query_tiles, task.hasWholePackets());
  });
  return true;
}

}  // namespace Eigen::internal::gpu
