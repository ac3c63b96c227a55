// The table of EIGEN_GPU_PROFILE. Times vary, so only their order is held, between a long kernel and short ones.
#include <test/support/DeathTest.h>
#include <test/support/Tensors.h>

namespace test {
namespace {

__global__ void spin(unsigned long long ticks) {
  const unsigned long long start = Eigen::internal::gpu::clockTicks();
  while (Eigen::internal::gpu::clockTicks() - start < ticks) continue;
}

constexpr int kFirstLine = __LINE__ + 6;
[[noreturn]] void runProfiled(const char* setting) {
  setenv("EIGEN_GPU_PROFILE", setting, 1);
  const OwnStream own;
  OnGpu x(own.gpu, filled(list(50), 2.f));
  OnGpu<float, 0> total(own.gpu, list());
  const Graph graph(own.gpu, [&] { total.device(own.gpu) = x.square().eval().sum(); });
  for (int i = 0; i < 3; ++i) LAUNCH_GPU_KERNEL(spin, 1, 1, 0, own.gpu, 300000000ULL);
  for (int i = 0; i < 5; ++i) graph.replay();
  std::exit(0);
}

using ProfileDeathTest = ProcessDeathTest;

TEST_F(ProfileDeathTest, ListsStatementsSlowestFirstWithTheirReplays) {
  const auto row = [](const char* calls, const char* kernels_and_bytes, int line) {
    return std::string(" *[0-9.]+ +[0-9.]+% +") + calls + " +[0-9.]+ +" + kernels_and_bytes +
           " +[-0-9%]+ +[^\n]*ProfileTest.cu:" + std::to_string(line) + ", in [^\n]*\n";
  };
  EXPECT_EXIT(runProfiled("1"), testing::ExitedWithCode(0),
              "^Eigen GPU profile: [0-9.]+ ms in 2 statements\n[^\n]*statement\n" + row("3", "1 +0", kFirstLine + 1) +
                  row("5", "2 +200", kFirstLine) + "$");
  EXPECT_EXIT(runProfiled("0"), testing::ExitedWithCode(0), "^$");
}

}  // namespace
}  // namespace test
