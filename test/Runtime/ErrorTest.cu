#include <test/support/DeathTest.h>
#include <test/support/Tensors.h>

namespace test {
namespace {

using Errors = GpuTest;

__global__ void writeTo(int* address) { *address = 1; }

TEST_F(Errors, FailedLaunchNamesItsKernelShapeAndPlace) {
  const int line = __LINE__ + 1;
  EXPECT_FALSE(LAUNCH_GPU_KERNEL(writeTo, 0, 32, 16, gpu, nullptr));
  const GpuError error = takeReport();
  EXPECT_EQ(error.kind(), GpuErrorKind::Launch);
  EXPECT_EQ(error.launchFile(), __FILE__);
  EXPECT_EQ(error.launchLine(), line);
  EXPECT_THAT(error.what(), HasSubstr("writeTo, grid (0, 1, 1), block (32, 1, 1), 16 shared bytes"));
  expectDeviceWorks(gpu);
}

TEST_F(Errors, ErrorLeftByOtherCodeIsReportedOnceAsEarlier) {
  ASSERT_EQ(cudaSetDevice(1000), cudaErrorInvalidDevice);
  expectDeviceWorks(gpu);
  const GpuError error = takeReport();
  EXPECT_EQ(error.kind(), GpuErrorKind::Earlier);
  EXPECT_EQ(error.code(), cudaErrorInvalidDevice);
  EXPECT_THAT(error.what(), HasSubstr("earlier"));
  expectDeviceWorks(gpu);
}

TEST_F(Errors, BusyStreamIsNoEarlierError) {
  OnGpu x(gpu, filled(list(1 << 16), 1.f));
  for (const bool through_us : {true, false}) {
    x.device(gpu) = x + x;
    EXPECT_TRUE(through_us ? gpu.ok() : cudaStreamQuery(handle) != cudaErrorInvalidValue);
    x.device(gpu) = x + x;
  }
  EXPECT_THAT(x.values(), testing::Each(16.f));
}

TEST_F(Errors, UsersOwnCheckOfARawCallIsOneReport) {
  EIGEN_GPU_RUNTIME_CHECK(cudaSetDevice(1000));
  const GpuError error = takeReport();
  EXPECT_EQ(error.call(), "cudaSetDevice(1000)");
  EXPECT_EQ(error.file(), __FILE__);
  expectDeviceWorks(gpu);
}

TEST_F(Errors, FailedAllocateReturnsNull) {
  EXPECT_EQ(gpu.allocate(std::size_t{1} << 50), nullptr);
  EXPECT_EQ(takeReport().code(), cudaErrorMemoryAllocation);
  expectDeviceWorks(gpu);
}

TEST_F(Errors, TemporaryThatDoesNotFitLeavesTheOutputUntouched) {
  const OnGpu one(gpu, vectorOf<float>({1}));
  OnGpu out(gpu, filled(list(), 7.f));
  out.device(gpu) = one.broadcast(list(Index{1} << 45)).eval().sum();
  EXPECT_EQ(takeReport().code(), cudaErrorMemoryAllocation);
  EXPECT_EQ(out.download()(), 7);
  expectDeviceWorks(gpu);
}

TEST_F(Errors, DeviceOnAMissingGpuIsReported) {
  const Eigen::GpuStreamDevice missing(99);
  EXPECT_EQ(takeReport().code(), cudaErrorInvalidDevice);
  expectDeviceWorks(gpu);
}

TEST_F(Errors, HandlerMayUseTheDevice) {
  int calls = 0;
  const auto before = Eigen::setGpuErrorHandler([&](const GpuError&) {
    ++calls;
    expectDeviceWorks(gpu);
  });
  LAUNCH_GPU_KERNEL(writeTo, 1, 4096, 0, gpu, nullptr);
  Eigen::setGpuErrorHandler(before);
  EXPECT_EQ(calls, 1);
}

TEST_F(Errors, LastErrorBelongsToItsThread) {
  gpu.memset(nullptr, 0, 4);
  EXPECT_STREQ(Eigen::lastGpuError().what(), takeReport().what());
  std::thread([] { EXPECT_EQ(Eigen::lastGpuError().code(), cudaSuccess); }).join();
}

void printReports() {
  Eigen::setGpuErrorHandler([](const GpuError& error) { std::fprintf(stderr, "%s\n", error.what()); });
}

int* illegalAddress() { return reinterpret_cast<int*>(std::uintptr_t{0x1000}); }

// On an AMD GPU the runtime may end the process before any call returns.
std::string orRocmsReport(const std::string& ours) {
  return kRocm != 0 && !kEmulated ? ours + "|Memory access fault" : ours;
}

TEST_F(ProcessDeathTest, DefaultHandlerPrintsAndAborts) {
  EXPECT_DEATH(OwnStream().gpu.memset(nullptr, 0, 4), "Eigen GPU error: gpuMemsetAsync.*(cuda|hip)ErrorInvalidValue");
}

TEST_F(ProcessDeathTest, IllegalAddressIsReportedWithTheLastLaunches) {
  const auto fault = [] {
    const OwnStream own;
    expectDeviceWorks(own.gpu);
    LAUNCH_GPU_KERNEL(writeTo, 1, 1, 0, own.gpu, illegalAddress());
    own.gpu.synchronize();
  };
  EXPECT_DEATH(fault(),
               orRocmsReport("killed the GPU context.*ErrorIllegalAddress.*last +writeTo.*before +reduceSmall"));
}

TEST_F(ProcessDeathTest, SyncLaunchesReportsAFaultAtItsLaunch) {
  const auto fault = [] {
    setenv("EIGEN_GPU_SYNC_LAUNCHES", "1", 1);
    const OwnStream own;
    const OnGpu x(own.gpu, vectorOf<float>({1}));
    const Graph captured(own.gpu, [&] { x.map().device(own.gpu) = x + x; });
    LAUNCH_GPU_KERNEL(writeTo, 1, 1, 0, own.gpu, illegalAddress());
    std::_Exit(0);
  };
  EXPECT_DEATH(fault(), orRocmsReport("killed the GPU context.*last +writeTo"));
}

TEST_F(ProcessDeathTest, ProcessExitsCleanlyWithStaticDevices) {
  const auto exitWithStatics = [] {
    static std::unique_ptr<Eigen::GpuStreamDevice> outlives_the_runtime;
    static const Eigen::GpuStreamDevice stream;
    outlives_the_runtime = std::make_unique<Eigen::GpuStreamDevice>();
    const bool allocated = stream.scratchpad() != nullptr && outlives_the_runtime->semaphore() != nullptr;
    expectDeviceWorks(Eigen::GpuDevice(&stream));
    std::exit(allocated ? 0 : 1);
  };
  EXPECT_EXIT(exitWithStatics(), testing::ExitedWithCode(0), "^$");
}

__global__ void failOnce(int value) { EIGEN_GPU_ASSERT(value == 0, value); }

TEST_F(ProcessDeathTest, NewDeviceWorksAfterAReset) {
  const auto useTwice = [] {
    printReports();
    for (const int round : {1, 2}) {
      {
        const OwnStream own;
        const OnGpu x(own.gpu, vectorOf<float>({1, 2}));
        std::fprintf(stderr, "sum %g\n", scalarOf(own.gpu, (x + x).eval().sum()));
        LAUNCH_GPU_KERNEL(failOnce, 1, 1, 0, own.gpu, round);
        own.gpu.synchronize();
      }
      cudaDeviceReset();
    }
    std::exit(0);
  };
  EXPECT_EXIT(useTwice(), testing::ExitedWithCode(0),
              "^sum 6\n[^\n]*assertion.*value = 1.*sum 6\n[^\n]*assertion.*value = 2");
}

#if defined(__CUDACC__) && !EIGEN_GPU_WITH_HIP
// CUDA frees no pool at a reset, so one that was forgotten there would keep its memory for good.
TEST_F(ProcessDeathTest, TemporariesAfterAResetReuseThePool) {
  const auto poolAfterUse = [] {
    const OwnStream own;
    own.gpu.deallocate_temp(own.gpu.allocate_temp(1 << 20));
    own.gpu.synchronize();
    return Eigen::internal::gpu::deviceStateAt(0)->pool();
  };
  const auto compare = [&] {
    const auto before = poolAfterUse();
    cudaDeviceReset();
    std::exit(poolAfterUse() == before ? 0 : 1);
  };
  EXPECT_EXIT(compare(), testing::ExitedWithCode(0), "^$");
}
#endif

TEST_F(ProcessDeathTest, EnvironmentSilencesAssertionsButGatherStaysInBounds) {
  const auto silenced = [] {
    setenv("EIGEN_GPU_DEVICE_ASSERTS", "0", 1);
    const OwnStream own;
    const OnGpu x(own.gpu, vectorOf<float>({1, 2}));
    const OnGpu indices(own.gpu, vectorOf<int>({1, 1 << 30}));
    std::exit(scalarOf(own.gpu, Eigen::contrib::gather(x, indices, 0).sum()) == 2 ? 0 : 1);
  };
  EXPECT_EXIT(silenced(), testing::ExitedWithCode(0), "^$");
}

// A framework's stream, which asks nothing of the runtime until it is used.
class BareStream : public Eigen::StreamInterface {
 public:
  explicit BareStream(cudaStream_t handle) : handle_(handle) {
    EXPECT_EQ(gpuGetDeviceProperties(&properties_, 0), gpuSuccess);
  }
  const cudaStream_t& stream() const override { return handle_; }
  const gpuDeviceProp_t& deviceProperties() const override { return properties_; }
  void* allocate(std::size_t /*bytes*/) const override { return nullptr; }
  void deallocate(void* /*buffer*/) const override {}
  void* scratchpad() const override { return nullptr; }
  unsigned* semaphore() const override { return nullptr; }

 private:
  cudaStream_t handle_;
  gpuDeviceProp_t properties_{};
};

TEST_F(ProcessDeathTest, FirstUseOfTheLibraryMayBeInsideACapture) {
  const auto captureFirst = [] {
    cudaStream_t handle = nullptr;
    cudaStreamCreate(&handle);
    const BareStream stream(handle);
    const Eigen::GpuDevice gpu(&stream);
    Graph(gpu, [&] { LAUNCH_GPU_KERNEL(failOnce, 1, 1, 0, gpu, 3); }).replay();
    gpu.synchronize();
  };
  EXPECT_DEATH(captureFirst(), "^Eigen GPU error: device assertion failed.*value = 3");
}

TEST_F(Errors, AllocatorThatReturnsNullIsReported) {
  const BareStream bare(handle);
  const OnGpu x(gpu, vectorOf<float>({1, 2}));
  x.map().device(Eigen::GpuDevice(&bare)) = (x + x).eval() + x;
  const GpuError error = takeReport();
  EXPECT_EQ(error.code(), cudaErrorMemoryAllocation);
  EXPECT_THAT(error.what(), HasSubstr("could not allocate 8 bytes"));
  EXPECT_THAT(x.values(), testing::ElementsAre(1, 2));
}

}  // namespace
}  // namespace test
