#include <test/support/Operations.h>

namespace test {
namespace {

using Affine = GpuTest;
using Margins = Eigen::array<std::pair<Index, Index>, 3>;

// Extents with small factors, so that a reshape often keeps the strides, and often does not.
Eigen::array<Index, 3> smoothShape(Random& random) {
  const Index extents[] = {1, 2, 3, 4, 6, 8, 12, 16, 17};
  return list(extents[random() % 9], extents[random() % 9], extents[random() % 9]);
}

template <typename T>
void compareChains(const Eigen::GpuDevice& whole, unsigned seed) {
  Random random(seed);
  const SmallGpu small(whole);
  for (int round = 0; round < 150; ++round) {
    const auto shape = smoothShape(random);
    const auto sometimes = [&](Index n) { return random() % 3 == 0 ? below(random, n) : 0; };
    Margins inner, outer;
    Eigen::array<Index, 3> padded{}, offsets{}, extents{}, counts{};
    Eigen::array<bool, 3> reversed{};
    for (int i = 0; i < 3; ++i) {
      inner[i] = {sometimes(3) * sometimes(9), sometimes(5)},
      outer[i] = {sometimes(2) * 4, sometimes(2) * sometimes(9)};
      padded[i] = inner[i].first + shape[i] + inner[i].second;
    }
    if (round % 3 == 0) std::shuffle(&padded[0], &padded[0] + 3, random);
    for (int i = 0; i < 3; ++i) {
      offsets[i] = sometimes(padded[i]), extents[i] = padded[i] - offsets[i] - sometimes(padded[i] - offsets[i]);
      counts[i] = extents[i] == 1 ? 1 + sometimes(9) : 1, reversed[i] = random() % 5 == 0;
    }
    const auto chain = [&](const auto& t) {
      return (t + t)
          .pad(inner, T(-1))
          .reshape(padded)
          .slice(offsets, extents)
          .reverse(reversed)
          .broadcast(counts)
          .pad(outer, T(-2));
    };
    const auto x = generate<T>(shape, [](Index i) { return i + 1; });
    ASSERT_TRUE(matchesCpu(round % 4 == 0 ? small.gpu : whole, round % 5 / 3, chain, x)) << "round " << round;
    const auto total = [&](const auto& t) { return chain(t).template cast<int>().sum(); };
    ASSERT_TRUE(matchesCpu(whole, round % 5 / 3, total, x)) << "round " << round;
  }
}

TEST_F(Affine, ChainsOfViewsAndPadsAgreeWithTheCpu) {
  compareChains<float>(gpu, 1);
  compareChains<short>(gpu, 2);
}

TEST_F(Affine, StencilsOfAPadAndOfAHaloAreOneKernelByStrides) {
  for (const Index width : {1, 3, 4, 7, 32, 133}) {
    const auto shape = list(5, 3, width);
    const auto stencilOf = [&](const auto& halo) {
      const auto at = [&](Index i, Index j, Index k) { return halo.slice(list(i, j, k), shape); };
      return at(0, 1, 1) - at(1, 2, 1) + at(1, 1, 0) * at(1, 1, 2);
    };
    const auto ofPad = [&](const auto& t) { return stencilOf(t.pad(Margins{{{1, 1}, {1, 1}, {1, 1}}}, 5.f)); };
    auto x = randomWhole<float>(shape, -99, 99, 1);
    EXPECT_TRUE(matchesCpu(gpu, 0, ofPad, x)) << width;
    EXPECT_TRUE(matchesCpu(gpu, 1, stencilOf, randomWhole<float>(list(7, 5, width + 2), -99, 99, 2))) << width;

    x(0, 1, width - 1) = kInfinity;
    const OnGpu on_gpu(gpu, x);
    evaluate(
        gpu,
        contrib::checkFinite(on_gpu.map()).pad(Margins{{{1, 1}, {1, 1}, {1, 1}}}, kNan).slice(list(0, 2, 1), shape),
        shape);
    const GpuError report = takeReport();
    EXPECT_EQ(report.kernel(), "assignAffine");
    EXPECT_EQ(report.failures(), 1U);
    EXPECT_EQ(valuesOf(report), "value = inf, coordinates = (0, 1, " + std::to_string(width - 1) + ")");
  }
}

TEST_F(Affine, ASumOfViewsRepeatsToTheBit) {
  for (const Index width : {64, 67}) {
    const auto x = generate<float>(list(301, width), [](Index i) { return std::sin(static_cast<double>(i)); });
    const auto products = [&](const auto& t) {
      return (t.slice(list(0, 0), list(300, width)) * t.slice(list(1, 0), list(300, width))).sum();
    };
    EXPECT_TRUE(matchesCpuWithin(1e-4, SmallGpu(gpu).gpu, 0, products, x));
    expectSameBits(*this, products, x, list());
  }
}

TEST_F(Affine, InputsMayBeWiderThanTheOutput) {
  const auto build = [](const auto& x, const auto& rows, const auto& columns) {
    return (x * contrib::along(rows, 0) + contrib::broadcastLike(columns, x, 1).template cast<float>())
        .template cast<Eigen::half>();
  };
  const Eigen::GpuDevice one_block(&stream, 1);
  for (const Index width : {7, 8, 44, 64}) {
    for (const int offset : {0, 1}) {
      EXPECT_TRUE(matchesCpu(one_block, offset, build, randomWhole<float>(list(70, width), -9, 9, 1),
                             randomWhole<float>(list(70), -9, 9, 2), randomWhole<double>(list(width), -9, 9, 3)));
    }
  }
}

TEST_F(Affine, AGatherBeneathAPadReadsNoIndexInTheMargins) {
  const auto x = randomWhole<float>(list(3, 9, 8), -99, 99, 1);
  for (const Index axis : {0, 1, 2}) {
    const auto build = [&](const auto& t, const auto& picks) {
      return contrib::gather(t, picks, axis).pad(Margins{{{2, 0}, {0, 1}, {4, 3}}});
    };
    EXPECT_TRUE(matchesCpu(gpu, 0, build, x, randomWhole<int>(list(12), 0, 2, 2))) << axis;
  }
}

}  // namespace
}  // namespace test
