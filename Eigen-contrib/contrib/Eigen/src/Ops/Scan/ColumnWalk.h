// Goes down a thread's adjacent rows of one column of a tile in shared memory.
#pragma once

#include "../../Primitives/Pack.h"

namespace Eigen::internal::gpu {

template <typename T>
struct ColumnWalk {
  EIGEN_GPU_DEVICE T& operator[](int row) const { return first[row * pitch]; }

  // Calls `visit(element)` for the rows before `end`, and `restart()` ahead of each row that starts a group.
  template <bool Writes, typename Restart, typename Visit>
  EIGEN_GPU_DEVICE void upTo(int end, const Restart& restart, const Visit& visit) const {
    if (!several_groups) return between<Writes>(0, end, [&](T& element, int /*row*/) { visit(element); });
    int next_start = rows_to_start;
    between<Writes>(0, end, [&](T& element, int row) {
      if (row == next_start) {
        restart();
        next_start += period;
      }
      visit(element);
    });
  }

  // Several rows are read before any is written, since the compiler cannot tell that they differ.
  template <bool Writes, typename Visit>
  EIGEN_GPU_DEVICE void between(int row, int end, const Visit& visit) const {
    constexpr int kU = sizeof(T) <= 4 ? 8 : sizeof(T) <= 8 ? 4 : 1;
    T* element = first + row * pitch;
    const auto take = [&](auto count) {
      constexpr int kCount = decltype(count)::value;
      if constexpr (Writes) {
        Pack<T, kCount> values;
        forEachConstant<kCount>([&](int u) { values[u] = element[u * pitch]; });
        forEachConstant<kCount>([&](int u) { visit(values[u], row + u); });
        forEachConstant<kCount>([&](int u) { element[u * pitch] = values[u]; });
      } else {
        forEachConstant<kCount>([&](int u) { visit(element[u * pitch], row + u); });
      }
      element += kCount * pitch;
    };
    EIGEN_GPU_NO_UNROLL
    for (; row + kU <= end; row += kU) take(std::integral_constant<int, kU>());
    if constexpr (kU > 4) {
      if (row + 4 <= end) take(std::integral_constant<int, 4>()), row += 4;
    }
    EIGEN_GPU_NO_UNROLL
    for (; kU > 1 && row < end; ++row) take(std::integral_constant<int, 1>());
  }

  T* first;
  int pitch;
  bool several_groups = false;  // the same for all the block: a warp that took both loops would hold it up
  int rows_to_start = 0;
  int period = 0;
};

}  // namespace Eigen::internal::gpu
