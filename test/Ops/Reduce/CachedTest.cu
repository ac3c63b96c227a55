// The plans for tensors that lie in the cache.
#include <test/support/Operations.h>
#include <test/support/SmallGpu.h>

namespace test {
namespace {

using Cached = GpuTest;

// Tiles of each width, with and without splits, whole batches and ragged ends.
TEST_F(Cached, ColumnsAgreeWithTheCpuAndRepeatAtAnyAlignment) {
  for (const auto& shape : {list(1, 70, 3), list(1, 257, 10), list(3, 197, 36), list(1, 1030, 65), list(2, 65, 600),
                            list(1, 20011, 5), list(1, 9001, 12)}) {
    SCOPED_TRACE(describe(shape));
    const auto x = randomWhole<float>(shape, -50, 50, 1);
    const auto spread = [](const auto& t) { return contrib::variance(t, list(1)); };
    const auto exact = onCpu(x.cast<double>());
    const auto mean = onCpu(exact.mean(list(1)));
    const auto variance = onCpu((exact.square().mean(list(1)) - mean.square()).cast<float>());
    EXPECT_TRUE(matchesCpu(
        gpu, 1, [](const auto& t) { return t.sum(list(1)); }, x));
    EXPECT_TRUE(same(evaluate(gpu, spread(OnGpu(gpu, x).map()), list(shape[0], shape[2])), variance, 1e-5));
    const auto first_largest = generate<Index>(list(shape[0], shape[2]), [&](Index i) {
      Index best = 0;
      for (Index row = 1; row < shape[1]; ++row)
        best = x(i / shape[2], row, i % shape[2]) > x(i / shape[2], best, i % shape[2]) ? row : best;
      return best;
    });
    EXPECT_TRUE(same(evaluate(gpu, OnGpu(gpu, x).map().argmax(1), list(shape[0], shape[2])), first_largest));
    expectSameBits(*this, spread, x, list(shape[0], shape[2]));
  }
}

// With lanes in a warp, in a block, in a cluster and in more blocks than one holds.
TEST_F(Cached, RowsAgreeWithTheCpuAndRepeatAtAnyAlignment) {
  const Index size = Index{5} * gpu.getNumGpuMultiProcessors() * gpu.maxGpuThreadsPerMultiProcessor();  // not small
  for (const Index length : {Index{25}, Index{100}, Index{1001}, size / 40 + 1, size}) {
    const auto shape = list(size / length + 1, length);
    SCOPED_TRACE(describe(shape));
    const auto sums = [](const auto& t) { return t.sum(list(1)); };
    EXPECT_TRUE(matchesCpu(gpu, 1, sums, randomWhole<float>(shape, -9, 9, 1)));
    expectSameBits(*this, sums, generate<float>(shape, [](Index i) { return 1.f / static_cast<float>(i % 97 + 1); }),
                   list(shape[0]));
  }
}

TEST_F(Cached, ShortRowsAndThinColumns) {
  const Index size = Index{5} * gpu.getNumGpuMultiProcessors() * gpu.maxGpuThreadsPerMultiProcessor();  // not small
  for (const auto& [rows, columns] : {std::pair{20, 1},
                                      {32, 1},
                                      {80, 1},
                                      {2, 1000},
                                      {3, 8},
                                      {5, 44},
                                      {32, 12},
                                      {3, 1},
                                      {17, 1},
                                      {2, 1001},
                                      {12, 3},
                                      {13, 5}}) {
    const auto shape = list(size / rows / columns + 1, rows, columns);
    SCOPED_TRACE(describe(shape));
    const auto sums = [](const auto& t) { return t.sum(list(1)); };
    EXPECT_TRUE(matchesCpu(gpu, rows % 2, sums, randomWhole<float>(shape, -9, 9, 1)));
    expectSameBits(*this, sums, generate<float>(shape, [](Index i) { return 1.f / static_cast<float>(i % 97 + 1); }),
                   list(shape[0], shape[2]));
  }
}

// With one lane, part of a warp and several blocks, and with whole and ragged batches.
TEST_F(Cached, RowsOfWholePacketsAgreeWithTheCpuAndRepeatAtAnyAlignment) {
  const Index size = Index{5} * gpu.getNumGpuMultiProcessors() * gpu.maxGpuThreadsPerMultiProcessor();  // not small
  for (const Index length : {Index{8}, Index{16}, Index{36}, Index{200}, Index{1032}, size / 256 * 8, size}) {
    const auto shape = list(size / length + 1, length);
    SCOPED_TRACE(describe(shape));
    const auto x = randomWhole<float>(shape, -4, 4, 1), y = randomWhole<float>(shape, -1, 1, 2);
    const auto products = [](const auto& a, const auto& b) { return (a * b).sum(list(1)); };
    const auto largest = [](const auto& t) { return t.maximum(list(1)); };
    const auto means = [](const auto& t) { return t.mean(list(1)); };
    for (const int offset : {0, 1}) {
      EXPECT_TRUE(matchesCpu(gpu, offset, products, x, y));
      EXPECT_TRUE(matchesCpu(gpu, offset, largest, randomWhole<Eigen::half>(shape, -2000, 2000, 3)));
    }
    expectSameBits(*this, means, generate<float>(shape, [](Index i) { return 1.f / static_cast<float>(i % 97 + 1); }),
                   list(shape[0]));
  }
}

// A lane has one batch, two, or several with a ragged end. One misaligned array takes both to the general loop.
TEST_F(Cached, AlignedBatchesGiveTheBitsOfTheGeneralLoop) {
  const Index size = Index{5} * gpu.getNumGpuMultiProcessors() * gpu.maxGpuThreadsPerMultiProcessor();  // not small
  for (const auto& [rows, columns] :
       {std::pair{8, 1}, {200, 1}, {772, 1}, {5000, 1}, {49, 64}, {197, 36}, {1030, 8}, {9001, 12}}) {
    const auto shape = list(size / rows / columns + 1, rows, columns);
    SCOPED_TRACE(describe(shape));
    const auto x = generate<float>(shape, [](Index i) { return 1.f / static_cast<float>(i % 97 + 1); });
    const auto y = generate<float>(shape, [](Index i) { return 3.f / static_cast<float>(i % 89 + 7); });
    const OnGpu a(gpu, x), b(gpu, y), shifted_a(gpu, x, 1), shifted_b(gpu, y, 2);
    const auto check = [&](const auto& build) {
      const auto kept = list(shape[0], shape[2]);
      const auto aligned = evaluate(gpu, build(a.map(), b.map()), kept);
      EXPECT_TRUE(same(aligned, onCpu(build(x.cast<double>(), y.cast<double>()).template cast<float>()), 1e-5));
      EXPECT_TRUE(same(evaluate(gpu, build(shifted_a.map(), b.map()), kept), aligned));
      EXPECT_TRUE(same(evaluate(gpu, build(a.map(), shifted_b.map()), kept), aligned));
    };
    check([](const auto& u, const auto& v) { return (u * v).mean(list(1)); });
    check([](const auto& u, const auto& v) { return (u * v + v.square()).sum(list(1)); });
  }
}

// Many rows of up to a thousand floats take a warp each, in the cache and beyond it.
TEST_F(Cached, FusedRowsInWarpsAgreeWithTheCpuAndRepeatAtAnyAlignment) {
  const SmallGpu without_cache(gpu);
  const auto shifted = [](const auto& a, const auto& b) {
    const auto gap = a - contrib::spread(a.maximum(list(1)));
    return b + gap - contrib::spread(gap.sum(list(1)));
  };
  const auto centred = [](const auto& t) { return t - contrib::spread(t.mean(list(1))); };
  for (const Index length : {516, 768, 1000, 1024}) {
    const auto shape = list(Index{12} * gpu.getNumGpuMultiProcessors() + 1, length);
    SCOPED_TRACE(describe(shape));
    const auto x = randomWhole<float>(shape, -99, 99, 1), y = randomWhole<float>(shape, -99, 99, 2);
    EXPECT_TRUE(matchesCpu(gpu, 0, shifted, x, y));
    EXPECT_TRUE(matchesCpu(without_cache.gpu, 1, shifted, x, y));
    expectSameBits(*this, centred, generate<float>(shape, [](Index i) { return std::sin(i); }), shape);
  }
}

// Parts of one type that differ must not share their registers.
TEST_F(Cached, FusedRowsKeepOnlyPartsThatAreEqual) {
  using contrib::spread;
  for (const Index length : {6, 40, 197, 2052}) {
    const auto shape = list(9, length);
    SCOPED_TRACE(describe(shape));
    const auto x = randomWhole<float>(shape, -99, 99, 1), y = randomWhole<float>(shape, -99, 99, 2);
    const auto with_residual = [](const auto& a, const auto& b) { return b + (a - spread(a.maximum(list(1)))); };
    const auto two_tensors = [](const auto& a, const auto& b) {
      return spread(a.sum(list(1))) - spread(b.sum(list(1)));
    };
    const auto two_scales = [](const auto& a, const auto& /*b*/) {
      const auto top = spread(a.maximum(list(1)));
      return (a - top) * 2.f + spread(((a - top) * 4.f).minimum(list(1)));
    };
    const auto two_centred = [](const auto& a, const auto& b) {
      const auto top = spread(a.maximum(list(1)));
      return (b - top) * spread((a - top).abs().maximum(list(1)));
    };
    EXPECT_TRUE(matchesCpu(gpu, 0, two_centred, x, y));
    EXPECT_TRUE(matchesCpu(gpu, 0, with_residual, x, y));
    EXPECT_TRUE(matchesCpu(gpu, 1, two_tensors, x, y));
    EXPECT_TRUE(matchesCpu(gpu, 0, two_scales, x, y));
  }
}

// A thread past the end of a row repeats an element, and a side of a select() is computed only where it is taken.
TEST_F(Cached, FusedRowsComputeNothingThatWouldAssert) {
  for (const Index length : {5, 36, 197}) {
    const auto x = generate<int>(list(7, length), [](Index i) { return 1 + i % 5; });
    const auto quotients = [](const auto& a) {
      const auto gap = a - contrib::spread((a.constant(60) / a).minimum(list(1))) / a.constant(4);
      return (gap != 0).select(a.constant(100) / gap, a);
    };
    EXPECT_TRUE(matchesCpu(gpu, 0, quotients, x)) << length;
  }
}

TEST_F(Cached, FusedRowsRepeatAtAnyAlignment) {
  const auto normalised = [](const auto& t) {
    const auto centred = t - contrib::spread(t.mean(list(1)));
    return centred * contrib::spread((centred.square().mean(list(1)) * contrib::variance(t, 1)).rsqrt());
  };
  for (const Index length : {12, 197, 768}) {
    const auto shape = list(5, length);
    expectSameBits(*this, normalised, generate<float>(shape, [](Index i) { return std::sin(i); }), shape);
  }
}

TEST_F(Cached, FusedRowsFindTheFirstOfEqualElements) {
  for (const Index length : {3, 39, 64, 1001}) {
    const auto shape = list(40, length);
    const auto x = randomWhole<float>(shape, 0, 3, 1);
    const auto expected = generate<Index>(shape, [&](Index i) {
      const float* row = x.data() + i / length * length;
      return std::max_element(row, row + length) - row;
    });
    const OnGpu on_gpu(gpu, x);
    EXPECT_TRUE(
        same(evaluate(gpu, on_gpu.map().argmax(1).reshape(list(40, 1)).broadcast(list(1, length)), shape), expected))
        << length;
  }
}

}  // namespace
}  // namespace test
