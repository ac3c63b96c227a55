// Contexts other than the primary one, and the default streams. Only CUDA's driver has these.
#include <cuda.h>
#include <test/support/Delay.h>
#include <test/support/Tensors.h>

namespace test {
namespace {

using Complex = std::complex<float>;
using Eigen::contrib::GpuGraph;
using DriverContext = GpuTest;

// The transform of ones is their number, and then zeros.
void expectTransformWorks(const Eigen::GpuDevice& gpu, Index length, bool captured = false) {
  const OnGpu x(gpu, filled(list(length), Complex(1)));
  const OnGpu<Complex, 1> y(gpu, list(length));
  const auto transform = [&] { y.map().device(gpu) = x.map().fft<Eigen::BothParts, Eigen::FFT_FORWARD>(list(0)); };
  captured ? GpuGraph(gpu, transform).replay() : transform();
  const auto result = y.download();
  EXPECT_NEAR(result(0).real() / length, 1, 1e-5) << length;
  EXPECT_NEAR(std::abs(result(length / 2)) / length, 0, 1e-5) << length;
}

void expectProductWorks(const Eigen::GpuDevice& gpu, bool captured = false) {
  const OnGpu x(gpu, filled(list(512, 512), 1.f));
  const OnGpu<float, 2> y(gpu, list(512, 512));
  const Eigen::array<Eigen::IndexPair<Index>, 1> pairs{{{1, 0}}};
  const auto multiply = [&] { y.map().device(gpu) = x.map().contract(x.map(), pairs); };
  delay(gpu);
  x.map().device(gpu) = x + x;
  captured ? GpuGraph(gpu, multiply).replay() : multiply();
  EXPECT_EQ(y.download()(511, 511), 2048);
}

void expectEverythingWorks(Recorder& recorder, const Eigen::GpuDevice& gpu) {
  expectTransformWorks(gpu, 4096);
  expectProductWorks(gpu);
  for (const Index length : {40000, 160000}) {
    Eigen::contrib::GpuTensor<float, 2, Eigen::RowMajor> rows(gpu, 4, length);
    rows.setConstant(1);
    EXPECT_EQ(evaluate(gpu, rows.sum(list(1)), list(4))(3), length);
    rows = Eigen::contrib::softmax(rows, 1);
    const auto shares = rows.toHost();
    ASSERT_EQ(shares.size(), 4 * length);  // otherwise the recorder has the reports that say why
    EXPECT_NEAR(shares(3, length - 1) * length, 1, 1e-5);
    rows = Eigen::contrib::checkFinite(rows / 0.f);
    gpu.synchronize();
    EXPECT_EQ(recorder.takeReport().kind(), GpuErrorKind::Assertion);
  }
}

// It comes first, so that the libraries are set up inside a capture too.
TEST_F(DriverContext, LibrariesArePreparedInTheCaptureOfABlockingStream) {
  cudaStream_t blocking = nullptr;
  ASSERT_EQ(cudaStreamCreate(&blocking), cudaSuccess);
  Index more = 0;
  for (const cudaStream_t captured : {blocking, cudaStreamPerThread}) {
    const Eigen::GpuStreamDevice device(&captured);
    expectProductWorks(Eigen::GpuDevice(&device), true);
    for (const Index length : {4096, 10007, 262144})
      expectTransformWorks(Eigen::GpuDevice(&device), length << more, true);
    ++more;
  }
  EXPECT_EQ(cudaStreamDestroy(blocking), cudaSuccess);
}

// This file is built with --default-stream per-thread.
TEST_F(DriverContext, TheLibrariesUseTheSameDefaultStreamAsTheKernels) {
  const Eigen::GpuStreamDevice device;
  EXPECT_EQ(Eigen::internal::gpu::explicitStream(device.stream()), cudaStreamPerThread);
  expectEverythingWorks(*this, Eigen::GpuDevice(&device));
  expectProductWorks(Eigen::GpuDevice(&device), true);
}

TEST_F(DriverContext, ASecondContextHasItsOwnState) {
  expectEverythingWorks(*this, gpu);
  for (int round = 0; round < 2; ++round) {
    CUcontext second = nullptr;
    CUctxCreateParams defaults{};
    ASSERT_EQ(cuCtxCreate(&second, &defaults, 0, 0), CUDA_SUCCESS);
    {
      const Eigen::contrib::GpuStream its_stream;
      expectEverythingWorks(*this, Eigen::GpuDevice(&its_stream));
      expectEverythingWorks(*this, gpu);
      CUcontext current = nullptr;
      EXPECT_EQ(cuCtxGetCurrent(&current), CUDA_SUCCESS);
      EXPECT_EQ(current, second);
    }
    ASSERT_EQ(cuCtxDestroy(second), CUDA_SUCCESS);
  }
  expectEverythingWorks(*this, gpu);
}

// There are many, because a fault that depends on the contexts before it may take dozens to show.
TEST_F(DriverContext, AGreenContextGetsClustersThatFit) {
  if (gpu.majorDeviceVersion() < 9) GTEST_SKIP() << "the GPU has no clusters";
  expectEverythingWorks(*this, gpu);
  for (int round = 0; round < roundsOf(2, 100) && !HasFailure(); ++round) {
    SCOPED_TRACE(round);
    const unsigned multiprocessors = round % 2 == 0 ? 8 : 64;
    CUdevResource whole{}, part{};
    unsigned parts = 1;
    CUdevResourceDesc description = nullptr;
    CUgreenCtx green = nullptr;
    cudaStream_t its_stream = nullptr;
    ASSERT_EQ(cuDeviceGetDevResource(0, &whole, CU_DEV_RESOURCE_TYPE_SM), CUDA_SUCCESS);
    ASSERT_EQ(cuDevSmResourceSplitByCount(&part, &parts, &whole, nullptr, 0, multiprocessors), CUDA_SUCCESS);
    ASSERT_EQ(cuDevResourceGenerateDesc(&description, &part, 1), CUDA_SUCCESS);
    ASSERT_EQ(cuGreenCtxCreate(&green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM), CUDA_SUCCESS);
    ASSERT_EQ(cuGreenCtxStreamCreate(&its_stream, green, CU_STREAM_NON_BLOCKING, 0), CUDA_SUCCESS);
    {
      const Eigen::GpuStreamDevice device(&its_stream);
      expectEverythingWorks(*this, Eigen::GpuDevice(&device));
    }
    EXPECT_EQ(cudaStreamDestroy(its_stream), cudaSuccess);
    EXPECT_EQ(cuGreenCtxDestroy(green), CUDA_SUCCESS);
  }
  expectEverythingWorks(*this, gpu);
}

}  // namespace
}  // namespace test
