// Queues a permutation of axes: through shared memory, unless the fastest axis is long and stays, or the tensor is
// small.
#pragma once

#include "../Elementwise.h"
#include "TransposeBoxes.h"
#include "TransposeMatrices.h"

namespace Eigen::internal::gpu {

// For packets of N that are stored at `output`. There is none where tiles would not help.
template <int N, typename Output, int Capacity>
std::optional<BoxPlan<Capacity>> planBoxesTo(const Queue& queue, const Output& output, const IndexMap<Capacity>& map,
                                             Index size) {
  if (!queue.ok() || size == 0) return std::nullopt;
  return planBoxes(map, size, N, static_cast<int>(output.phaseAt(0) % elementsPerSector(N)), queue.limits());
}

// Whether a block that writes adjacent elements uses most of each sector that it reads, as between the pixels and the
// planes of an image. In the cache it then needs no tile.
template <int Capacity>
bool suitsStridedReads(const IndexMap<Capacity>& map, Index size, Index element_bytes, const DeviceLimits& limits) {
  if (map.count > kAffineAxes || !liesInCache(limits, size * element_bytes) ||
      (element_bytes < Index{sizeof(float)} &&
       size > TransposePolicy::kStridedNarrowElementsPerThread * limits.residentThreads()))
    return false;
  Index left = Index{kBlockThreads} * ElementwisePolicy::kMostSingleElements;
  for (int axis = 0; axis < map.count && left > 1; left /= map.axes[axis++].extent.divisor()) {
    const Index extent = map.axes[axis].extent.divisor(), step = map.axes[axis].stride * element_bytes;
    const Index shortest = extent <= left ? TransposePolicy::kShortestStridedAxisBytes : kSectorBytes;
    if (step <= kWideBytes && smaller(extent, left) * step >= shortest &&
        (step == element_bytes || extent >= kFewestLanes))
      return true;
  }
  return false;
}

template <int N, typename Input, typename Output, int Capacity>
void queueBoxes(Queue& queue, const Input& input, const Output& output, const BoxPlan<Capacity>& plan) {
  constexpr int kU = packetsInFlight(kElementwiseLoadsInFlight, Input::kStreams);
  queue.log("transpose through shared memory", plan.in.whole * plan.in.span, "elements to a line read",
            plan.out.whole * plan.out.span, "to a line written", plan.tiles, "blocks");
  EIGEN_GPU_LAUNCH(queue, permuteBoxes, {plan.tiles, kBlockThreads}, BatchShape<N, kU>(), input, output, plan);
}

// Returns false, having queued nothing, where tiles would not help. Only otherwise does it call for the input and the
// output, which ends in `store`.
template <typename MakeInput, typename MakeOutput, typename Store, int Capacity>
bool tryTranspose(Queue& queue, const MakeInput& makeInput, const MakeOutput& makeOutput, const Store& store,
                  const IndexMap<Capacity>& map, Index size) {
  constexpr std::size_t kWidest = larger(decltype(makeInput())::kWidest, decltype(makeOutput())::kWidest);
  if (!queue.ok() || size == 0) return false;
  using Input = decltype(makeInput());
  if constexpr (kWidest <= sizeof(double)) {
    constexpr int kRows = TransposePolicy::matrixRows(kWidest);
    if (const auto plan = planMatrices(map, size, kWidest, kRows, queue.limits())) {
      const auto input = makeInput();
      queueMatrices<kRows>(queue, input, makeOutput(), *plan);
      return true;
    }
  }
  if constexpr (kWidest <= kWideBytes) {
    if (kHasAffineForm<Input> && kIsAffineStore<Store> && suitsStridedReads(map, size, Input::kWidest, queue.limits()))
      return false;
    if (size <= queue.limits().residentThreads())
      return false;  // a box takes longer to start than elements do to fetch
    if (const auto plan = planBoxesTo<packetLengthFor(kWidest)>(queue, store, map, size)) {
      const auto input = makeInput();
      queueBoxes<packetLengthFor(kWidest)>(queue, input, makeOutput(), *plan);
      return true;
    }
  }
  return false;
}

// Element i of the output is element map(i) of the input, where `map` permutes axes.
template <typename Input, typename Output, int Capacity>
void queuePermutation(Queue& queue, const Input& input, const Output& output, const IndexMap<Capacity>& map,
                      Index size) {
  if (!tryTranspose(
          queue, [&] { return input; }, [&] { return output; }, output, map, size))
    queueElementwise(queue, viewed(input, map, size), output, size);
}

// Writes each element of a loader to a store, by the kernel that suits the store.
template <typename Input, typename Output>
void queueCopy(Queue& queue, const Input& input, const Output& output, Index size) {
  queueElementwise(queue, input, output, size);
}

template <typename Input, typename Target, int Capacity>
void queueCopy(Queue& queue, const Input& input, const PermutedStore<Target, Capacity>& output, Index size) {
  queuePermutation(queue, input, output.target, inverted(output.map), size);
}

}  // namespace Eigen::internal::gpu
