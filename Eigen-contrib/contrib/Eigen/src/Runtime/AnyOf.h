// std::any_of as a plain loop. libstdc++'s has seven copies of the predicate, which each file would compile.
#pragma once

namespace Eigen::internal::gpu {

template <typename Range, typename Predicate>
bool anyOf(const Range& range, const Predicate& holds) {
  for (const auto& item : range) {
    if (holds(item)) return true;
  }
  return false;
}

}  // namespace Eigen::internal::gpu
