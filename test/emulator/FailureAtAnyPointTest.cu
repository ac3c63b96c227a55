// Fails each runtime call of each kind of operation in turn, and watches that every call is made inside the macro.
void observedCheck(int status);
extern int checks_in_progress;
#define EIGEN_GPU_RUNTIME_CHECK(expr) observedCheck([&] { return CountedCheck(), (expr); }())

struct CountedCheck {
  CountedCheck() { ++checks_in_progress; }
  CountedCheck(const CountedCheck&) = delete;
  CountedCheck& operator=(const CountedCheck&) = delete;
  ~CountedCheck() { --checks_in_progress; }
};

#include <test/support/Tensors.h>

int checks_in_progress = 0;

void observedCheck(int status) {
  if (status != cudaSuccess) Eigen::internal::gpu::callHandler(Eigen::lastGpuError());
}

namespace test {
namespace {

namespace emulator = Eigen::emulator;
using Matrix = Eigen::TensorMap<Host<float, 2>>;
using Vector = Eigen::TensorMap<Host<float, 1>>;

constexpr Index kRows = 2;
constexpr Index kColumns = 16501;  // long enough to be split

__global__ void assertPositive(float value) { EIGEN_GPU_ASSERT(value > 0, value); }

struct RowSums {
  Eigen::DSizes<Index, 2> dimensions(const Matrix& /*x*/) const { return Eigen::DSizes<Index, 2>(kRows, 1); }
  void eval(const Matrix& x, Matrix& sums, const Eigen::GpuDevice& gpu) const {
    sums.chip(0, 1).device(gpu) = x.sum(list(1));
  }
};

struct Operation {
  const char* name;
  void (*run)(const Eigen::GpuDevice& gpu, Matrix x, Vector y);
  float result;  // in y, where x is all ones and y was zero
};

const Operation kOperations[] = {
    {"Elementwise", [](const auto& gpu, Matrix x, Vector y) { y.device(gpu) = x.chip(0, 1) * 2.f; }, 2},
    {"SplitReduction", [](const auto& gpu, Matrix x, Vector y) { y.device(gpu) = x.sum(list(1)); }, kColumns},
    {"NestedReductions",
     [](const auto& gpu, Matrix x, Vector y) { y.device(gpu) = x.sum(list(1)) - (x + x).eval().sum(list(1)); },
     -kColumns},
    {"Aliased", [](const auto& gpu, Matrix, Vector y) { y.device(gpu) = y.shuffle(list(0)) + 1.f; }, 1},
    {"CheckedGather",
     [](const auto& gpu, Matrix x, Vector y) {
       y.device(gpu) = Eigen::contrib::checkFinite(Eigen::contrib::gather(x.chip(0, 0), y.cast<int>(), 0));
     },
     1},
    {"ChainedScan", [](const auto& gpu, Matrix x, Vector y) { y.device(gpu) = x.cumsum(1).chip(kColumns - 1, 1); },
     kColumns},
    {"SplitContraction",
     [](const auto& gpu, Matrix x, Vector y) {
       const auto part = x.slice(list(0, 0), list(kRows, 200));
       y.device(gpu) = part.contract(part.chip(0, 0), Eigen::array<Eigen::IndexPair<int>, 1>{{{1, 0}}});
     },
     200},
    {"Convolution",
     [](const auto& gpu, Matrix x, Vector y) {
       y.device(gpu) = Vector(x.data(), 4).convolve(Vector(x.data(), 3) * 2.f, list(0));
     },
     6},
    {"Fft",
     [](const auto& gpu, Matrix x, Vector y) {
       y.device(gpu) = Matrix(x.data(), 8, kRows).fft<Eigen::RealPart, Eigen::FFT_FORWARD>(list(0)).chip(0, 0);
     },
     8},
    {"Custom",
     [](const auto& gpu, Matrix x, Vector y) { y.reshape(list(kRows, 1)).device(gpu) = x.customOp(RowSums()); },
     kColumns},
    {"FusedRows",
     [](const auto& gpu, Matrix x, Vector y) {
       const Matrix part(x.data(), kRows, 9);
       y.device(gpu) = (part + Eigen::contrib::spread(part.sum(list(1)))).maximum(list(1));
     },
     10},
    {"PassesOverRows",
     [](const auto& gpu, Matrix x, Vector y) {
       const Eigen::TensorMap<Host<float, 3>> part(x.data(), 2, kRows, 5);
       y.device(gpu) = (part + Eigen::contrib::spread(part.sum(list(0, 2)))).eval().maximum(list(0, 2));
     },
     11},
    {"Fill", [](const auto& gpu, Matrix, Vector y) { gpu.fill(y.data(), y.data() + kRows, 0.f); }, 0},
    {"Copy", [](const auto& gpu, Matrix x, Vector y) { gpu.memcpy(y.data(), x.data(), kRows * sizeof(float)); }, 1},
    {"Launch", [](const auto& gpu, Matrix, Vector) { LAUNCH_GPU_KERNEL(assertPositive, 1, 1, 0, gpu, 1.f); }, 0},
    {"AllocateAndFree", [](const auto& gpu, Matrix, Vector) { gpu.deallocate(gpu.allocate(64)); }, 0},
    {"Synchronize", [](const auto& gpu, Matrix, Vector) { gpu.synchronize(); }, 0},
    {"Ok", [](const auto& gpu, Matrix, Vector) { static_cast<void>(gpu.ok()); }, 0},
};

// The parameters: the operation, whether the handler throws, and whether the device's GPU is not the current one.
class FailureAtAnyPoint : public GpuTest, public testing::WithParamInterface<std::tuple<Operation, bool, bool>> {
 protected:
  // Returns the number of reports.
  template <typename Action>
  int reportsWhenFailing(std::int64_t n, const Action& action, bool& reached) {
    int reports = 0;
    const auto before = Eigen::setGpuErrorHandler([&](const GpuError& error) {
      ++reports;
      if (std::get<1>(GetParam())) throw error;
    });
    const std::int64_t first = emulator::counters().calls;
    emulator::failNthCall(n);
    try {
      action();
    } catch (const GpuError& error) {
      EXPECT_EQ(error.code(), cudaErrorUnknown);
    }
    reached = emulator::counters().calls - first >= n;
    emulator::failNthCall(0);
    Eigen::setGpuErrorHandler(before);
    return reports;
  }
};

INSTANTIATE_TEST_SUITE_P(, FailureAtAnyPoint,
                         testing::Combine(testing::ValuesIn(kOperations), testing::Bool(), testing::Bool()),
                         [](const auto& test) {
                           return std::string(std::get<0>(test.param).name) +
                                  (std::get<1>(test.param) ? "Throwing" : "Recording") +
                                  (std::get<2>(test.param) ? "OnAnotherCard" : "");
                         });

TEST_P(FailureAtAnyPoint, GivesOneReportAndNoLeak) {
  const Operation& operation = std::get<0>(GetParam());
  const Eigen::GpuStreamDevice own_stream(std::get<2>(GetParam()) ? 1 : 0);
  const Eigen::GpuDevice device(&own_stream);
  const OnGpu x(device, filled(list(kRows, kColumns), 1.f));
  const OnGpu y(device, filled(list(kRows), 0.f));
  const auto run = [&] { operation.run(device, x.map(), y.map()); };
  const auto reset = [&] { device.memset(y.data(), 0, kRows * sizeof(float)); };

  bool reached = true;
  for (std::int64_t n = 1; reached; ++n) {
    SCOPED_TRACE("call " + std::to_string(n));
    reset();
    device.synchronize();
    const std::int64_t live = emulator::counters().live_allocations;
    const int reports = reportsWhenFailing(n, run, reached);
    ASSERT_EQ(reports, reached ? 1 : 0);
    EXPECT_THAT(y.values(), testing::AnyOf(testing::Each(0.f), testing::Each(operation.result)));
    EXPECT_EQ(emulator::counters().live_allocations, live);
    int current = -1;
    cudaGetDevice(&current);
    ASSERT_EQ(current, 0);

    reset();
    run();
    EXPECT_THAT(y.values(), testing::Each(operation.result));
  }
}

class FailureInSetUp : public FailureAtAnyPoint {};

INSTANTIATE_TEST_SUITE_P(, FailureInSetUp,
                         testing::Combine(testing::Values(kOperations[2]), testing::Bool(), testing::Values(true)),
                         [](const auto& test) { return std::get<1>(test.param) ? "Throwing" : "Recording"; });

// A reset of the second GPU makes the library set it up afresh.
TEST_P(FailureInSetUp, GivesOneReportAndAssertionsStillWork) {
  bool reached = true;
  for (std::int64_t n = 1; reached; ++n) {
    SCOPED_TRACE("call " + std::to_string(n));
    cudaSetDevice(1);
    cudaDeviceReset();
    cudaSetDevice(0);
    const auto firstUse = [] {
      const Eigen::GpuStreamDevice fresh(1);
      const Eigen::GpuDevice device(&fresh);
      device.deallocate_temp(device.allocate_temp(64));
    };
    const int reports = reportsWhenFailing(n, firstUse, reached);
    ASSERT_EQ(reports, reached ? 1 : 0);

    const Eigen::GpuStreamDevice next(1);
    const Eigen::GpuDevice device(&next);
    LAUNCH_GPU_KERNEL(assertPositive, 1, 1, 0, device, -1.f);
    device.synchronize();
    EXPECT_EQ(valuesOf(takeReport()), "value = -1");
  }
}

using Bypass = GpuTest;

TEST_F(Bypass, FailedCallWhileCollectingAnAssertionDoesNotLoseItOrTheNext) {
  const std::int64_t before = emulator::counters().calls;
  gpu.synchronize();
  const std::int64_t of_the_wait = emulator::counters().calls - before;
  for (std::int64_t n = of_the_wait + 1; n < of_the_wait + 12; ++n) {
    for (const bool inject : {true, false}) {
      LAUNCH_GPU_KERNEL(assertPositive, 1, 8, 0, gpu, -1.f);
      emulator::failNthCall(inject ? n : 0);
      gpu.synchronize();
      emulator::failNthCall(0);
      EXPECT_EQ(takeReport().kind(), GpuErrorKind::Assertion);
    }
  }
}

// Returns the calls that `action` made outside the macro. A launch is checked by the call after it, as above.
template <typename Action>
std::vector<std::string> uncheckedCallsOf(const Action& action) {
  std::vector<std::string> unchecked;
  emulator::observeCalls([&](const std::string& name) {
    if (checks_in_progress == 0 && name != "launch") unchecked.push_back(name);
  });
  action();
  emulator::observeCalls(nullptr);
  return unchecked;
}

TEST_F(Bypass, NoCallOfAnyOperationGoesRoundTheMacro) {
  const OnGpu x(gpu, filled(list(kRows, kColumns), 1.f));
  const OnGpu y(gpu, filled(list(kRows), 0.f));
  for (const Operation& operation : kOperations) {
    EXPECT_THAT(uncheckedCallsOf([&] {
                  gpu.memset(y.data(), 0, kRows * sizeof(float));
                  operation.run(gpu, x.map(), y.map());
                }),
                testing::IsEmpty());
  }
  EXPECT_THAT(uncheckedCallsOf([&] { gpuStreamSynchronize(handle); }), testing::ElementsAre("cudaStreamSynchronize"));
}

}  // namespace
}  // namespace test
