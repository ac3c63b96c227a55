// Small assignments, built once with the checks and once without.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace overhead {

struct Assignment {
  std::string name;
  std::function<void()> queue;
  std::function<void()> wait;
};

// The first is a bare launch.
std::vector<Assignment> withChecks();
std::vector<Assignment> withoutChecks();

}  // namespace overhead
