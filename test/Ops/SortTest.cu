#include <test/support/Operations.h>

namespace test {
namespace {

using Sort = GpuTest;

// Many ties, and for floating-point types both zeros, infinities and NaNs of both signs.
template <typename T, int Layout>
Host<T, 3, Layout> awkwardValues(const Eigen::array<Index, 3>& shape, Random& random) {
  const bool wide = random() % 2 == 0;
  return generate<T, Layout>(shape, [&](Index) {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(wide && !std::is_same_v<T, bool> ? std::uint64_t{random()} << 32 | random()
                                                             : below(random, 5) - 2);
    } else {
      const float special[] = {0.f, -0.f, kInfinity, -kInfinity, kNan, -kNan};
      return static_cast<T>(random() % 40 == 0 ? special[random() % 6]
                            : wide             ? std::normal_distribution<float>()(random)
                                               : static_cast<float>(below(random, 7) - 3));
    }
  });
}

template <typename T>
bool comesBefore(const T& a, const T& b) {
  return a < b || (a == a && b != b);
}

// The first `kept` positions of each line, by the standard library's stable sort.
template <typename T, int Layout>
Host<Index, 3, Layout> stableOrder(const Host<T, 3, Layout>& x, Index axis, bool descending, Index kept) {
  const Eigen::array<Index, 3> shape = x.dimensions();
  Host<Index, 3, Layout> order(with(shape, axis, kept));
  forEachElement(with(shape, axis, 1), [&](const auto& line) {
    std::vector<std::pair<T, Index>> items;
    for (Index i = 0; i < shape[axis]; ++i) items.emplace_back(x(with(line, axis, i)), i);
    std::stable_sort(items.begin(), items.end(), [&](const auto& a, const auto& b) {
      return descending ? comesBefore(b.first, a.first) : comesBefore(a.first, b.first);
    });
    for (Index i = 0; i < kept; ++i) order(with(line, axis, i)) = items[i].second;
  });
  return order;
}

template <typename T, int Layout>
Host<T, 3, Layout> inOrder(const Host<T, 3, Layout>& x, const Host<Index, 3, Layout>& order, Index axis) {
  Host<T, 3, Layout> values(order.dimensions());
  forEachElement<3>(order.dimensions(), [&](const auto& at) { values(at) = x(with(at, axis, order(at))); });
  return values;
}

template <typename T, int Layout = Eigen::RowMajor>
void expectSorts(const Eigen::GpuDevice& gpu, const Eigen::array<Index, 3>& shape, Index axis, Random& random) {
  SCOPED_TRACE(describe(shape) + " along " + std::to_string(axis));
  const auto x = awkwardValues<T, Layout>(shape, random);
  const auto way = random() % 2 == 0 ? contrib::Ascending : contrib::Descending;
  const auto order = stableOrder(x, axis, way == contrib::Descending, shape[axis]);
  const int offset = static_cast<int>(random() % 2);
  EXPECT_TRUE(givesWithin(
      0, gpu, offset, order, [&](const auto& t) { return contrib::argsort(t, axis, way); }, x));
  EXPECT_TRUE(givesWithin(
      0, gpu, offset, inOrder(x, order, axis), [&](const auto& t) { return contrib::sort(t, axis, way); }, x));
}

TEST_F(Sort, AgreesWithAStableSortAroundEachBoundaryOfThePlan) {
  Random random(1);
  for (const Index length : {0, 1, 2, 15, 16, 17, 33, 100, 256, 257, 1025, 2049, 4096, 4097}) {
    expectSorts<float>(gpu, list(length < 200 ? 270 : length < 300 ? 19 : 2, 1, length), 2, random);
  }
  for (const Index length : {1, 8, 9, 64, 65, 255}) {  // in warps
    const SmallGpu small(gpu);
    expectSorts<double>(small.gpu, list(70, 1, length), 2, random);
    expectSorts<Eigen::half>(small.gpu, list(70, 1, length), 2, random);
  }
  for (const Index length : {7, 9, 2048, 2049}) expectSorts<double>(gpu, list(1, length, 1), 1, random);
  for (const Index length : {1, 7, 9, 33, 100, 257})  // few enough to be ranked by counting
    expectSorts<float>(SmallGpu(gpu, 20).gpu, list(1, length, length < 100 ? 3 : 1), 1, random);
  // More lines than blocks, and chunks of several tiles.
  const SmallGpu small(gpu);
  expectSorts<std::uint8_t>(small.gpu, list(1, 1, 9 * 4096 + 5), 2, random);
  expectSorts<std::uint8_t>(Eigen::GpuDevice(&stream, 2), list(3, 1, 4100), 2, random);
  expectSorts<std::uint8_t>(small.gpu, list(5, 1, 4100), 2, random);
}

TEST_F(Sort, TakesAnyAxisLayoutAndType) {
  Random random(2);
  for (int round = 0; round < 6; ++round) {
    expectSorts<float>(gpu, randomShape<3>(random, 3000), round % 3, random);
    expectSorts<Eigen::half, Eigen::ColMajor>(gpu, randomShape<3>(random, 3000), round % 3, random);
  }
  expectSorts<std::int16_t>(gpu, list(2, 4100, 2), 1, random);
  expectSorts<Eigen::bfloat16>(gpu, list(3, 50, 2), 1, random);
  expectSorts<std::int64_t>(gpu, list(3, 50, 2), 1, random);
  expectSorts<bool>(gpu, list(3, 50, 2), 1, random);
}

// A digit that a whole line shares moves nothing, in the first pass, the last or one between. Other lines differ in it.
TEST_F(Sort, LongLinesThatShareSomeDigits) {
  const auto x = generate<std::int32_t>(list(2, 1, 4500), [](Index i) {
    const auto number = static_cast<std::int32_t>(i * 7919 % 251);
    return i < 4500 ? number << 8 : number * 0x10001 + (number % 3 << 24);
  });
  const auto order = stableOrder(x, 2, false, 4500);
  EXPECT_TRUE(gives(
      gpu, order, [](const auto& t) { return contrib::argsort(t, 2); }, x));
  EXPECT_TRUE(gives(
      gpu, inOrder(x, order, 2), [](const auto& t) { return contrib::sort(t, 2); }, x));
}

TEST_F(Sort, PutsNanLastAndKeepsTheOrderAndSignsOfZeros) {
  const auto sorted = [](const auto& x) { return contrib::sort(x, -1); };
  EXPECT_TRUE(
      gives(gpu, vectorOf<float>({-kInfinity, 1, 2, kNan}), sorted, vectorOf<float>({2, -kNan, -kInfinity, 1})));
  const auto zeros = vectorOf<float>({0.f, -0.f, 0.f, -0.f});
  EXPECT_TRUE(gives(
      gpu, vectorOf<Index>({0, 1, 2, 3}), [](const auto& x) { return contrib::argsort(x, 0); }, zeros));
  const auto result = evaluate(gpu, sorted(OnGpu(gpu, zeros).map()), list(4));
  for (Index i = 0; i < 4; ++i) EXPECT_EQ(std::signbit(result(i)), i % 2 == 1);
}

template <typename T>
void expectFirst(const Eigen::GpuDevice& gpu, const Host<T, 3>& x, Index k, Index axis, bool largest) {
  const Eigen::array<Index, 3> shape = x.dimensions();
  SCOPED_TRACE(describe(shape) + " along " + std::to_string(axis) + ", k = " + std::to_string(k));
  const auto first = [&](const auto& t) { return largest ? contrib::topK(t, k, axis) : contrib::bottomK(t, k, axis); };
  const auto order = stableOrder(x, axis, largest, k);
  OnGpu<T, 3> values(gpu, with(shape, axis, k));
  OnGpu<Index, 3> positions(gpu, with(shape, axis, k));
  contrib::tie(values.map(), positions.map()).device(gpu) = first(OnGpu(gpu, x).map());
  EXPECT_TRUE(same(positions.download(), order));
  EXPECT_TRUE(same(values.download(), inOrder(x, order, axis)));
  const auto on_cpu = onCpu(first(x));
  EXPECT_TRUE(same(generate<Index>(with(shape, axis, k), [&](Index i) { return on_cpu.data()[i].second; }), order));
}

TEST_F(Sort, TopKIsTheStartOfASortAroundEachBoundaryOfThePlan) {
  Random random(3);
  const std::pair<Index, Index> cases[] = {{5, 0},     {5, 5},     {511, 3},     {511, 9},     {512, 1},
                                           {513, 1},   {512, 64},  {512, 65},    {2049, 256},  {4200, 257},
                                           {8191, 10}, {8193, 10}, {40000, 200}, {8192, 1024}, {8200, 1025}};
  for (const auto& [length, k] : cases) {
    expectFirst(gpu, awkwardValues<float, Eigen::RowMajor>(list(length < 5000 ? 2 : 1, 1, length), random), k, 2,
                k % 2 == 0);
  }
  expectFirst(gpu, awkwardValues<float, Eigen::RowMajor>(list(2, 9000, 2), random), 7, 1, true);
  expectFirst(gpu, awkwardValues<std::int64_t, Eigen::RowMajor>(list(1, 1, 70000), random), 256, 2, false);
  expectFirst(gpu, generate<float>(list(1, 1, 4500), [](Index i) { return 2 + i % 2 * 0.5; }), 4100, 2, true);
  // Every element improves on all before it.
  const SmallGpu small(gpu);
  expectFirst(small.gpu, generate<float>(list(5, 1, 7000), [](Index i) { return i; }), 9, 2, true);
}

TEST_F(Sort, TopKPicksAFewOfShortLines) {
  Random random(4);
  const Eigen::GpuDevice one_block(&stream, 1);
  const std::pair<Index, Index> cases[] = {{1, 1}, {8, 8}, {16, 3}, {17, 8}, {129, 1}, {256, 2}, {511, 7}, {512, 8}};
  for (const auto& [length, k] : cases) {
    const auto shape = list(length < 100 ? 270 : 19, 1, length);
    expectFirst(one_block, awkwardValues<float, Eigen::RowMajor>(shape, random), k, 2, k % 2 == 0);
  }
  expectFirst(gpu, awkwardValues<float, Eigen::RowMajor>(list(2, 40, 3), random), 2, 1, true);
  expectFirst(gpu, awkwardValues<std::int64_t, Eigen::RowMajor>(list(3, 1, 256), random), 8, 2, false);
  expectFirst(gpu, filled(list(3, 1, 20), kNan), 8, 2, false);
}

TEST_F(Sort, TopKWritesTiedOutputsItselfAndInPlace) {
  const OnGpu x(gpu, tensorOf<float>(list(1, 1, 4), {3, 9, 1, 4}));
  const OnGpu<float, 3> values(gpu, list(1, 1, 4));
  const OnGpu<Index, 3> positions(gpu, list(1, 1, 4));
  const auto assignTo = [&](auto&& y) { contrib::tie(y, positions.map()).device(gpu) = contrib::topK(x.map(), 4, 2); };
  EXPECT_EQ(kernelsOf(gpu, [&] { assignTo(values.map()); }), 1U);
  EXPECT_THAT(values.values(), testing::ElementsAre(9, 4, 3, 1));
  assignTo(values.map().reverse(list(false, false, true)));
  EXPECT_THAT(values.values(), testing::ElementsAre(1, 3, 4, 9));
  assignTo(x.map());
  EXPECT_THAT(x.values(), testing::ElementsAre(9, 4, 3, 1));
  EXPECT_THAT(positions.values(), testing::ElementsAre(1, 3, 0, 2));
}

TEST_F(Sort, TopKTakesTheFirstOfEqualValuesAndSortsNoWholeLine) {
  auto x = filled(list(1, 1, 5000), -kInfinity);
  x(0, 0, 7) = 1;
  const OnGpu on_gpu(gpu, x);
  const OnGpu<contrib::Pair<float, Index>, 3> pairs(gpu, list(1, 1, 3));
  EXPECT_EQ(kernelsOf(gpu, [&] { pairs.map().device(gpu) = contrib::topK(on_gpu.map(), 3, 2); }), 1U);
  const auto found = pairs.values();
  EXPECT_THAT((std::vector{found[0].second, found[1].second, found[2].second}), testing::ElementsAre(7, 0, 1));
}

TEST_F(Sort, IsSafeInPlaceAndFusesItsOperand) {
  OnGpu x(gpu, generate<float>(list(5000), [](Index i) { return i; }));
  x.device(gpu) = contrib::sort(-x.map(), 0);
  EXPECT_TRUE(same(x.download(), generate<float>(list(5000), [](Index i) { return i - 4999; })));
  const Eigen::TensorMap<Host<float, 1>> part(x.data(), 200);
  const OnGpu<float, 1> y(gpu, list(200));
  const SmallGpu busy(gpu);  // with threads to spare, it would copy the operand for them to compare
  EXPECT_EQ(kernelsOf(gpu, [&] { y.map().device(busy.gpu) = contrib::sort(-part, 0); }), 1U);
  EXPECT_EQ(y.values().front(), 4800);
}

TEST_F(Sort, ReportsBadArgumentsAndFailedCalls) {
  const OnGpu x(gpu, filled(list(1, 1, 8200), 1.f));
  expectRefused(*this, gpu, contrib::sort(x.map(), 3), "sort names axis 3");
  expectRefused(*this, gpu, contrib::argsort(x.map(), -4), "argsort names axis -4");
  expectRefused(*this, gpu, contrib::topK(x.map(), 2, 1),
                "topK asks for 2 elements along axis 1 of the shape (1, 1, 8200)");
  expectRefused(*this, gpu, contrib::bottomK(x.map(), -1, 2), "bottomK asks for -1");
  expectRefused(*this, gpu, contrib::quantile(x.map(), 50, 2), "a fraction from 0 to 1, not 50");
  EXPECT_EQ(onCpu(contrib::sort(mapOf(filled(list(1, 1, 2), 1.f)), 3)).size(), 0);
  EXPECT_FALSE(takeReports().empty());

  const OnGpu<contrib::Pair<float, Index>, 3> pairs(gpu, list(1, 1, 3));
  expectEachFailureIsReported(*this, [&] { pairs.map().device(gpu) = contrib::topK(x.map(), 3, 2); });
  const OnGpu bytes(gpu, filled<std::uint8_t>(list(1, 1, 4097), 1));
  const OnGpu<Index, 3> order(gpu, list(1, 1, 4097));
  expectEachFailureIsReported(*this, [&] { order.map().device(gpu) = contrib::argsort(bytes.map(), 2); });
}

TEST_F(Sort, TakeAlongAxisRepeatsEitherOperandAndChecksItsIndices) {
  Random random(4);
  const auto x = awkwardValues<float, Eigen::RowMajor>(list(4, 9, 5), random);
  for (const Index axis : {0, 1, 2}) {
    const auto order = stableOrder(x, axis, false, 3);
    EXPECT_TRUE(gives(
        gpu, inOrder(x, order, axis), [&](const auto& t, const auto& i) { return contrib::takeAlongAxis(t, i, axis); },
        x, order));
  }
  const auto take = [](const auto& t, const auto& i) { return contrib::takeAlongAxis(t, i, -1); };
  const auto lines = tensorOf<float>(list(1, 2, 3), {1, 2, 3, 4, 5, 6});
  EXPECT_TRUE(
      gives(gpu, tensorOf<float>(list(2, 2, 1), {3, 6, 1, 4}), take, lines, tensorOf<Index>(list(2, 1, 1), {2, 0})));
  EXPECT_TRUE(gives(gpu, tensorOf<float>(list(1, 2, 1), {0, 4}), take, lines, tensorOf<Index>(list(1, 2, 1), {3, 0})));
  const auto reports = takeReports();
  ASSERT_EQ(reports.size(), 2U);
  for (const GpuError& report : reports) EXPECT_EQ(valuesOf(report), "index = 3, extent = 3");
  expectRefused(*this, gpu, take(OnGpu(gpu, lines).map(), OnGpu<Index, 3>(gpu, list(1, 3, 1)).map()),
                "which differ beside axis 2");
}

TEST_F(Sort, MoreThanTwoToThe31Elements) {
  if (!isLargeGpu(*this)) GTEST_SKIP() << "needs a large GPU";
  const Index n = (Index{1} << 31) + 4099;
  OnGpu<std::uint8_t, 1> x(gpu, list(n));
  x.device(gpu) = x.constant(7);
  gpu.memset(x.data() + n - 2, 9, 1);
  gpu.memset(x.data() + n - 1, 3, 1);
  const auto order = contrib::argsort(x.map(), 0);
  EXPECT_TRUE(same(evaluate(gpu, order.stride(list(n - 1)), list(2)), vectorOf<Index>({n - 1, n - 2})));
  const auto top = evaluate(gpu, contrib::topK(x.map(), 2, 0), list(2));
  EXPECT_THAT((std::vector{top(0).second, top(1).second}), testing::ElementsAre(n - 2, 0));
}

TEST_F(Reference, OfSorts) {
  // [sort]
  const Tensor<2, Index> order(gpu, contrib::argsort(x, 0));  // {1, 0}, {0, 1}
  y = contrib::takeAlongAxis(x, order, 0);                    // {0, 4}, {3, 12}, which is sort(x, 0)
  x = contrib::sort(x, 1, contrib::Descending);               // {4, 3}, {12, 0}
  // [sort]
  expect(order, {1, 0, 0, 1}), expect(y, {0, 4, 3, 12}), expect(x, {4, 3, 12, 0});
  x.setValues({{3, 4}, {0, 12}});
  // [topK]
  Tensor<2> largest(gpu, 2, 1), smallest(gpu, 2, 1);
  Tensor<2, Index> at(gpu, 2, 1);
  contrib::tie(smallest, at).device(gpu) = contrib::bottomK(x, 1, 1);  // {3}, {0} and {0}, {0}
  contrib::tie(largest, at).device(gpu) = contrib::topK(x, 1, 1);      // {4}, {12} and {1}, {1}
  // [topK]
  expect(smallest, {3, 0}), expect(largest, {4, 12}), expect(at, {1, 1});
  // [quantile]
  a = contrib::median(x, 1);          // 3.5, 6
  b = contrib::quantile(x, 0.25, 1);  // 3.25, 3
  // [quantile]
  expect(a, {3.5, 6}), expect(b, {3.25, 3});
}

}  // namespace
}  // namespace test
