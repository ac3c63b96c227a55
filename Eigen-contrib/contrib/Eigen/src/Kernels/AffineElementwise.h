// The elementwise kernel for views that have a CommonShape. A thread takes one piece, with a few dozen instructions: in
// a program of mid-size assignments, a kernel's time is mostly that of fetching and running each instruction once.
#pragma once

#include "../Expr/Affine/AffineStore.h"
#include "AffinePlan.h"
#include "ElementwisePlan.h"
#include "Queue.h"
#include "StencilPlan.h"

namespace Eigen::internal::gpu {

template <typename Node>
struct IsPadOrGather : std::bool_constant<readsOperands<Node>(Reads::Anywhere)> {};

// Finding each element's own coordinates costs less than the second trip to memory for what is left of a row.
inline bool suitsSingleElements(const CommonShape& shape, Index size, Index element_bytes, const DeviceLimits& limits) {
  return !shape.hasPackets() && liesInCache(limits, size * element_bytes) &&
         (shape.extent(0) < ElementwisePolicy::kShortestRowOfPieces || isSmallFor(limits, size));
}

// Beyond the cache, the general kernel has several packets in flight, shifts a few misaligned ones more quickly than
// their elements can be read. It goes across short rows. It is slow at the edges of a pad, and at picking elements.
template <typename Input, typename Output>
bool suitsAffine(const CommonShape& shape, int packet, Index bytes, const DeviceLimits& limits) {
  constexpr bool kWide = Input::kWidest >= sizeof(float);
  constexpr int kArrays = Input::kStreams + (kWritesArrays<Output> ? 0 : 1);
  constexpr bool kHasManyEdges =
      kCountIn<IsPadOrGather, AnyNode, Input> != 0 || kArrays >= ElementwisePolicy::kFewestStreamsByElements;
  if (liesInCache(limits, bytes)) return true;
  const bool long_rows = shape.extent(0) / packet >= ElementwisePolicy::kFewestPiecesOfLargeRows;
  if constexpr (kCountIn<IsGather, AnyNode, Input> != 0) {
    return long_rows && (!shape.hasPackets() || (shape.hasAlignedPackets() && !kWide));
  } else {
    return shape.hasAlignedPackets() || (long_rows && kWide && kHasManyEdges);
  }
}

// Left to itself, the assembler would keep the values that outlast an assertion's call on the stack.
template <int N, int U, bool InPackets, typename Input, typename Output, typename Plan = AffinePlan>
__global__ void __launch_bounds__(kBlockThreads, Plan::kResident)
    assignAffine(BatchShape<N, U> /*batch*/, EIGEN_GPU_IN_PLACE Input input, EIGEN_GPU_IN_PLACE Output output,
                 EIGEN_GPU_IN_PLACE Plan plan) {
  admitLaterWork();
  EIGEN_GPU_NO_UNROLL
  for (unsigned task = blockIdx.x * (U * kBlockThreads) + threadIdx.x; task < plan.tasks;
       task += gridDim.x * (U * kBlockThreads))
    plan.template visit<N, U, InPackets>(
        input, task, [&](const auto& values, const auto& piece) { output.store(piece, values); }, output);
}

template <int N, int U, typename Input, typename Output, typename Plan>
void queueAffine(Queue& queue, const char* what, void (*assignAffine)(BatchShape<N, U>, Input, Output, Plan),
                 const Input& input, const Output& output, const Plan& plan, Index size) {
  const Index blocks = divideUp(plan.tasks, Index{U} * kBlockThreads);
  queue.log(what, size, "elements", N * U, "to a thread", blocks, "blocks");
  EIGEN_GPU_LAUNCH(queue, assignAffine, {blocks, kBlockThreads}, BatchShape<N, U>(), input, output, plan);
}

// Returns false, having queued nothing, where the views have no such shape, or it does not suit.
template <typename Input, typename Output>
bool tryAffine(Queue& queue, const Input& input, const Output& output, Index size) {
  using From = AffineForm<Input>;
  using To = AffineForm<Output>;
  constexpr int kN =
      smaller(packetLengthFor(To::kWidest), 2 * packetLengthFor(From::kWidest));  // an input may take two loads
  constexpr int kU = kCountIn<IsGather, AnyNode, Input> != 0 ? ElementwisePolicy::kGathersInFlight : 1;
  CommonShape shape(kN, size);
  const auto [from, to] = shape.settle([&](const OwnIndex& index) {
    return std::pair<From, To>{affine(input, index, shape), affine(output, index, shape)};
  });
  if (!shape.fits()) return false;
  if constexpr (kMayBeStencil<Input>) {
    using Plan = StencilPlan<From>;
    if (Plan::suits(shape)) {
      queueAffine(queue, "elementwise, as a stencil", assignAffine<Plan::kN, 1, false, From, To, Plan>, from, to,
                  Plan(shape, size, queue.limits()), size);
      return true;
    }
  }
  if constexpr (kCountIn<IsGather, AnyNode, Input> == 0) {
    constexpr int kElements = smaller(packetsInFlight(ElementwisePolicy::kSingleLoadsInFlight, From::kStreams),
                                      ElementwisePolicy::kMostSingleElements);
    if (suitsSingleElements(shape, size, To::kWidest, queue.limits())) {
      queueAffine(queue, "elementwise, by single elements", assignAffine<1, kElements, false, From, To>, from, to,
                  AffinePlan(shape, 1, size), size);
      return true;
    }
  }
  if (!suitsAffine<Input, Output>(shape, kN, size * Index{To::kWidest}, queue.limits())) return false;
  auto* const kernel =
      shape.hasAlignedPackets() ? assignAffine<kN, kU, (kN > 1), From, To> : assignAffine<kN, kU, false, From, To>;
  queueAffine(queue, "elementwise, by strides", kernel, from, to, AffinePlan(shape, kN, size), size);
  return true;
}

}  // namespace Eigen::internal::gpu
