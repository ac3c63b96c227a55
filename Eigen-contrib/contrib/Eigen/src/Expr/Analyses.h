// What plans need to know of a loader.
#pragma once

#include "MapLoader.h"
#include "ViewLoader.h"

namespace Eigen::internal::gpu {

// A loader that maps indices computes its operand's elements as it fetches them, and holds those in place of the words
// that it loaded. They may be of a wider type.
template <typename Node>
struct HeldBytes {
  static constexpr bool kMaps = kHasOperands<Node> && !readsOperands<Node>(Reads::InStep);
  static constexpr std::size_t value = kMaps ? sizeof(typename Node::Scalar) : 0;
};

// The size of the largest type that is held so; zero if no indices are mapped.
template <typename Loader>
constexpr std::size_t kMappedBytes = FoldTree<HeldBytes, AnyNode, Loader>::kMax;

template <typename Node>
struct IsView : std::bool_constant<readsOperands<Node>(Reads::ThroughMap)> {};

template <typename Node>
struct IsIndex : std::is_same<Node, IndexLoader> {};

// Whether functors are handed the index of each element, as the assertions on data are.
template <typename Loader>
constexpr bool kUsesIndices = kCountIn<IsIndex, IsInStep, Loader> > 0;

// About the bytes that a tree or a loader reads from memory for `size` elements, each counted once.
template <typename Node>
Index bytesRead([[maybe_unused]] const Node& node, Index size) {
  using Scalar = typename Node::Scalar;
  if constexpr (IsComputed<Node>::value || std::is_base_of_v<DenseLoader<Scalar>, Node>) {
    return smaller(size, node.size) * Index{sizeof(Scalar)};
  } else if constexpr (kHasOperands<Node>) {
    if constexpr (readsOperands<Node>(Reads::ThroughMap)) size = smaller(size, node.size);
    Index bytes = 0;
    forEachItem(node.operands(), [&](const auto& operand) { bytes += bytesRead(operand, size); });
    return bytes;
  } else {
    return size * Node::kStreams * Index{Node::kWidest};
  }
}

// How many elements apart a loader reads the same memory again, as a broadcast does; zero if it does not. Only a
// repeated stretch that is as large as the distance counts.
template <typename Loader>
Index repeatDistance([[maybe_unused]] const Loader& loader) {
  Index largest = 0;
  if constexpr (IsMap<Loader>::value && kMappedBytes < Loader >> 0) {
    forEachItem(loader.operands(), [&](const auto& operand) { largest = larger(largest, repeatDistance(operand)); });
  } else if constexpr (readsOperands<Loader>(Reads::ThroughMap) && Loader::kStreams > 0) {
    Index distance = 1;
    for (int axis = 0; axis < loader.map.count; distance *= loader.map.axes[axis++].extent.divisor()) {
      if (loader.map.axes[axis].stride == 0) return distance;
    }
  }
  return largest;
}

}  // namespace Eigen::internal::gpu
