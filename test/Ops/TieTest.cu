// Assignments with several outputs. Eigen's CPU device, an output at a time from copies, gives the expected values.
#include <test/support/RandomShapes.h>

namespace test {
namespace {

using Eigen::contrib::tie;
using Tie = GpuTest;

template <typename X, typename G>
auto adamUpdate(const X& p, const X& m, const X& v, const G& g) {
  const auto first = m * 0.9f + g * 0.1f;
  const auto second = v * 0.999f + g.square() * 0.001f;
  return std::make_tuple(p - first * 0.01f / (second.sqrt() + 1e-8f), first, second);
}

TEST_F(Tie, AnAdamUpdateInPlaceIsOneKernelWithNoTemporary) {
  for (const int offset : {0, 1}) {
    const auto shape = list(37, 131);
    const auto values = [&](int seed) { return randomWhole<float>(shape, 1, 99, seed); };
    const auto p0 = values(1), m0 = values(2), v0 = values(3), g0 = values(4);
    OnGpu p(gpu, p0, offset), m(gpu, m0, 2 * offset), v(gpu, v0), g(gpu, g0, 3 * offset);
    EXPECT_EQ(kernelsOf(gpu, [&] { tie(p, m, v).device(gpu) = adamUpdate(p, m, v, g); }), 1U);
    const auto expected = adamUpdate(p0, m0, v0, g0);
    EXPECT_TRUE(same(p.download(), onCpu(std::get<0>(expected)), 1e-6));
    EXPECT_TRUE(same(m.download(), onCpu(std::get<1>(expected)), 1e-6));
    EXPECT_TRUE(same(v.download(), onCpu(std::get<2>(expected)), 1e-6));
  }
}

TEST_F(Tie, EveryRightSideSeesTheOldValues) {
  const auto a0 = randomWhole<int>(list(5000), -99, 99, 1), b0 = randomWhole<int>(list(5000), -99, 99, 2);
  OnGpu a(gpu, a0), b(gpu, b0);
  EXPECT_EQ(kernelsOf(gpu, [&] { tie(a, b).device(gpu) = std::tie(b, a); }), 1U);
  EXPECT_TRUE(same(a.download(), b0));
  EXPECT_TRUE(same(b.download(), a0));

  tie(a, b).device(gpu) = std::make_tuple(b.reverse(list(true)), a + b);
  EXPECT_TRUE(same(a.download(), onCpu(a0.reverse(list(true)))));
  EXPECT_TRUE(same(b.download(), onCpu(a0 + b0)));

  const auto a1 = a.download(), b1 = b.download();
  tie(a, b).device(gpu) = std::make_tuple(b.cumsum(0), a.cumsum(0));
  EXPECT_TRUE(same(a.download(), onCpu(b1.cumsum(0))));
  EXPECT_TRUE(same(b.download(), onCpu(a1.cumsum(0))));
}

TEST_F(Tie, OutputsOfOtherTypesShapesAndViews) {
  const auto x0 = randomWhole<int>(list(9, 70), -99, 99, 1);
  OnGpu x(gpu, x0);
  OnGpu both(gpu, filled(list(2, 9, 70), std::int8_t{0}));
  OnGpu<double, 2> wide(gpu, list(9, 70));
  EXPECT_EQ(kernelsOf(gpu,
                      [&] {
                        tie(both.chip(1, 0), wide, both.chip(0, 0)).device(gpu) =
                            std::make_tuple(x.cast<std::int8_t>(), x.cast<double>() / 2., (-x).cast<std::int8_t>());
                      }),
            1U);
  EXPECT_TRUE(same(wide.download(), onCpu(x0.cast<double>() / 2.)));
  EXPECT_TRUE(same(both.download(), generate<std::int8_t>(list(2, 9, 70), [&](Index i) {
                     return i < 630 ? -x0.data()[i] : x0.data()[i - 630];
                   })));

  OnGpu<int, 1> none(gpu, list(0)), sums(gpu, list(9));
  tie(x, none, sums).device(gpu) = std::make_tuple(x * 2, none + 1, x.sum(list(1)));
  EXPECT_TRUE(same(x.download(), onCpu(x0 * 2)));
  EXPECT_TRUE(same(sums.download(), onCpu(x0.sum(list(1)))));
}

TEST_F(Tie, ReductionsOverTheSameAxesShareAKernel) {
  Random random(1);
  const SmallGpu small(gpu);
  for (int round = 0; round < 24; ++round) {
    const auto shape = round == 0 ? list(5, 9, 5) : randomShape<3>(random, kEmulated ? 40000 : 4000000);
    SCOPED_TRACE(describe(shape));
    const Eigen::GpuDevice& device = round % 2 == 0 ? gpu : small.gpu;
    const auto x0 = randomWhole<int>(shape, -99, 99, round + 1);
    const OnGpu x(device, x0, round % 3);
    for (const Index other : {1, 2}) {
      const auto sides = [&](const auto& t) {
        return std::make_tuple(t.sum(list(1)) * 2, t.template cast<float>().maximum(list(other)));
      };
      OnGpu<int, 2> sums(device, list(shape[0], shape[2]));
      OnGpu<float, 2> maxima(device, list(shape[0], shape[3 - other]));
      const std::size_t kernels = kernelsOf(device, [&] { tie(sums, maxima).device(device) = sides(x); });
      EXPECT_TRUE(round > 0 || (kernels == 1) == (other == 1));
      ASSERT_TRUE(same(sums.download(), onCpu(std::get<0>(sides(x0)))));
      ASSERT_TRUE(same(maxima.download(), onCpu(std::get<1>(sides(x0)))));
    }
  }
}

TEST_F(Tie, AHalfMayStandBesideAComplexNumber) {
  OnGpu z(gpu, vectorOf<std::complex<float>>({{1, 2}, {3, 4}}));
  OnGpu<Eigen::half, 1> real(gpu, list(2));
  Eigen::contrib::tie(z, real).device(gpu) = std::make_tuple(z.reverse(list(true)), z.real().cast<Eigen::half>());
  EXPECT_THAT(z.values(), testing::ElementsAre(std::complex<float>(3, 4), std::complex<float>(1, 2)));
  EXPECT_TRUE(same(real.download(), generate<Eigen::half>(list(2), [](Index i) { return 2 * i + 1; })));
}

TEST_F(Tie, APairOfResultsNeedsNoTemporary) {
  const OnGpu x(gpu, generate<float>(list(3, 4), [](Index i) { return i; }));
  OnGpu<float, 1> low(gpu, list(3)), high(gpu, list(3));
  EXPECT_EQ(kernelsOf(gpu, [&] { tie(low, high).device(gpu) = Eigen::contrib::minAndMax(x, list(1)); }), 1U);
  EXPECT_THAT(low.values(), testing::ElementsAre(0, 4, 8));
  EXPECT_THAT(high.values(), testing::ElementsAre(3, 7, 11));
}

TEST_F(Tie, OnTheCpu) {
  auto a = vectorOf<int>({1, 2, 3}), b = vectorOf<int>({10, 20, 30});
  Host<int, 0> total;
  tie(a, b, total).device(Eigen::DefaultDevice()) = std::make_tuple(b + 1, a.reverse(list(true)), a.sum());
  EXPECT_TRUE(same(a, vectorOf<int>({11, 21, 31})));
  EXPECT_TRUE(same(b, vectorOf<int>({3, 2, 1})));
  EXPECT_EQ(total(), 6);
}

TEST_F(Tie, AFaultInOneSideIsReportedAndNothingIsWritten) {
  const auto expectRefusals = [&](const auto& device, auto& a, auto& b) {
    tie(a, b).device(device) = std::make_tuple(a + 1, a + 1);
    EXPECT_THAT(takeReport().what(), HasSubstr("differ in shape: (2) and (3)"));
    tie(a, a).device(device) = std::make_tuple(a + 1, a + 1);
    EXPECT_THAT(takeReport().what(), HasSubstr("overlaps another output"));
  };
  auto three = vectorOf<int>({1, 2, 3}), two = vectorOf<int>({4, 5});
  OnGpu a(gpu, three), b(gpu, two);
  expectRefusals(gpu, a, b);
  expectRefusals(Eigen::DefaultDevice(), three, two);
  EXPECT_THAT(a.values(), testing::ElementsAre(1, 2, 3));
  EXPECT_TRUE(same(three, a.download()));
}

}  // namespace
}  // namespace test
