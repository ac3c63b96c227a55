// Epilogues: coefficient-wise work on values that a kernel has in its registers, such as the result of a reduction or a
// packet that leaves a tile. An epilogue is a loader with those values as a leaf, in front of a store.
#pragma once

#include "Loader.h"

namespace Eigen::internal::gpu {

// Coefficient-wise loaders hand their packets on as they are, so the values travel to their leaf inside them.
template <typename Place, typename T, int N>
struct WithValues : Place {
  Pack<T, N> values;
};

template <typename T, int N>
using PacketWithValues = WithValues<StridedPackets<1>, T, N>;

template <typename T>
struct EpilogueInput {
  using Scalar = T;
  static constexpr std::size_t kWidest = 1;
  static constexpr int kStreams = 0;

  template <int N, typename Place>
  EIGEN_GPU_DEVICE Pack<T, N> fetch(const WithValues<Place, T, N>& packet) const {
    return packet.values;
  }
  template <int N>
  EIGEN_GPU_DEVICE T get(const Pack<T, N>& values, int /*u*/, int k) const {
    return values[k];
  }
};

// Takes packets of T, and stores what `epilogue` makes of them.
template <typename T, typename Epilogue, typename Target>
struct EpilogueStore {
  using Scalar = T;
  static constexpr std::size_t kWidest = (std::max)({sizeof(T), Epilogue::kWidest, Target::kWidest});

  template <int N>
  EIGEN_GPU_DEVICE void store(Index at, const Pack<T, N>& values) const {
    const auto fetched = epilogue.template fetch<N>(PacketWithValues<T, N>{onePacket(at), values});
    Pack<typename Target::Scalar, N> results;
    forEachConstant<N>([&](int k) { results[k] = epilogue.get(fetched, 0, k); });
    target.store(at, results);
  }

  template <int N>
  EIGEN_GPU_DEVICE void storeFirst(Index at, const Pack<T, N>& values, int count) const {
    auto results = Pack<typename Target::Scalar, N>();
    forEachConstant<N>([&](int k) {
      if (k >= count) return;
      results[k] =
          epilogue.get(epilogue.template fetch<1>(PacketWithValues<T, 1>{onePacket(at + k), {{values[k]}}}), 0, 0);
    });
    target.storeFirst(at, results, count);
  }

  std::uintptr_t phaseAt(Index at) const { return target.phaseAt(at); }

  Epilogue epilogue;
  Target target;
};

// Without work to do it is the target itself, so that such assignments share their kernels.
template <typename T, typename Epilogue, typename Target>
auto withEpilogue([[maybe_unused]] const Epilogue& epilogue, const Target& target) {
  if constexpr (std::is_same_v<Epilogue, EpilogueInput<T>>) {
    return target;
  } else {
    return EpilogueStore<T, Epilogue, Target>{epilogue, target};
  }
}

}  // namespace Eigen::internal::gpu
