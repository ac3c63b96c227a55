// The shape of a box. It spans the fastest axes of the input and those of the output, however they are mixed, so that
// it is made of long lines on either side. Each side's line is some whole axes, and a part of the next: its cut axis.
#pragma once

#include <array>
#include <functional>
#include <numeric>

#include "../../Primitives/Index/IndexMap.h"
#include "../Tile/TileLayout.h"

namespace Eigen::internal::gpu {

// Chosen on an H100.
struct TransposePolicy {
  // Without a tile, a whole axis that a block reads must span so many bytes. Narrow types then wait for instructions,
  // once there are more than so many elements for each thread that the GPU holds.
  static constexpr Index kShortestStridedAxisBytes = 8;
  static constexpr Index kStridedNarrowElementsPerThread = 10;

  // A tile of a matrix in the cache has so many rows, and serves where tiles are so full.
  static constexpr int matrixRows(std::size_t element_bytes) { return element_bytes < 4 ? 128 : 64; }
  static constexpr Index kMatrixTilePercent = 45;

  // The most packets that each thread moves through the tile of a permutation, and the most lines of its output there.
  static constexpr int kPacketsPerThread = 8;
  static constexpr Index kMostBoxLines = 512;

  // Boxes overlap only if what they both read is at most one part in this many of a line.
  static constexpr Index kFewestOverlapsPerBoxLine = 6;

  // Up to so many boxes that share lines of the input run together, while the cache has the sectors that they both
  // read.
  static constexpr Index kMostBoxesToReadTogether = 32;
};

// Axes are numbered in the output's order.
template <int Capacity>
class Box {
 public:
  using Numbers = std::array<Index, Capacity>;

  struct Line {
    int cut;
    Index whole;  // elements of the axes before that
  };

  // It takes at most `tile` places, in lines that start with packets of `packet`. The output's first element is `phase`
  // past the start of a sector.
  EIGEN_GPU_SHARED Box(const IndexMap<Capacity>& map, int tile, int packet, int phase)
      : count(map.count), tile_(tile), packet_(packet), phase_(phase) {
    for (int axis = 0; axis < count; size_ *= extents[axis++]) {
      extents[axis] = map.axes[axis].extent.divisor();
      in_strides[axis] = map.axes[axis].stride;
      out_strides[axis] = size_;
      spans[axis] = 1;
    }
    grow();
    if (in.cut == out.cut) {
      cutOutput(roomAlongInput());
      return;
    }
    // The side with fewer boxes loses more by making them equal. Each then takes the room that the other leaves.
    bool input = extents[in.cut] / spans[in.cut] <= extents[out.cut] / spans[out.cut];
    for (int turn = 0; turn < 3; ++turn, input = !input) {
      if (input) {
        spans[in.cut] = equalSpan(in, turn == 0 ? spans[in.cut] : roomAlongInput());
      } else {
        cutOutput(turn == 0 ? spans[out.cut] : tile / (places() / spans[out.cut]));
      }
    }
  }

  Index lengthOf(const Line& line) const { return line.whole * spans[line.cut]; }

  // From the start of one box to that of the next.
  Index stepsOf(const Line& line) const { return spans[line.cut] - (line.cut == out.cut ? overlap : 0); }

  // Whether all the lines of a side that starts `phase` past such a unit are whole units.
  bool hasWhole(Index unit, const Line& line, int phase) const {
    return (line.whole * extents[line.cut] | line.whole * stepsOf(line) | phase) % unit == 0;
  }

  int count;
  Numbers extents{}, in_strides{}, out_strides{}, spans{};
  Line in{}, out{};
  Index overlap = 0;  // steps of the output's cut axis that the next box has too, so that each writes whole sectors

 private:
  Index volume() const { return std::accumulate(spans.begin(), spans.begin() + count, Index{1}, std::multiplies<>()); }
  Index linesOf(const Line& line) const { return volume() / lengthOf(line); }
  Index places() const { return linesOf(in) * roundUp(lengthOf(in), packet_); }

  EIGEN_GPU_SHARED Line lineOf(const Numbers& strides) const {
    const auto isWhole = [&](int axis) { return spans[axis] == extents[axis]; };
    int cut = 0;
    for (int axis = 1; axis < count; ++axis) {
      if (isWhole(cut) || (!isWhole(axis) && strides[axis] < strides[cut])) cut = axis;
    }
    return {cut, strides[cut]};
  }

  // Returns whether the box then fits the tile, and still cuts some axis.
  EIGEN_GPU_SHARED bool setSpan(int axis, Index span) {
    spans[axis] = span;
    in = lineOf(in_strides);
    out = lineOf(out_strides);
    return volume() < size_ && places() <= tile_;
  }

  // Doubles the shorter line until the tile is full. An unaligned one counts half where it is written.
  void grow() {
    setSpan(0, 1);
    for (;;) {
      const bool unaligned = (out.whole * extents[out.cut] | phase_) % elementsPerSector(packet_) != 0;
      const int axis = lengthOf(in) * (unaligned ? 2 : 1) < lengthOf(out) ? in.cut : out.cut;
      const Index before = spans[axis];
      if (extents[axis] <= 3 * before && setSpan(axis, extents[axis])) continue;
      if (2 * before < extents[axis] && setSpan(axis, 2 * before)) continue;
      setSpan(axis, before);
      return;
    }
  }

  Index roomAlongInput() const {
    const Index room = (tile_ / linesOf(in) & -packet_) / in.whole;
    return in.cut == out.cut ? room : smaller(room, TransposePolicy::kMostBoxLines / (linesOf(out) / spans[in.cut]));
  }

  // For boxes of about one size, whose lines are whole sectors, or else packets, if that costs at most a quarter.
  EIGEN_GPU_SHARED Index equalSpan(const Line& line, Index most) const {
    const Index extent = extents[line.cut];
    if (extent <= most) return extent;
    Index unit = 1;
    for (const Index elements : {packet_, elementsPerSector(packet_)}) {
      const Index steps = elements / std::gcd(line.whole, elements);
      if (most % steps <= most / 4) unit = steps;
    }
    return roundUp(divideUp(extent, divideUp(extent, most - most % unit)), unit);
  }

  void cutOutput(Index most) {
    const int sector = elementsPerSector(packet_);
    overlap = 0;
    spans[out.cut] = equalSpan(out, most);
    const Index shared = divideUp(sector - 1, out.whole);
    if (spans[out.cut] == extents[out.cut] || hasWhole(sector, out, phase_) ||
        most < TransposePolicy::kFewestOverlapsPerBoxLine * shared ||
        lengthOf(out) > Index{kMostSectorsToOverlap} * sector) {
      return;
    }
    overlap = shared;
    spans[out.cut] = equalSpan(out, most - overlap) + overlap;
  }

  Index size_ = 1;
  int tile_;
  int packet_;
  int phase_;
};

}  // namespace Eigen::internal::gpu
