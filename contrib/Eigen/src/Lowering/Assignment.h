// One assignment, from its checks to its last kernel.
#pragma once

#include "CoefficientwiseNodes.h"
#include "GatherNode.h"
#include "ReductionNodes.h"
#include "TensorNodes.h"
#include "ViewNodes.h"

namespace Eigen::internal::gpu {

template <typename Target, typename Source>
void queueAssignment(const Target& target, const Source& source, const OperandCheck& operands, Queue& queue) {
  using Scalar = typename Target::Scalar;
  const auto store = target.store();
  if constexpr (!Source::kWritesItself) {
    if (!operands.races()) return queueElementwise(queue, source.loader(queue), store, source.size());
  } else if constexpr (std::is_same_v<decltype(store), const DenseStore<Scalar>>) {
    if (!operands.overlaps()) return source.writeTo(store.data, queue);
  }
  queueElementwise(queue, materialize(source, queue), store, source.size());
}

template <typename Output, typename Input>
void assign(const Output& output, const Input& input, const GpuDevice& device) {
  static_assert(std::is_same_v<ScalarOf<Output>, ScalarOf<Input>>,
                "The two sides of the assignment have different scalar types; convert with cast<T>().");
  static_assert(kLayoutsAgree<Output, Input>,
                "The two sides of the assignment have different layouts; convert one with swap_layout().");
  Verdict verdict;
  const NodeOf<Output> target(output, verdict);
  const NodeOf<Input> source(input, verdict);
  if (!verdict.requireSame(target.shape, source.shape, "the output and the expression assigned to it")) {
    reportViolation(verdict.cause());
    return;
  }
  if (target.size() == 0) return;

  const StreamInterface& stream = interfaceOf(device);
  bindingOf(stream).use([&](Card& state, int card_index) {
    const FailureWatch watch;
    const gpuDeviceProp_t& card = stream.deviceProperties();
    if (watch.sawFailure()) return false;

    OperandCheck operands(card, card_index, device.stream());
    target.inspect(operands, {Access::Written});
    source.inspect(operands, {Access::InStep});
    if (!operands.ok()) return false;

    Queue queue(device, state, card);
    queueAssignment(target, source, operands, queue);
    queue.finish();
    return queue.ok();
  });
}

}  // namespace Eigen::internal::gpu
