// Maps for tensors that are spliced from stretches of two sources: an operand and its margins, or two operands.
#pragma once

#include "FastDivisor.h"

namespace Eigen::internal::gpu {

// The `length` elements from some index on are those from `offset` on in one source.
struct Splice {
  Index offset;
  Index length;
  bool second;
};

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

  // For an axis of the source with `step - 1` gaps between its elements, and margins around them. `inner` is its
  // stride. Axes come fastest first, and take two rules if they have gaps.
  void surround(Index inner, Index extent, Index before, Index after, Index step = 1) {
    const Index spread = spreadExtent(extent, step);
    if (before != 0 || after != 0 || step > 1) {
      rules[count++] = {FastDivisor((before + spread + after) * inner), before * inner, spread * inner,
                        extent * step * inner};
    }
    if (step > 1) rules[count++] = {FastDivisor(step * inner), 0, inner, inner};
  }

  // Element i of the axis is the source's element i + shift, wrapped round.
  void rotate(Index inner, Index extent, Index shift) {
    const Index before = (extent - shift % extent) % extent;
    if (before != 0) rules[count++] = {FastDivisor(extent * inner), before * inner, extent * inner, extent * inner};
  }

  static Index spreadExtent(Index extent, Index step) { return extent == 0 ? 0 : (extent - 1) * step + 1; }

  template <int U>
  EIGEN_GPU_HOST_DEVICE Pack<Splice, U> locate(const Pack<Index, U>& indices) const {
    Pack<Splice, U> splices;
    forEachConstant<U>([&](int u) { splices[u] = {indices[u], size - indices[u], false}; });
    EIGEN_GPU_NO_UNROLL
    for (int i = 0; i < count; ++i) forEachConstant<U>([&](int u) { apply(rules[i], splices[u]); });
    return splices;
  }

  static EIGEN_GPU_HOST_DEVICE void apply(const Rule& rule, Splice& splice) {
    if (splice.second) return;
    const FastDivisor::Result parts = rule.period.divide(splice.offset);
    const Index along = parts.remainder - rule.before;
    splice.length = smaller(splice.length, rule.period.divisor() - parts.remainder);
    if (along < rule.kept) splice.length = smaller(splice.length, along < 0 ? -along : rule.kept - along);
    splice.second = !Wraps && (along < 0 || along >= rule.kept);
    splice.offset = splice.second ? 0 : parts.quotient * rule.stride + (along < 0 ? along + rule.kept : along);
  }

  Index size = 0;
  int count = 0;
  Rule rules[Capacity];
};

// Stretches of `first` elements of one source alternate with stretches of the other.
struct AlternatingMap {
  template <int U>
  EIGEN_GPU_HOST_DEVICE Pack<Splice, U> locate(const Pack<Index, U>& indices) const {
    Pack<Splice, U> splices;
    forEachConstant<U>([&](int u) {
      const FastDivisor::Result parts = period.divide(indices[u]);
      const bool second = parts.remainder >= first;
      const Index stretch = second ? period.divisor() - first : first;
      const Index along = second ? parts.remainder - first : parts.remainder;
      splices[u] = {parts.quotient * stretch + along, stretch - along, second};
    });
    return splices;
  }

  Index size = 0;
  FastDivisor period;
  Index first = 0;
};

}  // namespace Eigen::internal::gpu
