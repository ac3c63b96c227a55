#include <test/support/Operations.h>

namespace test {
namespace {

using Quantile = GpuTest;

TEST_F(Quantile, InterpolatesAsNumPyDoes) {
  const auto x =
      tensorOf<float>(list(5, 3), {3, kInfinity, 8, 1, kNan, 2, 4, -2, 10, -kInfinity, 1, 2, -3e38f, 3e38f, 3e38f});
  const auto at = [](double q, Index axis) { return [=](const auto& t) { return contrib::quantile(t, q, axis); }; };
  EXPECT_TRUE(gives(
      gpu, vectorOf<float>({8, kNan, 4, 1, 3e38f}), [](const auto& t) { return contrib::median(t, 1); }, x));
  EXPECT_TRUE(gives(gpu, vectorOf<float>({5.5, kNan, 1, -kInfinity, 0}), at(0.25, 1), x));
  EXPECT_TRUE(gives(gpu, vectorOf<float>({kInfinity, kNan, 10, 2, 3e38f}), at(1, -1), x));
  EXPECT_TRUE(gives(gpu, vectorOf<float>({1, kNan, 8}), at(0.5, 0), x));
  EXPECT_TRUE(gives(gpu, vectorOf<float>({kNan, kNan}), at(0.5, 1), Host<float, 2>(2, 0)));
  EXPECT_TRUE(gives(gpu, vectorOf<double>({-0.5}), at(0.5, 1), tensorOf<std::int16_t>(list(1, 2), {32767, -32768})));
  EXPECT_TRUE(givesWithin(1e-12, gpu, 0, vectorOf<double>({1499.7}), at(0.3, 1),
                          generate<std::int16_t>(list(1, 5000), [](Index i) { return i * 7 % 5000; })));
}

// The fractions fall on a rank, or halfway between two, of lines whose length is one more than a power of two.
template <typename T>
void expectRanks(const Eigen::GpuDevice& gpu, const Host<T, 2>& x, int offset) {
  using Result = std::conditional_t<std::is_integral_v<T>, double, T>;
  const Index lines = x.dimension(0), last = x.dimension(1) - 1;
  std::vector<double> sorted(x.data(), x.data() + x.size());
  for (auto line = sorted.begin(); line != sorted.end(); line += last + 1) std::sort(line, line + last + 1);
  for (const Index halves : {Index{0}, last - 1, last + 1, 2 * last - 1, 2 * last}) {
    const auto expected = generate<Result>(list(lines), [&](Index line) {
      return (sorted[line * (last + 1) + halves / 2] + sorted[line * (last + 1) + (halves + 1) / 2]) / 2;
    });
    const double fraction = static_cast<double>(halves) / static_cast<double>(2 * last);
    const auto quantile = [&](const auto& t) { return contrib::quantile(t, fraction, 1); };
    EXPECT_TRUE(givesWithin(1e-15, gpu, offset, expected, quantile, x)) << last + 1 << " long, at " << fraction;
  }
}

TEST_F(Quantile, OfLinesThatAreSortedOrSearchedByOneBlockOrSeveral) {
  const SmallGpu small(gpu);
  int offset = 0;
  for (const auto& shape : {list(2, 129), list(3, 257), list(9, 513), list(9, 1025), list(2, 16385)}) {
    // Neighbours that are equal, that differ in the last digit alone, and that differ in the first.
    const auto at = [&](Index i) { return i * 7919 % shape[1]; };
    expectRanks(small.gpu, randomWhole<float>(shape, -2, 2, 1), ++offset % 4);
    expectRanks(small.gpu, generate<float>(shape, [&](Index i) { return -(1 << 23) - 2 * at(i); }), 0);
    expectRanks(small.gpu, generate<float>(shape, [&](Index i) { return at(i) - shape[1] / 2; }), 0);
  }
  for (const auto& shape : {list(2, 513), list(1, kEmulated ? 16385 : 1048577)}) {
    expectRanks(gpu, generate<double>(shape, [](Index i) { return std::sin(i * i); }), 1);
    expectRanks(gpu, randomWhole<Eigen::half>(shape, -900, 900, 2), 1);
    expectRanks(gpu, randomWhole<std::uint8_t>(shape, 0, 255, 3), 1);
  }
}

TEST_F(Quantile, OfALongLineSeesOneNanAndBothEndsOfItsType) {
  const auto along = [](double q) { return [=](const auto& t) { return contrib::quantile(t, q, 0); }; };
  for (const Index length : {1000, 17000}) {
    auto x = filled(list(length, 3), 2.f);
    x(length - 1, 0) = -kNan, x(5, 1) = kInfinity, x(6, 2) = -kInfinity;
    EXPECT_TRUE(gives(gpu, vectorOf<float>({kNan, 2, -kInfinity}), along(0), x));
    EXPECT_TRUE(gives(gpu, vectorOf<float>({kNan, kInfinity, 2}), along(1), x));
    const auto ends = generate<std::int16_t>(list(length, 1), [](Index i) { return i % 2 == 0 ? 32767 : -32768; });
    EXPECT_TRUE(gives(gpu, vectorOf<double>({-0.5}), along(0.5), ends));
  }
}

TEST_F(Quantile, ReportsFailedCalls) {
  const OnGpu<float, 1> y(gpu, list(2));
  for (const Index length : {300, 16384}) {
    const OnGpu x(gpu, filled(list(length, 2), 1.f));
    expectEachFailureIsReported(*this, [&] { y.map().device(gpu) = contrib::quantile(x.map(), 0.5, 0); });
  }
}

TEST_F(Quantile, OfMoreThanTwoToThe32Elements) {
  if (!isLargeGpu(*this)) GTEST_SKIP() << "needs a large GPU";
  const Index n = (Index{1} << 32) + 5;
  const OnGpu<std::uint8_t, 2> x(gpu, list(1, n));
  gpu.memset(x.data(), 7, n);
  gpu.memset(x.data(), 9, 2);
  EXPECT_TRUE(same(evaluate(gpu, contrib::quantile(x.map(), 1 - 1e-9, 1), list(1)), vectorOf<double>({7})));
  EXPECT_TRUE(same(evaluate(gpu, contrib::quantile(x.map(), 1 - 1e-10, 1), list(1)), vectorOf<double>({9})));
}

}  // namespace
}  // namespace test
