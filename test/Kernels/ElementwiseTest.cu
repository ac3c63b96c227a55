#include <test/support/Tensors.h>

namespace test {
namespace {

using Elementwise = GpuTest;

template <typename T>
void expectRightAtEveryAlignment(const Eigen::GpuDevice& gpu) {
  for (const Index size : {0, 1, 15, 16, 49, 4099}) {
    const auto a = randomWhole<T>(list(size), 0, 10, 1);
    const auto b = randomWhole<T>(list(size), 0, 10, 2);
    const auto expected = onCpu(a * b + a);
    for (int offset = 0; offset < static_cast<int>(16 / alignof(T)); ++offset) {
      const OnGpu x(gpu, a, offset);
      const OnGpu y(gpu, b, 3 * offset / 2);
      ASSERT_TRUE(same(evaluate(gpu, x * y + x, list(size), offset % 3), expected)) << size << " at " << offset;
    }
  }
}

TEST_F(Elementwise, IsRightAtEveryAlignmentOfEveryWidth) {
  expectRightAtEveryAlignment<std::uint8_t>(gpu);
  expectRightAtEveryAlignment<Eigen::half>(gpu);
  expectRightAtEveryAlignment<Eigen::bfloat16>(gpu);
  expectRightAtEveryAlignment<float>(gpu);
  expectRightAtEveryAlignment<std::int64_t>(gpu);
  expectRightAtEveryAlignment<std::complex<float>>(gpu);
  expectRightAtEveryAlignment<std::complex<double>>(gpu);
}

TEST_F(Elementwise, BroadcastsARowThatIsTooLongForTheCache) {
  const Index columns = Eigen::internal::gpu::ElementwisePolicy::kCachedRepeatBytes / sizeof(double) + 1001;
  const auto row = generate<double>(list(1, columns), [](Index i) { return i; });
  EXPECT_TRUE(same(evaluate(gpu, -OnGpu(gpu, row).broadcast(list(3, 1)), list(3, columns), 1),
                   generate<double>(list(3, columns), [&](Index i) { return -static_cast<double>(i % columns); })));
}

TEST_F(Elementwise, MixesTypesThroughCastAndSelect) {
  const auto bytes = randomWhole<std::int8_t>(list(3, 1001), -100, 100, 1);
  const auto reals = generate<double>(list(3, 1001), [](Index i) { return static_cast<double>(i) / 7; });
  const auto mix = [](const auto& b, const auto& r) {
    return (b > std::int8_t{0})
        .select(b.template cast<float>(), r.template cast<float>())
        .template cast<Eigen::bfloat16>();
  };
  for (const int offset : {0, 1}) EXPECT_TRUE(matchesCpu(gpu, offset, mix, bytes, reals));
}

TEST_F(Elementwise, SelectComputesOnlyTheChosenSide) {
  const OnGpu d(gpu, vectorOf<int>({0, 2, 0, 3}));
  EXPECT_TRUE(same(evaluate(gpu, (d != 0).select(d.constant(6) / d, d), list(4)), vectorOf<int>({0, 3, 0, 2})));
}

TEST_F(Elementwise, CompoundAssignmentsAreOneKernelInPlace) {
  OnGpu y(gpu, filled(list(5000), 10.f), 1);
  const OnGpu x(gpu, filled(list(5000), 3.f));
  const Graph graph(gpu, [&] {
    y.device(gpu) += x * 2.f;
    y.device(gpu) -= x.map();
  });
  EXPECT_EQ(graph.nodes(), 2U);
  graph.replay();
  EXPECT_THAT(y.values(), testing::Each(13.f));
}

TEST_F(Elementwise, EvalWorksAtAnyDepth) {
  const auto x = randomWhole<float>(list(7, 33), -9, 9, 1);
  EXPECT_TRUE(matchesCpu(
      gpu, 1, [](const auto& t) { return ((t + t).eval() * t.eval()).eval(); }, x));
}

TEST_F(Elementwise, PairsEachValueWithItsIndex) {
  const OnGpu x(gpu, vectorOf<float>({7, 8}));
#if EIGEN_GPU_WITH_EIGEN_5
  const auto pairs = evaluate(gpu, x.index_pairs(), list(2));
#else
  const auto pairs = evaluate(gpu, x.index_tuples(), list(2));
#endif
  EXPECT_EQ(pairs(1).first, 1);
  EXPECT_EQ(pairs(1).second, 8);
}

struct TwiceTheIndex {
  __host__ __device__ float operator()(Index i) const { return 2 * static_cast<float>(i); }
};

struct Triple {
  short a, b, c;
};

struct SpreadOut {
  __host__ __device__ Triple operator()(short x) const {
    return {x, static_cast<short>(x + 1), static_cast<short>(x + 2)};
  }
};

struct AddUp {
  __host__ __device__ int operator()(const Triple& t) const { return t.a + t.b + t.c; }
};

TEST_F(Elementwise, RunsUsersFunctorsOnUsersTypes) {
  const auto x = randomWhole<float>(list(3, 50), -9, 9, 1);
  EXPECT_TRUE(matchesCpu(
      gpu, 1, [](const auto& t) { return t.nullaryExpr(TwiceTheIndex()) + t; }, x));
  const auto shorts = randomWhole<short>(list(1001), -9, 9, 1);
  const OnGpu s(gpu, shorts);
  EXPECT_TRUE(same(evaluate(gpu, s.unaryExpr(SpreadOut()).eval().unaryExpr(AddUp()), list(1001)),
                   onCpu(shorts.cast<int>() * 3 + 3)));
}

}  // namespace
}  // namespace test
