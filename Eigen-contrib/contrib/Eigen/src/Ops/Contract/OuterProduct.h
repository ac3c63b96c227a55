// A contraction with no pairs is a coefficient-wise product of two broadcasts, and fuses as they do.
#pragma once

#include "../../Lowering/Functors/DeviceReducers.h"
#include "../../Lowering/ViewNodes.h"

namespace Eigen::internal::gpu {

// A sum of one term, which like any other has no negative zero.
struct OneTerm {
  template <typename T>
  EIGEN_GPU_DEVICE T operator()(const T& a, const T& b) const {
    using Sum = Accumulated<T>;
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): int8 is a number here
    return narrowed<T>(Plus::apply(Plus::identity<Sum>(), Times::apply(static_cast<Sum>(a), static_cast<Sum>(b))));
  }
};

// For two translations. The result has `size` elements, which is zero after a fault in the shapes.
template <typename T, typename A, typename B>
auto outerProduct(const A& a, const B& b, bool row_major, Index size) {
  const auto repeated = [&](const auto& operand, bool is_faster) {
    IndexMap<mapCapacity(2)> map;
    if (size != 0) {
      map.append(row_major ? b.size() : a.size(), is_faster ? 1 : 0);
      map.append(row_major ? a.size() : b.size(), is_faster ? 0 : 1);
    }
    return converted<T>(BroadcastNode<decltype(operand.tree), mapCapacity(2)>{{operand.tree, map, size}});
  };
  return mapped<T>(OneTerm(), repeated(a, !row_major), repeated(b, row_major));
}

}  // namespace Eigen::internal::gpu
