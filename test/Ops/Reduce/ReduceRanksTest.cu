// Every rank up to 5 with every number of axes, in both layouts, and a tally of the plans that this reaches.
#include <map>
#include <set>

#include "ReduceDifferential.h"

namespace test {
namespace {

namespace gpu_internal = Eigen::internal::gpu;

template <typename T = int>
std::string kindOfPlan(const Eigen::GpuDevice& gpu, const std::vector<Index>& extents, const bool* reduced) {
  using namespace gpu_internal;
  auto geometry = mergeReducedAxes<4>(extents.data(), reduced, static_cast<int>(extents.size()));
  const ReduceShape shape = geometry.shape;
  using Sum = gpu_internal::Reduce<Plus, unsigned, T>;
  const DeviceLimits limits{gpu.getNumGpuMultiProcessors(), gpu.maxGpuThreadsPerMultiProcessor()};
  const ReducePlan chosen = planReduction(geometry, reduceTraits<DenseLoader<T>, Sum>(),
                                          reduceKernels<ReducedKind::AnyAxes, DenseLoader<T>, Sum, 4>(), limits);
  if (std::holds_alternative<SmallReducePlan>(chosen)) return shape.columns == 1 ? "small rows" : "small columns";
  if (std::holds_alternative<ThreadPerPatch>(chosen)) return "patches";
  if (std::holds_alternative<MergedSegmentTiles>(chosen)) return "merged segments";
  if (const auto* tiled = std::get_if<RowPlan>(&chosen)) {
    return tiled->thin          ? "thin tiles"
           : tiled->by_packets  ? "tiles by packets"
           : tiled->layout.flat ? "flat tiles"
                                : "tiles of lines";
  }
  const auto& plan = std::get<StreamingPlan>(chosen);
  if (plan.merged_rows.divisor() > 1) return plan.splits > 1 ? "segments as columns, split" : "segments as columns";
  std::string kind = plan.kernel == StreamingKernel::Rows ? "rows" : "columns";
  if (plan.splits > 1) return kind + (shape.segments > 1 ? " in segments, split" : ", split");
  if (shape.segments > 1) return kind + " in segments";
  if (plan.kernel == StreamingKernel::Columns) return plan.rows_per_step > 1 ? "narrow columns" : "wide columns";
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
    if (++runs[kind] > (kEmulated ? 1 : 2)) continue;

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
  const SmallGpu limits(gpu);
  compareSums<1, 1, Eigen::RowMajor>(limits.gpu, random, kinds);
  compareSums<1, 1, Eigen::ColMajor>(limits.gpu, random, kinds);
  EXPECT_THAT(kinds, testing::UnorderedElementsAre(
                         "small rows", "small columns", "patches", "merged segments", "thin tiles", "tiles by packets",
                         "flat tiles", "tiles of lines", "segments as columns", "segments as columns, split",
                         "rows within a warp", "rows by warps", "rows, split", "rows in segments",
                         "rows in segments, split", "narrow columns", "wide columns", "columns, split",
                         "columns in segments", "columns in segments, split"));
}

// Keeps the last digits of its elements in their order, and cannot be shared among threads.
struct Digits {
  __host__ __device__ int initialize() const { return 0; }
  __host__ __device__ void reduce(int digit, int* number) const { *number = *number % 100000000 * 10 + digit; }
  __host__ __device__ int finalize(int number) const { return number; }
};

TEST_F(ReduceLikeCpu, PoolingOfEachWidthAndInOrder) {
  int offset = 0;
  for (const auto& shape : {list(9, 2, 57, 2, 1), list(1, 3, 1001, 3, 3), list(5, 16, 7, 4, 17), list(1, 2, 2, 2, 1),
                            list(3, 3, 90, 3, 16)}) {
    SCOPED_TRACE(describe(shape));
    const auto axes = list(1, 3);
    const auto largest = [&](const auto& t) { return t.maximum(axes); };
    EXPECT_TRUE(matchesCpu(gpu, offset++, largest, randomWhole<std::int8_t>(shape, -99, 99, 1)));
    EXPECT_TRUE(matchesCpu(gpu, offset++, largest, randomWhole<std::int16_t>(shape, -999, 999, 2)));

    // The CPU goes in storage order only where the first axis is the fastest.
    const auto digits =
        randomWhole<int, Eigen::ColMajor>(list(shape[4], shape[3], shape[2], shape[1], shape[0]), 0, 9, 3);
    EXPECT_TRUE(matchesCpu(
        gpu, offset++, [&](const auto& t) { return t.reduce(axes, Digits()); }, digits));
  }
}

constexpr auto kSumOfOddAxes = [](const auto& t) { return t.sum(list(1, 3)); };

// Column-major, with the segments along the fourth axis.
template <typename T, typename Build>
void compareMergedSegments(const Eigen::GpuDevice& gpu, const Build& build) {
  const bool reduced[] = {false, true, false, true, false};
  int offset = 0;
  // Packets cross from one group to the next in all, and past the end of the adjacent groups in the last two.
  for (const auto& shape :
       {list(1, 50, 1400, 3, 1), list(3, 191, 129, 2, 1), list(1, 61, 3, 5, 401), list(2, 85, 7, 7, 59)}) {
    ASSERT_EQ(kindOfPlan<T>(gpu, {&shape[0], &shape[0] + 5}, reduced), "merged segments") << describe(shape);
    const auto x = randomWhole<T, Eigen::ColMajor>(shape, -99, 99, offset);
    EXPECT_TRUE(matchesCpu(gpu, offset++, build, x)) << describe(shape);
  }
}

TEST_F(ReduceLikeCpu, AFewSegmentsThatAreMergedFirst) {
  const SmallGpu limits(gpu);
  compareMergedSegments<std::int8_t>(limits.gpu, [](const auto& t) { return t.maximum(list(1, 3)); });
  compareMergedSegments<std::int16_t>(limits.gpu, kSumOfOddAxes);
  compareMergedSegments<int>(limits.gpu, [](const auto& t) { return (t * t).mean(list(1, 3)) + 1; });
}

TEST_F(ReduceLikeCpu, TwoSegmentsWhoseColumnsFillLittleOfAPacket) {
  const SmallGpu limits(gpu);
  const bool reduced[] = {false, true, false, true, false};
  const auto shape = list(3, 50, 701, 2, 1);
  ASSERT_EQ(kindOfPlan<std::int16_t>(limits.gpu, {&shape[0], &shape[0] + 5}, reduced), "merged segments");
  const auto x = randomWhole<std::int16_t, Eigen::ColMajor>(shape, -99, 99, 0);
  EXPECT_TRUE(matchesCpu(limits.gpu, 1, kSumOfOddAxes, x));
}

// Several arrays leave each thread fewer loads, so even a small GPU splits these.
TEST_F(ReduceLikeCpu, SmallRowsThatTakeSeveralBlocks) {
  for (const auto& shape : {list(1, 8193), list(1, 16001), list(3, 65537), list(2, 40000)}) {
    const auto build = [](const auto& a, const auto& b) { return (a * b).sum(list(1)); };
    EXPECT_TRUE(matchesCpu(gpu, 1, build, randomWhole<int>(shape, -9, 9, 1), randomWhole<int>(shape, -9, 9, 2)));
  }
}

}  // namespace
}  // namespace test
