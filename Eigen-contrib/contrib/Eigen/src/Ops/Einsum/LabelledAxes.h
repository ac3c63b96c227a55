// The axes of an einsum, each with its stride in the two operands and in the result.
#pragma once

#include "Subscripts.h"

namespace Eigen::internal::gpu {

constexpr int kResultSide = 2;  // after the operands

// A stride is zero where a side lacks the axis, or has it with length 1. An axis that a side names twice has the sum of
// the two, which walks their diagonal.
struct LabelledAxis {
  bool isIn(int side) const { return strides[side] != 0; }

  Index label = 0;
  Index extent = 1;
  Index strides[3] = {};
};

template <int Capacity>
struct LabelledAxes {
  // Returns whether the lengths agree with those known so far.
  template <std::size_t Rank>
  bool addOperand(int side, const std::array<Index, Rank>& labels, const std::array<Index, Rank>& shape,
                  bool row_major) {
    const auto strides = stridesOf(shape, row_major);
    sizes[side] = countElements(shape);
    for (int i = 0; i < static_cast<int>(Rank); ++i) {
      if (shape[std::find(labels.begin(), labels.end(), labels[i]) - labels.begin()] != shape[i]) return false;
      LabelledAxis& axis = named(labels[i]);
      if (shape[i] == 1) continue;
      if (axis.extent != 1 && axis.extent != shape[i]) return false;
      axis.extent = shape[i];
      axis.strides[side] += strides[i];
    }
    return true;
  }

  template <std::size_t Rank>
  std::array<Index, Rank> setResult(ShapeCheck& check, const std::array<Index, Rank>& labels, bool row_major) {
    std::array<Index, Rank> shape{};
    std::transform(labels.begin(), labels.end(), shape.begin(), [&](Index label) { return named(label).extent; });
    if (!check.requireValid(shape, "the result")) return {};
    const auto strides = stridesOf(shape, row_major);
    for (int i = 0; i < static_cast<int>(Rank); ++i)
      named(labels[i]).strides[kResultSide] = shape[i] == 1 ? 0 : strides[i];
    return shape;
  }

  // Fastest first on that side.
  LabelledAxes sortedBy(int side) const {
    LabelledAxes sorted = *this;
    const auto isFaster = [&](const LabelledAxis& a, const LabelledAxis& b) {
      return a.strides[side] < b.strides[side];
    };
    for (auto next = sorted.axes.begin(); next != sorted.axes.end(); ++next) {  // std::stable_sort would allocate
      std::rotate(std::upper_bound(sorted.axes.begin(), next, *next, isFaster), next, next + 1);
    }
    return sorted;
  }

  // The axes for which `wanted` holds, in their order here, with their strides on one side.
  template <typename Wanted>
  IndexMap<Capacity> mapOf(int side, const Wanted& wanted) const {
    IndexMap<Capacity> map;
    for (const LabelledAxis& axis : axes) {
      if (wanted(axis)) map.append(axis.extent, axis.strides[side]);
    }
    return map;
  }

  // Gives those axes the strides of an array without gaps, from `stride` on. Returns the stride that would come next.
  template <typename Wanted>
  Index pack(int side, const Wanted& wanted, Index stride = 1) {
    for (LabelledAxis& axis : axes) {
      if (axis.extent != 1 && wanted(axis)) axis.strides[side] = std::exchange(stride, stride * axis.extent);
    }
    return stride;
  }

  std::array<LabelledAxis, Capacity> axes{};  // those not in use have length 1
  Index sizes[2] = {};                        // of the operands

 private:
  LabelledAxis& named(Index label) {
    LabelledAxis& axis = *std::find_if(
        axes.begin(), axes.end(), [&](const LabelledAxis& each) { return each.label == label || each.label == 0; });
    axis.label = label;
    return axis;
  }
};

template <int Capacity>
Index elementsOf(const IndexMap<Capacity>& map) {
  Index count = 1;
  for (int i = 0; i < map.count; ++i) count *= map.axes[i].extent.divisor();
  return count;
}

// The parts that an axis can have in a batch of matrix products.
struct IsInBatch {
  bool operator()(const LabelledAxis& axis) const { return axis.isIn(kResultSide) && axis.isIn(0) && axis.isIn(1); }
};
struct IsFreeIn {
  bool operator()(const LabelledAxis& axis) const { return axis.isIn(kResultSide) && !axis.isIn(1 - side); }
  int side;
};
struct IsSummed {
  bool operator()(const LabelledAxis& axis) const { return !axis.isIn(kResultSide); }
};

}  // namespace Eigen::internal::gpu
