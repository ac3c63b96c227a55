// With EIGEN_GPU_LOG_PLANS=1 in the environment, the schedule of each assignment is written to stderr.
#pragma once

#include <cstdio>
#include <initializer_list>
#include <string>

#include "../Primitives/Pack.h"
#include "../Runtime/Environment.h"

namespace Eigen::internal::gpu {

inline bool logsPlans() {
  static const bool logs = isSwitchedOn("EIGEN_GPU_LOG_PLANS");
  return logs;
}

struct PlanWord {
  explicit PlanWord(Index value) : number(value) {}
  explicit PlanWord(const char* text) : unit(text) {}

  Index number = 0;
  const char* unit = nullptr;
};

class PlanLog {
 public:
  explicit PlanLog(std::string assignment) : assignment_(std::move(assignment)) {}

  EIGEN_GPU_COLD void addKernel(unsigned number, const char* what, std::initializer_list<PlanWord> figures) {
    steps_ += "  " + std::to_string(number) + ". " + what;
    for (const PlanWord& word : figures) {
      steps_ += word.unit != nullptr ? " " : &word == figures.begin() ? ": " : ", ";
      steps_ += word.unit != nullptr ? word.unit : std::to_string(word.number);
    }
    steps_ += "\n";
  }

  EIGEN_GPU_COLD void addTemporary(std::size_t bytes) {
    ++temporaries_;
    steps_ += "  a temporary of " + std::to_string(bytes) + " bytes\n";
  }

  // It is one write, so that the lines of several threads do not mix.
  EIGEN_GPU_COLD void print(unsigned kernels, std::size_t bytes) const {
    std::fprintf(stderr, "Eigen GPU plan: %s: %u %s, %d %s, %zu temporary bytes\n%s", assignment_.c_str(), kernels,
                 kernels == 1 ? "kernel" : "kernels", temporaries_, temporaries_ == 1 ? "temporary" : "temporaries",
                 bytes, steps_.c_str());
  }

 private:
  std::string assignment_;
  std::string steps_;
  int temporaries_ = 0;
};

}  // namespace Eigen::internal::gpu
