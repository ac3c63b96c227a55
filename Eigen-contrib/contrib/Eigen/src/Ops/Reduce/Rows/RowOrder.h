// Which strided row each group of lanes takes, so that a warp's accesses to shared memory fall in different banks.
//
// A row's lanes read adjacent lines. With a pitch of 2^kept times an odd number, they differ in the next `skipped` bits
// of the bank's number. So a warp's rows must differ only in the other bits.
#pragma once

#include "../../../Primitives/Pack.h"
#include "RowPolicy.h"

namespace Eigen::internal::gpu {

struct RowOrder {
  static constexpr int kLog2Banks = 5;
  static constexpr int kBanks = 1 << kLog2Banks;

  // For elements of one word.
  static RowOrder forPitch(int pitch, int log2_lanes) {
    const int zeros = floorLog2(pitch & -pitch);
    return zeros + log2_lanes < kLog2Banks ? RowOrder{zeros, log2_lanes} : RowOrder{};
  }

  // The groups of lanes that it takes to cover so many rows.
  EIGEN_GPU_HOST_DEVICE int slotsFor(int rows) const { return skipped == 0 ? rows : (rows + kBanks - 1) & -kBanks; }

  EIGEN_GPU_HOST_DEVICE int rowOf(int slot) const {
    if (skipped == 0) return slot;
    const int moved = (kBanks - 1) & -(1 << kept);
    const int warp = (slot & (kBanks - 1)) >> (kLog2Banks - skipped);
    return (slot & ~moved) | ((slot & moved) << skipped & moved) | warp << kept;
  }

  int kept = 0;
  int skipped = 0;
};

}  // namespace Eigen::internal::gpu
