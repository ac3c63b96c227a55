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

TEST_F(Affine, ViewsOfNestedConcatenationsAgreeWithTheCpu) {
  Random random(3);
  const SmallGpu small(gpu);
  for (int round = 0; round < 200; ++round) {
    const Index inner = below(random, 3), outer = below(random, 3);
    const auto first = smoothShape(random), second = with(first, inner, smoothShape(random)[0]);
    const auto both = with(first, inner, first[inner] + second[inner]),
               third = with(both, outer, smoothShape(random)[0]);
    const auto all = with(both, outer, both[outer] + third[outer]);
    Eigen::array<Index, 3> offsets{}, extents{};
    Eigen::array<bool, 3> reversed{};
    for (int i = 0; i < 3; ++i) {
      offsets[i] = random() % 4 == 0 ? below(random, all[i]) : 0, extents[i] = all[i] - offsets[i];
      reversed[i] = random() % 7 == 0;
    }
    const auto joined = [&](const auto& a, const auto& b, const auto& c) {
      return (-a).concatenate(b, inner).concatenate(c, outer).slice(offsets, extents).reverse(reversed);
    };
    const auto counted = [](const auto& shape, Index from) {
      return generate<float>(shape, [&](Index i) { return from + i; });
    };
    ASSERT_TRUE(matchesCpu(round % 4 == 0 ? small.gpu : gpu, round % 5 / 3, joined, counted(first, 1),
                           counted(second, 1), counted(third, 100000)))
        << "round " << round;
  }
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

// On a small GPU a thread has several slabs, and the last has fewer. The rows end at each place of a piece.
TEST_F(Affine, StencilsOfManyArraysGoThroughSlabs) {
  const SmallGpu small(gpu, 1);
  for (const auto& shape : {list(1, 301, 81), list(7, 23, 127), list(41, 3, 258), list(2, 41, 1030), list(91, 1, 161),
                            list(1, 1, 3001), list(9, 9, 131), list(9, 9, 64)}) {
    SCOPED_TRACE(describe(shape));
    const Index step = shape[2] % 4 == 0 ? 4 : 1;  // which keeps whole packets
    const auto stencil = [&](const auto& halo) {
      const auto at = [&](Index i, Index j, Index k) { return halo.slice(list(i, j, k * step), shape); };
      return at(0, 1, 1) - at(1, 2, 1) + at(1, 1, 0) * at(1, 0, 2);
    };
    const auto ofPad = [&](const auto& t) { return stencil(t.pad(Margins{{{0, 1}, {1, 1}, {step, step}}}, 5)); };
    const auto total = [&](const auto& t) { return stencil(t).sum(); };
    const auto halo = randomWhole<int>(list(shape[0] + 1, shape[1] + 2, shape[2] + 2 * step), -99, 99, 1);
    for (const int offset : {0, 1}) {
      EXPECT_TRUE(matchesCpu(small.gpu, offset, stencil, halo));
      EXPECT_TRUE(matchesCpu(small.gpu, offset, total, halo));
      EXPECT_TRUE(matchesCpu(small.gpu, offset, ofPad, randomWhole<int>(shape, -99, 99, 2)));
    }
  }
}

// Past a row's end the divisor would be zero, which is reported for integers.
TEST_F(Affine, AStencilOfAnyTypeInFourAxesComputesNothingPastItsRows) {
  const SmallGpu small(gpu, 1);
  const auto shape = list(5, 3, 7, 99);
  const auto stencil = [&](const auto& halo) {
    const auto at = [&](Index i, Index k) { return halo.slice(list(i, 0, i, k), shape); };
    return (at(0, 1) + at(1, 2) * at(1, 1)) / at(0, 0);
  };
  const auto compare = [&](auto zero) {
    EXPECT_TRUE(matchesCpu(small.gpu, 1, stencil, randomWhole<decltype(zero)>(list(6, 4, 8, 101), 1, 2, 1)));
  };
  compare(short{}), compare(std::int64_t{}), compare(Eigen::half());
}

TEST_F(Affine, AStencilMayUseIndicesThatAreNotContiguous) {
  const SmallGpu small(gpu, 1);
  const auto shape = list(70, 99);
  const auto stencil = [&](const auto& halo) {
    const auto at = [&](Index i, Index j) { return halo.slice(list(i, j), shape); };
    const auto rows = contrib::along(contrib::arange<int, Eigen::RowMajor>(70), 0);
    const auto back = contrib::along(contrib::arange<int, Eigen::RowMajor>(99).reverse(list(true)), 1);
    return at(0, 1) * rows + at(1, 0) * back + at(1, 2) + at(2, 1);
  };
  EXPECT_TRUE(matchesCpu(small.gpu, 0, stencil, randomWhole<int>(list(72, 101), -9, 9, 1)));
}

TEST_F(Affine, AnAssertionInAStencilNamesItsElement) {
  const SmallGpu small(gpu, 1);
  const auto shape = list(3, 23, 201);
  for (const Index column : {5, 200}) {
    auto x = filled(list(3, 23, 204), 1.f);
    x(2, 22, column) = kInfinity;
    const OnGpu on_gpu(small.gpu, x);
    const auto at = [&](Index k) { return on_gpu.map().slice(list(0, 0, k), shape); };
    evaluate(small.gpu, contrib::checkFinite(at(0)) + at(1) + at(2) + at(3), shape);
    const GpuError report = takeReport();
    EXPECT_EQ(report.failures(), 1U);
    EXPECT_EQ(valuesOf(report), "value = inf, coordinates = (2, 22, " + std::to_string(column) + ")");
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
