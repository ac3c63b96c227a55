// A reduction of a shuffle that moves the input's fastest axis away from the front of the result. It is computed with
// its kept axes in the order of memory, and the results are permuted on their way out.
#pragma once

#include <algorithm>
#include <numeric>
#include <tuple>

#include "../../../Kernels/Transpose/Transpose.h"
#include "ColumnResults.h"
#include "QueueReduction.h"
#include "ReadingOrder.h"

namespace Eigen::internal::gpu {

// A view's axes as two maps, with the kept ones nearest first.
template <int Capacity, std::size_t Rank>
struct SortedAxes {
  IndexMap<Capacity> kept;
  IndexMap<Capacity> reduced;
  AxesToReduce<Rank> axes{};       // the kept ones, and then the reduced
  IndexMap<Capacity> from_result;  // to an index of `kept`
};

// The maps have no axes if the result's order already makes good use of each sector.
template <int Capacity, std::size_t Rank>
SortedAxes<Capacity, Rank> sortKeptAxes(const IndexMap<Capacity>& map, const AxesToReduce<Rank>& axes,
                                        Index element_bytes) {
  SortedAxes<Capacity, Rank> sorted;
  std::array<Index, Rank> strides{};
  if (!findStrides(map, axes.extents, strides)) return sorted;
  const auto isKept = [&](std::size_t axis) { return !axes.reduced[axis] && axes.extents[axis] > 1; };
  const auto key = [&](std::size_t axis) {
    return std::tuple(!isKept(axis), isKept(axis) ? std::abs(strides[axis]) : 0, axis);
  };
  std::array<std::size_t, Rank> order{};
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) { return key(a) < key(b); });
  const bool displaced =
      std::any_of(order.begin(), order.end(), [&](auto axis) { return isKept(axis) && axis < order[0]; });
  if (!displaced || std::abs(strides[order[0]]) * element_bytes > kSectorBytes) return sorted;

  std::array<Index, Rank> sorted_strides{};
  Index stride = 1;
  sorted.kept.origin = map.origin;
  for (std::size_t place = 0; place < Rank; stride *= sorted.axes.extents[place++]) {
    const std::size_t axis = order[place];
    (axes.reduced[axis] ? sorted.reduced : sorted.kept).append(axes.extents[axis], strides[axis]);
    sorted.axes.extents[place] = axes.extents[axis];
    sorted.axes.reduced[place] = axes.reduced[axis];
    sorted_strides[axis] = stride;
  }
  for (std::size_t axis = 0; axis < Rank; ++axis) {
    if (isKept(axis)) sorted.from_result.append(axes.extents[axis], sorted_strides[axis]);
  }
  return sorted;
}

template <typename Input>
auto withoutView(const Input& input) {
  if constexpr (IsMap<Input>::value) {
    return mapOperands(input, [](const auto& operand) { return withoutView(operand); });
  } else {
    return input.operand;
  }
}

// Returns false, having queued nothing, for any other reduction. Few results wait in a temporary. Where that would be
// too large, each has few elements, and the kernel that permutes them computes them too.
template <ReducedKind Axes, typename Input, typename Reducer, typename Store, std::size_t Rank>
bool tryReorderedReduction(Queue& queue, Input input, const Reducer& reducer, const Store& store,
                           const AxesToReduce<Rank>& axes) {
  using Result = typename Reducer::Result;
  constexpr std::size_t kWidest = larger(kWidestOfColumnResults<Input, Reducer>, Store::kWidest);
  if constexpr (kReordersAxes<Input, Rank> && kWidest <= kWideBytes) {
    const ReduceShape shape = axes.merged().shape;
    if (isSmallFor(queue.limits(), shape.size())) return false;
    auto& view = beneathUnary(input);
    auto sorted = sortKeptAxes(view.map, axes, Input::kWidest);
    const Index outputs = shape.outputs();
    constexpr int kN = packetLengthFor(kWidest);
    const auto plan = planBoxesTo<kN>(queue, store, sorted.from_result, outputs);
    if (!plan) return false;

    if (outputs * Index{sizeof(Result)} > affordableBytes(shape.size(), Input::kWidest)) {
      const ColumnResults<decltype(withoutView(input)), Reducer, kAxesOfView<BeneathUnary<Input>>> results{
          withoutView(input), reducer, sorted.kept,
          sorted.reduced,     outputs, static_cast<int>(shape.segments * shape.rows)};
      queueBoxes<kN>(queue, results, store, *plan);
    } else {
      auto* unpermuted = queue.temporary<Result>(outputs);
      view.map = sorted.kept;
      view.map.appendAxes(sorted.reduced);
      readInMemoryOrder(input, sorted.axes, kCommutes<Reducer>);
      queueReduction<Axes>(queue, input, reducer, DenseStore<Result>{unpermuted}, sorted.axes.merged());
      queueBoxes<kN>(queue, DenseLoader<Result>{unpermuted, outputs}, store, *plan);
    }
    return true;
  } else {
    return false;
  }
}

}  // namespace Eigen::internal::gpu
