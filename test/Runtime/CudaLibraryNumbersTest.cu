// The numbers that we use of cuBLASLt, cuDNN and cuFFT's real transforms, beside their headers, and that they take
// work.
#include <test/support/Operations.h>

#if !defined(EIGEN_GPU_EMULATOR) && !EIGEN_GPU_WITH_HIP
#include <cublasLt.h>
#include <cufft.h>
#if __has_include(<cudnn.h>)
#include <cudnn.h>
#endif

namespace test {
namespace {

namespace ours = Eigen::internal::gpu;
using CudaLibraryNumbers = GpuTest;
using Lt = ours::BlasLt;

template <typename Ours, typename Theirs>
constexpr bool equal(Ours a, Theirs b) {
  return static_cast<int>(a) == static_cast<int>(b);
}

static_assert(equal(ours::FftType::RealFloat, CUFFT_R2C) && equal(ours::FftType::RealDouble, CUFFT_D2Z));
static_assert(equal(Lt::TransposeA, CUBLASLT_MATMUL_DESC_TRANSA) &&
              equal(Lt::TransposeB, CUBLASLT_MATMUL_DESC_TRANSB) &&
              equal(Lt::Epilogue, CUBLASLT_MATMUL_DESC_EPILOGUE) &&
              equal(Lt::BiasPointer, CUBLASLT_MATMUL_DESC_BIAS_POINTER));
static_assert(equal(Lt::MostWorkspace, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES) &&
              equal(Lt::ReductionSchemes, CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK) &&
              equal(Lt::AlignmentOfA, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES) &&
              equal(Lt::AlignmentOfD, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES));
static_assert(equal(Lt::kPlainEpilogue, CUBLASLT_EPILOGUE_DEFAULT) &&
              equal(Lt::kBiasEpilogue, CUBLASLT_EPILOGUE_BIAS) &&
              equal(Lt::kReducesInComputeType, CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE));
static_assert(sizeof(Lt::Descriptor) >= sizeof(cublasLtMatmulDescOpaque_t) &&
              sizeof(Lt::Choice) == sizeof(cublasLtMatmulHeuristicResult_t));

// Our own kernels would hide a library that declines everything.
TEST_F(CudaLibraryNumbers, CublasLtTakesAProductWithABias) {
  ASSERT_EQ(ours::blasLt().found(), std::getenv("EIGEN_GPU_LIBRARIES") == nullptr);
  if (!ours::blasLt().found()) GTEST_SKIP() << "the libraries are switched off";
  const OnGpu x(gpu, filled(list(64, 64), 1.f)), y(gpu, filled(list(64, 64), 5.f));
  const ours::BlasMatrix matrix{x.data(), 64, false, 0};
  const ours::BlasProduct product{ours::BlasType::Float, 64, 64, 64, 1, matrix, matrix, y.data(), nullptr, 0};
  EXPECT_EQ(ours::blasLt().multiply(contextOf(gpu), handle, product, {x.data(), y.data()}), ours::LibraryResult::Done);
  EXPECT_THAT(y.values(), testing::Each(70.f));
}

#if defined(CUDNN_MAJOR) && CUDNN_MAJOR == 9
using ours::Dnn;
static_assert(equal(Dnn::Float, CUDNN_DATA_FLOAT) && equal(Dnn::Double, CUDNN_DATA_DOUBLE) &&
              equal(Dnn::Half, CUDNN_DATA_HALF) && equal(Dnn::Bfloat16, CUDNN_DATA_BFLOAT16));
static_assert(equal(Dnn::MayUseTf32, CUDNN_DEFAULT_MATH) && equal(Dnn::TensorCores, CUDNN_TENSOR_OP_MATH) &&
              equal(Dnn::NoTensorCores, CUDNN_FMA_MATH));
static_assert(equal(Dnn::kChannelsLast, CUDNN_TENSOR_NHWC) && equal(Dnn::kCrossCorrelation, CUDNN_CROSS_CORRELATION) &&
              equal(Dnn::kOutOfMemory, CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED) &&
              equal(Dnn::kImplicitGemm, CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM));
#endif

TEST_F(CudaLibraryNumbers, CudnnTakesAConvolutionOfHalves) {
  if (!ours::dnn().found()) GTEST_SKIP() << "cuDNN 9 is missing or switched off";
  using Eigen::half;
  const OnGpu x(gpu, filled(list(16, 3, 3, 16), half(1)));
  const OnGpu<half, 2> y(gpu, list(16, 16));
  const OnGpu<char, 1> workspace(gpu, list(1 << 24));
  const ours::DnnConvolution work{ours::BlasType::Half,
                                  {16, 3, 3, 16},
                                  {16, 3, 3, 16},
                                  {16, 1, 1, 16},
                                  {1, 1},
                                  {0, 0},
                                  {1, 1},
                                  1,
                                  x.data(),
                                  x.data(),
                                  y.data()};
  const auto room = [&](std::size_t bytes) { return bytes <= 1 << 24 ? workspace.data() : nullptr; };
  EXPECT_EQ(ours::dnn().convolve(contextOf(gpu), handle, work, room), ours::LibraryResult::Done);
  EXPECT_TRUE(same(y.download(), filled(list(16, 16), half(144))));
}

}  // namespace
}  // namespace test
#endif
