// What an assignment's kernels can do wrong. That decides whether their launches must keep their statement apart.
#pragma once

#include <cctype>
#include <string_view>

#include "ForeignNode.h"
#include "Functors/IntegerFunctors.h"

namespace Eigen::internal::gpu {

// Whether a node can itself fail one of our assertions on data.
template <typename Node, typename = void>
inline constexpr bool kAsserts = false;
template <typename Node>
inline constexpr bool kAsserts<Node, std::enable_if_t<Node::kAsserts>> = true;
template <typename Result, typename Functor, typename... Operands>
inline constexpr bool kAsserts<MapLoader<Result, Functor, Operands...>> = kMayAssert<Functor>;

template <typename Node>
struct Asserts : std::bool_constant<kAsserts<Node>> {};

template <typename Node>
struct IsForeign : std::false_type {};
template <typename Expr, typename Operand>
struct IsForeign<ForeignNode<Expr, Operand>> : std::true_type {};

// Whether the name of an expression's type has one from outside Eigen and std, as that of a user's functor or scalar.
// C++ has no trait for that.
EIGEN_GPU_COLD inline bool namesUsersType(std::string_view type) {
  constexpr std::string_view kKnown =
      " Eigen std const signed unsigned char short int long float double bool void true false with Exprs __int128 ";
  const auto inWord = [&](std::size_t i) {
    return std::isalnum(static_cast<unsigned char>(type[i])) != 0 || type[i] == '_';
  };
  for (std::size_t begin = type.find('['), end = begin; begin < type.size(); begin = ++end) {
    while (end < type.size() && inWord(end)) ++end;
    if (end == begin || type[begin - 1] == ':' || std::isdigit(static_cast<unsigned char>(type[begin])) != 0) continue;
    if (kKnown.find(" " + std::string(type.substr(begin, end - begin)) + " ") == std::string_view::npos) return true;
  }
  return false;
}

// `type_name` is that of the right side, and `Trees` are all the sides.
template <typename... Trees>
Risk riskOf(const char* type_name) {
  if constexpr (((kCountIn < IsForeign, AnyNode, Trees >> 0) || ...)) return Risk::Faults;
  if (namesUsersType(type_name)) return Risk::Faults;
  return ((kCountIn<Asserts, AnyNode, Trees> > 0) || ...) ? Risk::Asserts : Risk::None;
}

}  // namespace Eigen::internal::gpu
