// Seeded shapes and axes, for differential tests.
#pragma once

#include <numeric>

#include "SmallGpu.h"
#include "Tensors.h"

namespace test {

using Random = std::mt19937;

// About `size` elements, shared unevenly among the axes. Many extents are one, and many a multiple of a wide load.
template <std::size_t Rank>
Eigen::array<Index, Rank> randomShape(Random& random, Index most_elements) {
  std::uniform_real_distribution<double> uniform;
  double rest = std::pow(static_cast<double>(most_elements), std::sqrt(uniform(random)));
  Eigen::array<Index, Rank> shape{};
  for (std::size_t i = 0; i < Rank; ++i) {
    const double share = i + 1 == Rank ? 1 : random() % 3 == 0 ? 0 : uniform(random);
    shape[i] = std::max<Index>(static_cast<Index>(std::pow(rest, share)), 1);
    if (shape[i] > 16 && random() % 3 == 0) shape[i] -= shape[i] % 16;
    rest /= static_cast<double>(shape[i]);
  }
  std::shuffle(&shape[0], &shape[0] + Rank, random);
  return shape;
}

template <std::size_t Count>
Eigen::array<Index, Count> randomAxes(Random& random, int rank) {
  std::vector<Index> all(static_cast<std::size_t>(rank));
  std::iota(all.begin(), all.end(), 0);
  std::shuffle(all.begin(), all.end(), random);
  Eigen::array<Index, Count> axes{};
  std::copy_n(all.begin(), Count, &axes[0]);
  return axes;
}

template <std::size_t Count>
std::string describe(const Eigen::array<Index, Count>& numbers) {
  return testing::PrintToString(std::vector<Index>(&numbers[0], &numbers[0] + Count));
}

inline Index below(Random& random, Index n) { return static_cast<Index>(random() % static_cast<std::uint64_t>(n)); }

// Calls `test(layout)` with each layout as a constant.
template <typename Test>
void inBothLayouts(const Test& test) {
  test(std::integral_constant<int, Eigen::RowMajor>());
  test(std::integral_constant<int, Eigen::ColMajor>());
}

}  // namespace test
