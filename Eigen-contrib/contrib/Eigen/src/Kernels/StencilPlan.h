// How threads share views that are many, contiguous and not aligned with each other, as the shifted slices of a stencil
// are. Finding their addresses would cost more than all the rest. So a thread's elements lie a constant distance apart,
// and it takes the same ones of a few slabs: the slices along the slowest axis.
#pragma once

#include "../Expr/Affine/AffineLoader.h"
#include "DeviceLimits.h"

namespace Eigen::internal::gpu {

// Chosen on an H200.
struct StencilPolicy {
  static constexpr int kFewestStreams = 4;

  // A row must fill its threads' pieces so well.
  static constexpr Index kFullPiecesPercent = 60;

  // A thread takes as many slabs as let all blocks start at once, up to this. Distinct arrays wait for memory
  // instead, and are better off with one slab to a thread.
  static constexpr Index kMostSlabs = 4;

  // The arrays whose addresses and elements fit a thread's registers, times the blocks of a multiprocessor.
  static constexpr int kResidentStreams = 36;
};

template <typename Input>
constexpr bool kMayBeStencil =
    kCountIn<IsGather, AnyNode, Input> == 0 && Input::kStreams >= StencilPolicy::kFewestStreams;

// It has the members of AffinePlan that kernels use. A task is one piece in each of its slabs.
template <typename Input>
class StencilPlan {
 public:
  static constexpr int kN = packetLengthFor(larger(Input::kWidest, sizeof(float)));
  static constexpr int kResident =
      clampTo(StencilPolicy::kResidentStreams / larger(Input::kStreams, 1), 1, kResidentBlocks);

  static bool suits(const CommonShape& shape) {
    return shape.hasContiguousRows() && !shape.hasPackets() &&
           100 * shape.extent(0) >= StencilPolicy::kFullPiecesPercent * roundUp(shape.extent(0), kRun);
  }

  StencilPlan(const CommonShape& shape, Index size, const DeviceLimits& limits)
      : rows_(shape, kN), runs_(divideUp(shape.extent(0), kRun)) {
    int slowest = kAffineAxes - 1;
    while (slowest > 1 && shape.extent(slowest) == 1) --slowest;
    step_[slowest] = 1;
    slabs_ = static_cast<int>(shape.extent(slowest));
    rows_of_slab_ = FastDivisor(size / rows_.length / slabs_);
    const Index in_slab = rows_of_slab_.divisor() * runs_.divisor() * kFewestLanes;
    const Index at_once = larger<Index>(limits.residentThreads(kResident) / in_slab, 1);
    turns = shape.rereadsArray() ? static_cast<int>(smaller(divideUp(slabs_, at_once), StencilPolicy::kMostSlabs)) : 1;
    tasks = static_cast<unsigned>(in_slab * divideUp(slabs_, turns));
  }

  template <int N, int U, bool InPackets, typename Use, typename Output>
  EIGEN_GPU_DEVICE void visit(const Input& input, unsigned task, const Use& use, const Output& output) const {
    static_assert(N == kN && U == 1 && !InPackets);
    const auto [line, run] = runs_.divideAs(static_cast<int>(task / kFewestLanes));
    const auto [group, row] = rows_of_slab_.divideAs(line);
    const int column = run * kRun + static_cast<int>(task % kFewestLanes), first_slab = group * turns;
    if (column >= rows_.length) return;
    const auto rows_of_slab = static_cast<int>(rows_of_slab_.divisor());
    PartialPiece<false> piece{rows_.template startOf<false>(first_slab * rows_of_slab + row).movedTo(column), 1};
    piece.spacing = kFewestLanes;
    piece.is_contiguous = piece.leaves_gaps = true;
    forEachConstant<kAffineAxes - 1>([&](int i) { piece.step[i + 1] = step_[i + 1]; });
    forEachConstant<N - 1>([&](int k) { piece.mask |= (k + 1) * kFewestLanes < rows_.length - column ? 2U << k : 0; });
    awaitEarlierWork(column | row, input, output);
    EIGEN_GPU_NO_UNROLL
    for (int left = smaller(turns, slabs_ - first_slab); left > 0; --left) {
      use(elementsOf<N>(input, input.template fetch<N>(piece), piece), piece);
      ++piece.steps;
      piece.flat += left > 1 ? rows_of_slab * rows_.length : 0;
    }
  }

  unsigned tasks;
  int turns;  // the slabs of a task

 private:
  static constexpr int kRun = kN * kFewestLanes;  // what adjacent lanes take together

  RowPieces rows_;
  FastDivisor runs_;  // of a row
  FastDivisor rows_of_slab_;
  int slabs_;
  Pack<std::uint32_t, kAffineAxes> step_{};  // from one slab to the next
};

}  // namespace Eigen::internal::gpu
