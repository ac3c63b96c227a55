// The state behind every runtime call: devices, streams and their queued work.
#pragma once

#include <cuda_runtime_api.h>

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "AddressSpace.h"
#include "DeviceVariables.h"

namespace Eigen::internal::emulator {

// One step of a stream or a graph. It returns the fault that it caused, if any.
using Work = std::function<cudaError_t()>;

struct Capture {
  std::vector<Work> steps;
  cudaStreamCaptureMode mode;
  std::thread::id thread;
  bool invalidated = false;
};

struct Stream {
  int device = 0;
  bool joins_default = true;  // ordered against the default stream
  bool destroyed = false;
  bool polled = false;
  std::deque<Work> pending;
  std::uint64_t queued = 0;
  std::optional<Capture> capture;

  std::uint64_t started() const { return queued - pending.size(); }
};

// A point in a stream: all that was queued on it up to some moment.
struct Marker {
  std::shared_ptr<Stream> stream;
  std::uint64_t position = 0;
};

struct Device {
  std::shared_ptr<Stream> default_stream;
  cudaError_t fault = cudaSuccess;
  unsigned long long resets = 0;
};

struct ThreadState {
  int device = 0;
  cudaError_t last_error = cudaSuccess;
  cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeGlobal;
};

ThreadState& thisThread();

// The major version of the ROCm that the runtime behaves as, or 0 for CUDA. It is set before the first call.
int& emulatedRocm();
inline bool isHip() { return emulatedRocm() != 0; }

class Runtime {
 public:
  static Runtime& instance();
  static bool exists();

  // Null for a handle that names no stream.
  std::shared_ptr<Stream> find(cudaStream_t handle);
  cudaStream_t createStream(bool joins_default);

  cudaError_t enqueue(cudaStream_t handle, Work work);
  cudaError_t runTo(const Marker& marker);
  cudaError_t synchronize(cudaStream_t handle);
  cudaError_t synchronizeDevice();
  // Says "not ready" once and then runs the work, so that a polling loop ends.
  cudaError_t poll(const Marker& marker);
  void resetDevice();

  // For calls that a graph cannot record: fails, and spoils the capture, if one forbids them on this thread.
  cudaError_t refuseDuringCapture();

  bool hasDevice(int device) const { return device >= 0 && device < static_cast<int>(devices.size()); }

  std::recursive_mutex mutex;
  AddressSpace memory;
  DeviceVariables variables;
  std::vector<Device> devices;
  int lanes;
  std::uint64_t order_seed;
  bool registers_host_memory;
  std::int64_t calls = 0;
  std::int64_t launches = 0;
  std::int64_t failing_call = 0;
  cudaError_t injected_error = cudaSuccess;
  std::function<void(const char*)> observer;

 private:
  Runtime();
  void push(Stream& stream, Work work);
  void joinImplicitly(Stream& stream);

  std::map<cudaStream_t, std::shared_ptr<Stream>> streams_;
  std::uintptr_t last_handle_ = 15;  // small values are the runtime's special streams
  int running_depth_ = 0;
};

enum class AfterFault { Fails, Works };

// The frame of every runtime call: takes the lock, counts the call, injects a failure, and keeps the last error.
cudaError_t runtimeCall(const char* name, const std::function<cudaError_t(Runtime&)>& body,
                        AfterFault after_fault = AfterFault::Fails);

}  // namespace Eigen::internal::emulator
