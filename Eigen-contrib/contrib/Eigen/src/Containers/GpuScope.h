// A label for the work that a thread queues.
#pragma once

#include <string_view>

#include "../Runtime/Errors/Statement.h"
#include "../Runtime/Vendor/ProfilerRange.h"

namespace Eigen::contrib {

/// Labels the work that this thread queues while it lives, on any device. Scopes nest. Reports give their names,
/// however much later they come, and with `EIGEN_GPU_NVTX` each is a range in the profiler.
/// @ingroup errors
class GpuScope {
 public:
  /// The name is copied.
  explicit GpuScope(std::string_view name)
      : innermost_(internal::gpu::threadStatements().scope), range_(std::string(name).c_str()) {
    std::string names = innermost_ != nullptr ? innermost_->label->text + " / " : "";
    own_ = {std::make_shared<const internal::gpu::ScopeLabel>(std::move(names.append(name))), innermost_};
    innermost_ = &own_;
  }
  GpuScope(const GpuScope&) = delete;
  GpuScope& operator=(const GpuScope&) = delete;

  ~GpuScope() {
    internal::gpu::OpenScope** link = &innermost_;
    while (*link != &own_) link = &(*link)->outer;  // one on the heap may end out of turn
    *link = own_.outer;
  }

 private:
  internal::gpu::OpenScope*& innermost_;
  internal::gpu::OpenScope own_{};
  internal::gpu::ProfilerRange range_;
};

}  // namespace Eigen::contrib
