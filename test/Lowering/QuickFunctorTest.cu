// The real functions that have quicker stand-ins, against the C library's in long double.
#include <test/support/Tensors.h>

namespace test {
namespace {

using QuickFunctors = GpuTest;

// Both signs of every exponent that T has, subnormal or not, and the numbers that have none.
template <typename T>
Host<T, 1> overTheRange() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values{T(0.f), -T(0.f), Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN()};
  for (int exponent = Limits::min_exponent - Limits::digits; exponent < Limits::max_exponent; ++exponent) {
    for (const double fraction : {1., 1.2345678, -1.5, 1.9})
      values.push_back(static_cast<T>(std::ldexp(fraction, exponent)));
  }
  return vectorOf(values);
}

// Zeros keep their sign. Other results lie within so many units in the last place.
template <typename T, typename Build, typename Exact>
void expectWithinUnits(int units, const Eigen::GpuDevice& gpu, const Build& build, const Exact& exact) {
  using Limits = std::numeric_limits<T>;
  const auto x = overTheRange<T>();
  const auto results = evaluate(gpu, build(OnGpu(gpu, x).map()), list(x.size()));
  for (Index i = 0; i < x.size(); ++i) {
    const auto input = static_cast<double>(x(i)), actual = static_cast<double>(results(i));
    const auto right = static_cast<double>(static_cast<T>(static_cast<double>(exact(static_cast<long double>(input)))));
    if (std::isnan(right)) {
      ASSERT_TRUE(std::isnan(actual)) << input;
    } else if (actual != right || std::signbit(actual) != std::signbit(right)) {
      const double unit =
          std::ldexp(std::max(std::abs(right), static_cast<double>((Limits::min)())), 1 - Limits::digits);
      ASSERT_TRUE(std::isfinite(right) && std::signbit(actual) == std::signbit(right)) << input << " gives " << actual;
      ASSERT_NEAR(actual, right, units * unit) << input;
    }
  }
}

template <typename T>
void expectPowers(const Eigen::GpuDevice& gpu) {
  for (const float exponent : {2.f, 3.f, 4.f, 0.5f, 1.5f, -1.f, 0.f}) {
    SCOPED_TRACE(exponent);
    expectWithinUnits<T>(
        2, gpu, [&](const auto& x) { return x.pow(T(exponent)); },
        [&](long double x) { return std::pow(x, static_cast<long double>(exponent)); });
  }
}

TEST_F(QuickFunctors, Powers) {
  expectPowers<float>(gpu);
  expectPowers<double>(gpu);
  expectPowers<Eigen::half>(gpu);
}

TEST_F(QuickFunctors, ReciprocalRoot) {
  expectWithinUnits<float>(
      1, gpu, [](const auto& x) { return x.rsqrt(); }, [](long double x) { return 1 / std::sqrt(x); });
}

TEST_F(QuickFunctors, LogisticOfNarrowFloats) {
  const auto sigmoid = [](const auto& x) { return x.sigmoid(); };
  const auto exact = [](long double x) { return 1 / (1 + std::exp(-x)); };
  expectWithinUnits<Eigen::half>(1, gpu, sigmoid, exact);
  expectWithinUnits<Eigen::bfloat16>(1, gpu, sigmoid, exact);
}

}  // namespace
}  // namespace test
