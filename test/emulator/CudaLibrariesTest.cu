// What cuBLASLt, cuDNN and cuFFT are asked, and what becomes of their statuses. CudaStandIns.cu answers for them.
#include <test/support/Operations.h>

#include "CudaStandIns.h"

namespace test {
namespace {

using stand_ins::calls;
using stand_ins::statuses;

class CudaLibraries : public GpuTest {
 protected:
  CudaLibraries() { calls.clear(), statuses.clear(); }

  // Expects `isRight()` where the library does the work and where it declines, and a report where it fails.
  template <typename Check>
  void expectEachOutcome(const std::string& function, int declines, int fails, const char* words,
                         const Check& isRight) {
    for (const int status : {0, declines}) {
      calls.clear(), statuses = {{function, status}};
      EXPECT_TRUE(isRight()) << function << " gives " << status;
      EXPECT_EQ(calls[function], 1);
    }
    statuses = {{function, fails}};
    EXPECT_FALSE(isRight());
    EXPECT_THAT(takeReport().what(), HasSubstr(function + " failed: " + words));
    statuses.clear();
  }
};

const auto kLinear = [](const auto& x, const auto& w, const auto& b, const auto& r) {
  return r + (contrib::matmul(x, w) + contrib::along(b, 2));
};

TEST_F(CudaLibraries, ABiasAndAResidualAreTheEpilogueOfAProduct) {
  const auto x = randomWhole<float>(list(2, 33, 60), -2, 2, 1), r = randomWhole<float>(list(2, 33, 70), -99, 99, 2);
  const auto w = randomWhole<float>(list(60, 70), -2, 2, 3), turned = randomWhole<float>(list(70, 60), -2, 2, 4);
  const auto b = randomWhole<float>(list(70), -99, 99, 5);
  for (const char* function : {"cublasLtMatmulAlgoGetHeuristic", "cublasLtMatmul"})
    expectEachOutcome(function, 15, 7, "CUBLAS_STATUS_INVALID_VALUE",
                      [&] { return matchesCpu(gpu, 0, kLinear, x, w, b, r); });

  calls.clear();
  EXPECT_TRUE(matchesCpu(gpu, 1, kLinear, x, w, b, r));
  const auto biased = [](const auto& t, const auto& u, const auto& v) {
    return contrib::along(v, 2) + contrib::einsum<3>("bti,oi->bto", t, u);
  };
  EXPECT_TRUE(matchesCpu(gpu, 0, biased, x, turned, b));
  const OnGpu on_x(gpu, x), on_r(gpu, r);
  const OnGpu on_w(gpu, w);
  on_r.map().device(gpu) += contrib::matmul(on_x.map(), on_w.map());
  EXPECT_TRUE(same(on_r.download(), onCpu(r + contrib::matmul(x, w))));
  EXPECT_EQ(calls["cublasLtMatmul"], 3);
}

TEST_F(CudaLibraries, ABiasAlongAnotherAxisIsNoEpilogue) {
  const auto x = randomWhole<float>(list(1, 64, 64), -2, 2, 1);
  const auto b = randomWhole<float>(list(64), -99, 99, 2);
  const auto biased = [](const auto& t, const auto& v) { return contrib::matmul(t, t) + contrib::along(v, 1); };
  EXPECT_TRUE(matchesCpu(gpu, 0, biased, x, b));
  EXPECT_EQ(calls["cublasLtMatmul"], 0);
}

TEST_F(CudaLibraries, ConvolutionsGetTheirShapesAndOptions) {
  const auto x = randomWhole<float>(list(2, 14, 23, 20), -2, 2, 1),
             w = randomWhole<float>(list(16, 2, 3, 10), -2, 2, 2);
  const auto convolve = [](const auto& t, const auto& u) { return contrib::conv2d(t, u, {{1, 2}, {1, 3}, {3, 1}, 2}); };
  statuses["cudnnBackendFinalize"] = 4000;
  EXPECT_FALSE(matchesCpu(gpu, 0, convolve, x, w));
  EXPECT_THAT(takeReport().what(), HasSubstr("cudnnBackendFinalize failed: CUDNN_STATUS_INTERNAL_ERROR"));
  EXPECT_EQ(stand_ins::live_descriptors, 0);

  expectEachOutcome("cudnnBackendExecute", 3002, 5003, "CUDNN_STATUS_EXECUTION_FAILED",
                    [&] { return matchesCpu(gpu, 0, convolve, x, w); });
  calls.clear();
  const int of_the_plan = stand_ins::live_descriptors;
  EXPECT_TRUE(matchesCpu(gpu, 1, convolve, x, w));
  EXPECT_EQ(std::pair(calls["cudnnBackendExecute"], calls["cudnnBackendFinalize"]), std::pair(1, 0))
      << "the plan is kept";

  statuses["cudnnBackendFinalize"] = 3000;
  for (int round = 0; round < 2; ++round)
    EXPECT_TRUE(matchesCpu(gpu, 0, convolve, randomWhole<float>(list(3, 14, 23, 20), -2, 2, 3), w));
  EXPECT_EQ(std::pair(calls["cudnnBackendExecute"], calls["cudnnBackendFinalize"]), std::pair(1, 2))
      << "each heuristic is asked once";
  EXPECT_EQ(stand_ins::live_descriptors, of_the_plan);
}

TEST_F(CudaLibraries, LargeAttentionOfRoundLengthsIsMendedWhereAHiddenValueIsNan) {
  using Eigen::half;
  const SmallGpu small(gpu, 1);
  const auto isRight = [&](Index length, int offset) {
    const auto q = randomWhole<half>(list(1, 2, length, 64), -1, 1, 1);
    auto v = randomWhole<half>(list(1, 1, length, 64), -9, 9, 2);
    v(0, 0, length - 1, 3) = half(kNan);
    const auto attend = [](const auto& t, const auto& u) { return contrib::attention(t, t, u, {true, 0.03}); };
    return matchesCpuWithin(5e-3, small.gpu, offset, attend, q, v);
  };
  expectEachOutcome("cudnnBackendExecute", 3002, 5003, "CUDNN_STATUS_EXECUTION_FAILED",
                    [&] { return isRight(128, 0); });
  calls.clear();
  EXPECT_TRUE(isRight(128, 1));
  EXPECT_EQ(std::pair(calls["cudnnBackendExecute"], calls["cudnnBackendFinalize"]), std::pair(1, 0));
  EXPECT_TRUE(isRight(64, 0));
  EXPECT_TRUE(isRight(129, 0));
  stand_ins::minor_version = 18;
  EXPECT_TRUE(isRight(128, 0));
  stand_ins::minor_version = 19;
  EXPECT_EQ(calls["cudnnBackendExecute"], 1) << "not for small work, an odd length or an older version";
}

TEST_F(CudaLibraries, RealTransformsAreOneCall) {
  for (const int offset : {0, 1}) {
    for (const Index axis : {0, 1}) {
      calls.clear();
      const auto transform = [&](const auto& t) { return contrib::rfft(t, axis); };
      EXPECT_TRUE(matchesCpuWithin(1e-5, gpu, offset, transform, randomWhole<float>(list(4, 6 + offset), -3, 3, 1)));
      EXPECT_EQ(calls["cufftExecR2C"], 1);
    }
  }
}

}  // namespace
}  // namespace test
