// Finds the reductions that can share a kernel with the expression around them.
//
// A coefficient-wise node's loader() hands whatever it is given on to its operands. Given one of the contexts here in
// place of a Queue, reductions and their broadcasts answer with loaders that are fused. All other nodes take the
// context for its Queue, so nothing beneath them is. The types show the form; whether the axes agree is known only at
// run time.
#pragma once

#include "../Kernels/Reduce/Epilogue.h"
#include "../Kernels/Rows/FusedRows.h"

namespace Eigen::internal::gpu {

// What a node reaches through coefficient-wise operations, reshapes and eval().
struct Forms {
  int reductions = 0;
  bool spreads = false;          // a broadcast of a reduction
  bool reduces_spreads = false;  // a reduction whose operand has one

  constexpr Forms operator+(const Forms& other) const {
    return {reductions + other.reductions, spreads || other.spreads, reduces_spreads || other.reduces_spreads};
  }
};

// For an expression around one reduction, whose kernel will compute it.
struct AfterReduction {
  operator Queue&() const { return queue; }
  Queue& queue;
};

class RowFusion {
 public:
  explicit RowFusion(Queue& steps) : queue(steps) {}

  // Every fused part must see the same rows.
  void require(bool is_by_rows, const RowShape& part) {
    if (shape.rows == 0) shape = part;
    agrees = agrees && is_by_rows && sameState(part, shape) && shape.rows * shape.length > 0;
  }

  template <typename Input, typename Reducer>
  RowFoldLoader<Input, Reducer> fold(const Input& input, const Reducer& reducer) {
    RowFoldLoader<Input, Reducer> loader{input, reducer};
    if constexpr (decltype(loader)::kRemembers) {
      const int unused = slots_;
      const int slot = folds_.recall(loader, [&] { return slots_++; });
      loader.slot = slot < kRememberedResults ? 1U << slot : 0;
      loader.repeats = slot < smaller(unused, kRememberedResults);
    }
    return loader;
  }

  Queue& queue;
  RowShape shape;
  bool agrees = true;

 private:
  Memo folds_;
  int slots_ = 0;
};

// For a part that has whole rows, or with `PerRow` one element for each.
template <bool PerRow>
struct InRows {
  operator Queue&() const { return fusion.queue; }
  RowFusion& fusion;
};

// Returns false, having queued nothing, if the node's reductions are not all over the same rows, or those do not suit.
template <bool PerRow, typename AnyNode>
bool tryFusedRows(const AnyNode& node, typename AnyNode::Scalar* output, Queue& queue) {
  Queue idle = queue.rehearsal();
  RowFusion rehearsed(idle);
  InRows<PerRow> rehearsal{rehearsed};
  using Input = decltype(node.loader(rehearsal));
  node.loader(rehearsal);
  if (!rehearsed.agrees) return false;
  const RowPlan plan = planRowsFor<PerRow, Input, typename AnyNode::Scalar>(queue, rehearsed.shape);
  if (plan.tiles == 0) return false;

  RowFusion fusion(queue);
  InRows<PerRow> context{fusion};
  queueFusedRows<PerRow>(queue, node.loader(context), output, plan);
  return true;
}

}  // namespace Eigen::internal::gpu
