// With EIGEN_GPU_CHECK_FINITE in the environment, the kernels around an assignment that look for a NaN or an infinity.
#pragma once

#include <strings.h>

#include "../Runtime/AnyOf.h"
#include "AssignmentName.h"
#include "SeenTensors.h"

namespace Eigen::internal::gpu {

enum class FiniteSwitch { Off, NanOnly, On };

inline FiniteSwitch finiteSwitch() {
  static const FiniteSwitch setting = [] {
    constexpr const char* kVariable = "EIGEN_GPU_CHECK_FINITE";
    if (!canWatch(kVariable)) return FiniteSwitch::Off;
    return strcasecmp(std::getenv(kVariable), "nan") == 0 ? FiniteSwitch::NanOnly : FiniteSwitch::On;
  }();
  return setting;
}

// `Check` is FiniteCheck: as a parameter, it keeps the kernel out of files that assign nothing.
template <typename Check>
class FiniteWatch {
 public:
  // Call it ahead of the assignment's kernels. `type_name` is that of its right side.
  EIGEN_GPU_SHARED FiniteWatch(const SeenTensors& tensors, const char* type_name, Queue& queue) : queue_(queue) {
    for (const SeenTensor& output : tensors.outputs) {
      if (output.operand.format.bytes != 0) outputs_.push_back(&output);
    }
    if (outputs_.empty()) return;
    bool has_unseen = tensors.has_unseen;
    std::vector<const SeenTensor*> overwritten;
    for (const SeenTensor& input : tensors.inputs) {
      if (input.operand.format.bytes == 0) continue;
      const auto overlaps = [&](const SeenTensor& output) { return output.operand.overlaps(input.operand); };
      if (anyOf(tensors.outputs, overlaps)) {
        overwritten.push_back(&input);
      } else if (inputs_.size() < Check::kMostInputs) {
        inputs_.push_back(&input);
      } else {
        has_unseen = true;
      }
    }
    describe(type_name, has_unseen);
    if (overwritten.empty()) return;
    in_flight_ = static_cast<int>(nextInFlight());
    queueChecks(Check::Before, overwritten);
  }

  void finish() const { queueChecks(Check::After, outputs_); }

 private:
  using Tensors = std::vector<const SeenTensor*>;

  static CheckedTensor described(const SeenTensor& tensor) {
    const Operand& operand = tensor.operand;
    return {tensor.number,
            {operand.shape.extents, operand.shape.extents + operand.shape.number},
            operand.row_major,
            operand.format.parts == 2};
  }

  EIGEN_GPU_COLD void describe(const char* type_name, bool has_unseen) {
    const Statement statement = currentStatement();
    std::uint64_t hash = has_unseen ? 1 : 0;
    const auto mix = [&](auto number) {
      hash = (hash ^ static_cast<std::uint64_t>(number)) * 0x9e3779b97f4a7c15;
      hash ^= hash >> 29;
    };
    mix(reinterpret_cast<std::uintptr_t>(statement.place)), mix(reinterpret_cast<std::uintptr_t>(type_name));
    for (const Tensors* list : {&outputs_, &inputs_}) {
      mix(list->size());
      for (const SeenTensor* tensor : *list) {
        const Operand& operand = tensor->operand;
        mix(tensor->number), mix(operand.shape.number), mix(operand.row_major), mix(operand.format.parts);
        std::for_each(operand.shape.extents, operand.shape.extents + operand.shape.number, mix);
      }
    }
    CheckedAssignments& all = checkedAssignments();
    const std::lock_guard lock(all.mutex);
    label_ = statement.scopeHash();
    if (label_ != 0 && all.labels.size() < CheckedAssignments::kMostLabels) all.labels[label_] = statement.scope->text;
    CheckedAssignment& known = all.by_hash[hash];
    on_host_ = &known;
    if (!known.outputs.empty()) return;
    known = {statement.place, operationsIn(type_name), {}, {}, has_unseen};
    for (const SeenTensor* output : outputs_) known.outputs.push_back(described(*output));
    for (const SeenTensor* input : inputs_) known.inputs.push_back(described(*input));
  }

  // Without room for its views, it is the whole tensor, and the result is false.
  static bool setRange(FloatRange& range, const SeenTensor& tensor, Check& check, std::size_t& views_used) {
    const bool fits = views_used + tensor.views.size() <= Check::kMostViewNumbers;
    const auto begin = static_cast<std::uint8_t>(views_used);
    if (fits) views_used = std::copy(tensor.views.begin(), tensor.views.end(), check.views + begin) - check.views;
    range = {tensor.operand.data, (fits ? tensor.reached() : tensor.operand.size) * tensor.operand.format.parts,
             tensor.operand.format, begin, static_cast<std::uint8_t>(views_used)};
    return fits;
  }

  EIGEN_GPU_COLD void queueChecks(typename Check::Step step, const Tensors& examined) const {
    for (std::size_t next = 0; next < examined.size();) {
      Check check{};
      check.nan_only = step != Check::Before && finiteSwitch() == FiniteSwitch::NanOnly;
      check.in_flight = in_flight_;
      check.first_output = static_cast<int>(next);
      check.on_host = on_host_;
      check.label = label_;
      std::size_t views_used = 0;
      while (next < examined.size() && check.output_count < Check::kMostOutputs &&
             setRange(check.outputs[check.output_count], *examined[next], check, views_used)) {
        ++check.output_count, ++next;
      }
      if (check.output_count == 0) {
        return queue_.then([] { return reportViolation("a view has too many axes for EIGEN_GPU_CHECK_FINITE"); });
      }
      for (const SeenTensor* input : inputs_) setRange(check.inputs[check.input_count++], *input, check, views_used);
      check.step = step == Check::After && next == examined.size() ? Check::LastAfter : step;
      queueFiniteCheck(queue_, check);
    }
  }

  Queue& queue_;
  Tensors outputs_, inputs_;
  const CheckedAssignment* on_host_ = nullptr;
  std::uint64_t label_ = 0;
  int in_flight_ = -1;
};

}  // namespace Eigen::internal::gpu
