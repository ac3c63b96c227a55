#include <test/support/Operations.h>

namespace test {
namespace {

using StridedReduce = GpuTest;

// (n, d) and (m, d) as (n, m, d).
template <typename A, typename B>
auto differences(const A& a, const B& b) {
  const Index n = a.dimension(0), m = b.dimension(0), d = a.dimension(1);
  return a.reshape(list(n, 1, d)).broadcast(list(1, m, 1)) - b.reshape(list(1, m, d)).broadcast(list(n, 1, 1));
}

// Each axis in turn is long, so that it is shared by lanes, by warps and by blocks.
template <typename T>
void compareEachAxis(const Eigen::GpuDevice& whole, unsigned seed) {
  Random random(seed);
  const SmallGpu small(whole, 1);
  const Index extents[] = {1, 2, 3, 4, 5, 8, 12, 17}, long_extents[] = {32, 67, 264, 1031, 5200};
  for (int round = 0; round < 90; ++round) {
    auto shape = list(extents[random() % 8], extents[random() % 8], extents[random() % 8]);
    shape[round % 3] = long_extents[random() % 5];
    const Index axis = random() % 2 == 0 ? round % 3 : below(random, 3);
    SCOPED_TRACE(describe(shape) + " along " + std::to_string(axis));
    const auto a = randomWhole<T>(list(shape[0], shape[2]), -9, 9, seed + round);
    const auto b = randomWhole<T>(list(shape[1], shape[2]), -9, 9, seed);
    const Eigen::GpuDevice& gpu = round % 4 == 0 ? small.gpu : whole;
    const auto sums = [&](const auto& x, const auto& y) { return differences(x, y).abs().sum(list(axis)) + T(1); };
    ASSERT_TRUE(matchesCpu(gpu, round % 5 / 3, sums, a, b));
    if constexpr (std::is_same_v<T, float>) {
      const auto first = [&](const auto& x, const auto& y) { return differences(x, y).argmin(axis); };
      ASSERT_TRUE(matchesCpu(gpu, round % 5 / 3, first, a, b));
    }
  }
}

TEST_F(StridedReduce, BroadcastsAgreeWithTheCpuAlongEachAxis) {
  compareEachAxis<float>(gpu, 1);
  compareEachAxis<short>(gpu, 2);
}

TEST_F(StridedReduce, RepeatsToTheBit) {
  for (const auto& shape : {list(9, 8, 64), list(9, 8, 67), list(3, 4000, 8), list(2, 2, 9000)}) {
    const auto x = generate<float>(list(shape[0] + shape[1], shape[2]), [](Index i) { return std::sin(i); });
    for (const Index axis : {1, 2}) {
      const auto sums = [&](const auto& t) {
        const auto a = Eigen::TensorMap<Host<float, 2>>(t.data(), shape[0], shape[2]);
        const auto b = Eigen::TensorMap<Host<float, 2>>(t.data() + a.size(), shape[1], shape[2]);
        return (a.reshape(list(shape[0], 1, shape[2])).broadcast(list(1, shape[1], 1)) -
                b.reshape(list(1, shape[1], shape[2])).broadcast(list(shape[0], 1, 1)))
            .square()
            .sum(list(axis));
      };
      expectSameBits(*this, sums, x, list(shape[0], shape[3 - axis]));
    }
  }
}

// Of an element that is read twice to fill a batch, only one counts.
TEST_F(StridedReduce, AnAssertionNamesItsElementOnce) {
  for (const Index depth : {3, 8}) {
    auto a = filled(list(5, depth), 1.f), b = filled(list(1, depth), 2.f);
    a(4, depth - 1) = kInfinity;
    const OnGpu x(gpu, a), y(gpu, b);
    evaluate(gpu, (contrib::checkFinite(x.map()) * y.map().broadcast(list(5, 1))).sum(list(1)), list(5));
    const GpuError report = takeReport();
    EXPECT_EQ(report.kernel(), "reduceByStrides");
    EXPECT_EQ(report.failures(), 1U);
    EXPECT_EQ(valuesOf(report), "value = inf, coordinates = (4, " + std::to_string(depth - 1) + ")");
  }
}

TEST_F(StridedReduce, EachFailureIsReported) {
  const OnGpu a(gpu, filled(list(2, 9000), 1.f)), b(gpu, filled(list(2, 9000), 3.f)),
      sums(gpu, filled(list(2, 2), 0.f));
  expectEachFailureIsReported(*this,
                              [&] { sums.map().device(gpu) = differences(a.map(), b.map()).abs().sum(list(2)); });
  EXPECT_THAT(sums.values(), testing::Each(18000.f));
}

// |i - j| for each of 64 coordinates.
TEST_F(StridedReduce, DistancesPastTwoToThe31Terms) {
  if (kEmulated) GTEST_SKIP() << "too slow on the emulator";
  for (const Index depth : {64, 67}) {
    const Index count = 8000;
    const OnGpu points(gpu, generate<float>(list(count, depth), [&](Index i) { return i / depth; }));
    const auto expected =
        generate<float>(list(count, count), [&](Index i) { return std::abs(i / count - i % count) * depth; });
    EXPECT_TRUE(
        same(evaluate(gpu, differences(points.map(), points.map()).abs().sum(list(2)), list(count, count)), expected));
  }
}

TEST_F(StridedReduce, PoolingByPatchesAgreesWithTheCpu) {
  Random random(3);
  for (int round = 0; round < 60; ++round) {
    const auto shape = list(1 + below(random, 3), 5 + below(random, 6), 5 + below(random, 6), round % 3 == 0 ? 3 : 8);
    const Index rows = 1 + below(random, 3), columns = 1 + below(random, 3), step = 1 + below(random, 3);
    const Index gap = 1 + below(random, 2);
    const auto padding = round % 2 == 0 ? Eigen::PADDING_SAME : Eigen::PADDING_VALID;
    const auto axes = round % 7 == 0 ? list(1, 2) : round % 7 == 1 ? list(3, 4) : list(2, 3);
    const auto pooled = [&](const auto& x) {
      return x.extract_image_patches(rows, columns, step, step, gap, 1, padding, 7.f).sum(axes);
    };
    ASSERT_TRUE(matchesCpu(gpu, round % 5 / 3, pooled, randomWhole<float>(shape, -99, 99, round))) << "round " << round;
  }
}

}  // namespace
}  // namespace test
