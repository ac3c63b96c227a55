// One node serves every view: each becomes an index map, for reading or for writing.
#pragma once

#include "../../Kernels/AlignedRepeats.h"
#include "../../Kernels/Transpose/Transpose.h"
#include "../../Lowering/Translate.h"
#include "Axes.h"
#include "../../Lowering/ViewsOfLeaves.h"

namespace Eigen::internal::gpu {

template <typename Expr, typename Arg, int Capacity>
struct MappedNode : NodeBase<Expr> {
  static constexpr int kCapacity = Capacity;
  using Operand = NodeOf<Arg>;

  MappedNode(const Expr& expr, Verdict& verdict) : operand(expr.expression(), verdict) {}

  void inspect(OperandCheck& check, const Access& access) const {
    std::array<Index, 1 + 2 * kCapacity> numbers{map.origin};
    std::size_t count = 1;
    for (int i = 0; i < map.count; ++i) {
      numbers[count++] = map.axes[i].extent.divisor();
      numbers[count++] = map.axes[i].stride;
    }
    const ViewChain chain{access.views, numbers.data(), count};
    operand.inspect(check, {access.kind, &chain});
  }

  auto loader(Queue& queue) const { return viewedAtLeaf<false>(operand.loader(queue), map, this->size()); }
  auto store(Queue& queue) const {
    return ViewStore<decltype(operand.store(queue)), kCapacity>{operand.store(queue), map};
  }

  NodeOf<Arg> operand;
  IndexMap<kCapacity> map;
};

// An axis that repeats takes two axes of the map.
template <typename Expr, typename Arg, int MapAxesPerAxis = 1>
struct ViewNode : MappedNode<Expr, Arg, mapCapacity(MapAxesPerAxis* kRankOf<Expr>)> {
  static constexpr int kRank = kRankOf<Expr>;

  ViewNode(const Expr& expr, Verdict& verdict) : ViewNode::MappedNode(expr, verdict) {
    if (!verdict.ok()) return;
    const View<kRank> view =
        describeView(expr, View<kRankOf<Arg>>{0, this->operand.shape, stridesOf<Arg>(this->operand.shape)}, verdict);
    for (int i = 0; i < kRank; ++i) {
      if (__builtin_mul_overflow(view.extents[i], view.repeats[i], &this->shape[i])) this->shape[i] = -1;
    }
    if (!verdict.requireValid(this->shape, "a broadcast") || this->size() == 0) return;
    this->map.origin = view.origin;
    for (int n = 0; n < kRank; ++n) {
      const int axis = nthFastestAxis<Expr>(n);
      this->map.append(view.extents[axis], view.strides[axis]);
      this->map.append(view.repeats[axis], 0);
    }
  }
};

// A view that repeats its operand, and so may spread a reduction back over its rows.
template <typename Mapped>
struct Repeating : Mapped {
  using Mapped::Mapped;
  static constexpr Forms kForms{0, Mapped::Operand::kForms.reductions > 0};

  auto loader(Queue& queue) const {
    return withAlignedRepeats(viewedAtLeaf<true>(this->operand.loader(queue), this->map, this->size()), queue);
  }

  auto loader(InRows<false>& context) const {
    if constexpr (kForms.spreads) {
      ReducedAxes repeated(this->size());
      Index stride = 1;
      for (int i = 0; i < this->map.count; stride *= this->map.axes[i++].extent.divisor()) {
        if (this->map.axes[i].stride == 0) repeated.add(this->map.axes[i].extent.divisor(), stride);
      }
      context.fusion.require(true, repeated);
      InRows<true> per_row{context.fusion};
      return SpreadLoader<decltype(this->operand.loader(per_row))>{this->operand.loader(per_row)};
    } else {
      return loader(context.fusion.queue);
    }
  }

  auto loader(InPasses<false>& context) const {
    if constexpr (kForms.spreads) {
      InPasses<true> per_row{context.queue};
      const auto view = viewed(this->operand.loader(per_row), this->map, this->size());
      return SteadyLoader<std::decay_t<decltype(view)>>{view};
    } else {
      return loader(context.queue);
    }
  }
};

template <typename Counts, typename Arg>
struct Node<TensorBroadcastingOp<Counts, Arg>> : Repeating<ViewNode<TensorBroadcastingOp<Counts, Arg>, Arg, 2>> {
  using Node::Repeating::Repeating;
};

template <typename Order, typename Arg>
struct Node<TensorShufflingOp<Order, Arg>> : ViewNode<TensorShufflingOp<Order, Arg>, Arg> {
  using Node::ViewNode::loader;
  using Node::ViewNode::ViewNode;
  static constexpr bool kPermutes = true;
  static constexpr Forms kForms{0, false, false, 1};

  const Node& shuffle() const { return *this; }
  CarriedLoader<ScalarOf<Arg>> loader(AfterShuffle& /*context*/) const { return {}; }

  template <typename Store>
  void permuteTo(const Store& target, Queue& queue) const {
    queuePermutation(queue, this->operand.loader(queue), target, this->map, this->size());
  }
};

template <typename Offsets, typename Extents, typename Arg>
struct Node<TensorSlicingOp<Offsets, Extents, Arg>> : ViewNode<TensorSlicingOp<Offsets, Extents, Arg>, Arg> {
  using Node::ViewNode::ViewNode;
};

template <DenseIndex Axis, typename Arg>
struct Node<TensorChippingOp<Axis, Arg>> : ViewNode<TensorChippingOp<Axis, Arg>, Arg> {
  using Node::ViewNode::ViewNode;
};

template <typename Flags, typename Arg>
struct Node<TensorReverseOp<Flags, Arg>> : ViewNode<TensorReverseOp<Flags, Arg>, Arg> {
  using Node::ViewNode::ViewNode;
};

template <typename Steps, typename Arg>
struct Node<TensorStridingOp<Steps, Arg>> : ViewNode<TensorStridingOp<Steps, Arg>, Arg> {
  using Node::ViewNode::ViewNode;
};

template <typename Starts, typename Stops, typename Steps, typename Arg>
struct Node<TensorStridingSlicingOp<Starts, Stops, Steps, Arg>>
    : ViewNode<TensorStridingSlicingOp<Starts, Stops, Steps, Arg>, Arg> {
  using Node::ViewNode::ViewNode;
};

}  // namespace Eigen::internal::gpu
