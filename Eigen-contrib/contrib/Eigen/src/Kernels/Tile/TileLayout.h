// Where a window of a tensor lies in shared memory, and how a block's threads share the moving of it.
//
// An element's place and its index in the tensor are equal modulo the length of a packet. So a packet that is aligned
// in one is aligned in the other, however unaligned the lines are, and a column still has a constant step.
#pragma once

#include "../../Primitives/Index/FastDivisor.h"
#include "../../Primitives/Thread/WideAccess.h"
#include "../DeviceLimits.h"

namespace Eigen::internal::gpu {

// Lines of adjacent elements, one stride apart.
struct Window {
  // The place of its first element.
  template <int N>
  EIGEN_GPU_HOST_DEVICE int shift() const {
    return static_cast<int>(start) & (N - 1);
  }

  Index start;
  int lines;
  int width;
  bool has_left = false;  // a neighbour, with which it shares the layout's overlap
  bool has_right = false;
};

// How threads share the pieces of the lines. Finding a piece costs far more than moving it, so each thread takes evenly
// spaced ones: along a line, or else the same piece of every `period`-th line, all of which are aligned alike.
struct LineCut {
  SmallDivisor threads;  // for each line
  int period = 0;        // none where they go along
};

// For packets of `packet` elements.
constexpr int elementsPerSector(int packet) { return kSectorBytes / kWideBytes * packet; }

struct TileLayout {
  Index tilesAcross() const { return divideUp(stride - overlap, width.divisor() - overlap); }

  // The window of `lines` from `first_line` on, in the tile that is number `across`.
  EIGEN_GPU_HOST_DEVICE Window windowAt(Index first_line, int lines, Index across) const {
    const Index column = columnOf(across);
    const Index rest = stride - column;
    return {first_line * stride + column, lines, static_cast<int>(smaller<Index>(rest, width.divisor())), across > 0,
            rest > width.divisor()};
  }

  EIGEN_GPU_HOST_DEVICE Index columnOf(Index across) const { return across * (width.divisor() - overlap); }

  // The places that so many lines take, with the rest of their first and last packets.
  Index placesFor(Index lines, int packet) const { return lines * pitch + Index{2} * packet; }

  Index stride = 1;  // from line to line, in the tensor
  int pitch = 1;     // and in the tile
  bool flat = true;  // each line starts where the last one ends, in both, so that they move as one
  SmallDivisor width;
  int overlap = 0;  // columns that two neighbours both compute, so that each can write whole sectors of memory
  LineCut packets;
  LineCut elements;
};

// For lines of `width` elements, which is the whole stride or a number of packets. With `odd`, aligned lines start an
// odd number of packets apart, so that threads in one column keep out of each other's banks.
inline int pitchOfTile(Index stride, int width, int packet, bool odd) {
  const auto unaligned = static_cast<int>(stride & (packet - 1));
  if (unaligned == 0) return odd ? width | packet : width;
  return width == stride ? width : width + packet + unaligned;
}

// For windows of up to `lines` x `width`, which a block of `threads` moves. They `may_overlap` if they are written
// out, and not to the memory that they were read from.
inline TileLayout layOutTile(Index stride, int lines, int width, int pitch, int packet, int threads, bool may_overlap) {
  if (pitch == width && width == stride) {
    const LineCut all{SmallDivisor(threads)};
    return {stride, pitch, true, SmallDivisor(width), 0, all, all};
  }
  const int sector = elementsPerSector(packet);
  const bool overlaps = may_overlap && width < stride && stride % sector != 0 && width >= 2 * sector &&
                        width <= kMostSectorsToOverlap * sector;
  const auto cut = [&](int length) {
    const int unit = overlaps ? sector : length;
    const auto unaligned = static_cast<int>(stride & (unit - 1));
    const int alike = unaligned == 0 ? 1 : unit / (unaligned & -unaligned);
    const int ends = stride % length != 0 ? 1 : 0;
    const int pieces = width / length + ends;
    const int period = larger(threads / pieces & -alike, alike);
    const int along = larger(1 << floorLog2(threads / lines), 2 * sector / length);
    const bool goes_along = lines * (along + 2 * ends) < pieces * smaller(period, lines);
    return goes_along ? LineCut{SmallDivisor(along)} : LineCut{SmallDivisor(pieces), period};
  };
  return {stride, pitch, false, SmallDivisor(width), overlaps ? sector : 0, cut(packet), cut(1)};
}

}  // namespace Eigen::internal::gpu
