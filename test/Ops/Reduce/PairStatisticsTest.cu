// A softmax and a layer norm that are written out, over axes that shared memory cannot hold. Eigen's CPU device gives
// the expected values, in double.
#include <test/support/Operations.h>

namespace test {
namespace {

using PairStatistics = GpuTest;

const auto kApart = list(0, 2);

const auto kSoftmax = [](const auto& x, const auto& other) {
  const auto e = (x - contrib::spread(other.maximum(kApart))).exp();
  return e / contrib::spread(e.sum(kApart));
};

const auto kVariance = [](const auto& x, const auto& other) {
  return (x - contrib::spread(other.mean(kApart))).square().mean(kApart);
};

const auto kNormalised = [](const auto& x, const auto& other) {
  return (x - contrib::spread(other.mean(kApart))) * contrib::spread(kVariance(x, other).rsqrt());
};

// Returns the number of its kernels and temporaries.
template <typename Build>
std::size_t expectRight(const Eigen::GpuDevice& gpu, const Build& build, const Host<float, 3>& x,
                        const Host<float, 3>& other) {
  const auto expected = onCpu(build(onCpu(x.cast<double>()), onCpu(other.cast<double>())).template cast<float>());
  const OnGpu on_x(gpu, x, 1), on_other(gpu, other);
  const OnGpu y(gpu, onCpu(expected.constant(-7)));
  const std::size_t nodes =
      kernelsOf(gpu, [&] { y.map().device(gpu) = build(on_x.map(), &x == &other ? on_x.map() : on_other.map()); });
  EXPECT_TRUE(same(y.download(), expected, 1e-5));
  return nodes;
}

TEST_F(PairStatistics, OfOneTensorTakeOnePassAndOfTwoTakeOneEach) {
  for (const auto& shape : {list(3, 5, 7), list(40, 3, 257), list(700, 2, 3)}) {
    SCOPED_TRACE(describe(shape));
    const auto x = generate<float>(shape, [](Index i) { return 3 * std::sin(i * i); });
    const auto other = generate<float>(shape, [](Index i) { return 2 + std::cos(i); });
    EXPECT_LT(expectRight(gpu, kSoftmax, x, x), expectRight(gpu, kSoftmax, x, other));
    EXPECT_LT(expectRight(gpu, kVariance, x, x), expectRight(gpu, kVariance, x, other));
    EXPECT_LT(expectRight(gpu, kNormalised, x, x), expectRight(gpu, kNormalised, x, other));
  }
}

TEST_F(PairStatistics, GiveNanWhereTheStepsDo) {
  auto x = generate<float>(list(3, 6, 5), [](Index i) { return i % 7; });
  x(1, 0, 2) = kNan, x(2, 1, 4) = kInfinity, x(0, 2, 0) = -kInfinity;
  x(0, 3, 1) = kInfinity, x(1, 3, 1) = -kInfinity;
  x.chip(4, 1).setConstant(-kInfinity);
  expectRight(gpu, kSoftmax, x, x);
  expectRight(gpu, kVariance, x, x);
  expectRight(gpu, kNormalised, x, x);
}

TEST_F(PairStatistics, LeaveTheFirstReductionToOtherReadersAndAreSafeInPlace) {
  const auto host = generate<float>(list(4, 3, 9), [](Index i) { return std::sin(i); });
  const auto build = [](const auto& x) {
    return kNormalised(x, x) + contrib::along(x.mean(kApart), 1) + kSoftmax(x, x) * contrib::spread(x.maximum(kApart));
  };
  const OnGpu x(gpu, host);
  x.map().device(gpu) = build(x.map());
  EXPECT_TRUE(same(x.download(), onCpu(build(onCpu(host.cast<double>())).cast<float>()), 1e-5));
}

}  // namespace
}  // namespace test
