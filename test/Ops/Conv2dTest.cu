#include <test/support/Operations.h>

namespace test {
namespace {

using Conv2d = GpuTest;

template <typename T, int Layout>
void expectConvolves(const Eigen::GpuDevice& gpu, const Eigen::array<Index, 4>& shape,
                     const Eigen::array<Index, 4>& filters, const contrib::Conv2dOptions& o) {
  SCOPED_TRACE(
      describe(shape) + " by " + describe(filters) + ", " +
      describe(list(o.stride[0], o.stride[1], o.padding[0], o.padding[1], o.dilation[0], o.dilation[1], o.groups)));
  const auto x = randomWhole<float, Layout>(shape, -3, 3, 1), w = randomWhole<float, Layout>(filters, -3, 3, 2);
  const auto channelStep = [](const auto& each) {
    return Layout == Eigen::RowMajor ? 1 : each.dimension(0) * each.dimension(1) * each.dimension(2);
  };
  const Index x_step = channelStep(x), w_step = channelStep(w), channels = filters[3];
  auto result = list(shape[0], 0, 0, filters[0]);
  for (const int i : {0, 1}) {
    while (result[i + 1] * o.stride[i] + (filters[i + 1] - 1) * o.dilation[i] < shape[i + 1] + 2 * o.padding[i])
      ++result[i + 1];
  }
  auto expected = filled<T, Layout>(result, T(0));
  forEachElement(result, [&](const auto& at) {
    float sum = 0;
    forEachElement(list(filters[1], channels > 0 ? filters[2] : 0), [&](const auto& tap) {
      const Index row = at[1] * o.stride[0] + tap[0] * o.dilation[0] - o.padding[0];
      const Index column = at[2] * o.stride[1] + tap[1] * o.dilation[1] - o.padding[1];
      if (row < 0 || row >= shape[1] || column < 0 || column >= shape[2]) return;
      const float* pixel = &x(at[0], row, column, at[3] / (filters[0] / o.groups) * channels);
      const float* weights = &w(at[3], tap[0], tap[1], 0);
      for (Index c = 0; c < channels; ++c) sum += pixel[c * x_step] * weights[c * w_step];
    });
    expected(at) = T(sum);
  });
  EXPECT_TRUE(givesWithin(
      0, gpu, static_cast<int>(shape[1] % 2), expected,
      [&](const auto&... each) { return contrib::conv2d(each..., o); }, onCpu(x.template cast<T>()),
      onCpu(w.template cast<T>())));
}

TEST_F(Conv2d, AgreesWithItsDefinitionOnRandomOptions) {
  Random random(1);
  const auto upTo = [&](Index most) { return 1 + below(random, most); };
  for (int round = 0; round < 10; ++round) {
    const contrib::Conv2dOptions options{{upTo(3), upTo(2)}, {upTo(3) - 1, upTo(3) - 1}, {upTo(2), upTo(2)}, upTo(3)};
    const Index channels = upTo(3), filters = round % 2 == 0 ? upTo(2) : 8 + upTo(3);
    const auto shape = list(upTo(2), 4 + upTo(5), 4 + upTo(5), channels * options.groups);
    const auto of_filters = list(filters * options.groups, upTo(3), upTo(3), channels);
    expectConvolves<float, Eigen::RowMajor>(gpu, shape, of_filters, options);
    expectConvolves<float, Eigen::ColMajor>(gpu, shape, of_filters, options);
  }
}

TEST_F(Conv2d, TakesSeveralTilesSplitsAndEmptyTensors) {
  expectConvolves<float, Eigen::RowMajor>(gpu, list(1, 12, 12, 2), list(18, 1, 2, 1), {{1, 1}, {0, 0}, {1, 1}, 2});
  expectConvolves<float, Eigen::RowMajor>(gpu, list(1, 3, 3, 32), list(18, 3, 3, 16), {{1, 1}, {1, 1}, {1, 1}, 2});
  expectConvolves<float, Eigen::RowMajor>(gpu, list(0, 3, 3, 2), list(2, 1, 1, 2), {});
  expectConvolves<float, Eigen::RowMajor>(gpu, list(1, 3, 3, 0), list(2, 1, 1, 0), {});
}

TEST_F(Conv2d, AgreesWithItsDefinitionAtTheSizesThatCudnnTakes) {
#if defined(EIGEN_GPU_EMULATOR)
  GTEST_SKIP() << "the emulator has no cuDNN, and CudaLibrariesTest.cu stands in for it";
#else
  Random random(2);
  const auto upTo = [&](Index most) { return 1 + below(random, most); };
  for (int round = 0; round < 24; ++round) {
    const contrib::Conv2dOptions options{{upTo(2), upTo(2)}, {upTo(4) - 1, upTo(4) - 1}, {upTo(2), upTo(2)}, upTo(3)};
    const Index channels = round % 2 == 0 ? 8 : upTo(9);
    const auto shape = list(2, 30 + upTo(9), 30 + upTo(9), channels * options.groups);
    const auto of_filters = list((round % 2 == 0 ? 32 : 40 + upTo(9)) * options.groups, upTo(3), 1 + upTo(2), channels);
    round % 3 == 0 ? expectConvolves<float, Eigen::RowMajor>(gpu, shape, of_filters, options)
                   : expectConvolves<Eigen::half, Eigen::RowMajor>(gpu, shape, of_filters, options);
  }
  for (const Index channels : {1, 2, 3})  // which get a fourth
    expectConvolves<Eigen::half, Eigen::RowMajor>(gpu, list(2, 63, 65, channels), list(32, 5, 5, channels),
                                                  {{2, 1}, {2, 2}});
#endif
}

TEST_F(Conv2d, ReportsBadShapesOptionsAndFailedCalls) {
  const auto channels = tensorOf<float>(list(1, 1, 1, 4), {1, 2, 3, 4});
  contrib::Conv2dOptions two_groups;
  two_groups.groups = 2;
  EXPECT_TRUE(gives(
      gpu, tensorOf<float>(list(1, 1, 1, 4), {3, 3, 7, 7}),
      [&](const auto&... each) { return contrib::conv2d(each..., two_groups); }, channels,
      filled(list(4, 1, 1, 2), 1.f)));

  const OnGpu x(gpu, channels);
  const auto expectFault = [&](const Eigen::array<Index, 4>& filters, const contrib::Conv2dOptions& options,
                               const char* words) {
    expectRefused(*this, gpu, contrib::conv2d(x.map(), OnGpu<float, 4>(gpu, filters).map(), options), words);
  };
  expectFault(list(3, 1, 1, 2), two_groups, "the 3 filters of (3, 1, 1, 2) into 2 groups");
  expectFault(list(4, 1, 1, 2), {}, "but each group has 4 channels");
  expectFault(list(4, 2, 1, 4), {{5, 5}}, "do not fit an input of shape (1, 1, 1, 4)");
  expectFault(list(4, 0, 1, 4), {}, "no height or width");
  expectFault(list(4, 1, 1, 4), {{1, 0}}, "a positive stride, not (1, 0)");
  expectFault(list(4, 1, 1, 4), {{1, 1}, {-1, 0}}, "not (-1, 0)");
  expectFault(list(4, 1, 1, 4), {{1, 1}, {0, 0}, {1, 1}, 0}, "at least one group");
  const OnGpu<float, 4> y(gpu, list(1, 1, 1, 1));
  expectEachFailureIsReported(*this, [&] { y.map().device(gpu) = contrib::conv2d(x.map(), x.map()); });
}

TEST_F(Reference, OfConv2d) {
  // [conv2d]
  Tensor<4> filter(gpu, 1, 2, 2, 1);
  filter.setConstant(1);
  contrib::Conv2dOptions options;
  options.padding = {0, 1};
  const Tensor<4> sums(gpu, contrib::conv2d(x.reshape({1, 2, 2, 1}), filter, options));  // 3, 19, 16
  // [conv2d]
  expect(sums, {3, 19, 16});
}

}  // namespace
}  // namespace test
