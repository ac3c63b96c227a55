// The temporary memory of one assignment.
#pragma once

#include <functional>
#include <vector>

#include "../Device/TensorDeviceGpu.h"

namespace Eigen::internal::gpu {

class Temporaries {
 public:
  explicit Temporaries(const GpuDevice& device) : device_(device) {}
  Temporaries(const Temporaries&) = delete;
  Temporaries& operator=(const Temporaries&) = delete;

  // Finds buffers only after a failure, which has had its report.
  ~Temporaries() {
    OnFailure give_back([&] { release(); });
    give_back.unless(buffers_.empty() && cleanups_.empty());
  }

  // Null after a failure, which has been reported.
  void* allocate(std::size_t bytes) {
    buffers_.push_back(nullptr);
    return buffers_.back() = device_.allocate_temp(bytes);
  }

  // For memory that another owner must give back.
  void adopt(std::function<void()> cleanup) { cleanups_.push_back(std::move(cleanup)); }

  // Call it once the last kernel that uses them is queued.
  void release() {
    const FailureWatch watch;
    while (!cleanups_.empty() && !watch.sawFailure()) {
      const std::function<void()> cleanup = std::move(cleanups_.back());
      cleanups_.pop_back();
      cleanup();
    }
    while (!buffers_.empty() && !watch.sawFailure()) {
      void* buffer = buffers_.back();
      buffers_.pop_back();
      if (buffer != nullptr) device_.deallocate_temp(buffer);
    }
  }

 private:
  const GpuDevice& device_;
  std::vector<void*> buffers_;
  std::vector<std::function<void()>> cleanups_;
};

}  // namespace Eigen::internal::gpu
