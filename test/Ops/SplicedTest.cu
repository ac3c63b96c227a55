#include <test/support/RandomShapes.h>

namespace test {
namespace {

using Spliced = GpuTest;
using Patches = GpuTest;

template <std::size_t Rank>
using Paddings = Eigen::array<std::pair<Index, Index>, Rank>;

// Calls `compare(random, x, offset)` for tensors whose elements all differ. Each layout has a type of another size.
template <std::size_t Rank, typename Compare>
void forRandomTensors(Index most_elements, const Compare& compare) {
  Random random(Rank);
  inBothLayouts([&](auto layout) {
    using T = std::conditional_t<layout() == Eigen::RowMajor, float, short>;
    for (int round = 0; round < 25; ++round) {
      const auto shape = randomShape<Rank>(random, most_elements);
      SCOPED_TRACE("round " + std::to_string(round) + ", " + describe(shape));
      compare(random, generate<T, layout()>(shape, [](Index i) { return i + 1; }), round % 3);
    }
  });
}

TEST_F(Spliced, Pad) {
  forRandomTensors<3>(3000, [&](Random& random, const auto& x, int offset) {
    Paddings<3> pairs;
    for (int i = 0; i < 3; ++i) pairs[i] = {below(random, 2) * below(random, 10), below(random, 2) * below(random, 5)};
    const auto pad = [&](const auto& t) { return t.pad(pairs, -7); };
    EXPECT_TRUE(matchesCpu(gpu, offset, pad, x));
    EXPECT_TRUE(matchesCpu(SmallGpu(gpu).gpu, offset, pad, x));
  });
}

TEST_F(Spliced, Inflate) {
  forRandomTensors<3>(1000, [&](Random& random, const auto& x, int offset) {
    const auto steps = list(1 + below(random, 3), 1 + below(random, 3), 1 + below(random, 3));
    EXPECT_TRUE(matchesCpu(
        gpu, offset, [&](const auto& t) { return t.inflate(steps); }, x));
  });
}

TEST_F(Spliced, ConcatenateAsSourceAndDestination) {
  forRandomTensors<3>(3000, [&](Random& random, const auto& x, int offset) {
    using Tensor = std::decay_t<decltype(x)>;
    const Index axis = below(random, 3);
    Eigen::array<Index, 3> shape = x.dimensions();
    shape[axis] = 1 + below(random, 20);
    const auto y = generate<typename Tensor::Scalar, Tensor::Layout>(shape, [](Index i) { return -(i % 30000); });
    const auto join = [&](const auto& a, const auto& b) { return a.concatenate(b, axis); };
    EXPECT_TRUE(matchesCpu(gpu, offset, join, x, y));

    const OnGpu<typename Tensor::Scalar, 3, Tensor::Layout> left(gpu, x.dimensions(), offset), right(gpu, shape);
    auto left_map = left.map();
    left_map.concatenate(right.map(), axis).device(gpu) = OnGpu(gpu, onCpu(join(x, y))).map();
    EXPECT_TRUE(same(left.download(), x));
    EXPECT_TRUE(same(right.download(), y));
  });
}

#if EIGEN_GPU_WITH_EIGEN_5
TEST_F(Spliced, RollAsSourceAndDestination) {
  forRandomTensors<3>(3000, [&](Random& random, const auto& x, int offset) {
    const auto shifts = list(below(random, 41) - 20, below(random, 2) * 7, below(random, 41) - 20);
    EXPECT_TRUE(matchesCpu(
        gpu, offset, [&](const auto& t) { return t.roll(shifts); }, x));
    const OnGpu back(gpu, onCpu(-x), offset);
    auto map = back.map();
    map.roll(shifts).device(gpu) = OnGpu(gpu, onCpu(x.roll(shifts))).map();
    EXPECT_TRUE(same(back.download(), x));
  });
}
#endif

TEST_F(Spliced, EmptyOperandsAreNeverRead) {
  const Eigen::TensorMap<Host<float, 1>> none(nullptr, 0);
  const OnGpu x(gpu, vectorOf<float>({1, 2, 3, 4, 5}));
  EXPECT_TRUE(same(evaluate(gpu, none.pad(Paddings<1>{{{3, 6}}}, 2.f), list(9)), filled(list(9), 2.f)));
  EXPECT_TRUE(same(evaluate(gpu, none.concatenate(x.map(), 0), list(5)), x.download()));
  EXPECT_TRUE(same(evaluate(gpu, x.map().concatenate(none, 0), list(5)), x.download()));
}

TEST_F(Spliced, IndicesBeyond32Bits) {
  const Index copies = Index{1} << 33;
  const OnGpu x(gpu, vectorOf<float>({1, 2, 3}));
  const auto map = x.map();
  const auto huge = map.broadcast(list(copies));
  const auto nearEnd = [&](const auto& longer) {
    return evaluate(gpu, longer.slice(list(3 * copies - 4), list(9)), list(9));
  };
  EXPECT_TRUE(same(nearEnd(huge.pad(Paddings<1>{{{2, 3}}}, 9.f)), vectorOf<float>({1, 2, 3, 1, 2, 3, 9, 9, 9})));
  EXPECT_TRUE(same(nearEnd(huge.concatenate(huge, 0)), vectorOf<float>({3, 1, 2, 3, 1, 2, 3, 1, 2})));
}

TEST_F(Spliced, NegativePaddingCrops) {
  const OnGpu x(gpu, vectorOf<float>({1, 2, 3, 4, 5}));
  EXPECT_TRUE(same(evaluate(gpu, x.map().pad(Paddings<1>{{{-2, 1}}}, 9.f), list(4)), vectorOf<float>({3, 4, 5, 9})));
  EXPECT_TRUE(same(evaluate(gpu, x.map().pad(Paddings<1>{{{1, -1}}}, 9.f), list(5)), vectorOf<float>({9, 1, 2, 3, 4})));
}

TEST_F(Spliced, SwappingHalvesInPlace) {
  const Index n = 30000;
  OnGpu x(gpu, generate<float>(list(2 * n), [](Index i) { return i; }));
  Eigen::TensorMap<Host<float, 1>> low(x.data(), n), high(x.data() + n, n);
  high.concatenate(low, 0).device(gpu) = x.map();
  EXPECT_TRUE(same(x.download(), generate<float>(list(2 * n), [&](Index i) { return (i + n) % (2 * n); })));
  x.device(gpu) = high.concatenate(low, 0);
  EXPECT_TRUE(same(x.download(), generate<float>(list(2 * n), [](Index i) { return i; })));
}

TEST_F(Spliced, AReductionReadsThroughThemWithNoCopy) {
  const OnGpu x(gpu, filled(list(5, 70), 1.f));
  OnGpu<float, 0> total(gpu, list());
  const Graph graph(gpu, [&] { total.device(gpu) = x.map().pad(Paddings<2>{{{1, 1}, {0, 2}}}, 2.f).sum(); });
  EXPECT_EQ(graph.nodes(), 1U);
  graph.replay();
  EXPECT_EQ(total.values()[0], 350 + 2 * (7 * 72 - 350));
}

TEST_F(Spliced, BadArgumentsAreRefused) {
  const OnGpu x(gpu, filled(list(2, 3, 4), 1.f));
  const OnGpu y(gpu, filled(list(2, 4, 4), 1.f));
  expectRefused(*this, gpu, x.map().concatenate(y.map(), Index{0}), "beside axis 0: (2, 3, 4) and (2, 4, 4)");
  expectRefused(*this, gpu, x.map().concatenate(y.map(), Index{3}), "concatenate names axis 3");
  expectRefused(*this, gpu, x.map().inflate(list(1, 0, 1)), "inflate takes positive steps, not (1, 0, 1)");
  expectRefused(*this, gpu, x.map().inflate(list(1, Index{1} << 62, 1)), "an inflated tensor has the shape");
  expectRefused(*this, gpu, x.map().pad(Paddings<3>{{{0, -3}, {0, 0}, {0, 0}}}),
                "a padded tensor has the shape (-1, 3, 4)");
  expectRefused(*this, gpu, x.map().extract_patches(list(3, 1, 1)), "(3, 1, 1) does not fit in the shape (2, 3, 4)");
  const auto image = x.map().reshape(list(1, 2, 3, 4));
  expectRefused(*this, gpu, image.extract_image_patches(2, 2, 0, 1), "must be positive");
  expectRefused(*this, gpu, image.extract_image_patches(4, 1, 1, 1, 1, 1, Eigen::PADDING_VALID),
                "reaches over 4 elements");
}

TEST_F(Patches, OfAnyAxes) {
  forRandomTensors<3>(600, [&](Random& random, const auto& x, int offset) {
    Eigen::array<Index, 3> patch;
    for (int i = 0; i < 3; ++i) patch[i] = 1 + below(random, x.dimension(i));
    EXPECT_TRUE(matchesCpu(
        gpu, offset, [&](const auto& t) { return t.extract_patches(patch); }, x));
  });
}

// Eigen reads packets wrongly across some margins, so the CPU takes one element at a time.
template <typename Build, typename Tensor>
void comparePatches(const Eigen::GpuDevice& gpu, int offset, const Build& build, const Tensor& x) {
  const auto expr = build(mapOf(x));
  const Eigen::DefaultDevice cpu;
  const Eigen::TensorEvaluator<decltype(expr), Eigen::DefaultDevice> expected(expr, cpu);
  const Eigen::array<Index, Tensor::NumIndices + 1> shape = expected.dimensions();
  EXPECT_TRUE(
      same(evaluate(gpu, build(OnGpu(gpu, x, offset).map()), shape, offset),
           generate<typename Tensor::Scalar, Tensor::Layout>(shape, [&](Index i) { return expected.coeff(i); })));
}

TEST_F(Patches, OfImages) {
  forRandomTensors<4>(500, [&](Random& random, const auto& x, int offset) {
    Index n[12];
    for (Index& number : n) number = 1 + below(random, 3);
    const bool fits = std::min(x.dimension(1), x.dimension(2)) >= 3;
    comparePatches(
        gpu, offset,
        [&](const auto& t) {
          return t.extract_image_patches(n[0], n[1], n[2], n[3], n[4], n[5], Eigen::PADDING_SAME, 5);
        },
        x);
    comparePatches(
        gpu, offset,
        [&](const auto& t) {
          return t.extract_image_patches(fits ? n[0] : 1, fits ? n[1] : 1, n[2], n[3], 1, 1, Eigen::PADDING_VALID);
        },
        x);
    comparePatches(
        gpu, offset,
        [&](const auto& t) {
          return t.extract_image_patches(n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7], n[8], n[9] + 4, n[10] + 4,
                                         n[11], 5);
        },
        x);
  });
}

TEST_F(Patches, OfVolumes) {
  forRandomTensors<5>(300, [&](Random& random, const auto& x, int offset) {
    Index n[15];
    for (Index& number : n) number = 1 + below(random, 3);
    comparePatches(
        gpu, offset,
        [&](const auto& t) {
          return t.extract_volume_patches(n[0], n[1], n[2], n[3] + 1, n[4], n[5], Eigen::PADDING_SAME, 5);
        },
        x);
    comparePatches(
        gpu, offset,
        [&](const auto& t) {
          return t.extract_volume_patches(n[0], n[1], n[2], n[3] + 1, n[4] + 1, n[5] + 1, n[6], n[7], n[8], n[9], n[10],
                                          n[11], n[12], n[13], n[14], 5);
        },
        x);
  });
}

}  // namespace
}  // namespace test
