// Where kernels are launched from, and which were launched last.
#pragma once

#include <array>
#include <atomic>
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
  EIGEN_GPU_COLD const LaunchSite& intern(const char* text, const char* file, int line) {
    std::string kernel = text;
    while (kernel.size() > 2 && kernel.front() == '(' && kernel.back() == ')') {
      kernel = kernel.substr(1, kernel.size() - 2);
    }
    const std::lock_guard lock(mutex_);
    return *sites_.insert({std::move(kernel), file, line}).first;
  }

  // Every launch pays for this, so it takes no lock. Threads that launch at the same instant may lose or mix entries.
  void add(const LaunchSite& site, const LaunchShape& shape) {
    const std::size_t count = count_.load(std::memory_order_relaxed);
    Entry& entry = recent_[count % recent_.size()];
    const unsigned extents[] = {shape.grid.x, shape.grid.y, shape.grid.z, shape.block.x, shape.block.y, shape.block.z};
    for (std::size_t i = 0; i < entry.extents.size(); ++i)
      entry.extents[i].store(extents[i], std::memory_order_relaxed);
    entry.site.store(&site, std::memory_order_release);
    count_.store(count + 1, std::memory_order_release);
  }

  // Newest first.
  EIGEN_GPU_COLD void describeRecent(ErrorDetails& details) const {
    const std::size_t count = count_;
    for (std::size_t age = 1; age <= count && age <= recent_.size(); ++age) {
      const Entry& entry = recent_[(count - age) % recent_.size()];
      const LaunchSite& site = *entry.site;
      const auto& e = entry.extents;
      details.notes.emplace_back(age == 1 ? "last" : "before",
                                 site.kernel + ", grid " + toString(dim3(e[0], e[1], e[2])) + ", block " +
                                     toString(dim3(e[3], e[4], e[5])) + ", at " + placeOf(site.file, site.line));
    }
  }

 private:
  struct Entry {
    std::atomic<const LaunchSite*> site;
    std::array<std::atomic<unsigned>, 6> extents;  // of the grid, and of a block
  };

  std::mutex mutex_;
  std::set<LaunchSite> sites_;
  std::array<Entry, 4> recent_{};
  std::atomic<std::size_t> count_{0};
};

EIGEN_GPU_ONE_PER_PROCESS LaunchLog& launchLog() {
  static auto* const log = new LaunchLog;
  return *log;
}

}  // namespace Eigen::internal::gpu
