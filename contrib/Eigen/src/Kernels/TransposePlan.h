// Cuts a permutation of axes into tiles that are contiguous one way in the input and the other way in the output.
#pragma once

#include <algorithm>
#include <array>
#include <numeric>

#include "../Primitives/IndexMap.h"
#include "Staging/TileLayout.h"
#include "Tiles.h"

namespace Eigen::internal::gpu {

// One side's fastest axes, taken as one. Its lines are numbered by the other side's fastest axes.
template <int Capacity>
struct TransposeSide {
  Index extent = 1;
  int span = 1;     // of a tile
  int overlap = 0;  // with the next, so that each can write whole sectors of memory
  FastDivisor tiles;
  TileLines lines;
  IndexMap<Capacity> line_start;
  IndexMap<Capacity> batch_start;  // over the axes that are neither side's

  EIGEN_GPU_HOST_DEVICE int widthFrom(Index first) const {
    return static_cast<int>(smaller<Index>(span + overlap, extent - first));
  }
};

template <int Capacity>
struct TransposePlan {
  TransposeSide<Capacity> in;
  TransposeSide<Capacity> out;
  Index tiles = 0;       // none where tiles would not help
  bool aligned = false;  // every run of the output
  int phase = 0;         // otherwise: the output's first element is so many past the start of a sector,
  int unit = 1;          // each tile's share of a line ends at a multiple of this in memory,
  SmallDivisor slots;    // and takes at most so many runs
  // Where the output's lines are adjacent, each goes on where the one so many before it ends. Those count as one line.
  SmallDivisor interleaved;
};

namespace transpose_plan {

// Equal spans of whole units, and of at most `most` elements.
template <int Capacity>
void cut(TransposeSide<Capacity>& side, int most, int unit) {
  const Index tiles = divideUp(side.extent, most - most % unit);
  side.lines.adjacent = tiles == 1 && side.line_start.count == 1 && side.line_start.axes[0].stride == side.extent;
  side.span = static_cast<int>(side.lines.adjacent ? side.extent : roundUp(divideUp(side.extent, tiles), unit));
  side.lines.pitch = SmallDivisor(side.span);
  side.tiles = FastDivisor(divideUp(side.extent, side.span));
}

// A long axis that comes next on both sides, after short ones that differ, as in reversing 5 x 100000 x 3; or else
// zero. A tile of the short axes and a stretch of this one has long lines on both sides. It is dearer to gather from,
// so it serves only where one side's lines would be mostly parts of runs.
template <int Capacity>
int sharedAxis(const IndexMap<Capacity>& map, int tile, int run, int phase) {
  Index out_extent = 1, nearest_stride = map.axes[0].stride;
  for (int axis = 1; axis < map.count && nearest_stride > 1; ++axis) {
    out_extent *= map.axes[axis - 1].extent.divisor();
    const Index in_extent = map.axes[axis].stride;
    if (in_extent > nearest_stride) continue;
    nearest_stride = in_extent;
    const Index room = tile / out_extent & -run;
    const bool fits =
        room >= larger<Index>(in_extent * kFewestStepsOfSharedAxis, kTileLineBytes / 2 / kWideBytes * run);
    const bool is_long = 2 * in_extent * map.axes[axis].extent.divisor() >= room;
    const bool ragged = (out_extent | phase) % run != 0 && (in_extent <= out_extent || 2 * in_extent < run);
    if (in_extent > 1 && fits && is_long && ragged) return axis;
  }
  return 0;
}

// The input's side ends with a shared axis, of which each step is `step` elements.
template <int Capacity>
void cutShared(TransposePlan<Capacity>& plan, int step, int tile, int run) {
  plan.interleaved = SmallDivisor(step);
  plan.out.span = static_cast<int>(plan.out.extent);
  plan.out.lines = {SmallDivisor(plan.out.span), true};
  const int room = tile / plan.out.span & -run;
  const int whole_runs = std::lcm(step, run);
  cut(plan.in, room, whole_runs <= room ? whole_runs : step);
  if (!plan.in.lines.adjacent) plan.in.lines.pitch = SmallDivisor(static_cast<int>(roundUp(plan.in.span, run)));
}

}  // namespace transpose_plan

// `map` takes an index of the output, which has `size` elements, to one of the input.
template <int Capacity>
TransposePlan<Capacity> planTranspose(const IndexMap<Capacity>& map, Index size, int run, int phase) {
  TransposePlan<Capacity> plan;
  if (map.count < 2 || map.axes[0].stride == 1) return plan;
  const int tile = kBlockThreads * kTransposeRunsPerThread * run;
  const int side = 1 << floorLog2(tile) / 2;
  const auto extent = [&](int axis) { return map.axes[axis].extent.divisor(); };

  // Axes are numbered in the output's order. The shorter side takes its next one, until both fill several tiles. A
  // shared axis ends both, and goes to the input's.
  const int shared = transpose_plan::sharedAxis(map, tile, run, phase);
  std::array<Index, Capacity> out_strides{1};
  for (int axis = 1; axis < map.count; ++axis) out_strides[axis] = out_strides[axis - 1] * extent(axis - 1);
  std::array<bool, Capacity> taken{};
  for (int out_axis = 0;;) {
    int in_axis = 0;
    while (in_axis < map.count && map.axes[in_axis].stride != plan.in.extent) ++in_axis;
    const auto grows = [&](int axis, Index own, Index other) {
      return axis < map.count && !taken[axis] && own < 4 * larger<Index>(side, tile / other);
    };
    const bool in_grows = shared > 0 ? !taken[shared] : grows(in_axis, plan.in.extent, plan.out.extent);
    const bool out_grows = shared > 0 ? out_axis < shared : grows(out_axis, plan.out.extent, plan.in.extent);
    if (in_grows && (!out_grows || plan.in.extent <= plan.out.extent)) {
      taken[in_axis] = true;
      plan.in.extent *= extent(in_axis);
      plan.out.line_start.append(extent(in_axis), out_strides[in_axis]);
    } else if (out_grows) {
      taken[out_axis] = true;
      plan.out.extent *= extent(out_axis);
      plan.in.line_start.append(extent(out_axis), map.axes[out_axis].stride);
      ++out_axis;
    } else {
      break;
    }
  }
  if (plan.in.extent * plan.out.extent < tile / kPartsOfSmallestTranspose) return plan;

  for (int axis = 0; axis < map.count; ++axis) {
    if (taken[axis]) continue;
    plan.in.batch_start.append(extent(axis), map.axes[axis].stride);
    plan.out.batch_start.append(extent(axis), out_strides[axis]);
  }
  const int sector = elementsPerSector(run);
  const bool whole_sectors = plan.out.extent % sector == 0 && phase == 0;
  if (shared > 0) {
    transpose_plan::cutShared(plan, static_cast<int>(map.axes[shared].stride), tile, run);
  } else if (!whole_sectors && plan.out.extent > side) {
    transpose_plan::cut(plan.in, plan.in.extent <= side ? side : kTileLineBytes / kWideBytes * run, run);
    transpose_plan::cut(plan.out, tile / plan.in.span - sector, sector);
    if (plan.out.tiles.divisor() > 1) plan.out.overlap = sector;
  } else {
    auto& narrow = plan.in.extent < plan.out.extent ? plan.in : plan.out;
    auto& wide = plan.in.extent < plan.out.extent ? plan.out : plan.in;
    transpose_plan::cut(narrow, side, run);
    transpose_plan::cut(wide, tile / narrow.span, run);
  }
  plan.tiles = size / (plan.in.extent * plan.out.extent) * plan.in.tiles.divisor() * plan.out.tiles.divisor();
  plan.aligned = shared == 0 && plan.out.overlap == 0 && phase % run == 0 &&
                 plan.out.extent * (plan.out.lines.adjacent ? plan.in.extent : 1) % run == 0;
  plan.phase = phase;
  plan.unit = larger(plan.out.overlap, run);
  const int line = plan.out.span * (plan.out.lines.adjacent ? plan.in.span / plan.interleaved.divisor() : 1);
  plan.slots = SmallDivisor((line + plan.unit) / run + (plan.out.overlap > 0 ? 0 : 1));
  return plan;
}

}  // namespace Eigen::internal::gpu
