// One node serves every view: each becomes an index map, for reading or for writing.
#pragma once

#include "../Kernels/Transpose.h"
#include "Node.h"
#include "Views.h"

namespace Eigen::internal::gpu {

// An axis that repeats takes two axes of the map.
template <typename Expr, typename Arg, int MapAxesPerAxis = 1>
struct ViewNode : NodeBase<Expr> {
  static constexpr int kRank = kRankOf<Expr>;
  static constexpr int kCapacity = mapCapacity(MapAxesPerAxis * kRank);

  ViewNode(const Expr& expr, Verdict& verdict) : operand(expr.expression(), verdict) {
    if (!verdict.ok()) return;
    const View<kRank> view =
        describeView(expr, View<kRankOf<Arg>>{0, operand.shape, stridesOf<Arg>(operand.shape)}, verdict);
    for (int i = 0; i < kRank; ++i) {
      if (__builtin_mul_overflow(view.extents[i], view.repeats[i], &this->shape[i])) this->shape[i] = -1;
    }
    if (!verdict.requireValid(this->shape, "a broadcast") || this->size() == 0) return;
    map.origin = view.origin;
    for (int n = 0; n < kRank; ++n) {
      const int axis = nthFastestAxis<Expr>(n);
      map.append(view.extents[axis], view.strides[axis]);
      map.append(view.repeats[axis], 0);
    }
  }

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

  auto loader(Queue& queue) const { return viewed(operand.loader(queue), map, this->size()); }
  auto store(Queue& queue) const {
    return ViewStore<decltype(operand.store(queue)), kCapacity>{operand.store(queue), map};
  }

  NodeOf<Arg> operand;
  IndexMap<kCapacity> map;
};

template <typename Counts, typename Arg>
struct Node<TensorBroadcastingOp<Counts, Arg>> : ViewNode<TensorBroadcastingOp<Counts, Arg>, Arg, 2> {
  using Node::ViewNode::ViewNode;
};

template <typename Order, typename Arg>
struct Node<TensorShufflingOp<Order, Arg>> : ViewNode<TensorShufflingOp<Order, Arg>, Arg> {
  using Node::ViewNode::ViewNode;
  static constexpr bool kPermutes = true;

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
