#include <test/support/GpuTest.h>

#include <numeric>

namespace test {
namespace {

using Eigen::contrib::GpuEvent;
using Eigen::contrib::GpuGraph;
using Eigen::contrib::GpuStream;
using Eigen::contrib::PinnedBuffer;
using testing::ElementsAre;
using Owners = GpuTest;
using Counters = Eigen::contrib::GpuTensor<float, 1>;

__global__ void failAnAssertion(int value) { EIGEN_GPU_ASSERT(value == 0, value); }

std::vector<float> contentsOf(const PinnedBuffer<float>& buffer) { return {buffer.begin(), buffer.end()}; }

TEST_F(Owners, AStreamReportsWhatNobodyWaitedFor) {
  {
    const GpuStream owned;
    EXPECT_NE(owned.stream(), gpuStreamDefault);
    LAUNCH_GPU_KERNEL(failAnAssertion, 1, 1, 0, Eigen::GpuDevice(&owned), 7);
  }
  EXPECT_EQ(valuesOf(takeReport()), "value = 7");
}

TEST_F(Owners, AStreamOnAMissingGpuIsOneReport) {
  EXPECT_EQ(GpuStream(99).stream(), gpuStreamDefault);
  EXPECT_EQ(takeReport().code(), gpuErrorInvalidDevice);
}

TEST_F(Owners, StayOnTheirGpuWhicheverIsCurrent) {
  int gpus = 0;
  ASSERT_EQ(gpuGetDeviceCount(&gpus), gpuSuccess);
  if (gpus < 2) GTEST_SKIP() << "it needs two GPUs";
  const GpuStream owned(1);
  const Eigen::GpuDevice second(&owned);
  Counters x(second, 2);
  x.setConstant(1);
  GpuGraph(second, [&] { x += x; }).replay();
  EXPECT_EQ(x.toHost()(1), 2);
  x.device(gpu) = x + x;
  EXPECT_THAT(takeReport().what(), HasSubstr("is on GPU 1, but the assignment runs on GPU 0"));

  GpuEvent here, there;
  here.record(gpu);
  there.record(gpu);
  there.record(second);
  EXPECT_TRUE(std::isnan(there.millisecondsSince(here)));
  EXPECT_THAT(takeReport().what(), HasSubstr("on GPU 1 is timed against one on GPU 0"));
}

TEST_F(Owners, AnEventOrdersTwoStreams) {
  const GpuStream second_stream;
  const Eigen::GpuDevice second(&second_stream);
  Counters x(gpu, 3), y(second, 3);
  PinnedBuffer<float> in(3), out(3);
  std::iota(in.begin(), in.end(), 1.f);

  GpuEvent uploaded, done;
  x.copyFromAsync(in);
  uploaded.record(gpu);
  uploaded.enqueueWait(second);
  y = x + x;
  y.copyToAsync(out);
  done.record(second);
  done.synchronize();
  EXPECT_THAT(contentsOf(out), ElementsAre(2, 4, 6));
  EXPECT_TRUE(uploaded.ready());
  EXPECT_GE(done.millisecondsSince(uploaded), 0);
}

TEST_F(Owners, AnEventThatWasNeverRecordedIsReachedButHasNoTime) {
  const GpuEvent never;
  never.enqueueWait(gpu);
  never.synchronize();
  EXPECT_TRUE(never.ready());
  EXPECT_EQ(never.event(), nullptr);
  EXPECT_TRUE(std::isnan(never.millisecondsSince(never)));
  EXPECT_THAT(takeReport().what(), HasSubstr("before it has been recorded"));
}

TEST_F(Owners, APinnedBufferOfTheWrongSizeIsRefused) {
  EXPECT_EQ(PinnedBuffer<float>(-1).size(), 0);
  EXPECT_THAT(takeReport().what(), HasSubstr("has the size -1"));
  PinnedBuffer<float> buffer(2);
  Counters x(gpu, 3);
  x.copyToAsync(buffer);
  EXPECT_THAT(takeReport().what(), HasSubstr("shape (3) is copied to or from a PinnedBuffer of 2 elements"));
  const PinnedBuffer<float> moved = std::move(buffer);
  EXPECT_EQ(moved.size(), 2);
  x.copyFromAsync(buffer);  // NOLINT(bugprone-use-after-move)
  EXPECT_THAT(takeReport().what(), HasSubstr("of 0 elements"));
}

TEST_F(Owners, AGraphRunsOnlyWhenReplayedAndReadsMemoryAnew) {
  Counters step(gpu, 1), total(gpu, 1);
  PinnedBuffer<float> input(1);
  total.setZero();
  GpuGraph graph(gpu, [&] {
    step.copyFromAsync(input);
    total += step;
  });
  ASSERT_TRUE(graph);
  EXPECT_EQ(total.toHost()(0), 0);
  for (const float value : {1.f, 20.f, 300.f}) {
    input[0] = value;
    graph.replay();
    gpu.synchronize();
  }
  EXPECT_EQ(total.toHost()(0), 321);

  graph = GpuGraph(gpu, [&] { LAUNCH_GPU_KERNEL(failAnAssertion, 1, 1, 0, gpu, 5); });
  graph.replay();
  gpu.synchronize();
  EXPECT_EQ(valuesOf(takeReport()), "value = 5");
}

TEST_F(Owners, AFailedCaptureLeavesNoPartOfAGraph) {
  Counters x(gpu, 2), longer(gpu, 3);
  x.setConstant(1);
  const GpuGraph refused(gpu, [&] {
    x += x;
    x += longer;
  });
  EXPECT_THAT(takeReport().what(), HasSubstr("(2) and (3)"));
  EXPECT_FALSE(refused);
  refused.replay();
  EXPECT_THAT(takeReport().what(), HasSubstr("an empty GpuGraph is replayed"));

  const GpuGraph spoiled(gpu, [&] {
    EXPECT_NE(gpuStreamSynchronize(gpu.stream()), gpuSuccess);
    x += x;
  });
  EXPECT_FALSE(spoiled);
  EXPECT_FALSE(takeReports().empty());

  EXPECT_THROW(GpuGraph(gpu, [] { throw std::logic_error("from the work"); }), std::logic_error);
  x += x;
  EXPECT_EQ(x.toHost()(0), 2);

  const Eigen::GpuStreamDevice default_stream;
  EXPECT_FALSE(GpuGraph(Eigen::GpuDevice(&default_stream), [] {}));
  EXPECT_THAT(takeReport().what(), HasSubstr("the default stream cannot be captured"));
}

#if defined(EIGEN_GPU_EMULATOR)
// Each step stops at a failure, as a program would whose handler returns.
void useEveryOwner(const int& reports) {
  const GpuStream owned;
  const Eigen::GpuDevice gpu(&owned);
  if (reports != 0) return;
  Counters x(gpu, 2);
  if (reports == 0) x.setValues({1, 2});
  PinnedBuffer<float> out(2);
  if (reports != 0) return;
  const GpuGraph graph(gpu, [&] { x += x; });
  GpuEvent done;
  if (reports == 0) graph.replay();
  if (reports == 0) x.copyToAsync(out);
  if (reports == 0) done.record(gpu);
  if (reports == 0) done.synchronize();
  if (reports != 0) return;
  EXPECT_THAT(contentsOf(out), ElementsAre(2, 4));
  const auto host = x.toHost();
  EXPECT_EQ(host.size(), reports == 0 ? 2 : 0);
}

TEST_F(Owners, AFailureOfAnyCallIsReportedOnceAndLeaksNothing) {
  namespace emulator = Eigen::emulator;
  int reports = 0;
  useEveryOwner(reports);  // the first use of a GPU makes further calls
  const emulator::Counters before = emulator::counters();
  useEveryOwner(reports);
  const std::int64_t calls = emulator::counters().calls - before.calls;
  ASSERT_GT(calls, 20);

  for (const bool throws : {false, true}) {
    const auto recorder = Eigen::setGpuErrorHandler([&](const GpuError& error) {
      ++reports;
      if (throws) throw error;
    });
    for (std::int64_t n = 1; n <= calls; ++n) {
      reports = 0;
      emulator::failNthCall(n);
      try {
        useEveryOwner(reports);
      } catch (const GpuError& error) {
        EXPECT_EQ(error.code(), gpuErrorUnknown);
      }
      emulator::failNthCall(0);
      cudaDeviceSynchronize();  // memory is freed in stream order
      EXPECT_EQ(reports, 1) << "call " << n << (throws ? ", thrown" : "");
      EXPECT_EQ(emulator::counters().live_allocations, before.live_allocations) << "call " << n;
    }
    Eigen::setGpuErrorHandler(recorder);
  }
}
#endif

}  // namespace
}  // namespace test
