// Where kernels are launched from, which were launched last, and which of them may have caused a fault.
#pragma once

#include <array>
#include <mutex>
#include <string>

#include "../Table.h"
#include "GpuError.h"

namespace Eigen::internal::gpu {

// One launch in the source, whatever it is instantiated for. Its `function` is the kernel.
using LaunchSite = Place;

struct LaunchShape {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes = 0;
};

// Names one StreamInterface for the life of the process.
using OwnerId = std::uint64_t;

struct Launched {
  OwnerId owner = 0;
  gpuStream_t stream = nullptr;
  const LaunchSite* site = nullptr;
  Statement statement;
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
    return keep({file, line, kernel});
  }

  // The same for a caller. Null if that is not known.
  EIGEN_GPU_SHARED const Place* intern(const Caller& caller) {
    if (caller.file == nullptr) return nullptr;
    const std::lock_guard lock(mutex_);
    const Place*& known = by_address_[{caller.line, caller.file, caller.function}];
    if (known == nullptr) known = &keep({caller.file, caller.line, caller.function});
    return known;
  }

  EIGEN_GPU_SHARED void add(const Launched& launch, const LaunchShape& shape) {
    const std::lock_guard lock(mutex_);
    recent_[launches_++ % recent_.size()] = {launch, shape};
  }

  // A kernel that runs the user's code is a suspect until a wait for it succeeds. Ours have had their pointers checked.
  EIGEN_GPU_SHARED void suspect(const Launched& launch) {
    const std::lock_guard lock(mutex_);
    std::size_t i = 0;
    while (i + 1 < suspects_.size() &&
           (suspects_[i].statement.place != launch.statement.place || suspects_[i].owner != launch.owner)) {
      ++i;
    }
    for (; i > 0; --i) suspects_[i] = std::move(suspects_[i - 1]);
    suspects_[0] = launch;
  }

  EIGEN_GPU_SHARED void acquit(OwnerId owner) {
    const std::lock_guard lock(mutex_);
    for (Launched& launch : suspects_) {
      if (launch.owner == owner) launch = {};
    }
  }

  // Blames the newest suspect, or else the last launch.
  EIGEN_GPU_COLD void explainFault(ErrorDetails& details) {
    const std::lock_guard lock(mutex_);
    for (const Launched& launch : suspects_) {
      if (launch.statement.place == nullptr) continue;
      if (details.user.file.empty()) {
        details.blame(launch.statement);
      } else {
        details.note("or in", toString(launch.statement));
      }
    }
    if (details.user.file.empty() && launches_ > 0) {
      details.note("or in",
                   "a kernel that other code launched: none that we launched since the last wait ran your code");
    }
    for (std::size_t age = 1; age <= launches_ && age <= recent_.size(); ++age) {
      const auto& [launch, shape] = recent_[(launches_ - age) % recent_.size()];
      if (details.user.file.empty()) details.blame(launch.statement);
      const Place& place = launch.statement.place != nullptr ? *launch.statement.place : *launch.site;
      details.note(age == 1 ? "last" : "before", launch.site->function + ", grid " + toString(shape.grid) + ", block " +
                                                     toString(shape.block) + ", at " + placeOf(place.file, place.line));
    }
  }

 private:
  struct Recent {
    Launched launch;
    LaunchShape shape;
  };

  // Equal places share one copy.
  EIGEN_GPU_COLD const Place& keep(const Place& place) {
    const std::size_t hash = std::hash<std::string>()(place.file + place.function);
    for (unsigned collisions = 0;; ++collisions) {
      const TableKey key{place.line, hash, collisions};
      const Place* known = places_.find(key);
      if (known == nullptr) return places_[key] = place;
      if (known->file == place.file && known->function == place.function) return *known;
    }
  }

  std::mutex mutex_;
  Table<Place> places_;
  Table<const Place*> by_address_;
  std::array<Recent, 4> recent_;
  std::size_t launches_ = 0;
  std::array<Launched, 16> suspects_;  // the newest first
};

EIGEN_GPU_SHARED EIGEN_GPU_ONE_PER_PROCESS LaunchLog& launchLog() {
  static auto* const log = new LaunchLog;
  return *log;
}

EIGEN_GPU_SHARED inline Statement currentStatement() {
  ThreadStatement& current = threadStatements().current;
  if (current.place == nullptr) current.place = launchLog().intern(current.caller);
  return {current.place, currentScope()};
}

}  // namespace Eigen::internal::gpu
