// Finds the reductions that can share a kernel with the expression around them.
//
// A coefficient-wise node's loader() hands whatever it is given on to its operands. Given one of the contexts here in
// place of a Queue, reductions and their broadcasts answer with loaders that are fused. All other nodes take the
// context for its Queue, so nothing beneath them is. The types show the form; whether the axes agree is known only at
// run time.
#pragma once

#include "../Kernels/Elementwise.h"
#include "../Ops/Reduce/Kernels/Finish.h"
#include "../Ops/Reduce/Rows/FusedRows.h"
#include "../Ops/Reduce/Rows/MapRows.h"
#include "../Ops/Reduce/Rows/ReducedAxes.h"

namespace Eigen::internal::gpu {

// What a node reaches through coefficient-wise operations, reshapes and eval().
struct Forms {
  int reductions = 0;
  bool spreads = false;          // a broadcast of a reduction
  bool reduces_spreads = false;  // a reduction whose operand has one
  int shuffles = 0;              // outside any eval()

  constexpr Forms operator+(const Forms& other) const {
    return {reductions + other.reductions, spreads || other.spreads, reduces_spreads || other.reduces_spreads,
            shuffles + other.shuffles};
  }
};

// For an expression around one reduction, whose kernel will compute it.
struct AfterReduction {
  operator Queue&() const { return queue; }
  Queue& queue;
};

struct RowFusion {
  explicit RowFusion(Queue& steps) : queue(steps) {}

  // Every fused part must see the same axes.
  void require(bool can_fuse, const ReducedAxes& part) {
    if (parts++ == 0) axes = part;
    agrees = agrees && can_fuse && part.matches(axes);
  }

  Queue& queue;
  ReducedAxes axes;
  int parts = 0;
  bool agrees = true;
};

// For a part that has whole rows, or with `PerRow` one element for each.
template <bool PerRow>
struct InRows {
  operator Queue&() const { return fusion.queue; }
  RowFusion& fusion;
};

// The same where shared memory cannot hold the rows: each reduction is a pass over memory, and its broadcasts are
// steady.
template <bool PerRow>
struct InPasses {
  operator Queue&() const { return queue; }
  Queue& queue;
};

template <typename Context>
constexpr bool kHasWholeRows = std::is_same_v<Context, InRows<false>> || std::is_same_v<Context, InPasses<false>>;

template <bool PerRow, typename AnyNode>
void queuePasses(const AnyNode& node, typename AnyNode::Scalar* output, const ReducedAxes& axes, Queue& queue) {
  InPasses<PerRow> context{queue};
  if constexpr (PerRow) {
    queueElementwise(queue, node.loader(context), DenseStore<typename AnyNode::Scalar>{output}, node.size());
  } else {
    queueMapRows(queue, node.loader(context), output, axes.rowsAlongLongest());
  }
}

// Returns false, having queued nothing, if the node's reductions are not all over the same axes. `in_place` says that
// an input may be the output.
template <bool PerRow, typename AnyNode>
bool tryFusedRows(const AnyNode& node, typename AnyNode::Scalar* output, bool in_place, Queue& queue) {
  Queue idle = queue.rehearsal();
  RowFusion rehearsed(idle);
  InRows<PerRow> rehearsal{rehearsed};
  using Fused = FusedRows<PerRow, decltype(node.loader(rehearsal)), typename AnyNode::Scalar>;
  const int most_arrays = Fused::heldArrays(node.loader(rehearsal));
  if (!rehearsed.agrees) return false;
  const RowShape shape = rehearsed.axes.rowsAlongLongest();
  const auto kernel = Fused::kernel();
  const RowPlan plan =
      rehearsed.axes.areAdjacent() ? Fused::plan(queue, kernel, shape, most_arrays, in_place) : RowPlan();
  if (plan.tiles == 0) {
    queuePasses<PerRow>(node, output, rehearsed.axes, queue);
    return true;
  }

  RowFusion fusion(queue);
  InRows<PerRow> context{fusion};
  const auto loader = node.loader(context);
  queue.then([&] {
    // A rehearsal has no temporaries, so it cannot tell which of them are the same.
    const int arrays = Fused::heldArrays(loader);
    return Fused::launch(queue, kernel, loader, output,
                         arrays < most_arrays ? Fused::plan(queue, kernel, shape, arrays, in_place) : plan);
  });
  return true;
}

}  // namespace Eigen::internal::gpu
