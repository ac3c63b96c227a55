#include <test/support/Operations.h>

namespace test {
namespace {

using Activation = GpuTest;

// The error is relative for the smallest results too.
template <typename T, typename Build, typename Exact>
void expectActivation(const Eigen::GpuDevice& gpu, double tolerance, const Build& build, const Exact& exact) {
  const auto x = generate<T>(list(121), [](Index i) { return static_cast<float>(i - 60) / (sizeof(T) == 2 ? 16 : 8); });
  for (const auto& result : {onCpu(build(x)), evaluate(gpu, build(OnGpu(gpu, x).map()), list(121))}) {
    for (Index i = 0; i < x.size(); ++i) {
      const auto expected = static_cast<double>(exact(static_cast<long double>(static_cast<double>(x(i)))));
      EXPECT_NEAR(static_cast<double>(result(i)), expected, tolerance * std::abs(expected))
          << "at " << static_cast<double>(x(i));
    }
  }
  const auto of = [](float a, float b, float c) { return vectorOf<T>({T(a), T(b), T(c)}); };
  EXPECT_TRUE(gives(gpu, of(0, kInfinity, kNan), build, of(-kInfinity, kInfinity, kNan)));
}

TEST_F(Activation, KeepsItsPrecisionInTheTailsAndItsLimits) {
  const auto gelu = [](const auto& x) { return contrib::erfGelu(x); };
  const auto exactGelu = [](long double x) { return x * std::erfc(-x / std::sqrt(2.L)) / 2; };
  expectActivation<float>(gpu, 1e-5, gelu, exactGelu);
  expectActivation<double>(gpu, 1e-13, gelu, exactGelu);
  expectActivation<Eigen::half>(gpu, 1e-3, gelu, exactGelu);
  expectActivation<float>(
      gpu, 2e-5, [](const auto& x) { return contrib::tanhGelu(x); },
      [](long double x) {
        const long double u = std::sqrt(2 / std::acos(-1.L)) * (x + 0.044715L * x * x * x);
        return x * std::exp(u) / (2 * std::cosh(u));
      });
  expectActivation<float>(
      gpu, 1e-6, [](const auto& x) { return contrib::silu(x); },
      [](long double x) { return x * (1 + std::tanh(x / 2)) / 2; });
  expectActivation<float>(
      gpu, 0, [](const auto& x) { return contrib::relu(x); }, [](long double x) { return x > 0 ? x : 0; });
  EXPECT_NEAR(evaluate(gpu, gelu(OnGpu(gpu, vectorOf<float>({-6})).map()), list(1))(0), -5.9195e-9, 1e-13);
}

// Every bit pattern is within one rounding of the exact result, unless the weight of x is too small for a float.
template <typename T, typename Build, typename Weight>
void expectForEveryValue(const Eigen::GpuDevice& gpu, const Build& build, const Weight& weight) {
  constexpr bool kIsHalf = std::is_same_v<T, Eigen::half>;
  const auto x =
      generate<T>(list(65536), [](Index i) { return Eigen::numext::bit_cast<T>(static_cast<std::uint16_t>(i)); });
  const auto result = evaluate(gpu, build(OnGpu(gpu, x).map()), list(65536));
  for (Index i = 0; i < x.size(); ++i) {
    const auto at = static_cast<double>(x(i));
    if (!std::isfinite(at)) continue;
    const double exact = at * weight(at);
    const double allowed = 0.55 * (kIsHalf ? 0x1p-10 : 0x1p-7) * std::abs(exact) +
                           std::max(kIsHalf ? 0x1p-24 : 0x1p-133, 0x1p-126 * std::abs(at));
    ASSERT_NEAR(static_cast<double>(result(i)), exact, allowed) << "at " << at;
  }
}

TEST_F(Activation, RoundsEvery16BitValueWell) {
  const auto logistic = [](double x) { return 1 / (1 + std::exp(-x)); };
  const auto gelu = [](const auto& x) { return contrib::erfGelu(x); };
  const auto normal = [](double x) { return std::erfc(-x / std::sqrt(2.)) / 2; };
  expectForEveryValue<Eigen::half>(gpu, gelu, normal);
  expectForEveryValue<Eigen::bfloat16>(gpu, gelu, normal);
  expectForEveryValue<Eigen::bfloat16>(
      gpu, [](const auto& x) { return contrib::silu(x); }, logistic);
  expectForEveryValue<Eigen::half>(
      gpu, [](const auto& x) { return contrib::tanhGelu(x); },
      [&](double x) { return logistic(std::sqrt(8 / std::acos(-1.)) * (x + 0.044715 * x * x * x)); });
}

TEST_F(Reference, OfActivations) {
  // [activations]
  a.setValues({-1, 2});
  const Tensor<1> exact(gpu, contrib::erfGelu(a));         // -0.1587, 1.9545
  const Tensor<1> approximate(gpu, contrib::tanhGelu(a));  // -0.1588, 1.9546
  b = contrib::silu(a);                                    // -0.2689, 1.7616
  a = contrib::relu(a);                                    // 0, 2
  // [activations]
  expect(exact, {-0.1587f, 1.9545f}), expect(approximate, {-0.1588f, 1.9546f}), expect(b, {-0.2689f, 1.7616f}),
      expect(a, {0, 2});
}

}  // namespace
}  // namespace test
