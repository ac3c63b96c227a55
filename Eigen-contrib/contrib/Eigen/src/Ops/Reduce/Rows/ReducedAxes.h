// The axes that a reduction folds, or along which a broadcast repeats, in a form that lets the two be compared.
#pragma once

#include <array>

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

}  // namespace Eigen::internal::gpu
