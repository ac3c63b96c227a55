// Maps for tensors that are spliced from stretches of two sources: an operand and its margins, or two operands.
#pragma once

#include "../Tuple.h"
#include "FastDivisor.h"

namespace Eigen::internal::gpu {

// The `length` elements from some index on are those from `offset` on in one source.
template <typename Integer>
struct SpliceOf {
  Integer offset;
  Integer length;
  bool second;
};
using Splice = SpliceOf<Index>;

// Asks `map.locateAs`, with int where the map is narrow.
template <typename Map, int U>
EIGEN_GPU_HOST_DEVICE Pack<Splice, U> locateSplices(const Map& map, const Pack<Index, U>& indices) {
  if (!map.narrow) return map.template locateAs<Index>(indices);
  const auto narrow = map.template locateAs<int>(indices);
  Pack<Splice, U> splices;
  forEachConstant<U>([&](int u) { splices[u] = {narrow[u].offset, narrow[u].length, narrow[u].second}; });
  return splices;
}

// With `step - 1` gaps between its elements.
inline Index dilatedExtent(Index extent, Index step) { return extent == 0 ? 0 : (extent - 1) * step + 1; }

// Each rule takes the margins of one axis out of a flat index. What falls in a margin belongs to the second source, or
// where the map Wraps, comes from the other end of that axis.
template <int Capacity, bool Wraps = false>
struct MarginMap {
  struct Rule {
    FastDivisor period;
    Index before = 0;
    Index kept = 0;
    Index stride = 0;  // from one period to the next, in the source
  };

  auto fields() const { return referencesTo(size, count, rules); }

  // For an axis of the source with `step - 1` gaps between its elements, and margins around them. `inner` is its
  // stride. Axes come fastest first, and take two rules if they have gaps.
  void surround(Index inner, Index extent, Index before, Index after, Index step = 1) {
    const Index dilated = dilatedExtent(extent, step);
    if (before != 0 || after != 0 || step > 1) {
      rules[count++] = {FastDivisor((before + dilated + after) * inner), before * inner, dilated * inner,
                        extent * step * inner};
    }
    if (step > 1) rules[count++] = {FastDivisor(step * inner), 0, inner, inner};
  }

  // Element i of the axis is the source's element i + shift, wrapped round.
  void rotate(Index inner, Index extent, Index shift) {
    const Index before = (extent - shift % extent) % extent;
    if (before != 0) rules[count++] = {FastDivisor(extent * inner), before * inner, extent * inner, extent * inner};
  }

  template <typename Integer, int U>
  EIGEN_GPU_HOST_DEVICE Pack<SpliceOf<Integer>, U> locateAs(const Pack<Index, U>& indices) const {
    Pack<SpliceOf<Integer>, U> splices;
    forEachConstant<U>([&](int u) {
      splices[u] = {static_cast<Integer>(indices[u]), static_cast<Integer>(size - indices[u]), false};
    });
    EIGEN_GPU_NO_UNROLL
    for (int i = 0; i < count; ++i) forEachConstant<U>([&](int u) { apply(rules[i], splices[u]); });
    return splices;
  }

  template <typename Integer>
  static EIGEN_GPU_HOST_DEVICE void apply(const Rule& rule, SpliceOf<Integer>& splice) {
    const auto kept = static_cast<Integer>(rule.kept);
    const Quotient<Integer> parts = rule.period.divideAs(splice.offset);
    const Integer along = parts.remainder - static_cast<Integer>(rule.before);
    Integer length = static_cast<Integer>(rule.period.divisor()) - parts.remainder;
    if (along < kept) length = smaller(length, (along < 0 ? 0 : kept) - along);
    if (!splice.second) splice.length = smaller(splice.length, length);
    splice.second |= !Wraps && (along < 0 || along >= kept);
    const Integer offset =
        parts.quotient * static_cast<Integer>(rule.stride) + (Wraps && along < 0 ? along + kept : along);
    splice.offset = splice.second ? 0 : offset;
  }

  Index size = 0;
  bool narrow = false;  // the source, with all its margins, has few enough elements for an int
  int count = 0;
  Rule rules[Capacity];
};

// Stretches of `first` elements of one source alternate with stretches of the other.
struct AlternatingMap {
  auto fields() const { return referencesTo(size, period, first); }

  template <typename Integer, int U>
  EIGEN_GPU_HOST_DEVICE Pack<SpliceOf<Integer>, U> locateAs(const Pack<Index, U>& indices) const {
    Pack<SpliceOf<Integer>, U> splices;
    forEachConstant<U>([&](int u) {
      const Quotient<Integer> parts = period.divideAs(static_cast<Integer>(indices[u]));
      const bool second = parts.remainder >= static_cast<Integer>(first);
      const auto stretch = static_cast<Integer>(second ? period.divisor() - first : first);
      const Integer along = parts.remainder - (second ? static_cast<Integer>(first) : 0);
      splices[u] = {parts.quotient * stretch + along, stretch - along, second};
    });
    return splices;
  }

  Index size = 0;
  bool narrow = false;
  FastDivisor period;
  Index first = 0;
};

}  // namespace Eigen::internal::gpu
