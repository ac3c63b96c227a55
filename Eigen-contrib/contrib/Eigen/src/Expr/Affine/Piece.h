// What a thread reads of a CommonShape at one time: N elements of a row, a fixed distance apart.
#pragma once

#include "CommonShape.h"

namespace Eigen::internal::gpu {

// Affine loaders take this in place of packets, and count it as packet 0. With `InPackets` it is an aligned packet of
// every array. That is the kernel's choice: were it each array's, the two kinds of load would wait for each other's
// registers.
template <bool InPackets>
struct Piece {
  static constexpr bool kInPackets = InPackets;

  // At how many places so many elements lie.
  static constexpr int placesOf(int elements) { return InPackets ? 1 : elements; }

  EIGEN_GPU_DEVICE bool holds(int /*k*/) const { return true; }

  // In an array, from that of the first element. It is unsigned on the way, because only the sum is sure to fit.
  template <typename Distance>
  EIGEN_GPU_DEVICE Index offsetOf(int k, int first, const Distance& distance) const {
    if (is_contiguous) return Index{first} + Index{k} * spacing;
    return static_cast<int>(static_cast<unsigned>(first) +
                            static_cast<unsigned>(k * spacing) * static_cast<unsigned>(distance.alongRow()));
  }

  // Of a piece that starts its row.
  EIGEN_GPU_DEVICE Piece movedTo(int column) const {
    Piece moved = *this;
    moved.coordinates[0] = static_cast<std::uint32_t>(column);
    moved.flat += column;
    return moved;
  }

  // The same in a row that goes on along the second axis, after each `run` of the first.
  EIGEN_GPU_DEVICE Piece movedTo(int column, const FastDivisor& run) const {
    const Quotient<int> place = run.divideAs(column);
    Piece moved = movedTo(column);
    moved.coordinates[0] = static_cast<std::uint32_t>(place.remainder);
    moved.coordinates[1] += static_cast<std::uint32_t>(place.quotient);
    return moved;
  }

  EIGEN_GPU_DEVICE std::uint32_t coordinate(int axis) const { return coordinates[axis] + steps * step[axis]; }

  Pack<std::uint32_t, kAffineAxes> coordinates;  // of the first element, before any steps
  int flat;
  int spacing;
  // Where this is given, a gather sets it in place of reporting an index, and the kernel then reads the elements
  // singly. A call to report at each element would double the kernel's registers.
  bool* met_bad_index = nullptr;

  // The elements that it does not hold need not be set to zero.
  bool leaves_gaps = false;

  // Stencils and reductions set these. Every array has a stride of 1 along its rows, and a loop moves the piece by
  // steps, whose length in each array the compiler then finds once.
  bool is_contiguous = false;
  Pack<std::uint32_t, kAffineAxes> step{};
  std::uint32_t steps = 0;
};

// Beneath a pad and at the end of a row, only some of the elements exist.
template <bool InPackets>
struct PartialPiece : Piece<InPackets> {
  EIGEN_GPU_DEVICE bool holds(int k) const { return (mask >> (InPackets ? 0 : k) & 1) != 0; }

  unsigned mask;
};

// The distance of an AffineIndex from its origin, which is unsigned on the way too.
struct AffineDistance {
  AffineDistance(const AffineIndex& index, CommonShape& shape) {
    shape.requireNarrow(index);
    for (int axis = 0; axis < kAffineAxes; ++axis) {
      strides[axis] = static_cast<std::uint32_t>(index.strides[axis]);
      shift -= strides[axis] * static_cast<std::uint32_t>(index.corner[axis]);
    }
  }

  template <typename AnyPiece>
  EIGEN_GPU_DEVICE int ofFirst(const AnyPiece& piece) const {
    std::uint32_t sum = shift, step = 0;
    forEachConstant<kAffineAxes>([&](int axis) {
      sum += piece.coordinates[axis] * (axis == 0 && piece.is_contiguous ? 1 : strides[axis]);
      step += piece.step[axis] * strides[axis];
    });
    return static_cast<int>(sum + piece.steps * step);
  }
  EIGEN_GPU_DEVICE int alongRow() const { return static_cast<int>(strides[0]); }

  Pack<std::uint32_t, kAffineAxes> strides{};
  std::uint32_t shift = 0;
};

// The same for an OwnIndex.
struct OwnDistance {
  OwnDistance(const OwnIndex& /*index*/, CommonShape& /*shape*/) {}

  template <typename AnyPiece>
  EIGEN_GPU_DEVICE int ofFirst(const AnyPiece& piece) const {
    return piece.flat;
  }
  EIGEN_GPU_DEVICE int alongRow() const { return 1; }
};

template <typename AnyIndex>
using DistanceOf = std::conditional_t<std::is_same_v<AnyIndex, OwnIndex>, OwnDistance, AffineDistance>;

// How the rows of a CommonShape are cut into whole pieces. What is left of a row is read as single elements.
struct RowPieces {
  // Where the arrays have packets, a piece is one. Otherwise adjacent threads take adjacent elements.
  RowPieces(const CommonShape& shape, int packet)
      : length(static_cast<int>(shape.extent(0))),
        count(length / packet),
        spacing(shape.hasPackets() ? 1 : larger(count, 1)),
        pitch(shape.hasPackets() ? packet : 1),
        slower{{FastDivisor(shape.extent(1)), FastDivisor(shape.extent(2))}} {}

  template <bool InPackets>
  EIGEN_GPU_DEVICE Piece<InPackets> startOf(int row) const {
    const Quotient<int> first = slower[0].divideAs(row), second = slower[1].divideAs(first.quotient);
    const auto coordinate = [](int number) { return static_cast<std::uint32_t>(number); };
    return {{{0, coordinate(first.remainder), coordinate(second.remainder), coordinate(second.quotient)}},
            row * length,
            InPackets ? 1 : spacing};
  }

  int length;
  int count;    // in a row
  int spacing;  // of a piece's elements
  int pitch;    // from one piece to the next
  Pack<FastDivisor, kAffineAxes - 2> slower;
};

}  // namespace Eigen::internal::gpu
