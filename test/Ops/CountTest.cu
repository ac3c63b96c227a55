#include <test/support/Operations.h>

namespace test {
namespace {

using Count = GpuTest;

TEST_F(Count, BincountAgreesWithALoopInSharedAndInGlobalMemory) {
  const std::pair<Index, int> cases[] = {{0, 3},       {1, 1},        {8193, 5},     {3000, 257},
                                         {3000, 8192}, {20000, 8193}, {9000, 32768}, {9000, 32769}};
  for (const auto& [size, bins] : cases) {
    const auto indices = randomWhole<int>(list(size, 1), 0, bins - 1, 1);
    auto counts = filled<Index>(list(bins), 0);
    for (Index i = 0; i < size; ++i) ++counts(indices(i, 0));
    EXPECT_TRUE(gives(
        gpu, counts, [n = bins](const auto& x) { return contrib::bincount(x, n); }, indices))
        << bins << " bins";
  }
}

TEST_F(Count, HistogramHasTheEdgesOfNumPy) {
  const auto over = [](Index bins, double low, double high) {
    return [=](const auto& x) { return contrib::histogram(x, bins, low, high); };
  };
  EXPECT_TRUE(gives(gpu, vectorOf<Index>({2, 1}), over(2, -30000, 30000), vectorOf<std::int16_t>({-30000, -1, 30000})));
  EXPECT_TRUE(gives(gpu, vectorOf<Index>({1, 1, 1, 1, 1, 1, 1, 1, 1, 2}), over(10, 0, 1),
                    generate<float>(list(11), [](Index i) { return static_cast<double>(i) / 10; })));
  // In double, 3 * 0.1 is more than 0.3, and so it is for 0.6 and 0.7.
  EXPECT_TRUE(gives(gpu, vectorOf<Index>({1, 1, 2, 0, 1, 2, 1, 0, 1, 2}), over(10, 0, 1),
                    generate<double>(list(11), [](Index i) { return static_cast<double>(i) / 10; })));
  EXPECT_TRUE(gives(gpu, vectorOf<Index>({1, 0}), over(2, 0, 1),
                    vectorOf<float>({kNan, kInfinity, -kInfinity, -1e-9f, 1.01f, -0.f})));
  EXPECT_TRUE(gives(gpu, vectorOf<Index>({0, 2, 0}), over(3, 4, 4), vectorOf<float>({4, 4})));
}

TEST_F(Count, HistogramIsRightBesideEveryEdge) {
  const std::pair<double, double> ranges[] = {{0, 1},           {-3.3, 7.1},     {1000, 1001},
                                              {1e6, 1e6 + 100}, {-1e-38, 1e-37}, {-3e38, 3e38}};
  for (const auto& [low, high] : ranges) {
    constexpr Index kBins = 97, kNear = 41;
    std::vector<float> edges, values;
    for (Index bin = 0; bin < kBins; ++bin)
      edges.push_back(static_cast<float>(static_cast<double>(bin) * ((high - low) / kBins) + low));
    for (Index i = 0; i < kBins * kNear; ++i) {  // at distances that halve, on both sides
      const double distance = std::ldexp((high - low) / kBins, static_cast<int>(-1 - i % kNear / 2));
      values.push_back(static_cast<float>(edges[i / kNear] + (i % kNear % 2 == 0 ? distance : -distance)));
    }
    auto counts = filled<Index>(list(kBins), 0);
    for (const float value : values) {
      if (value >= edges[0]) ++counts(std::upper_bound(edges.begin(), edges.end(), value) - edges.begin() - 1);
    }
    const auto build = [low = low, high = high](const auto& x) { return contrib::histogram(x, kBins, low, high); };
    EXPECT_TRUE(gives(gpu, counts, build, vectorOf(values))) << low << " to " << high;
  }
}

TEST_F(Count, ReportsBadIndicesArgumentsAndFailedCalls) {
  const auto count = [](const auto& x) { return contrib::bincount(x, 2); };
  EXPECT_TRUE(gives(gpu, vectorOf<Index>({0, 1}), count, tensorOf<int>(list(2, 1), {2, 1})));
  const auto reports = takeReports();
  ASSERT_EQ(reports.size(), 2U);
  for (const GpuError& report : reports) EXPECT_EQ(valuesOf(report), "index = 2, extent = 2");

  const OnGpu indices(gpu, filled(list(3, 1), 0));
  const OnGpu x(gpu, vectorOf<float>({1}));
  expectRefused(*this, gpu, contrib::bincount(indices.map(), 0), "bincount has 0 bins for 3 indices");
  expectRefused(*this, gpu, contrib::histogram(x.map(), 0, 0, 1), "at least one bin");
  expectRefused(*this, gpu, contrib::histogram(x.map(), 2, 1, 0), "the range from 1 to 0 into 2 bins");
  expectRefused(*this, gpu, contrib::histogram(x.map(), 2, 0, kInfinity), "the range from 0 to inf");
  const OnGpu<Index, 1> counts(gpu, list(2));
  expectEachFailureIsReported(*this, [&] { counts.map().device(gpu) = count(indices.map()); });
}

TEST_F(Count, SearchSortedAgreesWithTheStandardLibrary) {
  const auto on = [](contrib::SearchSide side) {
    return [=](const auto&... each) { return contrib::searchSorted(each..., side); };
  };
  const SmallGpu small(gpu, 1);  // stages a short list for the many values
  for (const auto& sizes : {list(0, 30), list(1, 30), list(2, 30), list(37, 30), list(1, 700), list(133, 700)}) {
    const Index length = sizes[0];
    const auto shape = list(sizes[1], 7);
    const auto values = randomWhole<float>(shape, -12, 12, 1);
    auto sorted = randomWhole<float>(list(length), -10, 10, 2);
    float *begin = sorted.data(), *end = begin + length;
    std::sort(begin, end);
    EXPECT_TRUE(
        gives(small.gpu,
              generate<Index>(shape, [&](Index i) { return std::lower_bound(begin, end, values.data()[i]) - begin; }),
              on(contrib::Left), sorted, values));
    EXPECT_TRUE(
        gives(small.gpu,
              generate<Index>(shape, [&](Index i) { return std::upper_bound(begin, end, values.data()[i]) - begin; }),
              on(contrib::Right), sorted, values));
  }
  const auto sorted = vectorOf<float>({-1, 0, kInfinity, kNan});
  const auto special = tensorOf<float>(list(1, 3), {-0.f, kInfinity, -kNan});
  EXPECT_TRUE(gives(gpu, tensorOf<Index>(list(1, 3), {1, 2, 3}), on(contrib::Left), sorted, special));
  EXPECT_TRUE(gives(gpu, tensorOf<Index>(list(1, 3), {2, 3, 4}), on(contrib::Right), sorted, special));
  const auto many = generate<float>(list(1000, 3), [&](Index i) { return special.data()[i % 3]; });
  EXPECT_TRUE(gives(small.gpu, generate<Index>(list(1000, 3), [](Index i) { return 1 + i % 3; }), on(contrib::Left),
                    sorted, many));
}

TEST_F(Reference, OfCounts) {
  // [counts]
  Tensor<1, int> labels(gpu, 3);
  labels.setValues({2, 0, 2});
  const Tensor<1, Index> of_labels(gpu, contrib::bincount(labels, 3));     // 1, 0, 2
  const Tensor<1, Index> of_values(gpu, contrib::histogram(x, 3, 0, 12));  // 2, 1, 1
  // [counts]
  expect(of_labels, {1, 0, 2}), expect(of_values, {2, 1, 1});
  // [searchSorted]
  a.setValues({3, 10});
  const Tensor<2, Index> before(gpu, contrib::searchSorted(a, x));                 // {0, 1}, {0, 2}
  const Tensor<2, Index> after(gpu, contrib::searchSorted(a, x, contrib::Right));  // {1, 1}, {0, 2}
  // [searchSorted]
  expect(before, {0, 1, 0, 2}), expect(after, {1, 1, 0, 2});
}

}  // namespace
}  // namespace test
