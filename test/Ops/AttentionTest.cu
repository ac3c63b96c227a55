#include <test/support/Operations.h>

namespace test {
namespace {

using Attention = GpuTest;

template <typename T, int Layout>
Host<T, 4, Layout> attentionByDefinition(const Host<T, 4, Layout>& q, const Host<T, 4, Layout>& k,
                                         const Host<T, 4, Layout>& v, const Host<float, 2, Layout>& mask,
                                         const contrib::AttentionOptions& options) {
  const Index queries = q.dimension(2), keys = k.dimension(2), depth = q.dimension(3);
  Host<T, 4, Layout> result(q.dimension(0), q.dimension(1), queries, v.dimension(3));
  forEachElement(list(q.dimension(0), q.dimension(1), queries), [&](const auto& at) {
    const Index b = at[0], h = at[1] % k.dimension(1), i = at[2];
    std::vector<double> weights(keys);
    for (Index j = 0; j < keys && (!options.causal || keys - j >= queries - i); ++j) {
      double product = 0;
      for (Index d = 0; d < depth; ++d)
        product += static_cast<double>(q(b, at[1], i, d)) * static_cast<double>(k(b, h, j, d));
      weights[j] = std::exp(product * options.scale.value_or(1 / std::sqrt(depth)) + mask(i, j));
    }
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (Index d = 0; d < v.dimension(3); ++d) {
      double sum = 0;
      for (Index j = 0; j < keys && total != 0; ++j) sum += weights[j] / total * static_cast<double>(v(b, h, j, d));
      result(b, at[1], i, d) = static_cast<T>(sum);
    }
  });
  return result;
}

// `sizes` are those of the heads of the keys, the queries, the keys, the depth and that of the values.
template <typename T, int Layout = Eigen::RowMajor>
void expectAttends(const Eigen::GpuDevice& gpu, double tolerance, const Eigen::array<Index, 5>& sizes,
                   const contrib::AttentionOptions& options, int offset = 1) {
  SCOPED_TRACE(describe(sizes) + (options.causal ? ", causal" : ""));
  const Index batch = sizes[1] * sizes[2] < 500 ? 2 : 1;
  const auto q = randomWhole<T, Layout>(list(batch, batch, sizes[1], sizes[3]), -2, 2, 1);
  const auto k = randomWhole<T, Layout>(list(batch, sizes[0], sizes[2], sizes[3]), -2, 2, 2);
  const auto v = randomWhole<T, Layout>(list(batch, sizes[0], sizes[2], sizes[4]), -9, 9, 3);
  const auto draws = randomWhole<float, Layout>(list(sizes[1], sizes[2]), -3, 3, 4);
  const auto mask = generate<float, Layout>(
      list(sizes[1], sizes[2]), [&](Index i) { return draws.data()[i] < -1 ? -kInfinity : draws.data()[i]; });
  const auto attend = [&](const auto&... each) { return contrib::attention(each..., options); };
  EXPECT_TRUE(
      givesWithin(tolerance, gpu, offset, attentionByDefinition(q, k, v, mask, options), attend, q, k, v, mask));
  if constexpr (std::is_same_v<T, float> || std::is_same_v<T, Eigen::half>) {
    EXPECT_TRUE(givesWithin(tolerance, gpu, 0,
                            attentionByDefinition(q, k, v, filled<float, Layout>(list(sizes[1], sizes[2]), 0), options),
                            attend, q, k, v));
  }
}

TEST_F(Attention, AgreesWithItsDefinitionAroundEachBoundaryOfATile) {
  expectAttends<float>(gpu, 1e-5, list(2, 5, 7, 3, 4), {});
  expectAttends<float>(gpu, 1e-5, list(1, 7, 4, 17, 65), {true, 0.3});
  expectAttends<float>(gpu, 1e-5, list(1, 65, 130, 4, 2), {true});
  expectAttends<float>(gpu, 1e-5, list(1, 64, 64, 16, 1), {});
  expectAttends<float>(gpu, 1e-5, list(2, 5, 0, 4, 2), {});
  expectAttends<float, Eigen::ColMajor>(gpu, 1e-5, list(2, 6, 18, 5, 4), {true});
  expectAttends<double>(gpu, 1e-13, list(1, 33, 40, 3, 33), {true});
  expectAttends<Eigen::half>(gpu, 1e-3, list(1, 5, 100, 4, 129), {false, -1});
}

TEST_F(Attention, AgreesWithItsDefinitionForAFewQueries) {
  expectAttends<float>(gpu, 1e-5, list(2, 1, 70, 8, 12), {}, 0);
  expectAttends<float>(gpu, 1e-5, list(1, 4, 2, 3, 1), {true});
  expectAttends<float>(gpu, 1e-5, list(2, 3, 0, 4, 2), {});
  expectAttends<float>(gpu, 1e-5, list(1, 2, 260, 128, 5), {true});  // in splits
  expectAttends<float>(gpu, 1e-5, list(1, 1, 530, 65, 128), {});
  expectAttends<float, Eigen::ColMajor>(gpu, 1e-5, list(2, 3, 18, 5, 4), {true});
  expectAttends<double>(gpu, 1e-13, list(1, 2, 40, 3, 9), {true});
  expectAttends<Eigen::half>(gpu, 1e-3, list(2, 1, 40, 24, 8), {false, -1}, 0);
  expectAttends<Eigen::half>(gpu, 1e-3, list(2, 3, 20, 8, 8), {false, -1});
}

// The weights are rounded to the type, which moves a result by its epsilon times the largest value.
TEST_F(Attention, AgreesWithItsDefinitionOnTensorCores) {
  using Eigen::half;
  expectAttends<half>(gpu, 5e-3, list(1, 66, 129, 64, 56), {true}, 0);
  expectAttends<half>(gpu, 5e-3, list(1, 5, 200, 24, 40), {true}, 0);  // whole tiles that hide nothing
  expectAttends<half>(gpu, 5e-3, list(1, 17, 64, 65, 128), {false, -0.2});
  expectAttends<half>(gpu, 5e-3, list(1, 70, 9, 5, 3), {true});
  expectAttends<half>(gpu, 5e-3, list(1, 5, 0, 8, 8), {});
  expectAttends<Eigen::bfloat16, Eigen::ColMajor>(gpu, 4e-2, list(2, 5, 18, 16, 9), {true});
  if (kEmulated) return;
  for (const Index depth : {32, 64, 80, 128}) {
    for (const bool causal : {false, true})
      expectAttends<half>(gpu, 5e-3, list(1, 200, 333, depth, depth), {causal}, 0);
  }
}

// A GPU of one multiprocessor gives cuDNN work of this size, where that is installed.
TEST_F(Attention, LargeWorkAgreesWithTheCpuInAnyLayout) {
  using Eigen::half;
  const SmallGpu small(gpu, 1);
  const auto shape = kEmulated ? list(1, 2, 9, 8) : list(2, 2, 192, 32), swap = list(0, 2, 1, 3);
  const auto x = randomWhole<half>(shape, -2, 2, 1), y = randomWhole<half>(shape, -1, 1, 2);
  auto v = randomWhole<half>(shape, -9, 9, 3);
  for (const bool causal : {false, true}) {
    SCOPED_TRACE(causal ? "causal" : "not causal");
    if (causal) v(0, 1, shape[2] - 2, 3) = half(kNan), v(0, 0, 7, 5) = half(kInfinity);
    const auto attend = [&](const auto&... each) { return contrib::attention(each..., {causal}); };
    for (const int offset : {0, 1}) EXPECT_TRUE(matchesCpuWithin(5e-3, small.gpu, offset, attend, x, y, v));
    const auto side_by_side = [&](const auto&... each) {
      return attend(each.shuffle(swap)...).shuffle(swap) * half(1);
    };
    EXPECT_TRUE(matchesCpuWithin(5e-3, small.gpu, 0, side_by_side, onCpu(x.shuffle(swap)), onCpu(y.shuffle(swap)),
                                 onCpu(v.shuffle(swap))));
    // Fewer or more queries than keys, a head of keys for all, and a value of another depth.
    const auto part = [&](const auto& t, Index heads, Index length, Index depth) {
      return onCpu(t.slice(list(0, 0, 0, 0), list(shape[0], heads, length, depth)));
    };
    const Index heads = shape[1], length = shape[2], depth = shape[3], fewer = length * 3 / 4 + 1;
    EXPECT_TRUE(matchesCpuWithin(5e-3, small.gpu, 0, attend, part(x, heads, fewer, depth), y, v));
    EXPECT_TRUE(matchesCpuWithin(5e-3, small.gpu, 0, attend, x, part(y, 1, fewer, depth), part(v, 1, fewer, depth)));
    EXPECT_TRUE(
        matchesCpuWithin(5e-3, small.gpu, 0, attend, x, part(y, 1, length, depth), part(v, 1, length, depth * 3 / 4)));
  }
  const auto attend = [](const auto&... each) { return contrib::attention(each..., {true}); };
  const auto narrow = randomWhole<Eigen::bfloat16, Eigen::RowMajor>(shape, -2, 2, 4);
  EXPECT_TRUE(matchesCpuWithin(4e-2, small.gpu, 0, attend, narrow, narrow, narrow));
  const auto at = [&](int offset) {
    const OnGpu t(gpu, x, offset);
    return evaluate(small.gpu, attend(t.map(), t.map(), t.map()), shape, offset);
  };
  EXPECT_TRUE(same(at(0), at(3)));
}

// Scores of 2e10 are thousands apart as floats, so a rounded product with the scale must not be what is taken off them.
TEST_F(Attention, OnTensorCoresHugeScoresPickTheLargest) {
  using Eigen::half;
  for (const Index length : {5, kEmulated ? 6 : 512}) {
    const auto shape = list(1, 1, length, 8);
    const auto q = generate<half>(shape, [](Index i) { return 60000 - i / 8 * 74; });
    const auto k = generate<half>(shape, [](Index i) { return i / 8 == 1 ? 50000 : 30000; });
    const auto v = generate<half>(shape, [](Index i) { return i / 8; });
    const auto attend = [](const auto&... each) { return contrib::attention(each...); };
    EXPECT_TRUE(gives(SmallGpu(gpu, 1).gpu, filled(shape, half(1)), attend, q, k, v));
  }
}

// The first nine queries do not see the NaN, and only the first does not see the infinity.
TEST_F(Attention, OnTensorCoresAHiddenValueHasNoEffect) {
  using Eigen::half;
  const auto q = randomWhole<half>(list(1, 1, 20, 8), -2, 2, 1), k = randomWhole<half>(list(1, 1, 20, 8), -1, 1, 2);
  auto v = randomWhole<half>(list(1, 1, 20, 24), -9, 9, 3);
  const auto causal = [](const auto&... each) { return contrib::attention(each..., {true}); };
  auto expected = attentionByDefinition(q, k, v, filled(list(20, 20), 0.f), {true});
  v(0, 0, 9, 21) = half(kNan), v(0, 0, 1, 2) = half(kInfinity);
  for (Index query = 1; query < 20; ++query) {
    expected(0, 0, query, 2) = half(kInfinity);
    if (query >= 9) expected(0, 0, query, 21) = half(kNan);
  }
  EXPECT_TRUE(givesWithin(5e-3, gpu, 0, expected, causal, q, k, v));
}

TEST_F(Attention, HasTheSameBitsAtAnyAlignment) {
  const auto attend = [](const auto& x) { return contrib::attention(x, x, x); };
  for (const Index length : {3, 9, kEmulated ? 1 : 300}) {
    const auto shape = list(1, 2, length, 8);
    expectSameBits(*this, attend, generate<Eigen::half>(shape, [](Index i) { return std::sin(i); }), shape);
  }
}

TEST_F(Attention, TheLastQuerySeesTheLastKeyAndHiddenKeysHaveNoEffect) {
  const auto column = [](const std::vector<float>& values) {
    return tensorOf<float>(list(1, 1, values.size(), 1), values);
  };
  const auto causal = [](const auto&... each) { return contrib::attention(each..., {true}); };
  const auto plain = [](const auto&... each) { return contrib::attention(each...); };
  EXPECT_TRUE(gives(gpu, column({4}), causal, column({0}), column({1, 1}), column({2, 6})));
  EXPECT_TRUE(gives(gpu, column({2, kNan}), causal, column({0, 0}), column({1, kNan}), column({2, kNan})));
  const auto mask = tensorOf<float>(list(2, 2), {-kInfinity, -kInfinity, 0, -kInfinity});
  EXPECT_TRUE(gives(gpu, column({0, 2}), plain, column({1, 1}), column({1, kNan}), column({2, kInfinity}), mask));
  EXPECT_TRUE(gives(gpu, column({6}), plain, column({1000}), column({1, 2}), column({2, 6})));
}

TEST_F(Attention, ReadsViewsWhereTheyLieAndStoresNoScores) {
  const auto packed = randomWhole<float>(list(1, 6, 3, 2, 4), -2, 2, 1);  // batch, length, q k v, heads, depth
  const auto attend = [](const auto& t) {
    const auto part = [&](Index which) { return t.chip(which, 2).shuffle(list(0, 2, 1, 3)); };
    return contrib::attention(part(0), part(1), part(2), {true});
  };
  const OnGpu on_gpu(gpu, packed);
  const OnGpu<float, 4> y(gpu, list(1, 2, 6, 4));
  EXPECT_EQ(kernelsOf(gpu, [&] { y.map().device(gpu) = attend(on_gpu.map()); }), 1U);
  EXPECT_TRUE(same(y.download(), onCpu(attend(packed)), 1e-5));
}

TEST_F(Attention, WritesItsHeadsSideBySideForAProduct) {
  const auto x = randomWhole<float>(list(2, 3, 6, 4), -2, 2, 1);
  const auto w = randomWhole<float>(list(12, 5), -2, 2, 2);
  const OnGpu on_gpu(gpu, x);
  const OnGpu weights(gpu, w);
  const OnGpu<float, 2> y(gpu, list(12, 5));
  const auto kernelsFor = [&](const Eigen::array<Index, 4>& order) {
    const auto project = [&](const auto& t, const auto& u) {
      return contrib::matmul(contrib::attention(t, t, t).shuffle(order).reshape(list(12, 12)), u);
    };
    const std::size_t kernels = kernelsOf(gpu, [&] { y.map().device(gpu) = project(on_gpu.map(), weights.map()); });
    EXPECT_TRUE(same(y.download(), onCpu(project(x, w)), 1e-5)) << describe(order);
    return kernels;
  };
  const std::size_t unshuffled = kernelsFor(list(0, 1, 2, 3));
  EXPECT_EQ(kernelsFor(list(0, 2, 1, 3)), unshuffled);
  EXPECT_EQ(kernelsFor(list(2, 0, 1, 3)), unshuffled);
  EXPECT_GT(kernelsFor(list(3, 1, 0, 2)), unshuffled);
}

TEST_F(Attention, ReportsBadShapesAndFailedCalls) {
  const OnGpu q(gpu, filled(list(1, 2, 3, 4), 1.f));
  const auto ofShape = [&](auto... extents) {
    return Eigen::TensorMap<Host<float, sizeof...(extents)>>(q.data(), extents...);
  };
  expectRefused(*this, gpu, contrib::attention(q.map(), ofShape(1, 3, 1, 4), ofShape(1, 3, 1, 4)),
                "their batch or their heads");
  expectRefused(*this, gpu, contrib::attention(q.map(), ofShape(1, 2, 3, 2), q.map()), "the first two differ in depth");
  expectRefused(*this, gpu, contrib::attention(q.map(), q.map(), ofShape(1, 2, 2, 4)), "the last two differ in length");
  expectRefused(*this, gpu, contrib::attention(q.map(), q.map(), q.map(), ofShape(3, 2)),
                "a mask of shape (3, 2) for scores of shape (1, 2, 3, 3)");
  const OnGpu<float, 4> y(gpu, list(1, 2, 3, 4));
  expectEachFailureIsReported(*this, [&] { y.map().device(gpu) = contrib::attention(q.map(), q.map(), q.map()); });
  const OnGpu<float, 4> one(gpu, list(1, 1, 1, 65));
  const OnGpu many(gpu, filled(list(1, 1, 256, 65), 1.f));
  const auto in_splits = [&] { one.map().device(gpu) = contrib::attention(one.map(), many.map(), many.map()); };
  expectEachFailureIsReported(*this, in_splits);
}

TEST_F(Reference, OfAttention) {
  // [attention]
  const Tensor<4> tokens(gpu, x.reshape({1, 1, 2, 2}));
  contrib::AttentionOptions options;
  options.causal = true;
  options.scale = 0;  // so that each query takes the mean of what it sees
  const Tensor<4> means(gpu, contrib::attention(tokens, tokens, tokens, options));  // {3, 4}, {1.5, 8}
  y.setValues({{0, 0}, {0, -INFINITY}});
  const Tensor<4> masked(gpu, contrib::attention(tokens, tokens, tokens, y, options));  // {3, 4}, {3, 4}
  // [attention]
  expect(means, {3, 4, 1.5, 8}), expect(masked, {3, 4, 3, 4});
}

}  // namespace
}  // namespace test
