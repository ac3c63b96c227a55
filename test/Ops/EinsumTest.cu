#include <test/support/Operations.h>

#include <map>

namespace test {
namespace {

using Einsum = GpuTest;

using Lengths = std::map<char, Index>;

template <std::size_t Rank>
Eigen::array<Index, Rank> lookUp(const std::string& letters, const Lengths& numbers) {
  Eigen::array<Index, Rank> found{};
  for (std::size_t i = 0; i < letters.size(); ++i) found[i] = numbers.at(letters[i]);
  return found;
}

// einsum by its definition. `termAt(values of the letters)` gives one term.
template <typename T, int Rank, int Layout, typename TermAt>
Host<T, Rank, Layout> sumOverLetters(const std::string& result, const Lengths& lengths, const TermAt& termAt) {
  Host<T, Rank, Layout> sums(lookUp<Rank>(result, lengths));
  std::fill_n(sums.data(), sums.size(), T(0));
  Index terms = 1;
  for (const auto& [letter, length] : lengths) terms *= length;
  Lengths at = lengths;
  for (Index term = 0; term < terms; ++term) {
    Index rest = term;
    for (auto& [letter, value] : at) value = rest % lengths.at(letter), rest /= lengths.at(letter);
    sums(lookUp<Rank>(result, at)) += termAt(at);
  }
  return sums;
}

std::string randomLetters(Random& random, int count) {
  std::string letters;
  for (int i = 0; i < count; ++i) letters += "abcDe"[random() % 5];
  return letters;
}

// Random subscripts have batches, diagonals, outer products and axes that only one operand sums, in any order.
template <int Layout>
void expectRandomSubscripts(const Eigen::GpuDevice& gpu, unsigned seed) {
  Random random(seed);
  for (int round = 0; round < 60;) {
    const std::string of_a = randomLetters(random, 3), of_b = randomLetters(random, 3);
    Lengths lengths;
    for (const char letter : of_a + of_b) lengths[letter] = random() % 40 == 0 ? 0 : 1 + below(random, 4);
    std::string kept;
    for (const auto& [letter, length] : lengths) kept += letter;
    if (kept.size() < 3) continue;
    std::shuffle(kept.begin(), kept.end(), random);
    const auto a = randomWhole<float, Layout>(lookUp<3>(of_a, lengths), -4, 4, ++round);
    const auto b = randomWhole<float, Layout>(lookUp<3>(of_b, lengths), -4, 4, round + 99);
    const auto expectAtRank = [&](auto rank) {
      constexpr int kRank = decltype(rank)::value;
      std::string text = of_a;
      text.append(", ").append(of_b).append(" -> ").append(kept, 0, kRank);
      const auto expected = sumOverLetters<float, kRank, Layout>(
          kept.substr(0, kRank), lengths,
          [&](const Lengths& at) { return a(lookUp<3>(of_a, at)) * b(lookUp<3>(of_b, at)); });
      EXPECT_TRUE(givesWithin(
          0, gpu, round % 2, expected, [&](const auto&... each) { return contrib::einsum<kRank>(text, each...); }, a,
          b))
          << text << " with " << testing::PrintToString(lengths);
    };
    round % 3 == 0 ? expectAtRank(std::integral_constant<int, 1>()) : expectAtRank(std::integral_constant<int, 3>());
  }
}

TEST_F(Einsum, AgreesWithItsDefinitionOnRandomSubscripts) {
  expectRandomSubscripts<Eigen::RowMajor>(gpu, 1);
  expectRandomSubscripts<Eigen::ColMajor>(gpu, 2);
}

TEST_F(Einsum, OfOneOperandPermutesTakesDiagonalsAndSums) {
  const auto x = generate<float>(list(2, 2, 3), [](Index i) { return i; });
  const auto as = [](const char* text) { return [=](const auto& t) { return contrib::einsum<2>(text, t); }; };
  EXPECT_TRUE(gives(gpu, tensorOf<float>(list(2, 3), {0, 1, 2, 9, 10, 11}), as("iij->ij"), x));
  EXPECT_TRUE(gives(gpu, tensorOf<float>(list(3, 2), {6, 12, 8, 14, 10, 16}), as("ijk->kj"), x));
  EXPECT_TRUE(gives(gpu, tensorOf<float>(list(2, 2), {3, 12, 21, 30}), as("...k->..."), x));
  EXPECT_TRUE(gives(gpu, filled(list(2, 3), 0.f), as("ijk->ik"), Host<float, 3>(2, 0, 3)));
  EXPECT_TRUE(gives(gpu, tensorOf<float>(list(3, 2), {1, 4, 2, 5, 3, 6}), as("ba"),
                    tensorOf<float>(list(2, 3), {1, 2, 3, 4, 5, 6})));
  const auto by_columns = generate<float, Eigen::ColMajor>(list(2, 3, 2), [](Index i) { return i; });
  EXPECT_TRUE(
      same(onCpu(contrib::einsum<1>("iji", by_columns)), tensorOf<float, Eigen::ColMajor>(list(3), {7, 11, 15})));
}

template <typename T>
void expectBatch(const Eigen::GpuDevice& gpu, Index batch_of_a, Index batch_of_b, Index m, Index k, Index n) {
  SCOPED_TRACE(describe(list(batch_of_a, batch_of_b, m, k, n)));
  const auto a = randomWhole<T>(list(batch_of_a, m, k), -2, 2, 1), b = randomWhole<T>(list(batch_of_b, k, n), -2, 2, 2);
  const auto expected = generate<T>(list(std::max(batch_of_a, batch_of_b), m, n), [&](Index i) {
    T sum(0);
    for (Index d = 0; d < k; ++d) sum += a(i / n / m % batch_of_a, i / n % m, d) * b(i / n / m % batch_of_b, d, i % n);
    return sum;
  });
  EXPECT_TRUE(givesWithin(
      0, gpu, static_cast<int>(m % 2), expected, [](const auto&... each) { return contrib::matmul(each...); }, a, b));
}

template <typename T>
void expectVectorProducts(const Eigen::GpuDevice& gpu, Index depth, Index width) {
  SCOPED_TRACE(describe(list(depth, width)));
  const auto x = randomWhole<T>(list(1, depth), -1, 1, 1), w = randomWhole<T>(list(depth, width), -2, 2, 2);
  const auto residual = randomWhole<T>(list(1, width), -9, 9, 3);
  const auto bias = randomWhole<T>(list(width), -9, 9, 4);
  const auto expected = generate<T>(list(1, width), [&](Index i) {
    auto sum = static_cast<double>(bias(i)) + static_cast<double>(residual(i));
    for (Index k = 0; k < depth; ++k) sum += static_cast<double>(x(k)) * static_cast<double>(w(k, i));
    return sum;
  });
  for (const int offset : {0, 1}) {
    for (const std::string subscripts : {"bk,ko->bo", "bk,ok->bo"}) {
      const auto linear = [&](const auto& t, const auto& u, const auto& b, const auto& r) {
        return r + (contrib::einsum<2>(subscripts, t, u) + contrib::along(b, 1));
      };
      const auto weights = onCpu(w.shuffle(subscripts[3] == 'k' ? list(0, 1) : list(1, 0)));
      EXPECT_TRUE(givesWithin(0, gpu, offset, expected, linear, x, weights, bias, residual)) << subscripts;
    }
  }
}

TEST_F(Einsum, AVectorTimesAMatrixOfEitherLayoutTakesItsAddends) {
  expectVectorProducts<float>(gpu, 4, 4);
  expectVectorProducts<float>(gpu, 3500, 12);
  expectVectorProducts<float>(Eigen::GpuDevice(&stream, 2), 100, 260);
  expectVectorProducts<float>(gpu, 33, 10);
  expectVectorProducts<Eigen::half>(gpu, 200, 72);
}

// On a GPU the library writes such rows with gaps between them.
TEST_F(Einsum, ADeepProductOfHalvesMayHaveAnOddWidth) {
  const auto x = randomWhole<Eigen::half>(list(9, 256), -1, 1, 1),
             w = randomWhole<Eigen::half>(list(131, 256), -2, 2, 2);
  const Eigen::array<Eigen::IndexPair<Index>, 1> depth{{{1, 1}}};
  const auto expected = onCpu(x.cast<float>().contract(w.cast<float>(), depth).cast<Eigen::half>());
  EXPECT_TRUE(gives(
      gpu, expected, [](const auto&... each) { return contrib::einsum<2>("bk,ok->bo", each...); }, x, w));
}

TEST_F(Einsum, MatmulTakesBatchesAroundEachBoundaryOfThePlan) {
  expectBatch<float>(gpu, 300, 300, 3, 3, 3);
  expectBatch<float>(gpu, 3, 3, 8, 20, 30);
  expectBatch<float>(gpu, 3, 3, 9, 20, 131);
  expectBatch<float>(gpu, 2, 2, 2, 1025, 3);
  expectBatch<float>(gpu, 1, 3, 10, 9, 11);
  expectBatch<float>(gpu, 3, 1, 10, 9, 11);
  expectBatch<float>(gpu, 2, 2, 4, 0, 5);
  expectBatch<float>(gpu, 1, 1, 20, 8, 1);
  expectBatch<Eigen::half>(gpu, 2, 2, 10, 40, 12);
  if (!kEmulated) expectBatch<float>(gpu, 5, 5, 65, 70, 90), expectBatch<Eigen::half>(gpu, 5, 5, 64, 72, 96);
}

TEST_F(Einsum, ViewsThatHaveStridesAreNotCopied) {
  const auto x = randomWhole<float>(list(3, 12, 10), -3, 3, 1);
  const OnGpu on_gpu(gpu, x);
  const auto product = [](const auto& t) {
    const auto part = [&](Index from) { return t.slice(list(0, 1, from), list(3, 9, 4)); };
    return contrib::matmul(part(0), part(5).shuffle(list(0, 2, 1)));
  };
  const OnGpu<float, 3> y(gpu, list(3, 9, 9));
  EXPECT_EQ(kernelsOf(gpu, [&] { y.map().device(gpu) = product(on_gpu.map()); }), 1U);
  EXPECT_TRUE(same(y.download(), onCpu(product(x))));

  // A reshape that cuts across a slice has none, and neither has a reversal.
  const auto across = [](const auto& t) {
    return contrib::matmul(t.slice(list(0, 0, 0), list(3, 4, 6)).reshape(list(3, 6, 4)),
                           t.slice(list(0, 0, 0), list(3, 4, 2)).reverse(Eigen::array<bool, 3>{{false, true, false}}));
  };
  EXPECT_TRUE(matchesCpu(gpu, 0, across, x));
}

TEST_F(Einsum, AnOperandIsFusedWithItsReductionsAndComputedOnce) {
  const auto centred = [](const auto& t) { return t - contrib::spread(t.maximum(list(1))); };
  const auto gram = [](const auto& t) { return contrib::einsum<2>("id,jd->ij", t, t); };
  const auto x = randomWhole<float>(list(9, 20), -9, 9, 1);
  const OnGpu on_gpu(gpu, x), y(gpu, filled(list(9, 9), 0.f));
  const auto evaluated = kernelsOf(gpu, [&] { y.map().device(gpu) = gram(centred(on_gpu.map()).eval()); });
  EXPECT_EQ(kernelsOf(gpu, [&] { y.map().device(gpu) = gram(centred(on_gpu.map())); }), evaluated);
  EXPECT_TRUE(same(y.download(), onCpu(gram(onCpu(centred(x))))));
}

// The sums are small enough to be exact in every type.
template <typename T>
void expectAddends(GpuTest& test, Index rows, Index depth, Index columns) {
  const auto x = randomWhole<T>(list(rows, depth), -1, 1, 1), w = randomWhole<T>(list(depth, columns), -1, 1, 2);
  const auto b = randomWhole<T>(list(columns), -9, 9, 3);
  const auto r = randomWhole<T>(list(rows, columns), -9, 9, 4);
  const auto linear = [](const auto& s, const auto& t, const auto& u, const auto& v) {
    return v + (contrib::matmul(s, t) + contrib::along(u, 1));
  };
  for (const int offset : {0, 1}) EXPECT_TRUE(matchesCpu(test.gpu, offset, linear, x, w, b, r));

  const OnGpu on_x(test.gpu, x), on_w(test.gpu, w), on_r(test.gpu, r);
  const OnGpu on_b(test.gpu, b);
  const Graph graph(test.gpu,
                    [&] { on_r.map().device(test.gpu) = linear(on_x.map(), on_w.map(), on_b.map(), on_r.map()); });
  graph.replay();
  EXPECT_TRUE(same(on_r.download(), onCpu(linear(x, w, b, r))));
  if (depth != columns) return;
  on_x.map().device(test.gpu) = linear(on_x.map(), on_w.map(), on_b.map(), on_x.map());
  EXPECT_TRUE(same(on_x.download(), onCpu(linear(x, w, b, x))));
}

TEST_F(Einsum, ABiasAndAResidualAreAddedInPlaceToo) {
  expectAddends<float>(*this, 3, 0, 4);
  expectAddends<float>(*this, 5, 6, 6);
  if constexpr (!kEmulated) {  // sizes for cuBLASLt
    expectAddends<float>(*this, 70, 65, 65), expectAddends<float>(*this, 1, 600, 515);
    expectAddends<Eigen::half>(*this, 64, 96, 96), expectAddends<Eigen::half>(*this, 67, 65, 75);
  }
}

TEST_F(Einsum, ReportsBadSubscriptsShapesAndFailedCalls) {
  const OnGpu x(gpu, filled(list(2, 3, 4), 1.f));
  const std::pair<const char*, const char*> faults[] = {
      {"ijk->ijk", "has subscripts for 1 operands, but is given 2"},
      {"ijk,ij->ijk", "for the 3 axes of operand 2"},
      {"i1k,ijk->ijk", "for the 3 axes of operand 1"},
      {"ijk,ijk->ij", "for the 3 axes of its result"},
      {"ijk,ijk->ijl", "that no operand has"},
      {"ijk,ijk->iij", "names an axis of its result twice"},
      {"ijk,ijk", "has a result of rank 0, not 3"},
      {"...jk,...jl->jkl", "leaves axes of \"...\" out"},
      {"ijk,ikj->ijk", "different lengths, in the shapes (2, 3, 4) and (2, 3, 4)"},
      {"iik,ijk->ijk", "different lengths"},
      {"ijk,ijk->ijkijkijkijkijkijkijkijkijkijkijkijkijkijkijkijk", "for the 3 axes of its result"}};
  for (const auto& [text, words] : faults) expectRefused(*this, gpu, contrib::einsum<3>(text, x.map(), x.map()), words);
  expectRefused(*this, gpu, contrib::matmul(x.map(), OnGpu<float, 3>(gpu, list(2, 1, 4)).map()),
                "matmul pairs axis 2 of (2, 3, 4) with axis 1 of (2, 1, 4)");
  expectRefused(*this, gpu, contrib::matmul(x.map(), OnGpu<float, 3>(gpu, list(3, 4, 4)).map()), "batches that differ");
  const OnGpu<float, 3> y(gpu, list(3, 3, 4));
  expectEachFailureIsReported(*this,
                              [&] { y.map().device(gpu) = contrib::einsum<3>("ajk,blk->jlk", x.map(), x.map()); });
}

TEST_F(Reference, OfProducts) {
  // [matmul]
  y = contrib::matmul(x, x);                 // {9, 60}, {0, 144}
  a = contrib::einsum<1>("ij,ij->i", x, x);  // 25, 144
  b = contrib::matmul(x, a);                 // 651, 1728
  x = contrib::einsum<2>("ij->ji", x);       // {3, 0}, {4, 12}
  // [matmul]
  expect(y, {9, 60, 0, 144}), expect(a, {25, 144}), expect(b, {651, 1728}), expect(x, {3, 0, 4, 12});
}

}  // namespace
}  // namespace test
