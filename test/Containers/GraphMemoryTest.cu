// What a GpuGraph does when its tensors belong to other streams, change, or end before it.
#include <test/support/Delay.h>
#include <test/support/Tensors.h>

namespace test {
namespace {

using Eigen::contrib::GpuGraph;
using Eigen::contrib::GpuStream;
using Eigen::contrib::PinnedBuffer;
using testing::ElementsAre;

class GraphMemory : public GpuTest {
 protected:
  using Vector = Eigen::contrib::GpuTensor<float, 1>;

  Vector vectorWith(float value, Index size = 64) const {
    return {gpu, filled<float, Eigen::ColMajor>(list(size), value)};
  }

  static void replay(const GpuGraph& graph, int times) {
    for (int i = 0; i < times; ++i) graph.replay();
  }
};

TEST_F(GraphMemory, TakesTheWorkOfAnotherStreamsTensor) {
  const GpuStream second;
  const Eigen::GpuDevice other(&second);
  Vector x(other, 64);
  delay(other);
  x.setZero();
  const GpuGraph graph(gpu, [&] { x = x + 1.f; });
  replay(graph, 5);
  EXPECT_EQ(x.toHost()(0), 5);
}

TEST_F(GraphMemory, WorkThatNamesAnotherStreamIsReported) {
  const OwnStream other;
  Vector x = vectorWith(0);
  EXPECT_FALSE(GpuGraph(gpu, [&] { x.device(other.gpu) = x + 1.f; }));
  EXPECT_THAT(takeReport().what(), HasSubstr("queued on another stream than the one that is captured"));
  EXPECT_EQ(x.toHost()(0), 0);
}

TEST_F(GraphMemory, NeverWritesIntoAnUnrelatedTensor) {
  using Change = std::function<void(std::optional<Vector>&)>;
  const std::pair<Change, bool> changes_and_reports[] = {
      {[](auto& x) { x->resize(128); }, true},
      {[&](auto& x) { *x = vectorWith(3); }, true},
      {[](auto& x) { x.reset(); }, false},
      {[](auto& x) { const Vector taken(std::move(*x)); }, false},
  };
  for (const auto& [change, reports] : changes_and_reports) {
    std::optional<Vector> x = vectorWith(0);
    const GpuGraph graph(gpu, [&] { *x = *x + 1.f; });
    change(x);
    const Vector unrelated = vectorWith(7);
    graph.replay();
    EXPECT_EQ(unrelated.toHost()(0), 7);
    if (reports) {
      EXPECT_THAT(takeReport().what(), HasSubstr("was given other memory"));
    }
  }
}

TEST_F(GraphMemory, FollowsItsMemoryThroughASwap) {
  Vector x = vectorWith(0), y = vectorWith(10);
  const GpuGraph graph(gpu, [&] { x = x + 1.f; });
  std::swap(x, y);
  graph.replay();
  EXPECT_EQ(y.toHost()(0), 1);
  EXPECT_EQ(x.toHost()(0), 10);
}

TEST_F(GraphMemory, OwnsTheTensorsThatItsWorkMakes) {
  Vector x = vectorWith(1);
  const auto step = [&](const Vector& from) {
    return Vector(gpu, Vector(gpu, from + from).cumsum(0) * 0.f + from * 2.f);
  };
  const GpuGraph graph(gpu, [&] { x = step(step(x)); });
  const Vector unrelated = vectorWith(7);
  replay(graph, 3);
  EXPECT_EQ(x.toHost()(63), 64);
  EXPECT_EQ(unrelated.toHost()(0), 7);
}

TEST_F(GraphMemory, ASwapInTheWorkIsRightOrReported) {
  Vector now = vectorWith(0), next = vectorWith(0);
  const auto step = [&] {
    next = now + 1.f;
    std::swap(now, next);
  };
  replay(GpuGraph(gpu, [&] { step(), step(); }), 3);
  EXPECT_EQ(now.toHost()(0), 6);

  replay(GpuGraph(gpu, step), 2);
  EXPECT_THAT(takeReport().what(), HasSubstr("swap an even number of times"));
  EXPECT_EQ(now.toHost()(0), 7);
}

TEST_F(GraphMemory, OutlivesItsStreamAndItsPinnedBuffers) {
  std::optional<GpuGraph> graph;
  Vector x = vectorWith(0, 2);
  {
    const GpuStream brief;
    PinnedBuffer<float> in(2), out(2);
    in[0] = 3, in[1] = 4;
    graph.emplace(Eigen::GpuDevice(&brief), [&] { x.copyFromAsync(in), x.copyToAsync(out); });
  }
  graph->replay();
  EXPECT_EQ(x.toHost()(1), 4);
}

TEST_F(GraphMemory, OutlivingAnyOtherInterfaceIsReported) {
  std::optional<GpuGraph> graph;
  {
    const Eigen::GpuStreamDevice brief(&handle);
    graph.emplace(Eigen::GpuDevice(&brief), [] {});
  }
  graph->replay();
  EXPECT_THAT(takeReport().what(), HasSubstr("a GpuGraph is used after its StreamInterface was destroyed"));
}

TEST_F(GraphMemory, DrawsNewRandomNumbersAtEachReplayAndTheSameFromOneSeed) {
  const auto twoDraws = [&](bool own_capture) {
    Vector y = vectorWith(0);
    const auto draw = [&] { y = y.random(Eigen::internal::UniformRandomGenerator<float>(42)); };
    const auto drawsOf = [&](const auto& graph) {
      graph.replay();
      const float first = y.toHost()(5);
      graph.replay();
      return std::pair(first, y.toHost()(5));
    };
    return own_capture ? drawsOf(Graph(gpu, draw)) : drawsOf(GpuGraph(gpu, draw));
  };
  const auto draws = twoDraws(false), of_users_graph = twoDraws(true);
  EXPECT_NE(draws.first, draws.second);
  EXPECT_EQ(twoDraws(false), draws);
  EXPECT_NE(of_users_graph.first, of_users_graph.second);
}

}  // namespace
}  // namespace test
