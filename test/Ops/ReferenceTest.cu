// The reference's examples of reductions, gather, tie and the checks.
#include <test/support/Reference.h>

namespace test {
namespace reference {

TEST_F(Reference, Statistics) {
  // [variance]
  a = contrib::variance(x, row, 1);        // 0.5, 72
  b = contrib::standardDeviation(x, row);  // 0.5, 6
  // [variance]
  expect(a, {0.5, 72}), expect(b, {0.5, 6});
  // [norm]
  a = contrib::norm(x, row);       // 5, 12
  b = contrib::logsumexp(x, row);  // 4.313, 12.000
  // [norm]
  expect(a, {5, 12}), expect(b, {4.313f, 12});
}

TEST_F(Reference, PairsOfResults) {
  // [pairs]
  Tensor<1> low(gpu, 2), high(gpu, 2), best(gpu, 2), worst(gpu, 2);
  Tensor<1, Index> best_at(gpu, 2), worst_at(gpu, 2);
  contrib::tie(a, b).device(gpu) = contrib::meanAndVariance(x, row);       // 3.5, 6 and 0.25, 36
  contrib::tie(low, high).device(gpu) = contrib::minAndMax(x, row);        // 3, 0 and 4, 12
  contrib::tie(best, best_at).device(gpu) = contrib::maxAndIndex(x, 0);    // 3, 12 and 0, 1
  contrib::tie(worst, worst_at).device(gpu) = contrib::minAndIndex(x, 0);  // 0, 4 and 1, 0
  // [pairs]
  expect(a, {3.5, 6}), expect(b, {0.25, 36}), expect(low, {3, 0}), expect(high, {4, 12});
  expect(best, {3, 12}), expect(best_at, {0, 1}), expect(worst, {0, 4}), expect(worst_at, {1, 0});
}

TEST_F(Reference, OverAllAxes) {
  // [all axes]
  const Tensor<0> variance(gpu, contrib::variance(x));            // 19.69
  const Tensor<0> deviation(gpu, contrib::standardDeviation(x));  // 4.437
  const Tensor<0> length(gpu, contrib::norm(x));                  // 13
  const Tensor<0> soft_maximum(gpu, contrib::logsumexp(x));       // 12.000
  Tensor<0> mean(gpu), again(gpu), low(gpu), high(gpu);
  contrib::tie(mean, again).device(gpu) = contrib::meanAndVariance(x);  // 4.75 and 19.69
  contrib::tie(low, high).device(gpu) = contrib::minAndMax(x);          // 0 and 12
  // [all axes]
  expect(variance, {19.69f}), expect(deviation, {4.437f}), expect(length, {13}), expect(soft_maximum, {12});
  expect(mean, {4.75}), expect(again, {19.69f}), expect(low, {0}), expect(high, {12});
}

TEST_F(Reference, BroadcastReductions) {
  // [softmax]
  y = contrib::softmax(x, 1);       // {0.269, 0.731}, {0.000, 1.000}
  x = contrib::logSoftmax(x, row);  // {-1.313, -0.313}, {-12.000, 0.000}
  // [softmax]
  expect(y, {0.269f, 0.731f, 0, 1}), expect(x, {-1.313f, -0.313f, -12, 0});
  x.setValues({{3, 4}, {0, 12}});
  // [spread]
  y = contrib::keepAxes(x.sum(row));  // {7}, {12}
  x = contrib::spread(x.sum(row));    // {7, 7}, {12, 12}
  // [spread]
  expect(y, {7, 12}), expect(x, {7, 7, 12, 12});
  EXPECT_EQ(y.dimension(1), 1);
}

TEST_F(Reference, Gather) {
  // [gather]
  Tensor<1, int> picks(gpu, 3);
  picks.setValues({1, 1, 0});
  y = contrib::gather(x, picks, 0);  // {0, 12}, {0, 12}, {3, 4}
  // [gather]
  expect(y, {0, 12, 0, 12, 3, 4});
}

TEST_F(Reference, Tie) {
  // [tie]
  contrib::tie(x, y).device(gpu) = std::make_tuple(x + 1.f, x * x);  // one kernel; y is {9, 16}, {0, 144}
  // [tie]
  expect(x, {4, 5, 1, 13}), expect(y, {9, 16, 0, 144});
}

// [checked]
struct IsPositive {
  __host__ __device__ bool operator()(float value) const { return value > 0; }
};

template <typename X>
void takeLogarithms(const X& x, X& y) {
  y = contrib::checked(x, IsPositive()).log();  // the next wait reports value = 0, coordinates = (1, 0)
  y = contrib::checkFinite(y);                  // an infinity or a NaN would fail this one
}
// [checked]

TEST_F(Reference, Checked) {
  takeLogarithms(x, y);
  gpu.synchronize();
  std::string all;
  for (const GpuError& report : takeReports()) all += report.what();
  EXPECT_THAT(all, HasSubstr("value = 0, coordinates = (1, 0)"));
}

}  // namespace reference
}  // namespace test
