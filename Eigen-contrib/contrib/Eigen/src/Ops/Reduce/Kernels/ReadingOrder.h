// A reduction of a shuffle need not read in the shuffle's order. Its reduced axes can go anywhere among the kept ones
// without moving a result, so they go where they lie in memory.
#pragma once

#include <array>
#include <cstdlib>

#include "../../../Expr/MapLoader.h"
#include "../../../Expr/ViewLoader.h"
#include "../ReduceGeometry.h"

namespace Eigen::internal::gpu {

// Gives each axis the stride that it has under `map`. Returns false if one spans several of the map's, or repeats.
template <int Capacity, std::size_t Rank>
bool findStrides(const IndexMap<Capacity>& map, const std::array<Index, Rank>& extents,
                 std::array<Index, Rank>& strides) {
  int mapped = 0;
  Index faster = 1;  // what earlier axes have taken of that one
  for (std::size_t axis = 0; axis < Rank; ++axis) {
    if (extents[axis] == 1) continue;
    if (extents[axis] == 0 || mapped == map.count) return false;
    const Index rest = map.axes[mapped].extent.divisor() / faster;
    strides[axis] = map.axes[mapped].stride * faster;
    if (strides[axis] == 0 || rest % extents[axis] != 0) return false;
    faster *= extents[axis];
    if (rest == extents[axis]) ++mapped, faster = 1;
  }
  return true;
}

// Changes both `map` and `axes`, if the fastest axis in memory then comes first. The reduced axes pass each other only
// if the reducer `commutes`.
template <int Capacity, std::size_t Rank>
void reorderForReading(IndexMap<Capacity>& map, AxesToReduce<Rank>& axes, bool commutes) {
  std::array<Index, Rank> strides{};
  if (!findStrides(map, axes.extents, strides)) return;
  const auto nearer = [&](std::size_t a, std::size_t b) { return std::abs(strides[a]) < std::abs(strides[b]); };

  std::array<bool, Rank> placed{};
  const auto nextOf = [&](bool reduced, bool nearest) {
    std::size_t next = Rank;
    for (std::size_t axis = 0; axis < Rank; ++axis) {
      if (placed[axis] || axes.extents[axis] == 1 || axes.reduced[axis] != reduced) continue;
      if (next == Rank || (nearest && nearer(axis, next))) next = axis;
    }
    return next;
  };

  IndexMap<Capacity> ordered_map;
  ordered_map.origin = map.origin;
  AxesToReduce<Rank> ordered{};
  ordered.extents.fill(1);
  for (std::size_t place = 0; place < Rank; ++place) {
    const std::size_t kept = nextOf(false, false), reduced = nextOf(true, commutes);
    const std::size_t axis = kept == Rank || (reduced != Rank && nearer(reduced, kept)) ? reduced : kept;
    if (axis == Rank) break;
    if (place > 0 && std::abs(strides[axis]) < std::abs(ordered_map.axes[0].stride)) return;
    placed[axis] = true;
    ordered_map.append(axes.extents[axis], strides[axis]);
    ordered.extents[place] = axes.extents[axis];
    ordered.reduced[place] = axes.reduced[axis];
  }
  map = ordered_map;
  axes = ordered;
}

template <typename Loader>
inline constexpr std::size_t kAxesOfView = 0;
template <typename Operand, int Capacity>
inline constexpr std::size_t kAxesOfView<ViewLoader<Operand, Capacity>> = Capacity;

// Whether `Input` reads one view through unary functors, whose map has room for any order of so many axes.
template <typename Input, std::size_t Rank>
constexpr bool kReordersAxes = Rank > 1 && Rank <= kAxesOfView<BeneathUnary<Input>>;

template <typename Input, std::size_t Rank>
void readInMemoryOrder(Input& input, AxesToReduce<Rank>& axes, [[maybe_unused]] bool commutes) {
  if constexpr (kReordersAxes<Input, Rank>) reorderForReading(beneathUnary(input).map, axes, commutes);
}

}  // namespace Eigen::internal::gpu
