// Which shapes an assignment pairs, and which of its destinations may share a tensor.
#include <test/support/RandomShapes.h>

namespace test {
namespace {

using Pairing = GpuTest;

template <int Layout, std::size_t Rank>
auto counting(const Eigen::array<Index, Rank>& shape) {
  return generate<float, Layout>(shape, [](Index i) { return i + 1; });
}

TEST_F(Pairing, ShapesOfAnotherRankMayMergeAxesOrAddOnes) {
  inBothLayouts([&](auto layout) {
    const OnGpu cube(gpu, counting<layout>(list(2, 3, 4)));
    const OnGpu merged(gpu, counting<layout>(list(2, 12)));
    const OnGpu padded(gpu, counting<layout>(list(1, 6, 1, 4)));
    EXPECT_TRUE(same(evaluate(gpu, cube * 2.f - merged, list(2, 3, 4)), cube.download()));
    EXPECT_TRUE(same(evaluate(gpu, padded.map(), list(2, 3, 4)), cube.download()));
    EXPECT_TRUE(same(evaluate(gpu, (merged > 0.f).select(cube, merged).sum(list(2)), list(2, 3)),
                     onCpu(cube.download().sum(list(2)))));

    const OnGpu one(gpu, counting<layout>(list(1)));
    EXPECT_EQ(evaluate(gpu, one + cube.sum(), list(1))(0), 301);
    const auto sums = evaluate(gpu, merged.sum(list(1)), list(2, 1));
    EXPECT_EQ(sums(1, 0), onCpu(merged.download().sum(list(1)))(1));
  });
}

TEST_F(Pairing, OtherShapesOfOneSizeAreReported) {
  const OnGpu wide(gpu, filled(list(3, 4), 1.f)), tall(gpu, filled(list(4, 3), 1.f));
  expectRefused(*this, gpu, wide + tall, "differ in shape: (3, 4) and (4, 3)");
  expectRefused(*this, gpu, wide + tall.reshape(list(2, 3, 2)), "differ in shape: (3, 4) and (2, 3, 2)");
  expectRefused(*this, gpu, wide + tall.sum(), "differ in shape: (3, 4) and ()");
}

TEST_F(Pairing, OutputsThatOverlapAreReported) {
  using Eigen::contrib::tie;
  const OnGpu x(gpu, counting<Eigen::RowMajor>(list(3, 2)));
  const OnGpu p(gpu, filled(list(6), 0.f));
  const auto extremes = Eigen::contrib::minAndMax(x.map(), list(1));
  const auto from = [&](Index start) { return Eigen::TensorMap<Host<float, 1>>(p.data() + start, 3); };
  auto whole = p.map();

  tie(from(0), from(1)).device(gpu) = extremes;
  tie(from(2), from(2)).device(gpu) = extremes;
  tie(whole.slice(list(0), list(3)), whole.slice(list(2), list(3))).device(gpu) = extremes;
  from(0).concatenate(from(2), 0).device(gpu) = x.reshape(list(6));
  const std::vector<GpuError> reports = takeReports();
  EXPECT_EQ(reports.size(), 4U);
  for (const GpuError& report : reports) EXPECT_THAT(report.what(), HasSubstr("overlaps another output"));
  EXPECT_THAT(p.values(), testing::Each(0));

  tie(whole.slice(list(3), list(3)), from(0)).device(gpu) = extremes;
  EXPECT_THAT(p.values(), testing::ElementsAre(2, 4, 6, 1, 3, 5));
  auto columns = whole.reshape(list(3, 2));
  tie(columns.chip(1, 1), columns.chip(0, 1)).device(gpu) = extremes;
  EXPECT_THAT(p.values(), testing::ElementsAre(2, 1, 4, 3, 6, 5));
}

TEST_F(Pairing, OutputsThatOverlapOnTheCpuAreReported) {
  const auto x = counting<Eigen::RowMajor>(list(3, 2));
  auto both = filled(list(3, 2), 0.f);
  const auto tieColumns = [&](Index first, Index second) {
    Eigen::contrib::tie(both.chip(first, 1), both.chip(second, 1)).device(Eigen::DefaultDevice()) =
        Eigen::contrib::minAndMax(x, list(1));
  };
  tieColumns(0, 1);
  tieColumns(0, 0);
  EXPECT_THAT(takeReport().what(), HasSubstr("overlaps another output"));
  EXPECT_TRUE(same(both, x));
}

TEST(Footprint, MeetsAnotherExactlyWhereTheirBytesDo) {
  Random random(1);
  const char memory[1] = {};
  int apart = 0;
  for (int round = 0; round < 5000; ++round) {
    std::set<Index> bytes[2];
    const auto draw = [&](std::set<Index>& written) {
      const Index width = Index{2} << below(random, 2), origin = 40 + below(random, 12);
      const Index across = 1 + below(random, 3), down = 1 + below(random, 4);
      const Index step = below(random, 2) * 3 - 1,
                  pitch = (6 + 6 * below(random, 2)) * (below(random, 4) == 0 ? -1 : 1);
      for (Index i = 0; i < across * down * width; ++i) {
        written.insert((origin + i / width % across * step + i / width / across * pitch) * width + i % width);
      }
      return Eigen::internal::gpu::Footprint(memory, width, 100, {5, origin, across, step, down, pitch});
    };
    const auto first = draw(bytes[0]), second = draw(bytes[1]);
    const bool meet = std::any_of(bytes[0].begin(), bytes[0].end(), [&](Index at) { return bytes[1].count(at) != 0; });
    ASSERT_EQ(first.meets(second), meet) << round;
    apart += meet ? 0 : 1;
  }
  EXPECT_THAT(apart, testing::AllOf(testing::Gt(500), testing::Lt(4500)));
}

}  // namespace
}  // namespace test
