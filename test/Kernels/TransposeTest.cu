#include <test/support/RandomShapes.h>

namespace test {
namespace {

using Permute = GpuTest;

template <typename T, int Layout, std::size_t Rank>
void compareShuffle(const Eigen::GpuDevice& gpu, const Eigen::array<Index, Rank>& shape,
                    const Eigen::array<Index, Rank>& order, int offset) {
  SCOPED_TRACE(describe(shape) + " by " + describe(order) + " at " + std::to_string(offset));
  const auto places = generate<int, Layout>(shape, [](Index i) { return i; });
  const auto shuffled = onCpu(places.shuffle(order));
  const Eigen::array<Index, Rank> new_shape = shuffled.dimensions();
  const auto x = generate<T, Layout>(shape, [](Index i) { return i % 32749; });
  const auto y = generate<T, Layout>(new_shape, [&](Index i) { return shuffled.data()[i] % 32749; });
  EXPECT_TRUE(same(evaluate(gpu, OnGpu(gpu, x, offset).shuffle(order), new_shape, offset / 2), y));

  const OnGpu<T, Rank, Layout> back(gpu, shape, offset / 2);
  back.map().shuffle(order).device(gpu) = OnGpu(gpu, y, offset).map();
  EXPECT_TRUE(same(back.download(), x));
}

template <typename T>
void compareShuffles(const Eigen::GpuDevice& whole) {
  const SmallGpu small(whole);
  const Eigen::GpuDevice& gpu = small.gpu;  // on which these sizes have boxes of every size
  Random random(sizeof(T));
  inBothLayouts([&](auto layout) {
    for (int round = 0; round < roundsOf(12, 200); ++round) {
      const auto shape = randomShape<4>(random, 100000);
      compareShuffle<T, layout()>(round % 2 == 0 ? gpu : whole, shape, randomAxes<4>(random, 4), round % 3);
    }
  });
  for (const auto& shape :
       {list(2, 1, 256, 144), list(2, 1, 3, 6000), list(2, 1, 6000, 3), list(1, 1, 131, 259), list(1, 2, 2, 9001),
        list(1, 1, 9001, 2), list(1, 1, 1071, 16), list(1, 3, 57, 59), list(1, 1, 260, 70)}) {
    compareShuffle<T, Eigen::RowMajor>(gpu, shape, list(0, 1, 3, 2), 0);
  }
  compareShuffle<T, Eigen::RowMajor>(gpu, list(9, 10, 11, 24), list(3, 2, 1, 0), 0);

  // A long axis between short ones: in one tile or several, in batches, and with two short axes on either side.
  int offset = 0;
  for (const auto& shape : {list(1, 13, 301, 11), list(3, 2, 3001, 3), list(2, 4, 1024, 4), list(5, 7, 70, 7),
                            list(1, 33, 50, 31), list(2, 201, 45, 2), list(1, 50, 19, 27), list(3, 13, 90, 11)}) {
    compareShuffle<T, Eigen::RowMajor>(gpu, shape, list(0, 3, 2, 1), offset++ % 4);
  }
  compareShuffle<T, Eigen::RowMajor>(gpu, list(3, 5, 999, 2), list(3, 2, 1, 0), 1);
  compareShuffle<T, Eigen::RowMajor>(gpu, list(3, 999, 5, 2), list(3, 2, 1, 0), 2);

  // Short axes that both sides have among their fastest: in another order, as pixels, and as small matrices.
  compareShuffle<T, Eigen::RowMajor>(gpu, list(3, 4001, 6, 2), list(2, 1, 3, 0), 0);
  compareShuffle<T, Eigen::RowMajor>(gpu, list(47, 5, 103, 6), list(2, 0, 3, 1), 1);
  compareShuffle<T, Eigen::RowMajor>(gpu, list(1, 211, 209, 3), list(0, 2, 1, 3), 2);
  compareShuffle<T, Eigen::RowMajor>(gpu, list(1, 15000, 3, 3), list(0, 1, 3, 2), 3);
}

TEST_F(Permute, OfOneByte) { compareShuffles<std::uint8_t>(gpu); }
TEST_F(Permute, OfTwoBytes) { compareShuffles<short>(gpu); }
TEST_F(Permute, OfFourBytes) { compareShuffles<float>(gpu); }
TEST_F(Permute, OfSixteenBytes) { compareShuffles<std::complex<double>>(gpu); }

TEST_F(Permute, OfMatricesInTheCacheWithAxesBetweenAndAboveThem) {
  int offset = 0;
  for (const Eigen::GpuDevice& device : {gpu, Eigen::GpuDevice(&stream, 2)}) {
    compareShuffle<float, Eigen::RowMajor>(device, list(2, 1, 128, 64), list(0, 1, 3, 2), offset++ % 4);
    compareShuffle<float, Eigen::RowMajor>(device, list(2, 123, 3, 61), list(0, 3, 2, 1), offset++ % 4);
    compareShuffle<short, Eigen::RowMajor>(device, list(63, 2, 3, 95), list(2, 3, 1, 0), offset++ % 4);
    compareShuffle<float, Eigen::ColMajor>(device, list(129, 3, 2, 131), list(3, 0, 2, 1), offset++ % 4);
  }
}

TEST_F(Permute, BetweenPixelsAndPlanesInTheCache) {
  for (const Index channels : {1, 2, 3, 4, 7}) {
    compareShuffle<float, Eigen::RowMajor>(gpu, list(3, channels, 61, 67), list(0, 2, 3, 1), channels % 2);
    compareShuffle<float, Eigen::RowMajor>(gpu, list(3, 64, 60, channels), list(0, 3, 1, 2), channels / 4);
    compareShuffle<short, Eigen::RowMajor>(gpu, list(3, channels, 64, 60), list(0, 2, 3, 1), channels / 4);
  }
}

TEST_F(Permute, OfManyShortAxes) {
  const SmallGpu small(gpu);
  Random random(7);
  for (int round = 0; round < roundsOf(20, 200); ++round) {
    Eigen::array<Index, 8> shape{};
    for (std::size_t axis = 0; axis < 8; ++axis) shape[axis] = 1 + below(random, 6);
    compareShuffle<short, Eigen::RowMajor>(round % 2 == 0 ? small.gpu : gpu, shape, randomAxes<8>(random, 8),
                                           round % 3);
  }
}

TEST_F(Permute, OfAnExpressionIntoASlice) {
  const auto x = generate<float>(list(70, 90), [](Index i) { return i; });
  auto expected = filled(list(95, 77), 0.f);
  const OnGpu copy(gpu, x);
  expected.slice(list(2, 3), list(90, 70)) = (x + x).shuffle(list(1, 0));
  const SmallGpu small(gpu);
  for (const Eigen::GpuDevice& device : {gpu, small.gpu}) {
    const OnGpu y(gpu, filled(list(95, 77), 0.f));
    y.map().slice(list(2, 3), list(90, 70)).device(device) = (copy.map() + copy.map()).shuffle(list(1, 0));
    EXPECT_TRUE(same(y.download(), expected));
  }
}

TEST_F(Permute, InsideAnExpressionThatAlsoReadsTheOutput) {
  const SmallGpu small(gpu);
  Random random(3);
  for (int round = 0; round < roundsOf(24, 100); ++round) {
    const auto shape = round < 3 ? list(round + 1, 131 + round, 259 - 3 * round) : randomShape<3>(random, 100000);
    const auto order = round < 3 ? list(0, 2, 1) : randomAxes<3>(random, 3);
    SCOPED_TRACE(describe(shape) + " by " + describe(order));
    const auto x = randomWhole<short>(shape, -999, 999, round + 1);
    const auto moved = onCpu(onCpu(x.shuffle(order)).cast<float>());
    const auto start = onCpu(moved.abs());
    OnGpu y(gpu, start, round % 3);
    y.device(round % 2 == 0 ? small.gpu : gpu) =
        y.map() * 2.f + (-OnGpu(gpu, x, round % 2).map()).shuffle(order).cast<float>();
    ASSERT_TRUE(same(y.download(), onCpu(start * 2.f - moved)));
  }
}

TEST_F(Permute, InPlace) {
  OnGpu x(gpu, generate<float>(list(200, 200), [](Index i) { return i; }));
  x.device(gpu) = x.shuffle(list(1, 0));
  x.shuffle(list(1, 0)).device(gpu) += x.constant(1);
  EXPECT_TRUE(same(x.download(), generate<float>(list(200, 200), [](Index i) { return i % 200 * 200 + i / 200 + 1; })));
}

}  // namespace
}  // namespace test
