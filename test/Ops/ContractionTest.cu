#include <test/support/RandomShapes.h>
#include <test/support/RefusedProduct.h>

#if !defined(EIGEN_GPU_EMULATOR) && !EIGEN_GPU_WITH_HIP
#include <cublas_v2.h>
#endif

namespace test {
namespace {

using Contraction = GpuTest;

template <std::size_t Count>
using Pairs = Eigen::array<Eigen::IndexPair<Index>, Count>;

const Pairs<1> kProduct{{{1, 0}}};

// The CPU works in double. The numbers are small and whole, so every sum is exact until it is rounded to T.
template <typename T, int Layout, std::size_t A, std::size_t B, std::size_t Count>
void compareContraction(const Eigen::GpuDevice& gpu, const Eigen::array<Index, A>& shape_a,
                        const Eigen::array<Index, B>& shape_b, const Pairs<Count>& pairs, int offset) {
  SCOPED_TRACE(describe(shape_a) + " by " + describe(shape_b));
  const auto a = randomWhole<double, Layout>(shape_a, -2, 2, 1);
  const auto b = randomWhole<double, Layout>(shape_b, -2, 2, 2);
  const auto c = onCpu(a.contract(b, pairs));
  const auto narrow = [](const auto& wide) {
    const Eigen::array<Index, std::decay_t<decltype(wide)>::NumIndices> shape = wide.dimensions();
    return generate<T, Layout>(shape, [&](Index i) { return static_cast<int>(wide.data()[i]); });
  };
  const OnGpu x(gpu, narrow(a), offset);
  const OnGpu y(gpu, narrow(b), offset / 2);
  EXPECT_TRUE(same(evaluate(gpu, x.contract(y, pairs), c.dimensions(), offset / 3), narrow(c)));
}

// On a GPU the larger ones reach the library.
template <typename T>
void compareProducts(const Eigen::GpuDevice& gpu) {
  const Index scale = kEmulated ? 1 : 3;
  int offset = 0;
  for (const auto& [m, k, n] : {std::array<Index, 3>{1, 1, 1},
                                {131, 19, 70},
                                {3, 1001, 2},
                                {1, 90, 67 * scale},
                                {40 * scale, 24 * scale, 48 * scale},
                                {45 * scale, 21 * scale, 43 * scale}}) {
    compareContraction<T, Eigen::RowMajor>(gpu, list(m, k), list(k, n), kProduct, 0);
    compareContraction<T, Eigen::RowMajor>(gpu, list(k, m), list(n, k), Pairs<1>{{{0, 1}}}, ++offset);
  }
}

TEST_F(Contraction, OfFloat) { compareProducts<float>(gpu); }
TEST_F(Contraction, OfDouble) { compareProducts<double>(gpu); }
TEST_F(Contraction, OfHalf) { compareProducts<Eigen::half>(gpu); }
TEST_F(Contraction, OfBfloat16) { compareProducts<Eigen::bfloat16>(gpu); }
TEST_F(Contraction, OfBytesWraps) { compareProducts<std::int8_t>(gpu); }

TEST_F(Contraction, ThinOnesWithEachOperandInEitherOrder) {
  int round = 0;
  for (const auto& [m, k, n] :
       {std::array<Index, 3>{2001, 3, 3}, {3, 3, 2001}, {4, 4, 1000}, {8, 9001, 4}, {1, 2003, 50}, {301, 1, 7}}) {
    for (const Index a : {0, 1}) {
      for (const Index b : {0, 1}) {
        compareContraction<float, Eigen::RowMajor>(gpu, a == 0 ? list(k, m) : list(m, k),
                                                   b == 0 ? list(k, n) : list(n, k), Pairs<1>{{{a, b}}}, ++round % 3);
      }
    }
  }
}

TEST_F(Contraction, AnOuterProductIsFusedAndMayReadItsOutput) {
  inBothLayouts([&](auto layout) {
    const auto values = randomWhole<float, layout>(list(37, 45), -9, 9, 1);
    const auto eliminated = [](const auto& t) { return t - t.chip(0, 1).contract(t.chip(0, 0), Pairs<0>{}); };
    const OnGpu x(gpu, values), y(gpu, values);
    EXPECT_EQ(kernelsOf(gpu, [&] { y.map().device(gpu) = eliminated(x.map()); }), 1U);
    x.map().device(gpu) = eliminated(x.map());
    EXPECT_TRUE(same(x.download(), onCpu(eliminated(values))));
    EXPECT_TRUE(same(y.download(), x.download()));
  });
}

TEST_F(Contraction, OfAnyPairsInBothLayouts) {
  Random random(3);
  inBothLayouts([&](auto layout) {
    for (int round = 0; round < roundsOf(15, 60); ++round) {
      const auto shape_a = randomShape<4>(random, kEmulated ? 3000 : 100000);
      auto shape_b = list(1 + below(random, 40), 1 + below(random, 40), 1 + below(random, 40));
      const auto left = randomAxes<2>(random, 4);
      const auto right = randomAxes<2>(random, 3);
      for (int i = 0; i < 2; ++i) shape_b[right[i]] = shape_a[left[i]];
      compareContraction<float, layout()>(gpu, shape_a, shape_b, Pairs<2>{{{left[0], right[0]}, {left[1], right[1]}}},
                                          round % 4);
    }
  });
}

TEST_F(Contraction, OuterInnerAndEmptyProducts) {
  const OnGpu x(gpu, vectorOf<float>({1, 2, 3}));
  EXPECT_TRUE(same(evaluate(gpu, x.contract(x, Pairs<0>()), list(3, 3)),
                   generate<float>(list(3, 3), [](Index i) { return (i / 3 + 1) * (i % 3 + 1); })));
  EXPECT_EQ(scalarOf(gpu, x.contract(x, Pairs<1>{{{0, 0}}})), 14);
  const OnGpu none(gpu, filled(list(2, 0), 1.f));
  EXPECT_TRUE(same(evaluate(gpu, none.contract(none, Pairs<1>{{{1, 1}}}), list(2, 2)), filled(list(2, 2), 0.f)));
}

// (p + iq)(r + is), from four real products on the CPU.
template <typename Real>
void compareComplexProduct(const Eigen::GpuDevice& gpu, Index n) {
  Host<double, 2> parts[4];
  for (unsigned i = 0; i < 4; ++i) parts[i] = randomWhole<double>(list(n, n), -3, 3, i + 1);
  const auto times = [&](int i, int j) { return onCpu(parts[i].contract(parts[j], kProduct)); };
  const auto join = [&](const Host<double, 2>& re, const Host<double, 2>& im) {
    return generate<std::complex<Real>>(list(n, n),
                                        [&](Index i) { return std::complex<double>(re.data()[i], im.data()[i]); });
  };
  const OnGpu a(gpu, join(parts[0], parts[1]), 1);
  const OnGpu b(gpu, join(parts[2], parts[3]));
  EXPECT_TRUE(same(evaluate(gpu, a.contract(b, kProduct), list(n, n)),
                   join(times(0, 2) - times(1, 3), times(0, 3) + times(1, 2))));
}

TEST_F(Contraction, OfComplex) {
  for (const Index n : {5, 70}) {
    compareComplexProduct<float>(gpu, n);
    compareComplexProduct<double>(gpu, n);
  }
}

// Adds a bias along the result's fastest axis, as frameworks do.
struct AddPlace {
  template <typename IndexType, typename T>
  __host__ __device__ void operator()(const Eigen::internal::blas_data_mapper<T, IndexType, Eigen::ColMajor>& block,
                                      const Eigen::TensorContractionParams& params, IndexType i, IndexType j,
                                      IndexType rows, IndexType columns) const {
    for (IndexType column = 0; column < columns; ++column) {
      for (IndexType row = 0; row < rows; ++row) {
        block(row, column) += static_cast<T>((params.swapped_arguments ? -1 : 1) * (i + row + 1000 * (j + column)));
      }
    }
  }
};

TEST_F(Contraction, WithAnOutputKernel) {
  inBothLayouts([&](auto layout) {
    EXPECT_TRUE(matchesCpu(
        gpu, 1, [](const auto& a, const auto& b) { return a.contract(b, kProduct, AddPlace()); },
        randomWhole<double, layout()>(list(37, 9), -2, 2, 1), randomWhole<double, layout()>(list(9, 21), -2, 2, 2)));
  });
}

TEST_F(Contraction, FloatMeansFullFloat) {
  const Index n = kEmulated ? 16 : 512;
  const float fine = 1 + 0x1p-14f;  // TF32 holds it as 1
  const OnGpu a(gpu, filled(list(n, n), fine));
  const OnGpu ones(gpu, filled(list(n, n), 1.f));
  EXPECT_TRUE(
      same(evaluate(gpu, a.contract(ones, kProduct), list(n, n)), filled(list(n, n), fine * static_cast<float>(n))));
}

TEST_F(Contraction, RoundsToTf32WhereThatIsAllowed) {
  if (!Eigen::internal::gpu::blas().found() || gpu.majorDeviceVersion() < 8 || EIGEN_GPU_WITH_HIP) {
    GTEST_SKIP() << "TF32 needs cuBLAS, and compute capability 8 or later";
  }
  const Index n = 512;
  const OnGpu a(gpu, filled(list(n, n), 1 + 0x1p-14f)), ones(gpu, filled(list(n, n), 1.f));
  EXPECT_FALSE(Eigen::allowGpuTf32(true));
  EXPECT_TRUE(same(evaluate(gpu, a.contract(ones, kProduct), list(n, n)), filled(list(n, n), static_cast<float>(n))));
  Eigen::allowGpuTf32(false);
}

TEST_F(Contraction, RepeatsToTheBit) {
  const auto x =
      generate<float>(list(12, kEmulated ? 400 : 50000), [](Index i) { return std::sin(static_cast<double>(i)); });
  expectSameBits(
      *this,
      [](const auto& t) {
        return t.contract(t, Pairs<1>{{{1, 1}}});
      },
      x, list(12, 12));
}

TEST_F(Contraction, InPlaceAndReplayedFromAGraph) {
  OnGpu x(gpu, filled(list(64, 64), 1.f));
  const Graph graph(gpu, [&] { x.device(gpu) = x.contract(x, kProduct); });
  graph.replay();
  graph.replay();
  EXPECT_THAT(x.values(), testing::Each(64.f * 64 * 64));
}

// As a linear layer is written for stock Eigen. The sums are small enough to be exact in every type.
template <typename T, int Layout>
void compareLinearLayers(const Eigen::GpuDevice& gpu, Index rows, Index depth, Index columns) {
  SCOPED_TRACE(describe(list(rows, depth, columns)));
  const auto x = randomWhole<T, Layout>(list(rows, depth), -1, 1, 1);
  const auto w = randomWhole<T, Layout>(list(depth, columns), -1, 1, 2);
  const auto r = randomWhole<T, Layout>(list(rows, columns), -9, 9, 3);
  const auto wide = onCpu(x.template cast<double>().contract(w.template cast<double>(), kProduct));
  for (const Index axis : {0, 1}) {
    const auto b = randomWhole<T, Layout>(list(r.dimension(axis)), -9, 9, 4);
    const auto bias = [&](const auto& t) {
      return t.reshape(axis == 0 ? list(rows, 1) : list(1, columns))
          .broadcast(axis == 0 ? list(1, columns) : list(rows, 1));
    };
    const auto addends = onCpu(r.template cast<double>() + bias(b.template cast<double>()));
    const auto expected = generate<T, Layout>(list(rows, columns), [&](Index i) {
      return static_cast<int>(addends.data()[i] + (depth > 0 ? wide.data()[i] : 0));
    });
    for (const int offset : {0, 1}) {
      const OnGpu on_x(gpu, x, offset), on_w(gpu, w), on_r(gpu, r, offset);
      const OnGpu on_b(gpu, b, offset);
      on_r.map().device(gpu) += on_x.contract(on_w, kProduct) + bias(on_b);
      EXPECT_TRUE(same(on_r.download(), expected));
    }
  }
}

TEST_F(Contraction, ABiasAndAResidualAreItsEpilogue) {
  compareLinearLayers<float, Eigen::RowMajor>(gpu, 3, 0, 4);
  for (const auto& [m, k, n] : {std::array<Index, 3>{5, 6, 7}, {1, 12, 8}, {8, 12, 1}, {70, 65, 66}, {9, 256, 131}}) {
    compareLinearLayers<float, Eigen::RowMajor>(gpu, m, k, n);
    compareLinearLayers<Eigen::half, Eigen::ColMajor>(gpu, n, k, m);
  }

  const OnGpu x(gpu, filled(list(1, 8), 2.f)), w(gpu, filled(list(8, 8), 3.f));
  const OnGpu b(gpu, filled(list(8), 1.f));
  const OnGpu<float, 2> y(gpu, list(1, 8));
  const auto layer = x.contract(w, kProduct) + b.reshape(list(1, 8)).broadcast(list(1, 1));
  EXPECT_EQ(kernelsOf(gpu, [&] { y.map().device(gpu) = layer; }), 1U);
  x.map().device(gpu) = layer;
  for (const auto& values : {x.values(), y.values()}) EXPECT_THAT(values, testing::Each(49.f));
}

TEST_F(Contraction, BadPairsAreRefused) {
  const OnGpu x(gpu, filled(list(2, 3), 1.f));
  expectRefused(*this, gpu, x.contract(x, kProduct), "pairs axis 1 of (2, 3) with axis 0 of (2, 3)");
  expectRefused(*this, gpu, x.contract(x, Pairs<1>{{{0, 2}}}), "the right side of a contraction names axis 2");
  expectRefused(*this, gpu, x.contract(x, Pairs<2>{{{0, 0}, {0, 1}}}), "names axis 0 twice");
}

#if !defined(EIGEN_GPU_EMULATOR) && !EIGEN_GPU_WITH_HIP
namespace ours = Eigen::internal::gpu;
static_assert(int(ours::BlasType::Float) == CUDA_R_32F && int(ours::BlasType::Double) == CUDA_R_64F &&
              int(ours::BlasType::Half) == CUDA_R_16F && int(ours::BlasType::Bfloat16) == CUDA_R_16BF &&
              int(ours::BlasType::ComplexFloat) == CUDA_C_32F && int(ours::BlasType::ComplexDouble) == CUDA_C_64F);
static_assert(int(ours::BlasPrecision::Float) == CUBLAS_COMPUTE_32F &&
              int(ours::BlasPrecision::Double) == CUBLAS_COMPUTE_64F &&
              int(ours::BlasPrecision::Tf32) == CUBLAS_COMPUTE_32F_FAST_TF32);
static_assert(ours::kBlasSumsInFullPrecision == CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION &&
              ours::kBlasDefaultAlgorithm == CUBLAS_GEMM_DEFAULT &&
              ours::kBlasOutOfMemory == CUBLAS_STATUS_ALLOC_FAILED && CUBLAS_OP_N == 0 && CUBLAS_OP_T == 1);

TEST_F(Contraction, TheLibrarysStatusIsInTheReport) {
  ASSERT_EQ(ours::blas().found(), std::getenv("EIGEN_GPU_LIBRARIES") == nullptr);
  if (!ours::blas().found()) GTEST_SKIP() << "the libraries are switched off";
  const GpuError report = reportOfRefusedProduct(*this);
  EXPECT_EQ(report.libraryStatus(), CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_THAT(report.what(), HasSubstr("cublasGemmEx_64 failed: CUBLAS_STATUS_INVALID_VALUE"));
}
#endif

}  // namespace
}  // namespace test
