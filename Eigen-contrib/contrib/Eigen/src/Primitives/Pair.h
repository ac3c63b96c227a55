// The scalar of the operations that have two results.
#pragma once

namespace Eigen::contrib {

// An element of a tensor that holds the results of two reductions.
template <typename First, typename Second>
struct Pair {
  First first;
  Second second;
};

}  // namespace Eigen::contrib
