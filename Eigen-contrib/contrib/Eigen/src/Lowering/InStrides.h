// Gives a kernel its operand as a pointer and strides, with no copy where that is a view of memory that has some.
#pragma once

#include "ViewNodes.h"

namespace Eigen::internal::gpu {

// Some axes over a flat index space, with strides that are not negative.
template <std::size_t Rank>
struct StridedAxes {
  std::array<Index, Rank> extents, strides;
  Index origin = 0;
};

// Takes the axes through a map. Returns false if they then have no strides: a step along one would carry from an axis
// of the map into the next, or go backwards.
template <int Capacity, std::size_t Rank>
bool passThrough(const IndexMap<Capacity>& map, StridedAxes<Rank>& axes) {
  std::array<Index, Rank> steps = axes.strides;
  Index start = axes.origin;
  axes.origin = map(start);
  axes.strides = {};
  for (int n = 0; n < map.count; ++n) {
    const Index radix = map.axes[n].extent.divisor();
    Index furthest = start % radix;
    start /= radix;
    for (std::size_t axis = 0; axis < Rank; ++axis) {
      if (axes.extents[axis] == 1) continue;
      furthest += steps[axis] % radix * (axes.extents[axis] - 1);
      axes.strides[axis] += steps[axis] % radix * map.axes[n].stride;
      steps[axis] /= radix;
    }
    if (furthest >= radix) return false;
  }
  return std::all_of(axes.strides.begin(), axes.strides.end(), [](Index stride) { return stride >= 0; });
}

// The first element, or null if the loader is no view of memory with strides.
template <typename Loader, std::size_t Rank>
const typename Loader::Scalar* addressOf([[maybe_unused]] const Loader& loader,
                                         [[maybe_unused]] StridedAxes<Rank>& axes) {
  if constexpr (kIsArray<Loader>) {
    return loader.data + axes.origin;
  } else if constexpr (readsOperands<Loader>(Reads::ThroughMap)) {
    return passThrough(loader.map, axes) ? addressOf(loader.operand, axes) : nullptr;
  } else {
    return nullptr;
  }
}

template <typename T, std::size_t Rank>
struct InStrides {
  const T* data;
  std::array<Index, Rank> strides;
};

// `axes` reach into the `size` elements of a tree, of which there are some. Unless it `may_repeat`, an axis keeps a
// stride that is not zero.
template <typename Tree, std::size_t Rank, typename T = typename Tree::Scalar>
InStrides<T, Rank> inStrides(Queue& queue, const Tree& tree, Index size, const StridedAxes<Rank>& axes,
                             [[maybe_unused]] bool may_repeat) {
  if constexpr (IsMap<Tree>::value && kCountIn<IsComputed, AnyNode, Tree> != 0) {
    const auto fuse = [&](T* values) { queueInto(tree, values, size, queue); };
    return {queue.computedOnce<T>(tree, size, fuse), axes.strides};
  } else {
    const auto loader = lower(tree, queue);
    StridedAxes<Rank> in_memory = axes;
    const T* data = queue.ok() ? addressOf(loader, in_memory) : nullptr;
    for (std::size_t axis = 0; axis < Rank && !may_repeat; ++axis) {
      if (in_memory.strides[axis] == 0 && axes.strides[axis] != 0 && axes.extents[axis] != 1) data = nullptr;
    }
    if (data != nullptr) return {data, in_memory.strides};
    return {inMemory(queue, loader, size), axes.strides};
  }
}

}  // namespace Eigen::internal::gpu
