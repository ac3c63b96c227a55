// A row's column-major twin has the same memory, with its axes numbered from the other end. Workloads are written
// row-major, and pass their shapes and axes through these.
#pragma once

#include <algorithm>

#include "Library.h"
#include "Table.h"

namespace bench {

#if defined(BENCH_COLUMN_MAJOR)
constexpr int kLayout = Eigen::ColMajor;
#else
constexpr int kLayout = Eigen::RowMajor;
#endif

// For a list with a number for each axis.
template <std::size_t Rank>
Eigen::array<Index, Rank> laidOut(Eigen::array<Index, Rank> numbers) {
  if constexpr (kLayout == Eigen::ColMajor && Rank > 0) std::reverse(&numbers[0], &numbers[0] + Rank);
  return numbers;
}

constexpr Index axisOf(std::size_t rank, Index axis) {
  return kLayout == Eigen::ColMajor ? static_cast<Index>(rank) - 1 - axis : axis;
}

template <std::size_t Count>
Eigen::array<Index, Count> axesOf(std::size_t rank, Eigen::array<Index, Count> axes) {
  for (std::size_t i = 0; i < Count; ++i) axes[i] = axisOf(rank, axes[i]);
  return axes;
}

}  // namespace bench
