#include <test/support/RandomShapes.h>

namespace test {
namespace {

namespace contrib = Eigen::contrib;
using Statistics = GpuTest;

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

// Compares `build(x)` on the GPU, the CPU and a pool of threads with `expected`.
template <typename Build, typename Input, typename Expected>
void expectEverywhere(const Eigen::GpuDevice& gpu, const Build& build, const Input& x, const Expected& expected,
                      double tolerance) {
  static Eigen::ThreadPool pool(2);
  const Eigen::array<Index, Expected::NumIndices> shape = expected.dimensions();
  EXPECT_TRUE(same(evaluate(gpu, build(OnGpu(gpu, x, 1).map()), shape), expected, tolerance));
  EXPECT_TRUE(same(onCpu(build(mapOf(x))), expected, tolerance));
  Expected threaded(shape);
  threaded.device(Eigen::ThreadPoolDevice(&pool, 2)) = build(mapOf(x));
  EXPECT_TRUE(same(threaded, expected, tolerance));
}

// Calls `compare(x, the same in double, axes, spread by hand)`.
template <typename Compare>
void forRandomInputs(const Compare& compare) {
  Random random(9);
  inBothLayouts([&](auto layout) {
    for (int round = 0; round < 12; ++round) {
      const auto shape = randomShape<3>(random, kEmulated ? 40000 : 200000);
      const auto axes = randomAxes<2>(random, 3);
      SCOPED_TRACE(describe(shape) + " over " + describe(axes));
      const auto wide =
          generate<double, layout()>(shape, [&](Index) { return static_cast<double>(below(random, 1000)) / 128 - 3; });
      auto kept = shape, counts = list(1, 1, 1);
      for (int i = 0; i < 2; ++i) std::swap(kept[axes[i]], counts[axes[i]]);
      compare(onCpu(wide.template cast<float>()), wide, axes,
              [&](const auto& reduced) { return onCpu(onCpu(reduced).reshape(kept).broadcast(counts)); });
    }
  });
}

template <typename Expr>
auto inFloat(const Expr& expr) {
  return onCpu(onCpu(expr).template cast<float>());
}

TEST_F(Statistics, VarianceNormAndLogsumexpAreThePlainFormulasInDouble) {
  forRandomInputs([&](const auto& x, const auto& wide, const auto& axes, const auto& spread) {
    const auto centred = onCpu(wide - spread(wide.mean(axes)));
    expectEverywhere(
        gpu, [&](const auto& t) { return contrib::variance(t, axes); }, x, inFloat(centred.square().mean(axes)), 5e-6);
    expectEverywhere(
        gpu, [&](const auto& t) { return contrib::norm(t, axes); }, x, inFloat(wide.square().sum(axes).sqrt()), 5e-6);
    expectEverywhere(
        gpu, [&](const auto& t) { return contrib::logsumexp(t, axes); }, x, inFloat(wide.exp().sum(axes).log()), 5e-6);
  });
}

TEST_F(Statistics, LogSoftmaxIsThePlainFormulaInDouble) {
  forRandomInputs([&](const auto& x, const auto& wide, const auto& axes, const auto& spread) {
    expectEverywhere(
        gpu, [&](const auto& t) { return contrib::logSoftmax(t, axes); }, x,
        inFloat(wide - spread(wide.exp().sum(axes).log())), 5e-6);
  });
}

template <typename T = float>
Host<T, 2> rowsOf(Index length, const std::vector<T>& values) {
  return generate<T>(list(static_cast<Index>(values.size()) / length, length), [&](Index i) { return values[i]; });
}

TEST_F(Statistics, VarianceOfLargeCloseNumbers) {
  const auto x = rowsOf(3, {1e7f, 1e7f + 1, 1e7f + 2, 5, 5, 5, 1, kNan, 3});
  expectEverywhere(
      gpu, [](const auto& t) { return contrib::variance(t, list(1)); }, x, vectorOf<float>({2.f / 3, 0, kNan}), 1e-6);
  expectEverywhere(
      gpu, [](const auto& t) { return contrib::variance(t, list(1), 1); }, x, vectorOf<float>({1, 0, kNan}), 1e-6);
  const Index n = 90000;
  const auto outlier_first = generate<float>(list(1, n), [](Index i) { return i == 0 ? 300 : i % 2; });
  const double mean = (300 + n / 2.0) / n;
  expectEverywhere(
      gpu, [](const auto& t) { return contrib::variance(t, list(1)); }, outlier_first,
      vectorOf<float>({static_cast<float>((90000 + n / 2.0) / n - mean * mean)}), 2e-5);
  EXPECT_TRUE(std::isnan(scalarOf(gpu, contrib::standardDeviation(OnGpu(gpu, filled(list(0), 1.f))))));
  EXPECT_EQ(scalarOf(gpu, contrib::standardDeviation(OnGpu(gpu, vectorOf<float>({1, 5})))), 2);
}

// Down columns and in tiles, a thread takes a few elements at once. Each column here counts up to three and round
// again.
TEST_F(Statistics, VarianceOfLargeCloseNumbersInBatches) {
  const SmallGpu small(gpu);
  for (const auto& shape : {list(2, 1503, 35), list(200, 30, 12), list(500, 201, 1)}) {
    const auto x = generate<float>(shape, [&](Index i) { return 1e7f + static_cast<float>(i / shape[2] % 3); });
    expectEverywhere(
        small.gpu, [](const auto& t) { return contrib::variance(t, list(1)); }, x,
        filled(list(shape[0], shape[2]), 2.f / 3), 2e-6);
  }
}

TEST_F(Statistics, NormNeitherOverflowsNorUnderflows) {
  const OnGpu x(
      gpu, rowsOf(2, {3e37f, -4e37f, 3e-40f, 4e-40f, 3e12f, 4e11f, 3e-12f, 4e-13f, kInfinity, 1, kInfinity, kNan}));
  const auto norms = evaluate(gpu, contrib::norm(x.map(), list(1)), list(6));
  const float expected[] = {5e37f, 5e-40f, std::hypot(3e12f, 4e11f), std::hypot(3e-12f, 4e-13f), kInfinity};
  for (int i = 0; i < 5; ++i) EXPECT_FLOAT_EQ(norms(i), expected[i]);
  EXPECT_TRUE(std::isnan(norms(5)));
  EXPECT_DOUBLE_EQ(
      scalarOf(gpu, contrib::norm(OnGpu(gpu, vectorOf<std::complex<double>>({{2e300, 3e300}, {0, 6e300}})))), 7e300);
}

TEST_F(Statistics, LogsumexpOfInfinities) {
  expectEverywhere(
      gpu, [](const auto& t) { return contrib::logsumexp(t, list(1)); },
      rowsOf(2, {-kInfinity, -kInfinity, 0, 0, kInfinity, kInfinity, 1000, 1000, kNan, 1}),
      vectorOf<float>({-kInfinity, 0.693147f, kInfinity, 1000.693147f, kNan}), 1e-6);
}

TEST_F(Statistics, SoftmaxOfLargeAndMaskedBfloat16) {
  using B = Eigen::bfloat16;
  expectEverywhere(
      gpu, [](const auto& t) { return contrib::softmax(t, 1); },
      rowsOf<B>(3, {B(1e30f), B(1e30f), B(0.f), B(-kInfinity), B(7.f), B(-kInfinity)}),
      rowsOf<B>(3, {B(0.5f), B(0.5f), B(0.f), B(0.f), B(1.f), B(0.f)}), 0);
}

TEST_F(Statistics, KeepAxesAndSpread) {
  const auto x = rowsOf(3, {1, 2, 3, 4, 5, 6});
  expectEverywhere(
      gpu, [](const auto& t) { return contrib::keepAxes(t.sum(list(1))); }, x, rowsOf(1, {6, 15}), 0);
  expectEverywhere(
      gpu, [](const auto& t) { return contrib::spread(t.sum(list(1)) + 1.f); }, x, rowsOf(3, {7, 7, 7, 16, 16, 16}), 0);
  expectRefused(*this, gpu, contrib::keepAxes(OnGpu(gpu, x).map().sum(list(2))), "a reduction names axis 2");
}

template <typename First, typename Second, typename Build>
void expectPairs(const Eigen::GpuDevice& gpu, const Build& build, const Host<float, 2>& x, const Host<First, 1>& firsts,
                 const Host<Second, 1>& seconds) {
  Host<First, 1> a(firsts.size());
  Host<Second, 1> b(firsts.size());
  contrib::tie(a, b).device(Eigen::DefaultDevice()) = build(mapOf(x));
  EXPECT_TRUE(same(a, firsts, 1e-5) && same(b, seconds, 1e-5));

  const OnGpu<First, 1> c(gpu, list(firsts.size()), 1);
  const OnGpu<Second, 1> d(gpu, list(firsts.size()));
  contrib::tie(c.map(), d.map()).device(gpu) = build(OnGpu(gpu, x).map());
  EXPECT_TRUE(same(c.download(), firsts, 1e-5));
  EXPECT_TRUE(same(d.download(), seconds, 1e-5));
}

TEST_F(Statistics, TwoReductionsInOnePass) {
  for (const auto& shape : {list(300, 5), list(3, 30001)}) {
    const auto x = randomWhole<float>(shape, -999, 999, 1);
    const auto wide = onCpu(x.cast<double>());
    for (const Index axis : {0, 1}) {
      const auto axes = list(axis);
      expectPairs(
          gpu, [&](const auto& t) { return contrib::minAndMax(t, axes); }, x, onCpu(x.minimum(axes)),
          onCpu(x.maximum(axes)));
      expectPairs(
          gpu, [&](const auto& t) { return contrib::maxAndIndex(t, axis); }, x, onCpu(x.maximum(axes)),
          onCpu(x.argmax(axis)));
      const auto small = onCpu(x / 256.f);
      const auto mean = onCpu(wide.mean(axes) / 256.0);
      expectPairs(
          gpu, [&](const auto& t) { return contrib::meanAndVariance(t, axes); }, small, inFloat(mean),
          inFloat(wide.square().mean(axes) / 65536.0 - mean.square()));
    }
  }
}

TEST_F(Statistics, TiedOutputsOfDifferentShapesStayUntouched) {
  const OnGpu x(gpu, filled(list(2, 3), 1.f));
  const OnGpu two(gpu, filled(list(2), 7.f)), three(gpu, filled(list(3), 7.f));
  contrib::tie(two.map(), three.map()).device(gpu) = contrib::minAndMax(x.map(), list(1));
  EXPECT_THAT(takeReport().what(), HasSubstr("the tied outputs differ in shape: (2) and (3)"));
  EXPECT_THAT(two.values(), testing::Each(7.f));
}

}  // namespace
}  // namespace test
