// Reductions and scans whose partial results would leave the range, or the precision, of their type.
#include <test/support/RandomShapes.h>

namespace test {
namespace {

namespace contrib = Eigen::contrib;
using Ranges = GpuTest;

template <typename T>
void expectProductsStayInRange(const Eigen::GpuDevice& gpu) {
  const OnGpu counting(gpu, generate<T>(list(200), [](Index i) { return static_cast<float>(i); }));
  EXPECT_TRUE(same(evaluate(gpu, counting.cumprod(0), list(200)), filled(list(200), T(0.f))));
  EXPECT_EQ(scalarOf(gpu, counting.prod()), T(0.f));

  // Its running product goes up and down between 2^-120 and 2^120, so that of a stretch reaches 2^240.
  const auto exponentAt = [](Index i) { return i % 80 < 20 || i % 80 >= 60 ? 6 : -6; };
  const auto shape = list(32000);
  const OnGpu x(gpu, generate<T>(shape, [&](Index i) { return std::ldexp(1.f, exponentAt(i)); }));
  int exponent = 0;
  EXPECT_TRUE(same(evaluate(gpu, x.cumprod(0), shape),
                   generate<T>(shape, [&](Index i) { return std::ldexp(1.f, exponent += exponentAt(i)); })));
  EXPECT_EQ(scalarOf(gpu, x.prod()), T(1.f));
}

TEST_F(Ranges, AProductOfAPartMayOverflow) {
  expectProductsStayInRange<float>(gpu);
  expectProductsStayInRange<Eigen::bfloat16>(gpu);
  expectProductsStayInRange<std::complex<float>>(gpu);
  const OnGpu x(gpu, generate<double>(list(4000), [](Index i) { return i == 0 ? 0 : 1e100; }));
  EXPECT_TRUE(same(evaluate(gpu, x.cumprod(0), list(4000)), filled(list(4000), 0.)));
}

// The sums must never fall, and must stay level at a zero.
template <typename T, typename Weight>
void expectMonotonic(const Eigen::GpuDevice& gpu, const Eigen::array<Index, 3>& shape, const Weight& weight) {
  const auto x = generate<T>(shape, weight);
  for (const bool exclusive : {false, true}) {
    const auto sums = evaluate(gpu, OnGpu(gpu, x).cumsum(1, exclusive), shape);
    int wrong = 0;
    for (Index i = 0; i < x.size(); ++i) {
      if (i / shape[2] % shape[1] == 0) continue;
      const T before = sums.data()[i - shape[2]], after = sums.data()[i];
      wrong += after < before || (x.data()[exclusive ? i - shape[2] : i] == T(0) && after != before) ? 1 : 0;
    }
    EXPECT_EQ(wrong, 0) << describe(shape) << (exclusive ? ", exclusive" : "");
  }
}

template <typename T>
void expectSumsOfWeightsAreMonotonic(const Eigen::GpuDevice& gpu) {
  Random random(1);
  std::uniform_real_distribution<double> uniform;
  const Index many = kEmulated ? 1 : 40;
  for (const auto& shape : {list(1, 5000, 1), list(2, 40001 * many, 1), list(70, 301, 1), list(90, 61, 1),
                            list(3, 2001, 1), list(1, 5000 * many, 37)}) {
    expectMonotonic<T>(gpu, shape, [&](Index) { return random() % 2 == 0 ? 0 : uniform(random) / 32; });
    // As after a softmax: two weights whose sum may be a tie, and many near the last bit of the carry.
    expectMonotonic<T>(gpu, shape, [&](Index i) {
      return uniform(random) * (i / shape[2] % shape[1] < 2 ? 1 : sizeof(T) == 8 ? 0x1p-110 : 0x1p-58);
    });
  }
}

TEST_F(Ranges, ARunningSumOfWeightsNeverFalls) {
  expectSumsOfWeightsAreMonotonic<float>(gpu);
  expectSumsOfWeightsAreMonotonic<double>(gpu);
  expectSumsOfWeightsAreMonotonic<Eigen::half>(gpu);
}

TEST_F(Ranges, ARunningSumKeepsAnInfinity) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  for (const Index length : {20, 300, 30000}) {
    const OnGpu x(gpu, generate<double>(list(length), [&](Index i) {
                    return i == 9 ? kInfinity : i == length - 3 ? -kInfinity : 1;
                  }));
    EXPECT_TRUE(
        same(evaluate(gpu, x.cumsum(0), list(length)), generate<double>(list(length),
                                                                        [&](Index i) {
                                                                          return i < 9 ? static_cast<double>(i + 1)
                                                                                 : i < length - 3 ? kInfinity
                                                                                                  : std::nan("");
                                                                        })))
        << length;
  }
}

template <typename T>
void expectMeanOfEqualValues(const Eigen::GpuDevice& gpu, T value) {
  const SmallGpu small(gpu);
  for (const auto& shape : {list(1, 4, 1), list(2, 32768, 1), list(1, 512, 64)}) {
    EXPECT_TRUE(same(evaluate(small.gpu, OnGpu(gpu, filled(shape, value)).mean(list(1)), list(shape[0], shape[2])),
                     filled(list(shape[0], shape[2]), value)))
        << describe(shape);
  }
}

TEST_F(Ranges, AMeanIsRightWhereTheSumOverflows) {
  for (const float value : {0x1p127f, -0x1p127f, 0x1p-149f, std::numeric_limits<float>::infinity()}) {
    expectMeanOfEqualValues(gpu, value);
  }
  expectMeanOfEqualValues(gpu, 0x1p1023);
  expectMeanOfEqualValues(gpu, Eigen::bfloat16(0x1p127f));
  expectMeanOfEqualValues(gpu, std::complex<float>(0x1p127f, 0x1p-140f));
  for (const std::int64_t value : {std::int64_t{1} << 62, INT64_MIN, INT64_MAX}) expectMeanOfEqualValues(gpu, value);
  expectMeanOfEqualValues(gpu, UINT64_MAX);
  EXPECT_EQ(scalarOf(gpu, OnGpu(gpu, vectorOf<std::int64_t>({INT64_MIN, INT64_MIN, 3})).mean(list(0))),
            -6148914691236517204);
}

// Every third row overflows, and the others would vanish if they were scaled with it.
TEST_F(Ranges, ABroadcastMeanIsRightWhereSomeSumsOverflow) {
  for (const auto& shape : {list(700, 4, 1), list(40, 64, 1), list(7, 1024, 1), list(3, 8192, 1), list(3, 65536, 1),
                            list(1, 256, 36), list(1, 2048, 48)}) {
    const auto host = generate<float>(
        shape, [&](Index i) { return (i / shape[2] / shape[1] + i % shape[2]) % 3 == 1 ? 0x1p127f : 0x1p-140f; });
    const OnGpu x(gpu, host);
    EXPECT_TRUE(same(evaluate(gpu, x.map() - contrib::spread(x.mean(list(1))), shape), filled(shape, 0.f)))
        << describe(shape);
  }
}

TEST_F(Ranges, AnOutlierDoesNotDisplaceTheMeanOfTheMoments) {
  const SmallGpu small(gpu);
  for (const auto& shape : {list(1, 10000, 1), list(3, 10000, 1), list(1, 10000, 5)}) {
    for (const Index place : {0, 5000, 9999}) {
      const OnGpu x(gpu, generate<float>(shape, [&](Index i) { return i / shape[2] % 10000 == place ? 1e9f : 0.25f; }));
      const auto kept = list(shape[0], shape[2]);
      const OnGpu<float, 2> means(gpu, kept), variances(gpu, kept);
      contrib::tie(means.map(), variances.map()).device(small.gpu) = contrib::meanAndVariance(x.map(), list(1));
      EXPECT_TRUE(same(means.download(), filled(kept, 100000.25f), 1e-6)) << describe(shape) << ", at " << place;
      EXPECT_TRUE(same(variances.download(), filled(kept, 9.999e13f), 1e-5));
    }
  }
}

template <typename T>
void expectDeviationOfOpposites(const Eigen::GpuDevice& gpu, T size) {
  const SmallGpu small(gpu);
  for (const auto& shape : {list(1, 2, 1), list(2, 20000, 1), list(1, 1000, 36), list(900, 30, 1)}) {
    const OnGpu x(gpu, generate<T>(shape, [&](Index i) { return i / shape[2] % 2 == 0 ? -size : size; }));
    const auto deviations = evaluate(small.gpu, contrib::standardDeviation(x.map(), list(1)), list(shape[0], shape[2]));
    for (Index i = 0; i < deviations.size(); ++i) {
      ASSERT_NEAR(static_cast<double>(deviations(i) / size), 1, 1e-5) << size << " in " << describe(shape);
    }
  }
}

TEST_F(Ranges, ADeviationIsRightWhereTheSquaresOverflowOrUnderflow) {
  for (const float size : {1e25f, 3e38f, 1e-25f, 1e18f, 1e-10f}) expectDeviationOfOpposites(gpu, size);
  for (const double size : {1e308, 1e-300}) expectDeviationOfOpposites(gpu, size);
  expectDeviationOfOpposites(gpu, Eigen::bfloat16(1e25f));
}

TEST_F(Ranges, MomentsOfLargeAndInfiniteElements) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  const OnGpu x(gpu, generate<float>(list(2, 100), [&](Index i) {
                  return i == 150 ? kInfinity : i % 2 == 0 ? 1e19f : -1e19f;
                }));
  const OnGpu<float, 1> means(gpu, list(2)), variances(gpu, list(2));
  contrib::tie(means.map(), variances.map()).device(gpu) = contrib::meanAndVariance(x.map(), list(1));
  EXPECT_THAT(means.values(), testing::ElementsAre(testing::FloatNear(0, 1e13f), kInfinity));
  EXPECT_TRUE(same(variances.download(), vectorOf<float>({1e38f, std::nanf("")}), 1e-5));
}

}  // namespace
}  // namespace test
