// Chooses how lines are sorted.
#pragma once

#include <variant>

#include "../../Primitives/Index/Lines.h"
#include "../ReadEach.h"

namespace Eigen::internal::gpu {

// Chosen on an H200.
struct SortPolicy {
  // What is kept of a filtered line takes at most one part in so many of a block's tile.
  static constexpr Index kTilePartsForSelected = 4;

  // Filtering pays where a line is this many times what is kept of it, and gives each thread of a block two elements.
  static constexpr Index kFewestPerSelected = 8;
  static constexpr Index kShortestFiltered = Index{2} * kBlockThreads;

  // A split of a line leaves at most one element in this many for the next kernel.
  static constexpr Index kFewestPerCandidate = 16;

  // Beyond so many rounds of picking the least, a sort takes fewer instructions.
  static constexpr Index kMostPicked = 8;

  // A lane holds so many elements of a line that a warp sorts. Where such lanes fill more than a part of the GPU, a
  // line needs two of them, and from the third number on it must fill most of its network.
  static constexpr int kHeldInWarps = 8;
  static constexpr Index kDevicePartsForAnyNetwork = 4;
  static constexpr int kFewestLanesOfFullNetwork = 16;
  static constexpr Index kFullNetworkPercent = 75;

  // Ranks are counted where that gives a multiprocessor at most so many blocks, with so many elements each, and a line
  // has at most so many.
  static constexpr Index kMostRankingBlocks = 4;
  static constexpr int kRankedByBlock = 8;
  static constexpr Index kLongestRanked = 4096;
};

// Groups of `lanes` threads each sort a whole line in shared memory.
struct SortInBlocks {
  SmallDivisor lanes;
  int lines_per_block;
  Index tiles;
};

// Groups of lanes each hold a contiguous line in their registers.
struct PickInWarps {
  int log2_lanes;
  Index tiles;
};

// The same, to sort all of it.
struct SortInWarps {
  int log2_lanes;
  Index tiles;
};

// A block keeps the first few of each split of a line, and those of several splits are sorted in turn.
struct FilterSplits {
  FastDivisor splits;
  Index split_length;  // the last also takes what is left over
};

// Passes over the digits of the keys, from the lowest. A block takes a chunk of adjacent tiles.
struct SortByDigits {
  Index chunks;  // of a line
  Index chunk_length;
};

// A block counts the elements of a line that come before each of a few.
struct RankByCounting {
  FastDivisor tiles_per_line;
  int tiles;
};

using SortPlan = std::variant<RankByCounting, SortInWarps, SortInBlocks, PickInWarps, FilterSplits, SortByDigits>;

// `per_thread` is the number of items that a thread holds of a tile. Lines are not empty.
// As a template, it costs nothing in a file that does not sort.
template <typename Plan = SortPlan>
Plan planSort(const Lines& lines, Index kept, bool may_filter, int per_thread, const DeviceLimits& limits) {
  const Index tile = Index{per_thread} * kBlockThreads;
  const Index wanted = larger(Index{kResidentBlocks} * limits.multiprocessors / lines.count,
                              divideUp(lines.length, kLongestBlockRead / 2));
  if (may_filter && kept <= SortPolicy::kMostPicked && lines.step() == 1 &&
      lines.length <= Index{per_thread} * kFewestLanes) {
    const int log2_lanes = ceilLog2(divideUp(lines.length, per_thread));
    return PickInWarps{log2_lanes, divideUp(lines.count, kBlockThreads >> log2_lanes)};
  }
  if (may_filter && kept <= tile / SortPolicy::kTilePartsForSelected &&
      lines.length >= larger(kept * SortPolicy::kFewestPerSelected, SortPolicy::kShortestFiltered)) {
    const Index splits = clampTo<Index>(lines.length / larger(tile, kept * SortPolicy::kFewestPerCandidate), 1, wanted);
    return FilterSplits{FastDivisor(splits), lines.length / splits};
  }
  const Index to_rank = divideUp(lines.length, SortPolicy::kRankedByBlock);
  if (lines.length <= SortPolicy::kLongestRanked &&
      lines.count * to_rank <= SortPolicy::kMostRankingBlocks * limits.multiprocessors)
    return RankByCounting{FastDivisor(to_rank), static_cast<int>(lines.count * to_rank)};
  if (lines.step() == 1 && lines.length <= Index{SortPolicy::kHeldInWarps} * kFewestLanes) {
    const int log2_lanes = ceilLog2(divideUp(lines.length, SortPolicy::kHeldInWarps));
    const Index lanes = Index{1} << log2_lanes;
    const bool is_efficient =
        lanes < SortPolicy::kFewestLanesOfFullNetwork
            ? lanes > 1
            : 100 * lines.length >= SortPolicy::kFullNetworkPercent * lanes * SortPolicy::kHeldInWarps;
    if (is_efficient || lines.count * lanes * SortPolicy::kDevicePartsForAnyNetwork <= limits.residentThreads())
      return SortInWarps{log2_lanes, divideUp(lines.count, kBlockThreads >> log2_lanes)};
  }
  if (lines.length <= tile) {
    const auto lanes = static_cast<int>(divideUp(lines.length, per_thread));
    return SortInBlocks{SmallDivisor(lanes), kBlockThreads / lanes, divideUp(lines.count, kBlockThreads / lanes)};
  }
  const Index chunk_length = roundUp(divideUp(lines.length, wanted), tile);
  return SortByDigits{divideUp(lines.length, chunk_length), chunk_length};
}

}  // namespace Eigen::internal::gpu
