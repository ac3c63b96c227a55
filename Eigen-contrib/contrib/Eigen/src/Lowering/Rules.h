// A rule says which trees its kernels can compute, and how. Schedule.h tries the rules in order. Each has:
//
//   kMatches<Tree>      whether the tree has its form
//   applies(tree)       whether the sizes suit it too; one that always applies has kIsTotal, and ends the search
//   kWrites<Store>      whether it can write to such a store
//   isSafe(overlap)     whether it may do so although the inputs overlap the output like this
//   queue(tree, store, size, overlap, queue)
//
// This file has those that belong to no one operation.
#pragma once

#include "../Expr/Epilogue.h"
#include "../Kernels/Transpose/Transpose.h"
#include "Overlap.h"
#include "ShareRepeats.h"
#include "ViewNodes.h"

namespace Eigen::internal::gpu {

// One elementwise kernel, which reads the results of any other kernels from temporaries.
struct FuseElementwise {
  template <typename Tree>
  static constexpr bool kMatches = true;
  template <typename Store>
  static constexpr bool kWrites = true;
  static constexpr bool kIsTotal = true;

  static bool isSafe(const Overlap& overlap) { return !overlap.races; }

  template <typename Tree, typename Store>
  static void queue(const Tree& tree, const Store& store, Index size, const Overlap& /*overlap*/, Queue& queue) {
    sharingRepeats(lower(tree, queue), [&](const auto& input) { queueCopy(queue, input, store, size); });
  }
};

// The root has kernels of its own.
struct OwnKernels {
  template <typename Tree>
  static constexpr bool kMatches = IsComputed<Tree>::value;
  template <typename Store>
  static constexpr bool kWrites = std::is_same_v<Store, DenseStore<typename Store::Scalar>>;
  static constexpr bool kIsTotal = true;

  static bool isSafe(const Overlap& overlap) { return !overlap.races && !overlap.feeds_earlier; }

  template <typename Tree, typename Store>
  static void queue(const Tree& tree, const Store& store, Index /*size*/, const Overlap& /*overlap*/, Queue& queue) {
    tree.queueInto(store.data, queue);
  }
};

// The loader of a tree in which the one node that `Is`, or each of several equal ones, gives way to `computed`: the
// values that its kernel has.
template <template <typename> class Is, template <typename> class Enters, typename Node, typename Computed>
auto epilogueOf(const Node& node, [[maybe_unused]] const Computed& computed, [[maybe_unused]] Queue& queue) {
  if constexpr (Is<Node>::value) {
    return computed;
  } else if constexpr (kCountIn<Is, Enters, Node> == 0) {
    return lower(node, queue);
  } else if constexpr (IsEval<Node>::value) {
    return epilogueOf<Is, Enters>(node.operand, computed, queue);
  } else {
    return mapOperands(node, [&](const auto& operand) { return epilogueOf<Is, Enters>(operand, computed, queue); });
  }
}

template <typename Store>
inline constexpr bool kIsPermuted = false;
template <typename Target, int Capacity>
inline constexpr bool kIsPermuted<PermutedStore<Target, Capacity>> = true;

// Coefficient-wise work around one shuffle is the epilogue of the kernel that transposes, where tiles help.
struct FuseTranspose : FuseElementwise {
  template <typename Tree>
  static constexpr bool kMatches = kCountIn<IsShuffle, IsMap, Tree> == 1;

  // Returns false, having queued nothing, where they do not.
  template <typename Tree, typename Store>
  static bool tryTiles(const Tree& tree, const Store& store, Index size, Queue& queue) {
    const auto& shuffle = findFirst<IsShuffle, IsMap>(tree);
    const auto input = [&] { return lower(shuffle.operand, queue); };
    using T = typename decltype(input())::Scalar;
    const auto output = [&] {
      return withEpilogue<T>(epilogueOf<IsShuffle, IsMap>(tree, EpilogueInput<T>(), queue), store);
    };
    return tryTranspose(queue, input, output, store, shuffle.map, size);
  }

  template <typename Tree, typename Store>
  static void queue(const Tree& tree, const Store& store, Index size, const Overlap& overlap, Queue& queue) {
    if constexpr (!kIsPermuted<Store>) {
      if (tryTiles(tree, store, size, queue)) return;
    }
    FuseElementwise::queue(tree, store, size, overlap, queue);
  }
};

}  // namespace Eigen::internal::gpu
