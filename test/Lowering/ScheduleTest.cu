// How many kernels and temporaries an assignment takes.
#include <test/support/Tensors.h>

#include <examples/new_operation/Diff.h>

namespace test {
namespace {

using Schedule = GpuTest;

TEST_F(Schedule, SoftmaxOfAProductRunsOneProduct) {
  const Eigen::array<Eigen::IndexPair<Index>, 1> inner{{{1, 0}}};
  const auto left = randomWhole<float>(list(7, 5), -1, 1, 1), right = randomWhole<float>(list(5, 9), -1, 1, 2);
  const auto scores = onCpu(left.contract(right, inner));
  const auto expected = generate<float>(list(7, 9), [&](Index i) {
    double total = 0;
    for (Index k = 0; k < 9; ++k) total += std::exp(double{scores(i / 9, k)});
    return std::exp(double{scores.data()[i]}) / total;
  });
  const OnGpu a(gpu, left), b(gpu, right);
  OnGpu<float, 2> y(gpu, list(7, 9));
  const std::size_t temporary = kernelsOf(gpu, [&] { gpu.deallocate_temp(gpu.allocate_temp(256)); });
  const auto product = a.contract(b, inner);
  EXPECT_EQ(kernelsOf(gpu, [&] { y.device(gpu) = Eigen::contrib::softmax(product, 1); }), 2 + temporary);
  EXPECT_TRUE(same(y.download(), expected, 1e-6));
  EXPECT_EQ(kernelsOf(gpu, [&] { y.device(gpu) = Eigen::contrib::softmax(product.eval(), 1); }), 2 + temporary);
  EXPECT_TRUE(same(y.download(), expected, 1e-6));
}

// `build(x, choice)` has kernels of its own, and one type for all choices, each of which gives other values.
template <typename Build>
void expectComputedOnceIfEqual(const Eigen::GpuDevice& gpu, const char* what, const Build& build) {
  SCOPED_TRACE(what);
  const auto host = randomWhole<float>(list(6, 6), -9, 9, 1);
  const OnGpu x(gpu, host);
  const auto map = x.map(), on_host = mapOf(host);
  std::size_t kernels[2];
  for (const Index other : {0, 1}) {
    const auto expected = onCpu(build(on_host, 0) + build(on_host, other));
    OnGpu<float, decltype(expected)::NumIndices> y(gpu, expected.dimensions());
    kernels[other] = kernelsOf(gpu, [&] { y.device(gpu) = build(map, 0) + build(map, other); });
    EXPECT_TRUE(same(y.download(), expected, 1e-5));
  }
  EXPECT_EQ(kernels[1] - 1, 2 * (kernels[0] - 1));
}

TEST_F(Schedule, EqualSubtreesOfEveryKindAreComputedOnce) {
  expectComputedOnceIfEqual(gpu, "scan", [](const auto& x, Index i) { return x.cumsum(i); });
  expectComputedOnceIfEqual(gpu, "product", [](const auto& x, Index i) {
    return x.contract(x, Eigen::array<Eigen::IndexPair<Index>, 1>{{{i, 0}}});
  });
  expectComputedOnceIfEqual(gpu, "convolution", [](const auto& x, Index i) { return x.convolve(x, list(i, 1 - i)); });
  expectComputedOnceIfEqual(
      gpu, "select", [](const auto& x, Index i) { return (x > static_cast<float>(3 * i)).select(x, -x).eval(); });
  expectComputedOnceIfEqual(gpu, "pad", [](const auto& x, Index i) {
    return x.pad(Eigen::array<std::pair<Index, Index>, 2>{{{i, 1 - i}, {0, 0}}}).eval();
  });
  expectComputedOnceIfEqual(gpu, "gather", [](const auto& x, Index i) {
    return Eigen::contrib::gather(x, x.chip(0, 0).abs().cwiseMin(5.f).template cast<int>(), i).eval();
  });
}

TEST_F(Schedule, AnAddedOperationIsCheckedSharedAndSafeInPlace) {
  using Eigen::contrib::diff;
  OnGpu x(gpu, vectorOf<int>({1, 2, 4, 7}));
  EXPECT_TRUE(same(evaluate(gpu, diff(x * 2) * diff(x * 2), list(3)), vectorOf<int>({4, 16, 36})));
  x.slice(list(1), list(3)).device(gpu) = diff(x);
  EXPECT_THAT(x.values(), testing::ElementsAre(1, 1, 2, 3));
  expectRefused(*this, gpu, diff(x.slice(list(0), list(0))), "diff needs an element, but has the shape (0)");
}

}  // namespace
}  // namespace test
