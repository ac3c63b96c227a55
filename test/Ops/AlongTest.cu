#include <test/support/Operations.h>

namespace test {
namespace {

using Along = GpuTest;
using contrib::along;

template <int Layout, int LayoutOfRepeated>
void expectAtAnyAxes(const Eigen::GpuDevice& gpu) {
  Random random(1);
  for (int round = 0; round < 12; ++round) {
    const auto shape = randomShape<3>(random, 2000);
    const auto axes = randomAxes<2>(random, 3);
    SCOPED_TRACE(describe(shape) + " at " + describe(axes));
    const Index first = round % 4 == 0 ? 1 : shape[axes[0]];
    const auto x = randomWhole<float, Layout>(shape, -9, 9, 1);
    const auto t = randomWhole<float, LayoutOfRepeated>(list(first, shape[axes[1]]), -9, 9, 2);
    auto expected = x;
    forEachElement(shape, [&](const auto& at) { expected(at) = t(at[axes[0]] % first, at[axes[1]]) - x(at); });
    EXPECT_TRUE(givesWithin(
        0, gpu, round % 2, expected, [&](const auto& a, const auto& b) { return along(b, axes[0], axes[1] - 3) - a; },
        x, t));
  }
}

TEST_F(Along, StandsAtAnyAxesInAnyOrderAndLayout) {
  expectAtAnyAxes<Eigen::RowMajor, Eigen::RowMajor>(gpu);
  expectAtAnyAxes<Eigen::ColMajor, Eigen::RowMajor>(gpu);
}

TEST_F(Along, TakesEveryOperatorOnBothSides) {
  const auto x = tensorOf<float>(list(2, 2), {1, 2, 4, 8});
  const auto t = vectorOf<float>({2, 8});
  const auto arithmetic = [](const auto& a, const auto& b) {
    const auto r = along(b, 1);
    return (a + r) * r + (r / a - (r * a - r) / r) * (r + a);
  };
  EXPECT_TRUE(gives(gpu, tensorOf<float>(list(2, 2), {12, 110, -3, 32}), arithmetic, x, t));
  const auto r = along(t, 0);
  const auto expectTrueAt = [](const Host<bool, 2>& result, const std::vector<bool>& expected) {
    EXPECT_EQ(std::vector<bool>(result.data(), result.data() + 4), expected);
  };
  expectTrueAt(x < r, {true, false, true, false}), expectTrueAt(r < x, {false, false, false, false});
  expectTrueAt(x <= r, {true, true, true, true}), expectTrueAt(r <= x, {false, true, false, true});
  expectTrueAt(r > x, {true, false, true, false}), expectTrueAt(x >= r, {false, true, false, true});
  expectTrueAt(x == r, {false, true, false, true}), expectTrueAt(r != x, {true, false, true, false});
  EXPECT_TRUE(gives(
      gpu, tensorOf<bool>(list(2, 2), {true, false, true, false}),
      [](const auto& a, const auto& b) { return along(b, 0) > a; }, x, t));
}

TEST_F(Along, AReductionOfTheSameTensorFusesOnlyInItsOwnOrder) {
  const auto x = randomWhole<float>(list(5, 5, 8), -9, 9, 1);
  const auto sums = onCpu(x.sum(list(2)));
  const OnGpu on_gpu(gpu, x);
  OnGpu<float, 3> y(gpu, list(5, 5, 8));
  for (const Index first : {0, 1}) {
    const std::size_t kernels =
        kernelsOf(gpu, [&] { y.device(gpu) = on_gpu.map() - along(on_gpu.map().sum(list(2)), first, 1 - first); });
    EXPECT_EQ(kernels == 1, first == 0);
    auto expected = x;
    forEachElement(list(5, 5, 8), [&](const auto& at) { expected(at) -= sums(at[first], at[1 - first]); });
    EXPECT_TRUE(same(y.download(), expected));
  }
}

TEST_F(Along, ScalarsOnTheDeviceServeEveryKindOfKernel) {
  const auto x = randomWhole<float>(list(37, 50), -9, 9, 1);
  Host<double, 0> a, b;
  a() = 12, b() = 4;
  const auto scaled = [](const auto& t, const auto& s, const auto& u) {
    return t * contrib::along((s / u).template cast<float>());
  };
  const auto expected = onCpu(x * 3.f);
  const auto compare = [&](const auto& around) {
    const auto build = [&](const auto&... each) { return around(scaled(each...)); };
    EXPECT_TRUE(gives(gpu, onCpu(around(expected)), build, x, a, b));
  };
  compare([](const auto& t) { return t.reverse(list(true, false)); });
  compare([](const auto& t) { return t.sum(list(0)); });
  compare([](const auto& t) { return t - contrib::spread(t.maximum(list(1))); });

  const OnGpu y(gpu, filled(list(5000), 4.f));
  const Eigen::TensorMap<Host<float, 0>> first(y.map().data());
  y.map().device(gpu) = y.map() / contrib::along(first);
  EXPECT_THAT(y.values(), testing::Each(1.f));
}

TEST_F(Along, OnTheCpuReadsItsOperandsBeforeItWrites) {
  auto x = vectorOf<float>({1, 2, 6});
  x.device(Eigen::DefaultDevice()) = x - along(x.mean());
  EXPECT_TRUE(same(x, vectorOf<float>({-2, -1, 3})));

  Eigen::ThreadPool pool(2);
  const Eigen::ThreadPoolDevice threads(&pool, 2);
  Eigen::Barrier done(1);
  Host<float, 1> y(3);
  y.device(threads, [&] { done.Notify(); }) = x * along(x.maximum());
  done.Wait();
  EXPECT_TRUE(same(y, vectorOf<float>({-6, -3, 9})));
}

TEST_F(Along, ReportsBadShapesAndIsNamedWhereItIsMissing) {
  const OnGpu x(gpu, filled(list(2, 3), 1.f));
  const OnGpu t(gpu, filled(list(3), 1.f));
  const OnGpu<float, 0> s(gpu, list());
  expectRefused(*this, gpu, x + along(t, 0), "along puts the shape (3) at the axes (0) of the shape (2, 3)");
  expectRefused(*this, gpu, x + along(t, 2), "along names axis 2");
  expectRefused(*this, gpu, x + along(x, 1, -1), "along names axis 1 twice");
  expectRefused(*this, gpu, x + t, "write contrib::along(t, axes...)");
  expectRefused(*this, gpu, x * s, "write contrib::along(t)");
}

TEST_F(Along, ArangeCountsInItsTypeOrReportsThatItCannot) {
  const auto expected = generate<std::uint8_t>(list(256), [](Index i) { return i; });
  EXPECT_TRUE(gives(gpu, expected, [] { return contrib::arange<std::uint8_t, Eigen::RowMajor>(256); }));
  expectRefused(*this, gpu, contrib::arange<std::uint8_t, Eigen::RowMajor>(257), "has a type that ends at 255");
  expectRefused(*this, gpu, contrib::arange<std::uint8_t, Eigen::RowMajor>(-1), "arange has the shape (-1)");
}

TEST_F(Reference, OfBroadcasts) {
  // [along]
  a.setValues({10, 20});
  const Tensor<0> half(gpu, a.chip(0, 0) / 20.f);
  y = x + contrib::along(a, 1);                     // {13, 24}, {10, 32}
  y = contrib::along(half) * y;                     // {6.5, 12}, {5, 16}
  y.device(gpu) += contrib::along(a, 0);            // {16.5, 22}, {25, 36}
  x = x.cwiseMin(contrib::broadcastLike(half, x));  // {0.5, 0.5}, {0, 0.5}
  // [along]
  expect(y, {16.5, 22, 25, 36}), expect(x, {0.5, 0.5, 0, 0.5});
  // [arange]
  b = contrib::arange<float>(4) * 0.25f;  // 0, 0.25, 0.5, 0.75
  // [arange]
  expect(b, {0, 0.25, 0.5, 0.75});
}

}  // namespace
}  // namespace test
