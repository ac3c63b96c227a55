#include <test/support/RandomShapes.h>

#if !defined(EIGEN_GPU_EMULATOR) && !EIGEN_GPU_WITH_HIP
#include <cufft.h>
#endif

namespace test {
namespace {

using Fft = GpuTest;
using Eigen::BothParts, Eigen::FFT_FORWARD, Eigen::FFT_REVERSE, Eigen::ImagPart, Eigen::RealPart;

// The CPU transforms in double. Errors grow with the size of the result, which is the root of the number of terms.
template <typename T, int Part, int Direction, int Layout>
void compareFft(const Eigen::GpuDevice& gpu, const Eigen::array<Index, 4>& shape, const std::vector<int>& axes,
                int offset) {
  SCOPED_TRACE(describe(shape) + " along " + testing::PrintToString(axes));
  using Real = typename Eigen::NumTraits<T>::Real;
  using Result = std::conditional_t<Part == BothParts, std::complex<Real>, Real>;
  const auto whole = randomWhole<double, Layout>(list(2 * Eigen::DSizes<Index, 4>(shape).TotalSize()), -2, 2, 1);
  const auto wide = generate<std::complex<double>, Layout>(shape, [&](Index i) {
    return std::complex<double>(whole(2 * i), Eigen::NumTraits<T>::IsComplex ? whole(2 * i + 1) : 0);
  });
  const auto spectrum = onCpu(wide.template fft<BothParts, Direction>(axes));
  const auto as = [](auto type, std::complex<double> z, bool imaginary) {
    if constexpr (Eigen::NumTraits<decltype(type)>::IsComplex) {
      return z;
    } else {
      return imaginary ? z.imag() : z.real();
    }
  };
  const OnGpu x(gpu, generate<T, Layout>(shape, [&](Index i) { return as(T(), wide.data()[i], false); }), offset);
  EXPECT_TRUE(
      same(evaluate(gpu, x.template fft<Part, Direction>(axes), shape, offset),
           generate<Result, Layout>(shape, [&](Index i) { return as(Result(), spectrum.data()[i], Part == ImagPart); }),
           (sizeof(Real) == 4 ? 1e-5 : 1e-10) * std::sqrt(static_cast<double>(x.size()))));
}

template <typename T, int Part, int Direction>
void compareFfts(const Eigen::GpuDevice& gpu) {
  Random random(sizeof(T) + Part);
  inBothLayouts([&](auto layout) {
    for (int round = 0; round < 6; ++round) {
      const auto all = randomAxes<4>(random, 4);
      compareFft<T, Part, Direction, layout()>(gpu, randomShape<4>(random, 2000), {&all[0], &all[0] + round % 5},
                                               round % 2);
    }
  });
}

TEST_F(Fft, ForwardOfComplex) { compareFfts<std::complex<float>, BothParts, FFT_FORWARD>(gpu); }
TEST_F(Fft, ReverseOfComplex) { compareFfts<std::complex<double>, BothParts, FFT_REVERSE>(gpu); }
TEST_F(Fft, ForwardOfReal) { compareFfts<double, BothParts, FFT_FORWARD>(gpu); }
TEST_F(Fft, RealPartOfReverse) { compareFfts<std::complex<float>, RealPart, FFT_REVERSE>(gpu); }
TEST_F(Fft, ImaginaryPartOfForward) { compareFfts<float, ImagPart, FFT_FORWARD>(gpu); }

TEST_F(Fft, OfAnyLengthAndOfFourAxes) {
  for (const Index length : {1, 2, 61, 67, 2 * 3 * 5 * 7, 512, 1009}) {
    compareFft<std::complex<float>, BothParts, FFT_FORWARD, Eigen::RowMajor>(gpu, list(1, 1, 2, length), {3}, 0);
    compareFft<std::complex<double>, BothParts, FFT_REVERSE, Eigen::RowMajor>(gpu, list(1, 1, length, 2), {2}, 1);
  }
  compareFft<std::complex<float>, BothParts, FFT_FORWARD, Eigen::RowMajor>(gpu, list(3, 4, 5, 6), {0, 1, 2, 3}, 0);
}

TEST_F(Fft, InPlaceAndReplayedFromAGraph) {
  using C = std::complex<float>;
  OnGpu x(gpu, vectorOf<C>({1, 2, 3, 4}));
  const Graph graph(gpu, [&] { x.device(gpu) = x.fft<BothParts, FFT_FORWARD>(list(0)); });
  graph.replay();
  EXPECT_TRUE(same(x.download(), vectorOf<C>({10, {-2, 2}, -2, {-2, -2}}), 1e-6));
  graph.replay();
  EXPECT_TRUE(same(x.download(), vectorOf<C>({4, 16, 12, 8}), 1e-6));
}

TEST_F(Fft, OfMoreShapesThanPlansAreKept) {
  const OnGpu ones(gpu, filled(list(300), std::complex<float>(1)));
  for (Index rows = 1; rows <= 150; ++rows) {
    const Eigen::TensorMap<Host<std::complex<float>, 2>> x(ones.data(), rows, 2);
    ASSERT_TRUE(same(evaluate(gpu, x.fft<BothParts, FFT_FORWARD>(list(1)), list(rows, 2)),
                     generate<std::complex<float>>(list(rows, 2), [](Index i) { return i % 2 == 0 ? 2 : 0; }), 1e-6));
  }
}

TEST_F(Fft, BadAxesAreRefused) {
  const OnGpu x(gpu, filled(list(4), 1.f));
  expectRefused(*this, gpu, x.fft<ImagPart, FFT_FORWARD>(list(1)), "fft names axis 1, but the shape is (4)");
  expectRefused(*this, gpu, x.fft<ImagPart, FFT_FORWARD>(list(0, 0)), "fft names axis 0 twice");
}

#if !defined(EIGEN_GPU_EMULATOR) && !EIGEN_GPU_WITH_HIP
namespace ours = Eigen::internal::gpu;
static_assert(int(ours::FftType::ComplexFloat) == CUFFT_C2C && int(ours::FftType::ComplexDouble) == CUFFT_Z2Z &&
              ours::kFftOutOfMemory == CUFFT_ALLOC_FAILED && CUFFT_FORWARD == -1 && CUFFT_INVERSE == 1);

TEST_F(Fft, TheLibrarysStatusIsInTheReport) {
  ASSERT_EQ(ours::fftLibrary().found(), std::getenv("EIGEN_GPU_LIBRARIES") == nullptr);
  if (!ours::fftLibrary().found()) GTEST_SKIP() << "the libraries are switched off";
  const ours::FftBatch no_length{ours::FftType::ComplexFloat, 1, 1, {}, -1, nullptr, nullptr};
  EXPECT_FALSE(ours::fftLibrary().transform(contextOf(gpu), handle, no_length, [](std::size_t) { return nullptr; }));
  const GpuError report = takeReport();
  EXPECT_EQ(report.libraryStatus(), CUFFT_INVALID_SIZE);
  EXPECT_THAT(report.what(), HasSubstr("cufftMakePlanMany64 failed: CUFFT_INVALID_SIZE"));
}
#endif

}  // namespace
}  // namespace test
