// The expression tree, and the traversals on which every analysis and rewrite is built.
//
// A node is a value that holds its operands. Its type shows the form of the expression, and its members the sizes and
// pointers. It has a `Scalar`, and whichever of these apply:
//
//   operands()        a Tuple of its operands, or of references to them; a leaf has none
//   kReads            how it reads them
//   with(operands)    the same node over a Tuple of other operands
//   fields()          references to all else that its values depend on; without this, it equals no other node
//
// A tree in which every node has fetch() and get() is a loader (Loader.h), which a kernel can read.
#pragma once

#include <algorithm>

#include "../Primitives/Tuple.h"

namespace Eigen::internal::gpu {

enum class Reads {
  InStep,      // element i from element i
  ThroughMap,  // element i from element map(i)
  Anywhere,
  Earlier  // in kernels of its own, which end before its result is read
};

template <typename Node, typename = void>
inline constexpr bool kHasOperands = false;
template <typename Node>
inline constexpr bool kHasOperands<Node, std::void_t<decltype(Node::kReads)>> = true;

template <typename Node>
constexpr bool readsOperands([[maybe_unused]] Reads how) {
  if constexpr (kHasOperands<Node>) return Node::kReads == how;
  return false;
}

// The base of a node with kernels of its own. It adds `queueInto(pointer, queue)`, and in a larger expression it is
// read from a temporary.
template <typename T>
struct ComputedNode {
  using Scalar = T;
  static constexpr Reads kReads = Reads::Earlier;
  static constexpr std::size_t kWidest = sizeof(T);
  static constexpr int kStreams = 1;

  Index size;
};

template <typename Node>
struct IsComputed : std::bool_constant<readsOperands<Node>(Reads::Earlier)> {};

template <typename Node>
struct IsInStep : std::bool_constant<readsOperands<Node>(Reads::InStep)> {};

template <typename Node>
struct AnyNode : std::true_type {};

template <typename Part>
struct OfType {
  template <typename Node>
  using Is = std::is_same<Node, Part>;
};

template <typename... T>
TypeList<std::decay_t<T>...> typesIn(const Tuple<T...>& tuple);

template <typename Node, bool Entered = kHasOperands<Node>>
struct OperandsOf {
  using Type = TypeList<>;
};
template <typename Node>
struct OperandsOf<Node, true> {
  using Type = decltype(typesIn(std::declval<const Node&>().operands()));
};

// Folds `Measure<node>::value` over the types in a tree. It goes beneath a node only where `Enters<node>::value`.
template <template <typename> class Measure, template <typename> class Enters, typename Node,
          typename = typename OperandsOf<Node, kHasOperands<Node> && Enters<Node>::value>::Type>
struct FoldTree;
template <template <typename> class Measure, template <typename> class Enters, typename Node, typename... Operands>
struct FoldTree<Measure, Enters, Node, TypeList<Operands...>> {
  static constexpr std::size_t kOwn = Measure<Node>::value;
  static constexpr std::size_t kSum = (kOwn + ... + FoldTree<Measure, Enters, Operands>::kSum);
  static constexpr std::size_t kMax = (std::max)({kOwn, FoldTree<Measure, Enters, Operands>::kMax...});
};

template <template <typename> class Is, template <typename> class Enters, typename Node>
constexpr std::size_t kCountIn = FoldTree<Is, Enters, Node>::kSum;

// The types of those nodes, at any depth.
template <template <typename> class Is, typename Node, typename = typename OperandsOf<Node>::Type>
struct ListNodes;
template <template <typename> class Is, typename Node, typename... Operands>
struct ListNodes<Is, Node, TypeList<Operands...>> {
  using Type = decltype((std::conditional_t<Is<Node>::value, TypeList<Node>, TypeList<>>() + ... +
                         typename ListNodes<Is, Operands>::Type()));
};

template <template <typename> class Is, typename Node>
using NodesIn = typename ListNodes<Is, Node>::Type;

template <std::size_t... Nth, typename... Operands, typename Visit>
void forEachItem([[maybe_unused]] const TupleItems<std::index_sequence<Nth...>, Operands...>& operands,
                 [[maybe_unused]] const Visit& visit) {
  (visit(itemAt<Nth>(operands)), ...);
}

template <std::size_t... Nth, typename... Operands, typename Rewrite>
auto mapItems(const TupleItems<std::index_sequence<Nth...>, Operands...>& operands, const Rewrite& rewrite) {
  return Tuple<decltype(rewrite(itemAt<Nth>(operands)))...>{{{rewrite(itemAt<Nth>(operands))}...}};
}

// The node over `rewrite(operand)` of each operand. They go from left to right, which fixes the order of kernels.
template <typename Node, typename Rewrite>
auto mapOperands(const Node& node, const Rewrite& rewrite) {
  return node.with(mapItems(node.operands(), rewrite));
}

// The leftmost of the nodes that kCountIn counts, once `Skipped` are left out. There must be one.
template <template <typename> class Is, template <typename> class Enters, std::size_t Skipped = 0, typename Node,
          typename... Later>
const auto& findFirst([[maybe_unused]] const Node& node, [[maybe_unused]] const Later&... later) {
  if constexpr (Skipped >= kCountIn<Is, Enters, Node>) {
    return findFirst<Is, Enters, Skipped - kCountIn<Is, Enters, Node>>(later...);
  } else if constexpr (Is<Node>::value) {
    return node;
  } else {
    return *unpack(node.operands(),
                   [](const auto&... operands) { return &findFirst<Is, Enters, Skipped>(operands...); });
  }
}

template <template <typename> class Is, template <typename> class Enters, std::size_t... Nth, typename... Trees>
auto findEach(std::index_sequence<Nth...> /*positions*/, const Trees&... trees) {
  return referencesTo(findFirst<Is, Enters, Nth>(trees...)...);
}

// References to all the nodes that kCountIn counts, from left to right.
template <template <typename> class Is, template <typename> class Enters, typename... Trees>
auto findAll(const Trees&... trees) {
  return findEach<Is, Enters>(std::make_index_sequence<(kCountIn<Is, Enters, Trees> + ...)>(), trees...);
}

}  // namespace Eigen::internal::gpu
