// With EIGEN_GPU_LOG_PLANS=1 in the environment, each plan is written to stderr in one line.
#pragma once

#include <cstdio>
#include <string>

#include "../Primitives/Pack.h"
#include "../Runtime/Environment.h"

namespace Eigen::internal::gpu {

inline bool logsPlans() {
  static const bool logs = isSwitchedOn("EIGEN_GPU_LOG_PLANS");
  return logs;
}

inline std::string wordOfPlan(const char* name) { return std::string(", ") + name; }
inline std::string wordOfPlan(Index value) { return " " + std::to_string(value); }

// `figures` are names and numbers in turn. It is one write, so that the lines of several threads do not mix.
template <typename... Figures>
void logPlan(const std::string& assignment, const char* strategy, Figures... figures) {
  std::string line = "Eigen GPU plan: " + assignment + ": " + strategy;
  ((line += wordOfPlan(figures)), ...);
  std::fputs((line + "\n").c_str(), stderr);
}

}  // namespace Eigen::internal::gpu
