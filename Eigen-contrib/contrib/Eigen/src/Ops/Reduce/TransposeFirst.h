// A shuffle that stands beside another tensor beneath a reduction, as in (a - a.shuffle(order)).square().sum(). No
// order of reading suits both, so the shuffle is first transposed into a temporary.
#pragma once

#include "../../Kernels/Strided/ReduceByStrides.h"
#include "../../Lowering/Rules.h"
#include "Kernels/ReducePolicy.h"

namespace Eigen::internal::gpu {

template <typename View>
void transposeAhead(View& /*view*/, Queue& /*queue*/) {}

// The view keeps its type, so the reduction needs no other kernels.
template <typename T, int Capacity>
void transposeAhead(ViewLoader<DenseLoader<T>, Capacity>& view, Queue& queue) {
  constexpr Index kBytes = sizeof(T);
  if (isSmallFor(queue.limits(), view.size) || view.size * kBytes > ReducePolicy::kMostBytesTransposedAhead ||
      std::abs(view.map.axes[0].stride) * kBytes <= kSectorBytes) {
    return;
  }
  DenseStore<T> copy{nullptr};
  const auto allocate = [&] { return DenseStore<T>{copy.data = queue.temporary<T>(view.size)}; };
  if (!tryTranspose(
          queue, [&] { return view.operand; }, allocate, copy, view.map, view.size))
    return;
  view = {{copy.data, view.size}, {}, view.size};
  view.map.append(view.size, 1);
}

// The loader of a reduction's operand, which has `size` elements.
template <typename Operand>
auto lowerForReduction(const Operand& operand, Index size, Queue& queue) {
  const ScopedValue by_strides(queue.reads_by_strides,
                               kMappedBytes<Operand> != 0 && readsFromCache(operand, size, queue.limits()));
  if constexpr (FuseTranspose::kMatches<Operand> && !IsShuffle<BeneathUnary<Operand>>::value) {
    auto shuffled = lower(findFirst<IsShuffle, IsMap>(operand), queue);
    if constexpr (decltype(lower(operand, queue))::kStreams > decltype(shuffled)::kStreams)
      transposeAhead(beneathUnary(shuffled), queue);
    return epilogueOf<IsShuffle, IsMap>(operand, shuffled, queue);
  } else {
    return lower(operand, queue);
  }
}

}  // namespace Eigen::internal::gpu
