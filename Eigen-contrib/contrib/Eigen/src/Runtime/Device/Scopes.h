// Runs an action with a setting of the calling thread changed, and changes it back.
#pragma once

#include "../Vendor/GpuApi.h"

namespace Eigen::internal::gpu {

// Tidies up after a failure, whether the handler returned or threw. That failure has had its report, so this is silent.
template <typename Cleanup>
class OnFailure {
 public:
  explicit OnFailure(Cleanup cleanup) : cleanup_(std::move(cleanup)) {}
  OnFailure(const OnFailure&) = delete;
  OnFailure& operator=(const OnFailure&) = delete;
  ~OnFailure() {
    if (succeeded_) return;
    const Tolerate reported(anyError);
    withoutThrowing(cleanup_);
  }

  // Returns `succeeded`.
  bool unless(bool succeeded) { return succeeded_ = succeeded; }

 private:
  Cleanup cleanup_;
  bool succeeded_ = false;
};

// Both return whether they succeeded. `undo` runs in any case, and is tried once more if it fails.
template <typename Action, typename Undo>
bool runThenUndo(const Action& action, const Undo& undo) {
  OnFailure undo_anyway(undo);
  return undo_anyway.unless(action() && undo());
}

// Calls `action(card)` with that card current. A negative `card` stands for the one that is current already.
template <typename Action>
bool onCard(int card, const Action& action) {
  int current = 0;
  if (!EIGEN_GPU_TRY(gpuGetDevice(&current))) return false;
  if (card < 0 || card == current) return static_cast<bool>(action(current));
  void* context = nullptr;  // which need not be the card's primary one
  const auto undo = [&] {
    return EIGEN_GPU_TRY(gpuSetDevice(current)) && (context == nullptr || EIGEN_GPU_TRY(gpuSetCurrentContext(context)));
  };
  return EIGEN_GPU_TRY(gpuGetCurrentContext(&context)) && EIGEN_GPU_TRY(gpuSetDevice(card)) &&
         runThenUndo([&] { return action(card); }, undo);
}

// Calls `action()` with that driver context current.
template <typename Action>
bool inContext(void* context, const Action& action) {
  void* current = nullptr;
  if (!EIGEN_GPU_TRY(gpuGetCurrentContext(&current))) return false;
  if (context == current) return static_cast<bool>(action());
  return EIGEN_GPU_TRY(gpuSetCurrentContext(context)) &&
         runThenUndo(action, [&] { return EIGEN_GPU_TRY(gpuSetCurrentContext(current)); });
}

// For one-time set-up, which may fall inside a graph capture without being part of it.
template <typename Action>
bool outsideCapture(const Action& action) {
  gpuStreamCaptureMode mode = gpuStreamCaptureModeRelaxed;
  const auto exchange = [&] { return EIGEN_GPU_TRY(gpuThreadExchangeStreamCaptureMode(&mode)); };
  return exchange() && runThenUndo(action, exchange);
}

}  // namespace Eigen::internal::gpu
