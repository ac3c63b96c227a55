#include <test/support/SmallGpu.h>
#include <test/support/Tensors.h>

#include <future>

namespace test {
namespace {

using Gather = GpuTest;
using Eigen::contrib::gather;

TEST_F(Gather, IndexOutOfRangeIsReportedWithTheExtent) {
  const auto source = vectorOf<float>({10, 11, 12, 13});
  for (const int bad : {5, 4, -1, std::numeric_limits<int>::max()}) {
    const auto picks = vectorOf<int>({3, bad, 0});
    const OnGpu x(gpu, source);
    const OnGpu indices(gpu, picks);
    for (const bool on_gpu : {true, false}) {
      const auto result = on_gpu ? evaluate(gpu, gather(x, indices, 0), list(3)) : onCpu(gather(source, picks, 0));
      EXPECT_TRUE(same(result, vectorOf<float>({13, 0, 10})));
      const GpuError error = takeReport();
      EXPECT_EQ(error.code(), cudaErrorAssert);
      EXPECT_EQ(valuesOf(error), "index = " + std::to_string(bad) + ", extent = 4");
      EXPECT_EQ(error.failures(), 1U);
    }
    expectDeviceWorks(gpu);
  }
}

// Slices of every width, so that the bad one lies in whole runs, in runs with a boundary, and beside good ones in a
// batch.
TEST_F(Gather, ReportsEachElementOfABadSliceThatIsUsed) {
  const SmallGpu part(gpu);
  auto picks = randomWhole<int>(list(700), 0, 8, 1);
  picks(345) = 9;
  const OnGpu indices(gpu, picks);
  for (const Index width : {1, 3, 8, 19, 64}) {
    SCOPED_TRACE(width);
    const auto source = randomWhole<short>(list(9, width), 1, 9, 2);
    const auto expected = generate<short>(
        list(700, width), [&](Index i) { return i / width == 345 ? 0 : source(picks(i / width), i % width); });
    const OnGpu x(gpu, source);
    const auto gathered = gather(x, indices, 0);
    for (const Eigen::GpuDevice* device : {&std::as_const(gpu), &part.gpu}) {
      EXPECT_TRUE(same(evaluate(*device, gathered, list(700, width)), expected));
      EXPECT_EQ(takeReport().failures(), static_cast<std::uint64_t>(width));
    }
    EXPECT_TRUE(same(evaluate(part.gpu, gathered.sum(list(0)), list(width)), onCpu(expected.sum(list(0)))));
    EXPECT_EQ(takeReport().failures(), static_cast<std::uint64_t>(width));

    const OnGpu wanted(gpu, onCpu(expected > short{0}));
    for (const Eigen::GpuDevice* device : {&std::as_const(gpu), &part.gpu})
      EXPECT_TRUE(same(evaluate(*device, wanted.select(gathered, gathered.constant(0)), list(700, width)), expected));
  }
}

TEST_F(Gather, FromNothingReadsNothing) {
  const OnGpu<float, 1> x(gpu, list(0));
  const OnGpu indices(gpu, vectorOf<int>({0}));
  EXPECT_EQ(evaluate(gpu, gather(x, indices, 0), list(1))(0), 0);
  EXPECT_EQ(valuesOf(takeReport()), "index = 0, extent = 0");
}

template <int Layout>
void expectGatherAlongEachAxis(const Eigen::GpuDevice& gpu) {
  const auto source = generate<float, Layout>(list(9, 6, 13), [](Index i) { return i; });
  const auto picks = randomWhole<std::int64_t, Layout>(list(2, 5), 0, 5, 7);
  const OnGpu x(gpu, source, 1);
  const OnGpu indices(gpu, picks);
  for (const Index axis : {0, 1, 2}) {
    const auto shape = axis == 0 ? list(2, 5, 6, 13) : axis == 1 ? list(9, 2, 5, 13) : list(9, 6, 2, 5);
    Host<float, 4, Layout> expected(shape);
    for (Index i = 0; i < 2; ++i) {
      for (Index j = 0; j < 5; ++j) expected.chip(i, axis).chip(j, axis) = source.chip(picks(i, j), axis);
    }
    EXPECT_TRUE(same(onCpu(gather(source, picks, axis)), expected));
    EXPECT_TRUE(same(evaluate(gpu, gather(x, indices, axis), shape), expected));
    EXPECT_EQ(scalarOf(gpu, gather(x, indices, axis).sum()), onCpu(expected.sum())());
  }
}

TEST_F(Gather, TakesSlicesAlongAnyAxisInBothLayouts) {
  expectGatherAlongEachAxis<Eigen::RowMajor>(gpu);
  expectGatherAlongEachAxis<Eigen::ColMajor>(gpu);
}

TEST_F(Gather, IntoItsOwnSourceIsSafe) {
  const Index n = 5000;
  const auto backwards = generate<int>(list(n), [&](Index i) { return n - 1 - i; });
  OnGpu x(gpu, generate<float>(list(n), [](Index i) { return i; }));
  const OnGpu indices(gpu, backwards);
  x.device(gpu) = gather(x, indices, 0);
  EXPECT_TRUE(same(x.download(), onCpu(backwards.cast<float>())));
}

TEST_F(Gather, RunsWithCheckFiniteOnAThreadPoolWithAndWithoutWaiting) {
  Eigen::ThreadPool pool(2);
  const Eigen::ThreadPoolDevice threads(&pool, 2);
  const auto source = vectorOf<float>({10, 11, 12});
  const auto picks = vectorOf<int>({2, 0});
  const auto picked = gather(Eigen::contrib::checkFinite(source), picks, 0);
  Host<float, 1> result(2);
  result.device(threads) = picked;
  EXPECT_TRUE(same(result, vectorOf<float>({12, 10})));

  std::promise<void> done;
  result.device(threads, [&] { done.set_value(); }) = -picked;
  done.get_future().wait();
  EXPECT_TRUE(same(result, vectorOf<float>({-12, -10})));
}

TEST_F(Gather, BadAxisOnTheCpuIsReported) {
  const auto source = vectorOf<float>({1});
  const auto picks = vectorOf<int>({0});
  EXPECT_EQ(onCpu(gather(source, picks, 3)).size(), 0);
  const std::vector<GpuError> reports = takeReports();
  ASSERT_FALSE(reports.empty());
  EXPECT_THAT(reports[0].what(), HasSubstr("gather names axis 3"));
}

}  // namespace
}  // namespace test
