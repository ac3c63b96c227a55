// Reductions across ranks give what Eigen's CPU device gives for the whole tensor.
#include "../support/Ranks.h"

namespace test {
namespace {

class Sharded : public RanksTest {
 protected:
  // Unequal. Among several ranks, the second has nothing.
  Index boundary(int rank, Index extent) const {
    const auto weight = [](Index before) { return before < 2 ? 2 * before : before * (before - 1); };
    return extent * weight(rank) / weight(size);
  }

  template <typename T, int Axes, int Layout>
  auto split(const Host<T, Axes, Layout>& whole, int axis) {
    std::deque<GpuTensor<T, Axes, Layout>> parts;
    for (Rank& rank : ranks) {
      Eigen::DSizes<Index, Axes> start, shape = whole.dimensions();
      start[axis] = boundary(rank.number, whole.dimension(axis));
      shape[axis] = boundary(rank.number + 1, whole.dimension(axis)) - start[axis];
      Host<T, Axes, Layout> part(shape);
      if (part.size() != 0) part = whole.slice(start, shape);
      parts.emplace_back(rank.gpu, part);
    }
    return parts;
  }

  template <typename T, int Axes, int Layout>
  static Host<T, Axes, Layout> fetch(const Rank& rank, const AllReduced<T, Axes, Layout>& result) {
    return GpuTensor<T, Axes, Layout>(rank.gpu, result).toHost();
  }

  // `reduce` is given each rank's Shard. All must get the same bits.
  template <typename Whole, typename Reduce>
  auto acrossRanks(const Whole& whole, int axis, const Reduce& reduce) {
    const auto parts = split(whole, axis);
    const auto results =
        inGroup([&](Rank& rank) { return reduce(Shard(rank.gpu, rank.comm, parts[rank.number], axis)); });
    auto first = fetch(ranks[0], results[0]);
    const auto bytesOf = [](const auto& tensor) {
      return std::string(reinterpret_cast<const char*>(tensor.data()), tensor.size() * sizeof *tensor.data());
    };
    for (Rank& rank : ranks) EXPECT_EQ(bytesOf(fetch(rank, results[rank.number])), bytesOf(first)) << rank.number;
    return first;
  }

  template <typename Whole, typename Reduce>
  testing::AssertionResult matchesWhole(const Whole& whole, int axis, const Reduce& reduce, double tolerance = 0) {
    return same(acrossRanks(whole, axis, reduce), onCpu(reduce(whole)), tolerance);
  }
};

const auto kSum = [](const auto& x) { return x.sum(); };
const auto kMean = [](const auto& x) { return x.mean(); };
const auto kMaximum = [](const auto& x) { return x.maximum(); };
const auto kMinimum = [](const auto& x) { return x.minimum(); };
const auto kArgMax = [](const auto& x) { return x.argmax(); };
const auto kArgMin = [](const auto& x) { return x.argmin(); };

TEST_F(Sharded, ReducesAllAxesWhicheverIsSharded) {
  for (int axis = 0; axis < 3; ++axis) {
    const auto whole = randomWhole<float>(list(13, 25, 37), -5000, 900, axis + 1);
    EXPECT_TRUE(matchesWhole(randomWhole<float>(list(13, 25, 37), -9, 9, 1), axis, kSum)) << axis;
    EXPECT_TRUE(matchesWhole(whole, axis, kMean, 1e-5)) << axis;
    EXPECT_TRUE(matchesWhole(whole, axis, kMaximum)) << axis;
    EXPECT_TRUE(matchesWhole(whole, axis, kMinimum)) << axis;
  }
}

TEST_F(Sharded, ReducesChosenAxes) {
  const auto whole = randomWhole<float>(list(13, 5, 300), -50, 50, 2);
  for (const auto& axes : {list(0, 1), list(2, 0), list(1, 2)}) {
    for (const Index axis : {axes[0], axes[1]}) {
      EXPECT_TRUE(matchesWhole(whole, axis, [&](const auto& x) { return x.sum(axes); })) << axis;
      EXPECT_TRUE(matchesWhole(
          whole, axis, [&](const auto& x) { return x.mean(axes); }, 1e-6))
          << axis;
    }
  }
}

TEST_F(Sharded, ArgMaxTakesTheFirstOfEqualValuesInTheWhole) {
  for (int axis = 0; axis < 3; ++axis) {
    // Few equal values, and then many.
    for (const int highest : {2000, 40}) {
      const auto whole = randomWhole<float>(list(13, 14, 15), 0, highest, axis + 5);
      EXPECT_TRUE(matchesWhole(whole, axis, kArgMax)) << axis;
      EXPECT_TRUE(matchesWhole(whole, axis, [&](const auto& x) { return x.argmax(axis); })) << axis;
    }
  }
}

TEST_F(Sharded, AnIndexFollowsTheLayout) {
  // The first in storage belongs to the last rank.
  auto whole = filled<int, Eigen::ColMajor>(list(24, 3), 7);
  whole(23, 1) = whole(0, 2) = -7;
  EXPECT_EQ(acrossRanks(whole, 0, kArgMin)(), 24 + 23);
  EXPECT_TRUE(matchesWhole(whole, 1, kArgMin));
  EXPECT_TRUE(matchesWhole(whole, 0, [](const auto& x) { return x.argmin(0); }));
  EXPECT_EQ(acrossRanks(filled<int, Eigen::ColMajor>(list(1, 3), INT_MAX), 0, kArgMin)(), 0);
}

TEST_F(Sharded, NanWinsAnExtremeAndNeverAnIndex) {
  for (const Index at : {0, 7, 23}) {
    auto whole = randomWhole<float>(list(24, 1, 1), 1, 50, 3);
    whole.data()[at] = NAN;
    whole.data()[12] = 99;
    EXPECT_TRUE(std::isnan(acrossRanks(whole, 0, kMaximum)())) << at;
    EXPECT_TRUE(std::isnan(acrossRanks(whole, 0, kMinimum)())) << at;
    EXPECT_EQ(acrossRanks(whole, 0, kArgMax)(), 12) << at;
  }
  auto whole = filled<float>(list(24, 1, 1), NAN);
  EXPECT_EQ(acrossRanks(whole, 0, kArgMax)(), 0);
  whole.data()[22] = -INFINITY;
  EXPECT_EQ(acrossRanks(whole, 0, kArgMax)(), 22);
}

TEST_F(Sharded, PartialResultsAreNotRoundedOnTheWay) {
  // The sum of a shard overflows a half, and that of the whole an int.
  const auto halves = generate<Eigen::half, Eigen::ColMajor>(list(48), [](Index i) { return i < 24 ? 60000 : -59968; });
  EXPECT_EQ(static_cast<float>(acrossRanks(halves, 0, kSum)()), 24 * 32);
  // In bfloat16, only the small part of the first shard's sum would be lost.
  auto narrow = filled<Eigen::bfloat16, Eigen::ColMajor>(list(24), Eigen::bfloat16(0));
  narrow(0) = Eigen::bfloat16(1024), narrow(1) = Eigen::bfloat16(3), narrow(23) = Eigen::bfloat16(-1024);
  EXPECT_EQ(static_cast<float>(acrossRanks(narrow, 0, kMean)()), 0.125f);
  const auto large = generate<int, Eigen::ColMajor>(list(24), [](Index i) { return INT_MIN + i; });
  EXPECT_EQ(acrossRanks(large, 0, kMean)(), INT_MIN + 12);
}

TEST_F(Sharded, SumsComplexNumbers) {
  using Complex = std::complex<double>;
  const auto whole = generate<Complex, Eigen::ColMajor>(list(50), [](Index i) { return Complex(i, i % 7); });
  EXPECT_TRUE(matchesWhole(whole, 0, kSum));
}

TEST_F(Sharded, AnEmptyWholeGivesWhatAnEmptyTensorDoes) {
  const Host<float, 3> nothing(0, 2, 2);
  EXPECT_EQ(acrossRanks(nothing, 0, kSum)(), 0);
  EXPECT_TRUE(std::isnan(acrossRanks(nothing, 0, kMean)()));
  EXPECT_EQ(acrossRanks(nothing, 0, kMaximum)(), -INFINITY);
  EXPECT_EQ(acrossRanks(nothing, 0, kArgMax)(), 0);
  EXPECT_EQ(acrossRanks(filled<float>(list(24, 0, 2), 0), 1, kArgMax)(), 0);
  const auto axes = list(1, 2);
  EXPECT_EQ(acrossRanks(nothing, 1, [&](const auto& x) { return x.sum(axes); }).size(), 0);
}

TEST_F(Sharded, RepeatsToTheBit) {
  const auto whole = generate<float>(list(2000, 3, 5), [](Index i) { return 1e4 * std::sin(i); });
  const float first = acrossRanks(whole, 0, kSum)();
  for (int round = 0; round < 3; ++round) EXPECT_EQ(acrossRanks(whole, 0, kSum)(), first);
}

TEST_F(Sharded, EachRankMayHaveAThreadAndACommunicatorThatDoesNotBlock) {
  const auto parts = counts();
  for (const bool blocking : {true, false}) {
    reconnect(blocking);
    inThreads([&](Rank& rank) {
      for (int round = 0; round < 5; ++round) EXPECT_EQ(valueOf(rank, sumOf(rank, parts[rank.number])), 6 * size);
      EXPECT_TRUE(Eigen::contrib::synchronize(rank.gpu, rank.comm));
    });
    expectRanksWork();
  }
}

TEST_F(Sharded, TakesAnExpressionAndIsPartOfOne) {
  auto parts = counts();
  inThreads([&](Rank& rank) {
    GpuTensor<float, 1>& x = parts[rank.number];
    const auto squares = Shard(rank.gpu, rank.comm, x.square(), 0).sum();
    x = x + squares.reshape(list(1)).broadcast(list(3));
    EXPECT_EQ(x.toHost()(2), 3 + 14 * size);
  });
}

TEST_F(Sharded, IsCapturedInAGraph) {
  if (kEmulated) {  // which captures only one rank
    disconnect();
    while (ranks.size() > 1) ranks.pop_back();
    size = 1;
    reconnect(true);
  }
  expectRanksWork();
  auto parts = counts();
  inThreads([&](Rank& rank) {
    GpuTensor<float, 0> total(rank.gpu);
    const Eigen::contrib::GpuGraph graph(rank.gpu, [&] { total = sumOf(rank, parts[rank.number]); });
    for (const float first : {10.f, 20.f}) {
      parts[rank.number].setValues({first, 1, 1});
      graph.replay();
      EXPECT_EQ(total.toHost()(), (first + 2) * size);
    }
  });
}

}  // namespace
}  // namespace test
