#include "Runtime.h"

#include <eigen_gpu_emulator.h>

#include <cstdio>
#include <cstdlib>
#include <utility>

namespace Eigen::internal::emulator {
namespace {

std::uint64_t setting(const char* name, std::uint64_t otherwise, bool (*valid)(std::uint64_t), const char* expected) {
  const char* text = std::getenv(name);
  if (text == nullptr || *text == '\0') return otherwise;
  char* end = nullptr;
  const std::uint64_t value = std::strtoull(text, &end, 10);
  if (*end == '\0' && valid(value)) return value;
  std::fprintf(stderr, "Eigen GPU emulator: %s is \"%s\", but must be %s\n", name, text, expected);
  std::_Exit(EXIT_FAILURE);
}

bool runtime_exists = false;

}  // namespace

int& emulatedRocm() {
  static int major = 0;
  return major;
}

ThreadState& thisThread() {
  thread_local ThreadState state;
  return state;
}

// Never destroyed: static devices may call the runtime as the process exits.
Runtime& Runtime::instance() {
  static auto* const only = new Runtime;
  return *only;
}

bool Runtime::exists() { return runtime_exists; }

Runtime::Runtime()
    : devices(setting(
          "EIGEN_GPU_EMULATOR_DEVICES", 1, [](std::uint64_t n) { return n <= 16; }, "from 0 to 16")),
      lanes(static_cast<int>(setting(
          "EIGEN_GPU_EMULATOR_WARP_SIZE", isHip() ? 64 : 32, [](std::uint64_t n) { return n == 32 || n == 64; },
          "32 or 64"))),
      order_seed(setting(
          "EIGEN_GPU_EMULATOR_SEED", 0, [](std::uint64_t) { return true; }, "a whole number")),
      registers_host_memory(
          setting(
              "EIGEN_GPU_EMULATOR_HOST_REGISTER", 1, [](std::uint64_t n) { return n <= 1; }, "0 or 1") != 0) {
  for (std::size_t i = 0; i < devices.size(); ++i) {
    devices[i].default_stream = find(createStream(true));
    devices[i].default_stream->device = static_cast<int>(i);
  }
  catchBadAccesses(memory);
  runtime_exists = true;
}

std::shared_ptr<Stream> Runtime::find(cudaStream_t handle) {
  if (handle == nullptr || handle == cudaStreamLegacy || handle == cudaStreamPerThread) {
    return devices[thisThread().device].default_stream;
  }
  const auto found = streams_.find(handle);
  return found == streams_.end() || found->second->destroyed ? nullptr : found->second;
}

cudaStream_t Runtime::createStream(bool joins_default) {
  for (auto next = streams_.begin(); next != streams_.end();) {
    next = next->second->destroyed && next->second->pending.empty() ? streams_.erase(next) : std::next(next);
  }
  auto stream = std::make_shared<Stream>();
  stream->device = thisThread().device;
  stream->joins_default = joins_default;
  return streams_.emplace(reinterpret_cast<cudaStream_t>(++last_handle_), std::move(stream)).first->first;
}

void Runtime::push(Stream& stream, Work work) {
  stream.pending.push_back(std::move(work));
  stream.polled = false;
  ++stream.queued;
}

// The default stream waits for the blocking streams of its device, and they wait for it.
void Runtime::joinImplicitly(Stream& stream) {
  const Stream* default_stream = devices[stream.device].default_stream.get();
  for (const auto& [handle, other] : streams_) {
    const bool one_is_default = (&stream == default_stream) != (other.get() == default_stream);
    if (one_is_default && other->device == stream.device && stream.joins_default && other->joins_default &&
        !other->pending.empty()) {
      push(stream, [this, marker = Marker{other, other->queued}] { return runTo(marker); });
    }
  }
}

cudaError_t Runtime::enqueue(cudaStream_t handle, Work work) {
  const auto stream = find(handle);
  if (!stream) return cudaErrorInvalidResourceHandle;
  if (stream->capture) {
    if (stream->capture->invalidated) return cudaErrorStreamCaptureInvalidated;
    stream->capture->steps.push_back(std::move(work));
  } else {
    joinImplicitly(*stream);
    push(*stream, std::move(work));
  }
  return cudaSuccess;
}

cudaError_t Runtime::runTo(const Marker& marker) {
  Stream& stream = *marker.stream;
  cudaError_t& fault = devices[stream.device].fault;
  if (stream.started() >= marker.position) return fault;
  if (running_depth_++ == 0) memory.openDeviceMemory(true);
  while (stream.started() < marker.position) {
    const Work work = std::move(stream.pending.front());
    stream.pending.pop_front();
    variables.switchTo(stream.device);
    if (fault == cudaSuccess) fault = work();
  }
  if (--running_depth_ == 0) memory.openDeviceMemory(false);
  return fault;
}

cudaError_t Runtime::synchronize(cudaStream_t handle) {
  const auto stream = find(handle);
  if (!stream) return cudaErrorInvalidResourceHandle;
  if (stream->capture) {
    stream->capture->invalidated = true;
    return cudaErrorStreamCaptureUnsupported;
  }
  if (stream == devices[stream->device].default_stream) joinImplicitly(*stream);
  return runTo({stream, stream->queued});
}

cudaError_t Runtime::synchronizeDevice() {
  for (const auto& [handle, stream] : streams_) {
    if (stream->device == thisThread().device) runTo({stream, stream->queued});
  }
  return devices[thisThread().device].fault;
}

cudaError_t Runtime::poll(const Marker& marker) {
  if (marker.stream->started() < marker.position && !std::exchange(marker.stream->polled, true)) {
    return cudaErrorNotReady;
  }
  return runTo(marker);
}

void Runtime::resetDevice() {
  Device& device = devices[thisThread().device];
  synchronizeDevice();
  for (const auto& [handle, stream] : streams_) {
    if (stream->device == thisThread().device && stream != device.default_stream) stream->destroyed = true;
  }
  // HIP frees only what belongs to this GPU alone, and does not load the kernels' variables again.
  memory.releaseAllOf(thisThread().device, isHip() && devices.size() > 1);
  if (!isHip()) variables.reset(thisThread().device);
  device.fault = cudaSuccess;
  ++device.resets;
}

cudaError_t Runtime::refuseDuringCapture() {
  const cudaStreamCaptureMode own_mode = thisThread().capture_mode;
  cudaError_t status = cudaSuccess;
  for (const auto& [handle, stream] : streams_) {
    if (!stream->capture || own_mode == cudaStreamCaptureModeRelaxed) continue;
    Capture& capture = *stream->capture;
    if (capture.thread == std::this_thread::get_id()
            ? capture.mode != cudaStreamCaptureModeRelaxed
            : capture.mode == cudaStreamCaptureModeGlobal && own_mode == cudaStreamCaptureModeGlobal) {
      capture.invalidated = true;
      status = cudaErrorStreamCaptureUnsupported;
    }
  }
  return status;
}

cudaError_t runtimeCall(const char* name, const std::function<cudaError_t(Runtime&)>& body, AfterFault after_fault) {
  Runtime& runtime = Runtime::instance();
  const std::lock_guard lock(runtime.mutex);
  if (runtime.observer) runtime.observer(name);
  const cudaError_t status = [&] {
    if (++runtime.calls == runtime.failing_call) return runtime.injected_error;
    if (runtime.devices.empty()) return emulatedRocm() == 5 ? cudaErrorInvalidDevice : cudaErrorNoDevice;
    const cudaError_t fault = runtime.devices[thisThread().device].fault;
    return fault != cudaSuccess && after_fault == AfterFault::Fails ? fault : body(runtime);
  }();
  const bool failed = status != cudaSuccess && status != cudaErrorNotReady;
  if (failed || (isHip() && emulatedRocm() < 7)) thisThread().last_error = status;
  return status;
}

}  // namespace Eigen::internal::emulator

namespace Eigen::emulator {

using internal::emulator::Runtime;

void failNthCall(std::int64_t n, cudaError_t error) {
  Runtime& runtime = Runtime::instance();
  const std::lock_guard lock(runtime.mutex);
  runtime.failing_call = runtime.calls + n;
  runtime.injected_error = error;
}

void shuffleBlocks(std::uint64_t seed) {
  Runtime& runtime = Runtime::instance();
  const std::lock_guard lock(runtime.mutex);
  runtime.order_seed = seed;
}

void observeCalls(std::function<void(const char*)> observer) {
  Runtime& runtime = Runtime::instance();
  const std::lock_guard lock(runtime.mutex);
  runtime.observer = std::move(observer);
}

Counters counters() {
  Runtime& runtime = Runtime::instance();
  const std::lock_guard lock(runtime.mutex);
  return {runtime.calls, runtime.launches, runtime.memory.liveAllocations(), runtime.memory.allocatedBytes()};
}

}  // namespace Eigen::emulator
