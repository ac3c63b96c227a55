// An Applied expression on a GPU. Its operation overloads one of
//
//   queueOperation(op, output, size, queue, trees...)   if it has kernels of its own; `size` is positive
//   nodeOf(op, size, trees...)                          if it is made of other nodes, and fuses as they do
//
// and has kAsserts if it checks its data. One that gives a Pair, and has kWritesHalves, also takes a HalvesOf as
// `output`.
#pragma once

#include "Applied.h"
#include "ComputedEvaluator.h"

namespace Eigen {
namespace internal::gpu {

// An array for each member of a Pair.
template <typename First, typename Second>
struct HalvesOf {
  First* first;
  Second* second;
};

template <typename Op, typename... Trees>
struct AppliedNode : ComputedNode<typename Op::Scalar> {
  static constexpr bool kAsserts = gpu::kAsserts<Op>;

  const Tuple<Trees...>& operands() const { return inputs; }
  auto fields() const { return referencesTo(this->size, op); }

  template <typename Output>
  void queueInto(Output output, Queue& queue) const {
    unpack(inputs, [&](const Trees&... trees) { queueOperation(op, output, this->size, queue, trees...); });
  }

  Op op;
  Tuple<Trees...> inputs;
};

template <typename Op, typename... Trees>
AppliedNode<Op, Trees...> nodeOf(const Op& op, Index size, const Trees&... trees) {
  return {{size}, op, {{{trees}...}}};
}

template <typename Op, bool RowMajorOrder, typename... Args>
auto translate(const Applied<Op, RowMajorOrder, Args...>& expr, ShapeCheck& check) {
  return unpack(expr.mapArgs([&](const auto& arg) { return translate(arg, check); }), [&](const auto&... operands) {
    Op op = expr.op;
    const auto shape = measured(op, check, RowMajorOrder, operands.shape...);
    return translation(nodeOf(op, countElements(shape), operands.tree...), shape);
  });
}

}  // namespace internal::gpu

template <typename Op, bool RowMajorOrder, typename... Args>
EIGEN_GPU_COMPUTED_EVALUATOR(internal::gpu::Applied<Op, RowMajorOrder, Args...>);

}  // namespace Eigen
