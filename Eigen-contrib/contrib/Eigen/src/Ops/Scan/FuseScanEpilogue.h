// The rule that puts coefficient-wise work around a scan into the kernel that writes its results.
#pragma once

#include "../../Lowering/Rules.h"

namespace Eigen::internal::gpu {

template <typename Node>
struct IsScan : std::false_type {};

struct FuseScanEpilogue : OwnKernels {
  // A scan that is read in another way too is computed once, into a temporary. A shuffle needs tiles of its own.
  template <typename Tree>
  static constexpr bool isAroundOneScan() {
    if constexpr (IsMap<Tree>::value && kCountIn<IsScan, IsMap, Tree> == 1) {
      using Scan = std::decay_t<decltype(findFirst<IsScan, IsMap>(std::declval<const Tree&>()))>;
      return kCountIn<OfType<Scan>::template Is, AnyNode, Tree> == 1 && kCountIn<IsShuffle, IsMap, Tree> == 0 &&
             !FuseTranspose::kMatches<decltype(Scan::operand)>;
    }
    return false;
  }

  template <typename Tree>
  static constexpr bool kMatches = isAroundOneScan<Tree>();
  template <typename Store>
  static constexpr bool kWrites = kWritesArrays<Store>;

  template <typename Tree, typename Store>
  static void queue(const Tree& tree, const Store& store, Index /*size*/, const Overlap& /*overlap*/, Queue& queue) {
    const auto& scan = findFirst<IsScan, IsMap>(tree);
    using T = typename std::decay_t<decltype(scan)>::Scalar;
    const auto input = lower(scan.operand, queue);
    scan.scan(input, withEpilogue<T>(epilogueOf<IsScan, IsMap>(tree, EpilogueInput<T>(), queue), store), queue);
  }
};

}  // namespace Eigen::internal::gpu
