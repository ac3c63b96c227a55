// Runs an action with a setting of the calling thread changed, and changes it back.
#pragma once

#include "GpuApi.h"

namespace Eigen::internal::gpu {

// Runs `action` and then `undo`, which also runs if the action throws. Both return whether they succeeded.
template <typename Action, typename Undo>
bool runThenUndo(const Action& action, const Undo& undo) {
  struct UndoAfterFailure {
    const Undo& undo;
    bool needed;
    ~UndoAfterFailure() {
      if (!needed) return;
      const Tolerate reported(anyError);
      withoutThrowing(undo);
    }
  } guard{undo, true};
  if (!action() || !undo()) return false;  // an undo that failed is tried once more
  guard.needed = false;
  return true;
}

// Calls `action(card)` with that card current. A negative `card` stands for the one that is current already.
template <typename Action>
bool onCard(int card, const Action& action) {
  int current = 0;
  if (!EIGEN_GPU_TRY(gpuGetDevice(&current))) return false;
  if (card < 0 || card == current) return action(current);
  return EIGEN_GPU_TRY(gpuSetDevice(card)) &&
         runThenUndo([&] { return action(card); }, [&] { return EIGEN_GPU_TRY(gpuSetDevice(current)); });
}

// For one-time set-up, which may fall inside a graph capture without being part of it.
template <typename Action>
bool outsideCapture(const Action& action) {
  gpuStreamCaptureMode mode = gpuStreamCaptureModeRelaxed;
  const auto exchange = [&] { return EIGEN_GPU_TRY(gpuThreadExchangeStreamCaptureMode(&mode)); };
  return exchange() && runThenUndo(action, exchange);
}

}  // namespace Eigen::internal::gpu
