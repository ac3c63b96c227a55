// A kernel that works in phases leaves the memory idle in some. So each block asks for what a later one will read.
#pragma once

#include "MapLoader.h"

namespace Eigen::internal::gpu {

// Only arrays that are read in step are asked for. The range may run past the end.
template <typename Loader>
EIGEN_GPU_DEVICE void prefetch(const Loader& /*loader*/, Index /*begin*/, int /*count*/) {}

template <typename T>
EIGEN_GPU_DEVICE void prefetch(const DenseLoader<T>& loader, Index begin, int count) {
  if (begin >= loader.size) return;
  const auto first = (reinterpret_cast<std::uintptr_t>(loader.data + begin) + kWideBytes - 1) / kWideBytes;
  const auto end = reinterpret_cast<std::uintptr_t>(loader.data + smaller(begin + count, loader.size)) / kWideBytes;
  if (first < end) prefetchBytes(first * kWideBytes, static_cast<unsigned>(end - first) * kWideBytes);
}

template <std::size_t... Nth, typename... Operands>
EIGEN_GPU_DEVICE void prefetchEach(const TupleItems<std::index_sequence<Nth...>, Operands...>& in, Index begin,
                                   int count) {
  (prefetch(itemAt<Nth>(in), begin, count), ...);
}

template <typename Result, typename Functor, typename... Operands>
EIGEN_GPU_DEVICE void prefetch(const MapLoader<Result, Functor, Operands...>& loader, Index begin, int count) {
  prefetchEach(loader.inputs, begin, count);
}

}  // namespace Eigen::internal::gpu
