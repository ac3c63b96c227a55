#include <test/support/RandomShapes.h>

namespace test {
namespace {

using Fusion = GpuTest;

// A reduction over `axis` of a matrix, spread back by hand.
template <typename Reduced>
auto spreadBack(const Reduced& reduced, const Eigen::array<Index, 2>& shape, Index axis) {
  return reduced.reshape(axis == 1 ? list(shape[0], 1) : list(1, shape[1]))
      .broadcast(axis == 1 ? list(1, shape[1]) : list(shape[0], 1));
}

template <typename X>
auto softmaxByHand(const X& x, Index axis) {
  const Eigen::array<Index, 2> shape = x.dimensions();
  const auto e = (x - spreadBack(x.maximum(list(axis)).eval(), shape, axis)).exp();
  return e / spreadBack(e.sum(list(axis)).eval(), shape, axis);
}

template <int Layout>
Host<double, 2, Layout> noise(const Eigen::array<Index, 2>& shape, int seed = 0) {
  return generate<double, Layout>(shape,
                                  [&](Index i) { return std::round(64 * std::sin(double(i * i % 1009 + seed))) / 16; });
}

// The CPU works in double, on inputs that T holds exactly.
template <typename T, int Layout, typename Build>
void compareFused(const Eigen::GpuDevice& gpu, const Eigen::array<Index, 2>& shape, int offset, double tolerance,
                  const Build& build) {
  SCOPED_TRACE(describe(shape));
  const auto wide = noise<Layout>(shape);
  const auto expected = onCpu(build(mapOf(wide)));
  const Eigen::array<Index, decltype(expected)::NumIndices> result = expected.dimensions();
  const OnGpu x(gpu, generate<T, Layout>(shape, [&](Index i) { return wide.data()[i]; }), offset);
  const auto map = x.map();
  const auto narrow = generate<T, Layout>(result, [&](Index i) { return expected.data()[i]; });
  EXPECT_TRUE(same(evaluate(gpu, build(map), result, offset / 2), narrow, tolerance));
  // Mostly in shared memory, where the first held them in registers, or took a few long rows in passes.
  if (shape[0] * shape[1] <= 25000 || (!kEmulated && std::min(shape[0], shape[1]) <= 3)) {
    EXPECT_TRUE(same(evaluate(SmallGpu(gpu).gpu, build(map), result, offset / 2), narrow, tolerance));
  }
}

// Rows for a thread, part of a warp, a block, a cluster and a cluster of large tiles, and too long for any.
std::vector<Eigen::array<Index, 2>> shapesToFuse() {
  std::vector<Eigen::array<Index, 2>> shapes{list(300, 1),  list(700, 3),  list(41, 37),  list(9, 515),
                                             list(5, 4096), list(1, 5003), list(2, 30011)};
  if (!kEmulated) {
    shapes.insert(shapes.end(), {list(140, 9001), list(35, 50257), list(9, 128257), list(3, 400001), list(2, 1000001)});
  }
  return shapes;
}

TEST_F(Fusion, SoftmaxAlongEitherAxisInEitherLayout) {
  int offset = 0;
  for (const auto& shape : shapesToFuse()) {
    for (const Index axis : {0, 1}) {
      const auto scaled = [&](const auto& x) {
        using T = typename std::decay_t<decltype(x)>::Scalar;
        return softmaxByHand(x, axis) * static_cast<T>(x.dimension(axis));
      };
      compareFused<float, Eigen::RowMajor>(gpu, shape, offset++ % 4, 1e-5, scaled);
      compareFused<float, Eigen::ColMajor>(gpu, list(shape[1], shape[0]), offset % 3, 1e-5, scaled);
    }
  }
}

TEST_F(Fusion, LayerNormWithAScaleForEachColumn) {
  int offset = 0;
  for (const auto& shape : shapesToFuse()) {
    compareFused<Eigen::half, Eigen::RowMajor>(gpu, shape, offset++, 1e-2, [&](const auto& x) {
      using T = typename std::decay_t<decltype(x)>::Scalar;
      const auto c = x - spreadBack(x.mean(list(1)).eval(), shape, 1);
      return c * spreadBack((c.square().mean(list(1)) + T(0.5f)).rsqrt().eval(), shape, 1) *
             spreadBack(x.chip(0, 0), shape, 0);
    });
  }
}

// Exact in float, and argmin tells whether positions are right.
template <typename X>
auto centredOnMiddleAxis(const X& x) {
  const auto c = x - Eigen::contrib::spread(x.maximum(list(1)));
  return c + Eigen::contrib::spread(c.argmin(1).template cast<float>());
}

TEST_F(Fusion, AlongAMiddleAxis) {
  for (const auto& shape : {list(7, 5, 3), list(3, 100, 37), list(2, 1000, 3), list(2, 900, 45), list(1, 7000, 17),
                            list(1, 290, 203), list(1, 1100, 96), list(1, 1300, 75)}) {
    const auto build = [](const auto& x) { return centredOnMiddleAxis(x); };
    EXPECT_TRUE(matchesCpu(gpu, 0, build, randomWhole<float>(shape, -999, 999, 1))) << describe(shape);
  }
}

// The lengths lie around each number of lanes, with the rows starting anywhere in a packet.
TEST_F(Fusion, RowsInRegistersAtAnyAlignmentAndInPlace) {
  const Eigen::GpuDevice few_blocks(&stream, 2);
  int round = 0;
  for (const Index length : {25, 26, 32, 61, 62, 64, 197, 509, 510, 512, 516, 1023, 2050, 4093, 4094, 4096}) {
    const Eigen::GpuDevice& device = ++round % 3 == 0 ? few_blocks : gpu;
    const auto shape = list(length < 100 ? 150 : 5, length, 1);
    SCOPED_TRACE(describe(shape));
    const auto host = randomWhole<float>(shape, -9999, 9999, round);
    const auto expected = onCpu(centredOnMiddleAxis(mapOf(host)));
    const OnGpu x(device, host, round % 2 * round % 4);
    EXPECT_TRUE(same(evaluate(device, centredOnMiddleAxis(x.map()), shape, round % 5 / 3), expected));
    x.map().device(device) = centredOnMiddleAxis(x.map());
    EXPECT_TRUE(same(x.download(), expected));
  }
}

// Each block merges some of the rows, of which there may be fewer than blocks. With few blocks, each takes many tiles.
TEST_F(Fusion, StridedRowsInClustersOfEachSize) {
  if (kEmulated) GTEST_SKIP() << "the emulator has no clusters";
  const Eigen::GpuDevice few_blocks(&stream, 32);
  std::vector<Index> strides{11, 13, 40, 45, 129, 301};
  strides.resize(static_cast<std::size_t>(roundsOf(3, 6)));  // racecheck would take minutes
  int round = 0;
  for (const Index length : {300, 701, 1499, 2900}) {
    for (const Index stride : strides) {
      const Eigen::GpuDevice& device = ++round % 5 < 2 ? gpu : few_blocks;
      const auto shape = list(3, length, stride);
      const auto host = randomWhole<float>(shape, -99999, 99999, round);
      const OnGpu x(device, host, round % 3);
      EXPECT_TRUE(same(evaluate(device, centredOnMiddleAxis(x.map()), shape), onCpu(centredOnMiddleAxis(mapOf(host)))))
          << describe(shape);
    }
  }
}

TEST_F(Fusion, RandomShapesAtAnyAlignmentAndInPlace) {
  Random random(1);
  const SmallGpu small(gpu);
  for (int round = 0; round < roundsOf(60, 150); ++round) {
    const Eigen::GpuDevice& device = round % 3 == 0 ? gpu : small.gpu;
    const auto shape = randomShape<3>(random, kEmulated ? 60000 : 300000);
    const auto host = randomWhole<float>(shape, -999, 999, round + 1);
    const auto expected = onCpu(centredOnMiddleAxis(mapOf(host)));
    const OnGpu x(device, host, round % 5 / 3 * round % 4);
    SCOPED_TRACE("round " + std::to_string(round) + ", " + describe(shape));
    ASSERT_TRUE(same(evaluate(device, centredOnMiddleAxis(x.map()), shape, round % 7 / 5), expected));
    x.map().device(device) = centredOnMiddleAxis(x.map());
    ASSERT_TRUE(same(x.download(), expected));
  }
}

// Rows that no tile holds, and axes that are not adjacent, as in a batch norm.
TEST_F(Fusion, PassesOverMemoryForAnyAxesAtAnyAlignmentAndInPlace) {
  Random random(2);
  const SmallGpu small(gpu);
  const Eigen::GpuDevice without_clusters(&Eigen::internal::gpu::interfaceOf(small.gpu), 7);
  for (int round = 0; round < roundsOf(60, 200); ++round) {
    const Eigen::GpuDevice& device = round % 3 == 0 ? gpu : without_clusters;
    auto shape = randomShape<4>(random, round % 2 == 0 ? 100000 : 150);
    const auto axes = randomAxes<2>(random, 4);
    if (round % 2 == 1) shape[axes[0]] += (kEmulated ? 11000 : 30000) / shape[axes[1]] / (round % 4 == 1 ? 1 : 8);
    const auto build = [&](const auto& x) {
      const auto c = x - Eigen::contrib::spread(x.maximum(axes));
      return c * 2.f + Eigen::contrib::spread((c + x).minimum(axes) + 1.f);
    };
    const auto host = randomWhole<float>(shape, -99999, 99999, round + 1);
    const auto expected = onCpu(build(mapOf(host)));
    const OnGpu x(device, host, round % 5 / 3 * round % 4);
    SCOPED_TRACE("round " + std::to_string(round) + ", " + describe(shape) + " over " + describe(axes));
    ASSERT_TRUE(same(evaluate(device, build(x.map()), shape, round % 7 / 4 * round % 4), expected));
    x.map().device(device) = build(x.map());
    ASSERT_TRUE(same(x.download(), expected));
  }
}

// Every pair of mantissas, and so every quotient that is a normal number; then zeros, infinities and NaN.
template <typename T>
void expectEveryQuotientOfASpreadDivisor(const Eigen::GpuDevice& gpu) {
  using Limits = std::numeric_limits<float>;
  const std::vector<float> special{0, -0.f, Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN()};
  const Index mantissas = Index{1} << (std::numeric_limits<T>::digits - 1);
  const Index count = mantissas + static_cast<Index>(special.size());
  const auto valueAt = [&](Index i) { return i < mantissas ? float(mantissas + i) : special[i - mantissas]; };
  const auto shape = list(count, count);
  const OnGpu dividends(gpu, generate<T>(shape, [&](Index i) { return valueAt(i % count); }));
  const OnGpu divisors(gpu, generate<T>(shape, [&](Index i) { return valueAt(i / count); }));
  const auto quotients = evaluate(gpu, dividends / Eigen::contrib::spread(divisors.maximum(list(1))), shape);
  EXPECT_TRUE(same(quotients, generate<T>(shape, [&](Index i) { return valueAt(i % count) / valueAt(i / count); })));
}

TEST_F(Fusion, DividesNarrowFloatsByASpreadValueAsTheHostDoes) {
  expectEveryQuotientOfASpreadDivisor<Eigen::half>(gpu);
  expectEveryQuotientOfASpreadDivisor<Eigen::bfloat16>(gpu);
}

TEST_F(Fusion, SeveralInputsAViewAndAResultOfAnotherType) {
  using Eigen::contrib::spread;
  for (const auto& shape : {list(5, 700, 1), list(90, 3, 1), list(2, 200, 131), list(1, 2, 5001)}) {
    const auto a = randomWhole<short>(shape, -99, 99, 1), b = randomWhole<short>(shape, -99, 99, 2);
    const auto gradient = [](const auto& x, const auto& y) {
      return (x - spread((x * y).maximum(list(1))) + y.reverse(list(true, true, true))).template cast<std::int8_t>();
    };
    const auto of_view = [](const auto& x) {
      const auto view = x.reverse(list(false, true, false));
      return (view - spread(view.minimum(list(1)))).template cast<double>();
    };
    EXPECT_TRUE(matchesCpu(gpu, 0, gradient, a, b)) << describe(shape);
    EXPECT_TRUE(matchesCpu(gpu, 1, of_view, a)) << describe(shape);
  }
}

TEST_F(Fusion, InputsThatAreTemporaries) {
  const auto shape = list(3, 5000);
  const auto a = randomWhole<int>(shape, -9, 9, 1), b = randomWhole<int>(shape, -9, 9, 2);
  const auto build = [&](const auto& x, const auto& y) {
    return (x + x).eval() - spreadBack((y + y).eval().maximum(list(1)), shape, 1);
  };
  EXPECT_TRUE(matchesCpu(gpu, 0, build, a, b));
  EXPECT_TRUE(matchesCpu(
      gpu, 0, [&](const auto& x) { return build(x, x); }, a));
}

TEST_F(Fusion, AReductionOfASpreadOne) {
  for (const auto& shape : shapesToFuse()) {
    compareFused<float, Eigen::RowMajor>(gpu, shape, 1, 1e-5, [&](const auto& x) {
      return (x - Eigen::contrib::spread(x.maximum(list(1)))).abs().mean(list(1)) + x.chip(0, 1);
    });
  }
}

// The labels and the scores are tensors of one type, and only the scores are kept in registers.
TEST_F(Fusion, ACrossEntropyOfRowsInRegisters) {
  const auto entropy = [](const auto& labels, const auto& scores) {
    const Eigen::array<Index, 2> shape = scores.dimensions();
    const auto shifted = scores - spreadBack(scores.maximum(list(1)).eval(), shape, 1);
    return (labels * (spreadBack(shifted.exp().sum(list(1)).log().eval(), shape, 1) - shifted)).sum(list(1));
  };
  int round = 0;
  for (const auto& shape : {list(300, 1), list(150, 10), list(41, 37), list(9, 512), list(3, 2050), list(1600, 520)}) {
    const auto labels = randomWhole<float>(shape, 0, 1, 1), scores = randomWhole<float>(shape, -9, 9, 2);
    const Host<double, 2> wide_labels = labels.cast<double>(), wide_scores = scores.cast<double>();
    const Host<float, 1> expected = entropy(wide_labels, wide_scores).cast<float>();
    const OnGpu on_labels(gpu, labels, ++round % 2), on_scores(gpu, scores);
    EXPECT_TRUE(same(evaluate(gpu, entropy(on_labels.map(), on_scores.map()), list(shape[0])), expected, 2e-6))
        << describe(shape);
  }
  const OnGpu labels(gpu, filled(list(1, 1), std::nanf(""))), scores(gpu, filled(list(1, 1), 1.f));
  evaluate(gpu, entropy(Eigen::contrib::checkFinite(labels.map()), scores.map()), list(1));
  EXPECT_EQ(takeReport().kernel(), "fusedRegisterRows");
}

TEST_F(Fusion, TakesOneKernelWithOrWithoutEvalAndInPlace) {
  const auto shape = list(6, 700);
  const OnGpu x(gpu, filled(shape, 3.f));
  auto map = x.map();
  EXPECT_EQ(kernelsOf(gpu, [&] { map.device(gpu) = softmaxByHand(map, 1); }), 1U);
  EXPECT_TRUE(same(x.download(), filled(shape, 1.f / 700), 1e-9));
  EXPECT_EQ(kernelsOf(gpu, [&] { map.device(gpu) = softmaxByHand(map, 0); }), 1U);
  EXPECT_TRUE(same(x.download(), filled(shape, 1.f / 6), 1e-7));
  EXPECT_EQ(kernelsOf(gpu, [&] { map.device(gpu) = map / spreadBack(map.maximum(list(1)), shape, 1); }), 1U);
  EXPECT_THAT(x.values(), testing::Each(1.f));
}

TEST_F(Fusion, ARowForAWideClusterTakesPassesWhenThoseAreSwitchedOff) {
  if (std::getenv("EIGEN_GPU_WIDE_CLUSTERS") == nullptr) GTEST_SKIP() << "EIGEN_GPU_WIDE_CLUSTERS is not set";
  const auto shape = list(30, 262144);
  const OnGpu x(gpu, filled(shape, 3.f));
  auto map = x.map();
  EXPECT_GT(kernelsOf(gpu, [&] { map.device(gpu) = softmaxByHand(map, 1); }), 1U);
  EXPECT_THAT(x.values(), testing::Each(1.f / 262144));
}

bool hasLargeTiles(const Eigen::GpuStreamDevice& stream) {
  return Eigen::internal::gpu::sharedBytesOnRequest(stream.deviceProperties()) >= 128 << 10;
}

// In single blocks and in clusters, of which some devices have too few for all the rows at once.
TEST_F(Fusion, RowsInLargeTilesAtAnyAlignmentAndInPlace) {
  if (!hasLargeTiles(stream)) GTEST_SKIP() << "a block cannot ask for more shared memory";
  std::vector<Index> strides{1, 7, 2, 3, 13, 25};
  if (!kEmulated) strides.resize(static_cast<std::size_t>(roundsOf(2, 6)));  // racecheck would take minutes
  int round = 0;
  for (const int blocks : {3, 8, 32}) {
    const Eigen::GpuDevice device(&stream, blocks);
    const Index elements = 17000 * (blocks == 3 ? 1 : std::min(blocks, 16));
    for (const Index stride : strides) {
      const auto shape = list(5, elements / stride + ++round, stride);
      SCOPED_TRACE(describe(shape));
      const auto host = randomWhole<float>(shape, -999999, 999999, round);
      const auto expected = onCpu(centredOnMiddleAxis(mapOf(host)));
      const OnGpu x(device, host, round % 3);
      EXPECT_TRUE(same(evaluate(device, centredOnMiddleAxis(x.map()), shape, round % 2), expected));
      const std::size_t kernels = kernelsOf(device, [&] { x.map().device(device) = centredOnMiddleAxis(x.map()); });
      EXPECT_TRUE(same(x.download(), expected));
      EXPECT_TRUE(kernels == 1 || blocks > 3) << "every such GPU has room for these without clusters";
    }
  }
}

TEST_F(Fusion, WorkAfterAReductionRunsInItsKernel) {
  for (const auto& shape : {list(700, 3), list(9, 516), list(3, 30011)}) {
    for (const Index axis : {0, 1}) {
      compareFused<float, Eigen::RowMajor>(
          gpu, shape, 1, 1e-6, [&](const auto& x) { return x.square().sum(list(axis)).sqrt() - x.chip(1, axis); });
    }
  }
  const OnGpu x(gpu, filled(list(5, 9), 1.f));
  OnGpu y(gpu, filled(list(5), 1.f));
  EXPECT_EQ(kernelsOf(gpu, [&] { y.device(gpu) += x.sum(list(1)); }), 1U);
  EXPECT_THAT(y.values(), testing::Each(10.f));
}

TEST_F(Fusion, EqualValuesOfDifferentSizesAreNotTheSame) {
  const Eigen::TensorMap<Host<float, 1>> few(nullptr, 3), many(nullptr, 3000);
  EXPECT_EQ(scalarOf(gpu, few.constant(1).eval().sum() + many.constant(1).eval().sum()), 3003);
}

// One type of expression, in which only the arguments decide whether it can be fused, or two parts are the same.
TEST_F(Fusion, FormsThatOnlyLookFusable) {
  const auto shape = list(40, 40);
  const auto a = onCpu(noise<Eigen::RowMajor>(shape).cast<float>());
  const auto b = onCpu(noise<Eigen::RowMajor>(shape, 1).cast<float>());
  const auto longer = onCpu(noise<Eigen::RowMajor>(list(40, 41)).cast<float>());
  for (int choice = 0; choice < 16; ++choice) {
    SCOPED_TRACE(choice);
    const Index reduced = choice & 1, spread = choice >> 1 & 1;
    const auto build = [&](const auto& x, const auto& other, const auto& wide) {
      const auto& second = choice / 4 == 0 || choice / 4 == 3 ? x : choice / 4 == 2 && reduced == 1 ? wide : other;
      return x - spreadBack((x * 2.f).sum(list(1)), shape, 1) +
             spreadBack((second * (choice / 4 == 3 ? 3.f : 2.f)).sum(list(reduced)), shape, spread);
    };
    EXPECT_TRUE(matchesCpu(gpu, 0, build, a, b, longer));
  }
}

TEST_F(Fusion, AnOutputThatOverlapsOtherRows) {
  const auto shape = list(300, 700);
  const auto host = onCpu(noise<Eigen::RowMajor>(list(301, 700)).cast<float>());
  using Matrix = Eigen::TensorMap<Host<float, 2>>;
  const auto build = [&](const Matrix& own, const Matrix& other) {
    return own / spreadBack(other.maximum(list(1)), shape, 1);
  };
  for (const Index shift : {0, 700}) {
    const OnGpu x(gpu, host);
    auto* first = const_cast<float*>(host.data());
    const auto expected = onCpu(build(Matrix(first + shift, shape), Matrix(first + 700 - shift, shape)));
    Matrix own(x.data() + shift, shape);
    own.device(gpu) = build(own, Matrix(x.data() + 700 - shift, shape));
    EXPECT_TRUE(same(evaluate(gpu, own, shape), expected, 1e-6));
  }
}

TEST_F(Fusion, AssertionsStillFire) {
  const std::pair<Index, const char*> kernels[] = {
      {101, "fusedRegisterRows"}, {5000, "fusedRows"}, {500000, "mapRows"}};
  for (const auto& [length, kernel] : kernels) {
    auto host = filled(list(3, length), 1.f);
    host(2, 57) = std::numeric_limits<float>::infinity();
    const SmallGpu without_cache(gpu);
    const Eigen::GpuDevice& device = length == 5000 ? without_cache.gpu : gpu;
    OnGpu x(device, host);
    x.device(device) = Eigen::contrib::checkFinite(x.map()) - Eigen::contrib::spread(x.minimum(list(1)));
    device.synchronize();
    const GpuError report = takeReport();
    EXPECT_EQ(report.kernel(), kernel);
    EXPECT_EQ(valuesOf(report), "value = inf, coordinates = (2, 57)");
  }
}

TEST_F(Fusion, AnAssertionInALargeTileGoesToItsOwnDevice) {
  if (!hasLargeTiles(stream)) GTEST_SKIP() << "a block cannot ask for more shared memory";
  const OwnStream other;
  const Eigen::GpuDevice sound(&other.stream, 3), failing(&stream, 3);
  auto host = filled(list(3, 20000), 1.f);
  OnGpu finite(sound, host);
  host(2, 57) = std::numeric_limits<float>::infinity();
  OnGpu infinite(failing, host);
  const auto check = [](auto& x, const Eigen::GpuDevice& device) {
    x.device(device) = Eigen::contrib::checkFinite(x.map()) - Eigen::contrib::spread(x.minimum(list(1)));
  };
  check(finite, sound);
  check(infinite, failing);
  ASSERT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  sound.synchronize();
  EXPECT_TRUE(takeReports().empty());
  failing.synchronize();
  EXPECT_THAT(takeReport().kernel(), HasSubstr("fusedRows"));
}

TEST_F(Fusion, RepeatsToTheBit) {
  for (const auto& shape : {list(5, 4001), list(1, kEmulated ? 12001 : 500001)}) {
    expectSameBits(
        *this, [](const auto& x) { return softmaxByHand(x, 1); }, onCpu(noise<Eigen::RowMajor>(shape).cast<float>()),
        shape);
  }
}

}  // namespace
}  // namespace test
