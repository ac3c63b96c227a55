// Coefficient-wise work around a scan.
#include <test/support/Operations.h>

namespace test {
namespace {

using ScanEpilogue = GpuTest;

const auto kAroundSums = [](const auto& a, const auto& b) { return (b - (a * b).cumsum(1, true)).abs() + a; };

// Rows in registers, tiles with and without a chain, and threads that go down packets or single columns.
TEST_F(ScanEpilogue, AgreesWithTheCpuInEachKernel) {
  const SmallGpu small(gpu, 1);
  int round = 0;
  for (const auto& shape : {list(9, 1, 1), list(300, 7, 1), list(40, 192, 1), list(3, 5001, 1), list(2, 21003, 1),
                            list(2, 900, 37), list(700, 5, 3), list(3, 4, 4096), list(2, 3, 4099), list(7, 30, 64)}) {
    SCOPED_TRACE(describe(shape));
    const auto x = randomWhole<float>(shape, -3, 3, 1), y = randomWhole<float>(shape, -3, 3, 2);
    EXPECT_TRUE(matchesCpu(gpu, round % 2, kAroundSums, x, y));
    EXPECT_TRUE(matchesCpu(small.gpu, ++round % 2, kAroundSums, x, y));
  }
}

TEST_F(ScanEpilogue, MayWidenTheTypeAndReadViews) {
  const SmallGpu small(gpu);
  for (const auto& shape : {list(5, 40, 1), list(2, 9001, 1), list(2, 11, 2051), list(2, 300, 24)}) {
    SCOPED_TRACE(describe(shape));
    const auto means = [&](const auto& a, const auto& counts) {
      return a.cumsum(1).template cast<double>() / counts.broadcast(list(shape[0], 1, shape[2]));
    };
    const auto x = randomWhole<short>(shape, -3, 3, 1);
    const auto counts = generate<double>(list(1, shape[1], 1), [](Index i) { return i + 1; });
    EXPECT_TRUE(matchesCpu(gpu, 0, means, x, counts));
    EXPECT_TRUE(matchesCpu(small.gpu, 1, means, x, counts));
  }
}

TEST_F(ScanEpilogue, TakesOneKernelAndIsSafeInPlace) {
  const auto shape = list(30, 100);
  const auto first = randomWhole<float>(shape, -3, 3, 1), second = randomWhole<float>(shape, -3, 3, 2);
  const auto expected = onCpu(kAroundSums(first, second));
  const OnGpu x(gpu, first), y(gpu, second), z(gpu, first);
  EXPECT_EQ(kernelsOf(gpu, [&] { z.map().device(gpu) = kAroundSums(x.map(), y.map()); }), 1U);
  EXPECT_TRUE(same(z.download(), expected));
  y.map().device(gpu) = kAroundSums(x.map(), y.map());
  EXPECT_TRUE(same(y.download(), expected));
}

// Unaligned tiles overlap, and an element that two of them wrote would be added twice.
TEST_F(ScanEpilogue, MayAddToItsOwnOutput) {
  const SmallGpu small(gpu, 1);
  for (const auto& shape : {list(3, 21003, 1), list(2, 500, 203), list(1, 1400, 171), list(2, 3, 4099)}) {
    const auto terms = randomWhole<float>(shape, -3, 3, 1), before = randomWhole<float>(shape, -99, 99, 2);
    const OnGpu x(gpu, terms), y(gpu, before, 1);
    y.map().device(small.gpu) += x.map().cumsum(1);
    EXPECT_TRUE(same(y.download(), onCpu(before + terms.cumsum(1)))) << describe(shape);
  }
}

TEST_F(ScanEpilogue, RepeatsToTheBit) {
  for (const auto& shape : {list(9, 1001), list(2, 30011)}) {
    const auto x = generate<float>(shape, [](Index i) { return std::sin(i); });
    expectSameBits(
        *this, [](const auto& t) { return t.cumsum(1).tanh(); }, x, shape);
  }
}

// Nothing past the end of a row is computed.
TEST_F(ScanEpilogue, AnAssertionNamesItsElementOnce) {
  for (const Index length : {13, 20001}) {
    auto values = filled(list(3, length), 1.f);
    values(1, length - 1) = kInfinity;
    const OnGpu x(gpu, values);
    evaluate(gpu, contrib::checkFinite(x.map().cumsum(1)), list(3, length));
    const GpuError report = takeReport();
    EXPECT_THAT(report.kernel(), testing::StartsWith("scan"));
    EXPECT_EQ(report.failures(), 1U);
    EXPECT_EQ(valuesOf(report), "value = inf, coordinates = (1, " + std::to_string(length - 1) + ")");
  }
}

}  // namespace
}  // namespace test
