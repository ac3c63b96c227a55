// Eigen's coefficient-wise functions in a kernel. A function that nvcc dropped would leave the output unwritten.
#include <test/support/Tensors.h>

namespace test {
namespace {

using Functors = GpuTest;

// Several functions in one kernel, to keep the build short: the weights keep their errors from cancelling.
#define EXPECT_LIKE_CPU(expression) \
  EXPECT_TRUE(matchesCpuWithin(     \
      tolerance, gpu, 0, [](const auto& x, [[maybe_unused]] const auto& y) { return expression; }, a, b))

template <typename T>
void compareSharedFunctions(const Eigen::GpuDevice& gpu, const Host<T, 1>& a, const Host<T, 1>& b, double tolerance) {
  EXPECT_LIKE_CPU((x + y) * (x - y) / y + T(2.f) * -x.square() - x.cube() / T(3.f));
  EXPECT_LIKE_CPU(x.exp() + y.expm1() + x.inverse());
  EXPECT_LIKE_CPU(x.log() + y.log1p() + y.log2());
  EXPECT_LIKE_CPU(x.sqrt() + y.rsqrt() + x.sign());
  EXPECT_LIKE_CPU(x.tanh() + y.sigmoid());
  EXPECT_LIKE_CPU(x.pow(T(1.5f)) + y.pow(T(2.f)));
}

template <typename T>
void compareRealFunctions(const Eigen::GpuDevice& gpu, double tolerance) {
  const auto a = generate<T>(list(37), [](Index i) { return 0.3f + 0.07f * static_cast<float>(i); });
  const auto b = generate<T>(list(37), [](Index i) { return 2.4f - 0.05f * static_cast<float>(i); });
  compareSharedFunctions(gpu, a, b, tolerance);
  EXPECT_LIKE_CPU(x.floor() + y.ceil() + (x - y).abs() + x.round() + y.rint() + x.clip(T(1.f), T(2.f)));
  EXPECT_LIKE_CPU(x.cwiseMax(y) + x.cwiseMin(T(1.f)) + x.erf() + y.erfc() + x.lgamma());
  EXPECT_LIKE_CPU((x < y && x >= T(1.f)) || (x / x.constant(T(0.f))).isnan() || (y.isinf() != y.isfinite() && x == y));
}

TEST_F(Functors, OfFloat) { compareRealFunctions<float>(gpu, 2e-5); }
TEST_F(Functors, OfDouble) { compareRealFunctions<double>(gpu, 1e-13); }
TEST_F(Functors, OfHalf) { compareRealFunctions<Eigen::half>(gpu, 1e-2); }
TEST_F(Functors, OfBfloat16) { compareRealFunctions<Eigen::bfloat16>(gpu, 4e-2); }

template <typename Real>
void compareComplexFunctions(const Eigen::GpuDevice& gpu, double tolerance) {
  using T = std::complex<Real>;
  const auto spiral = [](Real turn) {
    return generate<T>(list(61), [=](Index i) { return std::polar(Real(0.05) * Real(i + 1), turn * Real(i)); });
  };
  const auto a = spiral(Real(0.9));
  const auto b = spiral(Real(-1.7));
  compareSharedFunctions(gpu, a, b, tolerance);
  EXPECT_LIKE_CPU(x.abs() + y.conjugate().imag() + x.real());
#if EIGEN_GPU_WITH_EIGEN_5
  EXPECT_LIKE_CPU(x.arg());
#endif
}

#undef EXPECT_LIKE_CPU

TEST_F(Functors, OfComplexFloat) { compareComplexFunctions<float>(gpu, 2e-5); }
TEST_F(Functors, OfComplexDouble) { compareComplexFunctions<double>(gpu, 1e-12); }

TEST_F(Functors, ComplexAtTheEdges) {
  using C = std::complex<float>;
  const OnGpu z(gpu, vectorOf<C>({{0.5f, 0}, {200, 1}, {-4, 0}, {-4, -0.f}, {0, 0}, {1e30f, 1e30f}}));
  const auto tanh = evaluate(gpu, z.tanh(), list(6));
  EXPECT_FLOAT_EQ(tanh(0).real(), 0.46211716f);
  EXPECT_EQ(tanh(0).imag(), 0);
  EXPECT_EQ(tanh(1), C(1, 0));
  const auto root = evaluate(gpu, z.sqrt(), list(6));
  EXPECT_EQ(root(2), C(0, 2));
  EXPECT_EQ(root(3), C(0, -2));
  EXPECT_EQ(root(4), C(0, 0));
  EXPECT_EQ(evaluate(gpu, z / z, list(6))(5), C(1, 0));
}

TEST_F(Functors, MaximumKeepsANanInItsFirstOperand) {
  const float nan = std::numeric_limits<float>::quiet_NaN();
  const OnGpu x(gpu, vectorOf<float>({nan, -1, 2}));
  EXPECT_TRUE(same(evaluate(gpu, x.cwiseMax(0.f).cwiseMin(5.f).clip(0.f, 1.f), list(3)), vectorOf<float>({nan, 0, 1})));
}

TEST_F(Functors, RoundToBfloat16LikeTheCpu) {
  const auto x = generate<float>(list(1 << 17), [](Index i) {
    const std::uint32_t low_halves[] = {0x7fff, 0x8000, 0x8001, 0x8000};
    return Eigen::numext::bit_cast<float>(static_cast<std::uint32_t>(i / 2) << 16 | low_halves[i / 3 % 4]);
  });
  const auto expected = generate<Eigen::bfloat16>(list(1 << 17), [&](Index i) { return x(i); });
  EXPECT_TRUE(same(evaluate(gpu, OnGpu(gpu, x).cast<Eigen::bfloat16>(), list(1 << 17)), expected));
}

TEST_F(Functors, SquareEveryBfloat16LikeTheCpu) {
  const auto x = generate<Eigen::bfloat16>(
      list(1 << 16), [](Index i) { return Eigen::numext::bit_cast<float>(static_cast<std::uint32_t>(i) << 16); });
  const auto expected = generate<Eigen::bfloat16>(list(1 << 16), [&](Index i) { return x(i) * x(i); });
  EXPECT_TRUE(same(evaluate(gpu, OnGpu(gpu, x).square(), list(1 << 16)), expected));
}

TEST_F(Functors, OfThreeOperands) {
  const auto a = generate<float>(list(9), [](Index i) { return 0.1f * static_cast<float>(i + 1); });
  EXPECT_TRUE(matchesCpuWithin(
      1e-5, gpu, 1, [](const auto& x) { return Eigen::betainc(x, x + x, x); }, a));
}

}  // namespace
}  // namespace test
