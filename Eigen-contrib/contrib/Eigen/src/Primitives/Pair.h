// The scalar of the operations that have two results.
#pragma once

namespace Eigen::contrib {

/// An element of a tensor that holds the results of two reductions. tie() takes such a tensor apart.
/// @snippet ReferenceTest.cu tie
/// @ingroup operations
template <typename First, typename Second>
struct Pair {
  /// The first result.
  First first;
  /// The second.
  Second second;
};

}  // namespace Eigen::contrib
