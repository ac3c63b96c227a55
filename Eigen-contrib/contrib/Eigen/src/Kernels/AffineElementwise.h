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

  // Calls `use(the task's elements, their piece)`, after the wait for the kernel ahead.
  template <int N, bool InPackets, typename Input, typename Use>
  EIGEN_GPU_DEVICE void visit(const Input& input, unsigned task, const Use& use) const {
    const auto [row, own] = tasks_per_row.divideAs(static_cast<int>(task));
    const auto start = pieces.startOf<InPackets>(row);
    const auto read = [&](auto length, int column) {
      use(elementsOf<length>(input, input.template fetch<length>(start.movedTo(column))), start.movedTo(column));
    };
    awaitEarlierWork();
    if (InPackets || pieces.count > 0) read(std::integral_constant<int, N>(), own * pieces.pitch);
    if constexpr (N > 1 && !InPackets) {
      EIGEN_GPU_NO_UNROLL
      for (int left = pieces.length - pieces.count * N - own; left > 0;
           left -= static_cast<int>(tasks_per_row.divisor()))
        read(std::integral_constant<int, 1>(), pieces.length - left);
    }
  }

  RowPieces pieces;
  FastDivisor tasks_per_row;
  unsigned tasks;
};

// A gather's second load waits for its first.
template <typename Node>
struct IsGather : std::false_type {};

template <typename Node>
struct IsPadOrGather : std::bool_constant<readsOperands<Node>(Reads::Anywhere)> {};

// Beyond the cache, the general kernel has several packets in flight, shifts a few misaligned ones more quickly than
// their elements can be read, and goes across short rows. It is slow at the edges of a pad, and at picking elements.
template <typename Input>
bool suitsAffine(const CommonShape& shape, int packet, Index bytes, const DeviceLimits& limits) {
  constexpr bool kWide = Input::kWidest >= sizeof(float);
  constexpr bool kHasManyEdges =
      kCountIn<IsPadOrGather, AnyNode, Input> != 0 || Input::kStreams >= ElementwisePolicy::kFewestStreamsByElements;
  if (liesInCache(limits, bytes)) return true;
  const bool long_rows = shape.extent(0) / packet >= ElementwisePolicy::kFewestPiecesOfLargeRows;
  if constexpr (kCountIn<IsGather, AnyNode, Input> != 0) {
    return long_rows && !shape.hasPackets() && !(kWide && IsGather<Input>::value);
  } else {
    return shape.hasAlignedPackets() || (long_rows && kWide && kHasManyEdges);
  }
}

// Left to itself, the assembler would keep the values that outlast an assertion's call on the stack.
template <int N, bool InPackets, typename Input, typename Output>
__global__ void __launch_bounds__(kBlockThreads, 1)
    assignAffine(BatchShape<N, 1> /*batch*/, EIGEN_GPU_IN_PLACE Input input, EIGEN_GPU_IN_PLACE Output output,
                 EIGEN_GPU_IN_PLACE AffinePlan plan) {
  admitLaterWork();
  EIGEN_GPU_NO_UNROLL
  for (unsigned task = blockIdx.x * kBlockThreads + threadIdx.x; task < plan.tasks; task += gridDim.x * kBlockThreads)
    plan.visit<N, InPackets>(input, task, [&](const auto& values, const auto& piece) { output.store(piece, values); });
}

// Returns false, having queued nothing, where the views have no such shape, or it does not suit.
template <typename Input, typename Output>
bool tryAffine(Queue& queue, const Input& input, const Output& output, Index size) {
  using From = AffineForm<Input>;
  using To = AffineForm<Output>;
  constexpr int kN =
      smaller(packetLengthFor(To::kWidest), 2 * packetLengthFor(From::kWidest));  // an input may take two loads
  CommonShape shape(kN, size);
  do {
    const OwnIndex index = shape.restart();
    const From from = affine(input, index, shape);
    const To to = affine(output, index, shape);
    if (!shape.fits()) continue;
    if (!suitsAffine<Input>(shape, kN, size * Index{To::kWidest}, queue.limits())) break;
    auto* const assignAffine =
        shape.hasAlignedPackets() ? gpu::assignAffine<kN, (kN > 1), From, To> : gpu::assignAffine<kN, false, From, To>;
    const AffinePlan plan(shape, kN, size);
    const Index blocks = divideUp(plan.tasks, kBlockThreads);
    queue.log("elementwise, by strides", size, "elements", kN, "to a thread", blocks, "blocks");
    queue.then([&] {
      return LAUNCH_GPU_KERNEL(assignAffine, queue.blocksFor(blocks), kBlockThreads, 0, queue.device(),
                               BatchShape<kN, 1>(), from, to, plan);
    });
    return true;
  } while (shape.wasSplit());
  return false;
}

}  // namespace Eigen::internal::gpu
