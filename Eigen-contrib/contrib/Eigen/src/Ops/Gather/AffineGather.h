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

  template <int N>
  struct Fetched {
    typename AffineLoader<T>::template Fetched<N> values;
    Pack<typename Indices::Scalar, N> picked;
    bool in_range;
  };

  template <int N, typename AnyPiece>
  EIGEN_GPU_DEVICE Fetched<N> fetch(const AnyPiece& piece) const {
    constexpr int kPart = kWidePart<T, N>;
    const T* first = lines.data + lines.distance.ofFirst(piece);
    Fetched<N> fetched{{}, {}, true};
    if (N > 1 && std::is_same_v<AnyPiece, Piece> && one_index_a_row) {
      const auto index = indices.get(indices.template fetch<1>(piece), 0, 0);
      forEachConstant<N>([&](int k) { fetched.picked[k] = index; });
      fetched.in_range = isIndexInto(index, extent);
      if (fetched.in_range)
        fetched.values = lines.template fetchFrom<N>(first + static_cast<Index>(+index) * step, piece);
      return fetched;
    }
    const auto picks = indices.template fetch<N>(piece);
    Pack<Pack<T, kPart>, N / kPart> values{};
    forEachConstant<N>([&](int k) {
      if (!piece.holds(k)) return;
      const auto index = fetched.picked[k] = indices.get(picks, 0, k);
      fetched.in_range &= isIndexInto(index, extent);
      if (isIndexInto(index, extent))
        values[k / kPart][k % kPart] = first[Index{k} * lines.distance.step(piece) + static_cast<Index>(+index) * step];
    });
    forEachConstant<N / kPart>([&](int i) { fetched.values[i] = HeldPacket<T, kPart>::of(values[i]); });
    return fetched;
  }

  template <int N>
  EIGEN_GPU_DEVICE T get(const Fetched<N>& fetched, int u, int k) const {
    if (!fetched.in_range) reportIndex(fetched.picked[k], extent, call);
    return lines.get(fetched.values, u, k);
  }

  AffineLoader<T> lines;  // the elements that an index of zero would give
  Indices indices;
  Index step, extent;
  const Place* call;
  bool one_index_a_row;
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
  constexpr int kCostOfScatteredReads = 4;  // in aligned packets, which they are worth giving up
  const auto [line, pick, step] = throughGather(gather.geometry, index, shape);
  AffineLoader<T> lines = affine(gather.source, line, shape);
  lines.wide &= step * sizeof(T) % kWideBytes == 0;
  if (pick.strides[0] != 0) shape.voteAgainstPackets(kCostOfScatteredReads);
  return AffineGather<T, decltype(affine(gather.indices, pick, shape))>{
      lines, affine(gather.indices, pick, shape), step, gather.geometry.extent, gather.call, pick.strides[0] == 0};
}

}  // namespace Eigen::internal::gpu
