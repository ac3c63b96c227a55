// What the plan of a reduction knows of its input and its reducer.
#pragma once

#include "../../../Primitives/Thread/Mean.h"
#include "../../../Primitives/Thread/WideAccess.h"
#include "ReducePolicy.h"

namespace Eigen::internal::gpu {

// What the kernels were compiled for. Each strategy has its own packet length, to fit its registers and shared memory.
struct ReduceTraits {
  int row_packet;
  int column_packet;
  int tile_packet;
  int packets_in_flight;
  int small_loads;
  int element_bytes;  // the widest that is read
  int staged_bytes;   // of an element in a tile
  int accumulator_bytes;
  bool merges;  // otherwise one thread must reduce each output, in order
  bool maps_indices = false;
  bool rounds = false;
  int held_bytes = accumulator_bytes;  // as kHeldBytes
  int cached_packets = packets_in_flight;
  int cached_threads = ReducePolicy::kLargestBlock;  // that fit a multiprocessor, and so a block
  Index columns_per_output = 1;                      // more where segments are read as columns
};

// What an accumulator costs in registers. A mean of float needs so few others that its scaled sums fit beside them.
template <typename Reducer>
inline constexpr std::size_t kHeldBytes = sizeof(typename Reducer::Accumulator);
template <>
inline constexpr std::size_t kHeldBytes<Mean<float, float>> = sizeof(float);

// The blocks of Rows or Columns that share a multiprocessor, if each thread holds so many bytes of partial results.
constexpr int residentReduceBlocks(bool maps_indices, std::size_t held_bytes) {
  return maps_indices ? ReducePolicy::kResidentMappingBlocks : residentBlocksHolding(held_bytes, kWideBytes);
}

}  // namespace Eigen::internal::gpu
