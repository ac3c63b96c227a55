// A mistake for each kind of report. Mistakes.cu is built in several ways, each with a list of its own.
#pragma once

#include <contrib/Eigen/Tensor>
#include <vector>

struct Mistake {
  const char* function;
  Eigen::GpuErrorKind kind;
  void (*make)(const Eigen::GpuDevice& gpu, int& line);
  bool needs_debug_information = false;
};

#pragma GCC visibility push(default)
std::vector<Mistake> mistakesAtO0();
std::vector<Mistake> mistakesAtO3InSharedLibrary();
std::vector<Mistake> mistakesOfOtherCompilerAtO0InSharedLibrary();
std::vector<Mistake> mistakesOfOtherCompilerAtO3();
#pragma GCC visibility pop
