// What the host keeps of each assignment that EIGEN_GPU_CHECK_FINITE examines, and the report of one that fails.
// Kernels/FindNonFinite.h is the other end.
#pragma once

#include <mutex>
#include <vector>

#include "../Table.h"
#include "AssertText.h"

namespace Eigen::internal::gpu {

// In place of the number of an input.
constexpr int kInputsWereFinite = -1;
constexpr int kOverwrittenInputWasNot = -2;

struct CheckedTensor {
  std::string shapeText() const { return textOf(shape); }

  // Of the real number at this offset.
  EIGEN_GPU_COLD std::string coordinatesOf(std::uint64_t offset) const {
    std::vector<std::int64_t> coordinates(shape.size());
    auto rest = static_cast<std::int64_t>(is_complex ? offset / 2 : offset);
    for (std::size_t n = 0; n < shape.size(); ++n) {
      const std::size_t axis = row_major ? shape.size() - 1 - n : n;
      coordinates[axis] = rest % shape[axis];
      rest /= shape[axis];
    }
    return textOf(coordinates);
  }

  EIGEN_GPU_COLD static std::string textOf(const std::vector<std::int64_t>& numbers) {
    std::string text;
    for (const std::int64_t number : numbers) text += (text.empty() ? "" : ", ") + std::to_string(number);
    return "(" + text + ")";
  }

  int number;  // among the outputs, or the inputs, from 1
  std::vector<std::int64_t> shape;
  bool row_major;
  bool is_complex;
};

struct CheckedAssignment {
  // `found` has the values of reportNonFinite().
  void explain(const AssertedValues& found, ErrorDetails& details) const;

  const Place* place;
  std::string operations;
  std::vector<CheckedTensor> outputs, inputs;
  bool has_unseen_inputs;
};

// A graph may run a check at any later time, so they are kept for good, each once.
struct CheckedAssignments {
  static constexpr std::size_t kMostLabels = 1 << 20;

  std::mutex mutex;
  Table<CheckedAssignment> by_hash;
  Table<std::string> labels;
};

EIGEN_GPU_ONE_PER_PROCESS CheckedAssignments& checkedAssignments() {
  static auto* const all = new CheckedAssignments;
  return *all;
}

EIGEN_GPU_COLD inline void CheckedAssignment::explain(const AssertedValues& found, ErrorDetails& details) const {
  enum { Label, Output, Offset, Value, Count, Input, InputOffset, InputValue };
  const AssertedScalar* values = found.scalars;
  const auto describe = [&](const CheckedTensor& tensor, int offset, int value) {
    const std::string at = " at " + tensor.coordinatesOf(values[offset].integer) + " of " + tensor.shapeText();
    return toString(values[value]) + (tensor.shape.empty() ? "" : at);
  };
  const CheckedTensor& output = outputs[values[Output].integer];
  const auto input = static_cast<int>(values[Input].integer);
  {
    const std::lock_guard lock(checkedAssignments().mutex);
    details.blame({place, nullptr});
    if (const std::string* label = checkedAssignments().labels.find(values[Label].integer)) details.scope = *label;
  }
  details.file = details.user.file;
  details.line = details.user.line;
  details.kernel.clear(), details.launch_file.clear(), details.launch_line = 0;
  details.condition = "isfinite(value)";
  details.values = {{"value", toString(values[Value])}, {"coordinates", output.coordinatesOf(values[Offset].integer)}};
  details.failures = values[Count].integer;
  details.summary = "value is not finite: " + describe(output, Offset, Value);
  if (outputs.size() > 1) details.summary += ", in output " + std::to_string(output.number);
  if (details.failures > 1) details.summary += ", and " + std::to_string(details.failures - 1) + " more";

  std::string cause = has_unseen_inputs ? "the inputs that could be examined were finite" : "its inputs were finite";
  if (input == kOverwrittenInputWasNot) cause = "an input, which it has overwritten, was not finite";
  if (input >= 0) {
    cause = "input operand " + std::to_string(inputs[input].number) +
            " was not finite: " + describe(inputs[input], InputOffset, InputValue);
  }
  details.note("computing", operations + "; " + cause);
}

}  // namespace Eigen::internal::gpu
