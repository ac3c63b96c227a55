// The plans for tensors that lie in the cache.
#include <test/support/Operations.h>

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
