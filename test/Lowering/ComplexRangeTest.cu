// Complex functions over the whole range of their type, against the standard library's in long double.
#include <test/support/Tensors.h>

namespace test {
namespace {

using ComplexRange = GpuTest;
using Exact = std::complex<long double>;

template <typename Real>
std::vector<std::complex<Real>> everyScale() {
  using Limits = std::numeric_limits<Real>;
  std::vector<Real> parts{0};
  for (const Real size : {Limits::denorm_min() * 3, Limits::min(), std::sqrt(Limits::min()) / 7, Real(1e-4), Real(0.6),
                          Real(1), Real(30), std::log(Limits::max()) + Real(0.25), std::sqrt(Limits::max()) * 5,
                          Limits::max() * Real(0.6), Limits::max() * Real(0.95)}) {
    parts.insert(parts.end(), {size, -size});
  }
  std::vector<std::complex<Real>> numbers;
  for (const Real real : parts) {
    for (const Real imag : parts) {
      if (real != 0 || imag != 0) numbers.emplace_back(real, imag);
    }
  }
  return numbers;
}

// Within a few units of the last place of the larger part, wherever the result is representable.
template <typename Real, typename Build, typename Reference>
void expectAccurate(const Eigen::GpuDevice& gpu, const char* name, const Build& build, const Reference& reference) {
  using Limits = std::numeric_limits<Real>;
  const auto numbers = everyScale<Real>();
  const auto size = static_cast<Index>(numbers.size());
  const auto partner = [&](Index i) { return numbers[i * 37 % size]; };
  const OnGpu z(gpu, vectorOf(numbers)), w(gpu, generate<std::complex<Real>>(list(size), partner));
  const auto results = evaluate(gpu, build(z.map(), w.map()), list(size));
  int compared = 0;
  for (Index i = 0; i < size; ++i) {
    const Exact expected = reference(Exact(numbers[i]), Exact(partner(i)));
    if (!(std::abs(expected.real()) <= Limits::max() && std::abs(expected.imag()) <= Limits::max())) continue;
    ++compared;
    ASSERT_LE(std::abs(Exact(results(i)) - expected),
              16 * (Limits::epsilon() * std::abs(expected) + Limits::denorm_min()))
        << name << " of " << numbers[i] << " and " << partner(i) << " is " << results(i) << ", not " << expected;
  }
  EXPECT_GT(compared, size / 3) << name;
}

#define EXPECT_ACCURATE(expression, reference)                                                    \
  expectAccurate<Real>(                                                                           \
      gpu, #expression, [](const auto& z, [[maybe_unused]] const auto& w) { return expression; }, \
      [](const Exact& z, [[maybe_unused]] const Exact& w) { return reference; })

template <typename Real>
void expectAllAccurate(const Eigen::GpuDevice& gpu) {
  using Complex = std::complex<Real>;
  EXPECT_ACCURATE(z / w, z / w);
  EXPECT_ACCURATE(z / z, Exact(z != Exact()));
  EXPECT_ACCURATE(z.sqrt(), std::sqrt(z));
  EXPECT_ACCURATE(z.rsqrt(), 1.L / std::sqrt(z));
  EXPECT_ACCURATE(z.sign(), z / std::abs(z));
  EXPECT_ACCURATE(z.exp(), std::exp(z));
  EXPECT_ACCURATE(z.log(), std::log(z));
  EXPECT_ACCURATE(z.tanh(), std::tanh(z));
  EXPECT_ACCURATE(z.pow(Complex(-2)), 1.L / (z * z));
}

#undef EXPECT_ACCURATE

TEST_F(ComplexRange, OfFloat) { expectAllAccurate<float>(gpu); }
TEST_F(ComplexRange, OfDouble) { expectAllAccurate<double>(gpu); }

TEST_F(ComplexRange, KnownValuesNearOverflow) {
  using C = std::complex<float>;
  const OnGpu z(gpu, vectorOf<C>({{2e38f, 2e38f}, {0, 1e20f}, {30, 2e38f}, {2.4e38f, 3.2e38f}}));
  EXPECT_EQ(evaluate(gpu, z.map() / z.map(), list(4))(0), C(1));
  EXPECT_NEAR(evaluate(gpu, z.map().pow(C(-2)), list(4))(1).real(), -1e-40, 1e-44);
  EXPECT_LT(std::abs(evaluate(gpu, z.map().tanh(), list(4))(2) - C(1)), 1e-20);
  EXPECT_LT(std::abs(evaluate(gpu, z.map().sqrt(), list(4))(3) - C(1.7888544e19f, 8.944272e18f)), 1e13);
}

// As C defines it: a number with an infinite part is an infinity, whatever the other part is.
std::string classOf(const std::complex<float>& z) {
  if (std::isinf(z.real()) || std::isinf(z.imag())) return "infinite";
  if (std::isnan(z.real()) || std::isnan(z.imag())) return "NaN";
  return z == std::complex<float>() ? "zero" : "finite";
}

TEST_F(ComplexRange, InfinitiesZerosAndNansAreThoseOfTheStandardLibrary) {
  using C = std::complex<float>;
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  const float parts[] = {0, 2, -40, kInfinity, -kInfinity, std::numeric_limits<float>::quiet_NaN()};
  const auto shape = list(6 * 6 * 6 * 6);
  const auto a = generate<C>(shape, [&](Index i) { return C(parts[i % 6], parts[i / 6 % 6]); });
  const auto b = generate<C>(shape, [&](Index i) { return C(parts[i / 36 % 6], parts[i / 216]); });
  const OnGpu z(gpu, a), w(gpu, b);
  const auto expectClasses = [&](const char* name, const auto& expr, const auto& reference) {
    const auto results = evaluate(gpu, expr, shape);
    for (Index i = 0; i < a.size(); ++i) {
      ASSERT_EQ(classOf(results(i)), classOf(reference(i))) << name << " of " << a(i) << " and " << b(i);
    }
  };
  expectClasses("quotient", z.map() / w.map(), [&](Index i) { return a(i) / b(i); });
  expectClasses("exp", z.map().exp(), [&](Index i) { return std::exp(a(i)); });
  expectClasses("log", z.map().log(), [&](Index i) { return std::log(a(i)); });
  expectClasses("sqrt", z.map().sqrt(), [&](Index i) { return std::sqrt(a(i)); });
  expectClasses("tanh", z.map().tanh(), [&](Index i) { return std::tanh(a(i)); });
}

}  // namespace
}  // namespace test
