// Costly coefficient-wise parts that a formula names several times.
#include <test/support/Operations.h>

namespace test {
namespace {

using Repeats = GpuTest;

struct CountedDouble {
  EIGEN_DEVICE_FUNC float operator()(float x) const {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(EIGEN_GPU_EMULATOR)
    atomicAdd(calls, 1U);
#endif
    return 2 * x;
  }

  unsigned* calls;
};

// `formula(a, b)` names `a` twice and `b` once. It is run with a `b` that equals `a`, and with one that does not.
template <std::size_t Rank, typename Formula>
void expectSharing(const Eigen::GpuDevice& gpu, const Eigen::array<Index, Rank>& shape, const Formula& formula) {
  const auto first = randomWhole<float>(shape, -9, 9, 1), second = randomWhole<float>(shape, -9, 9, 2);
  const OnGpu x(gpu, first, 1), y(gpu, second);
  for (const bool equal : {true, false}) {
    const OnGpu calls(gpu, vectorOf<unsigned>({0}));
    const auto a = x.map().unaryExpr(CountedDouble{calls.data()});
    const auto b = (equal ? x : y).map().unaryExpr(CountedDouble{calls.data()});
    const auto expected = onCpu(formula(2.f * first, 2.f * (equal ? first : second)));
    const Eigen::array<Index, decltype(expected)::NumIndices> result_shape = expected.dimensions();
    EXPECT_TRUE(same(evaluate(gpu, formula(a, b), result_shape), expected)) << first.size();
    EXPECT_EQ(calls.values()[0], first.size() * (equal ? 1 : 3)) << first.size();
  }
}

TEST_F(Repeats, AreComputedOnceIfTheyAreEqual) {
  expectSharing(gpu, list(1003), [](const auto& a, const auto& b) { return a * a - b; });
}

TEST_F(Repeats, AreComputedOnceInAReduction) {
  for (const auto& shape : {list(3, 5), list(300, 7), list(7, 300), list(2, 20011)}) {
    for (const Index axis : {0, 1})
      expectSharing(gpu, shape, [&](const auto& a, const auto& b) { return (a * a - b).sum(list(axis)); });
  }
}

TEST_F(Repeats, AreComputedOnceForReductionsThatShareAKernel) {
  expectSharing(gpu, list(37, 101), [](const auto& a, const auto& b) { return (a * a).sum() - b.maximum(); });
}

TEST_F(Repeats, AreComputedOnceInAScan) {
  for (const auto& shape : {list(40, 9), list(2, 9001)})
    expectSharing(gpu, shape, [](const auto& a, const auto& b) { return (a * a - b).cumsum(1); });
}

TEST_F(Repeats, WithinEachOtherAndBesideViewsAgreeWithTheCpu) {
  for (const Index length : {1, 7, 64, 333}) {
    const auto x = randomWhole<float>(list(5, length), 1, 9, 1), y = randomWhole<float>(list(1, length), 1, 9, 2);
    const auto formula = [](const auto& a, const auto& b) {
      const auto root = (a + b.broadcast(list(5, 1))).sqrt();
      const auto bent = (root / 4.f).tanh();
      const auto fall = (-a).exp();
      return bent * bent + root - fall * (fall + bent);
    };
    const auto other_numbers = [](const auto& a, const auto& /*b*/) { return (a * 2.f).log() - (a * 3.f).log(); };
    for (const int offset : {0, 1}) {
      EXPECT_TRUE(matchesCpuWithin(1e-6, gpu, offset, formula, x, y)) << length;
      EXPECT_TRUE(matchesCpuWithin(1e-6, gpu, offset, other_numbers, x, y)) << length;
    }
  }
}

TEST_F(Repeats, InPlaceSeeTheOldValues) {
  const OnGpu x(gpu, vectorOf<double>({1, 4, 9, 16, 25}));
  const auto root = x.map().sqrt();
  EXPECT_EQ(kernelsOf(gpu, [&] { x.map().device(gpu) = root * (root + 1.); }), 1U);
  EXPECT_THAT(x.values(), testing::ElementsAre(2, 6, 12, 20, 30));
}

TEST_F(Repeats, StayBehindTheConditionThatGuardsThem) {
  const OnGpu x(gpu, vectorOf<int>({5, 0, -3, 0, 60}));
  const auto quotient = x.map().constant(60) / x.map();
  EXPECT_TRUE(same(evaluate(gpu, (x.map() != 0).select(quotient + quotient * quotient, x.map()), list(5)),
                   vectorOf<int>({156, 0, 380, 0, 2})));
}

TEST_F(Repeats, StillAssert) {
  const OnGpu x(gpu, vectorOf<int>({5, 1, -3, 0, 60}));
  const auto quotient = x.map().constant(60) / x.map();
  evaluate(gpu, quotient + quotient * quotient, list(5));
  EXPECT_EQ(takeReport().kind(), GpuErrorKind::Assertion);
}

TEST_F(Repeats, OfTwoRandomDrawsStayApart) {
  const OnGpu x(gpu, filled(list(1000), 0.f));
  const auto gaps = evaluate(gpu, x.map().random().exp() - x.map().random().exp(), list(1000));
  EXPECT_LT(std::count(gaps.data(), gaps.data() + 1000, 0.f), 5);
}

}  // namespace
}  // namespace test
