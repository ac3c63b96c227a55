// The axes that a reduction reduces, or along which a broadcast repeats, in a form that lets the two be compared.
#pragma once

#include <array>

#include "../ReduceGeometry.h"
#include "RowPlan.h"

namespace Eigen::internal::gpu {

class ReducedAxes {
 public:
  ReducedAxes() = default;
  explicit ReducedAxes(Index elements) : elements_(elements) {}

  // Fastest first. Adjacent axes have been merged.
  void add(Index length, Index stride) {
    if (length == 1) return;
    if (count_ < axes_.size()) axes_[count_] = {length, stride};
    ++count_;
  }

  // Empty tensors, and those with more axes than are kept here, match nothing.
  bool matches(const ReducedAxes& other) const {
    return elements_ > 0 && elements_ == other.elements_ && count_ <= axes_.size() && count_ == other.count_ &&
           axes_ == other.axes_;
  }

  // Whether one row holds all that goes into a result.
  bool areAdjacent() const { return count_ <= 1; }

  RowShape rowsAlongLongest() const {
    RowShape longest{elements_, 1, elements_};
    for (const auto& [length, stride] : axes_) {
      if (length > longest.length) longest = {elements_ / length, length, stride};
    }
    return longest;
  }

 private:
  Index elements_ = 0;
  std::size_t count_ = 0;
  std::array<std::pair<Index, Index>, 4> axes_{};
};

template <int Capacity>
ReducedAxes reducedAxesOf(const ReduceGeometry<Capacity>& geometry) {
  ReducedAxes axes(geometry.shape.size());
  axes.add(geometry.shape.rows, geometry.shape.columns);
  for (int i = 0; i < geometry.segment_start.count; ++i) {
    axes.add(geometry.segment_start.axes[i].extent.divisor(), geometry.segment_start.axes[i].stride);
  }
  return axes;
}

// A map that also changes the order of its operand's axes matches nothing.
template <int Capacity>
ReducedAxes repeatedAxesOf(const IndexMap<Capacity>& map, Index size) {
  ReducedAxes axes(size);
  Index stride = 1;
  Index kept = 1;
  for (int i = 0; i < map.count; stride *= map.axes[i++].extent.divisor()) {
    if (map.axes[i].stride == 0) {
      axes.add(map.axes[i].extent.divisor(), stride);
    } else if (map.axes[i].stride == kept) {
      kept *= map.axes[i].extent.divisor();
    } else {
      return {};
    }
  }
  return axes;
}

// The axes of several parts, if they all have the same.
struct CommonAxes {
  EIGEN_GPU_SHARED void add(const ReducedAxes& part) {
    if (parts++ == 0) axes = part;
    agree = agree && part.matches(axes);
  }

  ReducedAxes axes;
  int parts = 0;
  bool agree = true;
};

}  // namespace Eigen::internal::gpu
