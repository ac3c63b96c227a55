// Runs an action with a setting of the calling thread changed, and changes it back.
#pragma once

#include "../Vendor/GpuApi.h"

namespace Eigen::internal::gpu {

// The failure has had its report.
EIGEN_GPU_COLD inline void cleanUpSilently(FunctionRef<void()> cleanup) noexcept {
  const Tolerate reported(anyError);
  withoutThrowing(cleanup);
}

// Tidies up after a failure, whether the handler returned or threw.
template <typename Cleanup>
class OnFailure {
 public:
  explicit OnFailure(Cleanup cleanup) : cleanup_(std::move(cleanup)) {}
  OnFailure(const OnFailure&) = delete;
  OnFailure& operator=(const OnFailure&) = delete;
  ~OnFailure() {
    if (!succeeded_) cleanUpSilently(cleanup_);
  }

  // Returns `succeeded`.
  bool unless(bool succeeded) { return succeeded_ = succeeded; }

 private:
  Cleanup cleanup_;
  bool succeeded_ = false;
};

// Both return whether they succeeded. `undo` runs in any case, and is tried once more if it fails.
EIGEN_GPU_SHARED inline bool runThenUndo(FunctionRef<bool()> action, FunctionRef<bool()> undo) {
  OnFailure undo_anyway(undo);
  return undo_anyway.unless(action() && undo());
}

// Calls `action(ordinal)` with that GPU current. A negative `ordinal` stands for the one that is current already.
EIGEN_GPU_SHARED inline bool onGpu(int ordinal, FunctionRef<bool(int)> action) {
  int current = 0;
  if (!EIGEN_GPU_TRY(gpuGetDevice(&current))) return false;
  if (ordinal < 0 || ordinal == current) return action(current);
  void* context = nullptr;  // which need not be the GPU's primary one
  const auto undo = [&] {
    return EIGEN_GPU_TRY(gpuSetDevice(current)) && (context == nullptr || EIGEN_GPU_TRY(gpuSetCurrentContext(context)));
  };
  return EIGEN_GPU_TRY(gpuGetCurrentContext(&context)) && EIGEN_GPU_TRY(gpuSetDevice(ordinal)) &&
         runThenUndo([&] { return action(ordinal); }, undo);
}

// Calls `action()` with that driver context current.
EIGEN_GPU_SHARED inline bool inContext(void* context, FunctionRef<bool()> action) {
  void* current = nullptr;
  if (!EIGEN_GPU_TRY(gpuGetCurrentContext(&current))) return false;
  if (context == current) return action();
  return EIGEN_GPU_TRY(gpuSetCurrentContext(context)) &&
         runThenUndo(action, [&] { return EIGEN_GPU_TRY(gpuSetCurrentContext(current)); });
}

// For one-time set-up, which may fall inside a graph capture without being part of it.
EIGEN_GPU_COLD inline bool outsideCapture(FunctionRef<bool()> action) {
  gpuStreamCaptureMode mode = gpuStreamCaptureModeRelaxed;
  const auto exchange = [&] { return EIGEN_GPU_TRY(gpuThreadExchangeStreamCaptureMode(&mode)); };
  return exchange() && runThenUndo(action, exchange);
}

}  // namespace Eigen::internal::gpu
