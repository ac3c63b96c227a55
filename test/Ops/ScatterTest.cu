#include <test/support/Operations.h>

namespace test {
namespace {

using Scatter = GpuTest;

template <typename T, int Layout>
void expectScatters(const Eigen::GpuDevice& gpu, const Eigen::array<Index, 3>& shape, Index axis, Index count,
                    unsigned seed) {
  SCOPED_TRACE(describe(shape) + " along " + std::to_string(axis) + ", " + std::to_string(count) + " indices");
  const auto base = randomWhole<T, Layout>(shape, -9, 9, seed);
  const auto indices = randomWhole<int>(list(count), 0, static_cast<int>(shape[axis]) - 1, seed + 1);
  const auto updates = randomWhole<T, Layout>(with(shape, axis, count), -3, 3, seed + 2);
  auto replaced = base, added = base;
  forEachElement(with(shape, axis, count), [&](const auto& at) {
    const auto to = with(at, axis, indices(at[axis]));
    replaced(to) = updates(at);
    added(to) = static_cast<T>(added(to) + updates(at));
  });
  EXPECT_TRUE(gives(
      gpu, replaced, [&](const auto&... each) { return contrib::scatter(each..., axis); }, base, indices, updates));
  EXPECT_TRUE(gives(
      gpu, added, [&](const auto&... each) { return contrib::scatterAdd(each..., axis); }, base, indices, updates));
}

TEST_F(Scatter, AgreesWithALoopOverTheIndices) {
  Random random(1);
  for (unsigned round = 0; round < 6; ++round) {
    expectScatters<float, Eigen::RowMajor>(gpu, randomShape<3>(random, 300), round % 3, below(random, 40), round);
    expectScatters<std::int8_t, Eigen::ColMajor>(gpu, randomShape<3>(random, 300), round % 3, below(random, 40), round);
  }
  // Up to 4096 indices are searched. More are sorted, into runs that end on both sides of a node of the tree.
  for (const Index count : {0, 4, 5, 17, 256, 273, 4096, 4097, 4369})
    expectScatters<float, Eigen::RowMajor>(gpu, list(1, count % 2 + 1, 5), 1, count, 7);
  // Narrow slices are added as integers, with fewer words than a block has slots, and with more.
  expectScatters<float, Eigen::RowMajor>(gpu, list(2, 3, 2), 1, 4097, 7);
  expectScatters<float, Eigen::RowMajor>(gpu, list(1, 2100, 1), 1, 4200, 7);
  expectScatters<std::int8_t, Eigen::ColMajor>(gpu, list(2, 9000, 1), 1, 4200, 9);
  expectScatters<float, Eigen::RowMajor>(gpu, list(2, 3, 13), 1, 900, 7);
  // Few indices with slices of several warps, and then too many: a hash table that is half full, and a direct one.
  expectScatters<float, Eigen::RowMajor>(gpu, list(3, 4, 1001), 1, 9, 7);
  expectScatters<float, Eigen::RowMajor>(SmallGpu(gpu).gpu, list(1100, 1, 2), 0, 512, 7);
  expectScatters<std::int8_t, Eigen::ColMajor>(SmallGpu(gpu).gpu, list(19, 70, 2), 1, 600, 7);
  // Equal indices of wide slices, which blocks share where the GPU is large.
  expectScatters<float, Eigen::RowMajor>(gpu, list(1, 2, 601), 1, 70, 7);
  expectScatters<float, Eigen::RowMajor>(SmallGpu(gpu, 1).gpu, list(1, 130, 270), 1, 520, 7);
  // Indices of one and two digits, which are sorted in passes.
  expectScatters<float, Eigen::RowMajor>(gpu, list(256, 5, 1), 0, 4200, 8);
  expectScatters<std::int8_t, Eigen::ColMajor>(gpu, list(2, 19000, 1), 1, 4200, 9);
}

TEST_F(Scatter, SmallTermsAreNotLostBesideALargeSum) {
  // In one chain the sum would stop at 2^24, which the first update reaches, or without it twenty million ones do.
  const auto add = [](const auto&... each) { return contrib::scatterAdd(each..., 0); };
  for (const Index count : {2048, kEmulated ? 6000 : 20000000}) {
    const bool starts_large = count < 1 << 24;
    for (const Index width : {1, 5}) {
      auto updates = filled(list(count, 1, width), 1.f);
      if (starts_large) updates.chip(0, 0).setConstant(0x1p24f);
      EXPECT_TRUE(givesWithin(starts_large ? 2e-6 : 0, gpu, 0,
                              filled(list(1, 1, width), static_cast<float>(count) + updates(0) - 1), add,
                              filled(list(1, 1, width), 0.f), filled(list(count), 0), updates));
    }
  }
}

TEST_F(Scatter, SumsAsIntegersCoverEveryFloat) {
  const auto add = [](const auto&... each) { return contrib::scatterAdd(each..., 0); };
  // Each target has one exponent, from that of the least subnormal number on, and terms whose sums are exact.
  constexpr Index kTargets = 270, kTerms = 19;
  const auto scaled = [](Index x, Index target) {
    return std::ldexp(static_cast<double>(x), static_cast<int>(target) - 149);
  };
  const auto indices = generate<int>(list(kTargets * kTerms), [](Index i) { return i % kTargets; });
  const auto terms =
      generate<float>(list(kTargets * kTerms, 1, 1), [&](Index i) { return scaled(i / kTargets - 11, i % kTargets); });
  const auto shape = list(kTargets, 1, 1);
  EXPECT_TRUE(gives(gpu, generate<float>(shape, [&](Index i) { return scaled(1 - 2 * kTerms, i); }), add,
                    generate<float>(shape, [&](Index i) { return scaled(1, i); }), indices, terms));

  auto special = filled(list(6 * 700, 1, 1), 1.f);
  special(0) = kNan, special(1) = kInfinity, special(2) = -kInfinity, special(3) = kInfinity,
  special(4005) = -kInfinity;
  special(4) = special(10) = 3e38f;
  EXPECT_TRUE(gives(gpu, tensorOf<float>(list(7, 1, 1), {kNan, kInfinity, -kInfinity, kNan, kInfinity, 705, 5}), add,
                    filled(list(7, 1, 1), 5.f), generate<int>(list(6 * 700), [](Index i) { return i % 6; }), special));
}

TEST_F(Scatter, SumsAsIntegersDoNotDependOnTheOrder) {
  const Index count = kEmulated ? 5000 : 3000000;
  const auto updates = generate<float>(list(count, 1, 1), [](Index i) { return std::sin(i) * std::exp(i % 29); });
  const auto indices = randomWhole<int>(list(count), 0, 9, 1);
  auto wide = filled(list(10, 1, 1), 0.0);
  for (Index i = 0; i < count; ++i) wide(indices(i)) += updates(i);
  const OnGpu base(gpu, filled(list(10, 1, 1), 0.f));
  const auto sums = [&](const Host<int, 1>& where, const Host<float, 3>& what) {
    return evaluate(gpu, contrib::scatterAdd(base.map(), OnGpu(gpu, where).map(), OnGpu(gpu, what).map(), 0),
                    list(10, 1, 1));
  };
  const auto forwards = sums(indices, updates);
  EXPECT_TRUE(same(forwards, onCpu(wide.cast<float>()), 2e-7));
  EXPECT_TRUE(same(forwards, sums(indices.reverse(std::array{true}), updates.reverse(std::array{true, true, true}))));
}

TEST_F(Scatter, IntoItsBaseTouchesOnlyThoseSlices) {
  OnGpu base(gpu, filled(list(1000, 1, 1), 1.f));
  const OnGpu indices(gpu, vectorOf<int>({5, 2}));
  const OnGpu updates(gpu, filled(list(2, 1, 1), 7.f));
  const OnGpu<float, 3> other(gpu, list(1000, 1, 1));
  const auto scattered = contrib::scatter(base.map(), indices.map(), updates.map(), 0);
  const std::size_t with_copy = kernelsOf(gpu, [&] { other.map().device(gpu) = scattered; });
  EXPECT_EQ(kernelsOf(gpu, [&] { base.map().device(gpu) = scattered; }), with_copy - 1);
  EXPECT_TRUE(
      same(base.download(), generate<float>(list(1000, 1, 1), [](Index i) { return i == 2 || i == 5 ? 7 : 1; })));
  EXPECT_TRUE(same(other.download(), base.download()));
}

TEST_F(Scatter, IsSafeWhereItsOperandsOverlapTheOutput) {
  const Index n = 600;
  OnGpu x(gpu, generate<float>(list(n + 1, 1, 1), [](Index i) { return i; }));
  const OnGpu backwards(gpu, generate<int>(list(n), [&](Index i) { return n - 1 - i; }));
  Eigen::TensorMap<Host<float, 3>> start(x.data(), n, 1, 1), shifted(x.data() + 1, n, 1, 1);
  start.device(gpu) = contrib::scatterAdd(start, backwards.map(), start, 0);
  EXPECT_TRUE(same(x.download(), generate<float>(list(n + 1, 1, 1), [&](Index i) { return i < n ? n - 1 : n; })));

  x.device(gpu) = OnGpu(gpu, generate<float>(list(n + 1, 1, 1), [](Index i) { return i; })).map();
  shifted.device(gpu) = contrib::scatterAdd(start, backwards.map(), OnGpu(gpu, filled(list(n, 1, 1), 1.f)).map(), 0);
  EXPECT_TRUE(same(x.download(), generate<float>(list(n + 1, 1, 1), [](Index i) { return i; })));

  OnGpu order(gpu, generate<int>(list(n), [](Index i) { return (i + 1) % 50; }));
  order.map().device(gpu) = contrib::scatter(backwards.map(), order.map(), order.map(), 0);
  EXPECT_TRUE(same(order.download(), generate<int>(list(n), [&](Index i) { return i < 50 ? i : n - 1 - i; })));
}

TEST_F(Scatter, SkipsABadIndexAmongFewAndAmongMany) {
  const auto replace = [](const auto&... each) { return contrib::scatter(each..., 0); };
  const SmallGpu small(gpu);
  for (const Index count : {3, 900}) {
    EXPECT_TRUE(gives(small.gpu, generate<float>(list(4, 1, 1), [&](Index i) { return i == 1 ? count - 2 : -1; }),
                      replace, filled(list(4, 1, 1), -1.f),
                      generate<int>(list(count), [&](Index i) { return i < count - 1 ? 1 : 4; }),
                      generate<float>(list(count, 1, 1), [](Index i) { return i; })));
    const auto reports = takeReports();
    ASSERT_EQ(reports.size(), 2U);
    for (const GpuError& report : reports) EXPECT_EQ(valuesOf(report), "index = 4, extent = 4");
  }
}

TEST_F(Scatter, ReportsBadIndicesShapesAndFailedCalls) {
  const auto add = [](const auto&... each) { return contrib::scatterAdd(each..., 0); };
  for (const auto& shape : {list(2, 3), list(9, 3), list(2, 4100), list(5000, 4100)}) {
    const Index extent = shape[0], count = shape[1];
    EXPECT_TRUE(gives(gpu, generate<float>(list(extent, 1, 1), [&](Index i) { return i == 1 ? count - 1 : 0; }), add,
                      filled(list(extent, 1, 1), 0.f),
                      generate<int>(list(count), [](Index i) { return i == 1 ? -1 : 1; }),
                      filled(list(count, 1, 1), 1.f)));
    const auto reports = takeReports();
    ASSERT_EQ(reports.size(), 2U);
    for (const GpuError& report : reports) {
      EXPECT_EQ(valuesOf(report), "index = -1, extent = " + std::to_string(extent));
      EXPECT_THAT(report.file(), HasSubstr("ScatterTest.cu"));
    }
  }
  OnGpu base(gpu, filled(list(4, 1, 2), 0.f));
  const OnGpu indices(gpu, filled(list(20), 1));
  const OnGpu updates(gpu, filled(list(20, 1, 2), 1.f));
  expectRefused(*this, gpu, add(base.map(), indices.map(), base.map()),
                "needs updates of shape (20, 1, 2), not (4, 1, 2)");
  expectRefused(*this, gpu, add(OnGpu<float, 3>(gpu, list(0, 1, 2)).map(), indices.map(), updates.map()),
                "into the empty axis 0");
  expectEachFailureIsReported(*this, [&] { base.map().device(gpu) = add(base.map(), indices.map(), updates.map()); });
  const OnGpu many(gpu, filled(list(4100), 1));
  for (const Index width : {2, 5}) {
    const OnGpu rows(gpu, filled(list(4, 1, width), 0.f)), more(gpu, filled(list(4100, 1, width), 1.f));
    expectEachFailureIsReported(*this, [&] { rows.map().device(gpu) = add(rows.map(), many.map(), more.map()); });
  }
}

TEST_F(Scatter, MoreThanTwoToThe31Elements) {
  if (!isLargeGpu(*this)) GTEST_SKIP() << "needs a large GPU";
  const Index n = (Index{1} << 32) + 3;
  OnGpu<float, 1> base(gpu, list(n));
  gpu.memset(base.data(), 0, n * sizeof(float));
  const OnGpu indices(gpu, vectorOf<Index>({n - 1, 0, n - 1}));
  base.device(gpu) = contrib::scatterAdd(base.map(), indices.map(), OnGpu(gpu, vectorOf<float>({1, 2, 4})).map(), 0);
  EXPECT_TRUE(same(evaluate(gpu, base.stride(list(n - 1)), list(2)), vectorOf<float>({2, 5})));
}

TEST_F(Reference, OfScatters) {
  // [scatter]
  Tensor<1, int> rows(gpu, 2);
  rows.setValues({1, 1});
  y = contrib::scatterAdd(x, rows, x, 0);  // {3, 4}, {3, 28}
  x = contrib::scatter(x, rows, y, 0);     // {3, 4}, {3, 28}: the last update wins
  // [scatter]
  expect(y, {3, 4, 3, 28}), expect(x, {3, 4, 3, 28});
}

}  // namespace
}  // namespace test
