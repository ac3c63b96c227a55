// Where each element of a gather comes from. The CPU devices use it too.
#pragma once

#include "../../Lowering/Shape.h"
#include "../../Primitives/Index/CheckIndex.h"

namespace Eigen::internal::gpu {

// In storage order the source is outer x extent x inner, and the result is outer x picks x inner.
struct GatherGeometry {
  static constexpr bool kTakesSlices = true;
  static constexpr int rankFor(int source, int indices) { return source - 1 + indices; }

  // Gives the result's shape, or fails the check.
  template <std::size_t SourceRank, std::size_t IndicesRank>
  auto measure(ShapeCheck& check, bool row_major, Index axis, const std::array<Index, SourceRank>& source,
               const std::array<Index, IndicesRank>& indices) {
    Shape<rankFor(SourceRank, IndicesRank)> shape{};
    check.requireAxes(Shape<1>{axis}, source, "gather");
    if (!check.ok()) return shape;
    auto next = shape.begin();
    for (Index i = 0; i < static_cast<Index>(SourceRank); ++i) {
      if (i == axis) {
        next = std::copy(indices.begin(), indices.end(), next);
      } else {
        *next++ = source[i];
      }
    }
    if (!check.requireValid(shape, "a gather")) return decltype(shape){};
    *this = {FastDivisor(stridesOf(source, row_major)[axis]), FastDivisor(countElements(indices)), source[axis],
             countElements(shape)};
    return shape;
  }

  struct Place {
    Index outer;
    Index pick;
    Index along;
  };

  template <typename Integer>
  EIGEN_GPU_HOST_DEVICE Place placeOf(Integer result_index) const {
    const auto slice = inner.divideAs(result_index);
    const auto line = picks.divideAs(slice.quotient);
    return {line.quotient, line.remainder, slice.remainder};
  }

  // Whether so many elements from there on lie in one slice.
  EIGEN_GPU_HOST_DEVICE bool holds(const Place& place, int count) const {
    return place.along + count <= inner.divisor();
  }

  template <typename Integer>
  EIGEN_GPU_HOST_DEVICE Index sourceOf(const Place& place, Integer index) const {
    return (place.outer * extent + static_cast<Index>(+index)) * inner.divisor() + place.along;
  }

  FastDivisor inner;
  FastDivisor picks;
  Index extent;
  Index size;
};

// For takeAlongAxis, in which each element has an index of its own. Either operand repeats over its axes of length 1.
template <int Rank>
struct AlongAxisGeometry {
  static constexpr bool kTakesSlices = false;
  static constexpr int rankFor(int /*source*/, int /*indices*/) { return Rank; }

  Shape<Rank> measure(ShapeCheck& check, bool row_major, Index axis, const Shape<Rank>& source,
                      const Shape<Rank>& indices) {
    if (!check.requireAxis(axis, source, "takeAlongAxis")) return {};
    Shape<Rank> shape = indices;
    Shape<Rank> in_source = stridesOf(source, row_major);
    Shape<Rank> in_indices = stridesOf(indices, row_major);
    step = std::exchange(in_source[axis], 0);
    for (int i = 0; i < Rank; ++i) {
      if (i == axis || source[i] == indices[i]) continue;
      check.require(source[i] == 1 || indices[i] == 1, "takeAlongAxis has indices of shape ", indices,
                    " for the shape ", source, ", which differ beside axis ", axis);
      (source[i] == 1 ? in_source : in_indices)[i] = 0;
      if (source[i] != 1) shape[i] = source[i];
    }
    if (!check.requireValid(shape, "the result")) return {};
    line_start = mapOver(shape, in_source, row_major);
    picks = mapOver(shape, in_indices, row_major);
    extent = source[axis];
    size = countElements(shape);
    return shape;
  }

  struct Place {
    Index start;
    Index pick;
  };

  template <typename Integer>
  EIGEN_GPU_HOST_DEVICE Place placeOf(Integer result_index) const {
    const Pack<Index, 1> at{{result_index}};
    return {line_start.template locate<1>(at).offsets[0], picks.template locate<1>(at).offsets[0]};
  }

  EIGEN_GPU_HOST_DEVICE bool holds(const Place& /*place*/, int count) const { return count == 1; }

  template <typename Integer>
  EIGEN_GPU_HOST_DEVICE Index sourceOf(const Place& place, Integer index) const {
    return place.start + static_cast<Index>(+index) * step;
  }

  auto fields() const { return referencesTo(line_start, picks, step, extent, size); }

  IndexMap<mapCapacity(Rank)> line_start, picks;
  Index step, extent, size;
};

}  // namespace Eigen::internal::gpu
