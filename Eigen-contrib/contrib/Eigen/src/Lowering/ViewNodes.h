// The nodes of views. Broadcasts and shuffles have types of their own, which the fusion rules look for.
#pragma once

#include <numeric>

#include "../Kernels/Elementwise.h"
#include "Lower.h"

namespace Eigen::internal::gpu {

template <typename Operand, int Capacity>
struct BroadcastNode : ViewLoader<Operand, Capacity> {};

template <typename Operand, int Capacity>
struct ShuffleNode : ViewLoader<Operand, Capacity> {};

template <typename Node>
struct IsShuffle : std::false_type {};
template <typename Operand, int Capacity>
struct IsShuffle<ShuffleNode<Operand, Capacity>> : std::true_type {};

template <typename Functor>
inline constexpr bool kWidens = false;
template <typename From, typename To>
inline constexpr bool kWidens<scalar_cast_op<From, To>> = sizeof(To) > sizeof(From);
template <typename Byte>
inline constexpr bool kWidens<ByteToFloat<Byte>> = true;

// Moves a view beneath the unary functors of its operand. It then holds the words that it loaded, which take fewer
// registers than widened elements do, and the functors are compiled once, not for each way of reading.
template <bool Repeats, typename Operand, int Capacity>
auto viewedAtLeaf(const Operand& operand, const IndexMap<Capacity>& map, Index size) {
  return viewed(operand, map, size);
}

// A view that `Repeats` goes only beneath a widening cast: above it, a functor would run for each copy of an element.
template <bool Repeats, typename Result, typename Functor, typename Operand, int Capacity>
auto viewedAtLeaf(const MapLoader<Result, Functor, Operand>& unary, const IndexMap<Capacity>& map, Index size) {
  if constexpr (Repeats && !kWidens<Functor>) {
    return viewed(unary, map, size);
  } else {
    return mapped<Result>(unary.functor, viewedAtLeaf<Repeats>(itemAt<0>(unary.inputs), map, size));
  }
}

template <typename Operand, int Capacity>
auto lower(const ViewLoader<Operand, Capacity>& view, Queue& queue) {
  return viewedAtLeaf<false>(lower(view.operand, queue), view.map, view.size);
}

template <typename Operand, int Capacity>
auto lower(const ShuffleNode<Operand, Capacity>& view, Queue& queue) {
  return viewedAtLeaf<false>(lower(view.operand, queue), view.map, view.size);
}

template <typename View, typename Node>
void alignRepeats(View& /*view*/, const Node& /*broadcast*/, Queue& /*queue*/) {}

// A broadcast of stretches that are not whole packets, such as a bias of 129 columns, has a boundary or a misaligned
// packet in nearly every warp's load. A small copy, with each stretch laid end to end a few times, has neither.
template <typename T, int Capacity, typename Node>
void alignRepeats(ViewLoader<DenseLoader<T>, Capacity>& view, const Node& broadcast, Queue& queue) {
  const IndexMap<Capacity>& map = view.map;
  constexpr Index kPacket = packetLengthFor(sizeof(T));
  if (view.size < ElementwisePolicy::kElementsPerThreadToAlignRepeats * queue.limits().residentThreads() ||
      queue.reads_by_strides || map.count < 2 || map.axes[0].stride != 1 || map.axes[1].stride != 0) {
    return;
  }
  const Index stretch = map.axes[0].extent.divisor();
  const Index repeats = map.axes[1].extent.divisor();
  const Index copies = kPacket / std::gcd(stretch, kPacket);
  if (copies == 1 || repeats < copies * kInputPartsPerPartial || (map.count > 2 && repeats % copies != 0)) return;

  ViewLoader<DenseLoader<T>, Capacity> source{view.operand, {}, view.size / repeats * copies};
  source.map.origin = map.origin;
  source.map.append(stretch, 1);
  source.map.append(copies, 0);
  source.map.appendAxes(map, 2);
  const T* copy =
      queue.computedOnce<T>(broadcast, source.size, [&](T* room) { inMemory(queue, source, source.size, room); });

  ViewLoader<DenseLoader<T>, Capacity> aligned{{copy, source.size}, {}, view.size};
  aligned.map.append(stretch * copies, 1);
  aligned.map.append(divideUp(repeats, copies), 0);
  aligned.map.append(view.size / repeats / stretch, stretch * copies);
  view = aligned;
}

// Coefficient-wise work on tensors of rank 0 is the same at every index, so its broadcast needs no map.
template <typename Node>
struct MayVary : std::negation<IsMap<Node>> {};
template <typename T>
struct MayVary<TensorNode<T, 0>> : std::false_type {};

template <typename Node>
auto lowerScalars(const Node& node) {
  if constexpr (IsMap<Node>::value) {
    return mapOperands(node, [](const auto& operand) { return lowerScalars(operand); });
  } else {
    return ScalarLoader<typename Node::Scalar>{node.data};
  }
}

template <typename Operand, int Capacity>
auto lower(const BroadcastNode<Operand, Capacity>& broadcast, [[maybe_unused]] Queue& queue) {
  if constexpr (kCountIn<MayVary, IsMap, Operand> == 0) {
    return lowerScalars(broadcast.operand);
  } else {
    auto loader = viewedAtLeaf<true>(lower(broadcast.operand, queue), broadcast.map, broadcast.size);
    alignRepeats(beneathUnary(loader), broadcast, queue);
    return loader;
  }
}

template <typename Operand, int Capacity>
auto storeFor(const ViewLoader<Operand, Capacity>& view, Queue& queue) {
  return ViewStore<decltype(storeFor(view.operand, queue)), Capacity>{storeFor(view.operand, queue), view.map};
}

template <typename Operand, int Capacity>
auto storeFor(const ShuffleNode<Operand, Capacity>& view, Queue& queue) {
  return PermutedStore<decltype(storeFor(view.operand, queue)), Capacity>{{storeFor(view.operand, queue), view.map}};
}

}  // namespace Eigen::internal::gpu
