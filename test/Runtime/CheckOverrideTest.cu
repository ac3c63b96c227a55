// A user's test: it overrides the macro with a recorder that returns nothing, and uses only public names.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <stdexcept>
#include <string>
#include <vector>

void record(int status, const char* text, const char* file, int line);

#define EIGEN_GPU_RUNTIME_CHECK(expr) record((expr), #expr, __FILE__, __LINE__)
#define EIGEN_USE_GPU
#include <contrib/Eigen/Tensor>

#if defined(EIGEN_USE_HIP)
#define VENDOR(name) hip##name
#else
#define VENDOR(name) cuda##name
#endif

namespace {

using testing::AnyOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;
using Vector = Eigen::TensorMap<Eigen::Tensor<float, 1>>;

struct Seen {
  int status;
  std::string text;
  std::string file;
  int line;
  Eigen::GpuError details;
};

std::vector<Seen> seen;
int checks = 0;
bool throws = false;

__global__ void setToSeven(int* out) { *out = 7; }
__global__ void assertBelow(int value, int limit) { EIGEN_GPU_ASSERT(value < limit, value, limit); }

// The parameter says whether the override throws.
class CheckOverride : public testing::TestWithParam<bool> {
 protected:
  CheckOverride() { throws = GetParam(); }
  ~CheckOverride() override {
    gpu.deallocate(memory);
    EXPECT_TRUE(seen.empty());
    seen.clear();
  }

  template <typename Action>
  Seen onlyFailureOf(const Action& action) {
    bool threw = false;
    try {
      action();
    } catch (const std::logic_error&) {
      threw = true;
    }
    EXPECT_EQ(threw, throws);
    EXPECT_EQ(seen.size(), 1U);
    Seen failure = seen.empty() ? Seen{} : seen.front();
    seen.clear();
    expectGoodSumIsSilent();
    return failure;
  }

  void expectGoodSumIsSilent() {
    const float values[] = {1, 2, 3};
    float sum = 0;
    gpu.memcpyHostToDevice(memory, values, sizeof values);
    Eigen::TensorMap<Eigen::Tensor<float, 0>>(memory + 3).device(gpu) = Vector(memory, 3).sum();
    gpu.memcpyDeviceToHost(&sum, memory + 3, sizeof sum);
    gpu.synchronize();
    EXPECT_EQ(sum, 6);
    EXPECT_TRUE(seen.empty());
  }

  Eigen::GpuStreamDevice stream;
  Eigen::GpuDevice gpu{&stream};
  float* memory = static_cast<float*>(gpu.allocate(8 * sizeof(float)));
};

INSTANTIATE_TEST_SUITE_P(, CheckOverride, testing::Bool(),
                         [](const auto& test) { return test.param ? "Throwing" : "Recording"; });

TEST_P(CheckOverride, GoodLaunchIsCheckedAndSilent) {
  const int before = checks;
  LAUNCH_GPU_KERNEL(setToSeven, 1, 1, 0, gpu, reinterpret_cast<int*>(memory));
  EXPECT_GT(checks, before);
  int value = 0;
  gpu.memcpyDeviceToHost(&value, memory, sizeof value);
  gpu.synchronize();
  EXPECT_EQ(value, 7);
}

TEST_P(CheckOverride, OversizeBlockIsOneErrorInGpuRuntime) {
  const int threads = 2 * gpu.maxGpuThreadsPerBlock();
  const Seen failure = onlyFailureOf([&] { LAUNCH_GPU_KERNEL(setToSeven, 1, threads, 0, gpu, nullptr); });
  EXPECT_THAT(failure.status, AnyOf(VENDOR(ErrorInvalidValue), VENDOR(ErrorInvalidConfiguration)));
  EXPECT_EQ(failure.text, "gpuGetLastError()");
  EXPECT_THAT(failure.file, EndsWith("GpuRuntime.h"));
  EXPECT_EQ(failure.details.kernel(), "setToSeven");
  EXPECT_EQ(failure.details.block().x, static_cast<unsigned>(threads));
}

TEST_P(CheckOverride, CopyFromNullIsOneErrorInTensorDeviceGpu) {
  int value = 0;
  const Seen failure = onlyFailureOf([&] { gpu.memcpyDeviceToHost(&value, nullptr, 4); });
  EXPECT_EQ(failure.status, VENDOR(ErrorInvalidValue));
  EXPECT_THAT(failure.text, StartsWith("gpuMemcpyAsync("));
  EXPECT_THAT(failure.file, EndsWith("TensorDeviceGpu.h"));
  EXPECT_EQ(failure.details.code(), VENDOR(ErrorInvalidValue));
  EXPECT_EQ(failure.details.line(), failure.line);
}

TEST_P(CheckOverride, MismatchedShapesArrive) {
  const Seen failure =
      onlyFailureOf([&] { Vector(memory, 3).device(gpu) = Vector(memory, 3) + Vector(memory + 4, 2); });
  EXPECT_EQ(failure.status, VENDOR(ErrorInvalidValue));
  EXPECT_THAT(failure.details.what(), HasSubstr("(3) and (2)"));
}

TEST_P(CheckOverride, DeviceAssertionArrives) {
  LAUNCH_GPU_KERNEL(assertBelow, 1, 1, 0, gpu, 5, 4);
  const Seen failure = onlyFailureOf([&] { gpu.synchronize(); });
  EXPECT_EQ(failure.status, VENDOR(ErrorAssert));
  EXPECT_THAT(failure.details.what(), HasSubstr("value = 5, limit = 4"));
}

TEST_P(CheckOverride, UsersOwnCheckOfAGpuCallIsNotBlamedOnTheNextLaunch) {
  const Seen failure = onlyFailureOf([] { EIGEN_GPU_RUNTIME_CHECK(gpuSetDevice(1000)); });
  EXPECT_EQ(failure.details.code(), VENDOR(ErrorInvalidDevice));
}

// In a fresh process, from which every runtime is told to hide its GPUs.
TEST(NoGpuDeathTest, MakingADeviceGivesOneReportThatSaysSo) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto makeDevice = [] {
    throws = false;
    setenv("CUDA_VISIBLE_DEVICES", "-1", 1);
    setenv("HIP_VISIBLE_DEVICES", "-1", 1);
    setenv("EIGEN_GPU_EMULATOR_DEVICES", "0", 1);
    {
      const Eigen::GpuStreamDevice stream;
      const Eigen::GpuDevice gpu(&stream);
    }
    for (const Seen& failure : seen) std::fprintf(stderr, "%s\n", failure.details.what());
    std::exit(static_cast<int>(seen.size()));
  };
  EXPECT_EXIT(makeDevice(), testing::ExitedWithCode(1),
              "Error(NoDevice|InsufficientDriver).*no usable GPU and driver were found");
}

}  // namespace

void record(int status, const char* text, const char* file, int line) {
  ++checks;
  if (status == VENDOR(Success)) return;
  seen.push_back({status, text, file, line, Eigen::lastGpuError()});
  if (throws) throw std::logic_error(text);
}
