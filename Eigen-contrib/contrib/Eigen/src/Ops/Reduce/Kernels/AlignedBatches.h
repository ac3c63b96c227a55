// A shorter loop for reductions in the cache, where the host has seen that every packet is whole and aligned. It tests
// no address, and has the registers for two batches at once, which saves a lane every other trip to the cache.
#pragma once

#include "../../../Lowering/Functors/CheapFunctors.h"
#include "ReducePolicy.h"

namespace Eigen::internal::gpu {

template <typename Node>
struct ReadsOtherwise
    : std::bool_constant<!IsMap<Node>::value && !kIsArray<Node> && (Node::kStreams != 0 || kHasOperands<Node>)> {};

// Whether a kernel that reads U packets of N elements at a time may have that loop. It is for cheap functions of
// arrays: costly ones would gain little, and spill.
template <int N, int U, typename Loader>
constexpr bool kMayReadAligned = kCountIn<ReadsOtherwise, IsMap, Loader> + kCountIn<IsCostly, IsMap, Loader> == 0 &&
                                 N > 1 && U <= ReducePolicy::kMostPacketsOfAlignedBatch;

template <int N, typename Loader>
bool arraysAreAligned([[maybe_unused]] const Loader& loader) {
  bool aligned = true;
  if constexpr (IsMap<Loader>::value) {
    forEachItem(loader.operands(), [&](const auto& operand) { aligned = aligned && arraysAreAligned<N>(operand); });
  } else if constexpr (kIsArray<Loader>) {
    aligned = reinterpret_cast<std::uintptr_t>(loader.data) % (N * sizeof(typename Loader::Scalar)) == 0;
  }
  return aligned;
}

// How many batches a lane reads at once in that loop, where 2^log2_lanes share so many whole packets. With none, it
// takes the general loop. The order of its elements is the same in all three.
template <int N, int U, typename Loader>
int alignedBatches(const Loader& loader, Index packets, int log2_lanes) {
  if (!arraysAreAligned<N>(loader)) return 0;
  return packets > Index{U} << log2_lanes ? 2 : 1;
}

// Reads the packets that lie `step` apart from `position` on and start before `end`, all counted from `start`. Calls
// `add(valueAt, position, holds)` for each batch, of whose packet u `valueAt(u, k)` gives an element if `holds(u)`.
template <int N, int U, int Batches, typename Input, typename Add>
EIGEN_GPU_DEVICE void visitAlignedBatches(const Input& input, int start, int position, int step, int end,
                                          const Add& add) {
  EIGEN_GPU_NO_UNROLL
  for (; position < end; position += Batches * U * step) {
    AlignedPackets<Batches * U> packets{{{}, Batches * U}};
    forEachConstant<Batches * U>([&](int u) {  // the last is read again to fill a batch
      packets.positions[u] = start + (u == 0 ? position : smaller(position + u * step, end - N));
    });
    const auto fetched = input.template fetch<N>(packets);
    forEachConstant<Batches>([&](int batch) {
      const int first = position + batch * U * step;
      const auto valueAt = [&](int u, int k) { return input.get(fetched, batch * U + u, k); };
      add(valueAt, first, [&](int u) { return batch + u == 0 || u * step < end - first; });
    });
  }
}

}  // namespace Eigen::internal::gpu
