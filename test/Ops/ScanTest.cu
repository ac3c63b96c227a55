#include <test/support/RandomShapes.h>

#include <cstring>
#include <thread>

namespace test {
namespace {

using Scan = GpuTest;

// The CPU scans in `Wide`, where these small whole numbers stay exact.
template <typename T, typename Wide, int Layout>
void compareCumsum(const Eigen::GpuDevice& gpu, const Eigen::array<Index, 3>& shape, Index axis, int round) {
  SCOPED_TRACE("round " + std::to_string(round) + ", " + describe(shape) + ", axis " + std::to_string(axis));
  const bool exclusive = round % 2 == 1;
  const auto wide = randomWhole<Wide, Layout>(shape, -3, 3, round + 1);
  const auto sums = onCpu(wide.cumsum(axis, exclusive));
  const OnGpu x(gpu, generate<T, Layout>(shape, [&](Index i) { return wide.data()[i]; }), round % 3);
  EXPECT_TRUE(same(evaluate(gpu, x.cumsum(axis, exclusive), shape, round % 5 / 3),
                   generate<T, Layout>(shape, [&](Index i) { return sums.data()[i]; })));
}

template <typename T, typename Wide>
void compareCumsums(const Eigen::GpuDevice& gpu, int rounds) {
  Random random(sizeof(T));
  inBothLayouts([&](auto layout) {
    for (int round = 0; round < rounds; ++round) {
      compareCumsum<T, Wide, layout()>(gpu, randomShape<3>(random, kEmulated ? 100000 : 500000), below(random, 3),
                                       round);
    }
  });
}

TEST_F(Scan, CumsumOfFloat) { compareCumsums<float, double>(gpu, 30); }
TEST_F(Scan, CumsumOfHalfAccumulatesInFloat) { compareCumsums<Eigen::half, float>(gpu, 8); }
TEST_F(Scan, CumsumOfBytesWraps) { compareCumsums<std::int8_t, int>(gpu, 8); }
TEST_F(Scan, CumsumOfComplexDouble) { compareCumsums<std::complex<double>, double>(gpu, 8); }

TEST_F(Scan, ChainsOfSeveralLevelsAndEachStrategy) {
  const Index many = kEmulated ? 1 : 4;
  int round = 0;
  for (const auto& shape : {list(1, 21000 * many, 32), list(2, 3000 * many, 37), list(2, 90001 * many, 3),
                            list(3, 10240, 1), list(3, 10241, 1), list(5000 * many, 3, 1), list(700, 5, 3),
                            list(20 * many, 3, 16387), list(2, 500 * many, 203)}) {
    compareCumsum<float, double, Eigen::RowMajor>(gpu, shape, 1, round++);
  }
}

TEST_F(Scan, RowsInRegistersAndTheSameOnAGpuThatTheyFill) {
  const SmallGpu small(gpu, 1);
  int round = 0;
  for (const Index length : {1, 2, 5, 16, 31, 128, 129, 256, 257, 512, 513, 700, 4096, 4097}) {
    const auto shape = list(1 + 25000 / length, length, 1);
    compareCumsum<float, double, Eigen::RowMajor>(gpu, shape, 1, round++);
    compareCumsum<Eigen::half, float, Eigen::RowMajor>(Eigen::GpuDevice(&stream, 2), shape, 1, round++);
    compareCumsum<float, double, Eigen::RowMajor>(small.gpu, shape, 1, round++);
  }
}

TEST_F(Scan, LinesThatATileTakesWholeAndShortGroupsOfLongOnes) {
  int round = 0;
  for (const auto& shape :
       {list(2, 1700, 61), list(1, 3000, 64), list(41, 9, 101), list(7, 70, 128), list(30, 2, 1001)}) {
    compareCumsum<float, double, Eigen::RowMajor>(gpu, shape, 1, round++);
    compareCumsum<std::int8_t, int, Eigen::RowMajor>(gpu, shape, 1, round++);
  }
}

TEST_F(Scan, UnalignedHalvesByColumnsAndInWideTiles) {
  const SmallGpu small(gpu);
  compareCumsum<Eigen::half, float, Eigen::RowMajor>(small.gpu, list(2, 11, 2051), 1, 0);
  compareCumsum<Eigen::half, float, Eigen::RowMajor>(small.gpu, list(2, 61, 517), 1, 2);
  compareCumsum<Eigen::half, float, Eigen::RowMajor>(small.gpu, list(1, 1400, 171), 1, 3);
  compareCumsum<Eigen::half, float, Eigen::RowMajor>(small.gpu, list(1, 1400, 131), 1, 1);
}

// Their trees would be too large to hold at once.
TEST_F(Scan, UnalignedColumnsInSeveralBandsAndStrips) {
  if (kEmulated) GTEST_SKIP() << "too large to emulate";
  compareCumsum<Eigen::half, float, Eigen::RowMajor>(gpu, list(3, 20001, 159), 1, 2);
  compareCumsum<Eigen::half, float, Eigen::RowMajor>(gpu, list(3, 20001, 1001), 1, 0);
  compareCumsum<Eigen::half, float, Eigen::RowMajor>(gpu, list(1, 441, 50001), 1, 1);
}

// These sums have the bits that would stand for "not yet known" between tiles, if the hardware keeps a NaN's.
TEST_F(Scan, GoesOnPastANanOfAllOnes) {
  const auto check = [&](auto zero) {
    using T = decltype(zero);
    T nan;
    std::memset(&nan, 0xff, sizeof nan);
    const OnGpu x(gpu, generate<T>(list(50000), [&](Index i) { return i == 15000 ? nan : 1; }));
    EXPECT_TRUE(same(evaluate(gpu, x.cumsum(0), list(50000)),
                     generate<T>(list(50000), [&](Index i) { return i < 15000 ? static_cast<T>(i + 1) : nan; })));
  };
  check(0.f);
  check(0.);
}

// It is shuffled into the output and scanned there, where unaligned tiles must not overlap.
TEST_F(Scan, OfAShuffle) {
  Random random(3);
  const SmallGpu small(gpu);
  int round = 0;
  const auto check = [&](const auto& shape, const auto& order, Index axis) {
    const auto build = [&](const auto& t) { return t.shuffle(order).cumsum(axis, round % 2 == 0); };
    ++round;
    EXPECT_TRUE(matchesCpu(small.gpu, round % 3, build, randomWhole<float>(shape, -3, 3, round)))
        << describe(shape) << " shuffled by " << describe(order) << ", axis " << axis;
  };
  for (const Index axis : {0, 1, 2}) check(list(3, 203, 97), list(0, 2, 1), axis);
  check(list(1, 171, 700), list(0, 2, 1), 1);
  while (round < roundsOf(12, 200)) {
    const auto shape = randomShape<3>(random, kEmulated ? 60000 : 2000000);
    const auto order = randomAxes<3>(random, 3);
    check(shape, order, below(random, 3));
  }
}

TEST_F(Scan, Cumprod) {
  Random random(1);
  inBothLayouts([&](auto layout) {
    const auto x = generate<int, layout()>(list(3, 9000), [&](Index) { return below(random, 2) * 2 - 1; });
    for (const Index axis : {0, 1}) {
      EXPECT_TRUE(matchesCpu(
          gpu, 1, [&](const auto& t) { return t.cumprod(axis, axis == 0); }, x));
    }
  });
}

// Associative, but the order matters.
struct LastNonzero {
  __host__ __device__ int initialize() const { return 0; }
  __host__ __device__ void reduce(int value, int* last) const { *last = value != 0 ? value : *last; }
  __host__ __device__ int finalize(int last) const { return last; }
};

struct CombinedLastNonzero : LastNonzero {
  __host__ __device__ void combine(int later, int* last) const { reduce(later, last); }
};

TEST_F(Scan, OfAUsersReducerKeepsTheOrder) {
  Random random(2);
  inBothLayouts([&](auto layout) {
    for (const auto& shape :
         {list(40000, 1), list(3000, 33), list(7, 300), list(100, 9), list(1500, 3), list(45000, 61)}) {
      const auto x = generate<int, layout()>(shape, [&](Index i) { return below(random, shape[0] / 3) == 0 ? i : 0; });
      EXPECT_TRUE(matchesCpu(
          gpu, 1, [](const auto& t) { return t.scan(0, LastNonzero(), true); }, x));
      EXPECT_TRUE(matchesCpu(
          gpu, 1, [](const auto& t) { return t.scan(0, CombinedLastNonzero()); }, x));
    }
  });
}

struct WeightedSum {
  __host__ __device__ int initialize() const { return 0; }
  __host__ __device__ void reduce(int value, int* sum) const { *sum += weight * value; }
  __host__ __device__ int finalize(int sum) const { return sum; }
  const int weight;
};

TEST_F(Scan, OfAUsersReducerThatCannotBeAssigned) {
  const OnGpu x(gpu, vectorOf<int>({1, 2, 3}));
  EXPECT_TRUE(same(evaluate(gpu, x.scan(0, WeightedSum{2}), list(3)), vectorOf<int>({2, 6, 12})));
  EXPECT_TRUE(same(evaluate(gpu, x.scan(0, WeightedSum{2}, true), list(3)), vectorOf<int>({0, 2, 6})));
}

TEST_F(Scan, RepeatsToTheBit) {
  const auto shape = list(kEmulated ? 50021 : 1000003, 3);
  const auto x = generate<float>(shape, [](Index i) { return std::sin(static_cast<double>(i)); });
  expectSameBits(
      *this, [](const auto& t) { return t.cumsum(0); }, x, shape);
  expectSameBits(
      *this, [&](const auto& t) { return t.reshape(list(x.size())).cumsum(0); }, x, list(x.size()));
  const auto rows = list(9, 1001);
  expectSameBits(
      *this, [](const auto& t) { return t.cumsum(1); }, generate<float>(rows, [](Index i) { return std::sin(i); }),
      rows);
}

TEST_F(Scan, InPlaceAndReplayedFromAGraph) {
  OnGpu x(gpu, filled(list(20000), 1.0));
  const Graph graph(gpu, [&] { x.device(gpu) = x.cumsum(0); });
  graph.replay();
  graph.replay();
  EXPECT_TRUE(same(x.download(), generate<double>(list(20000), [](Index i) { return (i + 1) * (i + 2) / 2; })));
}

TEST_F(Scan, EightThreadsEachScanTheirOwnTensor) {
  std::vector<std::thread> threads;
  for (int id = 1; id <= 8; ++id) {
    threads.emplace_back([&, id] {
      const auto shape = list(20000 + id);
      const OnGpu x(gpu, filled(shape, static_cast<float>(id)));
      EXPECT_TRUE(
          same(evaluate(gpu, x.cumsum(0), shape), generate<float>(shape, [&](Index i) { return id * (i + 1); })));
    });
  }
  for (std::thread& thread : threads) thread.join();
}

TEST_F(Scan, OfNothingAndOfABadAxis) {
  const OnGpu x(gpu, filled(list(0, 3), 1.f));
  EXPECT_EQ(scalarOf(gpu, x.cumsum(0).sum()), 0);
  expectRefused(*this, gpu, x.cumsum(2), "a scan names axis 2, but the shape is (0, 3)");
}

TEST_F(Scan, MoreThanTwoToThe32Ones) {
  if (kEmulated || stream.deviceProperties().totalGlobalMem < std::size_t{40} << 30)
    GTEST_SKIP() << "needs a large GPU";
  OnGpu<float, 2> ones(gpu, list(65537, 65536));
  OnGpu<float, 2> sums(gpu, list(65537, 65536));
  ones.device(gpu) = ones.constant(1);
  sums.device(gpu) = ones.cumsum(1);
  EXPECT_TRUE(same(evaluate(gpu, sums.chip(65536, 0), list(65536)),
                   generate<float>(list(65536), [](Index i) { return i + 1; })));
  sums.device(gpu) = ones.cumsum(0);
  EXPECT_TRUE(same(evaluate(gpu, sums.chip(65536, 0), list(65536)), filled(list(65536), 65537.f)));
  Eigen::TensorMap<Host<float, 2>>(ones.data(), 65536, 65537).device(gpu) = sums.shuffle(list(1, 0));
  EXPECT_EQ(scalarOf(gpu, ones.chip(65536, 0).chip(65534, 0)), 65536);
}

}  // namespace
}  // namespace test
