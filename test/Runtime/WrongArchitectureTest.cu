// Built only for an architecture that the GPU cannot run.
#include <test/support/Tensors.h>

namespace test {

using WrongArchitecture = GpuTest;

TEST_F(WrongArchitecture, IsOneReportThatSaysHowToBuild) {
  OnGpu x(gpu, filled(list(1 << 20), 1.f));
  scalarOf(gpu, x.sum());
  const std::string architecture = std::to_string(10 * gpu.majorDeviceVersion() + gpu.minorDeviceVersion());
  EXPECT_THAT(takeReport().what(),
              testing::AllOf(HasSubstr("no code for the"), HasSubstr("-arch=sm_" + architecture + ", or")));
  EXPECT_EQ(x.download()(0), 1);
}

}  // namespace test
