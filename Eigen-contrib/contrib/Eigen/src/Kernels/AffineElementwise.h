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
  template <int N, typename Input, typename Use>
  EIGEN_GPU_DEVICE void visit(const Input& input, unsigned task, const Use& use) const {
    const auto [row, own] = tasks_per_row.divideAs(static_cast<int>(task));
    const Piece start = pieces.startOf(row);
    const auto read = [&](auto length, int column) {
      const Piece piece = pieces.movedTo(start, column);
      use(elementsOf<length>(input, input.template fetch<length>(piece)), piece);
    };
    awaitEarlierWork();
    if (pieces.count > 0) read(std::integral_constant<int, N>(), own * pieces.pitch);
    if constexpr (N > 1) {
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

// Beyond the cache the general kernel may be the quicker: it shifts misaligned packets, and goes across short rows.
inline bool suitsAffine(const CommonShape& shape, int packet, Index bytes, bool gathers, const DeviceLimits& limits) {
  const bool reads_well =
      shape.narrowAccesses() == 0 || gathers || shape.narrowAccesses() >= ElementwisePolicy::kFewestAccessesOfStencil;
  return liesInCache(limits, bytes) ||
         (reads_well && shape.extent(0) / packet >= ElementwisePolicy::kFewestPiecesOfLargeRows);
}

template <int N, typename Input, typename Output>
__global__ void __launch_bounds__(kBlockThreads)
    assignAffine(BatchShape<N, 1> /*batch*/, EIGEN_GPU_IN_PLACE Input input, EIGEN_GPU_IN_PLACE Output output,
                 EIGEN_GPU_IN_PLACE AffinePlan plan) {
  admitLaterWork();
  EIGEN_GPU_NO_UNROLL
  for (unsigned task = blockIdx.x * kBlockThreads + threadIdx.x; task < plan.tasks; task += gridDim.x * kBlockThreads)
    plan.visit<N>(input, task, [&](const auto& values, const Piece& piece) { output.store(piece, values); });
}

template <typename Node>
struct IsGather : std::false_type {};

// Returns false, having queued nothing, where the views have no such shape, or it does not suit.
template <typename Input, typename Output>
bool tryAffine(Queue& queue, const Input& input, const Output& output, Index size) {
  // An input may take two wide accesses.
  constexpr int kN = smaller(packetLengthFor(Output::kWidest), 2 * packetLengthFor(Input::kWidest));
  CommonShape shape(kN, size);
  do {
    const AffineIndex index = shape.restart();
    const auto from = affine(input, index, shape);
    const auto to = affine(output, index, shape);
    if (!shape.fits()) continue;
    if (!suitsAffine(shape, kN, size * Index{Output::kWidest}, kCountIn < IsGather, AnyNode, Input >> 0,
                     queue.limits()))
      break;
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
