// Into how many splits a reduction is best cut, so that its blocks keep the whole card busy to the end.
#pragma once

#include "../ReduceGeometry.h"
#include "ReduceTraits.h"

namespace Eigen::internal::gpu::reduce_plan {

inline Index affordableSplits(const ReduceShape& shape, const ReduceTraits& traits) {
  return affordableBytes(shape.size(), traits.element_bytes) / (shape.outputs() * traits.partial_bytes);
}

// The partial results of a thread of Columns, in wide accesses. Each has to be merged.
inline Index heldRuns(const ReduceTraits& traits) {
  return divideUp(Index{traits.column_run} * traits.partial_bytes, kWideBytes);
}

// The blocks that fill the card once, if so many are `resident` on a multiprocessor.
inline Index blocksToFill(const CardLimits& card, int resident) {
  return larger<Index>(card.residentThreads() * resident / (kResidentBlocks * kBlockThreads), 1);
}

// One split of all rows takes so many `threads`.
inline Index splitsOfRows(Index threads, const ReduceShape& shape, const ReduceTraits& traits, const CardLimits& card) {
  const Index blocks = blocksToFill(card, residentReduceBlocks(traits.maps_indices, 0));
  const Index room = blocks * kBlockThreads * (shape.segments > 1 ? kFillingsOfSegmentedRows : 1);
  const Index to_fill = (room + (threads * kHandfulOfSplits > room ? threads / 2 : 0)) / threads;
  const Index short_blocks =
      shape.size() * traits.element_bytes / (kBytesOfBlockPerPartialByte * larger(traits.partial_bytes, 4));
  const Index fillings = traits.maps_indices ? 0 : smaller<Index>(short_blocks / blocks, kMostFillingsOfRows);
  const Index to_end_together = fillings * blocks * kBlockThreads / threads;
  const Index pieces = shape.segments == 1 ? shape.rows * traits.element_bytes / kFewestBytesPerLongSplit : 0;
  const Index to_stay_near = pieces >= kHandfulOfSplits ? smaller(pieces, kSplitsOfLongRows) : 1;
  return larger(to_fill, larger(to_end_together, to_stay_near));
}

// One split of all columns takes so many `blocks`, whose threads would make so many `batches`. A block more than fits
// starts another wave alone, so a handful of splits become more until the last wave is nearly full.
inline Index splitsOfColumns(Index blocks, Index batches, const ReduceShape& shape, const ReduceTraits& traits,
                             const CardLimits& card) {
  const int resident = residentReduceBlocks(traits.maps_indices, heldRuns(traits) * kWideBytes);
  const bool seamed = traits.maps_indices && shape.columns % traits.column_run != 0;
  Index best = larger<Index>(blocksToFill(card, resident) * (seamed ? kFillingsOfSeamedColumns : 1) / blocks, 1);
  if (best > kHandfulOfSplits) return best;
  const Index wave = Index{card.multiprocessors} * resident;
  const auto percentBusy = [&](Index splits) { return 100 * blocks * splits / roundUp(blocks * splits, wave); };
  const Index most =
      smaller<Index>(smaller(batches / (kBatchesWorthALaunch * heldRuns(traits)), affordableSplits(shape, traits)),
                     kMostSplitsForFullWaves);
  for (Index splits = best + 1; splits <= most && percentBusy(best) < kFullWavesPercent; ++splits) {
    if (percentBusy(splits) > percentBusy(best)) best = splits;
  }
  return best;
}

}  // namespace Eigen::internal::gpu::reduce_plan
