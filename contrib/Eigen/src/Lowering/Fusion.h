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

struct RowFusion {
  explicit RowFusion(Queue& steps) : queue(steps) {}

  // Every fused part must see the same rows.
  void require(bool is_by_rows, const RowShape& part) {
    if (shape.rows == 0) shape = part;
    agrees = agrees && is_by_rows && sameState(part, shape) && shape.rows * shape.length > 0;
  }

  Queue& queue;
  RowShape shape;
  bool agrees = true;
};

// For a part that has whole rows, or with `PerRow` one element for each.
template <bool PerRow>
struct InRows {
  operator Queue&() const { return fusion.queue; }
  RowFusion& fusion;
};

// Returns false, having queued nothing, if the node's reductions are not all over the same rows, or those do not fit.
// `in_place` says that an input may be the output.
template <bool PerRow, typename AnyNode>
bool tryFusedRows(const AnyNode& node, typename AnyNode::Scalar* output, bool in_place, Queue& queue) {
  Queue idle = queue.rehearsal();
  RowFusion rehearsed(idle);
  InRows<PerRow> rehearsal{rehearsed};
  using Fused = FusedRows<PerRow, decltype(node.loader(rehearsal)), typename AnyNode::Scalar>;
  const int most_arrays = Fused::heldArrays(node.loader(rehearsal));
  if (!rehearsed.agrees) return false;
  const RowPlan plan = Fused::plan(queue, rehearsed.shape, most_arrays, in_place);
  if (plan.tiles == 0) return false;

  RowFusion fusion(queue);
  InRows<PerRow> context{fusion};
  const auto loader = node.loader(context);
  queue.then([&] {
    // A rehearsal has no temporaries, so it cannot tell which of them are the same.
    const int arrays = Fused::heldArrays(loader);
    return Fused::launch(queue, loader, output,
                         arrays < most_arrays ? Fused::plan(queue, fusion.shape, arrays, in_place) : plan);
  });
  return true;
}

}  // namespace Eigen::internal::gpu
