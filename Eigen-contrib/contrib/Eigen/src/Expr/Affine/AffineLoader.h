// affine(loader, index, shape) rewrites a loader that is read at `index` into one that reads pieces. The views are gone
// from it: each leaf has its own strides. A node that can be rewritten so overloads it, and specialises IsAffine.
#pragma once

#include "../Epilogue.h"
#include "../SplicedLoader.h"
#include "../ViewLoader.h"
#include "Piece.h"

namespace Eigen::internal::gpu {

template <typename Node>
inline constexpr bool kIgnoresIndex = false;
template <typename T>
inline constexpr bool kIgnoresIndex<FillLoader<T>> = true;
template <typename T>
inline constexpr bool kIgnoresIndex<ScalarLoader<T>> = true;
template <typename T>
inline constexpr bool kIgnoresIndex<EpilogueInput<T>> = true;

template <typename Node>
struct IsAffine : std::bool_constant<IsMap<Node>::value || kIgnoresIndex<Node>> {};

template <typename Node>
struct IsNotAffine : std::negation<IsAffine<Node>> {};

template <typename Loader>
constexpr bool kHasAffineForm = kCountIn<IsNotAffine, AnyNode, Loader> == 0;

template <typename Loader>
using AffineForm = decltype(affine(std::declval<const Loader&>(), OwnIndex(), std::declval<CommonShape&>()));

template <typename Node>
struct IsGather : std::false_type {};

template <int N, typename Loader, typename Fetched, typename AnyPiece>
EIGEN_GPU_DEVICE Pack<typename Loader::Scalar, N> elementsOf(const Loader& loader, const Fetched& fetched,
                                                             const AnyPiece& piece) {
  auto values = Pack<typename Loader::Scalar, N>();
  forEachConstant<N>([&](int k) {
    if (piece.holds(k)) values[k] = loader.get(fetched, 0, k);
  });
  return values;
}

// The elements of a piece that one wide access moves.
template <typename T, int N>
constexpr int kWidePart = smaller(N, packetLengthFor(sizeof(T)));

template <typename T, typename Distance>
struct AffineLoader {
  using Scalar = T;
  static constexpr std::size_t kWidest = sizeof(T);
  static constexpr int kStreams = 1;

  auto fields() const { return referencesTo(data, distance); }

  template <int N>
  struct Packet {
    Pack<HeldPacket<T, kWidePart<T, N>>, N / kWidePart<T, N>> parts;
    T repeated;  // in place of those, if the array is broadcast along the row
    bool is_contiguous;
  };

  template <int N, typename AnyPiece>
  EIGEN_GPU_DEVICE auto fetch(const AnyPiece& piece) const {
    return fetchAt<N>(distance.ofFirst(piece), piece, true);
  }

  // Gives zeros unless it `exists`.
  template <int N, typename AnyPiece>
  EIGEN_GPU_DEVICE auto fetchAt(int offset, const AnyPiece& piece, bool exists) const {
    constexpr int kPart = kWidePart<T, N>;
    if constexpr (AnyPiece::kInPackets && kMovesAsWords<T, kPart>) {
      const T* first = data + offset;
      using Part = HeldPacket<T, kPart>;
      Packet<N> packet{};
      const bool reads = exists && piece.holds(0), repeats = !piece.is_contiguous && distance.alongRow() == 0;
      packet.is_contiguous = piece.is_contiguous;
      forEachConstant<N / kPart>([&](int i) {
        if (reads && !repeats) packet.parts[i] = copyBits<Part>(loadAligned<Words<sizeof(Part)>>(first + i * kPart));
      });
      if (reads && repeats) packet.repeated = *first;
      return packet;
    } else {
      Pack<T, N> values{};
      forEachConstant<N>([&](int k) {
        if (piece.leaves_gaps && exists) leaveUnspecified(values[k]);
        if (exists && piece.holds(k)) values[k] = data[piece.offsetOf(k, offset, distance)];
      });
      return values;
    }
  }

  template <int N>
  EIGEN_GPU_DEVICE T get(const Packet<N>& packet, int /*u*/, int k) const {
    constexpr int kPart = kWidePart<T, N>;
    Pack<T, kPart> copies;
    forEachConstant<kPart>([&](int i) { copies[i] = packet.repeated; });
    auto part = packet.parts[k / kPart];
    if (!packet.is_contiguous && distance.alongRow() == 0) part = HeldPacket<T, kPart>::of(copies);
    return part[k % kPart];
  }

  template <int N>
  EIGEN_GPU_DEVICE T get(const Pack<T, N>& values, int /*u*/, int k) const {
    return values[k];
  }

  const T* data;
  Distance distance;
};

template <typename T>
struct IsAffine<DenseLoader<T>> : std::true_type {};

template <typename T, typename AnyIndex>
AffineLoader<T, DistanceOf<AnyIndex>> affine(const DenseLoader<T>& dense, const AnyIndex& index, CommonShape& shape) {
  shape.noteArray(dense.data, sizeof(T), index);
  return {shape.fits() ? dense.data + index.origin : nullptr, {index, shape}};
}

template <typename Distance>
struct AffineIndexLoader {
  using Scalar = Index;
  static constexpr std::size_t kWidest = 1;
  static constexpr int kStreams = 0;

  auto fields() const { return referencesTo(origin, distance); }

  template <int N, typename AnyPiece>
  EIGEN_GPU_DEVICE Pack<int, 2> fetch(AnyPiece piece) const {
    piece.is_contiguous = false;  // that is known only of arrays
    return {{distance.ofFirst(piece), distance.alongRow() * piece.spacing}};
  }
  EIGEN_GPU_DEVICE Index get(const Pack<int, 2>& line, int /*u*/, int k) const {
    return origin + (line[0] + k * line[1]);
  }

  Index origin;
  Distance distance;
};

template <>
struct IsAffine<IndexLoader> : std::true_type {};

template <typename AnyIndex>
AffineIndexLoader<DistanceOf<AnyIndex>> affine(const IndexLoader& /*own*/, const AnyIndex& index, CommonShape& shape) {
  return {index.origin, {index, shape}};
}

template <typename Leaf, typename = std::enable_if_t<kIgnoresIndex<Leaf>>>
Leaf affine(const Leaf& leaf, const AffineIndex& /*index*/, CommonShape& /*shape*/) {
  return leaf;
}

template <typename Result, typename Functor, typename... Operands, typename AnyIndex>
auto affine(const MapLoader<Result, Functor, Operands...>& map, const AnyIndex& index, CommonShape& shape) {
  return mapOperands(map, [&](const auto& operand) { return affine(operand, index, shape); });
}

template <typename Operand, int Capacity>
struct IsAffine<ViewLoader<Operand, Capacity>> : std::true_type {};

template <typename Operand, int Capacity>
auto affine(const ViewLoader<Operand, Capacity>& view, const AffineIndex& index, CommonShape& shape) {
  return affine(view.operand, shape.through(view.map, index), shape);
}

// Its operand within a box of the coordinates, and around that a constant, or another such box.
template <typename T, typename Operand, typename Around>
struct BoxLoader {
  using Scalar = T;
  static constexpr std::size_t kWidest = larger(Operand::kWidest, Around::kWidest);
  static constexpr int kStreams = larger(Operand::kStreams, Around::kStreams);
  static constexpr Reads kReads = Reads::Anywhere;

  auto operands() const { return referencesTo(operand, around); }
  auto fields() const { return referencesTo(corner, extents); }

  template <typename Inner, typename Outer, bool InPackets>
  struct Fetched {
    Inner inside;
    Outer outside;
    PartialPiece<InPackets> piece;
  };

  // The box of a pad within another lies inside the other's.
  template <int N, bool InPackets>
  EIGEN_GPU_DEVICE auto fetch(const Piece<InPackets>& piece) const {
    PartialPiece<InPackets> part{piece, 0};
    forEachConstant<Piece<InPackets>::placesOf(N)>([&](int k) {
      part.mask |=
          piece.coordinates[0] + static_cast<std::uint32_t>(k * piece.spacing) - corner[0] < extents[0] ? 1U << k : 0;
    });
    forEachConstant<kAffineAxes - 1>([&](int i) {
      if (piece.coordinate(i + 1) - corner[i + 1] >= extents[i + 1]) part.mask = 0;
    });
    using Both =
        Fetched<decltype(operand.template fetch<N>(part)), decltype(around.template fetch<N>(piece)), InPackets>;
    return Both{operand.template fetch<N>(part), around.template fetch<N>(piece), part};
  }

  template <typename Inner, typename Outer, bool InPackets>
  EIGEN_GPU_DEVICE T get(const Fetched<Inner, Outer, InPackets>& fetched, int u, int k) const {
    return fetched.piece.holds(k) ? static_cast<T>(operand.get(fetched.inside, u, k))
                                  : around.get(fetched.outside, u, k);
  }

  Operand operand;
  Around around;
  Pack<std::uint32_t, kAffineAxes> corner, extents;
};

// `operand` is read at `index`, within its box.
template <typename T, typename Operand, typename Around>
auto boxed(const Operand& operand, const Around& around, const AffineIndex& index, CommonShape& shape) {
  BoxLoader<T, decltype(affine(operand, index, shape)), Around> box{affine(operand, index, shape), around, {}, {}};
  for (int axis = 0; axis < kAffineAxes; ++axis) {
    box.corner[axis] = static_cast<std::uint32_t>(index.corner[axis]);
    box.extents[axis] = static_cast<std::uint32_t>(index.extents[axis]);
  }
  return box;
}

template <typename T, typename Operand, int Capacity>
struct IsAffine<SplicedLoader<T, Operand, FillLoader<T>, MarginMap<Capacity>>> : std::true_type {};

template <typename T, typename Operand, int Capacity>
auto affine(const SplicedLoader<T, Operand, FillLoader<T>, MarginMap<Capacity>>& padded, AffineIndex index,
            CommonShape& shape) {
  for (int i = 0; i < padded.map.count; ++i) {
    const auto& rule = padded.map.rules[i];
    index = shape.within(rule.period, rule.before, rule.kept, rule.stride, index);
  }
  return boxed<T>(padded.first, padded.second, index, shape);
}

template <typename T, typename First, typename Second>
struct IsAffine<SplicedLoader<T, First, Second, AlternatingMap>> : std::true_type {};

template <typename T, typename First, typename Second>
auto affine(const SplicedLoader<T, First, Second, AlternatingMap>& joined, const AffineIndex& index,
            CommonShape& shape) {
  const FastDivisor& period = joined.map.period;
  const Index first = joined.map.first, second = period.divisor() - first;
  if (first == 0 || second == 0) shape.refuse();
  const auto rest = boxed<T>(joined.second, FillLoader<T>{}, shape.within(period, first, second, second, index), shape);
  return boxed<T>(joined.first, rest, shape.within(period, 0, first, first, index), shape);
}

}  // namespace Eigen::internal::gpu
