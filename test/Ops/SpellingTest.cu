#include <test/support/Operations.h>

namespace test {
namespace {

// What a new user tries first.
using Spelling = GpuTest;

TEST_F(Spelling, ANumberBesideHalvesStaysAFloat) {
  const auto halves = [](float a, float b) { return vectorOf<Eigen::half>({Eigen::half(a), Eigen::half(b)}); };
  EXPECT_TRUE(gives(
      gpu, halves(1, -2), [](const auto& h) { return h * 0.125f; }, halves(8, -16)));
  EXPECT_TRUE(gives(
      gpu, halves(0.5, 1.25), [](const auto& h) { return 1 - h / 131072.0; }, halves(65504, -32768)));
  EXPECT_TRUE(gives(
      gpu, vectorOf<bool>({false, true}), [](const auto& h) { return h < 1e-9f; }, halves(1, 0)));
}

TEST_F(Spelling, AReductionTakesOneAxis) {
  const auto x = tensorOf<float>(list(2, 2), {3, 4, 0, 12});
  EXPECT_TRUE(gives(
      gpu, vectorOf<float>({7, 12}), [](const auto& t) { return t.sum(1); }, x));
  EXPECT_TRUE(gives(
      gpu, vectorOf<float>({3, 16}), [](const auto& t) { return t.sum(Index{0}); }, x));
  EXPECT_TRUE(same(onCpu(x - contrib::spread(x.maximum(1))), tensorOf<float>(list(2, 2), {-1, 0, -12, 0})));
  EXPECT_TRUE(same(onCpu(contrib::variance(x, 1)), vectorOf<float>({0.25, 36})));
  expectRefused(*this, gpu, OnGpu(gpu, x).map().sum(2), "a reduction names axis 2");
}

TEST_F(Spelling, AGpuTensorTakesHostMemoryAShapeInBracesAndAGenerator) {
  std::vector<float> values{1, 2, 3, 4, 5, 6};
  contrib::GpuTensor<float, 1, Eigen::RowMajor> flat(gpu, values);
  contrib::GpuTensor<float, 2, Eigen::RowMajor> matrix(gpu, Eigen::TensorMap<Host<float, 2>>(values.data(), 2, 3));
  EXPECT_TRUE(same(flat.toHost(), vectorOf(values)));
  EXPECT_TRUE(same(matrix.toHost(), tensorOf(list(2, 3), values)));
  matrix = flat.reshape({3, 2});
  EXPECT_EQ(matrix.toHost()(2, 0), 5);
  flat = values = {7};
  flat = flat.cast<float>();  // as generic code has it
  EXPECT_TRUE(same(flat.toHost(), vectorOf(values)));

  flat.resize(2000);
  const auto drawn = flat.setRandom<Eigen::internal::NormalRandomGenerator<float>>().toHost();
  EXPECT_NEAR(onCpu(drawn.square().mean())(), 1, 0.2);
}

#if defined(__CUDACC__) && !defined(__HIP__)
TEST_F(Spelling, TheVendorsOwnHalfHasASoftmax) {
  const OnGpu x(gpu, filled(list(2, 4), -3.f));
  EXPECT_TRUE(same(evaluate(gpu, contrib::softmax(x.map().cast<__half>(), 1).cast<float>(), list(2, 4)),
                   filled(list(2, 4), 0.25f)));
}
#endif

}  // namespace
}  // namespace test
