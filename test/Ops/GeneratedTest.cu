#include <test/support/RandomShapes.h>

namespace test {
namespace {

using Generated = GpuTest;
using Eigen::internal::NormalRandomGenerator, Eigen::internal::UniformRandomGenerator;

struct FromCoordinates {
  template <typename IndexType>
  __host__ __device__ float operator()(const Eigen::array<IndexType, 3>& at) const {
    return static_cast<float>(at[0] * 10000 + at[1] * 100 + at[2]);
  }
};

TEST_F(Generated, FromCoordinatesAndConstants) {
  inBothLayouts([&](auto layout) {
    EXPECT_TRUE(matchesCpu(
        gpu, 1, [](const auto& t) { return t.generate(FromCoordinates()) + t.constant(0.5f); },
        filled<float, layout()>(list(5, 37, 11), 0.f)));
  });
}

constexpr Index kDraws = 40000;

template <typename T, typename Generator>
Host<T, 1> draw(const Eigen::GpuDevice& gpu, const Generator& generator, int offset = 0) {
  return evaluate(gpu, Eigen::TensorMap<Host<T, 1>>(nullptr, kDraws).random(generator), list(kDraws), offset);
}

// Kolmogorov and Smirnov's test at the level 0.001, with `grain` for the type's rounding; and no likeness of
// neighbours.
template <typename Cumulative>
void expectDrawnFrom(const Cumulative& cumulative, const double* values, double grain = 0) {
  std::vector<double> shares(kDraws);
  std::transform(values, values + kDraws, shares.begin(), cumulative);
  double correlation = 0;
  for (Index i = 1; i < kDraws; ++i) correlation += 12 * (shares[i] - 0.5) * (shares[i - 1] - 0.5) / kDraws;
  EXPECT_LT(std::abs(correlation), 3.3 / std::sqrt(kDraws));
  std::sort(shares.begin(), shares.end());
  double distance = 0;
  for (Index i = 0; i < kDraws; ++i)
    distance = std::max(distance, std::abs(shares[i] - static_cast<double>(i) / kDraws));
  EXPECT_LT(distance, 1.95 / std::sqrt(kDraws) + grain);
}

template <typename T>
void expectBothDistributions(const Eigen::GpuDevice& gpu) {
  const auto parts = [](const Host<T, 1>& drawn) {
    const auto* first = reinterpret_cast<const typename Eigen::NumTraits<T>::Real*>(drawn.data());
    return generate<double>(list(kDraws), [&](Index i) { return first[i]; });
  };
  const double grain = sizeof(T) == 2 ? 0x1p-8 : 0;
  const auto uniform = parts(draw<T>(gpu, UniformRandomGenerator<T>(1)));
  EXPECT_TRUE(std::all_of(uniform.data(), uniform.data() + kDraws, [](double x) { return x >= 0 && x < 1; }));
  expectDrawnFrom([](double x) { return x; }, uniform.data(), grain);
  expectDrawnFrom([](double x) { return std::erfc(-x / std::sqrt(2.0)) / 2; },
                  parts(draw<T>(gpu, NormalRandomGenerator<T>(2))).data(), grain);
}

TEST_F(Generated, RandomNumbersFollowTheirDistribution) {
  expectBothDistributions<float>(gpu);
  expectBothDistributions<Eigen::bfloat16>(gpu);
  expectBothDistributions<std::complex<double>>(gpu);
  const auto integers = draw<unsigned>(gpu, UniformRandomGenerator<unsigned>(3));
  expectDrawnFrom([](double x) { return x * 0x1p-32; }, generate<double>(list(kDraws), integers).data());
}

TEST_F(Generated, RandomNumbersDependOnTheSeedAlone) {
  using Uniform = UniformRandomGenerator<float>;
  const auto first = draw<float>(gpu, Uniform(7));
  EXPECT_TRUE(same(draw<float>(Eigen::GpuDevice(&stream, 2), Uniform(7), 1), first));
  EXPECT_FALSE(same(draw<float>(gpu, Uniform(8)), first));
  EXPECT_FALSE(same(draw<float>(gpu, Uniform()), draw<float>(gpu, Uniform())));
}

}  // namespace
}  // namespace test
