// Reductions whose right value is known in closed form.
#include <test/support/RandomShapes.h>

#include <cstring>

namespace test {
namespace {

using Reduce = GpuTest;
using ArgMax = GpuTest;
using testing::Each;

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

template <typename T, int Rank>
std::vector<T> valuesIn(const Host<T, Rank>& tensor) {
  return {tensor.data(), tensor.data() + tensor.size()};
}

template <std::size_t Rank>
void expectEveryReductionOfAxisOneMatches(const Eigen::GpuDevice& gpu, const Eigen::array<Index, Rank>& shape) {
  const auto x = randomWhole<float>(shape, -100, 100, 1);
  const auto signs = onCpu((x > 0.f).select(x.constant(1.f), x.constant(-1.f)));
  const Index rarely = shape[1];
  const auto sparse = generate<bool>(shape, [&](Index i) { return i % (3 * rarely + 1) == 5; });
  const auto dense = onCpu(sparse == sparse.constant(false));
  const auto check = [&](const auto& build, const auto& input) { return matchesCpuWithin(1e-6, gpu, 0, build, input); };
  EXPECT_TRUE(check([](const auto& t) { return t.sum(list(1)); }, x));
  EXPECT_TRUE(check([](const auto& t) { return t.prod(list(1)); }, signs));
  EXPECT_TRUE(check([](const auto& t) { return t.mean(list(1)); }, x));
  EXPECT_TRUE(check([](const auto& t) { return t.maximum(list(1)); }, x));
  EXPECT_TRUE(check([](const auto& t) { return t.minimum(list(1)); }, x));
  EXPECT_TRUE(check([](const auto& t) { return t.argmax(1); }, x));
  EXPECT_TRUE(check([](const auto& t) { return t.argmin(1); }, x));
  EXPECT_TRUE(check([](const auto& t) { return t.any(list(1)); }, sparse));
  EXPECT_TRUE(check([](const auto& t) { return t.all(list(1)); }, dense));
}

TEST_F(Reduce, MiddleAxisMatchesTheCpu) { expectEveryReductionOfAxisOneMatches(gpu, list(8, 16, 32)); }
TEST_F(Reduce, LongUnalignedRowsMatchTheCpu) { expectEveryReductionOfAxisOneMatches(gpu, list(8, 65537)); }

TEST_F(ArgMax, TakesFirstOfEqualValuesAcrossBlocks) {
  const OnGpu x(gpu, generate<float>(list(8, 65537), [](Index i) { return i % 65537 == 40000 || i % 65537 == 50000; }));
  EXPECT_THAT(valuesIn(evaluate(gpu, x.argmax(1), list(8))), Each(40000));
  EXPECT_EQ(scalarOf(gpu, x.argmax()), 40000);
}

TEST_F(ArgMax, SkipsNanAndLetsInfinityWin) {
  const auto argmaxOf = [&](const std::vector<float>& x) { return scalarOf(gpu, OnGpu(gpu, vectorOf(x)).argmax()); };
  EXPECT_EQ(argmaxOf({kNan, 1, 3, kNan, 2}), 2);
  EXPECT_EQ(argmaxOf({kNan, -kInfinity, -kInfinity}), 1);
  EXPECT_EQ(argmaxOf({kNan, kNan}), 0);
  EXPECT_EQ(argmaxOf({-0.f, 0.f}), 0);
}

TEST_F(Reduce, MinimumOfInfinitiesIsInfinityAtZero) {
  const OnGpu x(gpu, filled(list(10), kInfinity));
  EXPECT_EQ(scalarOf(gpu, x.minimum()), kInfinity);
  EXPECT_EQ(scalarOf(gpu, x.argmin()), 0);
}

template <typename T>
void expectNanPolicies(const Eigen::GpuDevice& gpu) {
  for (const Index place : {0, 2049, 4098}) {
    const OnGpu x(gpu, generate<T>(list(4099), [&](Index i) { return i == place ? kNan : 1.f; }));
    EXPECT_TRUE(std::isnan(printable(scalarOf(gpu, x.maximum()))));
    EXPECT_TRUE(std::isnan(printable(scalarOf(gpu, x.minimum()))));
    EXPECT_TRUE(std::isnan(printable(scalarOf(gpu, x.template maximum<Eigen::PropagateNaN>()))));
    EXPECT_EQ(printable(scalarOf(gpu, x.template maximum<Eigen::PropagateNumbers>())), 1);
  }
}

TEST_F(Reduce, NanPropagatesUnlessThePolicySaysOtherwise) {
  expectNanPolicies<float>(gpu);
  expectNanPolicies<double>(gpu);
  expectNanPolicies<Eigen::half>(gpu);
}

TEST_F(Reduce, NarrowFloatsAccumulateInFloat) {
  EXPECT_EQ(printable(scalarOf(gpu, OnGpu(gpu, filled(list(70000), Eigen::half(1))).mean())), 1);
  EXPECT_EQ(printable(scalarOf(gpu, OnGpu(gpu, filled(list(4096), Eigen::bfloat16(1))).sum())), 4096);
}

TEST_F(Reduce, IntegerMeanIsWideAndTruncatesAndSumWraps) {
  const OnGpu largest(gpu, vectorOf<int>({2147483647, 2147483647}));
  EXPECT_EQ(scalarOf(gpu, largest.mean()), 2147483647);
  EXPECT_EQ(scalarOf(gpu, largest.sum()), -2);
  EXPECT_EQ(scalarOf(gpu, OnGpu(gpu, vectorOf<int>({-3, -4})).mean()), -3);
}

TEST_F(Reduce, OfNoElementsWritesTheIdentity) {
  const OnGpu<float, 1> none(gpu, list(0));
  EXPECT_EQ(scalarOf(gpu, none.sum()), 0);
  EXPECT_EQ(scalarOf(gpu, none.prod()), 1);
  EXPECT_EQ(scalarOf(gpu, none.maximum()), -kInfinity);
  EXPECT_TRUE(std::isnan(scalarOf(gpu, none.mean())));
  EXPECT_EQ(scalarOf(gpu, none.argmax()), 0);
  EXPECT_EQ(scalarOf(gpu, OnGpu<int, 1>(gpu, list(0)).mean()), 0);
  EXPECT_EQ(scalarOf(gpu, OnGpu<std::int8_t, 1>(gpu, list(0)).maximum()), -128);
  EXPECT_THAT(valuesIn(evaluate(gpu, none.reshape(list(3, 0, 300)).prod(list(1)), list(3, 300))), Each(1));
  EXPECT_EQ(evaluate(gpu, none.reshape(list(0, 5)).sum(list(1)), list(0)).size(), 0);
}

TEST_F(Reduce, OneToSixtyFourUsesEveryLane) {
  const OnGpu x(gpu, generate<double>(list(1, 128), [](Index i) { return i < 64 ? i + 1 : 0; }));
  EXPECT_EQ(scalarOf(gpu, x.sum()), 2080);
  EXPECT_EQ(scalarOf(gpu, OnGpu(gpu, generate<float>(list(1, 64), [](Index i) { return i + 1; })).sum()), 2080);
}

TEST_F(Reduce, SumHasTheSameBitsEachTimeAndAtAnyAlignment) {
  const auto host = generate<float>(list(3000017), [](Index i) { return static_cast<float>(i * 7919 % 10007) / 977; });
  const OnGpu x(gpu, host);
  const float first = scalarOf(gpu, x.sum());
  EXPECT_NEAR(first, onCpu(host.cast<double>().sum())(), 1e-6 * first);
  for (int round = 1; round < 20; ++round) {
#if defined(EIGEN_GPU_EMULATOR)
    Eigen::emulator::shuffleBlocks(round);
#endif
    ASSERT_EQ(scalarOf(gpu, x.sum()), first);
  }
  EXPECT_EQ(scalarOf(gpu, OnGpu(gpu, host, 3).sum()), first);
}

TEST_F(Reduce, EqualRowsHaveEqualBits) {
  const OnGpu x(gpu, generate<float>(list(7, 1001), [](Index i) { return std::sin(static_cast<float>(i % 1001)); }));
  const auto sums = valuesIn(evaluate(gpu, x.sum(list(1)), list(7)));
  EXPECT_THAT(sums, Each(sums[0]));
}

TEST_F(Reduce, RankZeroAndNoAxesCopy) {
  EXPECT_EQ(scalarOf(gpu, OnGpu(gpu, filled(list(), 3.f)).sum()), 3);
  const auto host = randomWhole<float>(list(3, 2500), 0, 9, 1);
  EXPECT_TRUE(same(evaluate(gpu, OnGpu(gpu, host).sum(list()), list(3, 2500)), host));
}

TEST_F(Reduce, TakesCompileTimeAxesAndNarrowIndices) {
  const auto host = randomWhole<float>(list(5, 7), -9, 9, 1);
  const OnGpu x(gpu, host);
  const Eigen::IndexList<Eigen::type2index<1>> rows;
  EXPECT_TRUE(same(evaluate(gpu, x.sum(rows), list(5)), onCpu(host.sum(rows))));
  const Eigen::TensorMap<Eigen::Tensor<const float, 2, Eigen::RowMajor, int>> narrow(x.data(), 5, 7);
  EXPECT_TRUE(same(evaluate(gpu, narrow.argmax(0), list(7)), onCpu(host.argmax(0).cast<int>())));
}

TEST_F(Reduce, ManyAlternatingAxes) {
  const auto x = randomWhole<float>(list(2, 3, 2, 2, 3, 2, 2, 3, 2, 2, 5), -9, 9, 1);
  EXPECT_TRUE(matchesCpu(
      gpu, 1, [](const auto& t) { return t.sum(list(0, 2, 4, 6, 8, 10)); }, x));
  EXPECT_TRUE(matchesCpu(
      gpu, 1, [](const auto& t) { return t.sum(list(9, 1, 3, 7, 5)); }, x));
}

TEST_F(Reduce, FusesItsOperandAndNestsAnywhere) {
  const auto x = randomWhole<float>(list(37, 130), -4, 4, 1);
  const auto y = randomWhole<float>(list(37, 130), -4, 4, 2);
  EXPECT_TRUE(matchesCpu(
      gpu, 1, [](const auto& a, const auto& b) { return (a - b).square().sum(list(1)); }, x, y));
  const auto nested = [](const auto& a) {
    const auto centred = a - a.maximum(list(1)).reshape(list(37, 1)).broadcast(list(1, 130));
    return centred.sum(list(0)).slice(list(3), list(100)).minimum() * 2.f;
  };
  EXPECT_TRUE(matchesCpu(gpu, 1, nested, x));

  const OnGpu a(gpu, x);
  OnGpu<float, 1> distances(gpu, list(37));
  EXPECT_EQ(Graph(gpu, [&] { distances.device(gpu) = (a - a).square().sum(list(1)); }).nodes(), 1U);
}

TEST_F(Reduce, TallColumnsOfUnalignedRowsKeepTheirPlaces) {
  const SmallGpu small(gpu);
  for (const auto& shape : {list(1, 1031, 131), list(2, 1028, 65), list(3, 515, 134), list(1, 2051, 259),
                            list(3, 517, 35), list(2, 203, 261)}) {
    const auto x = randomWhole<float>(shape, -500, 500, 1);
    EXPECT_TRUE(matchesCpu(
        small.gpu, 0, [](const auto& a) { return a.sum(list(1)); }, x))
        << describe(shape);
    EXPECT_TRUE(matchesCpu(
        small.gpu, 1, [](const auto& a) { return a.argmax(1); }, x))
        << describe(shape);
  }
}

// A run of three columns spans two rows, and the last run of 35 is narrow.
TEST_F(ArgMax, DownColumnsIsZeroOnlyWhereNoRowHasANumber) {
  const SmallGpu small(gpu);
  for (const Index columns : {3, 35}) {
    const Index rows = 60000 / columns | 1;
    const auto firstNumberOf = [&](Index column) { return column % 3 == 1 ? 0 : rows - 1 - column; };
    const OnGpu x(gpu, generate<float>(list(2, rows, columns), [&](Index i) {
                    const Index first = firstNumberOf(i % columns);
                    return first > 0 && i / columns % rows >= first ? -kInfinity : kNan;
                  }));
    const auto expected = generate<Index>(list(2, columns), [&](Index i) { return firstNumberOf(i % columns); });
    EXPECT_TRUE(same(evaluate(small.gpu, x.argmax(1), list(2, columns)), expected)) << columns;
  }
}

// As in pooling, with the channels first or last.
TEST_F(Reduce, ManySmallGroupsOfSeveralSegments) {
  const SmallGpu small(gpu);
  for (const auto& shape : {list(301, 2, 5, 2, 24), list(701, 7, 4, 3, 1), list(333, 3, 9, 3, 3),
                            list(150, 2, 57, 2, 1), list(90, 2, 2, 2, 511)}) {
    const auto x = randomWhole<float>(shape, -500, 500, 1);
    EXPECT_TRUE(matchesCpu(
        small.gpu, 1, [](const auto& a) { return a.sum(list(1, 3)); }, x))
        << describe(shape);
  }
}

TEST_F(ArgMax, IndexBeyondTwoToThe31) {
  if (kEmulated) GTEST_SKIP() << "needs a GPU";
  const Index size = (Index{1} << 31) + 5;
  OnGpu<std::uint8_t, 1> x(gpu, list(size));
  x.device(gpu) = x.constant(1);
  gpu.memset(x.data() + size - 1, 2, 1);
  EXPECT_EQ(scalarOf(gpu, x.argmax()), 2147483652);

  const Eigen::TensorMap<Eigen::Tensor<std::uint8_t, 2, Eigen::RowMajor, int>> narrow(x.data() + 1, 2, 1073741826);
  scalarOf(gpu, narrow.argmax());
  EXPECT_EQ(valuesOf(takeReport()), "index = 2147483651, largest = 2147483647");
}

TEST_F(Reduce, MoreThanTwoToThe32ElementsAndMoreRowsThanAGridsHeight) {
  if (kEmulated) GTEST_SKIP() << "needs a GPU";
  OnGpu<std::uint8_t, 2> x(gpu, list(65537, 65539));
  x.device(gpu) = x.constant(1);
  x.chip(65536, 0).device(gpu) += x.chip(65536, 0).constant(2);
  const auto wide = x.cast<Index>();
  EXPECT_EQ(scalarOf(gpu, wide.sum()), Index{65539} * 65539);
  EXPECT_THAT(valuesIn(evaluate(gpu, wide.sum(list(0)), list(65539))), Each(65539));
  const auto rows = evaluate(gpu, wide.sum(list(1)), list(65537));
  EXPECT_EQ(rows(65535), 65539);
  EXPECT_EQ(rows(65536), 3 * 65539);
}

}  // namespace
}  // namespace test
