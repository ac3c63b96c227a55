// Writes each element of a loader to a store.
#pragma once

#include "../Expr/Analyses.h"
#include "../Expr/Stores.h"
#include "AffineElementwise.h"

namespace Eigen::internal::gpu {

template <int N, int U, typename Input, typename Output>
__global__ void __launch_bounds__(kBlockThreads)
    assignElementwise(BatchShape<N, U> /*batch*/, EIGEN_GPU_IN_PLACE Input input, EIGEN_GPU_IN_PLACE Output output,
                      EIGEN_GPU_IN_PLACE ElementwisePlan plan) {
  using Scalar = typename Output::Scalar;
  const Index thread = threadIdx.x;
  for (Index turn = blockIdx.x; turn < plan.turns; turn += gridDim.x) {
    if (turn == plan.body_turns) {
      const Index at = thread < plan.body_begin ? thread : plan.body_end + (thread - plan.body_begin);
      awaitEarlierWork();
      if (at < plan.size) output.store(at, Pack<Scalar, 1>{{loadOne(input, at)}});
      return;
    }

    const Index first = plan.body_begin + (plan.tileOf(turn) * plan.packets_per_thread * kBlockThreads + thread) * N;
    if (first >= plan.body_end) continue;
    constexpr int kStep = kBlockThreads * N;
    const auto packets = packetsWithin<U>(
        first, kStep, static_cast<int>(smaller(plan.body_end - first, Index{plan.packets_per_thread} * kStep)));
    awaitEarlierWork();
    admitLaterWork();
    const auto fetched = input.template fetch<N>(packets);
    EIGEN_GPU_UNROLL
    for (int u = 0; u < U; ++u) {
      if (!isWanted(packets, u)) break;
      Pack<Scalar, N> values;
      EIGEN_GPU_UNROLL
      for (int k = 0; k < N; ++k) values[k] = input.get(fetched, u, k);
      output.store(packets.at(u), values);
    }
  }
}

template <typename Input, typename Output>
void queueElementwise(Queue& queue, const Input& input, const Output& output, Index size) {
  constexpr int kN = packetLengthFor(larger(Input::kWidest, Output::kWidest));
  constexpr int kU = packetsInFlight(kElementwiseLoadsInFlight, Input::kStreams);
  if (size == 0) return;
  const Index repeat_distance = repeatDistance(input);
  if constexpr ((kMappedBytes < Input >> 0 || !kWritesArrays<Output>)&&kIsAffineStore<Output> &&
                kHasAffineForm<Input>) {
    const bool repeats_are_near = repeat_distance / kN * kWideBytes < ElementwisePolicy::kCachedRepeatBytes;
    if (queue.ok() && size <= kLargestNarrowIndex && repeats_are_near && tryAffine(queue, input, output, size)) return;
  }
  const auto misaligned = static_cast<Index>(output.phaseAt(0) % kN);
  const ElementwisePlan plan =
      planElementwise(size, misaligned, kN, kU, kMappedBytes<Input> != 0, repeat_distance, queue.limits());
  queue.log("elementwise", size, "elements", kN, "to a packet", plan.turns, "blocks");
  EIGEN_GPU_LAUNCH(queue, assignElementwise, {plan.turns, kBlockThreads}, BatchShape<kN, kU>(), input, output, plan);
}

template <typename T>
void queueFill(Queue& queue, const T& value, T* output, Index size) {
  queueElementwise(queue, FillLoader<T>{value}, DenseStore<T>{output}, size);
}

// The input as an aligned array: its own memory if it is one, or else a copy in `room`, or in a temporary.
template <typename Input, typename T = typename Input::Scalar>
const T* inMemory(Queue& queue, const Input& input, Index size, T* room = nullptr) {
  if constexpr (std::is_same_v<Input, DenseLoader<T>>) {
    if (isWideAligned(input.data)) return input.data;
  }
  if (room == nullptr) room = queue.temporary<T>(size);
  queueElementwise(queue, input, DenseStore<T>{room}, size);
  return room;
}

// For a vendor's library to write to: the output if that is aligned, and otherwise a temporary.
template <typename T>
class AlignedOutput {
 public:
  AlignedOutput(Queue& queue, T* output, Index size)
      : output_(output), data_(isWideAligned(output) ? output : queue.temporary<T>(size)), size_(size) {}

  T* data() const { return data_; }

  void copyBack(Queue& queue) const {
    if (data_ != output_) queueElementwise(queue, DenseLoader<T>{data_, size_}, DenseStore<T>{output_}, size_);
  }

 private:
  T* output_;
  T* data_;
  Index size_;
};

}  // namespace Eigen::internal::gpu
