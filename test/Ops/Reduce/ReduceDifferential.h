// Seeded comparisons of reductions with Eigen's CPU device, which works in the widest type of each kind.
#pragma once

#include <test/support/RandomShapes.h>

namespace test {

template <typename T>
using Widest = std::conditional_t<
    std::is_same_v<T, bool>, bool,
    std::conditional_t<std::is_integral_v<T>, std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>,
                       std::conditional_t<Eigen::NumTraits<T>::IsComplex != 0, std::complex<double>, double>>>;

// Values whose sums are exact in float, or with `for_product`, whose products are.
template <typename T>
T randomValue(Random& random, bool for_product) {
  const auto bits = random();
  if constexpr (std::is_same_v<T, bool>) {
    return (bits % 200 == 0) != for_product;
  } else if constexpr (Eigen::NumTraits<T>::IsComplex) {
    const T units[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    return for_product ? units[bits % 4] : T(randomValue<float>(random, false), randomValue<float>(random, false));
  } else if constexpr (std::is_integral_v<T>) {
    if (for_product) return static_cast<T>(std::is_signed_v<T> ? bits % 2 * 2 - 1 : bits | 1);
    return static_cast<T>((static_cast<std::int64_t>(bits) - (std::int64_t{1} << 31)) * 64 + bits % 64);
  } else {
    return static_cast<T>(for_product ? static_cast<float>(bits % 2) * 2 - 1 : static_cast<float>(bits % 65) / 8 - 4);
  }
}

template <typename Reduction, typename Host, typename Axes>
auto reference(const Reduction& reduce, const Host& x, const Axes& axes) {
  return onCpu(reduce(mapOf(x), axes));
}

enum class Inputs { Any, ForProduct };

// `reduce(x, axes)` on tensors of rank 4. Axes of length one make these stand for the lower ranks too.
template <typename T, int Layout, typename Reduction>
void compareReduction(const Eigen::GpuDevice& whole, const char* name, const Reduction& reduce,
                      Inputs inputs = Inputs::Any) {
  constexpr int kCases = kEmulated ? 8 : 40;
  Random random(static_cast<unsigned>(std::hash<std::string>()(name) + sizeof(T) + 100 * std::size_t{Layout}));
  const SmallGpu part(whole);
  for (int round = 0; round < kCases; ++round) {
    const Eigen::GpuDevice& gpu = round % 4 == 0 ? whole : part.gpu;
    const auto shape = randomShape<4>(random, kEmulated ? 100000 : 400000);
    const auto axes = randomAxes<2>(random, 4);
    const int offset = static_cast<int>(random() % 2 * (random() % 16));
    const auto host =
        generate<T, Layout>(shape, [&](Index) { return randomValue<T>(random, inputs == Inputs::ForProduct); });
    const auto wide = generate<Widest<T>, Layout>(shape, [&](Index i) { return printable(host.data()[i]); });
    const auto exact = reference(reduce, wide, axes);

    const OnGpu x(gpu, host, offset);
    const Eigen::array<Index, decltype(exact)::NumIndices> result_shape = exact.dimensions();
    const auto actual = evaluate(gpu, reduce(x.map(), axes), result_shape, offset);
    using Result = typename decltype(actual)::Scalar;
    const auto expected = generate<Result, Layout>(result_shape, [&](Index i) { return exact.data()[i]; });
    const auto one_rounding = static_cast<double>(std::numeric_limits<typename Eigen::NumTraits<T>::Real>::epsilon());
    ASSERT_TRUE(same(actual, expected, std::string(name) == "mean" ? one_rounding : 0))
        << name << " of " << describe(shape) << " over " << describe(axes) << " at offset " << offset;
  }
}

// Objects with names, not lambdas, so that types of one kind share the CPU's instantiation.
#define TEST_REDUCTION(Name, call)                        \
  struct Name {                                           \
    template <typename X, typename Axes>                  \
    auto operator()(const X& x, const Axes& axes) const { \
      return x.call;                                      \
    }                                                     \
  }
TEST_REDUCTION(SumOf, sum(axes));
TEST_REDUCTION(MeanOf, mean(axes));
TEST_REDUCTION(ProductOf, prod(axes));
TEST_REDUCTION(MaximumOf, maximum(axes));
TEST_REDUCTION(MinimumOf, minimum(axes));
TEST_REDUCTION(ArgMaxOf, argmax(axes[0]));
TEST_REDUCTION(ArgMinOf, argmin(axes[0]));
TEST_REDUCTION(AnyOf, any(axes));
TEST_REDUCTION(AllOf, all(axes));
#undef TEST_REDUCTION

// The CPU's own sum would wrap, so the words' halves are summed apart.
template <int Layout, typename Axes>
auto reference(const MeanOf& /*mean*/, const Eigen::Tensor<std::uint64_t, 4, Layout>& x, const Axes& axes) {
  const auto sumOf = [&](int shift) {
    auto half = x;
    for (Index i = 0; i < x.size(); ++i) half.data()[i] = x.data()[i] >> shift & 0xffffffff;
    return reference(SumOf(), half, axes);
  };
  auto mean = sumOf(32);
  const auto low = sumOf(0);
  const auto count = static_cast<std::uint64_t>(x.dimension(axes[0]) * x.dimension(axes[1]));
  for (Index i = 0; i < mean.size() && count != 0; ++i) {
    const std::uint64_t high = mean.data()[i];
    mean.data()[i] = (high / count << 32) + ((high % count << 32) + low.data()[i]) / count;
  }
  return mean;
}

// The layout is gone before a kernel is chosen, so the operations share out the two between them.
template <typename T>
void compareAllReductions(const Eigen::GpuDevice& gpu) {
  compareReduction<T, Eigen::RowMajor>(gpu, "sum", SumOf());
  compareReduction<T, Eigen::ColMajor>(gpu, "prod", ProductOf(), Inputs::ForProduct);
  compareReduction<T, Eigen::ColMajor>(gpu, "mean", MeanOf());
  if constexpr (!Eigen::NumTraits<T>::IsComplex) {
    compareReduction<T, Eigen::RowMajor>(gpu, "maximum", MaximumOf());
    compareReduction<T, Eigen::ColMajor>(gpu, "minimum", MinimumOf());
    compareReduction<T, Eigen::RowMajor>(gpu, "argmax", ArgMaxOf());
    compareReduction<T, Eigen::ColMajor>(gpu, "argmin", ArgMinOf());
  }
}

using ReduceLikeCpu = GpuTest;

}  // namespace test
