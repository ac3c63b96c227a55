// A failed assertion is reported at any kind of wait, to its own device, and at the latest when the process ends.
#include <test/support/DeathTest.h>
#include <test/support/Delay.h>
#include <test/support/Tensors.h>

namespace test {
namespace {

__global__ void failUnlessZero(int value) { EIGEN_GPU_ASSERT(value == 0, value); }

void failLater(const Eigen::GpuDevice& gpu) {
  delay(gpu);
  LAUNCH_GPU_KERNEL(failUnlessZero, 1, 1, 0, gpu, 7);
}

using Waits = GpuTest;

TEST_F(Waits, OfEveryKindReportAFailedAssertion) {
  const OnGpu table(gpu, vectorOf<float>({1, 2, 3, 4}));
  const OnGpu index(gpu, vectorOf<int>({99}));
  const OnGpu<float, 1> picked(gpu, list(1));
  Eigen::contrib::GpuEvent event;
  const OwnStream follower;
  const std::function<void()> waits[] = {
      [&] { event.synchronize(); },
      [&] {
        while (!event.ready()) continue;
      },
      [&] { event.enqueueWait(follower.gpu), follower.gpu.synchronize(); },
      [&] { EIGEN_GPU_RUNTIME_CHECK(gpuStreamSynchronize(handle)); },
      [&] { EIGEN_GPU_RUNTIME_CHECK(gpuDeviceSynchronize()); },
  };
  for (const auto& wait : waits) {
    picked.map().device(gpu) = Eigen::contrib::gather(table.map(), index.map(), 0);
    event.record(gpu);
    wait();
    EXPECT_THAT(valuesOf(takeReport()), HasSubstr("99"));
  }
}

TEST_F(Waits, ForATensorReportTheStreamThatWroteIt) {
  const OwnStream other;
  Eigen::contrib::GpuTensor<float, 1> x(gpu, 2);
  x.device(other.gpu) = Eigen::contrib::checkFinite(x.constant(1) / 0.f);
  x.toHost();
  EXPECT_EQ(takeReport().kind(), GpuErrorKind::Assertion);
}

TEST_F(Waits, EachOfManyDevicesGetsItsOwnReport) {
  constexpr int kDevices = 700;
  std::vector<std::unique_ptr<OwnStream>> devices(kDevices);
  for (int i = 0; i < kDevices; ++i) {
    devices[i] = std::make_unique<OwnStream>();
    LAUNCH_GPU_KERNEL(failUnlessZero, 1, 1, 0, devices[i]->gpu, i % 7 == 0 ? i : 0);
  }
  ASSERT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  for (int i = kDevices - 1; i > 0; --i) {
    devices[i]->gpu.synchronize();
    if (i % 7 == 0) {
      ASSERT_EQ(valuesOf(takeReport()), "value = " + std::to_string(i));
    }
    ASSERT_THAT(takeReports(), testing::IsEmpty()) << i;
  }
}

enum class Ending { Destroyed, Leaked, Alive };

class ExitDeathTest : public ProcessDeathTest, public testing::WithParamInterface<std::tuple<Ending, bool>> {};
INSTANTIATE_TEST_SUITE_P(WithAndWithoutThrowing, ExitDeathTest,
                         testing::Combine(testing::Values(Ending::Destroyed, Ending::Leaked, Ending::Alive),
                                          testing::Bool()));

bool isFailure(int status) { return status != 0; }

TEST_P(ExitDeathTest, AnAssertionThatNobodyWaitedForFailsTheProcess) {
  const auto program = [](Ending ending, bool throws) {
    if (throws) Eigen::setGpuErrorHandler([](const GpuError& error) { throw error; });
    static auto* const device = new Eigen::GpuStreamDevice;
    static const Eigen::contrib::GpuStream lasting;
    failLater(Eigen::GpuDevice(ending == Ending::Alive ? &lasting : device));
    if (ending == Ending::Destroyed) delete device;
    std::exit(0);
  };
  EXPECT_EXIT(std::apply(program, GetParam()), isFailure, "value == 0.*value = 7");
}

#if defined(EIGEN_GPU_EMULATOR)
TEST_F(ProcessDeathTest, AGpuThatCannotRegisterHostMemoryComputesAndReports) {
  const auto program = [] {
    setenv("EIGEN_GPU_EMULATOR_HOST_REGISTER", "0", 1);
    char page[64];
    if (cudaHostRegister(page, sizeof page, cudaHostRegisterMapped) == cudaSuccess) std::_Exit(0);
    cudaGetLastError();
    const OwnStream own;
    const OnGpu x(own.gpu, vectorOf<int>({3, 4}));
    LAUNCH_GPU_KERNEL(failUnlessZero, 1, 1, 0, own.gpu, scalarOf(own.gpu, x.sum()));
    own.gpu.synchronize();
  };
  EXPECT_DEATH(program(), "value == 0.*value = 7");
}
#else
TEST_F(ProcessDeathTest, AnAssertionBeforeAnyDeviceEndsItsKernel) {
  const auto program = [] {
    failUnlessZero<<<1, 1>>>(7);
    EIGEN_GPU_RUNTIME_CHECK(gpuDeviceSynchronize());
  };
  EXPECT_DEATH(program(), kRocm != 0 ? "" : "value == 0");
}
#endif

}  // namespace
}  // namespace test
