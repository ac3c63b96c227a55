// What every kernel of attention is told. Each keeps a running maximum and sum for a query (an online softmax), so no
// scores reach memory.
#pragma once

#include "../../Expr/Loader.h"
#include "../../Kernels/Queue.h"
#include "../../Primitives/Block/GroupReduce.h"
#include "AttentionOp.h"

namespace Eigen::internal::gpu {

// Chosen on an H200.
struct AttentionPolicy {
  // Up to so many queries, as in decoding, would leave most of a tile empty, so each goes through the keys by itself.
  static constexpr Index kMostSingleQueries = 4;
  static constexpr int kKeysInFlight = 4;
  static constexpr int kResidentSingleQueries = 3;

  // Keys are split among idle multiprocessors if there are so many batches of them, to outweigh a second kernel. They
  // are also split into so many blocks for each, which then end together, while a split still has so many batches.
  static constexpr Index kFewestBatchesToSplit = 3;
  static constexpr int kSplitsPerMultiprocessor = 16;
  static constexpr Index kFewestBatchesPerSplit = 4;
  static constexpr Index kMostSplits = 64;

  // Warps that share the tiles of keys and values, for their tensor cores.
  static constexpr int kMatrixWarps = 4;
  static constexpr int kKeysPerTile = 64;

  // Products of a query's element and a key's, for each multiprocessor. With fewer than the first, cuDNN saves only
  // microseconds. With the second, a model's layers save the 45 ms that it takes on an H100 to plan a new shape.
  static constexpr double kFewestTermsForLibrary = 1 << 21;
  static constexpr double kFewestTermsForAnyShape = 1U << 31;
  static constexpr Index kRoundLength = 64;

  // Fewer queries or keys leave most of its tiles empty.
  static constexpr Index kShortestForLibrary = 128;
};

template <typename Real>
using LargestScore = Reduce<Extreme<true, false, Real>, Real, Real>;

template <typename T, typename Mask>
struct AttentionTask {
  using Real = Working<T>;
  static constexpr int kPacket = packetLengthFor(sizeof(T));

  EIGEN_GPU_DEVICE Real maskAt(Index batch, Index head, Index query, Index key) const {
    return mask.data != nullptr ? static_cast<Real>(mask.of(batch, head)[mask.offsetOf(query, key)]) : 0;
  }

  static EIGEN_GPU_DEVICE Real exponential(Real x) { return kIsNarrowFloat<T> ? quickExp(x) : std::exp(x); }

  // Whether the rows of all inputs are whole, aligned packets. It changes how they are read, and no result.
  bool hasWholePackets() const {
    const auto isWhole = [](const HeadMatrices<const T>& x, Index depth) {
      return isWideAligned(x.data) && x.strides[3] == 1 &&
             (depth | x.strides[0] | x.strides[1] | x.strides[2]) % kPacket == 0;
    };
    return isWhole(q, shape.depth) && isWhole(k, shape.depth) && isWhole(v, shape.value_depth);
  }

  // The first `count` elements of a packet, which may be none or more than all, and then zeros.
  static EIGEN_GPU_DEVICE Words<kWideBytes> readPacket(const T* first, Index stride, Index count, bool whole) {
    if (count <= 0) return {};
    if (whole) return loadAligned<Words<kWideBytes>>(first);
    Pack<T, kPacket> values;
    forEachConstant<kPacket>([&](int i) { values[i] = i < count ? first[i * stride] : static_cast<T>(0.f); });
    return copyBits<Words<kWideBytes>>(values);
  }

  AttentionShape<Real> shape;
  HeadMatrices<const T> q, k, v;
  HeadMatrices<const Mask> mask;  // its data may be null
  HeadMatrices<T> output;
};

}  // namespace Eigen::internal::gpu
