// How the threads of a kernel share the pieces of a CommonShape.
#pragma once

#include "../Expr/Affine/AffineLoader.h"
#include "DeviceLimits.h"

namespace Eigen::internal::gpu {

// Each task is one piece, and perhaps single elements from the end of its row.
struct AffinePlan {
  static constexpr int kResident = 1;  // the blocks that must fit a multiprocessor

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
        if (!singly && isThere(u)) use(elementsOf<N>(input, fetched[u], own[u]), own[u]);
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
        use(elementsOf<1>(input, input.template fetch<1>(single), single), single);
      }
    }
  }

  RowPieces pieces;
  FastDivisor tasks_per_row;
  unsigned tasks;
};

}  // namespace Eigen::internal::gpu
