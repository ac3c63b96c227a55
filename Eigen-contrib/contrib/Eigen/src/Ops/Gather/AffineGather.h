// gather and takeAlongAxis in an expression that has a CommonShape, where their source is a tensor in memory.
#pragma once

#include "../../Kernels/AffineElementwise.h"
#include "GatherLoader.h"

namespace Eigen::internal::gpu {

template <typename T, typename Indices>
struct AffineGather {
  using Scalar = T;
  static constexpr std::size_t kWidest = sizeof(T);
  static constexpr int kStreams = 1;
  static constexpr Reads kReads = Reads::Anywhere;

  auto operands() const { return referencesTo(lines, indices); }
  auto fields() const { return referencesTo(step, extent); }

  template <typename Values, int Picks>
  struct Fetched {
    Values values;
    Pack<typename Indices::Scalar, Picks> picked;
    bool in_range;
  };

  // A packet has one index.
  template <int N, typename AnyPiece>
  EIGEN_GPU_DEVICE auto fetch(const AnyPiece& piece) const {
    constexpr int kPicks = AnyPiece::placesOf(N);
    const auto picks = indices.template fetch<kPicks>(piece);
    const int first = lines.distance.ofFirst(piece);
    Fetched<decltype(lines.template fetch<N>(piece)), kPicks> fetched{{}, {}, true};
    forEachConstant<kPicks>([&](int k) {
      if (!piece.holds(k)) return;
      const auto index = fetched.picked[k] = indices.get(picks, 0, k);
      const bool exists = isIndexInto(index, extent);
      const auto offset = static_cast<int>(static_cast<unsigned>(piece.offsetOf(k, first, lines.distance)) +
                                           static_cast<unsigned>(+index) * step);
      fetched.in_range &= exists;
      if constexpr (AnyPiece::kInPackets) {
        fetched.values = lines.template fetchAt<N>(offset, piece, exists);
      } else if (exists) {
        fetched.values[k] = lines.data[offset];
      }
    });
    if (piece.met_bad_index != nullptr) *piece.met_bad_index |= !fetched.in_range, fetched.in_range = true;
    return fetched;
  }

  template <typename Values, int Picks>
  EIGEN_GPU_DEVICE T get(const Fetched<Values, Picks>& fetched, int u, int k) const {
    if (!fetched.in_range) reportIndex(fetched.picked[k % Picks], extent, call);
    return lines.get(fetched.values, u, k);
  }

  AffineLoader<T, AffineDistance> lines;  // the elements that an index of zero would give
  Indices indices;
  unsigned step;
  Index extent;
  const Place* call;
};

template <typename T, typename Indices, typename Geometry>
struct IsAffine<GatherLoader<DenseLoader<T>, Indices, Geometry>> : std::true_type {};

template <typename Source, typename Indices, typename Geometry>
struct IsGather<GatherLoader<Source, Indices, Geometry>> : std::true_type {};

struct GatherIndices {
  AffineIndex line, pick;
  Index step;
};

inline GatherIndices throughGather(const GatherGeometry& geometry, const AffineIndex& index, CommonShape& shape) {
  const Index inner = geometry.inner.divisor();
  const MapAxis lines[] = {{geometry.inner, 1}, {geometry.picks, 0}, {{}, geometry.extent * inner}};
  const MapAxis picks[] = {{geometry.inner, 0}, {geometry.picks, 1}, {{}, 0}};
  return {shape.through(lines, 3, 0, index), shape.through(picks, 3, 0, index), inner};
}

template <int Rank>
GatherIndices throughGather(const AlongAxisGeometry<Rank>& geometry, const AffineIndex& index, CommonShape& shape) {
  return {shape.through(geometry.line_start, index), shape.through(geometry.picks, index), geometry.step};
}

template <typename T, typename Indices, typename Geometry>
auto affine(const GatherLoader<DenseLoader<T>, Indices, Geometry>& gather, const AffineIndex& index,
            CommonShape& shape) {
  const auto [line, pick, step] = throughGather(gather.geometry, index, shape);
  if (gather.source.size > kLargestNarrowIndex) shape.refuse();
  if (pick.strides[0] != 0) shape.ruleOutPackets();
  shape.noteArray(gather.source.data, sizeof(T), line, step);
  return AffineGather<T, decltype(affine(gather.indices, pick, shape))>{
      affine(gather.source, line, shape), affine(gather.indices, pick, shape), static_cast<unsigned>(step),
      gather.geometry.extent, gather.call};
}

}  // namespace Eigen::internal::gpu
