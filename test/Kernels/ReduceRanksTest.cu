// Every rank up to 5 with every number of axes, in both layouts, and a tally of the plans that this reaches.
#include <map>
#include <set>

#include "ReduceDifferential.h"

namespace test {
namespace {

namespace gpu_internal = Eigen::internal::gpu;

std::string kindOfPlan(const Eigen::GpuDevice& gpu, const std::vector<Index>& extents, const bool* reduced) {
  using namespace gpu_internal;
  auto geometry = mergeReducedAxes<4>(extents.data(), reduced, static_cast<int>(extents.size()));
  const ReduceShape shape = geometry.shape;
  constexpr ReduceTraits kTraits = reduceTraits<DenseLoader<int>, Fold<Plus, unsigned, int>>();
  const CardLimits card{gpu.getNumGpuMultiProcessors(), gpu.maxGpuThreadsPerMultiProcessor()};
  if (planSmallReduction(shape, kTraits, card).tiles > 0) return shape.columns == 1 ? "small rows" : "small columns";
  if (const RowPlan tiled = planTiledReduction(shape, kTraits, card); tiled.tiles > 0) {
    return tiled.thin          ? "thin tiles"
           : tiled.by_runs     ? "tiles by runs"
           : tiled.layout.flat ? "flat tiles"
                               : "tiles of lines";
  }
  const ReducePlan plan = planReduction(geometry, kTraits, card);
  if (plan.folded_rows.divisor() > 1) return plan.splits > 1 ? "segments as columns, split" : "segments as columns";
  std::string kind = plan.strategy == ReduceStrategy::Rows ? "rows" : "columns";
  if (plan.splits > 1) return kind + (shape.segments > 1 ? " in segments, split" : ", split");
  if (shape.segments > 1) return kind + " in segments";
  if (plan.strategy == ReduceStrategy::Columns) return plan.rows_per_step > 1 ? "narrow columns" : "wide columns";
  return plan.lanes() <= gpu.warpSize() ? "rows within a warp" : "rows by warps";
}

template <int Rank, int Count, int Layout>
void compareSums(const Eigen::GpuDevice& gpu, Random& random, std::set<std::string>& kinds) {
  // Some plans are rare, so many cases are drawn, and the first few for each kind of plan are run.
  std::map<std::string, int> runs;
  for (int draw = 0; draw < 2000; ++draw) {
    const auto shape = randomShape<Rank>(random, 300000);
    const auto axes = randomAxes<Count>(random, Rank);
    const auto place = [](Index axis) { return Layout == Eigen::RowMajor ? Rank - 1 - axis : axis; };
    std::vector<Index> extents(Rank);
    bool reduced[Rank] = {};
    for (int axis = 0; axis < Rank; ++axis) extents[place(axis)] = shape[axis];
    for (int i = 0; i < Count; ++i) reduced[place(axes[i])] = true;
    const std::string kind = kindOfPlan(gpu, extents, reduced);
    if (++runs[kind] > 2) continue;

    const auto x = randomWhole<int, Layout>(shape, -500, 500, random());
    const int offset = static_cast<int>(random() % 4);
    ASSERT_TRUE(matchesCpu(
        gpu, offset, [&](const auto& t) { return t.sum(axes); }, x))
        << kind << ": " << describe(shape) << " over " << describe(axes) << " at " << offset << ", layout " << Layout;
    kinds.insert(kind);
  }
  if constexpr (Count < Rank) {
    compareSums<Rank, Count + 1, Layout>(gpu, random, kinds);
  } else if constexpr (Rank < 5) {
    compareSums<Rank + 1, 1, Layout>(gpu, random, kinds);
  }
}

TEST_F(ReduceLikeCpu, RandomRanksAndAxesReachEveryStrategy) {
  Random random(2);
  std::set<std::string> kinds;
  const SmallCard card(gpu);
  compareSums<1, 1, Eigen::RowMajor>(card.gpu, random, kinds);
  compareSums<1, 1, Eigen::ColMajor>(card.gpu, random, kinds);
  EXPECT_THAT(kinds, testing::UnorderedElementsAre(
                         "small rows", "small columns", "thin tiles", "tiles by runs", "flat tiles", "tiles of lines",
                         "segments as columns", "segments as columns, split", "rows within a warp", "rows by warps",
                         "rows, split", "rows in segments", "rows in segments, split", "narrow columns", "wide columns",
                         "columns, split", "columns in segments", "columns in segments, split"));
}

// Several arrays leave each thread fewer loads, so even a small card splits these.
TEST_F(ReduceLikeCpu, SmallRowsThatTakeSeveralBlocks) {
  for (const auto& shape : {list(1, 8193), list(1, 16001), list(3, 65537), list(2, 40000)}) {
    const auto build = [](const auto& a, const auto& b) { return (a * b).sum(list(1)); };
    EXPECT_TRUE(matchesCpu(gpu, 1, build, randomWhole<int>(shape, -9, 9, 1), randomWhole<int>(shape, -9, 9, 2)));
  }
}

}  // namespace
}  // namespace test
