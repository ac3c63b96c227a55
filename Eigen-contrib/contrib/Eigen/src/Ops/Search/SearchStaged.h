// searchSorted of many values in a short list, which each block copies to shared memory.
#pragma once

#include "../../Expr/Loader.h"
#include "../../Kernels/Queue.h"
#include "SearchOp.h"

namespace Eigen::internal::gpu {

struct SearchPolicy {
  static constexpr int kMostStagedBytes = 1 << 14;
  static constexpr int kValuesInFlight = 4;

  // So that the copy pays, a block searches for at least so many values for each element that it copies.
  static constexpr Index kFewestValuesPerStaged = 4;
};

// A search reads at distances that are powers of two, so a gap after each turn of the banks spreads it over them.
template <typename T>
struct StagedList {
  static constexpr int kBanks = 32;
  static constexpr int kMostElements = SearchPolicy::kMostStagedBytes / larger(sizeof(T), sizeof(float));

  EIGEN_GPU_DEVICE Compared<T>& operator[](unsigned i) { return elements[i + i / kBanks]; }

  Compared<T> elements[kMostElements + kMostElements / kBanks];
};

template <typename T, typename Values>
__global__ void __launch_bounds__(kBlockThreads)
    searchStaged(DependentLaunch /*launch*/, FindInSorted<T> find, EIGEN_GPU_IN_PLACE Values values, DenseIndex* output,
                 Index size) {
  constexpr int kU = SearchPolicy::kValuesInFlight;
  auto& list = kernelShared<StagedList<T>, Values>();
  const auto length = static_cast<unsigned>(find.length);
  admitLaterWork();
  awaitEarlierWork();
  for (unsigned i = threadIdx.x; i < length; i += kBlockThreads) list[i] = static_cast<Compared<T>>(find.sorted[i]);
  __syncthreads();
  EIGEN_GPU_NO_UNROLL
  for (Index first = Index{blockIdx.x} * (kU * kBlockThreads) + threadIdx.x; first < size;
       first += Index{gridDim.x} * (kU * kBlockThreads)) {
    const auto own = packetsWithin<kU>(first, Index{kBlockThreads}, size - first);
    const auto fetched = values.template fetch<1>(own);
    Pack<T, kU> wanted{};
    forEachConstant<kU>([&](int u) {
      if (isWanted(own, u)) wanted[u] = values.get(fetched, u, 0);
    });
    const auto places = find.placesOf(wanted, list, length);
    forEachConstant<kU>([&](int u) {
      if (isWanted(own, u)) output[own.at(u)] = places[u];
    });
  }
}

// Returns false, having queued nothing, where the list is long or the values are few.
template <typename T, typename Values>
bool trySearchStaged(Queue& queue, const FindInSorted<T>& find, const Values& values, DenseIndex* output, Index size) {
  constexpr Index kTile = Index{SearchPolicy::kValuesInFlight} * kBlockThreads;
  const Index blocks = smaller(divideUp(size, kTile), queue.limits().residentThreads() / kBlockThreads);
  if (find.length == 0 || find.length > StagedList<T>::kMostElements || size <= queue.limits().residentThreads() ||
      size < blocks * find.length * SearchPolicy::kFewestValuesPerStaged) {
    return false;
  }
  queue.log("binary search in shared memory", size, "values", blocks, "blocks");
  EIGEN_GPU_LAUNCH(queue, searchStaged, {blocks, kBlockThreads}, DependentLaunch(), find, values, output, size);
  return true;
}

}  // namespace Eigen::internal::gpu
