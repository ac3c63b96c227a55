// Reduces all the elements of views that have a CommonShape, such as the product of a stencil and its centre.
#pragma once

#include "../../../Kernels/AffineElementwise.h"
#include "ReduceParts.h"

namespace Eigen::internal::gpu {

// The elements that the kernel reads are the terms of the reduction.
struct NothingStored {
  static constexpr std::size_t kWidest = 1;
  static constexpr int kStreams = 0;

  template <typename Values, typename AnyPiece>
  EIGEN_GPU_DEVICE const Values& termsOf(const Values& values, const AnyPiece& /*piece*/) const {
    return values;
  }
};

// They go to a store, and the terms are an epilogue of them.
template <typename Terms, typename Store>
struct StoredOnTheWay {
  static constexpr std::size_t kWidest = larger(Terms::kWidest, Store::kWidest);
  static constexpr int kStreams = Terms::kStreams + 1;

  // The terms come first, since they may read what is overwritten.
  template <typename T, int N, typename AnyPiece>
  EIGEN_GPU_DEVICE auto termsOf(const Pack<T, N>& values, AnyPiece piece) const {
    piece.met_bad_index = nullptr;
    const auto found = elementsOf<N>(terms, terms.template fetch<N>(WithValues<AnyPiece, T, N>{piece, values}), piece);
    store.store(piece, values);
    return found;
  }

  Terms terms;
  Store store;
};

inline NothingStored affine(NothingStored nothing, const OwnIndex& /*index*/, CommonShape& /*shape*/) {
  return nothing;
}

template <typename Terms, typename Store>
StoredOnTheWay<AffineForm<Terms>, AffineForm<Store>> affine(const StoredOnTheWay<Terms, Store>& stored,
                                                            const OwnIndex& index, CommonShape& shape) {
  return {affine(stored.terms, index, shape), affine(stored.store, index, shape)};
}

template <typename Reducer, typename T, int N, typename AnyPiece>
EIGEN_GPU_DEVICE void addPiece(const Reducer& reducer, typename Reducer::Accumulator& total, const Pack<T, N>& terms,
                               const AnyPiece& piece) {
  if (piece.holds(N - 1))
    return addEach<N>(
        reducer, total, [&](int k) { return terms[k]; }, [](int k) { return k; });
  forEachConstant<N - 1>([&](int k) {
    if (piece.holds(k)) reducer.add(total, terms[k], k);
  });
}

template <int N, bool InPackets, typename Input, typename Stored, typename Reducer, typename Store,
          typename Plan = AffinePlan>
__global__ void __launch_bounds__(kBlockThreads, (std::is_same_v<Plan, AffinePlan> ? kResidentBlocks : Plan::kResident))
    reduceAffine(BatchShape<N, 1> /*batch*/, EIGEN_GPU_IN_PLACE Input input, EIGEN_GPU_IN_PLACE Stored stored,
                 EIGEN_GPU_IN_PLACE ReduceOutput<Reducer, Store> output, EIGEN_GPU_IN_PLACE Plan plan,
                 unsigned tasks_per_split) {
  admitLaterWork();
  bool in_range = true;
  EIGEN_GPU_NO_UNROLL
  for (unsigned split = blockIdx.x; split < output.splits; split += gridDim.x) {
    auto total = output.reducer.identity();
    const unsigned end = smaller((split + 1) * tasks_per_split, plan.tasks);
    EIGEN_GPU_NO_UNROLL
    for (unsigned task = split * tasks_per_split + threadIdx.x; task < end; task += kBlockThreads) {
      plan.template visit<N, 1, InPackets>(
          input, task,
          [&](const auto& values, const auto& piece) {
            addPiece(output.reducer, total, stored.termsOf(values, piece), piece);
          },
          output);
    }
    total = groupReduce<kBlockThreads>(total, kBlockThreads, output.reducer);
    if (threadIdx.x == 0) in_range &= output.emit(0, split, total);
  }
  output.assertSlots(in_range);
}

// A task has `pieces_of_task`.
template <int N, typename Input, typename Stored, typename Output, typename Plan>
void queueAffineReduction(Queue& queue, void (*reduceAffine)(BatchShape<N, 1>, Input, Stored, Output, Plan, unsigned),
                          const Input& input, const Stored& stored, const Output& unsplit, const Plan& plan,
                          int pieces_of_task) {
  using Policy = ReducePolicy;
  constexpr bool kStores = !std::is_same_v<Stored, NothingStored>;
  const Index wanted =
      Index{kStores ? Policy::kAffineBlocksThatStore : Policy::kAffineBlocks} * queue.limits().multiprocessors;
  const Index most_turns =
      divideUp(kStores ? Policy::kMostAffineTurnsThatStore : Policy::kMostAffineTurns, pieces_of_task);
  const Index blocks = divideUp(plan.tasks, kBlockThreads);
  const Index turns =
      blocks <= Policy::kMostAffineTurnsUnsplit ? blocks : smaller(divideUp(blocks, wanted), most_turns);
  const Output output = splitOutput(queue, unsplit, divideUp(blocks, turns));
  queue.log(kStores ? "elementwise, and reduce everything" : "reduce everything, by strides", output.reduced.count,
            "elements", output.splits, "blocks");
  EIGEN_GPU_LAUNCH(queue, reduceAffine, {output.splits, kBlockThreads}, BatchShape<N, 1>(), input, stored, output, plan,
                   static_cast<unsigned>(turns * kBlockThreads));
  queueMerge(queue, output);
}

// Returns false, having queued nothing, where the views have no such shape, or large ones have short rows.
template <typename Input, typename Reducer, typename Store, typename Stored = NothingStored>
bool tryAffineReduction(Queue& queue, const Input& input, const ReduceOutput<Reducer, Store>& unsplit, Index size,
                        const Stored& on_the_way = {}) {
  using Pieces = AffineForm<Input>;
  using StoredPieces = AffineForm<Stored>;
  constexpr std::size_t kWidest = larger(Pieces::kWidest, StoredPieces::kWidest);
  constexpr int kN = packetLengthFor(kWidest);
  if (!queue.ok() || size == 0 || size > kLargestNarrowIndex) return false;
  CommonShape shape(kN, size);
  const auto [pieces, stored] = shape.settle([&](const OwnIndex& index) {
    return std::pair<Pieces, StoredPieces>{affine(input, index, shape), affine(on_the_way, index, shape)};
  });
  if (!shape.fits()) return false;
  if constexpr (kMayBeStencil<Input>) {
    using Plan = StencilPlan<Pieces>;
    if (Plan::suits(shape)) {
      const Plan plan(shape, size, queue.limits());
      queueAffineReduction(queue, reduceAffine<Plan::kN, false, Pieces, StoredPieces, Reducer, Store, Plan>, pieces,
                           stored, unsplit, plan, plan.turns);
      return true;
    }
  }
  const bool cached = liesInCache(queue.limits(), size * Index{kWidest});
  if (!cached && (Input::kStreams + Stored::kStreams < ReducePolicy::kFewestStreamsOfLargeAffine ||
                  shape.extent(0) < Index{kN} * kN || (!shape.hasPackets() && kWidest < sizeof(float))))
    return false;
  auto* const kernel = shape.hasAlignedPackets() ? reduceAffine<kN, (kN > 1), Pieces, StoredPieces, Reducer, Store>
                                                 : reduceAffine<kN, false, Pieces, StoredPieces, Reducer, Store>;
  queueAffineReduction(queue, kernel, pieces, stored, unsplit, AffinePlan(shape, kN, size), 1);
  return true;
}

}  // namespace Eigen::internal::gpu
