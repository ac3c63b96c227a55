// EIGEN_GPU_CHECK_FINITE, which is on for this whole program unless a death test says otherwise.
#include <test/support/DeathTest.h>
#include <test/support/RandomShapes.h>

namespace test {
namespace {

namespace contrib = Eigen::contrib;
using testing::ContainsRegex;
using FirstNan = GpuTest;

const int switched_on = setenv("EIGEN_GPU_CHECK_FINITE", "1", 0);

TEST_F(FirstNan, IsNamedAndThoseThatPassItOnAreNot) {
  const OnGpu x(gpu, generate<float>(list(4, 20), [](Index i) { return i == 77 || i == 79 ? -1 : 2; }));
  OnGpu<float, 2> y(gpu, list(4, 20)), z(gpu, list(4, 20));
  z.device(gpu) = x.map();
  {
    const contrib::GpuScope scope("loss");
    y.device(gpu) = x.log();
  }
  const int line = __LINE__ - 2;
  for (int i = 0; i < 100; ++i) z.device(gpu) = y.map();
  EXPECT_TRUE(takeReports().empty()) << "it adds no wait";
  gpu.synchronize();
  const GpuError error = takeReport();
  EXPECT_EQ(error.kind(), GpuErrorKind::Assertion);
  EXPECT_EQ(error.userLine(), line);
  EXPECT_EQ(error.failures(), 2U);
  EXPECT_EQ(valuesOf(error), "value = nan, coordinates = (3, 17)");
  EXPECT_THAT(error.what(),
              testing::MatchesRegex("Eigen GPU error: value is not finite: nan at .3, 17. of .4, 20., and 1 more\n"
                                    "  in +[^\n]*\n  scope +loss\n  values [^\n]*\n"
                                    "  computing log; its inputs were finite"));

  z.device(gpu) = x + y;
  gpu.synchronize();
  EXPECT_THAT(takeReport().what(), HasSubstr("input operand 2 was not finite: nan at (3, 17) of (4, 20)"));
}

template <typename T, int Layout>
void expectEachIsFound(FirstNan& test, Random& random, const T& largest, const T& bad, const char* text) {
  for (int round = 0; round < 6; ++round) {
    const auto shape = randomShape<3>(random, 20000);
    auto host = filled<T, Layout>(shape, largest);
    const int offset = static_cast<int>(below(random, 3));
    evaluate(test.gpu, OnGpu(test.gpu, host).map(), shape, offset);
    ASSERT_TRUE(test.takeReports().empty());

    const auto at = round == 0 ? list(shape[0] - 1, shape[1] - 1, shape[2] - 1)
                               : list(below(random, shape[0]), below(random, shape[1]), below(random, shape[2]));
    host(at) = bad;
    evaluate(test.gpu, OnGpu(test.gpu, host).map(), shape, offset);
    EXPECT_EQ(valuesOf(test.takeReport()), std::string("value = ") + text + ", coordinates = (" +
                                               std::to_string(at[0]) + ", " + std::to_string(at[1]) + ", " +
                                               std::to_string(at[2]) + ")");
  }
}

TEST_F(FirstNan, IsFoundInEachTypeAtAnyPlaceAndAlignment) {
  using Eigen::bfloat16, Eigen::half, Eigen::RowMajor, Eigen::ColMajor;
  Random random(1);
  expectEachIsFound<float, ColMajor>(*this, random, -FLT_MAX, -INFINITY, "-inf");
  expectEachIsFound<double, RowMajor>(*this, random, DBL_MAX, NAN, "nan");
  expectEachIsFound<half, RowMajor>(*this, random, half(65504.f), half(INFINITY), "inf");
  expectEachIsFound<bfloat16, ColMajor>(*this, random, bfloat16(-0x1.fep127f), bfloat16(-NAN), "nan");
  expectEachIsFound<std::complex<float>, RowMajor>(*this, random, {FLT_MAX, 0}, {1, NAN}, "nan");
  evaluate(gpu, OnGpu(gpu, vectorOf<int>({0x7fc00000})).map(), list(1));
}

TEST_F(FirstNan, LooksOnlyAtWhatAViewWritesOrReads) {
  OnGpu y(gpu, filled(list(5, 6), NAN));
  const OnGpu x(gpu, generate<float>(list(2, 3), [](Index i) { return 4 - i; }));
  auto part = y.slice(list(1, 2), list(2, 3));
  part.device(gpu) = x.map();
  gpu.synchronize();
  EXPECT_TRUE(takeReports().empty());
  part.device(gpu) = part.log();
  gpu.synchronize();
  EXPECT_THAT(takeReport().what(), ContainsRegex("-inf at .2, 3. of .5, 6., and 1 more.*its inputs were finite"));
}

TEST_F(FirstNan, KnowsWhetherAnOverwrittenInputWasFinite) {
  OnGpu x(gpu, vectorOf<float>({1, INFINITY}));
  const Graph clean_then_spoil(gpu, [&] { x.device(gpu) = (x > x.constant(9)).select(x.constant(-1), x.log()); });
  clean_then_spoil.replay();
  gpu.synchronize();
  EXPECT_TRUE(takeReports().empty());
  clean_then_spoil.replay();
  gpu.synchronize();
  EXPECT_THAT(takeReport().what(), HasSubstr("its inputs were finite"));
  clean_then_spoil.replay();
  gpu.synchronize();
  EXPECT_THAT(takeReport().what(), HasSubstr("an input, which it has overwritten, was not finite"));
}

TEST_F(FirstNan, CoversProductsAndEachOutputOfATie) {
  const OnGpu x(gpu, filled(list(40, 40), 1e30f));
  OnGpu<float, 2> y(gpu, list(40, 40)), z(gpu, list(40, 40));
  y.device(gpu) = x.contract(x, Eigen::array<Eigen::IndexPair<int>, 1>{{{1, 0}}});
  gpu.synchronize();
  EXPECT_THAT(takeReport().what(),
              ContainsRegex("inf at .0, 0. of .40, 40., and 1599 more.*contraction; its inputs were"));
  contrib::tie(y, z).device(gpu) = std::make_tuple(x.map(), x * x);
  gpu.synchronize();
  EXPECT_THAT(takeReport().what(), HasSubstr(", in output 2"));
}

TEST_F(FirstNan, EachDeviceHasItsOwnFirst) {
  const OwnStream other;
  OnGpu x(gpu, vectorOf<float>({NAN})), y(other.gpu, vectorOf<float>({INFINITY}));
  x.device(gpu) = x.map();
  y.device(other.gpu) = y.map();
  other.gpu.synchronize();
  EXPECT_THAT(takeReport().what(), HasSubstr(": inf"));
  gpu.synchronize();
  EXPECT_THAT(takeReport().what(), HasSubstr(": nan"));
}

using FirstNanDeathTest = ProcessDeathTest;

TEST_F(FirstNanDeathTest, NanAloneLetsAMaskPassAndOffLooksForNothing) {
  const auto maskWith = [](const char* variable, const char* setting) {
    setenv(variable, setting, 1);
    const OwnStream own;
    OnGpu x(own.gpu, vectorOf<float>({1, -INFINITY})), y(own.gpu, vectorOf<float>({0, 0}));
    y.device(own.gpu) = x.map();
    x.device(own.gpu) = y - y;
    own.gpu.synchronize();
    std::exit(0);
  };
  EXPECT_DEATH(maskWith("EIGEN_GPU_CHECK_FINITE", "nan"), "nan at .1. of .2..*input operand 1 was not finite: -inf at");
  EXPECT_EXIT(maskWith("EIGEN_GPU_CHECK_FINITE", "0"), testing::ExitedWithCode(0), "^$");
  EXPECT_EXIT(maskWith("EIGEN_GPU_DEVICE_ASSERTS", "0"), testing::ExitedWithCode(0), "CHECK_FINITE has no effect");
}

}  // namespace
}  // namespace test
