// One assignment, from its checks to its last kernel: translate, check, schedule and launch.
#pragma once

#include "../Runtime/Vendor/ProfilerRange.h"
#include "AssignmentName.h"
#include "OperandCheck.h"
#include "Schedule.h"
#include "Translate.h"

namespace Eigen::internal::gpu {

// The steps of an assignment that depend on its types. All the others are compiled once.
class Assignment {
 public:
  virtual std::string name() const = 0;
  virtual void showTensors(OperandCheck& operands) const = 0;
  virtual void queueKernels(const Overlap& overlap, Queue& queue) const = 0;

  EIGEN_GPU_SHARED void run(const GpuDevice& device) const {
#if defined(EIGEN_GPU_NVTX)
    const ProfilerRange range(name().c_str());
#endif
    const StreamInterface& stream = interfaceOf(device);
    StreamUse::run(stream, [&](StreamUse& use) {
      const FailureWatch watch;
      const gpuDeviceProp_t& properties = stream.deviceProperties();
      if (watch.sawFailure()) return false;

      OperandCheck operands(properties, use, device.stream());
      showTensors(operands);
      if (!operands.ok()) return false;

      Queue queue(device, use.context(), properties);
      if (logsPlans()) queue.startLog(name());
      queueKernels(operands.overlap(), queue);
      queue.finish();
      return queue.ok();
    });
  }

 protected:
  ~Assignment() = default;
};

template <typename Target, typename Source>
struct TreeAssignment final : Assignment {
  TreeAssignment(const Target& left, const Source& right, const char* type)
      : target(left), source(right), type_name(type) {}

  std::string name() const override { return nameOfAssignment(type_name, target.shape); }
  void showTensors(OperandCheck& operands) const override {
    visitTensors(target.tree, {Access::Written}, operands);
    visitTensors(source.tree, {Access::InStep}, operands);
  }
  void queueKernels(const Overlap& overlap, Queue& queue) const override {
    queueAssignment(target.tree, source.tree, target.size(), overlap, queue);
  }

  const Target& target;
  const Source& source;
  const char* type_name;
};

// For two translations. `type_name` is that of the right side's expression.
template <typename Target, typename Source>
void assignTranslated(const Target& target, const Source& source, const char* type_name, ShapeCheck& check) {
  if (!check.requireSame(target.shape, source.shape, "the output and the expression assigned to it")) {
    reportViolation(check.cause());
  } else if (target.size() != 0) {
    TreeAssignment<Target, Source>(target, source, type_name).run(check.device());
  }
}

template <typename Output, typename Input>
void assign(const Output& output, const Input& input, const GpuDevice& device) {
  if constexpr (isAssignable<Output, Input>()) {
    ShapeCheck check(&device);
    const auto target = translate(output, check);
    assignTranslated(target, translate(input, check), typeNameOf<Input>(), check);
  }
}

}  // namespace Eigen::internal::gpu
