// Which elements of its input each output of a reduction takes.
#pragma once

#include <array>

#include "../../Primitives/Index/IndexMap.h"

namespace Eigen::internal::gpu {

// With adjacent axes merged, any reduction has this form. A segment is a contiguous block of rows x columns elements. A
// group is a set of segments, and gives one output for each column.
struct ReduceShape {
  Index groups = 1;
  Index segments = 1;  // in each group
  Index rows = 1;      // in each segment
  Index columns = 1;

  EIGEN_GPU_HOST_DEVICE Index segmentSize() const { return rows * columns; }
  EIGEN_GPU_HOST_DEVICE Index outputs() const { return groups * columns; }
  Index size() const { return groups * segments * segmentSize(); }
};

template <int Capacity>
struct ReduceGeometry {
  ReduceShape shape;
  IndexMap<Capacity> group_start;
  IndexMap<Capacity> segment_start;  // from the start of its group
};

// `extents` and `reduced` list the axes fastest first.
template <int Capacity>
EIGEN_GPU_SHARED ReduceGeometry<Capacity> mergeReducedAxes(const Index* extents, const bool* reduced, int rank) {
  ReduceGeometry<Capacity> geometry;
  ReduceShape& shape = geometry.shape;
  Index stride = 1;
  for (int axis = 0; axis < rank; stride *= extents[axis++]) {
    const Index extent = extents[axis];
    const bool in_segment = shape.groups == 1 && shape.segments == 1;
    if (reduced[axis] && in_segment) {
      shape.rows *= extent;
    } else if (reduced[axis]) {
      shape.segments *= extent;
      if (extent * stride != 0) geometry.segment_start.append(extent, stride);
    } else if (in_segment && shape.rows == 1) {
      shape.columns *= extent;
    } else {
      shape.groups *= extent;
      if (extent * stride != 0) geometry.group_start.append(extent, stride);
    }
  }
  if (stride == 0) return {{shape.outputs(), 0, 0, 1}, {}, {}};  // nothing is read
  return geometry;
}

// The axes of a reduction's input, fastest first.
template <std::size_t Rank>
struct AxesToReduce {
  // Kept and reduced axes alternate once they are merged.
  auto merged() const { return mergeReducedAxes<mapCapacity((Rank + 1) / 2)>(extents.data(), reduced.data(), Rank); }

  auto fields() const { return referencesTo(extents, reduced); }

  std::array<Index, Rank> extents;
  std::array<bool, Rank> reduced;
};

// With several segments, those of adjacent groups lie side by side. This keeps all their elements apart, as columns.
template <int Capacity>
ReduceGeometry<Capacity> withSegmentsAsColumns(const ReduceGeometry<Capacity>& geometry) {
  const ReduceShape& shape = geometry.shape;
  const Index side_by_side = geometry.group_start.axes[0].extent.divisor();
  const Index rows = geometry.segment_start.axes[0].extent.divisor();
  ReduceGeometry<Capacity> wide{
      {shape.groups / side_by_side, shape.segments / rows, rows, side_by_side * shape.segmentSize()}, {}, {}};
  wide.group_start.appendAxes(geometry.group_start, 1);
  wide.segment_start.appendAxes(geometry.segment_start, 1);
  return wide;
}

}  // namespace Eigen::internal::gpu
