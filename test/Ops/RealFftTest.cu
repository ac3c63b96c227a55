#include <test/support/Operations.h>

namespace test {
namespace {

using RealFft = GpuTest;

template <typename Real, int Layout>
void expectRealTransforms(const Eigen::GpuDevice& gpu, double tolerance, const Eigen::array<Index, 3>& shape,
                          Index axis, int offset) {
  SCOPED_TRACE(describe(shape) + " along " + std::to_string(axis));
  const Index n = shape[axis];
  const auto x = randomWhole<Real, Layout>(shape, -3, 3, 1);
  Host<std::complex<Real>, 3, Layout> bins(with(shape, axis, n / 2 + 1));
  forEachElement<3>(bins.dimensions(), [&](const auto& at) {
    std::complex<double> sum = 0;
    for (Index i = 0; i < n; ++i) {
      sum += std::polar(1.0, -2 * std::acos(-1.0) * static_cast<double>(i * at[axis] % n) / static_cast<double>(n)) *
             double{x(with(at, axis, i))};
    }
    bins(at) = std::complex<Real>(sum);
  });
  EXPECT_TRUE(givesWithin(
      tolerance, gpu, offset, bins, [&](const auto& t) { return contrib::rfft(t, axis); }, x));
  EXPECT_TRUE(givesWithin(
      tolerance, gpu, offset, x, [&](const auto& t) { return contrib::irfft(t, axis, n); }, bins));
}

TEST_F(RealFft, AgreesWithTheSumsForEvenOddAndPrimeLengths) {
  int round = 0;
  for (const Index n : {1, 2, 3, 4, 6, 15, 67, 134, 200}) {
    for (const Index axis : {0, 2})
      expectRealTransforms<float, Eigen::RowMajor>(gpu, 5e-5, with(list(2, 1, 2), axis, n), axis, ++round / 2 % 2);
  }
  expectRealTransforms<double, Eigen::ColMajor>(gpu, 1e-12, list(3, 10, 2), 1, 1);
  expectRealTransforms<double, Eigen::ColMajor>(gpu, 1e-12, list(0, 4, 2), 1, 0);
}

TEST_F(RealFft, TheInverseIgnoresWhatARealSignalCannotHaveAndKeepsItsInput) {
  const auto bins = tensorOf<std::complex<float>>(list(1, 1, 3), {{4, 9}, 0, {0, 7}});
  const auto to = [](Index n) { return [=](const auto& t) { return contrib::irfft(t, -1, n); }; };
  EXPECT_TRUE(givesWithin(1e-6, gpu, 0, filled(list(1, 1, 4), 1.f), to(4), bins));
  EXPECT_TRUE(givesWithin(1e-6, gpu, 0, filled(list(1, 1, 2), 2.f), to(2), bins));
  EXPECT_TRUE(givesWithin(1e-6, gpu, 0, tensorOf<float>(list(1, 1, 8), {0.5, -1.25, 0.5, 2.25, 0.5, -1.25, 0.5, 2.25}),
                          to(8), bins));
  const OnGpu on_gpu(gpu, bins);
  evaluate(gpu, to(4)(on_gpu.map()), list(1, 1, 4));
  EXPECT_TRUE(same(on_gpu.download(), bins));
}

TEST_F(RealFft, WorkAroundItIsPartOfTheKernelThatFinishesTheBins) {
  int round = 0;
  for (const Index n : {2, 6, 12, 15, 16, 134, 400}) {
    const auto x = randomWhole<double>(list(3, n), -3, 3, 1), y = randomWhole<double>(list(3, n), -3, 3, 2);
    const auto weights = randomWhole<double>(list(n / 2 + 1), 1, 9, 3);
    for (const bool same_signal : {true, false}) {
      const auto weighed = [&](const auto& a, const auto& b, const auto& w) {
        return contrib::rfft(a, 1).real() * contrib::along(w, 1) + contrib::rfft(same_signal ? a : b, 1).imag();
      };
      EXPECT_TRUE(matchesCpuWithin(1e-11, gpu, ++round / 2 % 2, weighed, x, y, weights)) << n;
    }
  }
  const OnGpu x(gpu, filled(list(2, 6), 1.f)), sizes(gpu, filled(list(2, 4), -1.f));
  expectEachFailureIsReported(*this, [&] { sizes.map().device(gpu) = contrib::rfft(x.map(), 1).abs(); });
  EXPECT_TRUE(same(sizes.download(), tensorOf<float>(list(2, 4), {6, 0, 0, 0, 6, 0, 0, 0}), 1e-6));
  const OnGpu<std::complex<float>, 2> bins(gpu, list(2, 4));
  const auto finish = [&](const auto& expr) { return kernelsOf(gpu, [&] { bins.map().device(gpu) = expr; }); };
  if (kEmulated) {
    EXPECT_EQ(finish(contrib::rfft(x.map(), 1).square()), finish(contrib::rfft(x.map(), 1)));
  }
}

TEST_F(RealFft, ReportsBadArgumentsAndFailedCalls) {
  const OnGpu x(gpu, filled(list(1, 4, 2), 1.f));
  const OnGpu<std::complex<float>, 3> bins(gpu, list(1, 3, 2));
  expectRefused(*this, gpu, contrib::rfft(x.map(), 3), "rfft names axis 3");
  expectRefused(*this, gpu, contrib::rfft(OnGpu<float, 3>(gpu, list(1, 0, 2)).map(), 1),
                "rfft has no points along axis 1");
  expectRefused(*this, gpu, contrib::irfft(bins.map(), 1, 0), "at least one point, not 0");
  expectEachFailureIsReported(*this, [&] { bins.map().device(gpu) = contrib::rfft(x.map(), 1); });
  expectEachFailureIsReported(*this, [&] { x.map().device(gpu) = contrib::irfft(bins.map(), 1, 4); });
}

TEST_F(Reference, OfRealTransforms) {
  // [rfft]
  const Tensor<2, std::complex<float>> bins(gpu, contrib::rfft(x, 1));  // {7, -1}, {12, -12}
  y = contrib::irfft(bins, 1, 2);                                       // x again
  // [rfft]
  expect(bins, {7, -1, 12, -12}), expect(y, {3, 4, 0, 12});
}

}  // namespace
}  // namespace test
