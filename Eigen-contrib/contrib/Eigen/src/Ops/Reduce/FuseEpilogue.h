// The rule that puts coefficient-wise work around a reduction into the kernel that finishes it.
#pragma once

#include "FuseRows.h"
#include "TransposeFirst.h"

namespace Eigen::internal::gpu {

struct FuseReductionEpilogue {
  template <typename Tree>
  static constexpr bool kMatches = kCountIn<IsReduction, IsTransparent, Tree> == 1 && !kLeadsOn<false, Tree>;
  template <typename Store>
  static constexpr bool kWrites = kWritesArrays<Store>;
  static constexpr bool kIsTotal = true;

  static bool isSafe(const Overlap& overlap) { return OwnKernels::isSafe(overlap); }

  template <typename Tree, typename Store>
  static void queue(const Tree& tree, const Store& store, Index /*size*/, const Overlap& /*overlap*/, Queue& queue) {
    const auto& reduction = findFirst<IsReduction, IsTransparent>(tree);
    using T = typename std::decay_t<decltype(reduction)>::Scalar;
    const auto output = withEpilogue<T>(epilogueOf<IsReduction, IsTransparent>(tree, EpilogueInput<T>(), queue), store);
    reduction.reduce(lowerForReduction(reduction.operand, countElements(reduction.axes.extents), queue), output, queue);
  }
};

}  // namespace Eigen::internal::gpu
