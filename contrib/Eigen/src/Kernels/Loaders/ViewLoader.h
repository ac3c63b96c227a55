// Reads an operand through an index map: broadcast, slice, shuffle and their kin.
#pragma once

#include "../../Primitives/IndexMap.h"
#include "Loader.h"

namespace Eigen::internal::gpu {

template <typename Operand, int Capacity>
struct ViewLoader {
  using Scalar = typename Operand::Scalar;
  static constexpr std::size_t kWidest = Operand::kWidest;
  static constexpr int kStreams = Operand::kStreams;

  // A run that stays within the fastest axis is one run of the operand where that axis is contiguous, and one element
  // where it is broadcast. Any other is read element by element.
  template <int N, typename Runs>
  EIGEN_GPU_DEVICE auto fetch(const Runs& runs) const {
    constexpr int kU = Runs::kCount;
    const auto& fastest = map.axes[0];
    Pack<Index, kU> lines;
    Pack<Index, kU> along;
    bool whole = N == 1 || fastest.stride == 0 || fastest.stride == 1;
    forEachConstant<kU>([&](int u) {
      const FastDivisor::Result parts = fastest.extent.divide(wantedPosition(runs, u));
      lines[u] = parts.quotient;
      along[u] = parts.remainder;
      whole &= N == 1 || parts.remainder + N <= fastest.extent.divisor();
    });

    Pack<Pack<Scalar, N>, kU> values{};
    if (whole) {
      ScatteredRuns<kU> starts{map.locate(lines, 1), runs.count};
      forEachConstant<kU>([&](int u) { starts.positions[u] += along[u] * fastest.stride; });
      if (N > 1 && fastest.stride == 1) {  // NOLINT(bugprone-branch-clone): alike only where N is 1
        read<N>(starts, values);
      } else {
        read<1>(starts, values);
      }
    } else if constexpr (N > 1) {
      forEachConstant<kU>([&](int u) {
        if (isWanted(runs, u)) values[u] = readApart<N>(runs.at(u));
      });
    }
    return values;
  }

  template <typename Values>
  EIGEN_GPU_DEVICE Scalar get(const Values& values, int u, int k) const {
    return values[u][k];
  }

  // Reads `Count` elements of each run: all N, or the one that fills it.
  template <int Count, int N, int U>
  EIGEN_GPU_DEVICE void read(const ScatteredRuns<U>& starts, Pack<Pack<Scalar, N>, U>& values) const {
    const auto fetched = operand.template fetch<Count>(starts);
    forEachConstant<U>([&](int u) {
      if (!isWanted(starts, u)) return;
      forEachConstant<N>([&](int k) { values[u][k] = k < Count ? operand.get(fetched, u, k) : values[u][0]; });
    });
  }

  // A few at a time: locating all of a long run at once would take more registers than the rest of the kernel.
  template <int N>
  EIGEN_GPU_DEVICE Pack<Scalar, N> readApart(Index start) const {
    constexpr int kAtOnce = smaller(N, 4);
    const auto inside = static_cast<int>(smaller<Index>(size - start, N));
    Pack<Scalar, N> values{};
    forEachConstant<N / kAtOnce>([&](int group) {
      const int first = group * kAtOnce;
      Pack<Index, kAtOnce> at;
      forEachConstant<kAtOnce>([&](int k) { at[k] = start + smaller(first + k, inside - 1); });
      const auto fetched = operand.template fetch<1>(ScatteredRuns<kAtOnce>{map.locate(at), kAtOnce});
      forEachConstant<kAtOnce>([&](int k) {
        if (first + k < inside) values[first + k] = operand.get(fetched, k, 0);
      });
    });
    return values;
  }

  Operand operand;
  IndexMap<Capacity> map;
  Index size;
};

template <typename Operand, int Capacity>
ViewLoader<Operand, Capacity> viewed(const Operand& operand, const IndexMap<Capacity>& map, Index size) {
  return {operand, map, size};
}

}  // namespace Eigen::internal::gpu
