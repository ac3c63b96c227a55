// scatter and scatterAdd on a GPU.
#pragma once

#include "../../Lowering/AppliedNode.h"
#include "AddExactly.h"
#include "AddFewSlices.h"
#include "AddSlices.h"
#include "ReplaceFewSlices.h"
#include "ReplaceSlices.h"

namespace Eigen::internal::gpu {

// The base goes to the output element by element, so the two may be the same.
template <bool Adds, typename T, int Rank, typename Base, typename Indices, typename Updates, typename Visitor>
void visitTensors(const AppliedNode<ScatterOp<Adds, T, Rank>, Base, Indices, Updates>& node, const Access& access,
                  Visitor& visitor) {
  visitTensors(itemAt<0>(node.inputs), access, visitor);
  visitTensors(itemAt<1>(node.inputs), access.beneath(Reads::Earlier), visitor);
  visitTensors(itemAt<2>(node.inputs), access.beneath(Reads::Earlier), visitor);
}

template <bool Adds, typename T, int Rank, typename Base, typename Indices, typename Updates>
void queueOperation(const ScatterOp<Adds, T, Rank>& op, T* output, Index size, Queue& queue, const Base& base,
                    const Indices& indices, const Updates& updates) {
  using Loader = decltype(lower(updates, queue));
  constexpr int kN =
      Rank == 1 ? 1 : packetLengthFor(larger(Loader::kWidest, Adds ? sizeof(Accumulated<T>) : sizeof(T)));
  const Loader slices = lower(updates, queue);
  const auto given = lower(indices, queue);
  const auto targets = mapped<std::conditional_t<Adds, std::uint64_t, Index>>(op.targetOf(), given);
  const SlicePackets<kN> packets(op.lines);
  const Index extent = op.lines.length;
  const auto copyBase = [&] {
    bool in_place = false;
    if constexpr (std::is_base_of_v<DenseLoader<T>, Base>) in_place = base.data == output;
    if (!in_place && queue.ok()) queueInto(base, output, size, queue);
  };
  if constexpr (Adds) {
    if (op.count > 0 && op.count <= FewSumsPolicy::kMostIndices) {
      const auto* few = inMemory(queue, given, op.count);
      copyBase();
      return queueFewSums(queue, slices, few, op.count, op.targetOf(), output, packets);
    }
    if constexpr (kHasExactSums<T>) {
      if (addsExactly<T>(op.lines, op.count)) {
        const auto sums = queueExactSums(queue, targets, slices, op.lines, op.count);
        copyBase();
        return queueForEachIndex(queue, "scatter", AddSumsToOutput<T>{sums, output}, size);
      }
    }
    const auto sorted = queueSortedUpdates(queue, targets, slices, packets, op.count, extent);
    copyBase();
    queueForEachIndex(queue, "scatter", AddSlices<SortedUpdates<kN, Loader>>{sorted, output, extent},
                      packets.threadsFor(smaller(op.count, extent)));
  } else if (areFewSlices(packets, op.count, queue.limits())) {
    const auto* few = inMemory(queue, given, op.count);
    const Index threads = threadsOfFewSlices(packets);
    copyBase();
    queueForEachIndex(
        queue, "scatter few slices",
        ReplaceFewSlices<kN, typename decltype(given)::Scalar, Loader>{
            slices, few, op.targetOf(), {output}, packets, FastDivisor(threads), static_cast<int>(op.count)},
        threads * op.count);
  } else {
    const Claim* claims = queueClaims(queue, targets, op.count, extent);
    copyBase();
    queueForEachIndex(queue, "scatter", ReplaceSlices<kN, Loader>{slices, claims, {output}, packets, op.count, extent},
                      packets.threadsFor(op.count));
  }
}

}  // namespace Eigen::internal::gpu
