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
  const ours::BlasProduct product{ours::BlasType::Float, 64, 64, 64, 1, matrix, matrix, y.data(), 64, nullptr, 0};
  EXPECT_EQ(ours::blasLt().multiply(contextOf(gpu), handle, product, {x.data(), y.data()}), ours::LibraryResult::Done);
  EXPECT_THAT(y.values(), testing::Each(70.f));
}

#if defined(CUDNN_MAJOR) && CUDNN_MAJOR == 9
namespace dnn = ours::dnn_names;
static_assert(equal(dnn::Type::Float, CUDNN_DATA_FLOAT) && equal(dnn::Type::Double, CUDNN_DATA_DOUBLE) &&
              equal(dnn::Type::Half, CUDNN_DATA_HALF) && equal(dnn::Type::Bfloat16, CUDNN_DATA_BFLOAT16));
static_assert(equal(dnn::Kind::Convolution, CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR) &&
              equal(dnn::Kind::Plan, CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR) &&
              equal(dnn::Kind::Forward, CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR) &&
              equal(dnn::Kind::Graph, CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR) &&
              equal(dnn::Kind::Tensor, CUDNN_BACKEND_TENSOR_DESCRIPTOR));
static_assert(equal(dnn::Key::Stride, CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES) &&
              equal(dnn::Key::Axes, CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS) &&
              equal(dnn::Key::Candidates, CUDNN_ATTR_ENGINEHEUR_RESULTS) &&
              equal(dnn::Key::CandidateEngine, CUDNN_ATTR_ENGINECFG_ENGINE) &&
              equal(dnn::Key::PlanWorkspace, CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE) &&
              equal(dnn::Key::Output, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y) &&
              equal(dnn::Key::GraphOperations, CUDNN_ATTR_OPERATIONGRAPH_OPS) &&
              equal(dnn::Key::TensorStrides, CUDNN_ATTR_TENSOR_STRIDES) &&
              equal(dnn::Key::TensorId, CUDNN_ATTR_TENSOR_UNIQUE_ID) &&
              equal(dnn::Key::ArgumentPointers, CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS) &&
              equal(dnn::Key::ArgumentWorkspace, CUDNN_ATTR_VARIANT_PACK_WORKSPACE) &&
              equal(dnn::Key::NumericalNotes, CUDNN_ATTR_ENGINE_NUMERICAL_NOTE) &&
              equal(dnn::Key::BehaviourNotes, CUDNN_ATTR_ENGINE_BEHAVIOR_NOTE));
static_assert(equal(dnn::Value::HeuristicMode, CUDNN_TYPE_HEUR_MODE) &&
              equal(dnn::Value::NumericalNote, CUDNN_TYPE_NUMERICAL_NOTE) &&
              equal(dnn::Value::Descriptor, CUDNN_TYPE_BACKEND_DESCRIPTOR) &&
              equal(dnn::Value::BehaviourNote, CUDNN_TYPE_BEHAVIOR_NOTE));
static_assert(equal(dnn::kTensorCores, CUDNN_NUMERICAL_NOTE_TENSOR_CORE) &&
              equal(dnn::kRoundsInputs, CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS) &&
              equal(dnn::kRoundsPartialSums, CUDNN_NUMERICAL_NOTE_REDUCED_PRECISION_REDUCTION) &&
              equal(dnn::kFft, CUDNN_NUMERICAL_NOTE_FFT) &&
              equal(dnn::kNondeterministic, CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC) &&
              equal(dnn::kWinograd, CUDNN_NUMERICAL_NOTE_WINOGRAD) &&
              equal(dnn::kCompilesAtRunTime, CUDNN_BEHAVIOR_NOTE_RUNTIME_COMPILATION));
static_assert(equal(dnn::Type::Int, CUDNN_DATA_INT32) && equal(dnn::Type::Bool, CUDNN_DATA_BOOLEAN) &&
              equal(dnn::Reduction::Sum, CUDNN_REDUCE_TENSOR_ADD) &&
              equal(dnn::Reduction::Maximum, CUDNN_REDUCE_TENSOR_MAX) && equal(dnn::kMinorVersion, MINOR_VERSION));
static_assert(equal(dnn::Function::Times, CUDNN_POINTWISE_MUL) && equal(dnn::Function::Over, CUDNN_POINTWISE_DIV) &&
              equal(dnn::Function::Minus, CUDNN_POINTWISE_SUB) && equal(dnn::Function::Exp, CUDNN_POINTWISE_EXP) &&
              equal(dnn::Function::Log, CUDNN_POINTWISE_LOG) && equal(dnn::Function::AtLeast, CUDNN_POINTWISE_CMP_GE) &&
              equal(dnn::Function::Position, CUDNN_POINTWISE_GEN_INDEX) &&
              equal(dnn::Function::Select, CUDNN_POINTWISE_BINARY_SELECT));
static_assert(equal(dnn::Kind::Apply, CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR) &&
              equal(dnn::Kind::Multiply, CUDNN_BACKEND_OPERATION_MATMUL_DESCRIPTOR) &&
              equal(dnn::Kind::Reduce, CUDNN_BACKEND_OPERATION_REDUCTION_DESCRIPTOR));
static_assert(equal(dnn::Key::FunctionAxis, CUDNN_ATTR_POINTWISE_AXIS) &&
              equal(dnn::Key::FunctionResult, CUDNN_ATTR_OPERATION_POINTWISE_YDESC) &&
              equal(dnn::Key::Condition, CUDNN_ATTR_OPERATION_POINTWISE_TDESC) &&
              equal(dnn::Key::TensorIsOnHost, CUDNN_ATTR_TENSOR_IS_BY_VALUE) &&
              equal(dnn::Key::ProductSumType, CUDNN_ATTR_MATMUL_COMP_TYPE) &&
              equal(dnn::Key::ProductOptions, CUDNN_ATTR_OPERATION_MATMUL_DESC) &&
              equal(dnn::Key::ReductionType, CUDNN_ATTR_REDUCTION_COMP_TYPE) &&
              equal(dnn::Key::ReductionOptions, CUDNN_ATTR_OPERATION_REDUCTION_DESC));
static_assert(equal(dnn::Value::Bool, CUDNN_TYPE_BOOLEAN) && equal(dnn::Value::Function, CUDNN_TYPE_POINTWISE_MODE) &&
              equal(dnn::Value::Reduction, CUDNN_TYPE_REDUCTION_OPERATOR_TYPE));
static_assert(equal(dnn::kFallbackHeuristic, CUDNN_HEUR_MODE_FALLBACK) &&
              equal(dnn::kUsualHeuristic, CUDNN_HEUR_MODE_A) &&
              equal(dnn::kCrossCorrelation, CUDNN_CROSS_CORRELATION) &&
              equal(dnn::kOutOfMemory, CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED));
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
  EXPECT_EQ(ours::dnn().run(contextOf(gpu), handle, work, room), ours::LibraryResult::Done);
  EXPECT_TRUE(same(y.download(), filled(list(16, 16), half(144))));
}

TEST_F(CudaLibraryNumbers, CudnnTakesAttention) {
  if (!ours::dnn().found()) GTEST_SKIP() << "cuDNN 9 is missing or switched off";
  using Eigen::half;
  const auto shape = list(2, 3, 40, 64);
  const OnGpu zeros(gpu, filled(shape, half(0))), y(gpu, filled(shape, half(-1)));
  const OnGpu v(gpu, generate<half>(shape, [](Index i) { return 2 * (i / 64 % 40); }));
  const OnGpu<char, 1> workspace(gpu, list(1 << 24));
  const auto room = [&](std::size_t bytes) { return bytes <= 1 << 24 ? workspace.data() : nullptr; };
  const std::array<int, 3> strides{3 * 40 * 64, 40 * 64, 64};
  for (const bool causal : {false, true}) {
    const ours::DnnAttention work{ours::dnn_names::Type::Half,
                                  2,
                                  3,
                                  40,
                                  40,
                                  64,
                                  64,
                                  causal,
                                  1,
                                  {zeros.data(), zeros.data(), v.data(), y.data()},
                                  {strides, strides, strides, strides}};
    const ours::LibraryResult result = ours::dnn().run(contextOf(gpu), handle, work, room);
    if (result == ours::LibraryResult::Declined) GTEST_SKIP() << "needs cuDNN 9.19, and a GPU of sm_80 or later";
    EXPECT_TRUE(same(y.download(), generate<half>(shape, [&](Index i) { return causal ? i / 64 % 40 : 39; }), 1e-3));
  }
}

}  // namespace
}  // namespace test
#endif
