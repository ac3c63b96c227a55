// Compares TREE_COUNT random expressions, from the seed FIRST_TREE on, with the CPU. It is built many times.
#include "Census.h"
#include "Tree.h"

namespace test::trees {
namespace {

template <Seed Number>
class TreeTest : public GpuTest {
  static constexpr Seed kSeed = branch(Number, 0);
  static constexpr int kLayout = branch(kSeed, 4) % 2 == 0 ? Eigen::RowMajor : Eigen::ColMajor;
  static constexpr int kRank = 1 + static_cast<int>(branch(kSeed, 5) % 3);
  static constexpr int kDepth = 2 + (Number % 3 == 0 ? 1 : 0) + (Number % 9 == 0 ? 1 : 0);
  using IndexType = std::conditional_t<Number % 2 == 0, int, std::int64_t>;
  using T = std::conditional_t<Number % 13 == 0, bool, AnyNumber<kSeed>>;

  void TestBody() override {
    constexpr Index kMostElements = kEmulated ? 20000 : 600000;
    Random random(static_cast<unsigned>(Number));
    const SmallGpu part(gpu);
    for (int round = 0; round < 4; ++round) {
      const Eigen::GpuDevice& device = round == 3 ? part.gpu : gpu;
      Tree<kLayout, IndexType> tree(device, random, kMostElements);
      const auto shape = tree.template anyShape<kRank>(kMostElements >> (round % 2 * 7 + 1));
      const auto grown = tree.template grow<kSeed, kDepth, T>(shape, kLargestExact<T>);
      const auto size = static_cast<std::size_t>(shape.TotalSize());

      const Memory result(device, sizeof(T) * size, sizeof(T) * (random() % 2 * (random() % 16)));
      Eigen::TensorMap<Eigen::Tensor<T, kRank, kLayout, IndexType>>(static_cast<T*>(result.contents()), shape)
          .device(device) = grown.expr;
      const auto elements = std::make_unique<T[]>(size);
      result.read(elements.get());
      std::vector<double> actual(size);
      std::transform(elements.get(), elements.get() + size, actual.begin(), [](T x) { return static_cast<double>(x); });
      ASSERT_TRUE(sameElements(actual.data(), grown.values.data(), grown.values.size(), 0)) << grown.text;
      comparedTypes().insert(typeid(grown.expr));
    }
  }
};

template <Seed... Numbers>
bool registerTrees(std::integer_sequence<Seed, Numbers...> /*numbers*/) {
  const auto add = [](Seed number, GpuTest* (*make)()) {
    testing::RegisterTest("Trees", ("Seed" + std::to_string(number)).c_str(), nullptr, nullptr, __FILE__, __LINE__,
                          make);
  };
  (add(FIRST_TREE + Numbers, []() -> GpuTest* { return new TreeTest<FIRST_TREE + Numbers>; }), ...);
  return true;
}

[[maybe_unused]] const bool registered = registerTrees(std::make_integer_sequence<Seed, TREE_COUNT>());

}  // namespace
}  // namespace test::trees
