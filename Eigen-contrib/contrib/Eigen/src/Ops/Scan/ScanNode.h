// cumsum, cumprod and a user's scan.
#pragma once

#include "QueueScan.h"
#include "../../Lowering/Functors/DeviceReducers.h"
#include "../../Lowering/Translate.h"

namespace Eigen::internal::gpu {

template <typename Op, typename Arg>
struct Node<TensorScanOp<Op, Arg>> : ComputedNode<TensorScanOp<Op, Arg>> {
  static_assert(!std::is_same_v<std::decay_t<Op>, MeanReducer<ScalarOf<Arg>>>,
                "Eigen has no running mean; divide a cumsum() instead.");

  using Reducer = decltype(forScan(std::declval<LoweredReducer<Op, Arg>>()));

  Node(const TensorScanOp<Op, Arg>& expr, Verdict& verdict)
      : reducer(forScan(lowerReducer<ScalarOf<Arg>>(expr.accumulator()))),
        operand(expr.expression(), verdict),
        axis(expr.axis()),
        exclusive(expr.exclusive()) {
    this->shape = operand.shape;
    verdict.requireAxes(Shape<1>{axis}, operand.shape, "a scan");
  }

  void inspect(OperandCheck& check, const Access& /*access*/) const { operand.inspect(check, {Access::Earlier}); }

  void writeTo(ScalarOf<Arg>* output, Queue& queue) const {
    const Index length = this->shape[axis];
    const Index columns = stridesOf<Arg>(this->shape)[axis];
    const ScanOutput<Reducer> results{reducer, exclusive, output};
    ScanShape lines{this->size() / (length * columns), length, columns};
    if constexpr (NodeOf<Arg>::kForms.shuffles == 1) {
      // Two passes are quicker than one that uses little of each sector.
      lines.in_place = queue.ok() &&
                       wastesSectors(operand.shuffle().map, sizeof(ScalarOf<Arg>), this->size(), queue.limits()) &&
                       tryAroundShuffle(operand, DenseStore<ScalarOf<Arg>>{output}, queue);
      if (lines.in_place) return queueScan(queue, DenseLoader<ScalarOf<Arg>>{output, this->size()}, results, lines);
    }
    queueScan(queue, operand.loader(queue), results, lines);
  }

  Reducer reducer;
  NodeOf<Arg> operand;
  Index axis;
  bool exclusive;
};

}  // namespace Eigen::internal::gpu
