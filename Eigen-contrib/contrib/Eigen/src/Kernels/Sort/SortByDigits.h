// A radix sort of long lines. For each digit of the keys, from the lowest, one kernel counts its values in each chunk,
// one adds up the counts of earlier chunks, and one moves the elements, keeping the order of equal digits.
#pragma once

#include "../../Primitives/Block/BlockScan.h"
#include "../Queue.h"
#include "SortPlan.h"
#include "SortTask.h"

namespace Eigen::internal::gpu {

// A thread of the block looks after each value of a digit.
constexpr int kDigitBits = kLog2BlockThreads;
constexpr int kDigitValues = kBlockThreads;

// Its input is contiguous lines.
template <typename Bits>
struct DigitPass {
  EIGEN_GPU_DEVICE int digitOf(Bits bits) const {
    return static_cast<int>(task.order.keyOf(bits) >> shift) & (kDigitValues - 1);
  }

  struct Chunk {
    Index line, number, begin;
    int length;
  };

  EIGEN_GPU_HOST_DEVICE Index chunks() const { return task.lines.count * plan.chunks; }

  EIGEN_GPU_DEVICE Chunk chunkAt(Index turn) const {
    const Index begin = turn % plan.chunks * plan.chunk_length;
    return {turn / plan.chunks, turn % plan.chunks, begin,
            static_cast<int>(smaller(plan.chunk_length, task.lines.length - begin))};
  }

  // Blocks that started early would pile up wherever there was room first, and long ones would then end far apart.
  EIGEN_GPU_DEVICE void admitNextKernel() const {
    if (plan.chunk_length <= SortTask<Bits>::Tile::kSize) admitLaterWork();
  }

  // The count of a value in a line's chunk, and later the sum of those before it. One more entry has their total.
  EIGEN_GPU_DEVICE Index* countsOf(Index line, int value) const {
    return counts + (line * kDigitValues + value) * (plan.chunks + 1);
  }

  const Bits* input;
  SortTask<Bits> task;
  SortByDigits plan;
  Index* counts;
  int shift;
};

template <typename Bits>
__global__ void __launch_bounds__(kBlockThreads)
    countDigits(DependentLaunch /*launch*/, EIGEN_GPU_IN_PLACE DigitPass<Bits> pass) {
  constexpr int kCopies = 8;  // so that threads with equal digits seldom wait for each other
  pass.admitNextKernel();
  auto& counts = kernelShared<Pack<Pack<int, kCopies>, kDigitValues>, Bits>();
  const auto thread = static_cast<int>(threadIdx.x);
  awaitEarlierWork();
  for (Index turn = blockIdx.x; turn < pass.chunks(); turn += gridDim.x) {
    const auto chunk = pass.chunkAt(turn);
    counts[thread] = {};
    __syncthreads();
    readEach<8>(
        DenseLoader<Bits>{pass.input + chunk.line * pass.task.lines.length + chunk.begin, chunk.length}, chunk.length,
        [](int i) { return i; },
        [&](int /*i*/, Bits bits) { atomicAdd(&counts[pass.digitOf(bits)][thread % kCopies], 1); });
    __syncthreads();
    int count = 0;
    forEachConstant<kCopies>([&](int copy) { count += counts[thread][copy]; });
    Index* own = pass.countsOf(chunk.line, thread);
    own[chunk.number] = pass.plan.chunks == 1 ? 0 : count;
    if (pass.plan.chunks == 1) own[1] = count;
  }
}

// A warp takes each value of each line.
template <typename Bits>
__global__ void __launch_bounds__(kBlockThreads)
    sumEarlierChunks(DependentLaunch /*launch*/, EIGEN_GPU_IN_PLACE DigitPass<Bits> pass) {
  pass.admitNextKernel();
  const int lane = static_cast<int>(threadIdx.x) % warpLanes();
  const Index warps = Index{gridDim.x} * kBlockThreads / warpLanes();
  awaitEarlierWork();
  for (Index row = (Index{blockIdx.x} * kBlockThreads + threadIdx.x) / warpLanes();
       row < pass.task.lines.count * kDigitValues; row += warps) {
    Index* counts = pass.countsOf(row / kDigitValues, static_cast<int>(row % kDigitValues));
    Index total = 0;
    for (Index first = 0; first < pass.plan.chunks; first += warpLanes()) {
      const bool inside = first + lane < pass.plan.chunks;
      const RunningSum<Index> sum = warpScan(inside ? counts[first + lane] : 0);
      if (inside) counts[first + lane] = total + sum.before;
      total += sum.total;
    }
    if (lane == 0) counts[pass.plan.chunks] = total;
  }
}

// How many elements with this digit the warp has met before this lane's. `met` has a count for each value.
EIGEN_GPU_DEVICE int rankInWarp(int digit, int* met) {
  const int lane = static_cast<int>(threadIdx.x) % warpLanes();
  LaneMask peers = lanesWhere(true);
  forEachConstant<kDigitBits>([&](int bit) {
    const bool is_set = (digit >> bit & 1) != 0;
    const LaneMask those_set = lanesWhere(is_set);
    peers &= is_set ? those_set : ~those_set;
  });
  const int ahead = countBits(peers & ((LaneMask{1} << lane) - 1));
  const int earlier = ahead == 0 ? atomicAdd(&met[digit], countBits(peers)) : 0;
  const int first_peer = countBits(~peers & (peers - 1));
  return static_cast<int>(shuffleWordFrom(static_cast<std::uint32_t>(earlier), first_peer)) + ahead;
}

// A tile is put in order in shared memory first, so that the elements with one digit are written together.
template <typename Bits>
__global__ void __launch_bounds__(kBlockThreads, kResidentBlocks)
    moveByDigit(DependentLaunch /*launch*/, EIGEN_GPU_IN_PLACE DigitPass<Bits> pass) {
  constexpr int kPerThread = SortTask<Bits>::Tile::kPerThread;
  constexpr int kTile = kPerThread * kBlockThreads;
  struct Shared {
    Index offsets[kDigitValues];  // from a place in the ordered tile to a rank in the line
    int met[kBlockThreads / kFewestLanes][kDigitValues];
    Bits values[kTile];
    std::uint16_t sources[kTile];
    std::uint8_t digits[kTile];
  };
  pass.admitNextKernel();
  Shared& shared = blockShared<Shared>();
  const auto thread = static_cast<int>(threadIdx.x);
  const int warp = thread / warpLanes(), warps = kBlockThreads / warpLanes();
  const int first_own = warp * warpLanes() * kPerThread + thread % warpLanes();
  awaitEarlierWork();

  for (Index turn = blockIdx.x; turn < pass.chunks(); turn += gridDim.x) {
    const auto chunk = pass.chunkAt(turn);
    const Index* counts = pass.countsOf(chunk.line, thread);
    Index next_rank = blockScan<kBlockThreads>(counts[pass.plan.chunks]).before + counts[chunk.number];
    const Index output_start = pass.task.output.lines.at(chunk.line, 0);

    for (int first = 0; first < chunk.length; first += kTile) {
      const Bits* input = pass.input + chunk.line * pass.task.lines.length + chunk.begin + first;
      const int count = smaller(chunk.length - first, kTile);
      Pack<Bits, kPerThread> values;
      forEachConstant<kPerThread>([&](int k) { values[k] = input[smaller(first_own + k * warpLanes(), count - 1)]; });
      for (int each = 0; each < warps; ++each) shared.met[each][thread] = 0;
      __syncthreads();
      Pack<int, kPerThread> ranks;  // above the digits
      forEachConstant<kPerThread>([&](int k) {
        // What lies past the end takes the last digit, and so the last places.
        const int digit = first_own + k * warpLanes() < count ? pass.digitOf(values[k]) : kDigitValues - 1;
        ranks[k] = rankInWarp(digit, shared.met[warp]) << kDigitBits | digit;
      });
      __syncthreads();

      int in_tile = 0;
      for (int each = 0; each < warps; ++each) in_tile += shared.met[each][thread];
      int place = blockScan<kBlockThreads>(in_tile).before;
      shared.offsets[thread] = next_rank - place;
      next_rank += in_tile;
      for (int each = 0; each < warps; ++each) {
        const int in_warp = shared.met[each][thread];
        shared.met[each][thread] = place;
        place += in_warp;
      }
      __syncthreads();

      const SortOutput<Bits>& output = pass.task.output;
      forEachConstant<kPerThread>([&](int k) {
        const int digit = ranks[k] & (kDigitValues - 1), to = shared.met[warp][digit] + (ranks[k] >> kDigitBits);
        shared.values[to] = values[k];
        shared.digits[to] = static_cast<std::uint8_t>(digit);
        if (output.positions.data != nullptr)
          shared.sources[to] = static_cast<std::uint16_t>(first_own + k * warpLanes());
      });
      __syncthreads();
      const auto rankOf = [&](int from) { return shared.offsets[shared.digits[from]] + from; };
      if (output.values != nullptr) {
        Bits* line = output.values + output_start * output.value_stride;
        const Index step = output.lines.step() * output.value_stride;
        forEachConstant<kPerThread>([&](int k) {
          const int from = thread + k * kBlockThreads;
          if (from < count && rankOf(from) < output.lines.length) line[rankOf(from) * step] = shared.values[from];
        });
      }
      if (output.positions.data == nullptr) continue;
      constexpr int kAtOnce = 8;
      EIGEN_GPU_NO_UNROLL
      for (int batch = thread; batch < count; batch += kAtOnce * kBlockThreads) {
        Pack<Index, kAtOnce> positions;
        forEachConstant<kAtOnce>([&](int k) {
          positions[k] = chunk.begin + first + shared.sources[smaller(batch + k * kBlockThreads, count - 1)];
        });
        if (pass.task.origins.data != nullptr) pass.task.origins.lookUp(chunk.line * pass.task.lines.length, positions);
        forEachConstant<kAtOnce>([&](int k) {
          const int from = batch + k * kBlockThreads;
          if (from < count && rankOf(from) < output.lines.length)
            output.positions.set(output_start + rankOf(from) * output.lines.step(), positions[k]);
        });
      }
    }
  }
}

// `input` has the task's lines, one after another.
template <typename Bits>
EIGEN_GPU_SHARED void queueSortByDigits(Queue& queue, const Bits* input, const SortTask<Bits>& task,
                                        const SortByDigits& plan) {
  const Lines lines = task.lines.contiguous();
  const auto passes = static_cast<int>(larger<Index>(divideUp(task.key_bits, kDigitBits), 1));
  SortOutput<Bits> between[2] = {{lines}, {lines}};
  for (int i = 0; i < smaller(passes - 1, 2); ++i) {
    between[i].values = queue.temporary<Bits>(lines.size());
    if (task.output.positions.data == nullptr) continue;
    between[i].positions = lines.length <= Index{1} << 32
                               ? PositionArray::of(queue.temporary<std::uint32_t>(lines.size()))
                               : PositionArray::of(queue.temporary<Index>(lines.size()));
  }

  DigitPass<Bits> pass{input, task, plan, queue.temporary<Index>(lines.count * kDigitValues * (plan.chunks + 1)), 0};
  const auto launch = [&](const char* what, void (*kernel)(DependentLaunch, DigitPass<Bits>), Index blocks) {
    queue.log(what, lines.count, "lines", lines.length, "long", blocks, "blocks");
    queue.then([&] {
      return LAUNCH_GPU_KERNEL(kernel, queue.blocksFor(blocks), kBlockThreads, 0, queue.device(), DependentLaunch(),
                               pass);
    });
  };
  for (int number = 0; number < passes; ++number, pass.shift += kDigitBits) {
    pass.task.output = number + 1 == passes ? task.output : between[number % 2];
    launch("radix sort, count a digit", countDigits<Bits>, pass.chunks());
    if (plan.chunks > 1) launch("radix sort, sum the counts", sumEarlierChunks<Bits>, lines.count * kFewestLanes);
    launch("radix sort, move by a digit", moveByDigit<Bits>, pass.chunks());
    pass.input = pass.task.output.values;
    pass.task.origins = pass.task.output.positions;
  }
}

}  // namespace Eigen::internal::gpu
