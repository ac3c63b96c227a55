#include <test/support/Tensors.h>

namespace test {
namespace {

using Checked = GpuTest;
using Eigen::contrib::checked;
using Eigen::contrib::checkFinite;

struct IsBelowTen {
  __host__ __device__ bool operator()(int value) const { return value < 10; }
};

TEST_F(Checked, PassesGoodDataThroughInOneKernel) {
  const auto host = randomWhole<float>(list(5, 301), -9, 9, 1);
  const OnGpu x(gpu, host, 1);
  OnGpu<float, 0> sum(gpu, list());
  const Graph graph(gpu, [&] { sum.device(gpu) = checkFinite(x).sum(); });
  EXPECT_EQ(graph.nodes(), 1U);
  graph.replay();
  EXPECT_TRUE(same(sum.download(), onCpu(host.sum())));
}

template <int Layout>
void expectCoordinatesOfANan(const Eigen::GpuDevice& gpu, Recorder& recorder) {
  auto host = filled<float, Layout>(list(4, 33, 7), 1.f);
  host(3, 17, 5) = std::numeric_limits<float>::quiet_NaN();
  const OnGpu x(gpu, host);
  const auto expectOneReport = [&] {
    const GpuError error = recorder.takeReport();
    EXPECT_EQ(error.code(), cudaErrorAssert);
    EXPECT_EQ(valuesOf(error), "value = nan, coordinates = (3, 17, 5)");
    EXPECT_EQ(error.failures(), 1U);
  };
  for (const Index axis : {0, 1, 2}) {
    const auto expected = onCpu(checkFinite(host).sum(list(axis)));
    expectOneReport();
    EXPECT_TRUE(same(evaluate(gpu, checkFinite(x).sum(list(axis)), expected.dimensions()), expected));
    expectOneReport();
  }
}

TEST_F(Checked, NamesTheValueAndItsCoordinatesOnBothDevices) {
  expectCoordinatesOfANan<Eigen::RowMajor>(gpu, *this);
  expectCoordinatesOfANan<Eigen::ColMajor>(gpu, *this);
}

// The last run of each row reaches into the next one.
TEST_F(Checked, CountsEachFailureOnceDownUnalignedColumns) {
  const Index rows = kEmulated ? 1001 : 10001;
  const OnGpu x(gpu, generate<float>(list(3, rows, 37), [](Index i) {
                  return i % 37 == 0 ? std::numeric_limits<float>::infinity() : 1.f;
                }));
  evaluate(gpu, checkFinite(x).sum(list(1)), list(3, 37));
  EXPECT_EQ(takeReport().failures(), static_cast<std::uint64_t>(3 * rows));
}

TEST_F(Checked, FindsInfinitiesOfEveryFloatingType) {
  const auto check = [&](auto good, auto bad, const char* printed) {
    const OnGpu x(gpu, vectorOf<decltype(good)>({good, bad}));
    evaluate(gpu, checkFinite(x), list(2));
    EXPECT_EQ(valuesOf(takeReport()), std::string("value = ") + printed + ", coordinates = 1");
  };
  const float infinity = std::numeric_limits<float>::infinity();
  check(Eigen::half(65504.f), Eigen::half(infinity), "inf");
  check(Eigen::bfloat16(3e38f), Eigen::bfloat16(-infinity), "-inf");
  check(1e300, static_cast<double>(infinity), "inf");
  check(std::complex<float>(1, 2), std::complex<float>(1, infinity), "(1, inf)");
}

TEST_F(Checked, TakesAPredicateAndLeavesTheValue) {
  const OnGpu x(gpu, vectorOf<int>({1, 12, 3}));
  EXPECT_TRUE(same(evaluate(gpu, checked(x, IsBelowTen()) + 1, list(3)), vectorOf<int>({2, 13, 4})));
  const GpuError error = takeReport();
  EXPECT_EQ(valuesOf(error), "value = 12, coordinates = 1");
  EXPECT_EQ(error.kernel(), "assignElementwise");
  EXPECT_EQ(error.function(), "checked");
}

TEST_F(Checked, SeesOnlyTheElementsThatAreUsed) {
  auto host = filled(list(6, 9), 1);
  for (Index row = 0; row < 6; ++row) host(row, 8) = 99;
  const OnGpu x(gpu, host);
  EXPECT_EQ(scalarOf(gpu, checked(x, IsBelowTen()).slice(list(0, 0), list(6, 8)).sum()), 48);
  EXPECT_EQ(scalarOf(gpu, (x < 10).select(checked(x, IsBelowTen()), x.constant(0)).sum()), 48);
}

}  // namespace
}  // namespace test
