// A mask between a conversion to 16 bits and the packing of the results, which ptxas would drop: see keepingMask().
#include <test/support/Tensors.h>

namespace test {
namespace {

using Masks = GpuTest;

template <typename T>
struct RoundedMagnitude {
  __host__ __device__ T operator()(float x) const { return Eigen::numext::abs(T(x)); }
};

template <typename T>
void expectSignsGo(const Eigen::GpuDevice& gpu) {
  for (const Index size : {101, 4096}) {
    const auto x = generate<float>(list(size), [](Index i) { return static_cast<float>(i * 37 % 101 - 50) / 128; });
    const auto expected = generate<float>(list(size), [&](Index i) { return std::abs(x(i)); });
    const OnGpu on_gpu(gpu, x);
    const auto expectAbsolute = [&](const auto& narrow) {
      EXPECT_TRUE(same(onCpu(evaluate(gpu, narrow, list(size)).template cast<float>()), expected));
      EXPECT_TRUE(same(evaluate(gpu, narrow.broadcast(list(1)).template cast<float>(), list(size)), expected));
    };
    expectAbsolute(on_gpu.template cast<T>().abs());
    expectAbsolute(on_gpu.unaryExpr(RoundedMagnitude<T>()));
  }
}

TEST_F(Masks, OfHalf) { expectSignsGo<Eigen::half>(gpu); }
TEST_F(Masks, OfBfloat16) { expectSignsGo<Eigen::bfloat16>(gpu); }

}  // namespace
}  // namespace test
