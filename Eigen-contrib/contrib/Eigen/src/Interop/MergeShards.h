// A reduction across ranks. Each reduces its shard to partial results, in a slot of its own. Once the slots are
// exchanged, every rank merges them all in the same order, so all get the same bits, whatever way the data took.
#pragma once

#include "../Kernels/EachIndex.h"
#include "../Primitives/Thread/Reducers.h"

namespace Eigen::internal::gpu {

// The start of a slot. The partial results follow.
struct alignas(kWideBytes) ShardHeader {
  enum State : std::int64_t { Absent, Failed, Reduced };
  State state;
  std::uint64_t signature;  // of all that the ranks must agree on
  Index count;              // the elements behind each partial result
  Index extent;             // along the sharded axis
};

struct ShardSlots {
  char* begin = nullptr;
  std::size_t bytes = 0;  // of each
  int ranks = 0;
  int own = 0;

  EIGEN_GPU_HOST_DEVICE ShardHeader* header(Index rank) const {
    return reinterpret_cast<ShardHeader*>(begin + static_cast<std::size_t>(rank) * bytes);
  }
  template <typename Accumulator>
  EIGEN_GPU_HOST_DEVICE Accumulator* partials(Index rank) const {
    return reinterpret_cast<Accumulator*>(header(rank) + 1);
  }
};

// Marks the other ranks as absent, so that a merge that runs before the exchange cannot take old memory for theirs.
struct WriteShardHeaders {
  ShardSlots slots;
  ShardHeader own;

  EIGEN_GPU_DEVICE void operator()(Index rank) const { *slots.header(rank) = rank == slots.own ? own : ShardHeader{}; }
};

template <typename Reducer>
inline constexpr bool kFindsPosition = false;
template <bool Largest, typename Value>
inline constexpr bool kFindsPosition<ArgExtreme<Largest, Value, Index>> = true;

// The reducer of one shard: it stops short of rounding and dividing.
template <typename Reducer>
struct Unfinished : Reducer {
  using Result = typename Reducer::Accumulator;

  EIGEN_GPU_HOST_DEVICE Result finish(Result accumulator, [[maybe_unused]] const ReducedCount& shape) const {
    if constexpr (kFindsPosition<Reducer>) accumulator.position = Reducer::finish(accumulator, shape);
    return accumulator;
  }
};

template <typename Reducer>
struct MergeShards {
  using Accumulator = typename Reducer::Accumulator;

  ShardSlots slots;
  Index step;  // between the positions of neighbours along the sharded axis
  typename Reducer::Result* results;

  EIGEN_GPU_DEVICE void operator()(Index output) const {
    Index count = 0, extent = 0;
    for (int rank = 0; rank < slots.ranks; ++rank) {
      if (!isUsable(rank)) return;
      count += slots.header(rank)->count;
      extent += slots.header(rank)->extent;
    }
    const Reducer reducer{};
    Accumulator total = reducer.identity();
    Index start = 0;
    for (int rank = 0; rank < slots.ranks; ++rank) {
      const ShardHeader shard = *slots.header(rank);
      if (shard.count == 0) continue;
      Accumulator accumulator = slots.partials<Accumulator>(rank)[output];
      if constexpr (kFindsPosition<Reducer>) {
        const Index slab = step * shard.extent;
        accumulator.position = (accumulator.position / slab * extent + start) * step + accumulator.position % slab;
      }
      reducer.merge(total, accumulator);
      start += shard.extent;
    }
    results[output] = reducer.finish(total, {count, {}});
  }

  EIGEN_GPU_DEVICE bool isUsable(int rank) const {
    const ShardHeader shard = *slots.header(rank);
    const bool arrived = shard.state != ShardHeader::Absent;
    const bool reduced = shard.state == ShardHeader::Reduced;
    const bool agrees = shard.signature == slots.header(slots.own)->signature;
    return EIGEN_GPU_ASSERT(arrived && "a sharded reduction is assigned only after its group has ended", rank) &&
           EIGEN_GPU_ASSERT(reduced && "every rank has reduced its shard without an error", rank) &&
           EIGEN_GPU_ASSERT(agrees && "the ranks ask for one reduction, of shards that fit together", rank);
  }
};

template <typename Reducer>
void queueShardMerge(Queue& queue, const ShardSlots& slots, Index step, typename Reducer::Result* results,
                     Index outputs) {
  queueForEachIndex(queue, "merge the ranks' results", MergeShards<Reducer>{slots, step, results}, outputs);
}

}  // namespace Eigen::internal::gpu
