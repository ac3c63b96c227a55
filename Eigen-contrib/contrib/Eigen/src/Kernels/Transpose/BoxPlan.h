// Cuts a permutation of axes into boxes, and says where their lines lie in memory and in the tile.
#pragma once

#include <optional>

#include "Box.h"
#include "BoxMap.h"

namespace Eigen::internal::gpu {

template <int Capacity>
struct BoxSide {
  int whole = 1;     // elements of a line for each step of its cut axis
  Index extent = 1;  // of that axis
  int steps = 1;     // from one box to the next
  int span = 1;      // more, if they overlap
  FastDivisor boxes;

  // The box's other axes number its lines. The slowest of them is the other side's cut axis, unless that is this one.
  int lines_per_step = 1;
  Index other_stride = 0;
  IndexMap<Capacity> line_start;
  IndexMap<Capacity> batch_start;  // over the axes outside the box
  SmallDivisor packets;            // the most in a line
};

// The tile holds the input's lines, each from the start of a packet.
template <int Capacity>
struct BoxPlan {
  BoxSide<Capacity> in;
  BoxSide<Capacity> out;
  Index tiles = 0;
  bool same_cut = false;
  bool in_first = false;  // boxes are numbered along the input's cut axis, and then along the output's
  bool aligned = false;   // every line of the output is whole packets
  int phase = 0;          // the output's first element is so many past the start of a sector
  BoxMap<Capacity> line_place;
  BoxMap<Capacity> place_along;
};

namespace box_plan {

template <int Capacity>
void describeSide(BoxSide<Capacity>& side, const Box<Capacity>& box, const typename Box<Capacity>::Numbers& strides,
                  const typename Box<Capacity>::Line& line, int other_cut) {
  side.whole = static_cast<int>(line.whole);
  side.extent = box.extents[line.cut];
  side.steps = static_cast<int>(box.stepsOf(line));
  side.span = static_cast<int>(box.spans[line.cut]);
  side.boxes = FastDivisor(divideUp(side.extent, side.steps));
  for (int axis = 0; axis < box.count; ++axis) {
    if (strides[axis] <= line.whole || axis == other_cut) continue;
    if (box.spans[axis] == 1) {
      side.batch_start.append(box.extents[axis], strides[axis]);
    } else {
      side.line_start.append(box.extents[axis], strides[axis]);
      side.lines_per_step *= static_cast<int>(box.extents[axis]);
    }
  }
  if (other_cut == line.cut) return;
  side.other_stride = strides[other_cut];
  side.line_start.append(box.spans[other_cut], side.other_stride);
}

// Both sides' lines come in the order that describeSide() gives them.
template <int Capacity>
void placeInTile(BoxPlan<Capacity>& plan, const Box<Capacity>& box, Index pitch) {
  typename Box<Capacity>::Numbers strides{};
  for (int axis = 0; axis < box.count; ++axis) {
    if (box.in_strides[axis] <= box.in.whole) {
      strides[axis] = box.in_strides[axis];
    } else if (axis != box.out.cut) {
      strides[axis] = pitch;
      pitch *= box.spans[axis];
    }
  }
  if (!plan.same_cut) strides[box.out.cut] = pitch;
  const auto add = [&](BoxMap<Capacity>& map, int axis) {
    map.append(static_cast<int>(box.spans[axis]), static_cast<int>(strides[axis]));
  };
  for (int axis = 0; axis < box.count; ++axis) {
    if (axis <= box.out.cut) {
      add(plan.place_along, axis);
    } else if (axis != box.in.cut) {
      add(plan.line_place, axis);
    }
  }
  if (!plan.same_cut) add(plan.line_place, box.in.cut);
}

template <int Capacity>
Index countBoxes(const Box<Capacity>& box) {
  Index boxes = 1;
  for (int axis = 0; axis < box.count; ++axis)
    boxes *= divideUp(box.extents[axis], box.spans[axis] - (axis == box.out.cut ? box.overlap : 0));
  return boxes;
}

// Small tensors have small boxes, to keep the GPU busy. Large ones have the largest, which shortens the unaligned ends,
// unless there are none.
template <int Capacity>
Box<Capacity> chooseBox(const IndexMap<Capacity>& map, Index size, int packet, int phase, const DeviceLimits& limits) {
  const int round = kBlockThreads * packet;
  const int packets = 1 << floorLog2(2 * size / round / (Index{kResidentBlocks} * limits.multiprocessors));
  const int tile = round * smaller(packets, TransposePolicy::kPacketsPerThread / 2);
  const Box<Capacity> box(map, tile, packet, phase);
  if (packets < TransposePolicy::kPacketsPerThread) return box;
  const int sector = elementsPerSector(packet);
  const bool tidy = packet < kWideBytes && box.hasWhole(sector, box.in, 0) && box.hasWhole(sector, box.out, phase) &&
                    8 * size >= 7 * countBoxes(box) * tile;
  return tidy ? box : Box<Capacity>(map, 2 * tile, packet, phase);
}

}  // namespace box_plan

// Whether reading through the permutation `map` without boxes would fetch several times what it uses, of a tensor that
// is too large for the time to be mostly latency.
template <int Capacity>
bool wastesSectors(const IndexMap<Capacity>& map, Index element_bytes, Index size, const DeviceLimits& limits) {
  return !isSmallFor(limits, size) &&
         (map.axes[0].stride != 1 || map.axes[0].extent.divisor() * element_bytes < kSectorBytes);
}

// `map` takes an index of the output, which has `size` elements, to one of the input.
template <int Capacity>
std::optional<BoxPlan<Capacity>> planBoxes(const IndexMap<Capacity>& map, Index size, int packet, int phase,
                                           const DeviceLimits& limits) {
  // Lines that stay as they are need no tile, if they are long or fill lines of the cache.
  const Index kept_bytes = map.axes[0].extent.divisor() * (kWideBytes / packet);
  if (map.count < 2 ||
      (map.axes[0].stride == 1 && (kept_bytes >= kUnalignedTileLineBytes || kept_bytes % kTileLineBytes == 0))) {
    return std::nullopt;
  }
  BoxPlan<Capacity> plan;
  const Box<Capacity> box = box_plan::chooseBox(map, size, packet, phase, limits);
  box_plan::describeSide(plan.in, box, box.in_strides, box.in, box.out.cut);
  box_plan::describeSide(plan.out, box, box.out_strides, box.out, box.in.cut);
  const Index written = box.out.whole * plan.out.steps + (box.overlap > 0 ? elementsPerSector(packet) - 1 : 0);
  plan.in.packets = SmallDivisor(static_cast<int>(divideUp(box.lengthOf(box.in), packet)));
  plan.out.packets = SmallDivisor(static_cast<int>(larger<Index>(written / packet, 1)));
  plan.tiles = box_plan::countBoxes(box);
  plan.same_cut = box.in.cut == box.out.cut;
  plan.in_first =
      plan.in.boxes.divisor() < smaller(plan.out.boxes.divisor(), TransposePolicy::kMostBoxesToReadTogether);
  plan.aligned = box.hasWhole(packet, box.out, phase);
  plan.phase = phase;
  box_plan::placeInTile(plan, box, Index{plan.in.packets.divisor()} * packet);
  return plan;
}

}  // namespace Eigen::internal::gpu
