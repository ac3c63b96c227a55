#include <test/support/RandomShapes.h>

namespace test {
namespace {

using Convolution = GpuTest;

// The CPU works in float, where these small whole numbers stay exact.
template <typename T, int Layout, std::size_t Rank, std::size_t Axes>
void compareConvolution(const Eigen::GpuDevice& gpu, const Eigen::array<Index, Rank>& shape,
                        const Eigen::array<Index, Axes>& taps, const Eigen::array<Index, Axes>& axes, int offset) {
  SCOPED_TRACE(describe(shape) + " by " + describe(taps) + " along " + describe(axes));
  const auto wide =
      onCpu(randomWhole<float, Layout>(shape, -3, 3, 1).convolve(randomWhole<float, Layout>(taps, -2, 2, 2), axes));
  const Eigen::array<Index, Rank> result = wide.dimensions();
  const OnGpu x(gpu, randomWhole<T, Layout>(shape, -3, 3, 1), offset);
  const OnGpu weights(gpu, randomWhole<T, Layout>(taps, -2, 2, 2), offset);
  EXPECT_TRUE(same(evaluate(gpu, x.convolve(weights, axes), result, offset),
                   generate<T, Layout>(result, [&](Index i) { return wide.data()[i]; })));
}

template <typename T, std::size_t Axes>
void compareConvolutions(const Eigen::GpuDevice& gpu) {
  Random random(Axes);
  inBothLayouts([&](auto layout) {
    for (int round = 0; round < roundsOf(12, 60); ++round) {
      const auto shape = randomShape<4>(random, kEmulated ? 20000 : 200000);
      const auto axes = randomAxes<Axes>(random, 4);
      Eigen::array<Index, Axes> taps;
      for (std::size_t i = 0; i < Axes; ++i) taps[i] = 1 + below(random, std::min<Index>(shape[axes[i]], 7));
      compareConvolution<T, layout()>(gpu, shape, taps, axes, round % 3);
    }
  });
}

TEST_F(Convolution, InOneDimension) { compareConvolutions<float, 1>(gpu); }
TEST_F(Convolution, InTwoDimensions) { compareConvolutions<Eigen::half, 2>(gpu); }
TEST_F(Convolution, InThreeDimensions) { compareConvolutions<double, 3>(gpu); }

TEST_F(Convolution, WithAKernelLargerThanSharedMemory) {
  compareConvolution<float, Eigen::RowMajor>(gpu, list(1, 1, 2, 9100), list(9001), list(3), 0);
  compareConvolution<float, Eigen::RowMajor>(gpu, list(1, 1, 410, 31), list(401), list(2), 0);
  compareConvolution<double, Eigen::RowMajor>(gpu, list(23, 22, 25, 2), list(19, 21, 20), list(0, 1, 2), 1);
}

TEST_F(Convolution, ANanReachesOnlyItsOwnWindowsEvenInPlace) {
  const float nan = std::numeric_limits<float>::quiet_NaN();
  const OnGpu x(gpu, vectorOf<float>({1, 2, 3, nan, 5, 6}));
  const OnGpu weights(gpu, vectorOf<float>({1, 10}));
  Eigen::TensorMap<Host<float, 1>>(x.data() + 1, 5).device(gpu) = x.convolve(weights, list(0));
  EXPECT_TRUE(same(x.download(), vectorOf<float>({1, 21, 32, nan, nan, 65})));
}

TEST_F(Convolution, BadKernelsAreRefused) {
  const OnGpu x(gpu, filled(list(3), 1.f));
  const OnGpu large(gpu, filled(list(5), 1.f));
  expectRefused(*this, gpu, x.convolve(large, list(0)),
                "(5) is empty or does not fit along the axes (0) of the shape (3)");
  expectRefused(*this, gpu, x.convolve(x, list(1)), "a convolution names axis 1");
}

}  // namespace
}  // namespace test
