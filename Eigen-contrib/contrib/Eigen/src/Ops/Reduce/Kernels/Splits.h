// Into how many splits a reduction is best cut, so that its blocks keep the whole GPU busy to the end.
#pragma once

#include "../ReduceGeometry.h"
#include "ReduceTraits.h"

namespace Eigen::internal::gpu::reduce_plan {

inline Index affordableSplits(const ReduceShape& shape, const ReduceTraits& traits) {
  return affordableBytes(shape.size(), traits.element_bytes) /
         (shape.outputs() / traits.columns_per_output * traits.accumulator_bytes);
}

// The partial results of a thread of Columns, in wide accesses. Each has to be merged.
inline Index heldPackets(const ReduceTraits& traits) {
  return divideUp(Index{traits.column_packet} * traits.accumulator_bytes, kWideBytes);
}

// The blocks that fill the GPU once, if so many are `resident` on a multiprocessor.
inline Index blocksToFill(const DeviceLimits& limits, int resident) {
  return larger<Index>(limits.residentThreads() * resident / (kResidentBlocks * kBlockThreads), 1);
}

// One split of all rows takes so many `threads`.
inline Index splitsOfRows(Index threads, const ReduceShape& shape, const ReduceTraits& traits,
                          const DeviceLimits& limits) {
  const Index blocks = blocksToFill(limits, residentReduceBlocks(traits.maps_indices, 0));
  const Index room = blocks * kBlockThreads * (shape.segments > 1 ? ReducePolicy::kWavesOfSegmentedRows : 1);
  const Index to_fill = (room + (threads * ReducePolicy::kHandfulOfSplits > room ? threads / 2 : 0)) / threads;
  const Index short_blocks = shape.size() * traits.element_bytes /
                             (ReducePolicy::kBytesOfBlockPerPartialByte * larger(traits.accumulator_bytes, 4));
  const Index waves = traits.maps_indices ? 0 : smaller<Index>(short_blocks / blocks, ReducePolicy::kMostWavesOfRows);
  const Index to_end_together = waves * blocks * kBlockThreads / threads;
  const Index pieces =
      shape.segments == 1 ? shape.rows * traits.element_bytes / ReducePolicy::kFewestBytesPerLongSplit : 0;
  const Index to_stay_near =
      pieces >= ReducePolicy::kHandfulOfSplits ? smaller(pieces, ReducePolicy::kSplitsOfLongRows) : 1;
  return larger(to_fill, larger(to_end_together, to_stay_near));
}

// One split of all columns takes so many `blocks`, whose threads would make so many `batches`. A block more than fits
// starts another wave alone, so a handful of splits become more until the last wave is nearly full.
inline Index splitsOfColumns(Index blocks, Index batches, const ReduceShape& shape, const ReduceTraits& traits,
                             const DeviceLimits& limits) {
  const int resident =
      residentReduceBlocks(traits.maps_indices, roundUp(Index{traits.column_packet} * traits.held_bytes, kWideBytes));
  const bool crossing = traits.maps_indices && shape.columns % traits.column_packet != 0;
  Index best =
      larger<Index>(blocksToFill(limits, resident) * (crossing ? ReducePolicy::kWavesOfUnalignedViews : 1) / blocks, 1);
  if (best > ReducePolicy::kHandfulOfSplits) return best;
  const Index wave = Index{limits.multiprocessors} * resident;
  const auto percentBusy = [&](Index splits) { return 100 * blocks * splits / roundUp(blocks * splits, wave); };
  const Index most = smaller<Index>(
      smaller(batches / (ReducePolicy::kBatchesWorthALaunch * heldPackets(traits)), affordableSplits(shape, traits)),
      ReducePolicy::kMostSplitsForFullWaves);
  for (Index splits = best + 1; splits <= most && percentBusy(best) < ReducePolicy::kFullWavesPercent; ++splits) {
    if (percentBusy(splits) > percentBusy(best)) best = splits;
  }
  return best;
}

}  // namespace Eigen::internal::gpu::reduce_plan
