// One assignment, from its checks to its last kernel.
#pragma once

#include "../Runtime/Vendor/ProfilerRange.h"
#include "../Ops/Reduce/RestoreNode.h"
#include "AssignmentName.h"
#include "../Ops/Contract/ContractionNode.h"
#include "../Ops/Convolve/ConvolutionNode.h"
#include "../Ops/Custom/Custom.h"
#include "../Ops/Fft/FftNode.h"
#include "../Ops/Gather/GatherNode.h"
#include "../Ops/Generate/Generate.h"
#include "../Ops/View/Patches.h"
#include "../Ops/Reduce/ReductionNode.h"
#include "../Ops/Scan/ScanNode.h"
#include "../Ops/Map/Select.h"
#include "TensorNodes.h"
#include "../Ops/View/View.h"

namespace Eigen::internal::gpu {

// A result that is in memory already.
template <typename T>
struct Materialized {
  static constexpr Forms kForms{};
  static constexpr bool kPermutes = false;
  DenseLoader<T> loader(Queue& /*queue*/) const { return values; }
  Index size() const { return values.size; }
  DenseLoader<T> values;
};

template <typename Target, typename Source>
void transfer(const Target& target, const Source& source, Queue& queue) {
  storeFused(source, target.store(queue), queue);
}

// Writing through a shuffle is reading through the opposite one.
template <typename Order, typename Arg, typename Source>
void transfer(const Node<TensorShufflingOp<Order, Arg>>& target, const Source& source, Queue& queue) {
  const auto store = target.operand.store(queue);
  queuePermutation(queue, source.loader(queue), store, inverted(target.map), source.size());
}

template <typename Target, typename Source>
void queueAssignment(const Target& target, const Source& source, const OperandCheck& operands, Queue& queue) {
  using Scalar = typename Target::Scalar;
  constexpr Forms kForms = Source::kForms;
  bool may_fuse = true;
  if constexpr (std::is_same_v<decltype(target.store(queue)), DenseStore<Scalar>>) {
    if constexpr (kForms.spreads || kForms.reduces_spreads) {
      may_fuse = operands.strays();  // into a temporary, if not here
      if (!may_fuse && tryFusedRows<!kForms.spreads>(source, target.store(queue).data, operands.overlaps(), queue))
        return;
    }
    if constexpr (kHasOwnKernels<Source>) {
      if (!operands.races() && !operands.feedsEarlier()) {
        return evaluateUnfused(source, target.store(queue).data, queue);
      }
    }
  }
  if constexpr (!kHasOwnKernels<Source>) {
    if (!operands.races()) return transfer(target, source, queue);
  }
  transfer(target, Materialized<Scalar>{materialize(source, queue, may_fuse)}, queue);
}

template <typename Output, typename Input>
void assign(const Output& output, const Input& input, const GpuDevice& device) {
  static_assert(std::is_same_v<ScalarOf<Output>, ScalarOf<Input>>,
                "The two sides of the assignment have different scalar types; convert with cast<T>().");
  static_assert(kLayoutsAgree<Output, Input>,
                "The two sides of the assignment have different layouts; convert one with swap_layout().");
  Verdict verdict(&device);
  const NodeOf<Output> target(output, verdict);
  const NodeOf<Input> source(input, verdict);
  if (!verdict.requireSame(target.shape, source.shape, "the output and the expression assigned to it")) {
    reportViolation(verdict.cause());
    return;
  }
  if (target.size() == 0) return;

#if defined(EIGEN_GPU_NVTX)
  const ProfilerRange range(nameOfAssignment<Input>(source.shape).c_str());
#endif
  const StreamInterface& stream = interfaceOf(device);
  StreamUse::run(stream, [&](StreamUse& use) {
    const FailureWatch watch;
    const gpuDeviceProp_t& card = stream.deviceProperties();
    if (watch.sawFailure()) return false;

    OperandCheck operands(card, use, device.stream());
    target.inspect(operands, {Access::Written});
    source.inspect(operands, {Access::InStep});
    if (!operands.ok()) return false;

    Queue queue(device, use.context(), card, logsPlans() ? nameOfAssignment<Input>(source.shape) : std::string());
    queueAssignment(target, source, operands, queue);
    queue.finish();
    return queue.ok();
  });
}

}  // namespace Eigen::internal::gpu
