#include <test/support/RandomShapes.h>

namespace test {
namespace {

using FloatDivisor = GpuTest;

struct DivideThroughReciprocal {
  __host__ __device__ float operator()(float a, float b) const { return Eigen::internal::gpu::FloatDivisor(b)(a); }
};

TEST_F(FloatDivisor, GivesTheQuotientsOfTheHost) {
  using Limits = std::numeric_limits<float>;
  const std::vector<float> special{0,
                                   1,
                                   3,
                                   0x1.fffffep0f,
                                   Limits::denorm_min(),
                                   (Limits::min)(),
                                   (Limits::max)(),
                                   Limits::infinity(),
                                   Limits::quiet_NaN()};
  Random random(1);
  const auto anyFloat = [&](Index) {
    const auto bits = static_cast<std::uint32_t>(random());
    float value = 0;
    std::memcpy(&value, &bits, sizeof value);
    return random() % 4 == 0 ? std::copysign(special[random() % special.size()], value) : value;
  };
  const auto shape = list(kEmulated ? 100000 : 10000000);
  const auto a = generate<float>(shape, anyFloat), b = generate<float>(shape, anyFloat);
  const auto actual = evaluate(gpu, OnGpu(gpu, a).binaryExpr(OnGpu(gpu, b), DivideThroughReciprocal()), shape);
  for (Index i = 0; i < a.size(); ++i) {
    const float expected = a(i) / b(i);
    const bool may_be_a_neighbour = std::min(std::fabs(a(i)), std::fabs(expected)) < 0x1p-100f;
    const bool equal = actual(i) == expected && std::signbit(actual(i)) == std::signbit(expected);
    ASSERT_TRUE(std::isnan(expected)
                    ? std::isnan(actual(i))
                    : equal || (may_be_a_neighbour && std::nextafter(expected, actual(i)) == actual(i) &&
                                actual(i) != expected))
        << std::hexfloat << a(i) << " / " << b(i) << " is " << expected << ", not " << actual(i);
  }
}

}  // namespace
}  // namespace test
