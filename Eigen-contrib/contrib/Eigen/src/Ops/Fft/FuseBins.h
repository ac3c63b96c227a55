// The rule that makes coefficient-wise work around an rfft, such as its power, part of the kernel that finishes the
// bins.
//
// Unless its length is a power of two, cuFFT's real transform takes about twice as long as its complex one of half the
// length. Finishing the bins ourselves then costs no pass of its own.
#pragma once

#include "../../Lowering/Rules.h"
#include "RealFftNode.h"

namespace Eigen::internal::gpu {

template <typename Node>
struct IsRfft : std::false_type {};
template <typename Real, int Rank, typename Tree>
struct IsRfft<AppliedNode<RfftOp<Real, Rank>, Tree>> : std::true_type {};

// One that is read in another way too is computed once, into a temporary.
template <typename Tree>
constexpr bool hasRfftsOfOneType() {
  if constexpr (kCountIn<IsRfft, IsMap, Tree> == 0) {
    return false;
  } else {
    using First = std::decay_t<decltype(findFirst<IsRfft, IsMap>(std::declval<const Tree&>()))>;
    return kCountIn<OfType<First>::template Is, IsMap, Tree> == kCountIn<IsRfft, AnyNode, Tree>;
  }
}

struct FuseBins : OwnKernels {
  template <typename Tree>
  static constexpr bool kMatches = IsMap<Tree>::value&& hasRfftsOfOneType<Tree>();
  template <typename Store>
  static constexpr bool kWrites = kWritesArrays<Store>;
  static constexpr bool kIsTotal = false;

  template <typename Tree>
  static bool applies(const Tree& tree) {
    const Lines& lines = findFirst<IsRfft, IsMap>(tree).op.lines;
    return lines.step() == 1 && lines.length % 2 == 0 && (lines.length & (lines.length - 1)) != 0 &&
           allHaveSameValues(findAll<IsRfft, IsMap>(tree));
  }

  template <typename Tree, typename Store>
  static void queue(const Tree& tree, const Store& store, Index /*size*/, const Overlap& /*overlap*/, Queue& queue) {
    const auto& rfft = findFirst<IsRfft, IsMap>(tree);
    using Complex = typename std::decay_t<decltype(rfft)>::Scalar;
    const auto* points = inMemory(queue, lower(itemAt<0>(rfft.inputs), queue), rfft.op.lines.size());
    queueHalvedRfft(queue, points, RealLines(rfft.op.lines),
                    withEpilogue<Complex>(epilogueOf<IsRfft, IsMap>(tree, EpilogueInput<Complex>(), queue), store));
  }
};

}  // namespace Eigen::internal::gpu
