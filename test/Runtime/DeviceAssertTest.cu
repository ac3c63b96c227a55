#include <test/support/Tensors.h>

#include <thread>

#include "AssertElsewhere.h"

namespace test {
namespace {

using DeviceAssert = GpuTest;

__global__ void requireZero(int value) { EIGEN_GPU_ASSERT(value == 0, value); }

template <typename A, typename B>
__host__ __device__ bool isSmall(int x) {
  return x < static_cast<int>(sizeof(A) + sizeof(B));
}

__global__ void assertForms(int form, int n, int* evaluations) {
  const bool a = n == 1;
  const bool b = n == 2;
  bool held = false;
  if (form == 0) held = EIGEN_GPU_ASSERT(n < 4);
  if (form == 1) held = EIGEN_GPU_ASSERT(a || b, a, b);
  if (form == 2) held = EIGEN_GPU_ASSERT(isSmall<char, short>(n), n, isSmall<int, int>(n));
  if (form == 3) held = EIGEN_GPU_ASSERT(++evaluations[0] * n & 2, n);
  evaluations[1] = held ? 1 : 0;
}

TEST_F(DeviceAssert, FiresExactlyWhenItsConditionIsFalse) {
  const std::pair<const char*, const char*> texts[] = {
      {"n < 4", ""},
      {"a || b", "a = false, b = false"},
      {"isSmall<char, short>(n)", "n = 4, isSmall<int, int>(n) = true"},
      {"++evaluations[0] * n & 2", "n = 4"}};
  for (int form = 0; form < 4; ++form) {
    for (const int n : {2, 4}) {
      OnGpu counts(gpu, vectorOf<int>({0, -1}));
      LAUNCH_GPU_KERNEL(assertForms, 1, 1, 0, gpu, form, n, counts.data());
      EXPECT_THAT(counts.values(), testing::ElementsAre(form == 3 ? 1 : 0, n == 2 ? 1 : 0));
      if (n == 2) {
        EXPECT_TRUE(takeReports().empty());
        continue;
      }
      const GpuError error = takeReport();
      EXPECT_EQ(error.condition(), texts[form].first);
      EXPECT_EQ(valuesOf(error), texts[form].second);
    }
  }
}

enum class Colour { Red, Green };

__global__ void assertWithEveryKind() {
  const std::int8_t small = -3;
  const std::uint64_t large = ~std::uint64_t{0};
  const float single = 0.1f;
  const double precise = 1.0 / 3;
  const Eigen::half narrow(1.5f);
  const std::complex<float> z(1, -2);
  const int* pointer = nullptr;
  EIGEN_GPU_ASSERT(small > 0, small, large, single, precise, narrow, z, pointer, Colour::Green);
}

TEST_F(DeviceAssert, PrintsEachKindOfValue) {
  LAUNCH_GPU_KERNEL(assertWithEveryKind, 1, 1, 0, gpu);
  gpu.synchronize();
  EXPECT_EQ(valuesOf(takeReport()),
            "small = -3, large = 18446744073709551615, single = 0.1, precise = 0.3333333333333333, narrow = 1.5, "
            "z = (1, -2), pointer = 0x0, Colour::Green = 1");
}

__device__ __noinline__ int elementOrMinusOne(const int* data, int i, int n) {
  EIGEN_GPU_ASSERT_OR_RETURN_VALUE(-1, i < n, i, n);
  return data[i];
}

__global__ void copyGuarded(const int* from, int n, int* to, int room) {
  const int i = static_cast<int>(threadIdx.x);
  EIGEN_GPU_ASSERT_OR_RETURN(i < room, i, room);
  to[i] = elementOrMinusOne(from, i, n);
}

TEST_F(DeviceAssert, ReturningFormsGuardWhatFollows) {
  OnGpu from(gpu, vectorOf<int>({7, 8}));
  OnGpu<int, 1> to(gpu, list(3));
  LAUNCH_GPU_KERNEL(copyGuarded, 1, 4, 0, gpu, from.data(), 2, to.data(), 3);
  EXPECT_THAT(to.values(), testing::ElementsAre(7, 8, -1));
  const GpuError error = takeReport();
  EXPECT_EQ(error.failures(), 2U);
  EXPECT_THAT(error.what(), testing::AllOf(HasSubstr("i = 2, n = 2"), HasSubstr("i = 3, room = 3")));
}

constexpr int kReducerLine = __LINE__ + 5;
template <typename T>
struct SumOfPositives {
  __host__ __device__ T initialize() const { return 0; }
  __host__ __device__ void reduce(T value, T* sum) const {
    EIGEN_GPU_ASSERT_OR_RETURN(value > 0, value);
    *sum += value;
  }
  __host__ __device__ T finalize(T sum) const {
    EIGEN_GPU_ASSERT_OR_RETURN_VALUE(T(0), sum < 100, sum);
    return sum;
  }
};

TEST_F(DeviceAssert, AMillionFailuresInAReductionAreOneReport) {
  const Index rows = kEmulated ? 1 << 12 : 1 << 20;  // a thread each
  const OnGpu x(gpu, filled(list(rows, 16), -2.f));
  evaluate(gpu, x.reduce(list(1), SumOfPositives<float>()), list(rows));
  const GpuError error = takeReport();
  EXPECT_EQ(error.code(), cudaErrorAssert);
  EXPECT_EQ(error.kind(), GpuErrorKind::Assertion);
  EXPECT_EQ(error.condition(), "value > 0");
  EXPECT_EQ(valuesOf(error), "value = -2");
  EXPECT_THAT(error.kernel(), testing::StartsWith("reduce"));
  EXPECT_THAT(__FILE__, testing::EndsWith(error.file()));
  EXPECT_EQ(error.function(), "reduce");
  EXPECT_EQ(error.line(), kReducerLine);
  EXPECT_EQ(error.failures(), static_cast<std::uint64_t>(16 * rows));
  expectDeviceWorks(gpu);
}

TEST_F(DeviceAssert, ValueReturningMemberOfAReducerCanAssert) {
  const OnGpu x(gpu, vectorOf<float>({60, 70}));
  EXPECT_EQ(scalarOf(gpu, x.reduce(list(0), SumOfPositives<float>())), 0);
  const GpuError error = takeReport();
  EXPECT_EQ(valuesOf(error), "sum = 130");
  EXPECT_EQ(error.function(), "finalize");
}

TEST_F(DeviceAssert, NamesTheThreadAndTheLaunch) {
  const int line = __LINE__ + 1;
  LAUNCH_GPU_KERNEL(requireZero, 2, 3, 0, gpu, 9);
  gpu.synchronize();
  const GpuError error = takeReport();
  EXPECT_EQ(error.launchLine(), line);
  EXPECT_EQ(error.grid().x, 2U);
  EXPECT_EQ(error.block().x, 3U);
  EXPECT_THAT(error.what(), testing::ContainsRegex("requireZero, block .[01], 0, 0., thread .[012], 0, 0.; 5 more"));
}

TEST_F(DeviceAssert, SurfacesOnceAtOk) {
  LAUNCH_GPU_KERNEL(requireZero, 1, 1, 0, gpu, 1);
  ASSERT_EQ(cudaStreamSynchronize(handle), cudaSuccess);
  EXPECT_FALSE(gpu.ok());
  EXPECT_EQ(valuesOf(takeReport()), "value = 1");
  EXPECT_TRUE(gpu.ok());
}

TEST_F(DeviceAssert, EarliestOfTwoKernelsLeadsTheReport) {
  LAUNCH_GPU_KERNEL(requireZero, 1, 1, 0, gpu, 1);
  failInOtherUnit(gpu, 2);
  gpu.synchronize();
  const GpuError error = takeReport();
  EXPECT_EQ(valuesOf(error), "value = 1");
  EXPECT_THAT(error.what(), HasSubstr("elsewhere = 2"));
}

TEST_F(DeviceAssert, TwoStreamsEachGetTheirOwn) {
  const OwnStream other;
  const OwnStream innocent;
  const auto launch = [](const Eigen::GpuDevice& device, int value) {
    LAUNCH_GPU_KERNEL(requireZero, 1, 1, 0, device, value);
  };
  launch(gpu, 1);
  launch(other.gpu, 2);
  launch(innocent.gpu, 0);
  ASSERT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  innocent.gpu.synchronize();
  EXPECT_TRUE(takeReports().empty());
  other.gpu.synchronize();
  EXPECT_EQ(valuesOf(takeReport()), "value = 2");
  gpu.synchronize();
  EXPECT_EQ(valuesOf(takeReport()), "value = 1");
}

TEST_F(DeviceAssert, HostThreadsEachGetTheirOwn) {
  constexpr int kThreads = 4;
  constexpr int kRounds = 25;
  std::vector<std::thread> threads;
  threads.reserve(kThreads);
  for (int t = 0; t < kThreads; ++t) {
    threads.emplace_back([t] {
      const OwnStream own;
      for (int value = 1000 * t + 1; value <= 1000 * t + kRounds; ++value) {
        LAUNCH_GPU_KERNEL(requireZero, 2, 32, 0, own.gpu, value);
        own.gpu.synchronize();
        EXPECT_EQ(valuesOf(Eigen::lastGpuError()), "value = " + std::to_string(value));
        EXPECT_EQ(Eigen::lastGpuError().failures(), 64U);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(takeReports().size(), std::size_t{kThreads} * kRounds);
}

TEST_F(DeviceAssert, OtherUnitsAndSharedLibrariesEachGetTheirOwn) {
  const OwnStream other;
  failInOtherUnit(gpu, 1);
  failInSharedLibrary(other.gpu, 2);
  ASSERT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  gpu.synchronize();
  EXPECT_EQ(valuesOf(takeReport()), "elsewhere = 1");
  other.gpu.synchronize();
  EXPECT_EQ(valuesOf(takeReport()), "elsewhere = 2");
}

TEST_F(DeviceAssert, EachReplayOfAGraphReportsAgain) {
  const OwnStream other;
  const Graph graph(gpu, [&] { LAUNCH_GPU_KERNEL(requireZero, 1, 2, 0, gpu, 5); });
  gpu.synchronize();
  EXPECT_TRUE(takeReports().empty());
  for (int replay = 0; replay < 3; ++replay) {
    graph.replay();
    ASSERT_EQ(cudaDeviceSynchronize(), cudaSuccess);
    other.gpu.synchronize();
    EXPECT_TRUE(takeReports().empty());
    gpu.synchronize();
    const GpuError error = takeReport();
    EXPECT_EQ(error.kernel(), "requireZero");
    EXPECT_EQ(error.failures(), 2U);
  }
}

TEST_F(DeviceAssert, KernelWithAnySharedSizeReportsToItsOwnDevice) {
  const OwnStream other;
  for (const int shared_bytes : {1, 400, 4096, 48 << 10, gpu.sharedMemPerBlock()}) {
    LAUNCH_GPU_KERNEL(requireZero, 1, 1, shared_bytes, gpu, shared_bytes);
    ASSERT_EQ(cudaDeviceSynchronize(), cudaSuccess);
    other.gpu.synchronize();
    EXPECT_TRUE(takeReports().empty());
    gpu.synchronize();
    EXPECT_EQ(takeReport().kernel(), "requireZero");
  }
}

__global__ void fillStaticShared(int* out) {
  constexpr unsigned kCount = ((kRocm != 0 ? 64 : 48) << 10) / sizeof(int);
  __shared__ int all[kCount];
  all[kCount - 1 - threadIdx.x] = *out;
  __syncthreads();
  EIGEN_GPU_ASSERT(all[kCount - blockDim.x] == 0);
}

TEST_F(DeviceAssert, KernelThatUsesAllItsSharedMemoryLaunchesAndIsCaptured) {
  OnGpu one(gpu, vectorOf<int>({1}));
  const auto launch = [&] { EXPECT_TRUE(LAUNCH_GPU_KERNEL(fillStaticShared, 1, 1, 0, gpu, one.data())); };
  Graph(gpu, launch).replay();
  gpu.synchronize();
  EXPECT_EQ(takeReport().kernel(), "fillStaticShared");
  launch();
  gpu.synchronize();
  EXPECT_EQ(takeReport().kernel(), "fillStaticShared");
}

TEST_F(DeviceAssert, FailureOfADeviceThatIsGoneIsStillReported) {
  for (const bool finished : {true, false}) {
    {
      const Eigen::GpuStreamDevice brief(&handle);
      LAUNCH_GPU_KERNEL(requireZero, 1, 1, 0, Eigen::GpuDevice(&brief), 4);
      if (finished) {
        ASSERT_EQ(cudaStreamSynchronize(handle), cudaSuccess);
      }
    }
    if (!finished) gpu.synchronize();
    EXPECT_EQ(takeReport().kernel(), "requireZero");
  }
}

TEST_F(DeviceAssert, SlotsOfFormerDevicesAreUsedAgain) {
  for (int i = 0; i < 1200; ++i) {
    const Eigen::GpuStreamDevice brief(&handle);
    LAUNCH_GPU_KERNEL(requireZero, 1, 1, 0, Eigen::GpuDevice(&brief), 0);
  }
  failInOtherUnit(gpu, 1);
  gpu.synchronize();
  EXPECT_EQ(takeReport().kernel(), "failElsewhere");
}

#if !defined(EIGEN_GPU_EMULATOR)
TEST_F(DeviceAssert, KernelLaunchedWithoutTheMacroIsReportedToo) {
  requireZero<<<1, 1, 0, handle>>>(6);
  gpu.synchronize();
  EXPECT_EQ(valuesOf(takeReport()), "value = 6");
}
#endif

TEST_F(DeviceAssert, OnTheHostItReportsAtOnce) {
  const int n = 7;
  EXPECT_FALSE(EIGEN_GPU_ASSERT(n < 4, n));
  EXPECT_EQ(valuesOf(takeReport()), "n = 7");
}

}  // namespace
}  // namespace test
