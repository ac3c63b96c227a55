#include <test/support/Tensors.h>

namespace test {
namespace {

using UserReducer = GpuTest;

// reduce() cannot join two of its results, and it has no default constructor.
struct OffsetSumOfSquares {
  explicit OffsetSumOfSquares(int by) : offset(by) {}
  __host__ __device__ int initialize() const { return 0; }
  __host__ __device__ void reduce(int value, int* sum) const { *sum += value * value; }
  __host__ __device__ int finalize(int sum) const { return sum + offset; }
  int offset;
};

// Keeps state in itself, and depends on the order.
struct WeightedByPlace {
  __host__ __device__ int initialize() const { return 0; }
  __host__ __device__ void reduce(int value, int* sum) { *sum += value * (++seen % 7); }
  __host__ __device__ int finalize(int sum) const { return sum - seen; }
  int seen = 0;
};

struct Range {
  struct Bounds {
    int low, high;
  };
  __host__ __device__ Bounds initialize() const { return {1000000, -1000000}; }
  __host__ __device__ void reduce(int value, Bounds* bounds) const { combine({value, value}, bounds); }
  __host__ __device__ void combine(const Bounds& other, Bounds* bounds) const {
    *bounds = {other.low < bounds->low ? other.low : bounds->low,
               other.high > bounds->high ? other.high : bounds->high};
  }
  __host__ __device__ int finalize(const Bounds& bounds) const { return bounds.high - bounds.low; }
};

// Between them these reach every strategy, over each axis.
const Eigen::array<Index, 3> kShapes[] = {list(3, 5, 7), list(2, 3001, 3), list(3, 2, 9001), list(70, 41, 1)};

TEST_F(UserReducer, WithoutCombineGivesTheCpusResult) {
  for (const auto& shape : kShapes) {
    const auto x = randomWhole<int>(shape, -9, 9, 1);
    EXPECT_TRUE(matchesCpu(
        gpu, 1, [](const auto& t) { return t.reduce(list(0, 2), OffsetSumOfSquares(5)); }, x));
    for (const Index axis : {0, 1, 2}) {
      EXPECT_TRUE(matchesCpu(
          gpu, 1, [&](const auto& t) { return t.reduce(list(axis), WeightedByPlace()); }, x));
    }
  }
}

TEST_F(UserReducer, WithCombineMayHaveItsOwnAccumulator) {
  for (const auto& shape : kShapes) {
    const auto host = randomWhole<int>(shape, -20000, 20000, 1);
    const OnGpu x(gpu, host);
    for (const Index axis : {0, 1, 2}) {
      const auto expected = onCpu(host.maximum(list(axis)) - host.minimum(list(axis)));
      EXPECT_TRUE(same(evaluate(gpu, x.reduce(list(axis), Range()), expected.dimensions()), expected));
    }
  }
}

}  // namespace
}  // namespace test
