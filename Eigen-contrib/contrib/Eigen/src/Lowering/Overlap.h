// Finds out how an assignment's inputs overlap its outputs.
#pragma once

#include <vector>

#include "../Runtime/AnyOf.h"
#include "Footprint.h"
#include "Tensors.h"

namespace Eigen::internal::gpu {

struct Overlap {
  bool any = false;            // an input shares memory with an output
  bool strays = false;         // other than element for element
  bool races = false;          // so that one elementwise kernel could read an element that it has already changed
  bool feeds_earlier = false;  // the input of a reduction, or of another kernel that comes first, is among them
};

// A visitor for visitTensors(), which takes the outputs first.
class OverlapFinder {
 public:
  EIGEN_GPU_SHARED void visit(const Operand& operand, const Access& access) {
    if (operand.size == 0) return;
    if (access.kind == Access::Written) {
      if (latest_.operand.size != 0) earlier_.push_back(std::move(latest_));
      latest_ = {operand, flatten(access.views)};
      return;
    }
    compare(latest_, operand, access);
    for (const Output& output : earlier_) compare(output, operand, access);
  }

  void assumeRace() { found_ = {true, true, true, found_.feeds_earlier}; }

  const Overlap& found() const { return found_; }

  // Whether the latest output writes an element that an earlier one does.
  bool outputsMeet() const { return !earlier_.empty() && meetsEarlier(); }

 private:
  struct Output {
    Footprint footprint() const { return {operand.data, operand.element_bytes, operand.size, views}; }

    Operand operand;
    std::vector<Index> views;
  };

  EIGEN_GPU_SHARED void compare(const Output& output, const Operand& input, const Access& access) {
    if (!input.overlaps(output.operand)) return;
    const bool same_elements = input.data == output.operand.data && input.size == output.operand.size &&
                               input.element_bytes == output.operand.element_bytes &&
                               access.kind != Access::Scattered && isChainOfViews(access.views) &&
                               flatten(access.views) == output.views;
    found_.any = true;
    found_.strays |= !same_elements;
    found_.races |= access.kind != Access::Earlier && !same_elements;
    found_.feeds_earlier |= access.kind == Access::Earlier;
  }

  EIGEN_GPU_COLD bool meetsEarlier() const {
    return anyOf(earlier_, [&](const Output& other) {
      return latest_.operand.overlaps(other.operand) && latest_.footprint().meets(other.footprint());
    });
  }

  static bool isChainOfViews(const ViewChain* view) {
    while (view != nullptr && view->count != 0) view = view->outer;
    return view == nullptr;
  }

  Overlap found_;
  Output latest_{{nullptr, 0, 0, 0, ""}, {}};
  std::vector<Output> earlier_;  // of a tie or a concatenation
};

}  // namespace Eigen::internal::gpu
