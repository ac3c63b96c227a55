// Seeded compositions of the operations, and the kinds of tensor that they may be given.
#include <test/support/RandomShapes.h>

namespace test {
namespace {

using Compose = GpuTest;

// Calls `compare(random, x, offset)`, with at least two elements along each axis.
template <typename Compare>
void forRandomCubes(const Compare& compare) {
  Random random(11);
  inBothLayouts([&](auto layout) {
    for (int round = 0; round < 8; ++round) {
      auto shape = randomShape<3>(random, 1500);
      for (int i = 0; i < 3; ++i) ++shape[i];
      SCOPED_TRACE("round " + std::to_string(round) + ", " + describe(shape));
      compare(random, randomWhole<float, layout()>(shape, -2, 2, round + 1), round % 3);
    }
  });
}

// `build(x, step)` passes each part through `step`. The CPU evaluates it there, and the GPU gets the whole expression.
template <typename Build, typename Tensor>
void compareSteps(const Eigen::GpuDevice& gpu, int offset, const Build& build, const Tensor& x, double tolerance = 0) {
  std::vector<std::shared_ptr<void>> parts;
  const auto expected = onCpu(build(
      mapOf(x), [&](const auto& part) -> const auto& {
        const auto kept = std::make_shared<decltype(onCpu(part))>(part);
        parts.push_back(kept);
        return *kept;
      }));
  const Eigen::array<Index, decltype(expected)::NumIndices> shape = expected.dimensions();
  const auto whole = [](const auto& part) { return part; };
  EXPECT_TRUE(same(evaluate(gpu, build(OnGpu(gpu, x, offset).map(), whole), shape), expected, tolerance));
}

TEST_F(Compose, AScanOfASliceOfAReduction) {
  forRandomCubes([&](Random& random, const auto& x, int offset) {
    const Index axis = below(random, 2);
    const auto extents = list(x.dimension(0) - 1, x.dimension(2) - 1);
    const auto build = [&](const auto& t, const auto& step) {
      return step(t.sum(list(1)).slice(list(1, 0), extents)).cumsum(axis);
    };
    compareSteps(gpu, offset, build, x);
  });
}

TEST_F(Compose, AContractionOfShuffles) {
  forRandomCubes([&](Random& random, const auto& x, int offset) {
    const auto order = randomAxes<3>(random, 3);
    const Eigen::array<Eigen::IndexPair<Index>, 2> pairs{{{0, 2}, {2, 1}}};
    const auto other = list(order[1], order[2], order[0]);
    const auto build = [&](const auto& t, const auto& step) {
      return step(t.shuffle(order)).contract(step(t.shuffle(other)), pairs);
    };
    compareSteps(gpu, offset, build, x);
  });
}

TEST_F(Compose, AConvolutionOfAPaddedScanByAReduction) {
  forRandomCubes([&](Random& random, const auto& x, int offset) {
    const Index axis = below(random, 3);
    Eigen::array<std::pair<Index, Index>, 3> margins{};
    margins[axis] = {2, 1};
    const auto build = [&](const auto& t, const auto& step) {
      return step(step(t.cumsum(1)).pad(margins))
          .convolve(step(t.slice(list(0, 0, 0), list(2, 2, 2)).sum(list(0, 1))), list(axis));
    };
    compareSteps(gpu, offset, build, x);
  });
}

TEST_F(Compose, AnFftOfAConcatenationUnderAView) {
  forRandomCubes([&](Random& random, const auto& x, int offset) {
    const Index axis = below(random, 3);
    const auto build = [&](const auto& t, const auto& step) {
      return step(step(t.concatenate(-t, axis)).template fft<Eigen::RealPart, Eigen::FFT_REVERSE>(list(axis)))
          .chip(1, axis);
    };
    compareSteps(gpu, offset, build, x, 1e-5);
  });
}

TEST_F(Compose, Traces) {
  Random random(4);
  inBothLayouts([&](auto layout) {
    for (int round = 0; round < 8; ++round) {
      auto shape = randomShape<3>(random, 300);
      const auto axes = randomAxes<2>(random, 3);
      shape[axes[0]] = shape[axes[1]];
      EXPECT_TRUE(matchesCpu(
          gpu, round % 2, [&](const auto& t) { return t.trace(axes); }, randomWhole<int, layout()>(shape, -9, 9, 1)));
    }
    EXPECT_TRUE(matchesCpu(
        gpu, 0, [](const auto& t) { return t.trace(); }, randomWhole<int, layout()>(list(9, 9, 9), -9, 9, 1)));
  });
  const OnGpu x(gpu, filled(list(2, 3), 1));
  expectRefused(*this, gpu, x.trace(), "a trace needs axes of one length");
}

TEST_F(Compose, FixedSizesAnd32BitIndices) {
  inBothLayouts([&](auto layout) {
    const auto host = randomWhole<float, layout()>(list(4, 6), -9, 9, 1);
    const OnGpu x(gpu, host);
    const OnGpu y(gpu, host);
    const auto expected = onCpu((host + host).cumsum(1));

    using Fixed = Eigen::TensorMap<Eigen::TensorFixedSize<float, Eigen::Sizes<4, 6>, layout()>>;
    const Fixed fixed(x.data(), 4, 6);
    Fixed(y.data(), 4, 6).device(gpu) = (fixed + fixed).cumsum(1);
    EXPECT_TRUE(same(y.download(), expected));

    using Narrow = Eigen::TensorMap<Eigen::Tensor<float, 2, layout(), int>>;
    Narrow(x.data(), 4, 6).device(gpu) = Narrow(y.data(), 4, 6).cumsum(0);
    EXPECT_TRUE(same(x.download(), onCpu(expected.cumsum(0))));
  });
}

}  // namespace
}  // namespace test
