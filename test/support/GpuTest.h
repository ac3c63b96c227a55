// The fixture for tests that use a device. It records reports, and fails a test that leaves one unexamined.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#define EIGEN_USE_THREADS
#include <contrib/Eigen/Tensor>
#include <cstdlib>
#include <mutex>
#include <vector>

#if defined(EIGEN_GPU_EMULATOR)
#include <eigen_gpu_emulator.h>
#endif

namespace test {

using Eigen::GpuError;
using Eigen::GpuErrorKind;
using Eigen::Index;
using testing::HasSubstr;

#if defined(EIGEN_GPU_EMULATOR)
constexpr bool kEmulated = true;
#else
constexpr bool kEmulated = false;
#endif

// Of a seeded loop. The emulator and compute-sanitizer are slow, and take the first few.
inline int roundsOf(int few, int many) {
  return kEmulated || std::getenv("EIGEN_CONTRIB_FEW_ROUNDS") != nullptr ? few : many;
}

// The major version of the ROCm whose rules the runtime follows, or 0 for CUDA's.
#if EIGEN_GPU_WITH_HIP && !defined(TEST_HIP_ON_CUDA)
constexpr int kRocm = HIP_VERSION_MAJOR;
#else
constexpr int kRocm = 0;
#endif

template <typename... Numbers>
Eigen::array<Index, sizeof...(Numbers)> list(Numbers... numbers) {
  return {static_cast<Index>(numbers)...};
}

inline Eigen::internal::gpu::Context& contextOf(const Eigen::GpuDevice& gpu) {
  Eigen::internal::gpu::Context* found = nullptr;
  Eigen::internal::gpu::onStreamOf(gpu, [&](auto& context) { return found = &context, true; });
  return *found;
}

// A device on a stream of its own.
class OwnStream {
 public:
  OwnStream() { EIGEN_GPU_RUNTIME_CHECK(cudaStreamCreateWithFlags(&handle, cudaStreamNonBlocking)); }
  OwnStream(const OwnStream&) = delete;
  OwnStream& operator=(const OwnStream&) = delete;
  ~OwnStream() { cudaStreamDestroy(handle); }

  cudaStream_t handle = nullptr;
  Eigen::GpuStreamDevice stream{&handle};
  Eigen::GpuDevice gpu{&stream};
};

// What `work` queues on the device, ready to be replayed.
class Graph {
 public:
  template <typename Work>
  Graph(const Eigen::GpuDevice& gpu, const Work& work) : stream_(gpu.stream()) {
    EXPECT_EQ(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal), cudaSuccess);
    work();
    EXPECT_EQ(cudaStreamEndCapture(stream_, &graph_), cudaSuccess);
    EXPECT_EQ(cudaGraphInstantiate(&executable_, graph_, 0), cudaSuccess);
  }
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph() {
    cudaGraphExecDestroy(executable_);
    cudaGraphDestroy(graph_);
  }

  void replay() const { EXPECT_EQ(cudaGraphLaunch(executable_, stream_), cudaSuccess); }

  std::size_t nodes() const {
    std::size_t count = 0;
    EXPECT_EQ(cudaGraphGetNodes(graph_, nullptr, &count), cudaSuccess);
    return count;
  }

 private:
  cudaStream_t stream_;
  cudaGraph_t graph_ = nullptr;
  cudaGraphExec_t executable_ = nullptr;
};

// The launches and temporaries of `work`, which is run once, as the nodes of a graph.
template <typename Work>
std::size_t kernelsOf(const Eigen::GpuDevice& gpu, const Work& work) {
  const Graph graph(gpu, work);
  graph.replay();
  return graph.nodes();
}

class Recorder {
 public:
  Recorder()
      : before_(Eigen::setGpuErrorHandler([this](const GpuError& error) {
          const std::lock_guard lock(mutex_);
          reports_.push_back(error);
        })) {}
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder() {
    Eigen::setGpuErrorHandler(before_);
    for (const GpuError& error : reports_) ADD_FAILURE() << "unexpected report:\n" << error.what();
  }

  std::vector<GpuError> takeReports() {
    const std::lock_guard lock(mutex_);
    return std::exchange(reports_, {});
  }

  // Expects exactly one.
  GpuError takeReport() {
    const std::vector<GpuError> reports = takeReports();
    std::string all;
    for (const GpuError& error : reports) all += std::string(error.what()) + "\n";
    EXPECT_EQ(reports.size(), 1U) << all;
    return reports.empty() ? GpuError() : reports.front();
  }

 private:
  std::mutex mutex_;
  std::vector<GpuError> reports_;
  Eigen::GpuErrorHandler before_;
};

class GpuTest : public testing::Test, public Recorder, public OwnStream {
 protected:
  void TearDown() override { gpu.synchronize(); }
};

// An assertion's values, as the report prints them.
inline std::string valuesOf(const GpuError& error) {
  std::string text;
  for (const auto& value : error.values()) text += (text.empty() ? "" : ", ") + value.name + " = " + value.value;
  return text;
}

}  // namespace test
