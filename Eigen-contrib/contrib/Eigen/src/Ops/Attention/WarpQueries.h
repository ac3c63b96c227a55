// What a warp does with its queries on tensor cores, and the tiles in shared memory that it reads.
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

  // A whole tile of aligned packets. `own` is this thread's first, and rows lie `stride` apart.
  EIGEN_GPU_DEVICE void startCopying(const T* own, Index stride) {
    forEachConstant<kRows / kRowsAtOnce>([&](int n) {
      startCopyToShared<kWideBytes>(&packets[ownRow(n)][ownPacket()], own + Index{n} * kRowsAtOnce * stride);
    });
  }

  // The rows have arrived after awaitCopiesToShared().
  EIGEN_GPU_DEVICE void startFilling(const T* first, const Shape<4>& strides, Index rows, Index depth, bool whole) {
    const int column = ownPacket() * 8, inside = column < depth ? static_cast<int>(smaller<Index>(rows, kRows)) : 0;
    first += ownRow(0) * strides[2] + column * strides[3];
    if (whole && inside == kRows) return startCopying(first, strides[2]);
    EIGEN_GPU_NO_UNROLL
    for (int n = 0; n < kRows / kRowsAtOnce; ++n) {
      void* to = &packets[ownRow(n)][ownPacket()];
      const T* from = first + Index{n} * kRowsAtOnce * strides[2];
      const Index count = ownRow(n) < inside ? depth - column : 0;
      whole&& count > 0 ? startCopyToShared<kWideBytes>(to, from)
                        : storeAligned(to, AttentionTask<T, T>::readPacket(from, strides[3], count, false));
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

  // Turns scores into weights, and scales the results so far to match. The factor is positive, and the same each time.
  // It comes after the subtraction, which is then exact for the largest score.
  EIGEN_GPU_DEVICE void exponentiate(Scores& scores, float factor) {
    constexpr float kLog2OfE = 1.44269504F;
    const float to_exponent = smaller(factor * kLog2OfE, (std::numeric_limits<float>::max)());
    forEachConstant<2>([&](int which) {
      float highest = largest_[which];
      forEachOf(scores, which, [&](float score) { highest = std::fmax(highest, score); });
      for (int distance = 1; distance < 4; distance *= 2) highest = std::fmax(highest, ofOtherLane(highest, distance));
      const float base = Shapes::baseOf(highest);
      if (anyInWarp(highest != largest_[which])) {
        const float shrink = quickExp2((largest_[which] - base) * to_exponent);
        largest_[which] = highest;
        totals_[which] *= shrink;
        forEachOf(results_, which, [&](float& result) { result *= shrink; });
      }
      forEachOf(scores, which,
                [&](float& score) { totals_[which] += score = quickExp2((score - base) * to_exponent); });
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
      const auto wordAt = [&](int n) {
        return Core::roundToWord(results_[n][2 * which] * factor, results_[n][2 * which + 1] * factor);
      };
      T* own = first + ownQuery(which) * strides[2] + ownColumn(0, 0) * strides[3];
      const auto left = static_cast<int>(width) - ownColumn(0, 0);
      if (strides[3] == 1 && width % 2 == 0 && misalignment(own, sizeof(std::uint32_t)) == 0) {
        forEachConstant<Depth / 8>([&](int n) {
          if (8 * n < left) storeAligned(own + Index{8} * n, wordAt(n));
        });
      } else {
        forEachConstant<Depth / 4>([&](int i) {
          const int column = i / 2 * 8 + i % 2;
          if (column < left) own[column * strides[3]] = elementOf<T>(Words<4>{{wordAt(i / 2)}}, i % 2);
        });
      }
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

}  // namespace Eigen::internal::gpu
