// What main() and the workloads share: the device, the timer and the list of types.
#pragma once

#include <sched.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <map>
#include <thread>
#include <vector>

#include "Library.h"
#include "Table.h"

namespace bench {

struct Measurement {
  double microseconds;
  double host_microseconds;  // to queue it
  double bytes;              // that must move: each input once, and the output
  double temporaries;        // as a share of the input
};

// A workload that this benchmark cannot express.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class CountingStream : public Eigen::GpuStreamDevice {
 public:
  using GpuStreamDevice::GpuStreamDevice;

  void* allocate(std::size_t bytes) const override {
    allocated_ += bytes;
    return GpuStreamDevice::allocate(bytes);
  }
  std::size_t allocated() const { return allocated_; }

 private:
  mutable std::size_t allocated_ = 0;
};

// Keeps this thread on the core that it is on, for as long as it lives.
class PinnedThread {
 public:
  PinnedThread() {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(std::max(sched_getcpu(), 0), &one);
    pinned_ = sched_getaffinity(0, sizeof before_, &before_) == 0 && sched_setaffinity(0, sizeof one, &one) == 0;
  }
  PinnedThread(const PinnedThread&) = delete;
  PinnedThread& operator=(const PinnedThread&) = delete;
  ~PinnedThread() {
    if (pinned_) sched_setaffinity(0, sizeof before_, &before_);
  }

 private:
  cpu_set_t before_{};
  bool pinned_;
};

class Harness {
 public:
  Harness() {
    EIGEN_GPU_RUNTIME_CHECK(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
    EIGEN_GPU_RUNTIME_CHECK(cudaEventCreate(&start_));
    EIGEN_GPU_RUNTIME_CHECK(cudaEventCreate(&end_));
  }
  Harness(const Harness&) = delete;
  Harness& operator=(const Harness&) = delete;
  ~Harness() {
    cudaEventDestroy(end_);
    cudaEventDestroy(start_);
    cudaStreamDestroy(stream_);
  }

  const Eigen::GpuDevice& gpu() const { return gpu_; }
  const cudaDeviceProp& properties() const { return stream_device_.deviceProperties(); }
  double allocatedBytes() const { return static_cast<double>(stream_device_.allocated()); }

  // Microseconds for one call. Short ones are replayed from a graph, so that the host's time stays out.
  double time(const std::function<void()>& call) {
    constexpr double kShortMicroseconds = 50;
    constexpr int kCallsPerReplay = 10;
    constexpr int kRestMilliseconds = 500;
    const double direct = medianTime(call);
    if (direct >= kShortMicroseconds) return direct;

    // Their time follows the GPU's clock, which a product in an earlier row leaves lowered to cap the power.
    std::this_thread::sleep_for(std::chrono::milliseconds(kRestMilliseconds));
    const auto calls = [&] {
      for (int i = 0; i < kCallsPerReplay; ++i) call();
    };
#if defined(BENCH_STOCK_EIGEN) || defined(BENCH_CUB)
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t replay = nullptr;
    EIGEN_GPU_RUNTIME_CHECK(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal));
    calls();
    EIGEN_GPU_RUNTIME_CHECK(cudaStreamEndCapture(stream_, &graph));
    EIGEN_GPU_RUNTIME_CHECK(cudaGraphInstantiate(&replay, graph, 0));
    const double replayed = medianTime([&] { EIGEN_GPU_RUNTIME_CHECK(cudaGraphLaunch(replay, stream_)); });
    EIGEN_GPU_RUNTIME_CHECK(cudaGraphExecDestroy(replay));
    EIGEN_GPU_RUNTIME_CHECK(cudaGraphDestroy(graph));
#else
    const Eigen::contrib::GpuGraph graph(gpu_, calls);
    const double replayed = medianTime([&] { graph.replay(); });
#endif
    return replayed / kCallsPerReplay;
  }

  // Microseconds that the host spends in one call, in batches too short to fill the stream's queue. Other work on
  // the host only ever adds to a batch, so this is the time that a tenth of them beat.
  double hostTime(const std::function<void()>& call, double device_microseconds) {
    constexpr int kCalls = 20;
    const PinnedThread pinned;
    std::vector<double> times(device_microseconds < 50 ? 301 : device_microseconds < 1000 && !kIsPeer ? 41 : 0);
    for (double& time : times) {
      const auto start = std::chrono::steady_clock::now();
      for (int i = 0; i < kCalls; ++i) call();
      time = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / kCalls;
      gpu_.synchronize();
    }
    return times.empty() ? std::nan("") : quantile(times, 0.1);
  }

  double timeBatch(const std::function<void()>& call, int calls) {
    EIGEN_GPU_RUNTIME_CHECK(cudaEventRecord(start_, stream_));
    for (int i = 0; i < calls; ++i) call();
    EIGEN_GPU_RUNTIME_CHECK(cudaEventRecord(end_, stream_));
    gpu_.synchronize();
    float milliseconds = 0;
    EIGEN_GPU_RUNTIME_CHECK(cudaEventElapsedTime(&milliseconds, start_, end_));
    return 1000.0 * milliseconds / calls;
  }

 private:
  static double quantile(std::vector<double> values, double share) {
    std::sort(values.begin(), values.end());
    return values[static_cast<std::size_t>(share * static_cast<double>(values.size()))];
  }

  // The median of seven batches, after one to warm up.
  double medianTime(const std::function<void()>& call) {
    constexpr double kBatchMicroseconds = 4000;
    const int calls = static_cast<int>(std::clamp(kBatchMicroseconds / timeBatch(call, 1), 1.0, 100.0));
    timeBatch(call, calls);
    std::vector<double> times(7);
    for (double& time : times) time = timeBatch(call, calls);
    return quantile(times, 0.5);
  }

  cudaStream_t stream_ = nullptr;
  cudaEvent_t start_ = nullptr;
  cudaEvent_t end_ = nullptr;
  CountingStream stream_device_{&stream_};
  Eigen::GpuDevice gpu_{&stream_device_};
};

// Verifies a workload and times it. It throws if the result is wrong.
using Runner = Measurement (*)(const Workload&, Harness&);

inline std::map<std::string, Runner>& runnersByType() {
  static std::map<std::string, Runner> runners;
  return runners;
}

}  // namespace bench
