// What a plan knows of the GPU, and the constants that all algorithms share. Each has its own in a policy beside it.
#pragma once

#include "../Primitives/Pack.h"

namespace Eigen::internal::gpu {

// Small enough that several blocks share a multiprocessor, and a whole number of warps of 32 or 64 lanes.
constexpr int kLog2BlockThreads = 8;
constexpr int kBlockThreads = 1 << kLog2BlockThreads;

struct DeviceLimits {
  int multiprocessors;
  int threads_per_multiprocessor;
  int shared_bytes_on_request = 0;  // of a multiprocessor, or none where a block cannot ask for more than is usual
  int cache_bytes = 0;              // of the second level

  Index residentThreads() const { return Index{multiprocessors} * threads_per_multiprocessor; }

  // With at most so many blocks on each multiprocessor.
  Index residentThreads(int blocks) const {
    return Index{multiprocessors} * smaller(threads_per_multiprocessor, blocks * kBlockThreads);
  }
};

// Blocks that must fit on a multiprocessor. Left alone, the assembler gives some kernels a few registers more than this
// allows, and a quarter of the loads in flight go with the fourth block.
constexpr int kResidentBlocks = 4;

// One fewer for a thread that holds more partial results than `most`, and would spill them.
constexpr int residentBlocksHolding(std::size_t held, std::size_t most) {
  return kResidentBlocks - (held > most ? 1 : 0);
}

// Wide loads that a thread has in flight in a kernel that also stores, which adds to the traffic.
constexpr int kElementwiseLoadsInFlight = 4;

// Temporaries take at most one part in this many of the input's bytes, beyond kFreePartialBytes.
constexpr Index kInputPartsPerPartial = 128;
constexpr Index kFreePartialBytes = Index{1} << 19;

constexpr Index affordableBytes(Index elements, Index element_bytes) {
  return elements / kInputPartsPerPartial * element_bytes + kFreePartialBytes;
}

// A tensor is small, and its time mostly latency, up to this many elements for each thread that the GPU holds.
constexpr int kSmallElementsPerThread = 4;

inline bool isSmallFor(const DeviceLimits& limits, Index elements) {
  return elements <= kSmallElementsPerThread * limits.residentThreads();
}

// Such a tensor is likely to be found there, so its time is latency and instructions, not the memory's rate.
inline bool liesInCache(const DeviceLimits& limits, Index bytes) { return bytes <= limits.cache_bytes / 2; }

// A tile that is a window on wider lines takes a cache line of each if it can, and more where they start inside
// sectors.
constexpr int kSectorBytes = 32;
constexpr int kTileLineBytes = 128;
constexpr int kUnalignedTileLineBytes = 256;

// A sector that two tiles each write a part of costs as much as eight whole ones. So such tiles overlap by a sector,
// unless they are wider than this.
constexpr int kMostSectorsToOverlap = 64;

// How far ahead blocks prefetch, for each multiprocessor: enough to cover the memory's latency, and little of the
// cache.
constexpr int kPrefetchedBytes = 20000;

// The most packets, up to `loads` wide loads in all, for an expression that reads `streams` arrays.
constexpr int packetsInFlight(int loads, int streams) { return 1 << floorLog2(loads / larger(streams, 1)); }

}  // namespace Eigen::internal::gpu
