#include <test/support/GpuTest.h>

#include <random>

namespace test {
namespace {

TEST(Arithmetic, ProductModuloIsThatOf128Bits) {
  std::mt19937_64 random(1);
  for (int bits = 2; bits <= 63; ++bits) {
    const std::uint64_t modulus = random() >> (64 - bits) | 2;
    for (const std::uint64_t a : {modulus - 1, random() % modulus}) {
      const std::uint64_t b = random() % modulus;
      EXPECT_EQ(Eigen::internal::gpu::multiplyModulo(a, b, modulus),
                static_cast<std::uint64_t>(static_cast<__uint128_t>(a) * b % modulus));
    }
  }
}

}  // namespace
}  // namespace test
