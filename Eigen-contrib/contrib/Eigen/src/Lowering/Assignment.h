// One assignment, from its checks to its last kernel: translate, check, schedule and launch.
#pragma once

#include "../Runtime/Vendor/ProfilerRange.h"
#include "FiniteWatch.h"
#include "OperandCheck.h"
#include "Risk.h"
#include "Schedule.h"
#include "Translate.h"

namespace Eigen::internal::gpu {

// What is known of an assignment from the type of its right side, once for each.
struct AssignmentKind {
  const char* type_name;
  Risk risk;
};

template <typename... Trees, typename... Exprs>
const AssignmentKind& kindOf(TypeList<Exprs...> /*right_sides*/) {
  static const AssignmentKind kind{typeNameOf<Exprs...>(), riskOf<Trees...>(typeNameOf<Exprs...>())};
  return kind;
}

// The steps of an assignment that depend on its types. All the others are compiled once.
class Assignment {
 public:
  // `shape` is that of the first output.
  Assignment(const AssignmentKind& kind, const MessagePart& shape) : kind_(kind), shape_(shape) {}

  virtual void showTensors(OperandCheck& operands) const = 0;
  virtual void queueKernels(const Overlap& overlap, Queue& queue) const = 0;

  // Only its use compiles the kernels that watch it.
  template <typename Check = FiniteCheck>
  EIGEN_GPU_SHARED void run(const GpuDevice& device) const {
#if defined(EIGEN_GPU_NVTX)
    const ProfilerRange range(name().c_str());
#endif
    const ScopedValue risk(threadStatements().current.risk, kind_.risk);
    const StreamInterface& stream = interfaceOf(device);
    StreamUse::run(stream, [&](StreamUse& use) {
      const FailureWatch watch;
      const gpuDeviceProp_t& properties = stream.deviceProperties();
      if (watch.sawFailure()) return false;

      const bool watched = profilesStatements() || finiteSwitch() != FiniteSwitch::Off;
      SeenTensors tensors;
      OperandCheck operands(properties, use, device.stream(), watched ? &tensors : nullptr);
      showTensors(operands);
      if (!operands.ok()) return false;

      Queue queue(device, use.context(), properties);
      if (logsPlans()) queue.startLog(name());
      watched ? queueWatched<Check>(tensors, operands.overlap(), queue) : queueKernels(operands.overlap(), queue);
      queue.finish();
      return queue.ok();
    });
  }

 protected:
  ~Assignment() = default;

 private:
  std::string name() const { return nameOfAssignment(kind_.type_name, shape_); }

  template <typename Check>
  EIGEN_GPU_COLD void queueWatched(const SeenTensors& tensors, const Overlap& overlap, Queue& queue) const {
    std::optional<FiniteWatch<Check>> finite;
    if (finiteSwitch() != FiniteSwitch::Off) finite.emplace(tensors, kind_.type_name, queue);
    const auto work = [&](StatementCost& cost) {
      queueKernels(overlap, queue);
      cost = {queue.kernels(), queue.temporaryBytes(), tensors.bytes()};
      return queue.ok();
    };
    StatementCost unused;
    queue.then([&] {
      return profilesStatements() ? runTimed<std::conditional_t<true, void, Check>>(queue.device(), work)
                                  : work(unused);
    });
    if (finite) finite->finish();
  }

  const AssignmentKind& kind_;
  MessagePart shape_;
};

template <typename Target, typename Source>
struct TreeAssignment final : Assignment {
  TreeAssignment(const Target& left, const Source& right, const AssignmentKind& kind)
      : Assignment(kind, left.shape), target(left), source(right) {}

  void showTensors(OperandCheck& operands) const override {
    visitTensors(target.tree, {Access::Written}, operands);
    visitTensors(source.tree, {Access::InStep}, operands);
  }
  void queueKernels(const Overlap& overlap, Queue& queue) const override {
    queueAssignment(target.tree, source.tree, target.size(), overlap, queue);
  }

  const Target& target;
  const Source& source;
};

// For two translations. `Expr` is the right side's expression.
template <typename Expr, typename Target, typename Source>
void assignTranslated(const Target& target, const Source& source, ShapeCheck& check) {
  if (!check.requireSame(target.shape, source.shape, "the output and the expression assigned to it")) {
    reportViolation(check.cause());
  } else if (target.size() != 0) {
    const AssignmentKind& kind = kindOf<decltype(target.tree), decltype(source.tree)>(TypeList<Expr>());
    TreeAssignment<Target, Source>(target, source, kind).run(check.device());
  }
}

template <typename Output, typename Input>
void assign(const Output& output, const Input& input, const GpuDevice& device) {
  if constexpr (isAssignable<Output, Input>()) {
    ShapeCheck check(&device);
    const auto target = translate(output, check);
    assignTranslated<Input>(target, translate(input, check), check);
  }
}

}  // namespace Eigen::internal::gpu
