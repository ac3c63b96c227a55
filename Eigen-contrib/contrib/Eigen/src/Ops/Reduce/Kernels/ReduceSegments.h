// Reduces axes that lie apart, the fastest among them, as for the channels of images in planes. The tensor lies in the
// cache, so this is the kernel for small tensors, whose lanes go through all the segments of an output by strides.
#pragma once

#include "../../../Expr/Affine/AffineLoader.h"
#include "ReduceSmall.h"

namespace Eigen::internal::gpu {

// The base takes an output's elements for one row.
template <bool InPackets>
struct SegmentPlan : SmallReducePlan {
  RowPieces pieces;
  FastDivisor run;
  int runs;
};

// The last piece is read again to fill a batch.
template <int N, int U, bool InPackets, typename Input, typename Reducer>
EIGEN_GPU_DEVICE auto reduceSmallLane(const SegmentPlan<InPackets>& plan, const Input& input, const Reducer& reducer,
                                      int own, int lane, int end) {
  Piece<InPackets> start = plan.pieces.template startOf<InPackets>(end > 0 ? own * plan.runs : 0);
  start.spacing = 1;
  const int step = N << plan.log2_lanes;
  auto total = reducer.identity();
  EIGEN_GPU_NO_UNROLL
  for (int position = lane * N; position < end; position += U * step) {
    Pack<Piece<InPackets>, U> pieces;
    forEachConstant<U>([&](int u) { pieces[u] = start.movedTo(smaller(position + u * step, end - N), plan.run); });
    awaitEarlierWork();
    Pack<decltype(input.template fetch<N>(start)), U> fetched;
    forEachConstant<U>([&](int u) { fetched[u] = input.template fetch<N>(pieces[u]); });
    forEachConstant<U>([&](int u) {
      if (u > 0 && u * step >= end - position) return;
      addEach<N>(
          reducer, total, [&](int k) { return input.get(fetched[u], 0, k); }, [](int k) { return k; });
    });
  }
  return total;
}

template <int N, bool InPackets, typename Input, typename Output>
void queueSegments(Queue& queue, const Input& input, const Output& output, const CommonShape& shape) {
  constexpr int kU = packetsInFlight(ReducePolicy::kSmallLoadsInFlight * (N == 1 ? 2 : 1), larger(Input::kStreams, 2));
  const Index count = output.reduced.count;
  const SegmentPlan<InPackets> plan{shareCachedRows({output.outputs, 1, count, 1}, N * kU, queue.limits()),
                                    RowPieces(shape, N), FastDivisor(shape.extent(0)),
                                    static_cast<int>(count / shape.extent(0))};
  queueSmallReduction<N, kU>(queue, "reduce segments in the cache", input, output, plan);
}

inline bool suitsSegmentsOfElements(const ReduceShape& shape, Index element_bytes, const DeviceLimits& limits) {
  return isSmallFor(limits, shape.size()) ||
         (shape.rows * element_bytes >= kSectorBytes && shape.rows < ReducePolicy::kLongestSegmentOfElements);
}

// Returns false, having queued nothing, where they do not suit, or the views have no CommonShape.
template <typename Input, typename Output, int Capacity>
bool trySegments(Queue& queue, const Input& input, const Output& output, const ReduceGeometry<Capacity>& geometry) {
  constexpr int kN = packetLengthFor(AffineForm<Input>::kWidest);
  const ReduceShape& whole = geometry.shape;
  if (!queue.ok() || whole.columns != 1 || geometry.segment_start.count > 1 ||
      (whole.segments == 1 && kMappedBytes<Input> == 0) || geometry.group_start.count > 2 ||
      output.reduced.count <= ReducePolicy::kLargestPatch ||
      !liesInCache(queue.limits(), whole.size() * Index{Input::kWidest})) {
    return false;
  }
  IndexMap<Capacity> order;
  order.append(whole.rows, 1);
  order.appendAxes(geometry.segment_start);
  order.appendAxes(geometry.group_start);
  CommonShape shape(kN, output.reduced.count, output.outputs, 0);
  const auto pieces =
      shape.settle([&](const AffineIndex& index) { return affine(input, shape.through(order, index), shape); });
  if (!shape.fits() || !shape.spansAtMostTwo(output.reduced.count)) return false;
  if (!shape.hasPackets()) {
    if (kMappedBytes<Input> == 0 && !suitsSegmentsOfElements(whole, Input::kWidest, queue.limits())) return false;
    queueSegments<1, false>(queue, pieces, output, shape);
  } else if (shape.hasAlignedPackets()) {
    queueSegments<kN, (kN > 1)>(queue, pieces, output, shape);
  } else {
    queueSegments<kN, false>(queue, pieces, output, shape);
  }
  return true;
}

}  // namespace Eigen::internal::gpu
