// Several reductions in one expression. Eigen's CPU device gives the expected values.
#include <test/support/Operations.h>

namespace test {
namespace {

using Siblings = GpuTest;

template <typename Build, typename... Inputs>
std::size_t kernelsFor(const Eigen::GpuDevice& gpu, const Build& build, const Inputs&... inputs) {
  const OnGpu y(gpu, onCpu(build(inputs...)));
  const auto count = [&](const auto&... copies) {
    return kernelsOf(gpu, [&] { y.map().device(gpu) = build(copies.map()...); });
  };
  return count(OnGpu(gpu, inputs)...);
}

TEST_F(Siblings, OverTheSameAxesAreOneKernel) {
  Random random(1);
  const SmallGpu small(gpu);
  for (int round = 0; round < 30; ++round) {
    const auto shape = round < 3 ? list(5, 9, 5) : randomShape<3>(random, kEmulated ? 40000 : 4000000);
    SCOPED_TRACE(describe(shape));
    const auto axes = round % 3 == 0 ? list(1, 2) : round % 3 == 1 ? list(0, 1) : list(0, 2);
    const auto build = [&](const auto& a, const auto& b) {
      return (a * b).sum(axes) * 3 - (a.maximum(axes) * 7 + b.abs().sum(axes).eval()) +
             a.chip(0, axes[1]).chip(0, axes[0]);
    };
    const auto a = randomWhole<int>(shape, -9, 9, round + 1), b = randomWhole<int>(shape, -9, 9, round + 50);
    ASSERT_TRUE(matchesCpu(round % 2 == 0 ? gpu : small.gpu, round % 4, build, a, b));
    EXPECT_TRUE(round >= 3 || kernelsFor(gpu, build, a, b) == 1);
  }
}

TEST_F(Siblings, KeepTheirOwnTypesAndRanges) {
  const auto x = generate<float>(list(7, 3001), [](Index i) { return 1e4 + std::sin(static_cast<double>(i)); });
  const auto wide = onCpu(x.cast<double>());
  const auto build = [](const auto& t) {
    using T = typename std::decay_t<decltype(t)>::Scalar;
    return contrib::standardDeviation(t, 1) + (t * T(1e33)).mean(list(1)) * T(1e-37) +
           contrib::logsumexp(t, 1) * T(1e-4);
  };
  EXPECT_TRUE(same(evaluate(gpu, build(OnGpu(gpu, x).map()), list(7)), onCpu(build(wide).cast<float>()), 1e-4));
  EXPECT_EQ(kernelsFor(gpu, build, x), 1U);
}

// These stay apart, since nvcc would crash on their joint kernel.
TEST_F(Siblings, AHalfMayStandBesideAComplexNumber) {
  using Complex = std::complex<double>;
  const SmallGpu small(gpu);
  const auto build = [](const auto& z, const auto& h) {
    const auto row = list(1);
    return (h > Eigen::half(0))
        .any(row)
        .select(z.sum(row), h.maximum(row).template cast<double>().template cast<Complex>());
  };
  for (const auto& shape : {list(700, 3), list(40, 131), list(2, 9000)}) {
    const auto z = generate<Complex>(shape, [](Index i) { return Complex(static_cast<double>(i % 7), -1); });
    const auto h = randomWhole<Eigen::half>(shape, -9, 1, 1);
    EXPECT_TRUE(matchesCpu(gpu, 0, build, z, h)) << describe(shape);
    EXPECT_TRUE(matchesCpu(small.gpu, 1, build, z, h)) << describe(shape);
  }
}

TEST_F(Siblings, OthersAreComputedApart) {
  const auto x = randomWhole<int>(list(9, 9), -9, 9, 1);
  const auto across = [](const auto& t) { return t.sum(list(0)) - t.sum(list(1)); };
  const auto shorter = [](const auto& t) { return t.sum(list(1)) - t.slice(list(0, 0), list(9, 4)).sum(list(1)); };
  EXPECT_TRUE(matchesCpu(gpu, 0, across, x));
  EXPECT_TRUE(matchesCpu(gpu, 0, shorter, x));
}

// Each reduction that runs meets the infinity once: they do not share a part that is a side of a select().
TEST_F(Siblings, OneThatIsUsedTwiceRunsOnce) {
  const OnGpu x(gpu, generate<float>(list(5, 9), [](Index i) { return i == 0 ? kInfinity : 1; }));
  OnGpu y(gpu, filled(list(5), 0.f));
  const auto checked = (x.map() > 0.f).select(contrib::checkFinite(x.map()), x.map());
  const auto sum = [&](float factor) { return (checked * factor).sum(list(1)); };
  for (const float factor : {2.f, 3.f}) {
    EXPECT_EQ(kernelsOf(gpu, [&] { y.device(gpu) = sum(2) * sum(factor); }), 1U);
    EXPECT_EQ(y.values()[4], 18 * 9 * factor);
    EXPECT_EQ(takeReport().failures(), factor == 2 ? 1U : 2U);
  }
}

TEST_F(Siblings, MayWriteIntoTheirInput) {
  auto x = randomWhole<int>(list(300, 300), -9, 9, 1);
  const OnGpu on_gpu(gpu, x);
  const auto build = [](const auto& t) { return t.sum(list(1)) - t.maximum(list(1)); };
  Eigen::TensorMap<Host<int, 1>> last_row(on_gpu.map().data() + x.size() - 300, 300);
  last_row.device(gpu) = build(on_gpu.map());
  x.chip(299, 0) = onCpu(build(x));
  EXPECT_TRUE(same(on_gpu.download(), x));
}

}  // namespace
}  // namespace test
