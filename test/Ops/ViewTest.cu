#include <test/support/RandomShapes.h>

namespace test {
namespace {

using Views = GpuTest;
using Aliasing = GpuTest;

// Random arguments for each kind of view of one shape.
struct ViewArguments {
  ViewArguments(Random& random, const Eigen::array<Index, 3>& shape)
      : order(randomAxes<3>(random, 3)), axis(order[0]), chip(static_cast<Index>(random() % shape[axis])) {
    const auto below = [&](Index n) { return test::below(random, n); };
    for (int i = 0; i < 3; ++i) {
      counts[i] = shape[i] == 1 ? 1 + below(20) : 1 + below(2);
      offsets[i] = below(2) * below(shape[i]);
      extents[i] = shape[i] - offsets[i] - below(2) * below(shape[i] - offsets[i]);
      reversed[i] = below(2) == 0;
      steps[i] = 1 + below(3);
      signed_steps[i] = reversed[i] ? -steps[i] : steps[i];
      starts[i] = reversed[i] ? offsets[i] + extents[i] + 1 : offsets[i];
      stops[i] = reversed[i] ? offsets[i] - 2 : offsets[i] + extents[i] + 1;
    }
  }

  // Calls `use(view)` for each view that can also be written, where `view(tensor)` applies it.
  template <typename Use>
  void forEachWritable(const Use& use) const {
    use([&](auto&& t) { return t.shuffle(order); });
    use([&](auto&& t) { return t.slice(offsets, extents); });
    use([&](auto&& t) { return t.chip(chip, axis); });
    use([&](auto&& t) { return t.reverse(reversed); });
    use([&](auto&& t) { return t.stride(steps); });
    use([&](auto&& t) { return t.stridedSlice(starts, stops, signed_steps); });
  }

  Eigen::array<Index, 3> order, counts{}, offsets{}, extents{}, steps{}, signed_steps{}, starts{}, stops{};
  Eigen::array<bool, 3> reversed{};
  Index axis, chip;
};

template <typename T, int Layout>
void compareViews(const Eigen::GpuDevice& whole) {
  Random random(Layout);
  const SmallGpu small(whole);
  for (int round = 0; round < 40; ++round) {
    const Eigen::GpuDevice& gpu = round % 2 == 0 ? whole : small.gpu;
    const auto shape = randomShape<3>(random, 3000);
    SCOPED_TRACE("round " + std::to_string(round) + ", " + describe(shape));
    const ViewArguments v(random, shape);
    const auto x = generate<T, Layout>(shape, [](Index i) { return i; });
    const int offset = round % 3;
    EXPECT_TRUE(matchesCpu(
        gpu, offset, [&](const auto& t) { return t.broadcast(v.counts); }, x));
    EXPECT_TRUE(matchesCpu(
        gpu, offset, [&](const auto& t) { return t.swap_layout(); }, x));
    v.forEachWritable([&](const auto& view) {
      EXPECT_TRUE(matchesCpu(gpu, offset, view, x));

      auto expected = x;
      const auto source = onCpu(-view(x));
      view(expected) = source;
      const OnGpu actual(gpu, x, offset);
      auto target = actual.map();
      view(target).device(gpu) = OnGpu(gpu, source).map();
      EXPECT_TRUE(same(actual.download(), expected));
    });
  }
}

TEST_F(Views, ReadAndWriteLikeTheCpuInRowMajor) { compareViews<float, Eigen::RowMajor>(gpu); }
TEST_F(Views, ReadAndWriteLikeTheCpuInColumnMajor) { compareViews<short, Eigen::ColMajor>(gpu); }

TEST_F(Views, ComposeUnderAReduction) {
  Random random(5);
  for (int round = 0; round < 25; ++round) {
    const auto shape = randomShape<3>(random, 3000);
    const ViewArguments v(random, shape);
    const auto build = [&](const auto& t) {
      return (t + t).slice(v.offsets, v.extents).broadcast(v.counts).sum(list(v.axis));
    };
    ASSERT_TRUE(matchesCpu(gpu, round % 3, build, randomWhole<float>(shape, -9, 9, 1))) << "round " << round;
  }
}

TEST_F(Views, OfUnaryFunctorsGoBeneathThem) {
  Random random(6);
  for (int round = 0; round < 25; ++round) {
    const auto shape = randomShape<3>(random, 3000);
    const ViewArguments v(random, shape);
    const auto build = [&](const auto& t) {
      const auto thirds = (t.template cast<int>() * 7 - 300) / 3;
      const auto part = thirds.reverse(v.reversed).abs().slice(v.offsets, v.extents);
      return part.template cast<double>().broadcast(v.counts);
    };
    ASSERT_TRUE(matchesCpu(gpu, round % 3, build, randomWhole<std::uint8_t>(shape, 0, 255, 1))) << "round " << round;
  }
}

TEST_F(Views, OfNothingAreEmpty) {
  const OnGpu x(gpu, filled(list(4, 5), 1.f));
  EXPECT_EQ(scalarOf(gpu, x.slice(list(4, 0), list(0, 5)).sum()), 0);
  EXPECT_EQ(scalarOf(gpu, x.broadcast(list(0, 2)).sum()), 0);
}

TEST_F(Aliasing, AddingATensorsTransposeToItself) {
  OnGpu x(gpu, generate<int>(list(1000, 1000), [](Index i) { return i; }));
  x.device(gpu) = x + x.shuffle(list(1, 0));
  EXPECT_TRUE(
      same(x.download(), generate<int>(list(1000, 1000), [](Index i) { return 1001 * (i / 1000 + i % 1000); })));
}

TEST_F(Aliasing, ShiftedMapsOfOneBuffer) {
  const Index n = 20000;
  OnGpu x(gpu, generate<int>(list(n + 5), [](Index i) { return i; }));
  using Vector = Eigen::TensorMap<Host<int, 1>>;
  Vector(x.data() + 5, n).device(gpu) = Vector(x.data(), n);
  EXPECT_TRUE(same(x.download(), generate<int>(list(n + 5), [](Index i) { return i < 5 ? i : i - 5; })));
}

TEST_F(Aliasing, WideningCastOverItsOwnInput) {
  const Index n = 20000;
  const auto shorts = generate<short>(list(2 * n), [](Index i) { return i % 1000; });
  OnGpu x(gpu, shorts);
  Eigen::TensorMap<Host<int, 1>> wide(reinterpret_cast<int*>(x.data()), n);
  wide.device(gpu) = Eigen::TensorMap<Host<short, 1>>(x.data(), n).cast<int>();
  EXPECT_TRUE(same(evaluate(gpu, wide, list(n)), generate<int>(list(n), [](Index i) { return i % 1000; })));
}

TEST_F(Aliasing, ReductionIntoItsOwnInput) {
  OnGpu x(gpu, filled(list(3000, 40), 1.f));
  Eigen::TensorMap<Host<float, 1>> last(x.data() + x.size() - 3000, 3000);
  last.device(gpu) = x.sum(list(1));
  EXPECT_TRUE(same(evaluate(gpu, last, list(3000)), filled(list(3000), 40.f)));
}

TEST_F(Aliasing, RowBroadcastOverItsOwnTensor) {
  OnGpu x(gpu, filled(list(300, 70), 1.f));
  x.device(gpu) += x.slice(list(0, 0), list(1, 70)).broadcast(list(300, 1));
  EXPECT_THAT(x.values(), testing::Each(2.f));
}

TEST_F(Aliasing, UpdatingAViewInPlaceNeedsNoTemporary) {
  OnGpu x(gpu, filled(list(2, 3), 1.f));
  const Graph graph(gpu, [&] { x.chip(1, 1).device(gpu) += x.chip(1, 1).constant(4.f); });
  EXPECT_EQ(graph.nodes(), 1U);
  graph.replay();
  EXPECT_THAT(x.values(), testing::ElementsAre(1, 5, 1, 1, 5, 1));
}

TEST_F(Views, ALargeBroadcastOfUnalignedStretches) {
  const SmallGpu part(gpu);
  for (const auto& [kept, counts] :
       {std::pair(list(1, 1, 129), list(1, 1031, 1)), std::pair(list(7, 1, 6), list(1, 2048, 1)),
        std::pair(list(7, 1, 6), list(1, 2047, 1)), std::pair(list(3, 1, 5), list(2, 4096, 1))}) {
    const auto build = [&repeats = counts](const auto& x) { return x.broadcast(repeats); };
    const auto widened = [&](const auto& x) { return build(x.template cast<int>()); };
    const auto x = generate<short>(kept, [](Index i) { return i; });
    EXPECT_TRUE(matchesCpu(part.gpu, 1, build, x)) << describe(counts);
    EXPECT_TRUE(matchesCpu(part.gpu, 1, widened, x)) << describe(counts);
  }
}

}  // namespace
}  // namespace test
