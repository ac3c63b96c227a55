// Every coefficient-wise function, for every type that it takes. nvcc can drop a function from a kernel without a word,
// so each has a kernel of its own, whose PTX Stores.cmake reads. They are the library's loaders in a kernel of one
// load: whole assignments would take ten times as long to compile.
#include <test/support/Tensors.h>

namespace test {

template <typename Loader>
__global__ void applyFunction(Loader loader, typename Loader::Scalar* results) {
  results[threadIdx.x] = Eigen::internal::gpu::loadOne(loader, threadIdx.x);
}

namespace {

namespace ours = Eigen::internal::gpu;
using EveryFunction = GpuTest;
using Eigen::bfloat16, Eigen::half;

constexpr Index kCount = 32;

template <typename T>
class Operands {
 public:
  using Map = Eigen::TensorMap<Host<T, 1>>;

  template <typename First, typename Second>
  Operands(const Eigen::GpuDevice& gpu, const First& first, const Second& second)
      : gpu_(gpu),
        a_(generate<T>(list(kCount), first)),
        b_(generate<T>(list(kCount), second)),
        x_(gpu, a_),
        y_(gpu, b_) {}

  template <typename Build>
  void compare(const char* text, const Build& build) const {
    const Map a = mapOf(a_), b = mapOf(b_), x = x_.map(), y = y_.map();
    using Expr = decltype(build(a, b));
    using Result = ours::ScalarOf<Expr>;
    const Eigen::DefaultDevice cpu;
    const Eigen::TensorEvaluator<const Expr, Eigen::DefaultDevice> reference(build(a, b), cpu);
    Host<Result, 1> expected(kCount);
    for (Index i = 0; i < kCount; ++i) expected(i) = reference.coeff(i);

    ours::ShapeCheck check;
    ours::Queue queue(gpu_, contextOf(gpu_), Eigen::GetGpuDeviceProperties(0));
    const OnGpu<Result, 1> results(gpu_, list(kCount));
    LAUNCH_GPU_KERNEL(applyFunction, 1, kCount, 0, gpu_, lower(translate(build(x, y), check).tree, queue),
                      results.data());
    expectClose(text, results, expected);
  }

 private:
  template <typename Result>
  static void expectClose(const char* text, const OnGpu<Result, 1>& results, const Host<Result, 1>& expected) {
    using Real = typename Eigen::NumTraits<Result>::Real;
    const double tolerance = std::is_same_v<Real, bfloat16> ? 2e-2
                             : sizeof(Real) == 2            ? 3e-3
                             : sizeof(Real) == 4            ? 3e-5
                                                            : 1e-12;
    EXPECT_TRUE(same(results.download(), expected, tolerance)) << text;
  }

  const Eigen::GpuDevice& gpu_;
  Host<T, 1> a_, b_;
  OnGpu<T, 1> x_, y_;
};

#define COMPARE(...) \
  in.compare(#__VA_ARGS__, []([[maybe_unused]] const auto& x, [[maybe_unused]] const auto& y) { return __VA_ARGS__; })

template <typename T>
void compareArithmetic(const Operands<T>& in) {
  COMPARE(x + y), COMPARE(x - y), COMPARE(x * y), COMPARE(x / y), COMPARE(-x);
  COMPARE(x + T(2)), COMPARE(T(9) - x), COMPARE(x * T(3)), COMPARE(T(7) / y);
  COMPARE(x.square()), COMPARE(x.cube()), COMPARE(x.abs()), COMPARE(x.sign()), COMPARE(x.pow(T(2)));
  COMPARE(x == y), COMPARE(x != y), COMPARE(x.conjugate()), COMPARE(x.real()), COMPARE(x.imag());
}

template <typename T>
void compareOrder(const Operands<T>& in) {
  COMPARE(x < y), COMPARE(x <= y), COMPARE(x > y), COMPARE(x >= y), COMPARE((x < y).select(x, y));
  COMPARE(x.cwiseMax(y)), COMPARE(x.cwiseMin(y)), COMPARE(x.clip(T(1), T(2)));
  COMPARE(x.template cwiseMax<Eigen::PropagateNaN>(y)), COMPARE(x.template cwiseMin<Eigen::PropagateNumbers>(y));
  COMPARE(x.template cast<half>()), COMPARE(x.template cast<bfloat16>()), COMPARE(x.template cast<double>());
  COMPARE(x.template cast<int>()), COMPARE(x.template cast<bool>());
}

template <typename T>
void compareAnalytic(const Operands<T>& in) {
  COMPARE(x.inverse()), COMPARE(x.sqrt()), COMPARE(x.rsqrt()), COMPARE(x.pow(T(1.5f))), COMPARE(x.tanh());
  COMPARE(x.exp()), COMPARE(x.expm1()), COMPARE(x.log()), COMPARE(x.log1p()), COMPARE(x.log2()), COMPARE(x.sigmoid());
  COMPARE(x.isnan()), COMPARE(x.isinf()), COMPARE(x.isfinite());
#if EIGEN_GPU_WITH_EIGEN_5
  COMPARE(x.arg());
#endif
}

template <typename T>
void compareFloating(const Eigen::GpuDevice& gpu) {
  const Operands<T> in(
      gpu, [](Index i) { return 1.125f + 0.125f * static_cast<float>(i); },
      [](Index i) { return 4.125f - 0.125f * static_cast<float>(i); });
  compareArithmetic(in), compareOrder(in), compareAnalytic(in);
  COMPARE(x.floor()), COMPARE(x.ceil()), COMPARE(x.round()), COMPARE(x.rint());
  COMPARE(x.erf()), COMPARE(x.erfc()), COMPARE(x.inverse().ndtri()), COMPARE(x.lgamma()), COMPARE(x.digamma());
  COMPARE(x.bessel_i0()), COMPARE(x.bessel_i0e()), COMPARE(x.bessel_i1()), COMPARE(x.bessel_i1e());
  COMPARE(x.bessel_k0()), COMPARE(x.bessel_k0e()), COMPARE(x.bessel_k1()), COMPARE(x.bessel_k1e());
  COMPARE(x.bessel_j0()), COMPARE(x.bessel_j1()), COMPARE(x.bessel_y0()), COMPARE(x.bessel_y1());
  COMPARE(x.igamma(y)), COMPARE(x.igammac(y)), COMPARE(x.igamma_der_a(y)), COMPARE(x.gamma_sample_der_alpha(y));
  COMPARE(x.zeta(y)), COMPARE(x.floor().polygamma(y)), COMPARE(Eigen::betainc(x, y, x.inverse()));
}

template <typename Real>
void compareComplex(const Eigen::GpuDevice& gpu) {
  const auto spiral = [](double turn) {
    return [=](Index i) { return std::polar(0.1 * double(i + 1), turn * double(i)); };
  };
  const Operands<std::complex<Real>> in(gpu, spiral(0.9), spiral(-1.7));
  compareArithmetic(in), compareAnalytic(in);
  COMPARE(x.template cast<std::complex<float>>()), COMPARE(x.template cast<std::complex<double>>());
  COMPARE(x.real().template cast<std::complex<Real>>());
}

template <typename T>
void compareInteger(const Eigen::GpuDevice& gpu) {
  const Operands<T> in(
      gpu, [](Index i) { return i % 11 - (std::is_signed_v<T> ? 5 : 0); }, [](Index i) { return i % 5 + 1; });
  compareArithmetic(in), compareOrder(in);
  COMPARE(x % T(3));
#if EIGEN_GPU_WITH_EIGEN_5
  COMPARE(x & y), COMPARE(x | y), COMPARE(x ^ y), COMPARE(~x);
#endif
}

TEST_F(EveryFunction, OfHalf) { compareFloating<half>(gpu); }
TEST_F(EveryFunction, OfBfloat16) { compareFloating<bfloat16>(gpu); }
TEST_F(EveryFunction, OfFloat) { compareFloating<float>(gpu); }
TEST_F(EveryFunction, OfDouble) { compareFloating<double>(gpu); }
TEST_F(EveryFunction, OfComplex) { compareComplex<float>(gpu), compareComplex<double>(gpu); }

TEST_F(EveryFunction, OfIntegers) {
  compareInteger<std::int8_t>(gpu), compareInteger<std::int16_t>(gpu), compareInteger<std::int32_t>(gpu);
  compareInteger<std::uint8_t>(gpu), compareInteger<std::uint16_t>(gpu), compareInteger<std::uint32_t>(gpu);
  compareInteger<std::int64_t>(gpu), compareInteger<std::uint64_t>(gpu);
}

TEST_F(EveryFunction, OfBool) {
  const Operands<bool> in(
      gpu, [](Index i) { return i % 2; }, [](Index i) { return i / 2 % 2; });
  COMPARE(x && y), COMPARE(x || y), COMPARE(x == y), COMPARE(x != y), COMPARE(x + y), COMPARE(x * y);
  COMPARE(x.template cast<float>()), COMPARE(x.select(y, x));
#if EIGEN_GPU_WITH_EIGEN_5
  COMPARE(!x);
#else
  COMPARE(x ^ y);
#endif
}

#undef COMPARE

}  // namespace
}  // namespace test
