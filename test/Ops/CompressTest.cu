#include <test/support/Operations.h>

namespace test {
namespace {

using Compress = GpuTest;

TEST_F(Compress, AgreesWithALoopAroundEachBoundaryOfATile) {
  const Eigen::DefaultDevice cpu;
  const Eigen::GpuDevice two_blocks(&stream, 2);
  for (const Index size : {0, 1, 17, 4095, 4096, 4097, 13000}) {
    for (const int rarity : {0, 1, 300}) {
      SCOPED_TRACE(std::to_string(size) + " elements, one in " + std::to_string(rarity + 1));
      const auto x = randomWhole<float>(list(size, 1), -99, 99, 1);
      const auto draws = randomWhole<int>(list(size, 1), 0, rarity, 2);
      const auto mask = generate<float>(list(size, 1), [&](Index i) {
        return draws(i, 0) != 0 ? -0.f : i % 2 == 0 ? kNan : 2;
      });
      std::vector<float> values;
      std::vector<Index> places;
      for (Index i = 0; i < size; ++i) {
        if (draws(i, 0) == 0) values.push_back(x(i, 0)), places.push_back(i);
      }
      const OnGpu on_gpu(gpu, x, 1), mask_on_gpu(gpu, mask);
      EXPECT_TRUE(same(contrib::compress(two_blocks, on_gpu.map(), mask_on_gpu.map()).toHost(), vectorOf(values)));
      EXPECT_TRUE(same(contrib::nonzero(gpu, mask_on_gpu.map()).toHost(), vectorOf(places)));
      EXPECT_TRUE(same(contrib::compress(cpu, x, mask), vectorOf(values)));
      EXPECT_TRUE(same(contrib::nonzero(cpu, mask), vectorOf(places)));
    }
  }
}

TEST_F(Compress, ChunksOfSeveralTilesKeepTheirOrder) {
  if (kEmulated) GTEST_SKIP() << "needs millions of elements";
  const auto mask = generate<float>(list(9000000, 1), [](Index i) { return i % 3 == 0; });
  EXPECT_TRUE(same(contrib::nonzero(gpu, OnGpu(gpu, mask).map()).toHost(),
                   generate<Index>(list(3000000), [](Index i) { return 3 * i; })));
}

TEST_F(Compress, UniqueKeepsOneNanAndOneZero) {
  const auto expectUnique = [&](const std::vector<float>& values, const std::vector<float>& different) {
    const auto x = tensorOf<float>(list(values.size(), 1), values);
    EXPECT_TRUE(same(contrib::unique(gpu, OnGpu(gpu, x).map()).toHost(), vectorOf(different)));
    EXPECT_TRUE(same(contrib::unique(Eigen::DefaultDevice(), x), vectorOf(different)));
  };
  expectUnique({kNan, 5, -kNan, 2}, {2, 5, kNan});
  expectUnique({0.f, -0.f, -1, -1}, {-1, 0});
  expectUnique({}, {});
}

TEST_F(Compress, ReportsBadShapesAndFailedCalls) {
  const OnGpu x(gpu, filled(list(2, 3), 1.f)), mask(gpu, filled(list(3, 2), 1.f));
  EXPECT_EQ(contrib::compress(gpu, x.map(), mask.map()).size(), 0);
  const GpuError report = takeReport();
  EXPECT_THAT(report.what(), HasSubstr("the tensor and the mask of compress differ in shape: (2, 3) and (3, 2)"));
  EXPECT_THAT(report.userFile(), HasSubstr("CompressTest.cu"));
  expectEachFailureIsReported(
      *this, [&] { EXPECT_THAT(contrib::compress(gpu, x.map(), x.map()).size(), testing::AnyOf(0, 6)); });
}

TEST_F(Reference, OfCompress) {
  // [compress]
  a = contrib::compress(gpu, x, x > 3.f);        // 4, 12
  const auto places = contrib::nonzero(gpu, x);  // 0, 1, 3
  b = contrib::unique(gpu, x.cwiseMin(3.f));     // 0, 3
  // [compress]
  expect(a, {4, 12}), expect(places, {0, 1, 3}), expect(b, {0, 3});
}

}  // namespace
}  // namespace test
