// Turns the records of failed assertions into one report.
#pragma once

#include <algorithm>
#include <vector>

#include "../Environment.h"
#include "../Errors/Check.h"
#include "AssertText.h"
#include "NonFiniteReport.h"

namespace Eigen::internal::gpu {

struct FailedAssertion {
  AssertRecord record;
  std::vector<Launched> launches;  // that it may have come from; almost always one
  std::uint64_t count;             // of its slot, in one of the records from there
};

using FailedAssertions = std::vector<FailedAssertion>;

// Stands for a failure that found every record of the mailbox waiting for its report.
inline AssertRecord unrecordedAssertion() {
  AssertRecord record{};
  describeAssertion(record, {"(not recorded: too many others were unreported)", "", "", 0}, {});
  return record;
}

// Removes the first value if it is an AssertOrigin, and returns it.
inline AssertOrigin takeOrigin(AssertedValues& values) {
  const AssertedScalar first = values.scalars[0];
  if (values.count == 0 || first.kind < AssertedScalar::Call) return {nullptr, AssertedScalar::Opaque};
  for (int i = 1; i < values.count && i < kMaxAssertedScalars; ++i) {
    values.scalars[i - 1] = values.scalars[i];
    --values.scalars[i - 1].argument;
  }
  --values.arguments;
  if (values.count <= kMaxAssertedScalars) {
    --values.count;
  } else {  // the next one was not kept
    values.scalars[kMaxAssertedScalars - 1].kind = AssertedScalar::Opaque;
    --values.scalars[kMaxAssertedScalars - 1].argument;
  }
  return {reinterpret_cast<const void*>(first.integer), first.kind};
}

// `details` has the statement, as far as the launch tells.
EIGEN_GPU_COLD inline void describeRecord(AssertRecord record, const char* heading, ErrorDetails& details) {
  details.code = gpuErrorAssert;
  details.kind = GpuErrorKind::Assertion;
  details.file = record.file;
  details.line = record.line;
  details.function = record.function;
  const AssertOrigin origin = takeOrigin(record.values);
  if (origin.kind == AssertedScalar::Assignment) {
    return static_cast<const CheckedAssignment*>(origin.on_host)->explain(record.values, details);
  }
  describeCondition(record, details);
  details.summary = heading + details.condition;
  if (origin.on_host != nullptr) {
    const Place& call = *static_cast<const Place*>(origin.on_host);
    const bool apart = !details.user.file.empty() && (call.line != details.user.line || call.file != details.user.file);
    if (apart) details.note("assigned", toString(details.user));
    details.user = call;
    details.file = call.file;
    details.line = call.line;
  } else if (details.user.file.empty() && !isLibraryFile(record.file)) {
    details.user = {details.file, details.line, details.function};
  }
}

EIGEN_GPU_COLD inline ErrorDetails describeFailure(const FailedAssertion& failure) {
  ErrorDetails details;
  details.failures = failure.count;
  details.grid = failure.record.grid;
  details.block = failure.record.block;
  details.block_index = failure.record.block_index;
  details.thread_index = failure.record.thread_index;
  details.kernel = "one not launched by LAUNCH_GPU_KERNEL";
  for (const Launched& launch : failure.launches) {
    if (&launch == &failure.launches.front()) {
      details.kernel = launch.site->function;
      details.launch_file = launch.site->file;
      details.launch_line = launch.site->line;
    } else if (launch.site != failure.launches.front().site) {
      details.kernel += " or " + launch.site->function;
      details.launch_file.clear(), details.launch_line = 0;
    }
    if (launch.statement.place == nullptr) continue;
    if (details.user.file.empty()) {
      details.blame(launch.statement);
    } else {
      details.note("or in", toString(launch.statement));
    }
  }
  describeRecord(failure.record, "device assertion failed: ", details);
  return details;
}

// The earliest failure leads, and the others that were kept follow in a line each.
EIGEN_GPU_COLD inline gpuError_t gpuDeviceAssertions(const FailedAssertions& failures) {
  Table<const FailedAssertion*> in_order;
  for (const FailedAssertion& failure : failures) in_order[{failure.record.order, &failure}] = &failure;
  ErrorDetails details = describeFailure(**in_order.begin());
  in_order.erase(in_order.begin());
  for (const FailedAssertion* later : in_order) {
    const ErrorDetails other = describeFailure(*later);
    details.failures += other.failures;
    std::string line = other.values.empty() ? "" : toString(other.values) + "; ";
    if (other.file != details.file || other.line != details.line) {
      const bool is_users = other.file == other.user.file && other.line == other.user.line;
      line += other.condition + (is_users ? "" : " at " + placeOf(other.file, other.line)) + "; ";
    }
    if (toString(other.user) != toString(details.user) || other.scope != details.scope) {
      line.insert(0, toString(other.user) + (other.scope.empty() ? "" : " [" + other.scope + "]") + ": ");
    }
    if (other.kernel != details.kernel && !other.kernel.empty()) line += other.kernel + ", ";
    details.note("also", line + "block " + toString(other.block_index) + ", thread " + toString(other.thread_index));
  }
  details.failures = std::max<std::uint64_t>(details.failures, failures.size());
  return noteOwnFailure(std::move(details));
}

// Returns whether there was nothing to report.
inline bool reportAssertions(const FailedAssertions& taken) {
  return taken.empty() || EIGEN_GPU_TRY(gpuDeviceAssertions(taken));
}

inline gpuError_t gpuHostAssertion(const AssertRecord& record) {
  ErrorDetails details;
  details.blame({nullptr, currentScope()});
  describeRecord(record, "assertion failed on the host: ", details);
  if (details.user.file.empty()) blameCaller(details);
  return noteOwnFailure(std::move(details));
}

EIGEN_GPU_ONE_PER_PROCESS bool assertionsSilenced() {
  static const bool silenced = !isSwitchedOn("EIGEN_GPU_DEVICE_ASSERTS", true);
  return silenced;
}

// A functor that asserts may also run on a CPU device. There is no later wait there, so it reports at once.
inline void reportHostAssertion(const AssertPlace& place, const AssertedValues& values) {
  if (assertionsSilenced()) return;
  AssertRecord described{};
  describeAssertion(described, place, values);
  EIGEN_GPU_TRY(gpuHostAssertion(described));
}

}  // namespace Eigen::internal::gpu
