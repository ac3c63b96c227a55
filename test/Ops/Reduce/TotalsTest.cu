// A tie() of coefficient-wise work and reductions of everything. Eigen's CPU device gives each side from the old
// values.
#include <test/support/Operations.h>

namespace test {
namespace {

using Totals = GpuTest;

TEST_F(Totals, AnUpdateInPlaceAndItsNormsShareTheKernelsOfAReduction) {
  Random random(1);
  const SmallGpu small(gpu);
  for (int round = 0; round < 24; ++round) {
    const auto shape = round == 0 ? list(3, 5, 7) : randomShape<3>(random, kEmulated ? 40000 : 20000000);
    SCOPED_TRACE(describe(shape));
    const Eigen::GpuDevice& device = round % 2 == 0 ? gpu : small.gpu;
    const auto x0 = randomWhole<int>(shape, -2, 2, 1), r0 = randomWhole<int>(shape, -2, 2, round + 2);
    const auto sides = [&](const auto& x, const auto& r, const auto& step) {
      const auto factor = step.reshape(list(1, 1, 1)).broadcast(shape);
      const auto next = r + factor * x;  // of the type of the side before it
      return std::make_tuple(next.square().sum() + step, x + factor * r, next,
                             (next * r).template cast<float>().maximum());
    };
    OnGpu x(device, x0, round % 3), r(device, r0);
    OnGpu step(device, filled(list(), 2));
    OnGpu most(device, filled(list(), 0.f));
    const std::size_t kernels =
        kernelsOf(device, [&] { contrib::tie(step, x, r, most).device(device) = sides(x, r, step); });
    EXPECT_TRUE(round > 0 || kernels == 1) << kernels;
    const auto step0 = filled(list(), 2);
    const auto expected = sides(x0, r0, step0);
    ASSERT_TRUE(same(step.download(), onCpu(std::get<0>(expected))));
    ASSERT_TRUE(same(x.download(), onCpu(std::get<1>(expected))));
    ASSERT_TRUE(same(r.download(), onCpu(std::get<2>(expected))));
    ASSERT_TRUE(same(most.download(), onCpu(std::get<3>(expected))));
  }
}

TEST_F(Totals, AStencilAndItsDotProductGoToViews) {
  const SmallGpu small(gpu, 1);
  for (const Index width : {2, 64, 131}) {
    const auto shape = list(101, width), framed = list(103, width + 2);
    const auto sides = [&](const auto& halo) {
      const auto at = [&](Index i, Index j) { return halo.slice(list(i, j), shape); };
      const auto stencil = at(0, 1) + at(2, 1) + at(1, 0) - at(1, 2);
      return std::make_tuple(stencil, (stencil * at(1, 1)).sum());
    };
    const auto halo0 = randomWhole<double>(framed, -9, 9, 1);
    auto out0 = filled(framed, 7.);
    auto history0 = filled(list(3), 7.);
    OnGpu halo(small.gpu, halo0), out(small.gpu, out0);
    OnGpu history(small.gpu, history0);
    const auto assign = [&] {
      contrib::tie(out.slice(list(1, 1), shape), history.chip(1, 0)).device(small.gpu) = sides(halo);
    };
    expectEachFailureIsReported(*this, assign);
    out0.slice(list(1, 1), shape) = std::get<0>(sides(halo0));
    history0.chip(1, 0) = std::get<1>(sides(halo0));
    EXPECT_TRUE(same(out.download(), out0)) << width;
    EXPECT_TRUE(same(history.download(), history0)) << width;
  }
}

TEST_F(Totals, SidesThatCannotShareAKernelStillSeeTheOldValues) {
  const auto a0 = randomWhole<int>(list(5000), -99, 99, 1), b0 = randomWhole<int>(list(5000), -99, 99, 2);
  const auto compare = [&](const auto& sides) {
    OnGpu a(gpu, a0), b(gpu, b0);
    OnGpu total(gpu, filled(list(), 0));
    contrib::tie(a, total).device(gpu) = sides(a, b);
    EXPECT_TRUE(same(a.download(), onCpu(std::get<0>(sides(a0, b0)))));
    EXPECT_TRUE(same(total.download(), onCpu(std::get<1>(sides(a0, b0)))));
  };
  const auto back = list(true);
  compare([&](const auto& a, const auto& b) { return std::make_tuple(a * b, (a * a).sum()); });
  compare([&](const auto& a, const auto& b) { return std::make_tuple(a.reverse(back) + b, a.sum()); });
  compare([&](const auto& a, const auto& b) { return std::make_tuple(a + b, (a.reverse(back) * a).sum()); });
  compare([&](const auto& a, const auto& b) { return std::make_tuple(a + b, b.sum() + a.chip(4000, 0)); });
  compare([&](const auto& a, const auto& b) { return std::make_tuple(a + b, a.slice(list(1), list(99)).sum()); });
  compare([&](const auto& a, const auto& b) { return std::make_tuple(a.cumsum(0) + b, a.cumsum(0).maximum()); });
}

TEST_F(Totals, NarrowOutputsRepeatToTheBitAtAnyAlignment) {
  for (const Index size : {30000, 30001}) {
    const auto x0 = generate<float>(list(size), [](Index i) { return std::sin(static_cast<double>(i)); });
    std::vector<float> totals;
    for (const int offset : {0, 1, 2}) {
      const OnGpu x(gpu, x0, offset);
      OnGpu y(gpu, filled(list(size), Eigen::half(0)), offset);
      OnGpu total(gpu, filled(list(), 0.f));
      const auto assign = [&] {
        contrib::tie(y, total).device(gpu) = std::make_tuple(x.cast<Eigen::half>(), x.square().sum());
      };
      const std::size_t of_sum = kernelsOf(gpu, [&] { total.map().device(gpu) = x.reverse(list(true)).sum(); });
      EXPECT_EQ(kernelsOf(gpu, assign), of_sum);
      EXPECT_TRUE(same(y.download(), onCpu(x0.cast<Eigen::half>())));
      totals.push_back(total.values()[0]);
    }
    EXPECT_NEAR(totals[0], onCpu(x0.cast<double>().square().sum())(), 1e-2);
    EXPECT_THAT(totals, testing::Each(totals[0]));
  }
}

TEST_F(Totals, ABadIndexInEitherKindOfSideIsReportedOnce) {
  const OnGpu x(gpu, filled(list(9), 1.f));
  const OnGpu good(gpu, filled(list(64), 3)), bad(gpu, generate<int>(list(64), [](Index i) { return i == 5 ? 9 : 0; }));
  OnGpu<float, 1> y(gpu, list(64));
  OnGpu total(gpu, filled(list(), 0.f));
  for (const bool in_total : {false, true}) {
    const auto sides = std::make_tuple(contrib::gather(x.map(), (in_total ? good : bad).map(), 0),
                                       contrib::gather(x.map(), (in_total ? bad : good).map(), 0).sum());
    contrib::tie(y, total).device(gpu) = sides;
    gpu.synchronize();
    const GpuError report = takeReport();
    EXPECT_EQ(report.kernel(), "reduceAffine");
    EXPECT_EQ(report.failures(), 1U);
  }
}

TEST_F(Totals, RandomTermsAreNewInEachReplay) {
  OnGpu x(gpu, filled(list(500), 1.f));
  OnGpu total(gpu, filled(list(), 0.f));
  const Graph graph(
      gpu, [&] { contrib::tie(x, total).device(gpu) = std::make_tuple(x.abs(), (x.abs() * x.random()).sum()); });
  graph.replay();
  const float first = total.values()[0];
  graph.replay();
  EXPECT_NEAR(first, 250, 40);
  EXPECT_NE(total.values()[0], first);
}

}  // namespace
}  // namespace test
