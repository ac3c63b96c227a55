// Where kernels are launched from, and which were launched last.
#pragma once

#include <array>
#include <mutex>
#include <set>
#include <string>
#include <tuple>

#include "GpuError.h"

namespace Eigen::internal::gpu {

// One use of LAUNCH_GPU_KERNEL in the source, whatever it is instantiated for.
struct LaunchSite {
  std::string kernel;
  std::string file;
  int line;

  bool operator<(const LaunchSite& other) const {
    return std::tie(line, kernel, file) < std::tie(other.line, other.kernel, other.file);
  }
};

struct LaunchShape {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes = 0;
};

class LaunchLog {
 public:
  // The result lives as long as the process, even if the library that holds the launch is unloaded.
  const LaunchSite& intern(std::string kernel, const char* file, int line) {
    while (kernel.size() > 2 && kernel.front() == '(' && kernel.back() == ')') {
      kernel = kernel.substr(1, kernel.size() - 2);
    }
    const std::lock_guard lock(mutex_);
    return *sites_.insert({std::move(kernel), file, line}).first;
  }

  void add(const LaunchSite& site, const LaunchShape& shape) {
    const std::lock_guard lock(mutex_);
    recent_[count_++ % recent_.size()] = {&site, shape};
  }

  // Newest first.
  void describeRecent(ErrorDetails& details) {
    const std::lock_guard lock(mutex_);
    for (std::size_t age = 1; age <= count_ && age <= recent_.size(); ++age) {
      const auto& [site, shape] = recent_[(count_ - age) % recent_.size()];
      details.notes.emplace_back(age == 1 ? "last" : "before", site->kernel + ", grid " + toString(shape.grid) +
                                                                   ", block " + toString(shape.block) + ", at " +
                                                                   placeOf(site->file, site->line));
    }
  }

 private:
  std::mutex mutex_;
  std::set<LaunchSite> sites_;
  std::array<std::pair<const LaunchSite*, LaunchShape>, 4> recent_{};
  std::size_t count_ = 0;
};

EIGEN_GPU_ONE_PER_PROCESS LaunchLog& launchLog() {
  static auto* const log = new LaunchLog;
  return *log;
}

}  // namespace Eigen::internal::gpu
