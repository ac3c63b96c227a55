// The incomplete gamma and beta functions of large parameters. The values are mpmath's, at 60 digits.
#include <test/support/Tensors.h>

namespace test {
namespace {

using SpecialFunctors = GpuTest;

// a, x, igamma, igammac, igamma_der_a, gamma_sample_der_alpha
const std::vector<std::vector<double>> kGamma = {
    {20, 18, 0.3490838720192983, 0.6509161279807017, -0.08478556749664008, 0.9561799436078113},
    {30, 3, 4.277047721426897e-20, 1.0, -9.933782875422915e-20, 0.2570517366682675},
    {250, 290, 0.9923890743594292, 0.007610925640570824, -0.001294717838069445, 1.076762180972753},
    {1000, 1000, 0.5042052441802155, 0.4957947558197845, -0.01261671399406962, 1.000166683323806},
    {1000, 800, 5.501419776179228e-12, 0.9999999999944986, -1.251364571083481e-12, 0.8927227342760281},
    {10000, 10150, 0.9326593784960509, 0.06734062150394913, -0.001299950631559218, 1.007479569835185},
    {1000000, 1000000, 0.5001329807608726, 0.4998670192391274, -0.0003989423136466252, 1.000000166666683},
    {1000000, 997000, 0.0013381041673136, 0.9986618958326864, -4.398653224682039e-6, 0.9984986641623247},
    {1000000, 1005000, 0.999999701250986, 2.987490140114635e-7, -1.545872289849959e-9, 1.002496010801373},
    {100000000, 100008192, 0.7936669698740181, 0.2063330301259819, -2.852168568267994e-5, 1.0000409605483},
};

// a, b, x, betainc
const std::vector<std::vector<double>> kBeta = {
    {20, 300, 0.0625, 0.5268895110916588},
    {1000, 3000, 0.265625, 0.9880227799797636},
    {1000000, 1000000, 0.5, 0.5},
    {1000000, 1000000, 0.4990234375, 0.002871208720368632},
    {25, 1000000, 3.0517578125e-05, 0.8637098437341736},
    {500, 500, 0.25, 8.5343897108314e-65},
};

template <typename T>
Host<T, 1> columnOf(const std::vector<std::vector<double>>& table, int column) {
  return generate<T>(list(table.size()), [&](Index row) { return table[row][column]; });
}

template <typename T>
void expectRelativelyClose(const Host<T, 1>& actual, const Host<T, 1>& expected, double tolerance) {
  for (Index i = 0; i < expected.size(); ++i) {
    EXPECT_NEAR(actual(i), expected(i), tolerance * std::abs(expected(i))) << "row " << i;
  }
}

template <typename T>
void expectTables(const Eigen::GpuDevice& gpu, double tolerance) {
  const OnGpu a(gpu, columnOf<T>(kGamma, 0)), x(gpu, columnOf<T>(kGamma, 1));
  const auto shape = list(kGamma.size());
  expectRelativelyClose(evaluate(gpu, a.igamma(x), shape), columnOf<T>(kGamma, 2), tolerance);
  expectRelativelyClose(evaluate(gpu, a.igammac(x), shape), columnOf<T>(kGamma, 3), tolerance);
  expectRelativelyClose(evaluate(gpu, a.igamma_der_a(x), shape), columnOf<T>(kGamma, 4), tolerance);
  expectRelativelyClose(evaluate(gpu, a.gamma_sample_der_alpha(x), shape), columnOf<T>(kGamma, 5), tolerance);

  const OnGpu p(gpu, columnOf<T>(kBeta, 0)), q(gpu, columnOf<T>(kBeta, 1)), t(gpu, columnOf<T>(kBeta, 2));
  expectRelativelyClose(evaluate(gpu, Eigen::betainc(p.map(), q.map(), t.map()), list(kBeta.size())),
                        columnOf<T>(kBeta, 3), tolerance);
}

TEST_F(SpecialFunctors, OfLargeFloats) { expectTables<float>(gpu, 1e-6); }
TEST_F(SpecialFunctors, OfLargeDoubles) { expectTables<double>(gpu, 1e-12); }

TEST_F(SpecialFunctors, OfOneLargeParameterAndAtTheEnds) {
  const OnGpu a(gpu, vectorOf<float>({0.5f, 99, 99})), b(gpu, vectorOf<float>({1e5f, 99, 99}));
  const OnGpu x(gpu, vectorOf<float>({0x1p-17f, 0, 1}));
  EXPECT_TRUE(same(evaluate(gpu, Eigen::betainc(a.map(), b.map(), x.map()), list(3)),
                   vectorOf<float>({0.7832682994255969f, 0, 1}), 1e-6));
  const OnGpu large(gpu, vectorOf<float>({1e30f, 1e30f, 50, 50}));
  const OnGpu at(gpu, vectorOf<float>({1e30f, 1e-30f, 0, std::numeric_limits<float>::infinity()}));
  EXPECT_TRUE(same(evaluate(gpu, large.igamma(at), list(4)), vectorOf<float>({0.5f, 0, 0, 1}), 1e-6));
}

}  // namespace
}  // namespace test
