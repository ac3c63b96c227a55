// Integer results that C++ leaves undefined, and operands of different types.
#include <test/support/RandomShapes.h>

namespace test {
namespace {

using IntegerFunctors = GpuTest;
using testing::ElementsAre;

template <typename Expr>
auto elementsOf(const Eigen::GpuDevice& gpu, const Expr& expr, Index size) {
  const auto host = evaluate(gpu, expr, list(size));
  return std::vector<typename decltype(host)::Scalar>(host.data(), host.data() + size);
}

template <typename T>
void expectDivisionIsChecked(const Eigen::GpuDevice& gpu, Recorder& recorder) {
  const OnGpu a(gpu, vectorOf<T>({7, 9})), b(gpu, vectorOf<T>({0, 2}));
  EXPECT_THAT(elementsOf(gpu, a / b, 2), ElementsAre(0, 4));
  const GpuError report = recorder.takeReport();
  EXPECT_EQ(report.condition(), "divisor != 0");
  EXPECT_EQ(valuesOf(report), "dividend = 7, divisor = 0");
  if constexpr (std::is_signed_v<T>) {
    const OnGpu lowest(gpu, vectorOf<T>({std::numeric_limits<T>::lowest(), 5}));
    EXPECT_THAT(elementsOf(gpu, lowest / T(-1), 2), ElementsAre(0, -5));
    EXPECT_EQ(recorder.takeReport().condition(), "the quotient fits its type");
    EXPECT_THAT(elementsOf(gpu, lowest % T(-1), 2), ElementsAre(0, 0));
  }
}

TEST_F(IntegerFunctors, AQuotientThatDoesNotExistIsReported) {
  expectDivisionIsChecked<int>(gpu, *this);
  expectDivisionIsChecked<std::int64_t>(gpu, *this);
  expectDivisionIsChecked<std::int8_t>(gpu, *this);
  expectDivisionIsChecked<std::uint16_t>(gpu, *this);

  const OnGpu x(gpu, vectorOf<int>({0, -1}));
  EXPECT_THAT(elementsOf(gpu, x % 0, 2), ElementsAre(0, 0));
  EXPECT_EQ(takeReport().failures(), 2U);
  EXPECT_THAT(elementsOf(gpu, x.inverse() + 6 / x.map(), 2), ElementsAre(0, -7));
  EXPECT_EQ(takeReport().failures(), 2U);
}

TEST_F(IntegerFunctors, APowerWrapsAndRefusesANegativeExponent) {
  const OnGpu bases(gpu, vectorOf<int>({3, -2, 2, 2})), exponents(gpu, vectorOf<int>({4, 3, 32, -1}));
  EXPECT_THAT(elementsOf(gpu, bases.binaryExpr(exponents, Eigen::internal::scalar_pow_op<int, int>()), 4),
              ElementsAre(81, -8, 0, 0));
  EXPECT_EQ(valuesOf(takeReport()), "base = 2, exponent = -1");
}

TEST_F(IntegerFunctors, TheSideThatSelectDoesNotTakeReportsNothing) {
  const auto shape = list(70, 70);
  const auto a = randomWhole<int>(shape, -99, 99, 1), b = randomWhole<int>(shape, -2, 2, 2);
  const auto quotients = generate<int>(shape, [&](Index i) { return b(i) != 0 ? a(i) / b(i) : -1; });
  const OnGpu top(gpu, a), bottom(gpu, b);
  const auto expectGuarded = [&](const auto& view) {
    const auto expected = onCpu(view(mapOf(quotients)));
    const auto divisors = view(bottom.map());
    const auto guarded = (divisors != 0).select(view(top.map() / bottom.map()), divisors.constant(-1));
    EXPECT_TRUE(same(evaluate(gpu, guarded, list(expected.dimension(0), expected.dimension(1))), expected));
  };
  expectGuarded([](const auto& t) { return t; });
  expectGuarded([](const auto& t) { return t.shuffle(list(1, 0)); });
  expectGuarded([](const auto& t) { return t.slice(list(1, 2), list(9, 61)).broadcast(list(2, 1)); });
  expectGuarded([](const auto& t) { return t.concatenate(t, 1); });

  const auto taken = (bottom == 0).reverse(list(1, 0)).select((top / bottom).reverse(list(1, 0)), top);
  evaluate(gpu, taken, shape);
  EXPECT_EQ(takeReport().failures(), static_cast<std::uint64_t>(std::count(b.data(), b.data() + b.size(), 0)));
}

template <typename To, typename From>
void expectCastSaturates(const Eigen::GpuDevice& gpu) {
  using Limits = std::numeric_limits<To>;
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  const float values[] = {
      std::numeric_limits<float>::quiet_NaN(), 3e19f, -3e19f, kInfinity, -kInfinity, 99.75f, -0.75f};
  const OnGpu x(gpu, generate<From>(list(7), [&](Index i) { return values[i]; }));
  EXPECT_THAT(elementsOf(gpu, x.template cast<To>(), 7),
              ElementsAre(0, Limits::max(), Limits::lowest(), Limits::max(), Limits::lowest(), 99, 0));
}

TEST_F(IntegerFunctors, ACastToAnIntegerSaturatesAndTakesNanToZero) {
  const OnGpu x(gpu, vectorOf<float>({std::nanf(""), 3e9f, 2147483520.f, -2147483648.f, -7.9f}));
  EXPECT_THAT(elementsOf(gpu, x.cast<int>(), 5), ElementsAre(0, INT_MAX, 2147483520, INT_MIN, -7));
  expectCastSaturates<int, double>(gpu);
  expectCastSaturates<std::int64_t, float>(gpu);
  expectCastSaturates<std::uint64_t, double>(gpu);
  expectCastSaturates<std::uint8_t, float>(gpu);
  expectCastSaturates<std::int16_t, Eigen::half>(gpu);
}

template <typename Byte>
void castEveryByte(const Eigen::GpuDevice& gpu) {
  Host<Byte, 1> bytes(1030);  // each value at each place of a word
  for (Index i = 0; i < bytes.size(); ++i) bytes(i) = static_cast<Byte>(i % 257);
  const auto cast = [](const auto& x) { return x.template cast<float>(); };
  for (const int offset : {0, 1}) EXPECT_TRUE(matchesCpu(gpu, offset, cast, bytes)) << offset;
}

TEST_F(IntegerFunctors, EveryByteIsCastToItsOwnFloat) {
  castEveryByte<std::int8_t>(gpu);
  castEveryByte<std::uint8_t>(gpu);
}

TEST_F(IntegerFunctors, OperandsOfDifferentTypesKeepTheirValues) {
  const OnGpu ints(gpu, vectorOf<int>({1, -2, 7}));
  const OnGpu floats(gpu, vectorOf<float>({1.5f, -2, 6.5f}));
  const OnGpu longs(gpu, vectorOf<std::int64_t>({(std::int64_t{1} << 32) + 1, -2, 0}));
  const OnGpu naturals(gpu, vectorOf<unsigned>({4000000000U, 1, 2}));
  EXPECT_THAT(elementsOf(gpu, ints < floats, 3), ElementsAre(true, false, false));
  EXPECT_THAT(elementsOf(gpu, ints == longs, 3), ElementsAre(false, true, false));
  EXPECT_THAT(elementsOf(gpu, naturals > ints, 3), ElementsAre(true, true, false));
  EXPECT_THAT(elementsOf(gpu, naturals.cwiseMax(ints), 3), ElementsAre(4000000000U, 1, 7));
  EXPECT_THAT(elementsOf(gpu, floats * (ints > 0) + ints, 3), ElementsAre(2.5f, -2, 13.5f));
}

}  // namespace
}  // namespace test
