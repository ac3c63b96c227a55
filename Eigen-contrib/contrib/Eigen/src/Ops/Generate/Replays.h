// Tells the kernels of a graph which of its replays they are part of.
#pragma once

#include "../../Kernels/EachIndex.h"

namespace Eigen::internal::gpu {

struct CountReplay {
  EIGEN_GPU_DEVICE void operator()(Index /*index*/) const {
    const std::uint64_t number = atomicAdd(reinterpret_cast<unsigned long long*>(counter), 1ULL);
    if (drawn != nullptr) *drawn = number;
  }
  std::uint64_t* counter;
  std::uint64_t* drawn;
};

// A GpuGraph counts its own replays, with its last kernel.
inline const std::uint64_t* replaysOf(Capture& capture, Queue& queue, bool (*count)(const GpuDevice&, std::uint64_t*)) {
  if (capture.replays == nullptr) {
    const auto counter = capture.allocate(sizeof(std::uint64_t), capture.stream, false);
    if (counter == nullptr || !queue.context().clearNow(counter->data(), sizeof(std::uint64_t))) return nullptr;
    capture.replays = counter;
    capture.count_replay = [&capture, count] {
      return count(capture.device, static_cast<std::uint64_t*>(capture.replays->data()));
    };
  }
  return static_cast<const std::uint64_t*>(capture.replays->data());
}

// Where kernels find the number, or null outside a capture. We do not see where a capture of the user's own ends, so
// there each assignment draws from a counter that all such graphs share.
template <typename Count = CountReplay>
const std::uint64_t* replayNumber(Queue& queue) {
  const std::uint64_t*& number = queue.replay_number;
  queue.then([&] {
    if (number != nullptr) return true;
    const gpuStream_t stream = queue.device().stream();
    Capture *capture = nullptr, *elsewhere = nullptr;
    if (!findCapture(stream, &capture, &elsewhere)) return false;
    if (capture != nullptr) {
      number = replaysOf(*capture, queue, [](const GpuDevice& device, std::uint64_t* counter) {
        return EIGEN_GPU_LAUNCH(device, forEachIndex, {1, kBlockThreads}, DependentLaunch(), Count{counter, nullptr},
                                Index{1});
      });
      return number != nullptr;
    }
    bool capturing = false;
    if (!EIGEN_GPU_TRY(gpuStreamIsCapturing(stream, &capturing))) return false;
    if (!capturing) return true;
    const Count count{queue.context().replayCounter(), queue.temporary<std::uint64_t>(1)};
    if (count.counter == nullptr) return false;
    queueForEachIndex(queue, "count the replay", count, 1);
    number = count.drawn;
    return true;
  });
  return number;
}

}  // namespace Eigen::internal::gpu
