#include <test/support/RandomShapes.h>

namespace test {
namespace {

using ReducedViews = GpuTest;

TEST_F(ReducedViews, OfWidenedBytesAreSplit) {
  const SmallGpu part(gpu);
  const Index rows = 3001, columns = 53;
  const auto x = randomWhole<std::uint8_t>(list(rows, columns), 0, 255, 1);
  const auto weights = randomWhole<std::uint8_t>(list(rows, 1), 0, 255, 2);
  const auto build = [&](const auto& t, const auto& w) {
    return (t.template cast<int>() * w.template cast<int>().broadcast(list(1, columns))).sum(list(0));
  };
  for (const int offset : {0, 1}) EXPECT_TRUE(matchesCpu(part.gpu, offset, build, x, weights));
}

// Short ones go through a tile, which holds the bytes. The longest have several batches for each of their lanes.
TEST_F(ReducedViews, RowsAndColumnsOfWidenedBytesHaveEveryLength) {
  const SmallGpu part(gpu);
  for (const Index length : {3, 16, 50, 64, 255, 256, 1001, 20000}) {
    const Index rows = 60000 / length;
    const auto x = randomWhole<std::uint8_t>(list(rows + 1, length + 1), 0, 255, 1);
    for (const Index axis : {0, 1}) {
      const auto sliced = [&](const auto& t) {
        return t.template cast<int>().square().slice(list(1, 1), list(rows, length)).sum(list(axis));
      };
      const auto whole = [&](const auto& t) { return t.template cast<int>().square().sum(list(axis)); };
      EXPECT_TRUE(matchesCpu(part.gpu, 1, sliced, x)) << length << ", axis " << axis;
      EXPECT_TRUE(matchesCpu(part.gpu, 0, whole, x)) << length << ", axis " << axis;
    }
  }
}

TEST_F(ReducedViews, OfBytesCastToFloatAreExact) {
  const SmallGpu part(gpu);
  const auto x = randomWhole<std::int8_t>(list(301, 1002), -128, 127, 1);
  for (const Index axis : {0, 1}) {
    const auto sliced = [&](const auto& t) {
      return t.template cast<float>().slice(list(1, 1), list(300, 1001)).sum(list(axis));
    };
    EXPECT_TRUE(matchesCpu(part.gpu, 1, sliced, x)) << axis;
  }
}

struct AssertsPositive {
  __host__ __device__ int operator()(int value) const {
    EIGEN_GPU_ASSERT(value > 0, value);
    return value;
  }
};

TEST_F(ReducedViews, AFunctorRunsOnceForEachElementOfATile) {
  const SmallGpu part(gpu);
  for (const auto& shape : {list(7001, 3, 1), list(301, 3, 23), list(301, 70, 1)}) {
    const OnGpu x(gpu, filled(shape, 0));
    evaluate(part.gpu, x.unaryExpr(AssertsPositive()).sum(list(1)), list(shape[0], shape[2]));
    EXPECT_EQ(takeReport().failures(), static_cast<std::uint64_t>(x.size())) << describe(shape);
  }
}

// Its result tells the order of its elements.
struct PolynomialHash {
  EIGEN_DEVICE_FUNC unsigned initialize() const { return 1; }
  EIGEN_DEVICE_FUNC void reduce(unsigned value, unsigned* hash) const { *hash = *hash * 31 + value; }
  EIGEN_DEVICE_FUNC unsigned finalize(unsigned hash) const { return hash; }
};

// Calls `matches(device, offset, x, order, axes)` with random ones, and few enough values that they tie.
template <typename T, int Layout, typename Matches>
void forRandomShuffles(const Eigen::GpuDevice& gpu, const Matches& matches) {
  const SmallGpu part(gpu);
  Random random(Layout);
  int round = 0;
  const auto check = [&](const auto& shape, const auto& order, const auto& axes) {
    EXPECT_TRUE(matches(part.gpu, round++ % 3, randomWhole<T, Layout>(shape, 0, 9, 1), order, axes))
        << describe(shape) << " shuffled by " << describe(order) << ", axes " << describe(axes);
  };
  // The kept axes change places: with few results, beside a short reduced axis, and with too many for a temporary.
  check(list(37, 5, 7, 21), list(3, 2, 1, 0), list(2, 1));
  check(list(2, 91, 70, 2), list(3, 2, 1, 0), list(0, 3));
  check(list(381, 2, 1, 353), list(3, 2, 1, 0), list(2, 1));
  if (!kEmulated) check(list(600, 3, 5, 512), list(3, 1, 2, 0), list(2, 1));
  while (round < roundsOf(40, 400)) {
    const auto shape = randomShape<4>(random, kEmulated ? 30000 : round % 4 == 0 ? 3000000 : 300000);
    const auto order = randomAxes<4>(random, 4);
    check(shape, order, randomAxes<2>(random, 4));
  }
}

TEST_F(ReducedViews, SumsOfShufflesLandWhereTheCpusDo) {
  const auto matches = [](const auto& device, int offset, const auto& x, const auto& order, const auto& axes) {
    const auto build = [&](const auto& t) { return t.shuffle(order).template cast<int>().square().sum(axes) + 1; };
    return matchesCpu(device, offset, build, x);
  };
  forRandomShuffles<short, Eigen::RowMajor>(gpu, matches);
  forRandomShuffles<short, Eigen::ColMajor>(gpu, matches);
}

TEST_F(ReducedViews, AReshapeMayCutAcrossTheShuffledAxes) {
  const auto x = randomWhole<short>(list(4, 6, 10), 0, 99, 1);
  for (const auto& shape : {list(2, 5, 24, 1), list(10, 3, 8, 1), list(5, 2, 12, 2), list(4, 15, 2, 2)}) {
    for (const auto& axes : {list(0, 1), list(1, 3), list(2, 3)}) {
      const auto build = [&](const auto& t) {
        return t.shuffle(list(2, 0, 1)).reshape(shape).template cast<int>().square().sum(axes) + 1;
      };
      EXPECT_TRUE(matchesCpu(gpu, 0, build, x)) << describe(shape) << ", axes " << describe(axes);
    }
  }
}

TEST_F(ReducedViews, ArgmaxOfAShuffleCountsInItsOrder) {
  forRandomShuffles<float, Eigen::RowMajor>(
      gpu, [](const auto& device, int offset, const auto& x, const auto& order, const auto& axes) {
        const Host<float, 4> shuffled = x.shuffle(order);
        const Index first = std::max_element(shuffled.data(), shuffled.data() + x.size()) - shuffled.data();
        const Index found = scalarOf(device, OnGpu(device, x, offset).map().shuffle(order).argmax());
        if (found != first) return testing::AssertionFailure() << "the first maximum is " << first << ", not " << found;
        const auto build = [&](const auto& t) { return t.shuffle(order).argmax(axes[0]); };
        return matchesCpu(device, offset, build, x);
      });
}

// Column-major, where the CPU goes through the reduced axes in storage order too.
TEST_F(ReducedViews, AReducerWithoutCombineSeesAShuffleInItsOrder) {
  forRandomShuffles<unsigned, Eigen::ColMajor>(
      gpu, [](const auto& device, int offset, const auto& x, const auto& order, const auto& axes) {
        const auto build = [&](const auto& t) { return t.shuffle(order).reduce(axes, PolynomialHash()); };
        return matchesCpu(device, offset, build, x);
      });
}

// Many results have no temporary, and so no second kernel.
TEST_F(ReducedViews, ResultsThatChangePlacesArePermutedAfterwards) {
  const SmallGpu part(gpu);
  const auto nodesOf = [&](const auto& shape, const auto& order) {
    const OnGpu x(gpu, filled(shape, short{1}));
    const OnGpu<int, 2> y(gpu, list(shape[order[0]], shape[order[3]]));
    const auto assign = [&] {
      y.map().device(part.gpu) = x.map().shuffle(order).template cast<int>().square().sum(list(1, 2)) + 1;
    };
    return Graph(part.gpu, assign).nodes();
  };
  EXPECT_EQ(nodesOf(list(100, 2, 2, 100), list(0, 2, 1, 3)), 1U);
  EXPECT_GT(nodesOf(list(100, 2, 2, 100), list(3, 2, 1, 0)), 1U);
  EXPECT_EQ(nodesOf(list(400, 2, 2, 400), list(3, 2, 1, 0)), 1U);
}

TEST_F(ReducedViews, AShuffleBesideASecondTensorIsTransposedFirst) {
  const SmallGpu part(gpu, 1);
  const auto a = randomWhole<float>(list(131, 131), -4, 4, 1), b = randomWhole<float>(list(131, 131), -4, 4, 2);
  const auto distances = [](const auto& order) {
    return [=](const auto& x, const auto& y) { return (x - y.abs().shuffle(order)).square().sum(list(1)); };
  };
  EXPECT_TRUE(matchesCpu(part.gpu, 1, distances(list(1, 0)), a, b));

  const OnGpu x(gpu, a);
  const OnGpu<float, 1> sums(gpu, list(131));
  const auto nodesFor = [&](const auto& order) {
    return kernelsOf(part.gpu, [&] { sums.map().device(part.gpu) = distances(order)(x.map(), x.map()); });
  };
  EXPECT_GT(nodesFor(list(1, 0)), nodesFor(list(0, 1)));
}

// Sums in another order would differ in their last bits.
TEST_F(ReducedViews, ATransposeIsReadInTheOrderOfMemory) {
  const OnGpu x(gpu, generate<float>(list(300, 40), [](Index i) { return 1 / static_cast<float>(1 + i % 997); }));
  EXPECT_TRUE(same(evaluate(gpu, x.shuffle(list(1, 0)).sum(list(1)), list(40)),
                   evaluate(gpu, x.shuffle(list(0, 1)).sum(list(0)), list(40))));
}

}  // namespace
}  // namespace test
