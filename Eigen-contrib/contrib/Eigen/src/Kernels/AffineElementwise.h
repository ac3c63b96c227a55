// The elementwise kernel for views that have a CommonShape. A thread takes one piece, with a few dozen instructions: in
// a program of mid-size assignments, a kernel's time is mostly that of fetching and running each instruction once.
#pragma once

#include "../Expr/Affine/AffineStore.h"
#include "ElementwisePlan.h"
#include "Queue.h"

namespace Eigen::internal::gpu {

// Each task is one piece, and perhaps single elements from the end of its row.
struct AffinePlan {
  AffinePlan(const CommonShape& shape, int packet, Index size)
      : pieces(shape, packet),
        tasks_per_row(pieces.count > 0 ? pieces.count : pieces.length),
        tasks(static_cast<unsigned>(size / pieces.length * tasks_per_row.divisor())) {}

  // Calls `use(elements, their piece)` for up to U tasks that lie a block apart, after the wait for the kernel ahead.
  template <int N, int U, bool InPackets, typename Input, typename Use, typename Output>
  EIGEN_GPU_DEVICE void visit(const Input& input, unsigned first, const Use& use, const Output& output) const {
    const auto taskOf = [&](int u) { return first + static_cast<unsigned>(u) * kBlockThreads; };
    const auto isThere = [&](int u) { return u == 0 || taskOf(u) < tasks; };
    Pack<Piece<InPackets>, U> own;
    forEachConstant<U>([&](int u) {
      const auto [row, task] = tasks_per_row.divideAs(static_cast<int>(isThere(u) ? taskOf(u) : first));
      own[u] = pieces.startOf<InPackets>(row).movedTo(task * pieces.pitch);
    });
    awaitEarlierWork(own[0].flat | static_cast<int>(own[0].coordinates[kAffineAxes - 2]), input, output);
    bool singly = false;
    if (InPackets || pieces.count > 0) {
      Pack<decltype(input.template fetch<N>(own[0])), U> fetched;
      forEachConstant<U>([&](int u) {
        own[u].met_bad_index = &singly;
        fetched[u] = input.template fetch<N>(own[u]);
      });
      forEachConstant<U>([&](int u) {
        if (!singly && isThere(u)) use(elementsOf<N>(input, fetched[u]), own[u]);
      });
    }
    if (!singly && (N == 1 || InPackets || pieces.count * N == pieces.length)) return;
    EIGEN_GPU_NO_UNROLL
    for (int u = 0; u < U && isThere(u); ++u) {
      const auto [row, task] = tasks_per_row.divideAs(static_cast<int>(taskOf(u)));
      EIGEN_GPU_NO_UNROLL
      for (int k = singly ? 0 : N;; ++k) {
        const Index column = k < N ? task * pieces.pitch + k * pieces.spacing
                                   : pieces.count * N + task + (k - N) * tasks_per_row.divisor();
        if (column >= pieces.length) break;
        const auto single = pieces.startOf<false>(row).movedTo(static_cast<int>(column));
        use(elementsOf<1>(input, input.template fetch<1>(single)), single);
      }
    }
  }

  RowPieces pieces;
  FastDivisor tasks_per_row;
  unsigned tasks;
};

template <typename Node>
struct IsGather : std::false_type {};

template <typename Node>
struct IsPadOrGather : std::bool_constant<readsOperands<Node>(Reads::Anywhere)> {};

// Beyond the cache, the general kernel has several packets in flight, shifts a few misaligned ones more quickly than
// their elements can be read. It goes across short rows, which counts in the cache too. It is slow at the edges of a
// pad, and at picking elements.
template <typename Input>
bool suitsAffine(const CommonShape& shape, int packet, Index bytes, const DeviceLimits& limits) {
  constexpr bool kWide = Input::kWidest >= sizeof(float);
  constexpr bool kHasManyEdges =
      kCountIn<IsPadOrGather, AnyNode, Input> != 0 || Input::kStreams >= ElementwisePolicy::kFewestStreamsByElements;
  if (liesInCache(limits, bytes)) {
    const Index fewest = kWide ? 1 : ElementwisePolicy::kFewestPiecesOfNarrowRows;
    return kHasManyEdges || shape.extent(0) >= fewest * packet || shape.hasPackets();
  }
  const bool long_rows = shape.extent(0) / packet >= ElementwisePolicy::kFewestPiecesOfLargeRows;
  if constexpr (kCountIn<IsGather, AnyNode, Input> != 0) {
    return long_rows && (!shape.hasPackets() || (shape.hasAlignedPackets() && !kWide));
  } else {
    return shape.hasAlignedPackets() || (long_rows && kWide && kHasManyEdges);
  }
}

// Left to itself, the assembler would keep the values that outlast an assertion's call on the stack.
template <int N, int U, bool InPackets, typename Input, typename Output>
__global__ void __launch_bounds__(kBlockThreads, 1)
    assignAffine(BatchShape<N, U> /*batch*/, EIGEN_GPU_IN_PLACE Input input, EIGEN_GPU_IN_PLACE Output output,
                 EIGEN_GPU_IN_PLACE AffinePlan plan) {
  admitLaterWork();
  EIGEN_GPU_NO_UNROLL
  for (unsigned task = blockIdx.x * (U * kBlockThreads) + threadIdx.x; task < plan.tasks;
       task += gridDim.x * (U * kBlockThreads))
    plan.visit<N, U, InPackets>(
        input, task, [&](const auto& values, const auto& piece) { output.store(piece, values); }, output);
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
  do {
    const OwnIndex index = shape.restart();
    const From from = affine(input, index, shape);
    const To to = affine(output, index, shape);
    if (!shape.fits()) continue;
    if (!suitsAffine<Input>(shape, kN, size * Index{To::kWidest}, queue.limits())) break;
    auto* const assignAffine = shape.hasAlignedPackets() ? gpu::assignAffine<kN, kU, (kN > 1), From, To>
                                                         : gpu::assignAffine<kN, kU, false, From, To>;
    const AffinePlan plan(shape, kN, size);
    const Index blocks = divideUp(plan.tasks, Index{kU} * kBlockThreads);
    queue.log("elementwise, by strides", size, "elements", kN * kU, "to a thread", blocks, "blocks");
    queue.then([&] {
      return LAUNCH_GPU_KERNEL(assignAffine, queue.blocksFor(blocks), kBlockThreads, 0, queue.device(),
                               BatchShape<kN, kU>(), from, to, plan);
    });
    return true;
  } while (shape.wasSplit());
  return false;
}

}  // namespace Eigen::internal::gpu
