// A GpuTensor's memory among several streams, and when its owners end in any order.
#include <test/support/Delay.h>
#include <test/support/Tensors.h>

#include <thread>

namespace test {
namespace {

using Eigen::contrib::GpuStream;
using Floats = Eigen::contrib::GpuTensor<float, 1>;
using testing::Each;

std::vector<float> elementsOf(const Floats& tensor) {
  const auto host = tensor.toHost();
  return {host.data(), host.data() + host.size()};
}

Floats constants(const Eigen::GpuDevice& gpu, float value, Index size = 100) {
  Floats tensor(gpu, size);
  tensor.setConstant(value);
  return tensor;
}

// The kinds of stream are ordered in different ways.
enum class StreamKind { Owned, Borrowed, Default };

class AnyStream {
 public:
  explicit AnyStream(StreamKind kind)
      : gpu(kind == StreamKind::Owned      ? &owned_
            : kind == StreamKind::Borrowed ? &borrowed_.stream
                                           : &default_) {}

 private:
  GpuStream owned_;
  OwnStream borrowed_;
  Eigen::GpuStreamDevice default_;

 public:
  const Eigen::GpuDevice gpu;
};

class TwoStreams : public testing::TestWithParam<std::tuple<StreamKind, StreamKind>>, public Recorder {
 protected:
  AnyStream first_{std::get<0>(GetParam())}, second_{std::get<1>(GetParam())};
  const Eigen::GpuDevice &home = first_.gpu, &other = second_.gpu;
};

const auto kStreamKinds = testing::Values(StreamKind::Owned, StreamKind::Borrowed, StreamKind::Default);
INSTANTIATE_TEST_SUITE_P(OfEachKind, TwoStreams, testing::Combine(kStreamKinds, kStreamKinds));

TEST_P(TwoStreams, AReadWaitsForAnotherStreamsWrite) {
  Floats x = constants(home, 1);
  delay(other);
  x.device(other) = x + 1.f;
  EXPECT_THAT(elementsOf(x), Each(2));

  Floats y(other, 100);
  delay(home);
  x = x * 5.f;
  y = x + x.sum().reshape(list(1)).broadcast(list(100));
  EXPECT_THAT(elementsOf(y), Each(1010));
}

TEST_P(TwoStreams, AWriteWaitsForAnotherStreamsRead) {
  Floats x = constants(home, 1), y(other, 100);
  delay(other);
  y = x + 1.f;
  x.setConstant(7);
  home.synchronize();
  EXPECT_THAT(elementsOf(y), Each(2));
}

TEST_P(TwoStreams, AViewOrAPointerIsOrderedLikeItsTensor) {
  Floats x = constants(home, 1), y(other, 50);
  delay(home);
  x += x;
  y = Floats::View(x.data() + 50, 50) * 2.f;
  EXPECT_THAT(elementsOf(y), Each(4));

  delay(other);
  other.memset(x.data(), 0, 100 * sizeof(float));
  EXPECT_THAT(elementsOf(x), Each(0));
}

__global__ void doubleElements(float* elements) { elements[threadIdx.x] *= 2; }

template <typename Evaluator>
__global__ void copyElements(Evaluator from, Floats::View to) {
  to.data()[threadIdx.x] = from.coeff(threadIdx.x);
}

TEST_P(TwoStreams, AUsersKernelIsOrderedByItsPointersViewsAndEvaluators) {
  Floats x = constants(home, 1), y(home, 100);
  delay(other);
  LAUNCH_GPU_KERNEL(doubleElements, 1, 100, 0, other, x.data());
  x += x;

  const auto sum = x + 1.f;
  Eigen::TensorEvaluator<decltype(sum), Eigen::GpuDevice> evaluator(sum, other);
  evaluator.evalSubExprsIfNeeded(nullptr);
  delay(other);
  LAUNCH_GPU_KERNEL(copyElements<decltype(evaluator)>, 1, 100, 0, other, evaluator, y.view());
  evaluator.cleanup();
  x.setZero();
  EXPECT_THAT(elementsOf(y), Each(5));
}

TEST_P(TwoStreams, MemoryIsNotReusedWhileAnotherStreamReadsIt) {
  Floats y(other, 100);
  {
    const Floats x = constants(home, 1);
    delay(other);
    y = x + 1.f;
  }
  const Floats next = constants(home, 9);
  home.synchronize();
  EXPECT_THAT(elementsOf(y), Each(2));
}

using SharedMemory = GpuTest;

TEST_F(SharedMemory, AStreamMayEndWhileItsWorkOnAnothersTensorIsUnderWay) {
  Floats x = constants(gpu, 1);
  for (const StreamKind kind : {StreamKind::Owned, StreamKind::Borrowed, StreamKind::Default}) {
    const AnyStream brief(kind);
    delay(brief.gpu);
    x.device(brief.gpu) = x * 2.f;
  }
  EXPECT_THAT(elementsOf(x), Each(8));
}

TEST_F(SharedMemory, ThreadsReadOneTensorOnTheirOwnStreams) {
  Floats x = constants(gpu, 1);
  delay(gpu);
  x += x;
  std::vector<std::thread> threads;
  threads.reserve(4);
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([&] {
      const GpuStream own;
      for (int round = 0; round < 5; ++round) EXPECT_THAT(elementsOf(Floats(Eigen::GpuDevice(&own), x + x)), Each(4));
    });
  }
  for (std::thread& thread : threads) thread.join();
}

TEST_F(SharedMemory, AnExpressionKeepsItsTensorsAlive) {
  const auto twice = constants(gpu, 3) * 2.f;
  const auto total = (constants(gpu, 1) + constants(gpu, 2).reverse(Eigen::array<bool, 1>{true})).cumsum(0).maximum();
  const Floats unrelated = constants(gpu, 9);
  EXPECT_THAT(elementsOf(Floats(gpu, twice)), Each(6));
  EXPECT_EQ(scalarOf(gpu, total), 300);
}

TEST_F(SharedMemory, AnExpressionSeesItsTensorAsItIsWhenAssigned) {
  Floats x = constants(gpu, 1);
  const auto twice = x * 2.f;
  x = constants(gpu, 4, 3);
  EXPECT_THAT(elementsOf(Floats(gpu, twice)), testing::ElementsAre(8, 8, 8));
}

TEST_F(SharedMemory, ATensorOutlivesItsGpuStream) {
  std::optional<Floats> x;
  {
    const GpuStream brief;
    x.emplace(constants(Eigen::GpuDevice(&brief), 1));
  }
  *x += *x;
  EXPECT_THAT(elementsOf(*x), Each(2));
  *x = x->broadcast(list(2));
  EXPECT_EQ(elementsOf(*x), std::vector<float>(200, 2));
}

TEST_F(SharedMemory, ATensorThatOutlivesAnyOtherInterfaceSaysSo) {
  std::optional<Floats> x;
  {
    const Eigen::GpuStreamDevice brief(&handle);
    x.emplace(constants(Eigen::GpuDevice(&brief), 1));
  }
  x->setZero();
  EXPECT_THAT(takeReport().what(), HasSubstr("a GpuTensor is used after its StreamInterface was destroyed"));
  EXPECT_EQ(scalarOf(gpu, x->sum()), 100);
}

#if defined(EIGEN_GPU_EMULATOR)
TEST_F(SharedMemory, WorkOnOneStreamNeitherWaitsNorUsesEvents) {
  const auto work = [&] {
    Floats x = constants(gpu, 1);
    x = Floats(gpu, x.cumsum(0)) + x;
    x = x.broadcast(list(2));
  };
  work();
  std::vector<std::string> calls;
  Eigen::emulator::observeCalls([&](const char* name) { calls.emplace_back(name); });
  work();
  Eigen::emulator::observeCalls(nullptr);
  EXPECT_THAT(calls, testing::Contains("launch"));
  EXPECT_THAT(calls, Each(testing::Not(testing::ContainsRegex("Event|Synchronize|Malloc$|Free$"))));
}
#endif

}  // namespace
}  // namespace test
