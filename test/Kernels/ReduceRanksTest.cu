// Every rank up to 5 with every number of axes, in both layouts, and a tally of the plans that this reaches.
#include <map>
#include <set>

#include "ReduceDifferential.h"

namespace test {
namespace {

namespace gpu_internal = Eigen::internal::gpu;

std::string kindOfPlan(const Eigen::GpuDevice& gpu, const std::vector<Index>& extents, const bool* reduced) {
  using namespace gpu_internal;
  const ReduceShape shape = mergeReducedAxes<4>(extents.data(), reduced, static_cast<int>(extents.size())).shape;
  const ReducePlan plan = planReduction(shape, reduceTraits<DenseLoader<int>, Fold<Plus, unsigned, int>>(),
                                        {gpu.getNumGpuMultiProcessors(), gpu.maxGpuThreadsPerMultiProcessor()});
  if (plan.strategy == ReduceStrategy::Slabs) return shape.columns == 1 ? "slabs of rows" : "slabs of columns";
  std::string kind = plan.strategy == ReduceStrategy::Rows ? "rows" : "columns";
  if (plan.splits > 1) return kind + (shape.segments > 1 ? " in segments, split" : ", split");
  if (shape.segments > 1) return kind + " in segments";
  if (plan.strategy == ReduceStrategy::Columns) return plan.rows_per_step > 1 ? "narrow columns" : "wide columns";
  return plan.lanes() == 1 ? "rows by thread" : plan.lanes() <= gpu.warpSize() ? "rows within a warp" : "rows by warps";
}

template <int Rank, int Count, int Layout>
void compareSums(const Eigen::GpuDevice& gpu, Random& random, std::set<std::string>& kinds) {
  // Some plans are rare, so many cases are drawn, and the first few for each kind of plan are run.
  std::map<std::string, int> runs;
  for (int draw = 0; draw < 2000; ++draw) {
    const auto shape = randomShape<Rank>(random, kEmulated ? 100000 : 1000000);
    const auto axes = randomAxes<Count>(random, Rank);
    const auto place = [](Index axis) { return Layout == Eigen::RowMajor ? Rank - 1 - axis : axis; };
    std::vector<Index> extents(Rank);
    bool reduced[Rank] = {};
    for (int axis = 0; axis < Rank; ++axis) extents[place(axis)] = shape[axis];
    for (int i = 0; i < Count; ++i) reduced[place(axes[i])] = true;
    const std::string kind = kindOfPlan(gpu, extents, reduced);
    if (++runs[kind] > 3) continue;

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
  compareSums<1, 1, Eigen::RowMajor>(gpu, random, kinds);
  compareSums<1, 1, Eigen::ColMajor>(gpu, random, kinds);
  EXPECT_THAT(kinds, testing::UnorderedElementsAre(
                         "slabs of rows", "slabs of columns", "rows by thread", "rows within a warp", "rows by warps",
                         "rows, split", "rows in segments", "rows in segments, split", "narrow columns", "wide columns",
                         "columns, split", "columns in segments", "columns in segments, split"));
}

// No memory is touched, so the sizes can be those of a real card.
TEST(ReducePlan, CoversItsInputWithLittleTemporaryMemory) {
  using namespace gpu_internal;
  Random random(3);
  for (int round = 0; round < 20000; ++round) {
    const auto extents = randomShape<4>(random, Index{1} << 38);
    const ReduceShape shape{extents[0], extents[1], extents[2], extents[3]};
    const int element_bytes = 1 << (random() % 4);
    const int run = 16 / element_bytes;
    const ReduceTraits traits{run, std::min(run, 8), run, 1 << (random() % 3), element_bytes, 16, random() % 4 != 0};
    const ReducePlan plan = planReduction(shape, traits, {132, 2048});
    SCOPED_TRACE(describe(extents));
    if (plan.strategy == ReduceStrategy::Slabs) {
      ASSERT_GE(plan.tiles * plan.groups_per_tile, shape.groups);
      ASSERT_LE(plan.groups_per_tile * shape.segmentSize(), traits.slabTile());
      continue;
    }
    ASSERT_LE(plan.lanes() * plan.runs_across, kBlockThreads);
    ASSERT_GE(plan.chunks_per_segment.divisor() * traits.runs_in_flight * plan.run_step, shape.segmentSize());
    ASSERT_GE(plan.splits * plan.chunks_per_split, shape.segments * plan.chunks_per_segment.divisor());
    ASSERT_TRUE(traits.merges || plan.lanes() * plan.splits == 1);
    const Index partial_bytes = plan.splits == 1 ? 0 : plan.splits * shape.outputs() * traits.partial_bytes;
    ASSERT_LT(partial_bytes, shape.size() * element_bytes / 100 + 1000000);
  }
}

}  // namespace
}  // namespace test
