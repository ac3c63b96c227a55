// What only hipBLAS and hipFFT are asked. The tests of contractions and transforms check their results.
#include <test/support/RefusedProduct.h>

#if EIGEN_GPU_WITH_HIP
namespace test {
namespace {

namespace ours = Eigen::internal::gpu;
using HipLibraries = GpuTest;

#if defined(TEST_HIP_ON_CUDA)
TEST_F(HipLibraries, AreFoundUnlessSwitchedOff) {
  EXPECT_EQ(ours::blas().found(), std::getenv("EIGEN_GPU_LIBRARIES") == nullptr);
  EXPECT_EQ(ours::fftLibrary().found(), ours::blas().found());
}
#endif

TEST_F(HipLibraries, StatusOfHipblasIsInTheReport) {
  if (!ours::blas().found()) GTEST_SKIP() << "there is no hipBLAS";
  EXPECT_THAT(reportOfRefusedProduct(*this).what(),
              testing::ContainsRegex("hipblasGemmEx(_v2)?_64 failed: HIPBLAS_STATUS_INVALID_VALUE"));
}

TEST_F(HipLibraries, TransformLeavesItsInputAlone) {
  if (!ours::fftLibrary().found()) GTEST_SKIP() << "there is no hipFFT";
  using Complex = std::complex<float>;
  const OnGpu from(gpu, vectorOf<Complex>({1, 2}));
  const OnGpu<Complex, 1> to(gpu, list(2));
  const OnGpu<char, 1> workspace(gpu, list(1 << 20));
  const ours::FftBatch work{ours::FftType::ComplexFloat, 1, 1, {2}, -1, from.data(), to.data()};
  EXPECT_TRUE(
      ours::fftLibrary().transform(contextOf(gpu), handle, work, [&](std::size_t) { return workspace.data(); }));
  EXPECT_THAT(to.values(), testing::ElementsAre(Complex(3), Complex(-1)));
  EXPECT_THAT(from.values(), testing::ElementsAre(Complex(1), Complex(2)));
}

}  // namespace
}  // namespace test
#endif
