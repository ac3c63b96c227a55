// Properties of plans. No memory is touched, so the sizes can be those of a real GPU.
#include <test/support/RandomShapes.h>

namespace test {
namespace plans {

using namespace Eigen::internal::gpu;

constexpr DeviceLimits kGpu{132, 2048};  // an H100's, for which the plans are tuned

// From the vendors' tables.
struct KnownGpu {
  const char* name;
  DeviceLimits limits;
  int most_shared_bytes;  // of a block
  int widest_cluster;
};
const KnownGpu kKnownGpus[] = {
    {"T4", {40, 1024, 64 << 10}, 64 << 10, 1},           {"A100", {108, 2048, 164 << 10}, 163 << 10, 1},
    {"L4", {58, 1536, 100 << 10}, 99 << 10, 1},          {"H100", {132, 2048, 228 << 10}, 227 << 10, 16},
    {"SliceOfH100", {8, 2048, 228 << 10}, 227 << 10, 2}, {"RTX5090", {170, 1536, 100 << 10}, 99 << 10, 8},
    {"B200", {148, 2048, 228 << 10}, 227 << 10, 16},     {"MI300", {304, 2048, 0}, 64 << 10, 1},
};

class PlanOnGpu : public testing::TestWithParam<KnownGpu> {
 protected:
  const DeviceLimits limits = GetParam().limits;

  // Each GPU gets other shapes.
  Random random{static_cast<unsigned>(limits.multiprocessors + limits.threads_per_multiprocessor)};
};
INSTANTIATE_TEST_SUITE_P(Each, PlanOnGpu, testing::ValuesIn(kKnownGpus),
                         [](const auto& info) { return info.param.name; });

Index mostTemporaryBytes(Index input_bytes) { return input_bytes / 100 + 1000000; }

TEST_P(PlanOnGpu, OfAReductionCoversItsInputWithLittleTemporaryMemory) {
  for (int round = 0; round < 5000; ++round) {
    const auto extents = randomShape<4>(random, Index{1} << 38);
    SCOPED_TRACE(describe(extents));
    const bool reduced[] = {round % 2 == 0, round % 2 == 1, round % 2 == 0, round % 2 == 1};
    auto geometry = mergeReducedAxes<4>(&extents[0], reduced, 4);
    const ReduceShape given = geometry.shape;
    const int bytes = 1 << (random() % 4);
    const int packet = 16 / bytes;
    ReduceTraits traits{packet, std::min(packet, 8), packet, 1 << (random() % 3), 8, bytes, bytes,
                        16,     random() % 4 != 0};
    traits.maps_indices = round % 3 == 0;
    const StreamingPlan plan = planStreaming(geometry, traits, limits);
    const ReduceShape& shape = geometry.shape;
    ASSERT_EQ(shape.size(), given.size());
    ASSERT_LE(plan.lanes() * plan.packets_across.divisor() * plan.groups_per_tile, kBlockThreads);
    ASSERT_GE(plan.chunks_per_segment.divisor() * plan.chunk_size, shape.segmentSize());
    ASSERT_EQ((plan.lanes_along - 1) * plan.lane_step + (traits.packets_in_flight - 1) * plan.packet_step + plan.step,
              plan.chunk_size);
    ASSERT_EQ(plan.chunks, shape.segments * plan.chunks_per_segment.divisor());
    ASSERT_EQ(plan.chunk_step, plan.splits * plan.lanes_across);
    ASSERT_TRUE(traits.merges || plan.lanes() * plan.splits == 1);
    const Index partials = plan.partialsPerOutput() == 1 ? 0 : plan.partialsPerOutput() * given.outputs();
    ASSERT_LT(partials * traits.accumulator_bytes, mostTemporaryBytes(given.size() * bytes));
  }
}

// A wave of blocks that is mostly empty would take as long as a full one.
TEST(Plan, OfASplitReductionFillsWholeWavesOfTheBlocksThatFit) {
  const bool reduced[] = {false, true};
  for (const bool mapped : {false, true}) {
    const int blocks = mapped ? ReducePolicy::kResidentMappingBlocks : kResidentBlocks;
    for (const Index columns : {1, 64, 1024}) {
      const bool takes_many_waves_if_long = columns == 1 && !mapped;
      const Index extents[] = {columns, (Index{1} << (takes_many_waves_if_long ? 24 : 28)) / columns};
      auto geometry = mergeReducedAxes<4>(extents, reduced, 2);
      const StreamingPlan plan = planStreaming(geometry, {4, 4, 4, 4, 8, 4, 4, 4, true, mapped}, kGpu);
      const Index wave = Index{blocks} * kGpu.multiprocessors;
      EXPECT_LT(roundUp(plan.tiles, wave) - plan.tiles, wave / 10) << blocks << " blocks, " << columns << " columns";
    }
  }
}

TEST(Plan, OfColumnsInAHandfulOfSplitsFillsItsLastWave) {
  const bool reduced[] = {false, true, false};
  const Index wave = Index{kResidentBlocks} * kGpu.multiprocessors;
  for (Index groups = wave / 2; groups < 4 * wave; ++groups) {
    const Index extents[] = {128, 8192, groups};
    auto geometry = mergeReducedAxes<4>(extents, reduced, 3);
    const StreamingPlan plan = planStreaming(geometry, {4, 4, 4, 4, 8, 4, 4, 4, true}, kGpu);
    ASSERT_GT(8 * plan.tiles, 7 * roundUp(plan.tiles, wave)) << groups;
  }
}

TEST(Plan, OfLongRowsHasManyWavesOfShortBlocks) {
  const bool reduced[] = {true, false};
  const Index wave = Index{kResidentBlocks} * kGpu.multiprocessors;
  for (Index groups = 1; groups < 2000; ++groups) {
    const Index extents[] = {(Index{1} << 28) / groups, groups};
    auto geometry = mergeReducedAxes<4>(extents, reduced, 2);
    const StreamingPlan plan = planStreaming(geometry, {4, 4, 4, 4, 8, 4, 4, 4, true}, kGpu);
    ASSERT_GE(plan.tiles, 10 * wave) << groups;
    if (groups == 1) {
      ASSERT_LT(roundUp(plan.tiles, wave) - plan.tiles, plan.tiles / 19);
    }
    ASSERT_GE(4 * extents[0] / plan.splits, ReducePolicy::kFewestBytesPerLongSplit) << groups;
  }
}

// Otherwise some threads of a warp would take the aligned way to load, and the others the misaligned one.
TEST(Plan, OfUnalignedColumnsGivesNoThreadOnlyAlignedPackets) {
  const bool reduced[] = {false, true, false};
  for (Index columns = 129; columns < 3000; columns += columns % 4 == 3 ? 2 : 1) {
    const Index extents[] = {columns, 5001, 20};
    auto geometry = mergeReducedAxes<4>(extents, reduced, 3);
    ASSERT_NE(planStreaming(geometry, {4, 4, 4, 4, 8, 4, 4, 4, true}, kGpu).packet_step % 4, 0) << columns;
  }
}

// The elements that the lanes could read in the chunks of a segment of so many floats.
Index placesForSegment(Index length) {
  const bool reduced[] = {true, false, true};
  const Index extents[] = {length, 2000, 32};
  const ReduceTraits traits{4, 4, 4, 4, 8, 4, 4, 4, true};
  auto geometry = mergeReducedAxes<4>(extents, reduced, 3);
  const StreamingPlan plan = planStreaming(geometry, traits, kGpu);
  return plan.chunks_per_segment.divisor() * plan.chunk_size;
}

TEST(Plan, OfAReductionOfLongSegmentsKeepsItsLanesBusy) {
  for (Index length = 2048; length < 20000; ++length) ASSERT_GT(4 * length, 3 * placesForSegment(length)) << length;
}

TEST(Plan, OfAReductionOfShorterSegmentsKeepsMostOfItsLanesBusy) {
  for (Index length = 129; length < 2048; ++length) ASSERT_GT(3 * length, 2 * placesForSegment(length)) << length;
}

TEST(Plan, OfAReductionOfManyRowsHasNoHalfEmptyTiles) {
  int tiled = 0;
  for (Index length = 64; length < 9000; ++length) {
    ReduceGeometry<4> geometry{{100000, 1, length, 1}, {}, {}};
    const ReducePlan chosen =
        planReduction(geometry, {4, 4, 4, 4, 8, 4, 4, 16, true}, {true, true, false, true, {}}, kGpu);
    if (!std::holds_alternative<RowPlan>(chosen)) continue;
    const RowPlan& plan = std::get<RowPlan>(chosen);
    ++tiled;
    ASSERT_TRUE(plan.groups_per_tile > 1 || 2 * plan.tile_bytes > kOnePass.tile_bytes + 2048) << length;
  }
  EXPECT_GT(tiled, 5000);
}

TEST_P(PlanOnGpu, OfRowTilesFitsSharedMemoryAndCoversEveryRow) {
  int fitted = 0, large = 0;
  for (int round = 0; round < 10000; ++round) {
    const auto extents = randomShape<3>(random, Index{1} << 34);
    const int bytes = 1 << (random() % 5);
    const int arrays = 1 + static_cast<int>(random() % 3);
    SCOPED_TRACE(describe(extents) + " of " + std::to_string(arrays) + " x " + std::to_string(bytes) + " bytes");
    const RowShape shape{extents[0] * extents[2], extents[1], extents[2]};
    RowTraits traits{16 / bytes,
                     arrays * bytes,
                     std::min(1 << round % 5, GetParam().widest_cluster),
                     RowPolicy::kLog2FusedThreads,
                     true,
                     true,
                     kFusedPasses,
                     4 << round % 4};
    const bool fits_usual_tile = planRowTiles(shape, traits, limits).has_value();
    traits.large_tile_bytes = round % 3 == 0 ? 0 : largeTileBytes(limits);
    const auto found = planRowTiles(shape, traits, limits);
    if (!found) continue;
    const RowPlan& plan = *found;
    ++fitted;
    large += plan.isLarge() ? 1 : 0;
    ASSERT_LE(plan.sharedBytes(), fits_usual_tile ? RowPolicy::kLargestTileBytes : traits.large_tile_bytes);
    ASSERT_LE(plan.sharedBytes() + kUsualPadding, plan.isLarge() ? GetParam().most_shared_bytes : 48 << 10);
    ASSERT_LE(1 << plan.log2_cluster, traits.most_blocks);
    if (plan.log2_cluster > 0) {
      const Index values = plan.in_two_steps ? roundUp(plan.rows_at_once, 1 << plan.log2_cluster)
                                             : plan.rows_at_once << plan.log2_cluster;
      ASSERT_GE(plan.bytes_of_turn, values * traits.accumulator_bytes);
      ASSERT_EQ(plan.groups_per_tile, 1);
    }
    ASSERT_GE(Index{plan.segment} << plan.log2_cluster, shape.length);
    ASSERT_GE((plan.tiles >> plan.log2_cluster) / plan.tiles_across.divisor() * plan.groups_per_tile, extents[0]);
    ASSERT_FALSE(plan.layout.windowAt(0, 1, plan.tiles_across.divisor() - 1).has_right);

    // The order of a row's sum is the same in place, and a tile with fewer arrays fits too.
    traits.may_overlap = false;
    const RowPlan in_place = planRowTiles(shape, traits, limits).value_or(RowPlan());
    ASSERT_EQ(in_place.log2_lanes, plan.log2_lanes);
    ASSERT_EQ(in_place.segment, plan.segment);
    traits.place_bytes = bytes;
    ASSERT_TRUE(planRowTiles(shape, traits, limits).has_value());
  }
  EXPECT_GT(fitted, 4000);
  EXPECT_EQ(large > 0, largeTileBytes(limits) > RowPolicy::kLargestTileBytes);
}

TEST_P(PlanOnGpu, OfAScanTakesLittleTemporaryMemoryAndFewBands) {
  for (int round = 0; round < 10000; ++round) {
    const auto extents = randomShape<3>(random, Index{1} << 36);
    const int bytes = 1 << (random() % 5);
    SCOPED_TRACE(describe(extents) + " of " + std::to_string(bytes) + " bytes");
    const int accumulator = std::max(bytes, 4);
    const int tile = scanTileSize(16 / bytes, bytes, accumulator);
    ScanPlan plan = planScan({extents[0], extents[1], extents[2]}, 16 / bytes, bytes, 2 * accumulator, tile, limits);
    ASSERT_LE(plan.rows * plan.layout.pitch, tile);
    ASSERT_LE(plan.lanes * plan.width(), kBlockThreads);
    const Index nodes = plan.leaves() + plan.innerNodes();
    const Index input_bytes = extents[0] * extents[1] * extents[2] * bytes;
    ASSERT_LT(nodes * 2 * accumulator, mostTemporaryBytes(input_bytes));
    Index tiles = 0;
    int bands = 0;
    for (; nextBand(plan); ++bands, tiles += plan.tiles) ASSERT_LE(plan.tiles, plan.band * plan.tiles_across.divisor());
    ASSERT_EQ(tiles, plan.courses * plan.layout.tilesAcross());
    ASSERT_LE(bands, 16 + (input_bytes >> 26));  // beyond those, each moves enough to hide its launch
  }
}

TEST_P(PlanOnGpu, OfAPermutationFitsItsTileAndHasLongLinesOnBothSides) {
  int large = 0;
  for (int round = 0; round < 10000; ++round) {
    const auto extents = randomShape<6>(random, Index{1} << 38);
    const auto order = randomAxes<6>(random, 6);
    const int packet = 1 << (random() % 5);
    SCOPED_TRACE(describe(extents) + " by " + describe(order) + " in packets of " + std::to_string(packet));
    std::array<Index, 7> strides{1};
    for (std::size_t axis = 0; axis < 6; ++axis) strides[axis + 1] = strides[axis] * extents[axis];
    IndexMap<8> map;
    for (std::size_t axis = 0; axis < 6; ++axis) map.append(extents[order[axis]], strides[order[axis]]);
    const auto found = planBoxes(map, strides[6], packet, round % elementsPerSector(packet), limits);
    if (!found) continue;
    const BoxPlan<8>& plan = *found;

    const int lines_in = plan.in.lines_per_step * (plan.same_cut ? 1 : plan.out.span);
    const int lines_out = plan.out.lines_per_step * (plan.same_cut ? 1 : plan.in.span);
    ASSERT_LE(lines_in * plan.in.packets.divisor(), kBlockThreads * TransposePolicy::kPacketsPerThread);
    ASSERT_LE(lines_out, TransposePolicy::kMostBoxLines);
    ASSERT_EQ(lines_in * plan.in.whole * plan.in.span, lines_out * plan.out.whole * plan.out.span);
    ASSERT_GE(plan.tiles * lines_out * plan.out.whole * plan.out.steps, strides[6]);
    if (strides[6] / packet < Index{1} << 22) continue;
    ++large;
    ASSERT_GE(std::min(plan.in.whole * plan.in.span, plan.out.whole * plan.out.steps), elementsPerSector(packet));
    ASSERT_GE(strides[6] / plan.tiles, kBlockThreads * packet);
  }
  EXPECT_GT(large, 2000);
}

TEST(Plan, OfAnAssignmentWithFarRepeatsTakesEachTileOnce) {
  Random random(7);
  for (int round = 0; round < 50; ++round) {
    const Index distance = ElementwisePolicy::kCachedRepeatBytes / kWideBytes + below(random, 9999);
    const Index size = distance * (2 + below(random, 150));
    const ElementwisePlan plan = planElementwise(size, 0, 1, 4, true, distance, {1, 256});
    ASSERT_GT(plan.side_by_side.divisor(), 1);
    std::vector<int> taken(divideUp(size, Index{4} * kBlockThreads));
    for (Index turn = 0; turn < plan.body_turns; ++turn) {
      if (plan.tileOf(turn) < static_cast<Index>(taken.size())) ++taken[plan.tileOf(turn)];
    }
    ASSERT_EQ(taken, std::vector<int>(taken.size(), 1)) << size << " by " << distance;
  }
}

}  // namespace plans
}  // namespace test
