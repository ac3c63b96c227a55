#include <test/support/GpuTest.h>

#include <random>

namespace test {
namespace {

TEST(FastDivisor, IsExactOverTheWholeRangeOfIndex) {
  constexpr Index kLargest = std::numeric_limits<Index>::max();
  std::mt19937_64 random(1);
  const auto anySize = [&] { return static_cast<Index>(random() >> (1 + random() % 63)); };
  std::vector<Index> divisors{kLargest};
  for (int bit = 0; bit < 63; ++bit) {
    const Index power = Index{1} << bit;
    divisors.insert(divisors.end(), {power, power + 1, std::max<Index>(power - 1, 1)});
  }
  for (int i = 0; i < 20000; ++i) divisors.push_back(std::max<Index>(anySize(), 1));

  for (const Index d : divisors) {
    const Eigen::internal::gpu::FastDivisor fast(d);
    for (const Index n : {Index{0}, d - 1, d, kLargest, kLargest / d * d, kLargest / d * d - 1, anySize()}) {
      ASSERT_EQ(fast.divide(n).quotient, n / d) << n << " / " << d;
      ASSERT_EQ(fast.divide(n).remainder, n % d);
    }
    if (d > INT_MAX) continue;
    for (const Index n :
         {Index{0}, d - 1, d, Index{INT_MAX}, INT_MAX / d * d, INT_MAX / d * d - 1, anySize() % INT_MAX}) {
      ASSERT_EQ(fast.divideAs(static_cast<int>(n)).quotient, n / d) << n << " / " << d;
    }
  }
}

}  // namespace
}  // namespace test
