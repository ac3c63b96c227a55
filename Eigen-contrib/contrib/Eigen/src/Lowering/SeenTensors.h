// The tensors of an assignment, listed for EIGEN_GPU_PROFILE and EIGEN_GPU_CHECK_FINITE.
#pragma once

#include <vector>

#include "Tensors.h"

namespace Eigen::internal::gpu {

struct SeenTensor {
  // The elements that are reached, counting repeats.
  Index reached() const {
    if (views.empty()) return operand.size;
    Index count = 1;
    for (Index axis = 2; axis < views[0]; axis += 2) count *= views[axis];
    return count;
  }

  Operand operand;
  bool scattered;
  std::vector<Index> views;  // as a FiniteCheck has them
  int number;                // among the outputs, or the inputs
};

struct SeenTensors {
  EIGEN_GPU_COLD void visit(const Operand& operand, const Access& access) {
    const bool written = access.kind == Access::Written;
    SeenTensor tensor{operand, false, {}, written ? ++output_count : ++input_count};
    for (const ViewChain* view = access.views; view != nullptr && !tensor.scattered; view = view->outer) {
      tensor.scattered = view->count == 0;
      if (tensor.scattered) break;
      tensor.views.insert(tensor.views.begin(), view->numbers, view->numbers + view->count);
      tensor.views.insert(tensor.views.begin(), static_cast<Index>(view->count));
    }
    std::vector<SeenTensor>& list = written ? outputs : inputs;
    for (const SeenTensor& known : list) {
      if (known.operand.data == operand.data && known.operand.size == operand.size && known.views == tensor.views)
        return;
    }
    if (operand.size != 0) list.push_back(std::move(tensor));
  }

  // If each element moved once. A gather reads no more of its source than it writes.
  EIGEN_GPU_COLD std::uint64_t bytes() const {
    Index written = 0;
    std::uint64_t total = 0;
    for (const auto* list : {&outputs, &inputs}) {
      for (const SeenTensor& tensor : *list) {
        Index count = smaller(tensor.reached(), tensor.operand.size);
        if (list == &outputs) written += count;
        if (tensor.scattered) count = smaller(count, written);
        total += static_cast<std::uint64_t>(count) * tensor.operand.element_bytes;
      }
    }
    return total;
  }

  std::vector<SeenTensor> outputs, inputs;
  int output_count = 0, input_count = 0;
  bool has_unseen = false;
};

}  // namespace Eigen::internal::gpu
