// along() on a GPU: a broadcast, which fuses as any other does.
#pragma once

#include "../../Lowering/AppliedNode.h"
#include "../../Lowering/Functors/ComplexFunctors.h"
#include "../../Lowering/Functors/IntegerFunctors.h"
#include "../../Lowering/Functors/MixedTypes.h"
#include "AlongOp.h"

namespace Eigen::internal::gpu {

template <typename Result, typename Other, typename Repeated>
Repeated combinedNode(RepeatedAlone /*use*/, const Other& /*other*/, const Repeated& repeated) {
  return repeated;
}

template <typename Result, typename Functor, bool RepeatedFirst, typename Other, typename Repeated>
auto combinedNode(RepeatedBeside<Functor, RepeatedFirst> /*use*/, const Other& other, const Repeated& repeated) {
  if constexpr (RepeatedFirst) {
    return mapNode<Result>(forOperand<typename Other::Scalar>(Functor()), repeated, other);
  } else {
    return mapNode<Result>(forOperand<typename Repeated::Scalar>(Functor()), other, repeated);
  }
}

template <typename Use, typename Result, int Rank, int Count, bool ByRows, typename Other, typename Repeated>
auto nodeOf(const AlongOp<Use, Result, Rank, Count, ByRows>& op, Index size, const Other& other,
            const Repeated& repeated) {
  return combinedNode<Result>(Use(), other, BroadcastNode<Repeated, mapCapacity(Rank)>{{repeated, op.map, size}});
}

}  // namespace Eigen::internal::gpu
