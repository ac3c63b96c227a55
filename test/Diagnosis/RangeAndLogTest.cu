// What profilers and the log of plans are told. The profiler's two calls are recorded here in place of its library's.
#include <string>
#include <vector>

namespace test {

inline std::vector<std::string>& profilerCalls() {
  static std::vector<std::string> calls;
  return calls;
}

}  // namespace test

#define NVTX_VERSION 3
#define ROCTX_VERSION_MAJOR 4
inline void nvtxRangePushA(const char* name) { test::profilerCalls().emplace_back(name); }
inline void nvtxRangePop() { test::profilerCalls().emplace_back("end"); }
inline void roctxRangePushA(const char* name) { nvtxRangePushA(name); }
inline void roctxRangePop() { nvtxRangePop(); }

#define EIGEN_GPU_NVTX
#include <test/support/Tensors.h>

namespace test {
namespace {

using testing::ElementsAre;
using Profiler = GpuTest;

TEST_F(Profiler, GetsARangeNamedForEachAssignmentThatEndsAfterAThrowToo) {
  OnGpu x(gpu, filled(list(2, 3), 2.f));
  profilerCalls().clear();
  x.device(gpu) = x.square().sqrt() + x.square();
  x.device(gpu) = x.map();
  EXPECT_THAT(profilerCalls(), ElementsAre("sum sqrt square -> (2, 3)", "end", "assign -> (2, 3)", "end"));

  profilerCalls().clear();
  const auto recorder = Eigen::setGpuErrorHandler([](const GpuError& error) { throw error; });
  EXPECT_THROW(x.device(gpu) = decltype(x.map())(nullptr, 2, 3), GpuError);
  Eigen::setGpuErrorHandler(recorder);
  EXPECT_THAT(profilerCalls(), ElementsAre("assign -> (2, 3)", "end"));
}

TEST_F(Profiler, GetsARangeForEachScope) {
  profilerCalls().clear();
  { const Eigen::contrib::GpuScope outer("model"), inner("layer 3"); }
  EXPECT_THAT(profilerCalls(), ElementsAre("model", "layer 3", "end", "end"));
}

TEST(AssignmentName, ListsTheOperationsThatAUserWrote) {
  const Host<float, 2> x(2, 3);
  const auto nameOf = [&](const auto& expr) {
    using namespace Eigen::internal::gpu;
    return nameOfAssignment(typeNameOf<std::decay_t<decltype(expr)>>(), "...");
  };
  EXPECT_EQ(nameOf(x.abs().maximum(list(1)).eval().reshape(list(2, 1)).broadcast(list(1, 3))),
            "broadcasting max abs -> ...");
  EXPECT_EQ(nameOf(Eigen::contrib::softmax(x, 1)), "softmax spread logsumexp -> ...");
}

TEST(PlanLogDeathTest, ListsKernelsAndTemporariesOnlyWhenAsked) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto sumWith = [](const char* setting) {
    setenv("EIGEN_GPU_LOG_PLANS", setting, 1);
    const OwnStream own;
    const OnGpu x(own.gpu, filled(list(50), 2.f));
    std::exit(scalarOf(own.gpu, x.square().eval().sum()) == 200 ? 0 : 1);
  };
  EXPECT_EXIT(sumWith("1"), testing::ExitedWithCode(0),
              "^Eigen GPU plan: sum square -> \\(\\): 2 kernels, 1 temporary, 200 temporary bytes\n"
              "  a temporary of 200 bytes\n"
              "  1\\. elementwise: 50 elements, [^\n]*\n"
              "  2\\. reduce a small tensor: 1 outputs, [^\n]*\n$");
  EXPECT_EXIT(sumWith("0"), testing::ExitedWithCode(0), "^$");
}

}  // namespace
}  // namespace test
