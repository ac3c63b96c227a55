// Cuts a convolution into boxes: a tile of outputs, and a chunk of the weights, whose inputs fit shared memory.
#pragma once

#include "../../Kernels/DeviceLimits.h"
#include "../../Primitives/Index/FastDivisor.h"

namespace Eigen::internal::gpu {

// Chosen on an H100.
struct ConvolvePolicy {
  // Bytes of sums for each thread of a convolution, which share the load of each weight and the finding of their place.
  static constexpr int kBytesPerThread = 64;

  // With more, the assembler spills sums inside the loop over the taps.
  static constexpr int kLoadsInFlight = 2;

  // The shared memory for a convolution's input.
  static constexpr int kTileBytes = 32 << 10;
};

// A kept axis is one with a single tap.
struct ConvolvedAxis {
  Index extent = 1;  // of the output
  Index taps = 1;
  Index dilation = 1;
  Index weight_stride = 0;

  Index in_stride = 0;
  Index out_stride = 0;
  SmallDivisor threads{};
  int tile = 1;           // outputs
  int chunk = 1;          // taps
  SmallDivisor staged{};  // inputs for both
  int staged_stride = 0;
  FastDivisor tiles{};
  FastDivisor chunks{};

  EIGEN_GPU_HOST_DEVICE Index reach(Index outputs, Index of_taps) const { return outputs + (of_taps - 1) * dilation; }
};

template <int Capacity>
struct ConvolvePlan {
  // Adds a slower axis. It takes in a kept one before it: whole if it is kept too, or as a dilation if that one is
  // thin.
  void append(Index extent, Index taps, Index weight_stride) {
    constexpr Index kThin = 32;
    ConvolvedAxis axis{extent, taps, 1, weight_stride};
    if (count > 0 && axes[count - 1].taps == 1 && (taps == 1 || axes[count - 1].extent < kThin)) {
      axis.dilation = axes[--count].extent;
      axis.extent *= axis.dilation;
    }
    axes[count++] = axis;
  }

  int count = 0;
  ConvolvedAxis axes[Capacity];  // fastest first; those past `count` have one element
  Index tiles = 1;
  Index chunks = 1;
  int threads = 1;
  int strip_axis = 0;  // a thread has several outputs along it, as far apart as it has threads
  int staged_size = 1;
};

namespace convolve_plan {

template <int Capacity>
struct Boxes {
  Index staged() const {
    Index size = roundUp(plan.axes[0].reach(tile[0], chunk[0]), packet);
    for (int i = 1; i < plan.count; ++i) size *= plan.axes[i].reach(tile[i], chunk[i]);
    return size;
  }
  Index product(const Pack<Index, Capacity>& extents) const {
    Index size = 1;
    for (int i = 0; i < plan.count; ++i) size *= extents[i];
    return size;
  }

  // A thread describes each tap of a chunk, and the chunk must leave room for the tile to grow.
  void shrinkChunk() {
    for (int i = plan.count - 1; i >= 0; --i) {
      while (chunk[i] > 1 && (product(chunk) > kBlockThreads || staged() > room / 2)) chunk[i] = divideUp(chunk[i], 2);
    }
  }

  // The slowest axis along which strips bring the tile's threads within a block, or -1.
  int stripAxis() const {
    int i = plan.count - 1;
    while (i >= 0 && product(tile) / tile[i] * divideUp(tile[i], strip) > kBlockThreads) --i;
    return i;
  }

  // Doubles the axis that stages least for each output. Returns whether one could be.
  bool growTile() {
    int best = -1;
    double least = 0;
    for (int i = 0; i < plan.count; ++i) {
      Boxes grown = *this;
      grown.widen(i);
      const Index outputs = product(grown.tile);
      if (grown.tile[i] == tile[i] || grown.stripAxis() < 0 || grown.staged() > room) continue;
      const double cost = static_cast<double>(grown.staged()) / static_cast<double>(outputs);
      if (best < 0 || cost < least) best = i, least = cost;
    }
    if (best >= 0) widen(best);
    return best >= 0;
  }

  void widen(int i) { tile[i] = smaller(2 * tile[i], plan.axes[i].extent); }

  const ConvolvePlan<Capacity>& plan;
  int packet;
  int room;
  int strip;
  Pack<Index, Capacity> tile{};
  Pack<Index, Capacity> chunk{};
};

}  // namespace convolve_plan

// `plan` has its axes, none of them empty. `room` is how many inputs can be staged, in packets of `packet`, and
// `strip` how many outputs a thread can have.
template <int Capacity>
ConvolvePlan<Capacity> planConvolution(ConvolvePlan<Capacity> plan, int packet, int room, int strip) {
  constexpr Index kFewestAlongFastest = 32;  // so that a warp reads and writes adjacent elements
  convolve_plan::Boxes<Capacity> boxes{plan, packet, room, strip};
  for (int i = 0; i < plan.count; ++i) {
    boxes.tile[i] = i == 0 ? smaller(plan.axes[0].extent, kFewestAlongFastest) : 1;
    boxes.chunk[i] = plan.axes[i].taps;
  }
  boxes.shrinkChunk();
  while (boxes.growTile()) continue;

  plan.strip_axis = boxes.stripAxis();

  Index in_stride = 1;
  Index out_stride = 1;
  for (int i = 0; i < plan.count; ++i) {
    ConvolvedAxis& axis = plan.axes[i];
    axis.in_stride = in_stride;
    axis.out_stride = out_stride;
    axis.tile = static_cast<int>(boxes.tile[i]);
    const auto across = static_cast<int>(boxes.product(boxes.tile) / axis.tile);
    axis.threads = SmallDivisor(i == plan.strip_axis ? smaller(axis.tile, kBlockThreads / across) : axis.tile);
    axis.chunk = static_cast<int>(boxes.chunk[i]);
    axis.staged = SmallDivisor(static_cast<int>(roundUp(axis.reach(boxes.tile[i], axis.chunk), i == 0 ? packet : 1)));
    axis.staged_stride = plan.staged_size;
    axis.tiles = FastDivisor(divideUp(axis.extent, boxes.tile[i]));
    axis.chunks = FastDivisor(divideUp(axis.taps, axis.chunk));
    in_stride *= axis.reach(axis.extent, axis.taps);
    out_stride *= axis.extent;
    plan.tiles *= axis.tiles.divisor();
    plan.chunks *= axis.chunks.divisor();
    plan.threads *= axis.threads.divisor();
    plan.staged_size *= axis.staged.divisor();
  }
  return plan;
}

}  // namespace Eigen::internal::gpu
