// Images in planes that lie in the cache: reductions for each channel, and norms with a scale for each.
#include <test/support/Operations.h>

namespace test {
namespace {

using Channels = GpuTest;
using Shape = Eigen::array<Index, 3>;

// Images, channels and pixels. The planes are whole packets or not, and an output has lanes, a block or several.
const Shape kShapes[] = {{3, 4, 8},   {5, 6, 49},   {9, 2, 100},  {40, 3, 9},  {2, 8, 1028},
                         {1, 4, 999}, {7, 2, 2500}, {4, 2, 4099}, {300, 2, 4}, {2, 2, 30000}};

template <typename Each>
auto overImages(const Each& each, const Shape& shape) {
  return each.reshape(list(1, shape[1], 1)).broadcast(list(shape[0], 1, shape[2]));
}

TEST_F(Channels, ReductionsAgreeWithTheCpuAndRepeatAtAnyAlignment) {
  for (const Shape& shape : kShapes) {
    SCOPED_TRACE(describe(shape));
    const auto x = randomWhole<float>(shape, -4, 4, 1);
    const auto centres = randomWhole<float>(list(shape[1]), -2, 2, 2);
    const auto squares = [&](const auto& t, const auto& c) {
      return (t - overImages(c, shape)).square().sum(list(0, 2));
    };
    const auto largest = [](const auto& t) { return t.maximum(list(0, 2)); };
    const auto means = [](const auto& t) { return t.mean(list(0, 2)); };
    for (const int offset : {0, 1}) {
      EXPECT_TRUE(matchesCpu(gpu, offset, squares, x, centres));
      EXPECT_TRUE(matchesCpu(gpu, offset, largest, randomWhole<Eigen::half>(shape, -2000, 2000, 3)));
      EXPECT_TRUE(matchesCpuWithin(1e-6, gpu, offset, means, x));
    }
    expectSameBits(*this, means, generate<float>(shape, [](Index i) { return std::sin(i); }), list(shape[1]));
  }
}

// Of a piece that is read twice to fill a batch, only one counts.
TEST_F(Channels, AnAssertionNamesItsElementOnce) {
  for (const Index pixels : {49, 64}) {
    auto values = filled(list(5, 3, pixels), 1.f);
    values(4, 1, pixels - 1) = kInfinity;
    const OnGpu x(gpu, values);
    evaluate(gpu, contrib::checkFinite(x.map()).sum(list(0, 2)), list(3));
    const GpuError report = takeReport();
    EXPECT_EQ(report.kernel(), "reduceSmall");
    EXPECT_EQ(report.failures(), 1U);
    EXPECT_EQ(valuesOf(report), "value = inf, coordinates = (4, 1, " + std::to_string(pixels - 1) + ")");
  }
}

// The output is the input.
template <typename Build>
void expectNormInPlace(const Eigen::GpuDevice& gpu, const Shape& shape, int offset, const Build& build) {
  const auto values = randomWhole<float>(shape, -99, 99, 1);
  const auto scales = randomWhole<float>(list(shape[1]), 1, 9, 2);
  const OnGpu x(gpu, values, offset);
  const OnGpu scale(gpu, scales);
  x.map().device(gpu) = build(x.map(), scale.map());
  EXPECT_TRUE(same(x.download(), onCpu(build(mapOf(values), mapOf(scales))))) << describe(shape);
}

TEST_F(Channels, NormsOverGroupsAndOverTheBatchAgreeWithTheCpuInPlace) {
  for (const Shape& shape : kShapes) {
    const auto overGroups = [&](const auto& x, const auto& scale) {
      const Index groups = shape[0] * shape[1] / (shape[1] % 2 == 0 ? 2 : 3), length = x.size() / groups;
      const auto rows = x.reshape(list(groups, length));
      const auto top = rows.maximum(list(1)).eval().reshape(list(groups, 1)).broadcast(list(1, length));
      return (rows - top).reshape(shape) * overImages(scale, shape);
    };
    const auto overBatch = [&](const auto& x, const auto& scale) {
      const auto gap = x - overImages(x.minimum(list(0, 2)).eval(), shape);
      return gap * overImages(scale, shape) - overImages(gap.sum(list(0, 2)).eval(), shape);
    };
    for (const int offset : {0, 1}) {
      expectNormInPlace(gpu, shape, offset, overGroups);
      expectNormInPlace(gpu, shape, offset, overBatch);
    }
  }
}

}  // namespace
}  // namespace test
